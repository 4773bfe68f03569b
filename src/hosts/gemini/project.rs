//! Where Gemini CLI finds a repository's files, as measured at 0.72.0. It reads them only in the folder where it starts.

use serde_json::Value;

use super::translate::{MANIFEST_FILE, ROOT_VARIABLE};
use crate::generator::model::LossKind;
use crate::generator::team::ProjectPlacement;
use crate::generator::translate::output::LossReason;

const SETTINGS: &str = ".gemini/settings.json";

const NO_POLICIES: LossReason = LossReason {
    kind: LossKind::AgentTools,
    effect: "Gemini loads no policy from a repository, so the agent's `disallowedTools` do not hold.",
    remedy: "List the agent's `tools` instead.",
};

pub(super) fn place(project: &mut ProjectPlacement<'_>) {
    project.copy_folder("agents", ".gemini/agents");
    let servers = project.json(MANIFEST_FILE)["mcpServers"].take();
    project.add_servers(SETTINGS, &servers);
    let hooks = without_root_variable(project.json("hooks/hooks.json")["hooks"].take());
    project.add_hooks(SETTINGS, &hooks);
    // Gemini goes on reading GEMINI.md, which may import the file already.
    if !project.teams_text("GEMINI.md").contains("AGENTS.md") {
        project.add_item(SETTINGS, &["context", "fileName"], "AGENTS.md".into());
    }

    project.lose_user_only_skills();
    let plugin = project.plugin;
    for agent in plugin.agents.iter().filter(|agent| agent.tool_policy.allow.is_none() && !agent.tool_policy.is_open())
    {
        project.lose(&NO_POLICIES, &agent.path, agent.tool_policy_key());
    }
}

/// In a repository, a hook's command finds its launcher without the variable.
pub(in crate::hosts) fn without_root_variable(mut events: Value) -> Value {
    let groups = events
        .as_object_mut()
        .into_iter()
        .flat_map(|events| events.values_mut())
        .filter_map(Value::as_array_mut)
        .flatten();
    for handler in groups.filter_map(|group| group["hooks"].as_array_mut()).flatten().filter_map(Value::as_object_mut) {
        handler.retain(|key, value| key != "env" || value.get(ROOT_VARIABLE).is_none());
    }
    events
}
