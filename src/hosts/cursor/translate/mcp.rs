//! Cursor's `mcp.json`. In a plugin, `${NAME}` is a variable that the manifest must declare.
//!
//! A `Piece` is one placeholder in a server's string, such as `${CLAUDE_PLUGIN_ROOT}`, or the text between two.

use indexmap::IndexMap;
use serde_json::Value;

use super::views::{Connection, McpDeclaration, McpFile, ServerView, Variable};
use crate::generator::model::{Kind, LossKind, Object, Piece, Plugin, Server, Transport, pieces};
use crate::generator::translate::output::{LossReason, Output, WHOLE_FILE};
use crate::generator::tree::RelPath;

pub(in crate::hosts::cursor) const SERVERS_FILE: &str = "mcp.json";
/// A second server file, with only the servers that `mcp-priority` in `fnd-gen.toml` lists.
const PRUNED_FILE: &str = "mcp.pruned.json";

pub(in crate::hosts::cursor) const USER_HOME: &str = "${userHome}";
const CURSOR_PLUGIN_ROOT: &str = "${CURSOR_PLUGIN_ROOT}";
/// These are read from the environment, since no one would type them into a form.
const SYSTEM_VARIABLES: [&str; 5] = ["PATH", "USER", "TMPDIR", "SHELL", "PWD"];

const VARIABLE: LossReason = LossReason {
    kind: LossKind::McpVariable,
    effect: "Cursor takes the value from the plugin's variables, not from the environment.",
    remedy: "Enter it in Cursor's plugin settings.",
};
const HOME_NOT_FILLED: LossReason = LossReason {
    kind: LossKind::McpVariable,
    effect: "This becomes `${userHome}`, which Cursor does not fill in for a plugin. From a marketplace, the server gets \
        that text and not a real path.",
    remedy: "`fnd-gen install` writes the path in. Otherwise override the server under `[plugins.NAME.mcp]`.",
};
const PROJECT_NOT_FILLED: LossReason = LossReason {
    kind: LossKind::McpVariable,
    effect: "This becomes `${workspaceFolder}`, which Cursor does not fill in for a plugin. The server gets that text and \
        not a real path.",
    remedy: "Override the server under `[plugins.NAME.mcp]`, or add it to the project's own `.cursor/mcp.json`.",
};
const UNDOCUMENTED: LossReason = LossReason {
    kind: LossKind::McpVariable,
    effect: "This becomes `${env:NAME}`, which Cursor documents for user and project files but not for plugins. The \
        server may get that text and not the value.",
    remedy: "If the server does not start, override it under `[plugins.NAME.mcp]`.",
};
const STRAY_SERVERS: LossReason = LossReason {
    kind: LossKind::File,
    effect: "Cursor would start the servers in this file, and Claude Code does not, so the file is left out.",
    remedy: "Name it `.mcp.json` if the servers are to start.",
};

/// The variables that the servers use, by name and in the order of their first use.
type Variables = IndexMap<String, Variable>;

/// Writes the server files, and returns what the manifest must say of them.
pub(super) fn write(out: &mut Output<'_>) -> McpDeclaration {
    let servers = out.servers();
    if servers.is_empty() {
        // Cursor loads this file whatever the manifest says.
        let has_stray_file = out.files.remove(SERVERS_FILE).is_some();
        if has_stray_file {
            out.lose(&STRAY_SERVERS, &RelPath::of(SERVERS_FILE), WHOLE_FILE);
        }
        return McpDeclaration { hides_default_file: has_stray_file, ..McpDeclaration::default() };
    }
    let mut variables = Variables::new();
    let mut views = IndexMap::new();
    for server in &servers {
        let name = out.name(Kind::Server, &server.name);
        let mut translation = ServerTranslation { out, server, variables: &mut variables };
        if let Some(connection) = translation.connection() {
            views.insert(name, ServerView { name, connection });
        }
    }
    out.write_file(SERVERS_FILE, &McpFile { servers: views.values().collect() });
    write_pruned_file(out, &views);

    let variables: Vec<_> = variables.into_values().collect();
    let required = variables.iter().filter(|variable| variable.default.is_none());
    let required_variables = required.map(|variable| variable.name.clone()).collect();
    McpDeclaration { file: Some(format!("./{SERVERS_FILE}")), hides_default_file: false, variables, required_variables }
}

fn write_pruned_file(out: &mut Output<'_>, views: &IndexMap<&str, ServerView<'_>>) {
    let priority = &out.settings().mcp_priority;
    let servers: Vec<_> = priority.iter().filter_map(|name| views.get(out.name(Kind::Server, name))).collect();
    if !servers.is_empty() {
        out.write_file(PRUNED_FILE, &McpFile { servers });
    }
}

/// Rewrites one server's strings with Cursor's placeholders, and notes the variables and losses on the way.
struct ServerTranslation<'a, 'plugin> {
    out: &'a mut Output<'plugin>,
    server: &'a Server,
    variables: &'a mut Variables,
}

impl ServerTranslation<'_, '_> {
    fn connection(&mut self) -> Option<Connection> {
        match &self.server.transport {
            Transport::Stdio { command, args, env } => Some(Connection::Local {
                command: self.translate_text(command),
                args: args.iter().map(|argument| self.translate_text(argument)).collect(),
                env: self.environment(env),
            }),
            Transport::Http { url, headers, sse } => Some(Connection::Remote {
                url: self.translate_text(url),
                headers: self.translate_values(headers),
                is_sse: *sse,
            }),
            // `out.servers()` has already left these out, and recorded the loss.
            Transport::WebSocket => None,
        }
    }

    fn environment(&mut self, authors_env: &[(String, String)]) -> Object {
        let mut environment = Object::new();
        if self.server.transport.uses_plugin_root() {
            // Claude Code sets this variable for every server, and a server that ships in the plugin may read it.
            environment.insert("CLAUDE_PLUGIN_ROOT".into(), CURSOR_PLUGIN_ROOT.into());
        }
        environment.extend(self.translate_values(authors_env));
        environment
    }

    fn translate_values(&mut self, pairs: &[(String, String)]) -> Object {
        pairs.iter().map(|(name, value)| (name.clone(), self.translate_text(value).into())).collect()
    }

    fn translate_text(&mut self, text: &str) -> String {
        let mut translated = String::new();
        for (piece, spelling) in pieces(text) {
            let (replacement, loss) = self.translate_piece(piece);
            translated.push_str(&replacement);
            if let Some(reason) = loss {
                self.out.lose(reason, &self.server.declared_in, &format!("{}: {spelling}", self.server.name));
            }
        }
        translated
    }

    /// Cursor's spelling of a piece, and the loss that comes with it.
    fn translate_piece(&mut self, piece: Piece<'_>) -> (String, Option<&'static LossReason>) {
        let plugin = self.out.plugin;
        match piece {
            Piece::Text(text) => (text.to_owned(), None),
            Piece::PluginRoot => (CURSOR_PLUGIN_ROOT.to_owned(), None),
            Piece::Project => ("${workspaceFolder}".to_owned(), Some(&PROJECT_NOT_FILLED)),
            Piece::Data => (format!("{USER_HOME}/{}", plugin.data_folder()), Some(&HOME_NOT_FILLED)),
            Piece::Variable { name: "HOME", .. } => (USER_HOME.to_owned(), Some(&HOME_NOT_FILLED)),
            Piece::Variable { name, .. } if SYSTEM_VARIABLES.contains(&name) => {
                (format!("${{env:{name}}}"), Some(&UNDOCUMENTED))
            }
            Piece::Variable { name, default } => (self.declare(plain_variable(name, default)), Some(&VARIABLE)),
            Piece::Option(key) => (self.declare(option_variable(plugin, key)), Some(&VARIABLE)),
        }
    }

    /// Notes a variable for the manifest, and returns its placeholder.
    fn declare(&mut self, variable: Variable) -> String {
        let placeholder = format!("${{{}}}", variable.name);
        self.variables.insert(variable.name.clone(), variable);
        placeholder
    }
}

fn plain_variable(name: &str, default: Option<&str>) -> Variable {
    Variable { name: name.to_owned(), title: name.to_owned(), description: None, default: default.map(str::to_owned) }
}

/// The variable that stands for a `userConfig` option.
fn option_variable(plugin: &Plugin, key: &str) -> Variable {
    let name = plugin.option_variable(key);
    let option = plugin.fields.get("userConfig").map_or(&Value::Null, |options| &options[key]);
    Variable {
        title: option["title"].as_str().unwrap_or(&name).to_owned(),
        description: option["description"].as_str().map(str::to_owned),
        default: plugin.option_default(key),
        name,
    }
}
