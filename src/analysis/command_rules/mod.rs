//! The guard rules that are only a table of programs and arguments. Ours are in `guard-rules/`, and users write theirs
//! in the same form.
//!
//! `rule` defines that form, and the index in which rules are looked up by program. `pattern` matches one pattern.

mod pattern;
mod rule;

use self::pattern::CommandLine;
pub(crate) use self::rule::{CommandRule, RuleIndex, RuleVerdict};
use super::shell::Command;
use crate::base::wildcard::wildcard;

/// `build.rs` makes this index from the files in `guard-rules/`.
pub(crate) const BUILT_IN_RULES: RuleIndex<'static> = RuleIndex(include_str!(concat!(env!("OUT_DIR"), "/rules")));

/// A command with one of these options changes nothing, whatever a rule says.
const DRY_RUN_OPTIONS: &str = "--dry-run|--dry-run=client|--dry-run=server|--dryrun|--preview-only|--what-if|\
    --pretend|--generate-cli-skeleton";
/// The options that answer a tool's own question for the user.
const YES_OPTIONS: &str = "-y|--yes|-auto-approve|--auto-approve|--force|-force|-f|--quiet|-q|--confirm|--confirm=*|\
    --skip-preview|--non-interactive|--no-input|--noinput|--no-interaction|--no-prompt|--skip-confirmation|\
    --skip-confirm|--no-confirm|--no-prompts|--terragrunt-non-interactive";

impl<'a> RuleIndex<'a> {
    /// Whether any rule is about `program`.
    pub(crate) fn has_rule_for(self, program: &str) -> bool {
        self.lines_for(|pattern| wildcard(pattern, program)).next().is_some()
    }

    /// The rules that match `command`, in their order.
    pub(crate) fn matching(self, command: &'a Command) -> impl Iterator<Item = CommandRule> {
        let program = command.program_without_version();
        let lines = self.lines_for(move |pattern| wildcard(pattern, program));
        lines.filter_map(|line| serde_json::from_str(line).ok()).filter(|rule: &CommandRule| rule.matches(command))
    }
}

impl CommandRule {
    /// Whether the rule is about `command`.
    pub(crate) fn matches(&self, command: &Command) -> bool {
        let line = CommandLine::of(command);
        self.commands.iter().any(|pattern| line.matches(pattern))
            && !self.unless.iter().any(|pattern| line.arguments_match(pattern))
            && !line.arguments_match(DRY_RUN_OPTIONS)
            && command.arguments().last().is_none_or(|word| word != "help")
    }

    /// Whether the rule refuses a command that it matches. Otherwise it asks.
    pub(crate) fn refuses(&self, command: &Command) -> bool {
        match self.verdict {
            RuleVerdict::Ask => false,
            RuleVerdict::Deny => true,
            RuleVerdict::DenyIfUnattended => {
                CommandLine::of(command).arguments_match(YES_OPTIONS) || command.stdin.starts_with(['y', 'Y'])
            }
        }
    }
}
