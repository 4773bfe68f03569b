//! Fits a scenario's event to one run: the folders of that run, and the names of its host.

use std::path::Path;

use serde_json::Value;

use super::file::Event;
use crate::generator::model::{Kind, Plugin};
use crate::generator::translate::Names;
use crate::protocol::Host;

/// Returns the event with its placeholders filled in, and the plugin's agents and servers under the host's names.
pub(crate) fn localised(
    event: &Event,
    host: Host,
    plugin: &Plugin,
    names: &Names,
    placeholders: &Placeholders<'_>,
) -> Event {
    let mut event = event.clone();
    event.shell = event.shell.map(|command| placeholders.fill(&command));
    event.read = event.read.map(|path| placeholders.fill(&path));
    event.prompt = event.prompt.map(|prompt| placeholders.fill(&prompt));
    event.agent = event.agent.map(|agent| names.on_host(host, Kind::Agent, plugin, &agent));
    if let Some(write) = &mut event.write {
        write.path = placeholders.fill(&write.path);
    }
    if let Some(call) = &mut event.mcp {
        call.server = names.on_host(host, Kind::Server, plugin, &call.server);
        for argument in call.input.values_mut() {
            if let Value::String(text) = argument {
                *text = placeholders.fill(text);
            }
        }
    }
    event
}

/// The folders for which `{project}` and `{plugin}` stand in a scenario's texts.
pub(crate) struct Placeholders<'a> {
    pub(crate) project: &'a Path,
    pub(crate) plugin: &'a Path,
}

impl Placeholders<'_> {
    pub(crate) const PLUGIN: &'static str = "{plugin}";
    const PROJECT: &'static str = "{project}";

    pub(crate) fn fill(&self, text: &str) -> String {
        let with_project = text.replace(Self::PROJECT, &self.project.to_string_lossy());
        with_project.replace(Self::PLUGIN, &self.plugin.to_string_lossy())
    }
}
