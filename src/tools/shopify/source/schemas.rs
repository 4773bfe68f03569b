//! What each section, each block and the theme itself take: their settings, and the blocks that they may hold.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use regex_lite::Regex;
use serde_json::{Value, json};

use super::ThemeFiles;
use super::json::{items, parse_theme_json};

pub(crate) const SETTINGS_SCHEMA: &str = "config/settings_schema.json";

/// Matches a `schema` tag, whose JSON is the first group. It also matches, with no group, each kind of tag whose content
/// is not Liquid, so that a schema inside one is passed over.
const SCHEMA_TAG: &str = concat!(
    r"(?s)\{%-?\s*comment\s*-?%\}.*?\{%-?\s*endcomment\s*-?%\}",
    r"|\{%-?\s*raw\s*-?%\}.*?\{%-?\s*endraw\s*-?%\}",
    r"|\{%-?\s*doc\s*-?%\}.*?\{%-?\s*enddoc\s*-?%\}",
    r"|\{%-?\s*schema\s*-?%\}(.*?)\{%-?\s*endschema\s*-?%\}",
);

/// Something that has a schema.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Owner {
    /// The file that holds the schema.
    pub(crate) file: String,
    /// The type of a block that a section defines in its own schema.
    pub(crate) block: Option<String>,
}

impl Owner {
    pub(crate) fn of_file(file: &str) -> Self {
        Self { file: file.to_owned(), block: None }
    }
}

/// All the schemas of a theme.
#[derive(Default)]
pub(crate) struct Schemas {
    /// A section or block without a `schema` tag has an empty schema.
    pub(crate) by_owner: BTreeMap<Owner, Value>,
    /// Why a file's schema could not be read, by the file.
    pub(crate) unreadable: BTreeMap<String, String>,
}

impl Schemas {
    pub(crate) fn of(files: &ThemeFiles) -> Self {
        let mut schemas = Self::default();
        for (file, text) in files.iter() {
            let is_section_or_block = file.starts_with("sections/") || file.starts_with("blocks/");
            let schema = if file == SETTINGS_SCHEMA {
                parse_theme_json(text).map(|groups| theme_settings(&groups))
            } else if is_section_or_block && file.ends_with(".liquid") {
                schema_text(text).map_or(Ok(json!({})), parse_theme_json)
            } else {
                continue;
            };
            match schema {
                Ok(schema) => schemas.add(file, schema),
                Err(cause) => drop(schemas.unreadable.insert(file.to_owned(), cause)),
            }
        }
        schemas
    }

    fn add(&mut self, file: &str, schema: Value) {
        for block in items(&schema["blocks"]) {
            // An entry with a type alone only refers to a theme block or to app blocks.
            let is_definition = block.get("name").is_some() || block.get("settings").is_some();
            if let Some(kind) = block["type"].as_str().filter(|kind| is_definition && !kind.starts_with('@')) {
                self.by_owner.insert(Owner { file: file.to_owned(), block: Some(kind.to_owned()) }, block.clone());
            }
        }
        self.by_owner.insert(Owner::of_file(file), schema);
    }

    /// What a block of this type is where `parent` holds it: one of the section's own, or else a theme block.
    pub(crate) fn block_owner(&self, parent: &Owner, kind: &str) -> Owner {
        let own = Owner { file: parent.file.clone(), block: Some(kind.to_owned()) };
        if self.by_owner.contains_key(&own) { own } else { Owner::of_file(&format!("blocks/{kind}.liquid")) }
    }
}

/// The JSON in a Liquid file's `schema` tag.
pub(crate) fn schema_text(liquid: &str) -> Option<&str> {
    static PATTERN: LazyLock<Option<Regex>> = LazyLock::new(|| Regex::new(SCHEMA_TAG).ok());
    PATTERN.as_ref()?.captures_iter(liquid).find_map(|groups| groups.get(1)).map(|json| json.as_str())
}

/// The theme's settings stand in groups, which have no bearing on what is saved.
fn theme_settings(groups: &Value) -> Value {
    let settings: Vec<_> = items(groups).iter().flat_map(|group| items(&group["settings"])).collect();
    json!({"settings": settings})
}

/// Whether a schema lets a merchant add a block of this type. `@theme` stands for every theme block that is not private.
pub(crate) fn accepts_block(schema: &Value, kind: &str) -> bool {
    let is_public_theme_block = !kind.starts_with(['_', '@']);
    items(&schema["blocks"])
        .iter()
        .any(|block| block["type"] == kind || (is_public_theme_block && block["type"] == "@theme"))
}

/// A schema's settings that hold a value, with their ids. Headers and paragraphs have none.
pub(crate) fn settings(schema: &Value) -> impl Iterator<Item = (&str, &Value)> {
    items(&schema["settings"]).iter().filter_map(|setting| Some((setting["id"].as_str()?, setting)))
}

pub(crate) fn setting<'a>(schema: &'a Value, wanted_id: &str) -> Option<&'a Value> {
    settings(schema).find(|(id, _)| *id == wanted_id).map(|(_, setting)| setting)
}

/// The values that a `select` or `radio` setting offers.
pub(crate) fn options(setting: &Value) -> Vec<&Value> {
    items(&setting["options"]).iter().map(|option| &option["value"]).collect()
}

/// The values of a `range` setting.
#[derive(Clone, Copy)]
pub(crate) struct Range {
    pub(crate) min: f64,
    pub(crate) max: f64,
    pub(crate) step: f64,
}

impl Range {
    /// Steps such as 0.1 are not exact in binary.
    const TOLERANCE: f64 = 1e-6;

    pub(crate) fn of(setting: &Value) -> Option<Self> {
        if setting["type"] != "range" {
            return None;
        }
        let step = setting["step"].as_f64().unwrap_or(1.0);
        Some(Self { min: setting["min"].as_f64()?, max: setting["max"].as_f64()?, step })
    }

    pub(crate) fn has(self, value: f64) -> bool {
        let steps = (value - self.min) / self.step;
        let is_within = (self.min - Self::TOLERANCE..=self.max + Self::TOLERANCE).contains(&value);
        is_within && (steps - steps.round()).abs() < Self::TOLERANCE
    }

    /// Whether each of the other's values is one of these.
    pub(crate) fn covers(self, other: Self) -> bool {
        let second = (other.min + other.step).min(other.max);
        self.has(other.min) && self.has(second) && other.max <= self.max + Self::TOLERANCE
    }
}

impl std::fmt::Display for Range {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(formatter, "{} to {} in steps of {}", self.min, self.max, self.step)
    }
}
