//! MCP servers. Their strings still hold Claude Code's placeholders, such as `${CLAUDE_PLUGIN_ROOT}`.

use serde_json::Number;

use super::placeholder::{Piece, pieces};
use crate::generator::tree::RelPath;

/// An MCP server that a plugin declares.
#[derive(Clone, Debug)]
pub(crate) struct Server {
    pub(crate) name: String,
    pub(crate) declared_in: RelPath,
    pub(crate) transport: Transport,
    /// The server's keys that only Claude Code acts on, such as `oauth` and `headersHelper`.
    pub(crate) claude_keys: Vec<String>,
    /// How long a host should wait for the server to start, from `startup_timeout_sec`. Claude Code ignores that key.
    pub(crate) startup_seconds: Option<Number>,
}

/// How a host reaches a server. `env` and `headers` hold `(name, value)` pairs. `sse` is true for a server that uses
/// server-sent events, and false for streamable HTTP.
#[derive(Clone, Debug)]
pub(crate) enum Transport {
    Stdio { command: String, args: Vec<String>, env: Vec<(String, String)> },
    Http { url: String, headers: Vec<(String, String)>, sse: bool },
    WebSocket,
}

impl Transport {
    /// Every string of [`Self::strings`], split into placeholders and plain text.
    pub(crate) fn pieces(&self) -> impl Iterator<Item = Piece<'_>> {
        self.strings().into_iter().flat_map(pieces).map(|(piece, _spelling)| piece)
    }

    /// Whether the server uses the plugin's folder: by the placeholder, or by the variable that Claude Code sets for it,
    /// as in `sh -c 'exec "$CLAUDE_PLUGIN_ROOT/server"'`.
    pub(crate) fn uses_plugin_root(&self) -> bool {
        self.strings().iter().any(|text| text.contains("CLAUDE_PLUGIN_ROOT"))
    }

    /// Every string in which Claude Code fills in placeholders.
    pub(crate) fn strings(&self) -> Vec<&str> {
        let mut strings = Vec::new();
        match self {
            Self::Stdio { command, args, env } => {
                strings.push(command.as_str());
                strings.extend(args.iter().map(String::as_str));
                strings.extend(env.iter().map(|(_, value)| value.as_str()));
            }
            Self::Http { url, headers, .. } => {
                strings.push(url.as_str());
                strings.extend(headers.iter().map(|(_, value)| value.as_str()));
            }
            Self::WebSocket => {}
        }
        strings
    }
}
