//! Writes each agent as a TOML file. Codex calls such an agent a role.

use std::borrow::Cow;
use std::collections::BTreeMap;

use super::views::{AgentsScript, Role};
use crate::generator::model::{Agent, Kind, LossKind, MANIFEST, Object, slug};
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
const NO_ROLES_IN_PLUGINS: LossReason = LossReason {
    kind: LossKind::Component,
    effect: "A Codex plugin cannot carry roles, so an install from a marketplace has no agents.",
    remedy: "Users run the plugin's `libexec/fnd-agents` after each install, or use `fnd-gen install`.",
};

pub(super) fn write(out: &mut Output<'_>) {
    let agents = &out.plugin.agents;
    for agent in agents {
        let path = RelPath::of(&format!("agents/{}.toml", out.local_name(Kind::Agent, &agent.name)));
        let role = role(out, agent);
        let no_body = String::new();
        out.write_component(path, &agent.path, &role, no_body);
        lose_missing_keys(out, agent);
    }
    if !agents.is_empty() {
        let names = agents.iter().map(|agent| out.local_name(Kind::Agent, &agent.name)).collect();
        out.write_file("libexec/fnd-agents", &AgentsScript { plugin: slug(&out.plugin.name), agents: names });
        out.lose(&NO_ROLES_IN_PLUGINS, &RelPath::of(MANIFEST), "agents");
    }
}

fn role<'a>(out: &mut Output<'a>, agent: &'a Agent) -> Role<'a> {
    let mut settings: CodexAgent = out.agent_settings(&agent.name);
    let model_choice = if settings.model.is_some() { ModelChoice::effort_only(agent) } else { out.agent_model(agent) };
    // Each setting that is used here is taken out of `settings`. The rest become `added_settings`, which must come
    // last.
    Role {
        name: out.name(Kind::Agent, &agent.name),
        description: settings.description.take().map_or_else(|| out.with_host_names(&agent.description), Cow::Owned),
        model: model_choice.model,
        effort: overridden(model_choice.effort, &mut settings.model_reasoning_effort),
        instructions: instructions(out, agent),
        features: features(agent, settings.features.take().unwrap_or_default()),
        added_settings: present_members(settings),
    }
}

/// Codex drops a role whose instructions are blank, so an agent with a blank body gets its description as instructions.
fn instructions(out: &mut Output<'_>, agent: &Agent) -> String {
    let body = out.agent_prose(agent).into_body();
    if body.trim().is_empty() { agent.description.clone() } else { body }
}

/// The role's `features` table. The author's values in `fnd-gen.toml` are added last, so they win.
fn features(agent: &Agent, from_settings: BTreeMap<String, bool>) -> Object {
    let mut features = Object::new();
    if !agent.tool_policy.has_any(&TOOLS_THAT_NEED_THE_SHELL) {
        features.insert("shell_tool".into(), false.into());
    }
    features.extend(from_settings.into_iter().map(|(name, is_on)| (name, is_on.into())));
    features
}

/// Records a loss for each of the agent's frontmatter keys that a role cannot express.
fn lose_missing_keys(out: &mut Output<'_>, agent: &Agent) {
    if !agent.tool_policy.is_open() {
        let hook_enforces_tool_lists = out.settings().hooks.starts_enabled(out.host, Builtin::AgentFence);
        let reason = if hook_enforces_tool_lists { &FENCED } else { &TOOL_LISTS };
        out.lose(reason, &agent.path, agent.tool_policy_key());
    }
    if agent.color.is_some() {
        out.lose(&losses::COLOR, &agent.path, "color");
    }
    let no_translated_keys = &[];
    out.lose_agent_fields(agent, no_translated_keys);
}
