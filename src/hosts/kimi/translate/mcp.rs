//! Kimi's MCP servers. It fills in no placeholder, and starts each local server in the plugin's folder.

use crate::generator::model::{Server, Transport};
use crate::generator::translate::Output;
use crate::generator::translate::server_shell::ServerShell;
use crate::generator::translate::server_views::Connection;

/// Kimi cuts a tool's name that is longer than the first number to the second, and adds `_` and a hash.
const MAX_TOOL_NAME: usize = 64;
const KEPT_OF_LONG_NAME: usize = 55;

pub(super) fn connection(out: &mut Output<'_>, server: &Server) -> Option<Connection> {
    if let Transport::Http { url, headers, sse } = &server.transport {
        let url = out.fixed_url(server, url)?;
        return Some(Connection::Remote { url, headers: out.fixed_headers(server, headers), is_sse: *sse });
    }
    if !out.can_start_in_plugin_folder(server) {
        return None;
    }
    let local = ServerShell::in_plugin_folder(out.plugin).start(&server.transport)?;
    Some(Connection::Local(local.with_bare_command()))
}

pub(super) fn tool_name(server: &str, tool: &str) -> String {
    format!("mcp__{server}__{tool}").replace([':', '.'], "_")
}

/// An agent's lists take `*` anywhere in a name, which also stands for the hash of a name that is cut.
pub(super) fn tools_in_list(server: &str, tool: &str) -> Option<String> {
    let name = tool_name(server, tool);
    if name.len() <= MAX_TOOL_NAME {
        return Some(name);
    }
    Some(format!("{}_*", name.get(..KEPT_OF_LONG_NAME)?))
}
