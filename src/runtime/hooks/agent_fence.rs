//! `agent-fence`: enforces an agent's tool lists on a host that ignores them.

use super::shell_guard::judge_shell;
use crate::analysis::shell::{Command, Script, only_reads};
use crate::base::wildcard::wildcard;
use crate::protocol::event::{Action, FileEdit};
use crate::protocol::policy::{AgentPolicy, Policy, same_server};
use crate::protocol::reply::Reply;
use crate::protocol::tools::{AGENT_TOOLS, ToolPolicy, ToolRule};
use crate::runtime::call::Call;

const READING_HINT: &str = "it may run commands that only read, such as `cat`, `ls`, `rg` and `git diff`";

pub(super) fn run(call: &Call<'_>) -> Reply {
    let Some(agent) = call.policy.agents.get(&call.event.agent) else { return Reply::default() };
    let Some(action) = call.action() else { return Reply::default() };
    let tools = &agent.tool_policy;
    match action {
        Action::Shell { .. } if !may_run_any_command(tools) => {
            judge_shell(call, |script| forbidden_in_script(tools, script).map(|deed| refusal(agent, &deed)))
        }
        Action::Edit(edits) if !may_make_edits(tools, edits) => refusal(agent, "make this change to files"),
        Action::Read { .. } if !tools.has("Read") => refusal(agent, "read files"),
        Action::Mcp { server, tool } if !may_call_mcp_tool(tools, call.policy, server.as_deref(), tool) => {
            refusal(agent, &format!("call `{tool}`"))
        }
        Action::Spawn { agent: subagent, .. } if !may_start_agent(tools, call.policy, subagent) => {
            refusal(agent, "start this agent")
        }
        // The host's own planning and messaging tools have no place in the lists, so they pass too.
        _ => Reply::default(),
    }
}

/// `deed` is a phrase that follows "may not".
fn refusal(agent: &AgentPolicy, deed: &str) -> Reply {
    Reply::deny(format!(
        "The agent `{}` may not {deed}. Finish with the tools that you have, and tell the caller what is left to do.",
        agent.name
    ))
}

/// An agent with `Write` can replace any file, so it may make any edit. An agent that may only edit files must not
/// write a whole file, which an edit without `old` text does.
fn may_make_edits(tools: &ToolPolicy, edits: &[FileEdit]) -> bool {
    let writes_whole_file = edits.iter().any(|edit| edit.old.is_none());
    tools.has("Write") || (tools.may_edit_files() && !writes_whole_file)
}

/// `server` is as the host spells it, if the host names it.
fn may_call_mcp_tool(tools: &ToolPolicy, policy: &Policy, server: Option<&str>, tool: &str) -> bool {
    let name_on_host = server.unwrap_or("");
    let server = policy.server(name_on_host).map_or(name_on_host, |plugin_server| &plugin_server.name);
    let is_allowed = allow_list_permits(tools, |rule| covers_mcp_tool(rule, server, tool));
    let is_denied = tools.deny.iter().any(|rule| covers_mcp_tool(rule, server, tool));
    is_allowed && !is_denied
}

fn covers_mcp_tool(rule: &ToolRule, server: &str, tool: &str) -> bool {
    let Some((rule_server, tool_pattern)) = rule.mcp() else { return false };
    (rule_server == "*" || same_server(rule_server, server)) && wildcard(tool_pattern, tool)
}

/// The rules use Claude Code's name for the subagent, so `name_on_host` is translated first.
fn may_start_agent(tools: &ToolPolicy, policy: &Policy, name_on_host: &str) -> bool {
    let subagent = policy.agents.get(name_on_host).map_or(name_on_host, |plugin_agent| &plugin_agent.name);
    let is_allowed = allow_list_permits(tools, |rule| is_agent_rule(rule) && covers_agent(rule, policy, subagent));
    let is_denied = tools.deny.iter().any(is_agent_rule);
    is_allowed && !is_denied
}

fn is_agent_rule(rule: &ToolRule) -> bool {
    AGENT_TOOLS.contains(&rule.tool.as_str())
}

/// A rule may name one of the plugin's own agents without the plugin's name before it.
fn covers_agent(rule: &ToolRule, policy: &Policy, subagent: &str) -> bool {
    let patterns = rule.patterns();
    patterns.iter().any(|pattern| wildcard(pattern, subagent) || subagent == format!("{}:{pattern}", policy.plugin))
}

/// Whether the agent has plain `Bash`, and not only rules such as `Bash(git add:*)`.
fn may_run_any_command(tools: &ToolPolicy) -> bool {
    tools.has("Bash") && allow_list_permits(tools, |rule| rule.tool == "Bash" && rule.scope.is_none())
}

/// Whether the agent has no allow list, or one with a rule that `covers` the call.
fn allow_list_permits(tools: &ToolPolicy, covers: impl Fn(&ToolRule) -> bool) -> bool {
    tools.allow.as_ref().is_none_or(|rules| rules.iter().any(covers))
}

/// The first thing in the script that the agent may not do, as a phrase that follows "may not".
fn forbidden_in_script(tools: &ToolPolicy, script: &Script) -> Option<String> {
    if script.is_uncertain {
        return Some("run a command that does not parse".to_owned());
    }
    let access = ShellAccess::granted_by(tools);
    let command = script.commands.iter().find(|command| !access.permits(command))?;
    let deed = if command.writes.is_empty() {
        format!("run `{}` like this", command.program())
    } else {
        "write to a file".to_owned()
    };
    if access.may_read { Some(format!("{deed}; {READING_HINT}")) } else { Some(deed) }
}

/// The shell commands that an agent without all of `Bash` may run.
struct ShellAccess {
    /// The patterns from rules such as `Bash(git add:*)`.
    patterns: Vec<String>,
    /// Some hosts have no tools for reading, so an agent that may read gets the shell commands that only read.
    may_read: bool,
}

impl ShellAccess {
    fn granted_by(tools: &ToolPolicy) -> Self {
        let mut patterns = Vec::new();
        if let Some(rules) = &tools.allow
            && tools.has("Bash")
        {
            patterns.extend(rules.iter().filter(|rule| rule.tool == "Bash").flat_map(ToolRule::patterns));
        }
        Self { patterns, may_read: tools.may_read_files() }
    }

    fn permits(&self, command: &Command) -> bool {
        if !command.writes.is_empty() {
            return false;
        }
        let is_listed = self.patterns.iter().any(|pattern| wildcard(pattern, &command.words.join(" ")));
        is_listed || (self.may_read && only_reads(command))
    }
}
