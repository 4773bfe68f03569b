//! An MCP server that Codex starts as a process. Codex expands no placeholders, so a server that has any is started
//! through a shell, which expands them.
//!
//! A server is bundled if it uses `${CLAUDE_PLUGIN_ROOT}`, and it then starts in the plugin's folder.

use std::collections::BTreeSet;

use super::views::LocalServer;
use crate::generator::model::{LossKind, Piece, Plugin, Server};
use crate::generator::translate::output::{LossReason, Output};
use crate::generator::translate::server_shell::ServerShell;
use crate::generator::translate::server_text::Variable;
use crate::generator::translate::server_views::LocalCommand;

const PLUGIN_FOLDER: LossReason = LossReason {
    kind: LossKind::McpFolder,
    effect: "A bundled server starts in the plugin's folder, since Codex has no other way to name it. Claude Code \
        starts it in the project.",
    remedy: "Have the server's tools take absolute paths.",
};
const ENVIRONMENT: LossReason = LossReason {
    kind: LossKind::McpVariable,
    effect: "Codex gives a local server only basic variables and those that its entry names. Claude Code gives it all \
        of the user's.",
    remedy: "Name each variable that the server reads in its `env`, as `\"NAME\": \"${NAME}\"`.",
};
const BOTH_FOLDERS: LossReason = LossReason {
    kind: LossKind::McpServer,
    effect: "Codex can give a server the plugin's folder or the project's, not both, so the server is left out.",
    remedy: "Override its `args` or `env` under `[plugins.NAME.mcp.SERVER.codex]`.",
};

/// Translates a local server, unless Codex cannot start it.
pub(super) fn translate(out: &mut Output<'_>, server: &Server) -> Option<LocalServer> {
    let is_bundled = server.transport.uses_plugin_root();
    if is_bundled && server.transport.pieces().any(|piece| piece == Piece::Project) {
        out.lose(&BOTH_FOLDERS, &server.declared_in, &server.name);
        return None;
    }
    out.lose(&ENVIRONMENT, &server.declared_in, &server.name);
    if is_bundled {
        out.lose(&PLUGIN_FOLDER, &server.declared_in, &server.name);
    }
    // A server uses at most one of the two folders, and it starts in that folder.
    let LocalCommand { command, args, env } = ServerShell::in_plugin_folder(out.plugin).start(&server.transport)?;
    Some(LocalServer { command, args, is_bundled, env, forwarded_variables: variable_names(out.plugin, server) })
}

/// The variables that the server's placeholders read, sorted and each named once.
fn variable_names(plugin: &Plugin, server: &Server) -> Vec<String> {
    let variables = server.transport.pieces().filter_map(|piece| Variable::from_piece(plugin, piece));
    let names: BTreeSet<_> = variables.map(|variable| variable.name).collect();
    names.into_iter().collect()
}
