//! OpenCode's subagents.

use std::borrow::Cow;
use std::num::NonZeroU64;

use serde_json::Value;

use super::permission;
use super::views::{AgentEntry, PromptFile};
use crate::generator::model::{Agent, Kind};
use crate::generator::translate::carry::{ModelChoice, overridden};
use crate::generator::translate::losses;
use crate::generator::translate::output::Output;
use crate::generator::translate::view::present_members;
use crate::generator::tree::RelPath;
use crate::hosts::opencode::settings::{HexColor, OpencodeAgent, OpencodeMode};

/// The colours that Claude Code knows by name. OpenCode takes only a hex value.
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

/// Writes the agent's prompt, and returns its entry for the registry, the list of components in `plugin.js`.
pub(super) fn write<'a>(out: &mut Output<'a>, agent: &'a Agent) -> AgentEntry<'a> {
    let file = RelPath::of(&format!("agents/{}.md", out.local_name(Kind::Agent, &agent.name)));
    let body = out.agent_prose(agent).into_body();
    out.write_component(file.clone(), &agent.path, &PromptFile {}, body);

    let mut settings: OpencodeAgent = out.agent_settings(&agent.name);
    let choice = model_choice(out, agent, &settings);
    let color = agent.color.as_deref().and_then(hex_color);
    if agent.color.is_some() && color.is_none() && settings.color.is_none() {
        out.lose(&losses::COLOR, &agent.path, "color");
    }
    let translated_keys = &["maxTurns"];
    out.lose_agent_fields(agent, translated_keys);
    let max_turns = agent.fields.get("maxTurns").and_then(Value::as_u64).and_then(NonZeroU64::new);
    // Each setting that is used here is taken out of `settings`. The rest become `added_settings`, which must come
    // last.
    AgentEntry {
        name: out.name(Kind::Agent, &agent.name),
        file,
        description: settings.description.take().map_or_else(|| out.with_host_names(&agent.description), Cow::Owned),
        mode: settings.mode.take().unwrap_or(OpencodeMode::Subagent),
        model: choice.model,
        variant: overridden(choice.effort.map(str::to_owned), &mut settings.variant),
        color: overridden(color, &mut settings.color),
        steps: overridden(max_turns, &mut settings.steps),
        permission: permission::rules(out, agent),
        added_settings: present_members(settings),
    }
}

/// OpenCode takes an effort only as the variant of a model, so an agent that has no model loses its effort.
fn model_choice<'a>(out: &mut Output<'a>, agent: &'a Agent, settings: &OpencodeAgent) -> ModelChoice<'a> {
    if settings.model.is_some() {
        return ModelChoice::effort_only(agent);
    }
    let choice = out.agent_model(agent);
    if choice.model.is_none() && choice.effort.is_some() {
        out.lose(&losses::EFFORT, &agent.path, "effort");
        return ModelChoice::default();
    }
    choice
}

/// The hex value of `color`, which is a name from `COLORS` or is already `#rrggbb`. `None` for anything else.
fn hex_color(color: &str) -> Option<HexColor> {
    let named = COLORS.iter().find(|(name, _)| color.eq_ignore_ascii_case(name));
    let hex = named.map_or(color, |(_, hex)| *hex);
    HexColor::try_from(hex.to_owned()).ok()
}
