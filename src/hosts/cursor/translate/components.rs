//! Cursor's skills, commands, agents and rules.

use serde_json::json;

use crate::generator::model::{Agent, Kind, LossKind, Prompt, slug};
use crate::generator::translate::losses;
use crate::generator::translate::output::{LossReason, Output, object};
use crate::generator::translate::prose::{Prose, Root, splice};
use crate::generator::tree::RelPath;
use crate::hosts::cursor::settings::CursorAgent;
use crate::protocol::PLUGIN_ROOT;

const READ_ONLY: LossReason = LossReason {
    kind: LossKind::AgentTools,
    effect: "Cursor has no tool lists. The agent is `readonly`, which also stops shell commands that change state; its other limits are not enforced.",
    remedy: "Set `readonly` under `[plugins.NAME.agents.AGENT.cursor]` if that is too strict.",
};
const UNRESTRICTED: LossReason = LossReason {
    kind: LossKind::AgentTools,
    effect: "Cursor has no tool lists, and an agent that edits cannot be `readonly`: it gets every tool.",
    remedy: "State the limits in the agent's text.",
};
const ROOT: LossReason = LossReason {
    kind: LossKind::PluginRoot,
    effect: "Cursor does not fill in the plugin's folder in an agent or rule.",
    remedy: "`fnd-gen install` writes the path in; from a marketplace, have the calling skill pass it.",
};

/// Writes the skills and commands, and returns the paths of each for the manifest.
pub(super) fn prompts(out: &mut Output<'_>) -> (Vec<RelPath>, Vec<RelPath>) {
    let (mut skills, mut commands) = (Vec::new(), Vec::new());
    for prompt in &out.plugin.prompts {
        let name = out.name(prompt.kind, &prompt.name);
        // Only a skill knows its own folder, and only a skill can be kept from the user.
        if prompt.kind == Kind::Skill || !prompt.user_invocable || prompt.body.contains(PLUGIN_ROOT) {
            skills.push(skill(out, prompt, name));
            continue;
        }
        let path = RelPath::of(&format!("commands/{name}.md"));
        let body = out.static_prompt(prompt, Root::Filled);
        let fields = json!({"name": name, "description": out.rename(&prompt.description)});
        out.write(path.clone(), "cursor/command.md", &prompt.path, fields, body);
        out.lose_prompt_fields(prompt, &[]);
        if prompt.model_invocable {
            out.lose(&losses::USER_ONLY, &prompt.path, "");
        }
        commands.push(path);
    }
    (skills, commands)
}

/// Cursor wants a skill's folder named like the skill, so the skill moves.
fn skill(out: &mut Output<'_>, prompt: &Prompt, name: &str) -> RelPath {
    let home = prompt.path.parent();
    let parent = if prompt.kind == Kind::Skill && !home.is_root() { home.parent() } else { RelPath::of("skills") };
    let folder = parent.join(name);
    out.copy_skill_files(prompt, &folder);
    let mut fields = out.skill_fields(prompt, name);
    fields.extend(object(json!({
        "paths": prompt.fields.get("paths"),
        "disable-model-invocation": (!prompt.model_invocable).then_some(true),
        "user-invocable": (!prompt.user_invocable).then_some(false),
    })));
    let body = out.static_prompt(prompt, Root::From(&folder));
    let body = follow_moved_skills(out, body);
    out.write(folder.join("SKILL.md"), "cursor/skill.md", &prompt.path, fields, body);
    out.lose_prompt_fields(prompt, &["paths"]);
    folder
}

/// Points `../other/SKILL.md` and `../../skills/other/SKILL.md` to where that skill is now.
fn follow_moved_skills(out: &Output<'_>, body: String) -> String {
    let moved = memchr::memmem::find_iter(body.as_bytes(), b"/SKILL.md").filter_map(|end| {
        let (before, folder) = body[..end].rsplit_once('/')?;
        let skill = out.names.of(Kind::Skill, &out.plugin.name, folder)?;
        (before.ends_with("..") || before.ends_with("../skills")).then(|| (end - folder.len()..end, skill.full.clone()))
    });
    let edits: Vec<_> = moved.collect();
    if edits.is_empty() { body } else { splice(&body, edits).into_owned() }
}

pub(super) fn agent<'a>(out: &mut Output<'a>, agent: &'a Agent) -> RelPath {
    let overrides = object(out.agent_settings::<CursorAgent>(&agent.name));
    let model = match out.agent_model(agent, &overrides) {
        (Some(model), Some(effort)) if !model.contains('[') => Some(format!("{model}[effort={effort}]")),
        (model, _) => {
            if agent.effort.is_some() && !overrides.contains_key("model") {
                out.lose(&losses::EFFORT, &agent.path, "effort");
            }
            model.map(str::to_owned)
        }
    };
    let name = out.name(Kind::Agent, &agent.name);
    let mut fields = object(json!({
        "name": name,
        "description": out.rename(&agent.description),
        "model": model,
        "readonly": (!agent.tool_policy.edits()).then_some(true),
        "is_background": agent.fields.get("background").filter(|flag| flag.is_boolean()),
    }));
    fields.extend(overrides);
    if !agent.tool_policy.is_open() {
        let read_only = fields.get("readonly").is_some_and(|flag| flag == true);
        out.lose(if read_only { &READ_ONLY } else { &UNRESTRICTED }, &agent.path, agent.tool_policy_key());
    }
    if agent.color.is_some() {
        out.lose(&losses::COLOR, &agent.path, "color");
    }
    out.lose_agent_fields(agent, &["background"]);
    let path = RelPath::of(&format!("agents/{name}.md"));
    let prose = out.agent_prose(agent);
    let body = without_root(out, prose, &agent.path);
    out.write(path.clone(), "cursor/agent.md", &agent.path, fields, body);
    path
}

/// The source's own rules, and the session prose as rules that always apply.
pub(super) fn rules(out: &mut Output<'_>) -> Vec<RelPath> {
    let mut paths = out.plugin.rules.clone();
    for convention in out.file_prose() {
        let name = slug(&format!("{}-{}", out.plugin.name, convention.name));
        let path = RelPath::of(&format!("rules/{name}.mdc"));
        let prose = out.prose(&convention.body, &convention.path, Root::Filled);
        let body = without_root(out, prose, &convention.path);
        out.write(
            path.clone(),
            "cursor/rule.mdc",
            &convention.path,
            json!({"description": name, "alwaysApply": true}),
            body,
        );
        paths.retain(|listed| *listed != path);
        paths.push(path);
    }
    paths
}

fn without_root(out: &mut Output<'_>, prose: Prose, file: &RelPath) -> String {
    if prose.uses_root {
        out.lose(&ROOT, file, "");
    }
    prose.into_body()
}
