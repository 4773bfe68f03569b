//! Judges a command by the rules that are tables of programs and arguments: ours, the user's and the project's.

use crate::analysis::command_rules::{BUILT_IN_RULES, CommandRule};
use crate::analysis::shell::Command;
use crate::runtime::call::Call;
use crate::runtime::verdicts::{Objection, Severity};

/// Of our rules only the first that matches counts, since a narrow rule stands before the wide one that it refines.
/// Every added rule counts, so that none can hide another.
pub(super) fn judge(call: &Call<'_>, command: &Command) -> Vec<Objection> {
    let ours = BUILT_IN_RULES.matching(command).next();
    let added = call.machine.guard_files().rules().flat_map(|rules| rules.matching(command));
    ours.into_iter().chain(added).map(|rule| objection_by_rule(rule, command)).collect()
}

/// The objection of a `rule` that matches `command`.
fn objection_by_rule(rule: CommandRule, command: &Command) -> Objection {
    let severity = if rule.refuses(command) { Severity::Deny } else { Severity::Ask };
    let effect = rule.effect.trim_end_matches('.').to_owned();
    Objection { rule: rule.id, severity, effect, safer: rule.safer, path: None, command: None }
}
