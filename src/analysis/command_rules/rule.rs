//! The form of a rule, and an index of many rules.
//!
//! `build.rs` compiles this file too, so it imports nothing from the crate.

use serde::{Deserialize, Serialize};

/// One dangerous use of some programs. `docs/guard-rules.md` explains the patterns.
#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct CommandRule {
    pub(crate) id: String,
    /// Patterns for a program and its arguments, of which one must match.
    pub(crate) commands: Vec<String>,
    /// Patterns for the arguments alone, of which none may match.
    #[serde(default)]
    pub(crate) unless: Vec<String>,
    pub(crate) verdict: RuleVerdict,
    /// What the command does, as a phrase that follows "This".
    pub(crate) effect: String,
    /// A sentence with a safer way to the same end.
    pub(crate) safer: String,
    /// An index leaves these out, since no hook needs them.
    #[serde(default, skip_serializing)]
    pub(crate) examples: Examples,
}

/// How the guard answers a command that matches a rule.
#[derive(Clone, Copy, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum RuleVerdict {
    Ask,
    /// The tool itself asks for confirmation. The guard refuses a command that skips that question, as with `--yes`,
    /// and asks about any other.
    DenyIfUnattended,
    Deny,
}

/// Commands that test a rule, by the verdict that each must get.
#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Examples {
    pub(crate) deny: Vec<String>,
    pub(crate) ask: Vec<String>,
    pub(crate) pass: Vec<String>,
}

/// Rules in a text from which those for one program can be read without parsing the others. Parsing them all as TOML
/// would take longer than the rest of a hook call.
///
/// The first line has an entry `PROGRAM=OFFSET` for each program of each rule. Each later line is a rule in JSON, and
/// an offset counts from the start of the second line.
#[derive(Clone, Copy)]
pub(crate) struct RuleIndex<'a>(pub(crate) &'a str);

impl<'a> RuleIndex<'a> {
    /// The text of the index of `rules`.
    pub(crate) fn write(rules: &[CommandRule]) -> serde_json::Result<String> {
        let mut entries = String::new();
        let mut lines = String::new();
        for rule in rules {
            let first_words = rule.commands.iter().filter_map(|pattern| pattern.split_whitespace().next());
            let mut programs: Vec<_> = first_words.flat_map(|choices| choices.split('|')).collect();
            programs.sort_unstable();
            programs.dedup();
            for program in programs {
                entries += &format!("{program}={} ", lines.len());
            }
            lines += &serde_json::to_string(rule)?;
            lines.push('\n');
        }
        Ok(format!("{entries}\n{lines}"))
    }

    /// The line of each rule with a pattern for its program that `fits`, in the rules' order.
    pub(crate) fn lines_for(self, fits: impl Fn(&str) -> bool) -> impl Iterator<Item = &'a str> {
        let (entries, lines) = self.0.split_once('\n').unwrap_or_default();
        let entries = entries
            .split_ascii_whitespace()
            .filter_map(|entry| entry.split_at_checked(entry.bytes().position(|byte| byte == b'=')?));
        let offsets =
            entries.filter(move |(program, _)| fits(program)).filter_map(|(_, offset)| offset[1..].parse().ok());
        offsets.filter_map(|offset: usize| lines.get(offset..)?.lines().next())
    }

    /// Every rule, in order.
    pub(crate) fn all(self) -> impl Iterator<Item = CommandRule> {
        self.0.lines().skip(1).filter_map(|line| serde_json::from_str(line).ok())
    }
}
