//! OpenCode's subagents.

use serde_json::{Value, json};

use crate::generator::model::{Agent, Kind, LossKind, Object};
use crate::generator::translate::losses;
use crate::generator::translate::output::{LossReason, Output, object};
use crate::generator::tree::RelPath;
use crate::hosts::opencode::settings::OpencodeAgent;
use crate::protocol::tools::{AGENT_TOOLS, EDIT_TOOLS, ToolRule};

const NO_SUCH_TOOL: LossReason = LossReason {
    kind: LossKind::AgentTools,
    effect: "OpenCode has no counterpart of these tools, so the agent goes without.",
    remedy: "None is needed unless the agent relies on them.",
};
const ONE_EDIT_PERMISSION: LossReason = LossReason {
    kind: LossKind::AgentTools,
    effect: "OpenCode has one permission for editing and writing, so an agent that may do one can do both.",
    remedy: "State the limit in the agent's text.",
};

const COLORS: [(&str, &str); 9] = [
    ("red", "#dc2626"),
    ("orange", "#ea580c"),
    ("yellow", "#ca8a04"),
    ("green", "#16a34a"),
    ("cyan", "#0891b2"),
    ("blue", "#2563eb"),
    ("purple", "#9333ea"),
    ("magenta", "#c026d3"),
    ("pink", "#db2777"),
];

/// Writes the agent's prompt, and returns its entry in the registry.
pub(super) fn register<'a>(out: &mut Output<'a>, agent: &'a Agent) -> (String, Value) {
    let overrides = object(out.agent_settings::<OpencodeAgent>(&agent.name));
    let (model, effort) = out.agent_model(agent, &overrides);
    let has_model = model.is_some() || overrides.contains_key("model");
    if effort.is_some() && !has_model {
        out.lose(&losses::EFFORT, &agent.path, "effort");
    }
    let mut config = object(json!({
        "description": out.rename(&agent.description),
        "mode": "subagent",
        "model": model,
        "variant": effort.filter(|_| has_model),
        "color": agent.color.as_deref().and_then(hex_color),
        "steps": agent.fields.get("maxTurns").and_then(Value::as_u64).filter(|turns| *turns > 0),
        "permission": (!agent.tool_policy.is_open()).then(|| permission(out, agent)),
    }));
    config.extend(overrides);
    if agent.color.is_some() && !config.contains_key("color") {
        out.lose(&losses::COLOR, &agent.path, "color");
    }
    out.lose_agent_fields(agent, &["maxTurns"]);
    let path = RelPath::of(&format!("agents/{}.md", out.local_name(Kind::Agent, &agent.name)));
    let body = out.agent_prose(agent).into_body();
    out.write(path.clone(), "opencode/prompt.md", &agent.path, (), body);
    (out.name(Kind::Agent, &agent.name).to_owned(), json!({"file": path, "config": config}))
}

/// OpenCode's name for an agent that Claude Code knows as `reference`.
pub(super) fn name(out: &Output<'_>, reference: &str) -> String {
    match reference {
        "general-purpose" => "general",
        "Explore" => "explore",
        "Plan" => "plan",
        _ => out.names.resolve(Kind::Agent, &out.plugin.name, reference),
    }
    .to_owned()
}

fn hex_color(color: &str) -> Option<&str> {
    let is_hex =
        color.len() == 7 && color.starts_with('#') && color.bytes().skip(1).all(|byte| byte.is_ascii_hexdigit());
    COLORS.iter().find(|(name, _)| color.eq_ignore_ascii_case(name)).map(|(_, hex)| *hex).or(is_hex.then_some(color))
}

/// The later rule wins, so the order matters. `plugin.js` turns each `allow` into the user's own
/// rule for that tool: an agent's `allow` would otherwise beat the user's `ask` or `deny`.
fn permission(out: &mut Output<'_>, agent: &Agent) -> Object {
    let fence = &agent.tool_policy;
    let mut rules = Object::new();
    let mut missing = Vec::new();
    if fence.allow.is_some() {
        rules.insert("*".into(), "deny".into());
        rules.extend((!agent.skills.is_empty()).then(|| ("skill".to_owned(), "allow".into())));
    }
    for rule in fence.allow.iter().flatten() {
        let Some(key) = permission_key(out, rule) else {
            missing.push(rule.tool.as_str());
            continue;
        };
        if rule.scope.is_none() || !["bash", "task"].contains(&key.as_str()) {
            rules.insert(key, "allow".into());
        } else if let Value::Object(patterns) = rules.entry(&key).or_insert_with(|| json!({"*": "deny"})) {
            let in_host = |pattern: String| if key == "task" { name(out, &pattern) } else { pattern };
            patterns.extend(rule.patterns().into_iter().map(|pattern| (in_host(pattern), "allow".into())));
        }
    }
    for key in
        fence.deny.iter().filter_map(|rule| permission_key(out, rule)).filter(|key| key != "edit" || !fence.edits())
    {
        rules.shift_remove(&key);
        rules.insert(key, "deny".into());
    }
    if fence.edits() && !(fence.has("Edit") && fence.has("Write")) {
        out.lose(&ONE_EDIT_PERMISSION, &agent.path, agent.tool_policy_key());
    }
    if !missing.is_empty() {
        out.lose(&NO_SUCH_TOOL, &agent.path, &missing.join(", "));
    }
    rules
}

fn permission_key(out: &Output<'_>, rule: &ToolRule) -> Option<String> {
    if let Some((server, tool)) = rule.mcp() {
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
