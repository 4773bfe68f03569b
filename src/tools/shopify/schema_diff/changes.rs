//! Compares two versions of one schema, and finds the changes that saved content may not survive.

use serde_json::Value;

use crate::tools::shopify::source::json::items;
use crate::tools::shopify::source::schemas::{self, Range, accepts_block, options};

/// Setting types whose saved values fit each other.
const INTERCHANGEABLE_TYPES: [[&str; 2]; 2] = [["select", "radio"], ["text", "textarea"]];
/// The most blocks that Shopify allows in a section that sets no `max_blocks`.
const DEFAULT_MAX_BLOCKS: u64 = 50;
/// The one kind of change that breaks nothing. It changes the look of stores that never set the value.
pub(super) const DEFAULT_CHANGED: &str = "default_changed";

/// One change to a schema.
pub(super) struct Change {
    pub(super) kind: &'static str,
    pub(super) subject: Subject,
    pub(super) before: String,
    pub(super) after: String,
}

/// The part of a schema that a change is about.
pub(super) enum Subject {
    Whole,
    Setting(String),
    /// A type of block that it holds.
    Block(String),
}

impl Change {
    pub(super) fn new(kind: &'static str, subject: Subject, before: impl ToString, after: impl ToString) -> Self {
        Self { kind, subject, before: before.to_string(), after: after.to_string() }
    }
}

pub(super) fn between(old: &Value, new: &Value) -> Vec<Change> {
    let mut changes = Vec::new();
    for (id, old_setting) in schemas::settings(old) {
        match schemas::setting(new, id) {
            Some(new_setting) => changes.extend(setting_changes(id, old_setting, new_setting)),
            None => {
                let subject = Subject::Setting(id.to_owned());
                changes.push(Change::new("setting_removed", subject, plain(&old_setting["type"]), ""));
            }
        }
    }
    for kind in items(&old["blocks"]).iter().filter_map(|block| block["type"].as_str()) {
        if !accepts_block(new, kind) {
            changes.push(Change::new("block_not_accepted", Subject::Block(kind.to_owned()), "", ""));
        }
    }
    if new["max_blocks"].as_u64().unwrap_or(DEFAULT_MAX_BLOCKS)
        < old["max_blocks"].as_u64().unwrap_or(DEFAULT_MAX_BLOCKS)
    {
        changes.push(Change::new("max_blocks_lowered", Subject::Whole, plain(&old["max_blocks"]), &new["max_blocks"]));
    }
    changes.extend(lowered_limit(Subject::Whole, old, new));
    if is_placement_narrowed(old, new) {
        changes.push(Change::new("placement_narrowed", Subject::Whole, placement(old), placement(new)));
    }
    changes
}

fn setting_changes(id: &str, old: &Value, new: &Value) -> Vec<Change> {
    let subject = || Subject::Setting(id.to_owned());
    if !has_same_type(old, new) {
        return vec![Change::new("setting_type_changed", subject(), full_type(old), full_type(new))];
    }
    let mut changes = Vec::new();
    let new_options = options(new);
    for option in options(old).into_iter().filter(|option| !new_options.contains(option)) {
        let remaining: Vec<_> = new_options.iter().map(|option| plain(option)).collect();
        changes.push(Change::new("option_removed", subject(), plain(option), remaining.join(",")));
    }
    if let (Some(old_range), Some(new_range)) = (Range::of(old), Range::of(new))
        && !new_range.covers(old_range)
    {
        changes.push(Change::new("range_narrowed", subject(), old_range, new_range));
    }
    changes.extend(lowered_limit(subject(), old, new));
    if old["default"] != new["default"] {
        changes.push(Change::new(DEFAULT_CHANGED, subject(), plain(&old["default"]), plain(&new["default"])));
    }
    changes
}

fn has_same_type(old: &Value, new: &Value) -> bool {
    let old_type = full_type(old);
    let new_type = full_type(new);
    old_type == new_type
        || INTERCHANGEABLE_TYPES.iter().any(|types| types.contains(&&*old_type) && types.contains(&&*new_type))
}

/// A metaobject setting takes entries of one type only, so that is part of its type.
fn full_type(setting: &Value) -> String {
    match setting["metaobject_type"].as_str() {
        Some(metaobject) => format!("{}:{metaobject}", plain(&setting["type"])),
        None => plain(&setting["type"]),
    }
}

/// Sections, blocks and list settings each have a `limit`.
fn lowered_limit(subject: Subject, old: &Value, new: &Value) -> Option<Change> {
    let new_limit = new["limit"].as_u64()?;
    let is_lowered = old["limit"].as_u64().is_none_or(|old_limit| new_limit < old_limit);
    is_lowered.then(|| Change::new("limit_lowered", subject, plain(&old["limit"]), new_limit))
}

/// Whether there is a template or a section group that could hold the section, and no longer can.
fn is_placement_narrowed(old: &Value, new: &Value) -> bool {
    // It stands for every place that neither version names.
    let any_other = Value::Null;
    ["templates", "groups"].into_iter().any(|kind| {
        let rules = [&old["enabled_on"], &old["disabled_on"], &new["enabled_on"], &new["disabled_on"]];
        let mut places = rules.into_iter().flat_map(|rule| items(&rule[kind])).chain([&any_other]);
        places.any(|place| may_stand_in(old, kind, place) && !may_stand_in(new, kind, place))
    })
}

fn may_stand_in(schema: &Value, kind: &str, place: &Value) -> bool {
    let is_named = |rule: &Value| items(&rule[kind]).iter().any(|named| named == place || named == "*");
    schema.get("enabled_on").is_none_or(is_named) && !is_named(&schema["disabled_on"])
}

fn placement(schema: &Value) -> String {
    let rule = ["enabled_on", "disabled_on"].into_iter().find_map(|key| Some(format!("{key} {}", schema.get(key)?)));
    rule.unwrap_or_else(|| "anywhere".to_owned())
}

/// A value as a person would write it: a text has no quotes, and a missing value is empty.
fn plain(value: &Value) -> String {
    match value {
        Value::Null => String::new(),
        Value::String(text) => text.clone(),
        _ => value.to_string(),
    }
}
