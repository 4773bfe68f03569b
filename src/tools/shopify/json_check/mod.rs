//! `fnd-tools theme-json check`: finds what would make Shopify refuse a JSON file or a schema, or drop a part of it.

mod values;

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use anyhow::Result;
use serde_json::Value;

use super::config::local_theme_folder;
use super::source::ThemeFiles;
use super::source::content::{Instance, instances};
use super::source::json::{items, members, parse_theme_json, repeated_keys};
use super::source::schemas::{self, SETTINGS_SCHEMA, Schemas, accepts_block, schema_text};
use crate::base::paths;
use crate::base::words::count;
use crate::tools::downloads::real_path;
use crate::tools::failure::Status;
use crate::tools::report::{row, say};

/// One fault of a file.
struct Problem {
    code: &'static str,
    /// Where it is in the file, as a path of keys.
    place: String,
    detail: String,
}

impl Problem {
    fn new(code: &'static str, place: &str, detail: impl Into<String>) -> Self {
        Self { code, place: place.to_owned(), detail: detail.into() }
    }
}

/// Checks the named files, or else all of the theme's.
pub(super) fn run(named_files: &[PathBuf]) -> Result<()> {
    let folder = local_theme_folder()?;
    let theme = ThemeFiles::on_disk(&folder)?;
    let schemas = Schemas::of(&theme);
    let mut files = Vec::new();
    for path in named_files {
        files.push(read_named(&folder, path)?);
    }
    if named_files.is_empty() {
        files.extend(theme.iter().map(|(file, text)| (file.to_owned(), text.to_owned())));
    }

    let mut problem_count = 0;
    for (file, text) in &files {
        for problem in problems_of(file, text, &schemas) {
            row(&[("problem", problem.code), ("file", file), ("at", &problem.place), ("detail", &problem.detail)]);
            problem_count += 1;
        }
    }
    say("checked", files.len());
    say("problems", problem_count);
    if problem_count > 0 {
        return Err(Status::Refused.because("invalid_theme_json", format!("{} above", count(problem_count, "problem"))));
    }
    Ok(())
}

/// Returns a file's name and its text. A file of the theme is named by its path there.
fn read_named(theme_folder: &Path, path: &Path) -> Result<(String, String)> {
    let text = std::fs::read_to_string(path)
        .map_err(|error| Status::Usage.because("file_unreadable", format!("{}: {error}", path.display())))?;
    let in_theme = paths::relative_within(theme_folder, &real_path(path)?);
    Ok((paths::slashed(in_theme.as_deref().unwrap_or(path)), text.trim_start_matches('\u{feff}').to_owned()))
}

fn problems_of(file: &str, text: &str, schemas: &Schemas) -> Vec<Problem> {
    let is_liquid = file.ends_with(".liquid");
    let json = if is_liquid { schema_text(text) } else { Some(text) };
    let Some(json) = json else { return Vec::new() };
    let document = match parse_theme_json(json) {
        Ok(document) => document,
        Err(cause) => return vec![Problem::new("not_json", if is_liquid { "schema" } else { "." }, cause)],
    };
    let repeated = repeated_keys(json);
    let mut problems: Vec<_> =
        repeated.iter().map(|key| Problem::new("repeated_key", key, "only the last counts")).collect();
    if is_liquid || file == SETTINGS_SCHEMA {
        for (owner, schema) in schemas.by_owner.iter().filter(|(owner, _)| owner.file == file) {
            check_schema(owner.block.as_deref().unwrap_or("schema"), schema, &mut problems);
        }
    } else if !file.starts_with("locales/") {
        // A market's template, such as `index.context.ca.json`, holds only what differs from its parent.
        if document.get("parent").is_none() && document.get("sections").is_some() {
            check_order(".order", &document["sections"], &document["order"], &mut problems);
        }
        for instance in instances(&document, schemas) {
            check_instance(&instance, schemas, &mut problems);
        }
    }
    problems
}

fn check_schema(name: &str, schema: &Value, problems: &mut Vec<Problem>) {
    let mut ids = BTreeSet::new();
    for (id, setting) in schemas::settings(schema) {
        let place = format!("{name}.{id}");
        if !ids.insert(id) {
            problems.push(Problem::new("invalid_setting", &place, "two settings have this id"));
        }
        problems
            .extend(values::fault_in_definition(setting).map(|fault| Problem::new("invalid_setting", &place, fault)));
    }
}

/// Each id in an order must have an entry, and each entry a place in the order. A static block has no place there.
fn check_order(place: &str, entries: &Value, order: &Value, problems: &mut Vec<Problem>) {
    let mut listed = BTreeSet::new();
    for id in items(order).iter().filter_map(Value::as_str) {
        if entries.get(id).is_none() {
            problems.push(Problem::new("wrong_order", place, format!("`{id}` has no entry")));
        } else if !listed.insert(id) {
            problems.push(Problem::new("wrong_order", place, format!("`{id}` is listed twice")));
        }
    }
    for (id, entry) in members(entries) {
        if !listed.contains(id.as_str()) && entry["static"] != true {
            problems.push(Problem::new("wrong_order", place, format!("`{id}` is not listed")));
        }
    }
}

fn check_instance(instance: &Instance<'_>, schemas: &Schemas, problems: &mut Vec<Problem>) {
    let Instance { place, owner, parent, saved, settings } = instance;
    let parent_schema = parent.as_ref().map(|parent| schemas.by_owner.get(parent));
    // A section that is missing, or whose schema is not JSON, has its own line. Its blocks would only repeat that.
    if parent_schema == Some(None) || schemas.unreadable.contains_key(&owner.file) {
        return;
    }
    let kind = saved["type"].as_str().unwrap_or("");
    let Some(schema) = schemas.by_owner.get(owner) else {
        if owner.file != SETTINGS_SCHEMA {
            problems.push(Problem::new("unknown_type", place, format!("the theme has no `{kind}` for this place")));
        }
        return;
    };
    if parent_schema.flatten().is_some_and(|parent| !accepts_block(parent, kind)) && saved["static"] != true {
        problems.push(Problem::new("unknown_type", place, format!("its parent's schema does not take `{kind}`")));
    }
    check_order(&format!("{place}.block_order"), &saved["blocks"], &saved["block_order"], problems);
    if schema["max_blocks"].as_u64().is_some_and(|most| items(&saved["block_order"]).len() as u64 > most) {
        problems.push(Problem::new("too_many_blocks", place, format!("`max_blocks` is {}", schema["max_blocks"])));
    }
    for (id, value) in members(settings) {
        let place = format!("{place}.{id}");
        match schemas::setting(schema, id) {
            Some(setting) => {
                problems.extend(
                    values::fault_in_value(setting, value).map(|fault| Problem::new("invalid_value", &place, fault)),
                );
            }
            // Shopify keeps keys of its own beside the theme's settings, such as those of the checkout.
            None if owner.file == SETTINGS_SCHEMA => {}
            None => {
                problems.push(Problem::new("unknown_setting", &place, format!("{} has no such setting", owner.file)))
            }
        }
    }
}
