//! Picks out those of a plugin's servers that would need a network or an account.

use crate::generator::model::{Kind, Plugin, Server, Transport};
use crate::generator::translate::Names;
use crate::generator::verify::probe::LeftOutServer;
use crate::protocol::Host;

/// The programs that download what they run.
const FETCHERS: [&str; 8] = ["npx", "pnpx", "bunx", "uvx", "pipx", "docker", "podman", "dnx"];

/// Returns every server but those that ship with the plugin.
pub(super) fn servers_to_leave_out(host: Host, plugin: &Plugin, names: &Names) -> Vec<LeftOutServer> {
    let mut left_out = Vec::new();
    for server in plugin.servers.iter().filter(|server| !is_bundled(server)) {
        let host_name = names.on_host(host, Kind::Server, plugin, &server.name);
        left_out.push(LeftOutServer { source_name: server.name.clone(), host_name });
    }
    left_out
}

/// Whether the server is a local program that uses the plugin's own files and downloads nothing.
fn is_bundled(server: &Server) -> bool {
    let Transport::Stdio { command, .. } = &server.transport else { return false };
    server.transport.uses_plugin_root() && !FETCHERS.contains(&command.as_str())
}
