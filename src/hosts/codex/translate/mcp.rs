//! Codex's MCP servers. Codex expands no `${...}` placeholder, and gives a server only basic environment variables and
//! those that its entry names. `local_server` and `remote_server` work around these limits as far as they can.

use super::views::{Connection, McpFile, ServerView};
use super::{local_server, remote_server};
use crate::generator::model::{Kind, LossKind, Server, Transport};
use crate::generator::translate::output::{LossReason, Output};

/// The file that declares a plugin's MCP servers.
pub(in crate::hosts) const SERVERS_FILE: &str = "mcp-codex.json";

const SSE: LossReason = LossReason {
    kind: LossKind::McpServer,
    effect: "Codex has no SSE client. It tries the address as streamable HTTP, which an SSE-only server refuses.",
    remedy: "Give the server's streamable `url` under `[plugins.NAME.mcp.SERVER.codex]`.",
};

/// Writes the server file and returns its path for the manifest, unless Codex gets no server.
pub(super) fn write(out: &mut Output<'_>) -> Option<String> {
    let mut servers = Vec::new();
    for server in out.servers() {
        if let Some(connection) = connection(out, &server) {
            let name = out.name(Kind::Server, &server.name);
            servers.push(ServerView { name, connection, startup_seconds: server.startup_seconds });
        }
    }
    if servers.is_empty() {
        return None;
    }
    out.write_file(SERVERS_FILE, &McpFile { servers });
    Some(format!("./{SERVERS_FILE}"))
}

/// How Codex reaches the server. `None` if it cannot, and the server is then left out.
fn connection(out: &mut Output<'_>, server: &Server) -> Option<Connection> {
    match &server.transport {
        Transport::Stdio { .. } => local_server::translate(out, server).map(Connection::Local),
        Transport::Http { url, headers, sse } => {
            if *sse {
                out.lose(&SSE, &server.declared_in, &server.name);
            }
            remote_server::translate(out, server, url, headers).map(Connection::Remote)
        }
        // `out.servers()` has already left these out, and recorded the loss.
        Transport::WebSocket => None,
    }
}
