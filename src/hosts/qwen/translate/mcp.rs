//! Qwen's MCP servers. It fills in `${NAME}` if the variable is set, and never a default. So a local server that has
//! a default, or needs its data folder made, is started through a shell.

use crate::generator::model::{LossKind, Piece, Server};
use crate::generator::translate::output::{LossReason, Output};
use crate::generator::translate::server_shell::ServerShell;
use crate::generator::translate::server_text::{ServerPlaceholders, Variable};
use crate::generator::translate::server_views::Connection;
use crate::hosts::gemini::translate as gemini;

const PLACEHOLDERS: ServerPlaceholders = ServerPlaceholders { takes_defaults: false, ..gemini::PLACEHOLDERS };

const DEFAULT_DROPPED: LossReason = LossReason {
    kind: LossKind::McpVariable,
    effect: "Qwen reads the value from the variable, and has no default for it.",
    remedy: "Set the variable.",
};

pub(super) fn connection(out: &mut Output<'_>, server: &Server) -> Option<Connection> {
    let plugin = out.plugin;
    let transport = &server.transport;
    let mut variables = transport.pieces().filter_map(|piece| Variable::from_piece(plugin, piece));
    let has_default = variables.any(|variable| variable.default.is_some());
    if has_default || transport.pieces().any(|piece| piece == Piece::Data) {
        // Qwen would put the value of `$NAME` into the script as code. It leaves `${NAME-}` to the shell.
        let shell =
            ServerShell { plugin, root_variable: "CLAUDE_PLUGIN_ROOT", value_of: |name| format!("${{{name}-}}") };
        if let Some(mut local) = shell.start(transport) {
            local.env.extend(PLACEHOLDERS.claude_variables(plugin, transport));
            return Some(Connection::Local(local));
        }
    }
    if has_default {
        out.lose(&DEFAULT_DROPPED, &server.declared_in, &server.name);
    }
    PLACEHOLDERS.connection(plugin, transport)
}
