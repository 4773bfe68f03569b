//! The part of an agent's translation that is the same for each host whose settings are [`BasicAgentSettings`].

use std::borrow::Cow;

use serde::Serialize;

use super::carry::ModelChoice;
use super::losses;
use super::output::Output;
use crate::generator::model::{Agent, Kind};
use crate::generator::source::host_settings::BasicAgentSettings;
use crate::generator::tree::RelPath;

/// What names an agent and chooses its model.
#[derive(Serialize)]
pub(crate) struct BasicAgent<'a> {
    pub(crate) name: &'a str,
    description: Cow<'a, str>,
    /// Without a model, the agent runs on the session's.
    model: Option<Cow<'a, str>>,
    effort: Option<&'a str>,
}

impl<'a> Output<'a> {
    /// Applies the author's settings and the model map to an agent. An effort that is not among the host's `efforts`
    /// is lost, and so is the agent's colour.
    pub(crate) fn basic_agent(&mut self, agent: &'a Agent, efforts: &[&str]) -> BasicAgent<'a> {
        let settings: BasicAgentSettings<String> = self.agent_settings(&agent.name);
        let choice = if settings.model.is_some() { ModelChoice::effort_only(agent) } else { self.agent_model(agent) };
        let effort = choice.effort.filter(|effort| efforts.contains(effort));
        if effort != choice.effort {
            self.lose(&losses::NO_EFFORT, &agent.path, "effort");
        }
        if agent.color.is_some() {
            self.lose(&losses::COLOR, &agent.path, "color");
        }
        BasicAgent {
            name: self.name(Kind::Agent, &agent.name),
            description: settings.description.map_or_else(|| self.with_host_names(&agent.description), Cow::Owned),
            model: settings.model.map(Cow::Owned).or(choice.model.map(Cow::Borrowed)),
            effort,
        }
    }

    /// Where an agent's translation is written: `agents/NAME.md`.
    pub(crate) fn agent_path(&self, agent: &Agent) -> RelPath {
        RelPath::of(&format!("agents/{}.md", self.local_name(Kind::Agent, &agent.name)))
    }
}

/// The agent's `maxTurns`, if it is a number of turns.
pub(crate) fn max_turns(agent: &Agent) -> Option<u64> {
    agent.fields.get("maxTurns")?.as_u64().filter(|turns| *turns > 0)
}

/// The instructions of an agent, or its description if they are blank. Some hosts drop an agent without instructions.
pub(crate) fn or_description(instructions: String, agent: &Agent) -> String {
    if instructions.trim().is_empty() { agent.description.clone() } else { instructions }
}

/// Whether the path is `agents/NAME.md`, which a host that searches that folder loads.
pub(crate) fn is_in_agents_folder(path: &RelPath) -> bool {
    path.parent().as_str() == "agents" && path.name().ends_with(".md")
}
