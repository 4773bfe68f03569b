//! The standard's `mcp.json`. A host fills in only the plugin's own folders, and only in `args` and `env`. A local
//! server with any other placeholder is started through a shell.

use super::views::McpFile;
use crate::generator::model::{LossKind, Piece, Server, Transport};
use crate::generator::translate::output::{LossReason, Output};
use crate::generator::translate::server_shell::ServerShell;
use crate::generator::translate::server_text::{ServerPlaceholders, Variable};
use crate::generator::translate::server_views::{Connection, LocalCommand};

pub(in crate::hosts) const SERVERS_FILE: &str = "mcp.json";

/// The host sets these for every server, and refuses an entry that sets them too.
const RESERVED_VARIABLES: [&str; 2] = ["PLUGIN_ROOT", "PLUGIN_DATA"];
const LOOPBACK_ADDRESSES: [&str; 3] = ["http://localhost", "http://127.0.0.1", "http://[::1]"];

/// Only for a server whose one placeholder is the plugin's folder.
const PLACEHOLDERS: ServerPlaceholders =
    ServerPlaceholders { plugin_root: "${PLUGIN_ROOT}", project: "", takes_defaults: false };

const NOT_HTTPS: LossReason = LossReason {
    kind: LossKind::McpServer,
    effect: "The standard allows plain HTTP only to this machine, so the server is left out.",
    remedy: "Give an `https` address for this target under `[plugins.NAME.mcp]`.",
};
const RESERVED: LossReason = LossReason {
    kind: LossKind::McpVariable,
    effect: "The host sets this variable itself, so the server's own value is dropped.",
    remedy: "Give the variable another name.",
};
const NO_ENVIRONMENT: LossReason = LossReason {
    kind: LossKind::McpVariable,
    effect: "The server reads the user's variables through a shell, and the standard lets a host withhold them.",
    remedy: "If the server does not start, add it in the host's own config.",
};

pub(super) fn write(out: &mut Output<'_>) {
    let servers = out.server_views(connection);
    if !servers.is_empty() {
        out.write_file(SERVERS_FILE, &McpFile { servers });
    }
}

/// Records a loss for each local server that reads the user's environment.
pub(super) fn lose_variables(out: &mut Output<'_>) {
    for server in out.servers() {
        let reads_variable = server.transport.pieces().any(|piece| Variable::from_piece(out.plugin, piece).is_some());
        if reads_variable && matches!(server.transport, Transport::Stdio { .. }) {
            out.lose(&NO_ENVIRONMENT, &server.declared_in, &server.name);
        }
    }
}

fn connection(out: &mut Output<'_>, server: &Server) -> Option<Connection> {
    let Transport::Http { url, headers, sse } = &server.transport else {
        return local_server(out, server).map(Connection::Local);
    };
    let url = out.fixed_url(server, url)?;
    if !url.starts_with("https://") && !is_loopback(&url) {
        out.lose(&NOT_HTTPS, &server.declared_in, &server.name);
        return None;
    }
    Some(Connection::Remote { url, headers: out.fixed_headers(server, headers), is_sse: *sse })
}

fn is_loopback(url: &str) -> bool {
    let mut rests = LOOPBACK_ADDRESSES.iter().filter_map(|address| url.strip_prefix(address));
    rests.any(|rest| rest.is_empty() || rest.starts_with([':', '/']))
}

fn local_server(out: &mut Output<'_>, server: &Server) -> Option<LocalCommand> {
    if !out.can_start_in_plugin_folder(server) {
        return None;
    }
    let host_can_fill_in = server.transport.pieces().all(|piece| matches!(piece, Piece::Text(_) | Piece::PluginRoot));
    let mut local = if host_can_fill_in {
        let Connection::Local(mut local) = PLACEHOLDERS.connection(out.plugin, &server.transport)? else { return None };
        // Its value would need `${HOME}`, which the host does not fill in.
        if let Some(data_folder) = local.env.get_mut("CLAUDE_PLUGIN_DATA") {
            *data_folder = "${PLUGIN_DATA}".into();
        }
        local
    } else {
        ServerShell { root_variable: "PLUGIN_ROOT", ..ServerShell::in_plugin_folder(out.plugin) }
            .start(&server.transport)?
    };
    for name in RESERVED_VARIABLES {
        if local.env.shift_remove(name).is_some_and(|value| value != format!("${{{name}}}")) {
            out.lose_server_key(&RESERVED, server, name);
        }
    }
    // A command is a bare name, or a path from the plugin's folder.
    match local.command.strip_prefix(PLACEHOLDERS.plugin_root).filter(|rest| rest.starts_with('/')) {
        Some(path_in_plugin) => Some(LocalCommand { command: format!(".{path_in_plugin}"), ..local }),
        None => Some(local.with_bare_command()),
    }
}
