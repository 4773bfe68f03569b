//! Codex's roles, which is what it calls agents.

use std::borrow::Cow;
use std::collections::BTreeMap;

use super::views::Role;
use crate::generator::model::{Agent, Kind, LossKind, MANIFEST, Object};
use crate::generator::translate::carry::{ModelChoice, overridden};
use crate::generator::translate::losses;
use crate::generator::translate::output::{LossReason, Output};
use crate::generator::translate::view::present_members;
use crate::generator::tree::RelPath;
use crate::hosts::codex::settings::CodexAgent;
use crate::protocol::policy::Builtin;

/// Codex reads files through its shell, so an agent with any of these tools keeps the shell.
const TOOLS_THAT_NEED_THE_SHELL: [&str; 4] = ["Bash", "Read", "Grep", "Glob"];

const TOOL_LISTS: LossReason = LossReason {
    kind: LossKind::AgentTools,
    effect: "Codex ignores a role's tool lists: the agent can edit files and call every MCP tool, and keeps the shell \
        if it may read.",
    remedy: "Turn on the `agent-fence` hook under `[plugins.NAME.hooks]`.",
};
const FENCED: LossReason = LossReason {
    kind: LossKind::AgentTools,
    effect: "The `agent-fence` hook enforces the tool lists, so they hold only while the plugin's hooks are trusted.",
    remedy: "Review the hooks in Codex's `/hooks` after each install or update.",
};
const ROLES: LossReason = LossReason {
    kind: LossKind::Component,
    effect: "A Codex plugin cannot carry roles, so an install from a marketplace has no agents.",
    remedy: "Use `fnd-gen install`, which places them.",
};

pub(super) fn write(out: &mut Output<'_>) {
    let agents = &out.plugin.agents;
    for agent in agents {
        let path = RelPath::of(&format!("agents/{}.toml", out.local_name(Kind::Agent, &agent.name)));
        let role = role(out, agent);
        out.write_component(path, &agent.path, &role, String::new());
        lose_missing_keys(out, agent);
    }
    if !agents.is_empty() {
        out.lose(&ROLES, &RelPath::of(MANIFEST), "agents");
    }
}

fn role<'a>(out: &mut Output<'a>, agent: &'a Agent) -> Role<'a> {
    let mut settings: CodexAgent = out.agent_settings(&agent.name);
    let choice = if settings.model.is_some() { ModelChoice::effort_only(agent) } else { out.agent_model(agent) };
    Role {
        name: out.name(Kind::Agent, &agent.name),
        description: settings.description.take().map_or_else(|| out.with_host_names(&agent.description), Cow::Owned),
        model: choice.model,
        effort: overridden(choice.effort, &mut settings.model_reasoning_effort),
        instructions: instructions(out, agent),
        features: features(agent, settings.features.take().unwrap_or_default()),
        added_settings: present_members(settings),
    }
}

/// Codex drops a role whose instructions are blank, so the description stands in for those.
fn instructions(out: &mut Output<'_>, agent: &Agent) -> String {
    let body = out.agent_prose(agent).into_body();
    if body.trim().is_empty() { agent.description.clone() } else { body }
}

fn features(agent: &Agent, from_settings: BTreeMap<String, bool>) -> Object {
    let mut features = Object::new();
    if !agent.tool_policy.has_any(&TOOLS_THAT_NEED_THE_SHELL) {
        features.insert("shell_tool".into(), false.into());
    }
    features.extend(from_settings.into_iter().map(|(name, is_on)| (name, is_on.into())));
    features
}

/// Records what Codex has no key for.
fn lose_missing_keys(out: &mut Output<'_>, agent: &Agent) {
    if !agent.tool_policy.is_open() {
        let is_fenced = out.settings().hooks.starts_on(out.host, Builtin::AgentFence);
        let reason = if is_fenced { &FENCED } else { &TOOL_LISTS };
        out.lose(reason, &agent.path, agent.tool_policy_key());
    }
    if agent.color.is_some() {
        out.lose(&losses::COLOR, &agent.path, "color");
    }
    out.lose_agent_fields(agent, &[]);
}
