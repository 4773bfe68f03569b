//! Turns what a guard finds into its reply.
//!
//! A guard names every `objection` that it has to a call, each under one of the `rules`. Those that one of the
//! `exceptions` lifts are dropped, and the most severe of the rest make the verdict. A guard never stops at its worst
//! finding, since an exception for that one would then let all the others through.

mod exceptions;
mod objection;
pub(super) mod rules;

pub(super) use self::exceptions::{Standing, commands_at_fault, place_of, standing};
pub(super) use self::objection::{Objection, Rule, Severity};
use super::call::Call;
use crate::analysis::shell::with_unknown_shown;
use crate::protocol::reply::{REFUSAL_OPENING, Reply};

/// A reason names at most this many objections.
const MAX_SHOWN: usize = 4;
const NO_WAY_AROUND: &str = "Do not look for a way around the rule. If this is really wanted, the user can do it.";
const NEEDS_TRUST: &str = "The project has an exception for this, which holds once the user has run \
    `fnd-hook guards trust` in a terminal.";

/// The reply for one guard's objections.
pub(super) fn reply(call: &Call<'_>, mut objections: Vec<Objection>) -> Reply {
    objections.retain(|objection| !matches!(standing(call, objection), Standing::LiftedBy(_)));
    let Some(worst) = objections.iter().map(|objection| objection.severity).max() else { return Reply::default() };
    objections.retain(|objection| objection.severity == worst);

    let mut lines: Vec<_> = objections.iter().map(|objection| describe(call, objection)).collect();
    lines.dedup();
    if lines.len() > MAX_SHOWN {
        let hidden = lines.split_off(MAX_SHOWN).len();
        lines.push(format!("There are {hidden} more such findings, which `fnd-hook explain` lists."));
    }
    if worst == Severity::Deny {
        lines.push(NO_WAY_AROUND.to_owned());
    }
    // A file with a mistake may hold the very exception that the user expects here.
    lines.extend(call.machine.guard_files().problems());
    match worst {
        Severity::Warn => Reply::context(lines.join("\n")),
        Severity::Ask => Reply::ask(lines.join("\n")),
        Severity::Deny => Reply::deny(lines.join("\n")),
    }
}

/// Says what the call does, the safer way, and the rule.
fn describe(call: &Call<'_>, objection: &Objection) -> String {
    let Objection { rule, effect, safer, .. } = objection;
    let effect = with_unknown_shown(effect);
    let opening = if objection.severity == Severity::Deny { format!("{REFUSAL_OPENING}it") } else { "This".to_owned() };
    let line = format!("{opening} {effect}. {safer} (rule `{rule}`)");
    match standing(call, objection) {
        Standing::AwaitsTrust(_) => format!("{line}\n{NEEDS_TRUST}"),
        Standing::Holds | Standing::LiftedBy(_) => line,
    }
}
