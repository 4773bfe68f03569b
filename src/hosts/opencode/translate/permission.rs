//! Turns an agent's tool lists into OpenCode's permission rules.
//!
//! In OpenCode the later rule wins, so the order matters. An agent's `allow` would also beat the user's `ask` or
//! `deny`. To prevent that, `plugin.js` replaces each `allow` written here with the user's own rule for that tool.

use serde_json::{Value, json};

use crate::generator::model::{Agent, Kind, LossKind, Object};
use crate::generator::translate::output::{LossReason, Output};
use crate::protocol::tools::{AGENT_TOOLS, EDIT_TOOLS, ToolRule};

const NO_SUCH_TOOL: LossReason = LossReason {
    kind: LossKind::AgentTools,
    effect: "The host has no counterpart of these tools, so the agent goes without.",
    remedy: "None is needed unless the agent relies on them.",
};
const ONE_EDIT_PERMISSION: LossReason = LossReason {
    kind: LossKind::AgentTools,
    effect: "The host has one permission for editing and writing, so an agent that may do one can do both.",
    remedy: "State the limit in the agent's text.",
};

/// The agent's rules, such as `{"*": "deny", "read": "allow"}`. `None` for an agent that may use every tool.
pub(super) fn rules(out: &mut Output<'_>, agent: &Agent) -> Option<Object> {
    let policy = &agent.tool_policy;
    if policy.is_open() {
        return None;
    }
    let mut rules = match &policy.allow {
        Some(allowed) => allow_only(out, agent, allowed),
        None => Object::new(),
    };
    for denied in &policy.deny {
        let Some(key) = permission_key(out, denied) else { continue };
        // One permission covers all edit tools, so denying `Write` would also take away an allowed `Edit`.
        let is_needed_by_another_edit_tool = key == "edit" && policy.may_edit_files();
        if !is_needed_by_another_edit_tool {
            // Removing the key first puts the denial at the end, where it wins.
            rules.shift_remove(&key);
            rules.insert(key, "deny".into());
        }
    }
    let has_both_edit_tools = policy.has("Edit") && policy.has("Write");
    if policy.may_edit_files() && !has_both_edit_tools {
        out.lose(&ONE_EDIT_PERMISSION, &agent.path, agent.tool_policy_key());
    }
    Some(rules)
}

/// OpenCode's name for an agent that Claude Code knows as `reference`.
pub(super) fn agent_name(out: &Output<'_>, reference: &str) -> String {
    let name = match reference {
        "general-purpose" => "general",
        "Explore" => "explore",
        "Plan" => "plan",
        _ => out.names.resolve(Kind::Agent, &out.plugin.name, reference),
    };
    name.to_owned()
}

/// Rules that deny everything, and then allow the listed tools.
fn allow_only(out: &mut Output<'_>, agent: &Agent, allowed: &[ToolRule]) -> Object {
    let mut rules = Object::new();
    rules.insert("*".into(), "deny".into());
    if !agent.skills.is_empty() {
        rules.insert("skill".into(), "allow".into());
    }
    let mut unknown_tools = Vec::new();
    for rule in allowed {
        match permission_key(out, rule) {
            Some(key) => allow(out, &mut rules, key, rule),
            None => unknown_tools.push(rule.tool.as_str()),
        }
    }
    if !unknown_tools.is_empty() {
        out.lose(&NO_SUCH_TOOL, &agent.path, &unknown_tools.join(", "));
    }
    rules
}

/// Adds `rule` under the permission `key`. Only the shell and subagents can be allowed in part, as in `Bash(git
/// add:*)`. A rule for any other tool allows the whole tool.
fn allow(out: &Output<'_>, rules: &mut Object, key: String, rule: &ToolRule) {
    let is_partial = rule.scope.is_some() && matches!(key.as_str(), "bash" | "task");
    if !is_partial {
        rules.insert(key, "allow".into());
        return;
    }
    // If the whole tool is allowed already, there is no table of patterns, and nothing to add.
    let Value::Object(patterns) = rules.entry(&key).or_insert_with(|| json!({"*": "deny"})) else { return };
    for pattern in rule.patterns() {
        let pattern = if key == "task" { agent_name(out, &pattern) } else { pattern };
        patterns.insert(pattern, "allow".into());
    }
}

/// The permission that governs the tool of `rule`, if OpenCode has such a tool.
fn permission_key(out: &Output<'_>, rule: &ToolRule) -> Option<String> {
    if let Some((server, tool)) = rule.mcp() {
        // OpenCode names an MCP tool `SERVER_TOOL`, so `*_*` matches them all.
        return if server == "*" { Some("*_*".to_owned()) } else { out.names.mcp_tool(server, tool) };
    }
    let key = match rule.tool.as_str() {
        "Read" => "read",
        "Grep" => "grep",
        "Glob" => "glob",
        "Bash" => "bash",
        "WebFetch" => "webfetch",
        "WebSearch" => "websearch",
        "Skill" => "skill",
        "LSP" => "lsp",
        "AskUserQuestion" => "question",
        "TodoWrite" | "TaskCreate" | "TaskUpdate" => "todowrite",
        tool if EDIT_TOOLS.contains(&tool) => "edit",
        tool if AGENT_TOOLS.contains(&tool) => "task",
        _ => return None,
    };
    Some(key.to_owned())
}
