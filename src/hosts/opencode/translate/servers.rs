//! OpenCode's MCP and language servers. OpenCode expands no placeholders in the config that a plugin adds. So a string
//! such as `${CLAUDE_PLUGIN_ROOT}/server.js` becomes a list of parts, which `plugin.js` resolves and joins.

use serde_json::Value;

use super::views::{Connection, Folder, LanguageServer, McpServer, NamedText, Part, Text};
use crate::generator::model::{Kind, LossKind, MANIFEST, Piece, Plugin, Transport, pieces, slug};
use crate::generator::translate::output::{LossReason, Output};
use crate::generator::translate::view::present_members;
use crate::generator::tree::RelPath;

const LSP_OFF: LossReason = LossReason {
    kind: LossKind::Component,
    effect: "The language server is added only if the user has turned `lsp` on, since adding one starts all of \
        the host's own.",
    remedy: "Set `\"lsp\": true` in the host's config.",
};

pub(in crate::hosts) fn mcp_servers<'a>(out: &mut Output<'a>) -> Vec<McpServer<'a>> {
    let mut servers = Vec::new();
    for server in out.servers() {
        if let Some(connection) = connection(out.plugin, &server.transport) {
            servers.push(McpServer { name: out.name(Kind::Server, &server.name), connection });
        }
    }
    servers
}

pub(super) fn language_servers<'a>(out: &mut Output<'a>) -> Vec<LanguageServer<'a>> {
    let plugin = out.plugin;
    let mut servers = Vec::new();
    for (name, declaration) in &plugin.language_servers {
        out.lose(&LSP_OFF, &RelPath::of(MANIFEST), &format!("lspServers.{name}"));
        servers.push(language_server(plugin, name, declaration));
    }
    servers
}

fn connection(plugin: &Plugin, transport: &Transport) -> Option<Connection> {
    match transport {
        Transport::Stdio { command, args, env } => {
            let command = [command].into_iter().chain(args).map(|word| translate_text(plugin, word)).collect();
            Some(Connection::Local { command, env: named_texts(plugin, env) })
        }
        // OpenCode falls back to SSE by itself, so an SSE server needs nothing special.
        Transport::Http { url, headers, .. } => {
            Some(Connection::Remote { url: translate_text(plugin, url), headers: named_texts(plugin, headers) })
        }
        // `out.servers()` has already left these out, and recorded the loss.
        Transport::WebSocket => None,
    }
}

/// Reads an entry of Claude Code's `lspServers`. A command, argument or `env` value that is not a string is left out.
fn language_server<'a>(plugin: &Plugin, name: &str, declaration: &'a Value) -> LanguageServer<'a> {
    let arguments = declaration["args"].as_array().map_or(&[][..], Vec::as_slice);
    let words = [&declaration["command"]].into_iter().chain(arguments).filter_map(Value::as_str);
    let mut env = Vec::new();
    for (name, value) in present_members(&declaration["env"]) {
        if let Some(value) = value.as_str() {
            env.push(NamedText { name, value: translate_text(plugin, value) });
        }
    }
    LanguageServer {
        name: slug(&format!("{}-{name}", plugin.name)),
        command: words.map(|word| translate_text(plugin, word)).collect(),
        extensions: present_members(&declaration["extensionToLanguage"]).keys().cloned().collect(),
        env,
        initialization: declaration.get("initializationOptions"),
    }
}

fn named_texts(plugin: &Plugin, pairs: &[(String, String)]) -> Vec<NamedText> {
    pairs.iter().map(|(name, value)| NamedText { name: name.clone(), value: translate_text(plugin, value) }).collect()
}

fn translate_text(plugin: &Plugin, source: &str) -> Text {
    if pieces(source).all(|(piece, _)| matches!(piece, Piece::Text(_))) {
        return Text::Literal(source.to_owned());
    }
    Text::Parts(pieces(source).map(|(piece, _)| part(plugin, piece)).collect())
}

fn part(plugin: &Plugin, piece: Piece<'_>) -> Part {
    match piece {
        Piece::Text(text) => Part::Literal(text.to_owned()),
        Piece::PluginRoot => Part::Folder { folder: Folder::Root },
        Piece::Project => Part::Folder { folder: Folder::Project },
        Piece::Data => Part::Folder { folder: Folder::Data },
        Piece::Variable { name, default } => {
            Part::Variable { env: name.to_owned(), default: default.unwrap_or("").to_owned() }
        }
        Piece::Option(key) => {
            Part::Variable { env: plugin.option_variable(key), default: plugin.option_default(key).unwrap_or_default() }
        }
    }
}
