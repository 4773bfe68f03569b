//! The built-in hooks. Each is a function from a call to a reply, in the module of its name.
//!
//! Three modules are no hooks, and hold what several share: `checks` reads how a shell call ended, `shell_guard` hands
//! a guard the analysed command, and `stop` sends the model back to work.

mod agent_fence;
mod attribution_guard;
mod bash_budget;
mod checkpoint;
mod checks;
mod context_monitor;
mod conventions;
mod destructive_guard;
mod git_guard;
mod loop_detector;
mod mcp_slim;
pub(super) mod memory;
mod migration_guard;
mod prompt_json;
mod protect_changes;
mod quality_gate;
mod reader_compression;
mod rules;
mod scorecard;
mod scratch_guard;
mod secret_guard;
mod session_title;
mod shell_guard;
mod skill_index;
mod spill_access;
pub(super) mod stop;

use anyhow::Result;

pub(super) use self::mcp_slim::overflow_file;
use self::shell_guard::judge_shell;
use super::call::Call;
use crate::protocol::policy::Builtin;
use crate::protocol::reply::Reply;

/// Runs one hook, whether or not it is switched on.
pub(super) fn run(hook: Builtin, call: &Call<'_>) -> Result<Reply> {
    match hook {
        Builtin::Conventions => Ok(conventions::run(call)),
        Builtin::SessionTitle => session_title::run(call),
        Builtin::GitGuard => Ok(judge_shell(call, git_guard::judge)),
        Builtin::AttributionGuard => Ok(judge_shell(call, attribution_guard::judge)),
        Builtin::ScratchGuard => Ok(scratch_guard::run(call)),
        Builtin::AgentFence => Ok(agent_fence::run(call)),
        Builtin::McpSlim => mcp_slim::run(call),
        Builtin::PromptJson => prompt_json::run(call),
        Builtin::ContextMonitor => context_monitor::run(call),
        Builtin::BashBudget => bash_budget::run(call),
        Builtin::DestructiveGuard => Ok(destructive_guard::run(call)),
        Builtin::SecretGuard => Ok(secret_guard::run(call)),
        Builtin::ProtectChanges => protect_changes::run(call),
        Builtin::MigrationGuard => migration_guard::run(call),
        Builtin::Rules => rules::run(call),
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
