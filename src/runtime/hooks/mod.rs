//! The built-in hooks. Each is a function from a call to a reply, in the module of its name. `rules` is
//! a part of `notes`.
//!
//! A guard is a function from a call to its objections, of which `verdicts` makes the reply.
//!
//! Four modules are no hooks, and hold what several share: `checks` reads how a shell call ended, `self_protection`
//! keeps the agent from lifting the guards, `stop` sends the model back to work, and `transcript` reads the host's own
//! record of the session.

mod agent_fence;
mod attribution_guard;
mod bash_budget;
mod checkpoint;
mod checks;
mod code_map;
mod context_monitor;
mod conventions;
mod destructive_guard;
mod findings;
mod git_guard;
mod journal;
mod loop_detector;
mod mcp_fence;
mod mcp_slim;
pub(super) mod memory;
mod migration_guard;
mod notes;
mod package_check;
mod presence;
mod prompt_json;
mod protect_changes;
mod quality_gate;
mod reader_compression;
mod resume;
mod scorecard;
mod scratch_guard;
mod secret_guard;
mod secret_read_guard;
mod self_protection;
mod session_title;
mod shell_slim;
mod skill_index;
mod spill_access;
pub(super) mod stop;
mod team_skills;
mod transcript;
mod work_item;

use anyhow::Result;

pub(super) use self::mcp_slim::overflow_file;
pub(super) use self::self_protection::objections as objections_of_every_guard;
use super::call::Call;
use super::verdicts::{self, Objection};
use crate::protocol::policy::Builtin;
use crate::protocol::reply::Reply;

/// Runs one hook, whether or not it is switched on.
pub(super) fn run(hook: Builtin, call: &Call<'_>) -> Result<Reply> {
    match hook {
        Builtin::Conventions => Ok(conventions::run(call)),
        Builtin::SessionTitle => session_title::run(call),
        Builtin::GitGuard | Builtin::AttributionGuard | Builtin::SecretGuard | Builtin::SecretReadGuard => {
            Ok(run_guard(hook, call))
        }
        Builtin::ScratchGuard => {
            scratch_guard::tidy(call);
            Ok(run_guard(hook, call))
        }
        Builtin::McpFence => Ok(verdicts::reply(call, Vec::from_iter(mcp_fence::objection(call)))),
        Builtin::AgentFence => Ok(verdicts::reply(call, Vec::from_iter(agent_fence::objection(call)))),
        Builtin::McpSlim => mcp_slim::run(call),
        Builtin::ShellSlim => shell_slim::run(call),
        Builtin::PromptJson => prompt_json::run(call),
        Builtin::ContextMonitor => context_monitor::run(call),
        Builtin::BashBudget => bash_budget::run(call),
        Builtin::DestructiveGuard => {
            let mut reply = run_guard(hook, call);
            reply.notes.extend(destructive_guard::new_problems(call));
            Ok(reply)
        }
        Builtin::ProtectChanges => {
            let mut reply = run_guard(hook, call);
            reply.merge(protect_changes::note_build_configs(call)?);
            Ok(reply)
        }
        Builtin::MigrationGuard => migration_guard::run(call),
        Builtin::Rules => notes::run_rules_alone(call),
        Builtin::Notes => notes::run(call),
        Builtin::Journal => journal::run(call),
        Builtin::Resume => resume::run(call),
        Builtin::Findings => findings::run(call),
        Builtin::CodeMap => code_map::run(call),
        Builtin::Presence => presence::run(call),
        Builtin::TeamSkills => team_skills::run(call),
        Builtin::WorkItem => work_item::run(call),
        Builtin::PackageCheck => Ok(verdicts::reply(call, package_check::objections(call))),
        Builtin::SkillIndex => skill_index::run(call),
        Builtin::Checkpoint => checkpoint::run(call),
        Builtin::LoopDetector => loop_detector::run(call),
        Builtin::QualityGate => quality_gate::run(call),
        Builtin::Memory => memory::run(call),
        Builtin::Scorecard => scorecard::run(call),
        Builtin::SpillAccess => Ok(spill_access::run(call)),
        Builtin::ReaderCompression => Ok(reader_compression::run(call)),
    }
}

/// The first guard to run for a call also answers for what all guards have in common.
fn run_guard(guard: Builtin, call: &Call<'_>) -> Reply {
    let mut objections = objections_of(guard, call);
    let is_first_guard = !call.decisions.borrow().iter().any(|(earlier, _)| earlier.is_guard());
    if is_first_guard {
        objections.extend(objections_of_every_guard(call));
    }
    verdicts::reply(call, objections)
}

/// All that one guard has against the call, before any exception. A hook that is no guard has nothing.
pub(super) fn objections_of(guard: Builtin, call: &Call<'_>) -> Vec<Objection> {
    match guard {
        Builtin::GitGuard => git_guard::objections(call),
        Builtin::AttributionGuard => attribution_guard::objections(call),
        Builtin::ScratchGuard => scratch_guard::objections(call),
        Builtin::DestructiveGuard => destructive_guard::objections(call),
        Builtin::SecretGuard => secret_guard::objections(call),
        Builtin::SecretReadGuard => secret_read_guard::objections(call),
        Builtin::ProtectChanges => protect_changes::objections(call),
        _ => Vec::new(),
    }
}
