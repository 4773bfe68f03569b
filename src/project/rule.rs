//! One of a project's own rules, from `[[rules]]` in its settings.

use anyhow::{Context, Result};
use regex_lite::{Regex, RegexBuilder};
use serde::{Deserialize, Serialize};

use crate::base::wildcard::is_selected_by;

/// The limit for a compiled pattern. A larger one could match so slowly that a hook times out, and the host would then
/// drop the guards' verdicts too.
const MAX_PATTERN_BYTES: usize = 64 * 1024;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Rule {
    /// What the model is told.
    pub(crate) note: String,
    /// A regular expression for text that the code must not have.
    pub(crate) forbid: Option<String>,
    /// Patterns for the files that the rule is about.
    #[serde(default)]
    pub(crate) files: Vec<String>,
    /// The words in a prompt that bring the rule up.
    #[serde(default)]
    pub(crate) topics: Vec<String>,
    #[serde(default)]
    #[cfg_attr(not(feature = "tools"), expect(dead_code, reason = "only the drift score weighs a match"))]
    pub(crate) severity: Severity,
}

/// How much each match of `forbid` weighs.
#[derive(Clone, Copy, Default, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Severity {
    Critical,
    #[default]
    Major,
    Minor,
}

impl Rule {
    /// Whether the rule is about a file, by its path in the checkout. A rule that lists no files covers every file if
    /// it has a `forbid` pattern, and otherwise covers none.
    pub(crate) fn covers(&self, file: &str) -> bool {
        if self.files.is_empty() { self.forbid.is_some() } else { is_selected_by(&self.files, file) }
    }

    /// The compiled `forbid`, if the rule has one.
    pub(crate) fn forbidden(&self) -> Result<Option<Regex>> {
        let Some(pattern) = &self.forbid else { return Ok(None) };
        let regex = RegexBuilder::new(pattern).multi_line(true).crlf(true).size_limit(MAX_PATTERN_BYTES).build();
        regex
            .map(Some)
            .with_context(|| format!("`{pattern}` in .claude/fnd.toml is not a regular expression, or is too large"))
    }
}
