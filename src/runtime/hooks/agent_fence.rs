//! `agent-fence`: enforces an agent's tool lists on a host that ignores them.

use crate::analysis::shell::{Command, Script, only_reads};
use crate::base::wildcard::wildcard;
use crate::protocol::event::Action;
use crate::protocol::policy::same_server;
use crate::protocol::reply::Reply;
use crate::protocol::tools::{AGENT_TOOLS, READ_TOOLS, ToolPolicy, ToolRule};
use crate::runtime::call::Call;

pub(super) fn run(call: &Call<'_>) -> Reply {
    let (Some(agent), Some(action)) = (call.policy.agents.get(&call.event.agent), call.action()) else {
        return Reply::default();
    };
    let fence = &agent.tool_policy;
    let refuse = |what: &str| {
        Reply::deny(format!(
            "The agent `{}` may not {what}. Finish with the tools that you have, and tell the caller what is left to do.",
            agent.name
        ))
    };
    let (allowed, what) = match action {
        Action::Shell { .. } if has_whole(fence, "Bash") => return Reply::default(),
        Action::Shell { .. } => {
            return super::judge_shell(call, |script| forbidden_command(fence, script).map(|what| refuse(&what)));
        }
        // A patch does both what `Edit` and what `Write` do, and `Write` can replace any file.
        Action::Edit(edits) => (
            fence.has("Write") || fence.edits() && edits.iter().all(|edit| edit.old.is_some()),
            "make this change to files".to_owned(),
        ),
        Action::Read { .. } => (fence.has("Read"), "read files".to_owned()),
        Action::Mcp { server, tool } => {
            let server = server.as_deref().unwrap_or("");
            let server = call.policy.server(server).map_or(server, |own| &own.name);
            let names_it = |rule: &ToolRule| {
                rule.mcp()
                    .is_some_and(|(named, tools)| (named == "*" || same_server(named, server)) && wildcard(tools, tool))
            };
            (
                fence.allow.as_ref().is_none_or(|rules| rules.iter().any(names_it)) && !fence.deny.iter().any(names_it),
                format!("call `{tool}`"),
            )
        }
        Action::Spawn { agent: wanted, .. } => {
            let wanted = call.policy.agents.get(wanted).map_or(wanted, |own| &own.name);
            let is_spawn = |rule: &&ToolRule| AGENT_TOOLS.contains(&rule.tool.as_str());
            let permits = |rule: &ToolRule| {
                rule.patterns()
                    .iter()
                    .any(|pattern| wildcard(pattern, wanted) || *wanted == format!("{}:{pattern}", call.policy.plugin))
            };
            let listed = fence.allow.as_ref().is_none_or(|rules| rules.iter().filter(is_spawn).any(permits));
            (listed && !fence.deny.iter().any(|rule| is_spawn(&rule)), "start this agent".to_owned())
        }
        // The host's own planning and messaging tools have no place in the lists.
        Action::Other { .. } => return Reply::default(),
    };
    if allowed { Reply::default() } else { refuse(&what) }
}

fn has_whole(fence: &ToolPolicy, tool: &str) -> bool {
    fence.has(tool)
        && fence.allow.as_ref().is_none_or(|rules| rules.iter().any(|rule| rule.tool == tool && rule.scope.is_none()))
}

/// Codex has no tools for reading, so an agent that may read gets the shell commands that only read.
fn forbidden_command(fence: &ToolPolicy, script: &Script) -> Option<String> {
    let scopes = fence.allow.iter().flatten().filter(|rule| rule.tool == "Bash" && fence.has("Bash"));
    let patterns: Vec<_> = scopes.flat_map(ToolRule::patterns).collect();
    let may_read = fence.has_any(&READ_TOOLS[..3]);
    let is_allowed = |command: &&Command| {
        let is_listed = patterns.iter().any(|pattern| wildcard(pattern, &command.words.join(" ")));
        command.writes.is_empty() && (is_listed || may_read && only_reads(command))
    };
    if script.is_uncertain {
        return Some("run a command that does not parse".to_owned());
    }
    let command = script.commands.iter().find(|command| !is_allowed(command))?;
    let what = if command.writes.is_empty() {
        format!("run `{}` like this", command.program())
    } else {
        "write to a file".to_owned()
    };
    Some(if may_read {
        format!("{what}; it may run commands that only read, such as `cat`, `ls`, `rg` and `git diff`")
    } else {
        what
    })
}
