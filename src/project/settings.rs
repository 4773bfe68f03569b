//! `.claude/fnd.toml`: how a project tunes the hooks.
//!
//! A cloned repository is someone else's data, so a key can add protection but never turn a guard off.

use std::path::Path;

use serde::Deserialize;

use super::checkout;
use super::rule::Rule;
use crate::protocol::policy::Builtin;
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
    pub(crate) workflows: Vec<Workflow>,
    /// Hooks that a plugin has off by default, and that this project wants. None that uses the network counts.
    pub(crate) enable: Vec<Builtin>,
    /// Hooks that this project does without. Only those that give advice count.
    pub(crate) disable: Vec<Builtin>,
    /// Whether to drop the requests at a stop that only tidy up.
    pub(crate) economy: bool,
    /// The tokens in a day past which a session starts with a warning.
    pub(crate) budget: Option<u64>,
    /// The `fnd` plugin's own table. Its skills read it, and so does `fnd-tools`.
    pub(crate) foundation: serde_json::Value,
    /// Why the file is ignored, if it is.
    #[serde(skip)]
    pub(crate) problem: Option<String>,
}

impl Settings {
    /// Reads the nearest settings file, from `folder` up to the top of its checkout.
    #[cfg(feature = "tools")]
    pub(crate) fn read(folder: &Path) -> Self {
        SettingsFile::find(folder).parse()
    }

    /// Says which of the hooks under `enable` and `disable` a project has no say over.
    pub(crate) fn overreach(&self) -> Option<String> {
        let not_enabled = self.enable.iter().filter(|hook| hook.uses_network());
        let not_disabled = self.disable.iter().filter(|hook| !hook.is_advice());
        let ids: Vec<_> = not_enabled.chain(not_disabled).map(|hook| hook.id()).collect();
        (!ids.is_empty()).then(|| format!("{FILE} cannot switch {}; only a user can.", ids.join(", ")))
    }
}

/// The text of a project's settings file, or why it cannot be read. A missing file is empty.
pub(crate) struct SettingsFile(Result<String, String>);

impl SettingsFile {
    pub(crate) fn find(folder: &Path) -> Self {
        match checkout::nearest_with(folder, FILE) {
            Some(project_root) => Self(checkout::read(project_root, &project_root.join(FILE))),
            None => Self(Ok(String::new())),
        }
    }

    /// Whether the file has this word at all. Every guarded call asks about a few keys, and this answers most of them
    /// without parsing the file.
    pub(crate) fn mentions(&self, word: &str) -> bool {
        self.0.as_ref().is_ok_and(|text| text.contains(word))
    }

    /// A file with a mistake gives the default settings, with `problem` set.
    pub(crate) fn parse(&self) -> Settings {
        if self.0.as_ref().is_ok_and(String::is_empty) {
            return Settings::default();
        }
        match self.0.clone().and_then(|text| parse_toml(&text)) {
            Ok(settings) => settings,
            Err(cause) => Settings { problem: Some(format!("{FILE} is ignored: {cause}")), ..Settings::default() },
        }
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

/// Something that the team wants done at certain times: a skill, a chore or both. It is only ever asked for.
#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Workflow {
    pub(crate) skill: Option<String>,
    pub(crate) note: Option<String>,
    pub(crate) on: Option<Occasion>,
    /// The words in a prompt that bring it up.
    pub(crate) topics: Vec<String>,
    /// Patterns for files. It is asked for at the stop after one of them has changed.
    pub(crate) files: Vec<String>,
    /// A length of time such as `7d`, for a chore that recurs.
    pub(crate) every: Option<String>,
    /// A date from which a chore is due, once. TOML has dates of its own, and people also write them in quotes.
    pub(crate) at: Option<DateOrText>,
}

/// What can happen in a session that a workflow follows.
#[derive(Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Occasion {
    Start,
    Commit,
    Push,
    Deploy,
    Error,
}

#[derive(Deserialize)]
#[serde(untagged, expecting = "a date such as 2026-01-31")]
pub(crate) enum DateOrText {
    Text(String),
    Date(toml_edit::Datetime),
}

impl DateOrText {
    pub(crate) fn text(&self) -> String {
        match self {
            Self::Text(text) => text.clone(),
            Self::Date(date) => date.to_string(),
        }
    }
}
