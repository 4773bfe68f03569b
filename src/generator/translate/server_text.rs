//! What Claude Code's placeholders in a server's strings can become on a host that does not fill them all in.
//!
//! A `Piece` is one placeholder in a server's string, such as `${CLAUDE_PLUGIN_ROOT}`, or the text between two.

use super::output::{LossReason, Output};
use super::server_views::{Connection, LocalCommand};
use crate::generator::model::{LossKind, Object, Piece, Plugin, Server, Transport, pieces};

const DEFAULT_FIXED: LossReason = LossReason {
    kind: LossKind::McpVariable,
    effect: "The host fills in no variable here, so the default is always used.",
    remedy: "Override the server for this host under `[plugins.NAME.mcp]`.",
};
const HEADER_LEFT_OUT: LossReason = LossReason {
    kind: LossKind::McpVariable,
    effect: "The host fills in no variable in a header, so this header is not sent.",
    remedy: "Add the server, with the header, in the host's own config.",
};
const ADDRESS: LossReason = LossReason {
    kind: LossKind::McpServer,
    effect: "The host fills in no variable in an address, so the server is left out.",
    remedy: "Give a literal `url` for this host under `[plugins.NAME.mcp]`.",
};
const DATA_FOLDER: LossReason = LossReason {
    kind: LossKind::McpFolder,
    effect: "The host does not create the plugin's data folder before it starts the server.",
    remedy: "Have the server create the folder.",
};

impl Output<'_> {
    /// A remote server's address as fixed text. Without one, the server is lost.
    pub(crate) fn fixed_url(&mut self, server: &Server, url: &str) -> Option<String> {
        let fixed = with_defaults(self.plugin, url);
        if !is_literal(url) {
            self.lose_server_key(if fixed.is_some() { &DEFAULT_FIXED } else { &ADDRESS }, server, "url");
        }
        fixed
    }

    /// Those of a remote server's headers that can be given as fixed text.
    pub(crate) fn fixed_headers(&mut self, server: &Server, headers: &[(String, String)]) -> Object {
        let mut fixed_headers = Object::new();
        for (name, value) in headers {
            let fixed = with_defaults(self.plugin, value);
            if !is_literal(value) {
                self.lose_server_key(if fixed.is_some() { &DEFAULT_FIXED } else { &HEADER_LEFT_OUT }, server, name);
            }
            fixed_headers.extend(fixed.map(|text| (name.clone(), text.into())));
        }
        fixed_headers
    }

    /// Records a loss for a server that uses its data folder, on a host that does not create that folder.
    pub(crate) fn lose_uncreated_data_folder(&mut self, server: &Server) {
        if server.transport.pieces().any(|piece| piece == Piece::Data) {
            self.lose(&DATA_FOLDER, &server.declared_in, &server.name);
        }
    }

    pub(crate) fn lose_server_key(&mut self, reason: &LossReason, server: &Server, key: &str) {
        self.lose(reason, &server.declared_in, &format!("{}.{key}", server.name));
    }
}

/// A host's own placeholders. It must also fill in `${NAME}` from the environment.
pub(crate) struct ServerPlaceholders {
    pub(crate) plugin_root: &'static str,
    pub(crate) project: &'static str,
    /// Whether the host fills in `${NAME:-default}`. If not, the default is dropped.
    pub(crate) takes_defaults: bool,
}

impl ServerPlaceholders {
    /// The text with the host's placeholders in place of Claude Code's.
    pub(crate) fn translate(&self, plugin: &Plugin, text: &str) -> String {
        let mut translated = String::new();
        for (piece, spelling) in pieces(text) {
            match (piece, Variable::from_piece(plugin, piece)) {
                (_, Some(Variable { name, default: Some(default) })) if self.takes_defaults => {
                    translated += &format!("${{{name}:-{default}}}");
                }
                (_, Some(Variable { name, .. })) => translated += &format!("${{{name}}}"),
                (Piece::PluginRoot, _) => translated += self.plugin_root,
                (Piece::Project, _) => translated += self.project,
                (Piece::Data, _) => translated += &format!("${{HOME}}/{}", plugin.data_folder()),
                _ => translated += spelling,
            }
        }
        translated
    }

    fn translate_values(&self, plugin: &Plugin, pairs: &[(String, String)]) -> Object {
        pairs.iter().map(|(name, value)| (name.clone(), self.translate(plugin, value).into())).collect()
    }

    /// How the host reaches a server, with the host's placeholders. The result is `None` for a WebSocket server.
    pub(crate) fn connection(&self, plugin: &Plugin, transport: &Transport) -> Option<Connection> {
        match transport {
            Transport::Stdio { command, args, env } => {
                let mut environment = self.claude_variables(plugin, transport);
                environment.extend(self.translate_values(plugin, env));
                Some(Connection::Local(LocalCommand {
                    command: self.translate(plugin, command),
                    args: args.iter().map(|argument| self.translate(plugin, argument)).collect(),
                    env: environment,
                }))
            }
            Transport::Http { url, headers, sse } => Some(Connection::Remote {
                url: self.translate(plugin, url),
                headers: self.translate_values(plugin, headers),
                is_sse: *sse,
            }),
            Transport::WebSocket => None,
        }
    }

    /// Claude Code sets these variables for every server, and a server that ships in the plugin may read them.
    pub(crate) fn claude_variables(&self, plugin: &Plugin, transport: &Transport) -> Object {
        if !transport.uses_plugin_root() {
            return Object::new();
        }
        let data_folder = self.translate(plugin, "${CLAUDE_PLUGIN_DATA}");
        Object::from_iter([
            ("CLAUDE_PLUGIN_ROOT".to_owned(), self.plugin_root.into()),
            ("CLAUDE_PLUGIN_DATA".to_owned(), data_folder.into()),
        ])
    }
}

/// An environment variable that a placeholder reads.
pub(crate) struct Variable {
    pub(crate) name: String,
    pub(crate) default: Option<String>,
}

impl Variable {
    /// The variable that `piece` stands for. `None` for plain text, and for a folder such as `${CLAUDE_PLUGIN_ROOT}`.
    pub(crate) fn from_piece(plugin: &Plugin, piece: Piece<'_>) -> Option<Self> {
        match piece {
            Piece::Variable { name, default } => {
                Some(Self { name: name.to_owned(), default: default.map(str::to_owned) })
            }
            // An environment variable stands in for `${user_config.key}`.
            Piece::Option(key) => Some(Self { name: plugin.option_variable(key), default: plugin.option_default(key) }),
            _ => None,
        }
    }

    /// The variable, if `text` is one placeholder and nothing else: `${TOKEN}`, but not `Bearer ${TOKEN}`.
    pub(crate) fn from_whole_text(plugin: &Plugin, text: &str) -> Option<Self> {
        let mut pieces = pieces(text);
        let (first, _) = pieces.next()?;
        if pieces.next().is_some() { None } else { Self::from_piece(plugin, first) }
    }
}

/// The text with each placeholder replaced by its default, if every one has a default.
pub(crate) fn with_defaults(plugin: &Plugin, text: &str) -> Option<String> {
    let mut filled = String::new();
    for (piece, _) in pieces(text) {
        match piece {
            Piece::Text(text) => filled.push_str(text),
            placeholder => filled.push_str(&Variable::from_piece(plugin, placeholder)?.default?),
        }
    }
    Some(filled)
}

/// Whether the text has no placeholder.
pub(crate) fn is_literal(text: &str) -> bool {
    pieces(text).all(|(piece, _)| matches!(piece, Piece::Text(_)))
}

/// The variable in a header of the form `Authorization: Bearer ${NAME}`.
pub(crate) fn bearer_variable(plugin: &Plugin, name: &str, value: &str) -> Option<Variable> {
    if !name.eq_ignore_ascii_case("authorization") {
        return None;
    }
    Variable::from_whole_text(plugin, value.strip_prefix("Bearer ")?)
}
