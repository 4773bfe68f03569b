//! Copilot's MCP servers. It fills in variables as Claude Code does, and has no placeholder for the project's folder.

use super::views::McpFile;
use crate::generator::model::Server;
use crate::generator::translate::Output;
use crate::generator::translate::server_text::ServerPlaceholders;
use crate::generator::translate::server_views::Connection;

/// A file of this name wins over any that the manifest names.
pub(in crate::hosts::copilot) const SERVERS_FILE: &str = ".mcp.json";

/// The template has each local server start in the project, so `.` stands for that.
const PLACEHOLDERS: ServerPlaceholders =
    ServerPlaceholders { plugin_root: "${PLUGIN_ROOT}", project: ".", takes_defaults: true };

pub(super) fn write(out: &mut Output<'_>) {
    let servers = out.server_views(connection);
    if !servers.is_empty() {
        out.write_file(SERVERS_FILE, &McpFile { servers });
    }
}

fn connection(out: &mut Output<'_>, server: &Server) -> Option<Connection> {
    out.lose_uncreated_data_folder(server);
    PLACEHOLDERS.connection(out.plugin, &server.transport)
}
