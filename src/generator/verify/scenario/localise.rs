//! Fits a scenario's event to one run: it puts in the run's folders, and the host's names for agents and MCP servers.

use std::path::Path;

use serde_json::Value;

use super::file::ScenarioEvent;
use crate::base::paths::slashed;
use crate::generator::model::{Kind, Plugin};
use crate::generator::translate::Names;
use crate::protocol::Host;

/// Returns the event with its placeholders filled in, and the plugin's agents and servers under the host's names.
pub(crate) fn localised(
    event: &ScenarioEvent,
    host: Host,
    plugin: &Plugin,
    names: &Names,
    placeholders: &Placeholders<'_>,
) -> ScenarioEvent {
    let mut event = event.clone();
    event.shell = event.shell.map(|command| placeholders.expand(&command));
    event.read = event.read.map(|path| placeholders.expand(&path));
    event.prompt = event.prompt.map(|prompt| placeholders.expand(&prompt));
    event.agent = event.agent.map(|agent| names.on_host(host, Kind::Agent, plugin, &agent));
    if let Some(write) = &mut event.write {
        write.path = placeholders.expand(&write.path);
    }
    if let Some(call) = &mut event.mcp {
        call.server = names.on_host(host, Kind::Server, plugin, &call.server);
        for argument in call.input.values_mut() {
            if let Value::String(text) = argument {
                *text = placeholders.expand(text);
            }
        }
    }
    event
}

/// The folders for which `{project}` and `{plugin}` stand in a scenario's texts.
pub(crate) struct Placeholders<'a> {
    pub(crate) project_root: &'a Path,
    pub(crate) plugin_root: &'a Path,
}

impl Placeholders<'_> {
    pub(crate) const PLUGIN: &'static str = "{plugin}";
    const PROJECT: &'static str = "{project}";

    /// Replaces `{project}` and `{plugin}` in `text` with their folders.
    pub(crate) fn expand(&self, text: &str) -> String {
        let with_project = text.replace(Self::PROJECT, &slashed(self.project_root));
        with_project.replace(Self::PLUGIN, &slashed(self.plugin_root))
    }
}
