//! Decides whether a mistake is an error or a warning.
//!
//! In an author's project a real mistake is an error, which their CI relies on. A source that never heard of fnd-gen
//! is often someone else's, so there the same mistake is a warning and costs only its own part. `[lints]` in the config
//! overrides both.

use super::config::LintLevel;
use super::project::Project;
use crate::generator::diagnostic::{Cost, Diagnostic, Severity};

impl Project {
    /// Sets the levels of mistakes that were found in the source, and returns the errors that the build goes on past.
    /// The caller must leave out what each of those costs.
    pub(crate) fn tolerate(&self, mistakes: &mut [Diagnostic]) -> Vec<Diagnostic> {
        let mut tolerated = Vec::new();
        for mistake in mistakes.iter_mut().filter(|mistake| mistake.is_error()) {
            if mistake.cost == Cost::Command {
                mistake.cost = Cost::Part;
            }
            // A source that reaches out of its repository is not to be trusted with an install.
            let is_unsafe = self.source_in_memory.is_some() && mistake.is_about_escaping_path();
            let default_level = if self.is_foreign && !is_unsafe { LintLevel::Warn } else { LintLevel::Error };
            if self.lint_level(mistake).unwrap_or(default_level) != LintLevel::Error {
                mistake.severity = Severity::Warning;
                tolerated.push(mistake.clone());
            }
        }
        tolerated
    }

    /// Gives each diagnostic the level that `[lints]` asks for. An error that the command cannot go on past stays one.
    pub(crate) fn apply_lints(&self, diagnostics: &mut Vec<Diagnostic>) {
        diagnostics.retain(|diagnostic| self.lint_level(diagnostic) != Some(LintLevel::Allow));
        for diagnostic in diagnostics {
            match self.lint_level(diagnostic) {
                Some(LintLevel::Error) => diagnostic.severity = Severity::Error,
                Some(LintLevel::Warn) => diagnostic.severity = Severity::Warning,
                Some(LintLevel::Allow) | None => {}
            }
        }
    }

    /// The level that `[lints]` sets for a diagnostic, if it sets one.
    pub(crate) fn lint_level(&self, diagnostic: &Diagnostic) -> Option<LintLevel> {
        if diagnostic.cost == Cost::Command { None } else { self.config.lints.get(diagnostic.code).copied() }
    }
}
