//! `agent-fence`: enforces an agent's tool lists on a host that ignores them.

use crate::analysis::shell::{Command, Script, only_reads};
use crate::base::wildcard::wildcard;
use crate::protocol::event::{Action, FileEdit};
use crate::protocol::policy::{Policy, same_server};
use crate::protocol::tools::{AGENT_TOOLS, ToolPolicy, ToolRule};
use crate::runtime::call::Call;
use crate::runtime::verdicts::{Objection, rules};

const READING_HINT: &str = "it may run commands that only read, such as `cat`, `ls`, `rg` and `git diff`";

pub(super) fn objection(call: &Call<'_>) -> Option<Objection> {
    let agent = call.policy.agents.get(&call.event.agent)?;
    let deed = forbidden_deed(call, &agent.tool_policy())?;
    Some(rules::AGENT_TOOLS.deny(format!("comes from the agent `{}`, which may not {deed}", agent.name)))
}

/// What the call does that `tools` do not allow, as a phrase that follows "may not".
fn forbidden_deed(call: &Call<'_>, tools: &ToolPolicy) -> Option<String> {
    let deed = match call.action()? {
        Action::Shell { .. } if !may_run_any_command(tools) => match call.script()? {
            Ok(script) => forbidden_in_script(tools, script)?,
            Err(cause) => format!("run a command that cannot be checked: {cause}"),
        },
        Action::Edit(edits) if !may_make_edits(tools, edits) => "make this change to files".to_owned(),
        Action::Read { .. } if !tools.has("Read") => "read files".to_owned(),
        Action::Mcp { server, tool } if !may_call_mcp_tool(tools, call.policy, server.as_deref(), tool) => {
            format!("call `{tool}`")
        }
        Action::Spawn { agent: subagent, .. } if !may_start_agent(tools, call.policy, subagent) => {
            "start this agent".to_owned()
        }
        // The host's own planning and messaging tools have no place in the lists, so they pass too.
        _ => return None,
    };
    Some(deed)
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
    // A rule such as `Bash(rtk:*)` allows that program whatever it is told to run.
    let command = script.commands.iter().find(|command| !command.is_guess && !access.permits(command))?;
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
