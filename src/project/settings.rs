//! `.claude/fnd.toml`: how a project tunes the hooks.
//!
//! A cloned repository is someone else's data, so a key can add protection but never turn a guard off.

use std::path::Path;

use serde::Deserialize;

use super::checkout;
use crate::protocol::{TomlFormat, parse_toml};

/// The file's path from a project's root.
pub(crate) const FILE: &str = ".claude/fnd.toml";

/// The content of a project's settings file.
#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub(crate) struct Settings {
    /// The file's format version. It is parsed only so that an unknown version is an error.
    #[serde(rename = "format")]
    _format: TomlFormat,
    pub(crate) profile: Strictness,
    /// The branches that are protected besides `main` and `master`.
    pub(crate) protected_branches: Vec<String>,
    /// Patterns for more files whose edits the `protect-changes` hook asks the user about.
    pub(crate) protected_files: Vec<String>,
    /// Patterns for more files that count as database migrations.
    pub(crate) migrations: Vec<String>,
    /// The first words of each command that checks the code, such as `npm test`.
    pub(crate) checks: Vec<String>,
    pub(crate) rules: Vec<Rule>,
    /// The `fnd` plugin's own table. Its skills read it, and so does `fnd-tools`.
    pub(crate) foundation: serde_json::Value,
    /// Why the file is ignored, if it is.
    #[serde(skip)]
    pub(crate) problem: Option<String>,
}

impl Settings {
    /// Reads the nearest settings file, from `folder` up to the top of its checkout. A file with a mistake gives the
    /// default settings, with `problem` set.
    pub(crate) fn read(folder: &Path) -> Self {
        let Some(project_root) = checkout::nearest_with(folder, FILE) else { return Self::default() };
        match checkout::read(project_root, &project_root.join(FILE)).and_then(|text| parse_toml(&text)) {
            Ok(settings) => settings,
            Err(cause) => Self { problem: Some(format!("{FILE} is ignored: {cause}")), ..Self::default() },
        }
    }

    /// Whether the settings file has the word `strict` at all. Every guarded call asks for the profile, and this answers
    /// most of them without parsing the file.
    pub(crate) fn may_be_strict(folder: &Path) -> bool {
        let Some(project_root) = checkout::nearest_with(folder, FILE) else { return false };
        checkout::read(project_root, &project_root.join(FILE)).is_ok_and(|text| text.contains("strict"))
    }
}

/// How closely the hooks watch the project.
#[derive(Default, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Strictness {
    #[default]
    Standard,
    /// Also turns on the guards that a plugin includes but has off by default.
    Strict,
}

/// One of the project's own rules, for the `rules` hook.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Rule {
    /// What the model is told.
    pub(crate) note: String,
    /// A regular expression for text that an edit must not add.
    pub(crate) forbid: Option<String>,
    /// Patterns for the files that the rule is about.
    #[serde(default)]
    pub(crate) files: Vec<String>,
    /// The words in a prompt that bring the rule up.
    #[serde(default)]
    pub(crate) topics: Vec<String>,
}
