//! `.claude/fnd.toml`: how a project tunes the hooks. It is someone else's data, so every key can only add.

use std::path::Path;

use serde::Deserialize;

use super::checkout;

pub(crate) const FILE: &str = ".claude/fnd.toml";

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub(crate) struct Settings {
    #[serde(rename = "format")]
    _format: crate::protocol::TomlFormat,
    pub(crate) profile: Profile,
    /// Beside `main` and `master`.
    pub(crate) protected_branches: Vec<String>,
    pub(crate) protected_files: Vec<String>,
    pub(crate) migrations: Vec<String>,
    /// How a command that checks the code starts.
    pub(crate) checks: Vec<String>,
    pub(crate) rules: Vec<Rule>,
    /// The `fnd` plugin's own. Its skills read it, and so does `fnd-tools`.
    pub(crate) foundation: serde_json::Value,
    #[serde(skip)]
    pub(crate) problem: Option<String>,
}

#[derive(Default, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Profile {
    #[default]
    Standard,
    Strict,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Rule {
    pub(crate) note: String,
    /// A regular expression for text that an edit must not add.
    pub(crate) forbid: Option<String>,
    #[serde(default)]
    pub(crate) files: Vec<String>,
    #[serde(default)]
    pub(crate) topics: Vec<String>,
}

impl Settings {
    /// From `folder`, or the nearest one above it in its checkout. A file with a mistake leaves the defaults.
    pub(crate) fn read(folder: &Path) -> Self {
        let Some(root) = checkout::holder(folder, FILE) else { return Self::default() };
        let parsed = checkout::read(root, &root.join(FILE)).and_then(|text| {
            toml_edit::de::from_str::<Self>(&text).map_err(|error| {
                let line = text[..error.span().unwrap_or_default().start].matches('\n').count() + 1;
                format!("line {line}: {}", error.message().trim())
            })
        });
        parsed.unwrap_or_else(|cause| Self { problem: Some(format!("{FILE} is ignored: {cause}")), ..Self::default() })
    }
}
