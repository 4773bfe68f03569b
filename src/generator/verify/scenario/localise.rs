//! A scenario's event under one host's names.

use super::file::Event;
use crate::generator::model::{Kind, Plugin};
use crate::generator::translate::Names;
use crate::protocol::Host;

/// The event with its paths filled in, and the plugin's agents and servers under the host's names.
pub(crate) fn localised(
    event: &Event,
    host: Host,
    plugin: &Plugin,
    names: &Names,
    fill: &dyn Fn(&str) -> String,
) -> Event {
    let mut event = event.clone();
    for text in [&mut event.shell, &mut event.read, &mut event.prompt]
        .into_iter()
        .flatten()
        .chain(event.write.as_mut().map(|write| &mut write.path))
    {
        *text = fill(text);
    }
    event.agent = event.agent.map(|agent| names.on_host(host, Kind::Agent, plugin, &agent));
    if let Some(call) = &mut event.mcp {
        call.server = names.on_host(host, Kind::Server, plugin, &call.server);
        call.input
            .values_mut()
            .for_each(|value| *value = value.as_str().map_or(value.clone(), |text| fill(text).into()));
    }
    event
}
