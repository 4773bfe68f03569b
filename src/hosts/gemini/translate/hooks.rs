//! Gemini's wiring: the file that says which command runs on each hook event.
//!
//! Gemini takes a command that fails for a refusal, and after a stop it then asks the model again without end. So the
//! command never fails, and a refusal is JSON.

use super::ROOT_VARIABLE;
use super::views::Wiring;
use crate::generator::translate::output::Output;
use crate::generator::translate::wiring::{CANNOT_ASK, HookLimits};

/// The only file from which Gemini loads hooks. It has the same path as Claude Code's.
pub(in crate::hosts::gemini) const HOOKS_FILE: &str = "hooks/hooks.json";

const LIMITS: HookLimits = HookLimits { built_in_hooks: &[CANNOT_ASK], author_hooks: &[], start_prose_risk: None };

pub(super) fn write(out: &mut Output<'_>) {
    let wired_hooks = out.wire_hooks(&LIMITS);
    if !wired_hooks.is_empty() || out.own_hooks().is_some() {
        let events = out.wired_events(ROOT_VARIABLE, wired_hooks);
        out.write_file(HOOKS_FILE, &Wiring { events });
    }
}
