//! Starts a local MCP server through a shell, which fills in the placeholders that the host cannot.
//!
//! A `Piece` is one placeholder in a server's string, such as `${CLAUDE_PLUGIN_ROOT}`, or the text between two.

use super::output::{LossReason, Output};
use super::server_text::{Variable, is_literal};
use super::server_views::LocalCommand;
use crate::base::text::shell_quote;
use crate::generator::model::{LossKind, Object, Piece, Plugin, Server, Transport, pieces};

const PLUGIN_FOLDER: LossReason = LossReason {
    kind: LossKind::McpFolder,
    effect: "The host starts a local server in the plugin's folder. Claude Code starts it in the project.",
    remedy: "Have the server's tools take absolute paths.",
};
const NO_PROJECT: LossReason = LossReason {
    kind: LossKind::McpServer,
    effect: "The host cannot tell a server the project's folder, so the server is left out.",
    remedy: "Override its `args` or `env` for this host under `[plugins.NAME.mcp]`.",
};

impl Output<'_> {
    /// For a host that starts every local server in the plugin's folder: records what that costs this server, and
    /// says whether it can start at all.
    pub(crate) fn can_start_in_plugin_folder(&mut self, server: &Server) -> bool {
        let needs_project = uses(&server.transport, Piece::Project);
        self.lose(if needs_project { &NO_PROJECT } else { &PLUGIN_FOLDER }, &server.declared_in, &server.name);
        !needs_project
    }
}

/// How the shell's script must be written for one host. The shell's working folder stands for `${CLAUDE_PROJECT_DIR}`.
pub(crate) struct ServerShell<'a> {
    pub(crate) plugin: &'a Plugin,
    /// The shell variable that holds the plugin's folder.
    pub(crate) root_variable: &'static str,
    /// Spells the value of a variable.
    pub(crate) value_of: fn(&str) -> String,
}

impl<'a> ServerShell<'a> {
    /// For a server that starts in the plugin's folder, on a host that changes nothing in the script.
    pub(crate) fn in_plugin_folder(plugin: &'a Plugin) -> Self {
        Self { plugin, root_variable: "PWD", value_of: |name| format!("${name}") }
    }

    /// How to start a local server: as it is if it has no placeholder, and otherwise through a shell. The result is
    /// `None` for a remote server.
    pub(crate) fn start(&self, transport: &Transport) -> Option<LocalCommand> {
        let Transport::Stdio { command, args, env } = transport else { return None };
        let assignments = self.assignments(env);
        let has_placeholders =
            !assignments.is_empty() || !is_literal(command) || !args.iter().all(|word| is_literal(word));
        if !has_placeholders && !transport.uses_plugin_root() {
            return Some(LocalCommand { command: command.clone(), args: args.clone(), env: fixed_values(env) });
        }
        let script = self.preamble(transport) + &self.exec_line(assignments, command, args);
        Some(LocalCommand { command: "sh".to_owned(), args: vec!["-c".to_owned(), script], env: fixed_values(env) })
    }

    /// A `NAME=value` word for each entry of `env` whose value has placeholders. The entry `NAME=${NAME}` needs no
    /// word, because the server inherits `NAME`.
    fn assignments(&self, env: &[(String, String)]) -> Vec<String> {
        let mut assignments = Vec::new();
        for (name, value) in env {
            let is_inherited = *value == format!("${{{name}}}");
            if !is_literal(value) && !is_inherited {
                assignments.push(shell_quote(&format!("{name}=")) + &self.word(value));
            }
        }
        assignments
    }

    /// The commands that run before the server starts.
    fn preamble(&self, transport: &Transport) -> String {
        let data_folder = self.data_folder();
        let mut preamble = String::new();
        if uses(transport, Piece::Data) {
            preamble += &format!("mkdir -p {data_folder}; ");
        }
        if transport.uses_plugin_root() {
            // Claude Code sets these two variables for every server, and a bundled server may read them.
            let root = self.quoted_value_of(self.root_variable);
            preamble += &format!("export CLAUDE_PLUGIN_ROOT={root} CLAUDE_PLUGIN_DATA={data_folder}; ");
        }
        preamble
    }

    /// The command by which the shell becomes the server.
    fn exec_line(&self, assignments: Vec<String>, command: &str, args: &[String]) -> String {
        let mut words = vec!["exec".to_owned()];
        if !assignments.is_empty() {
            words.push("env".to_owned());
            words.extend(assignments);
        }
        words.push(self.word(command));
        words.extend(args.iter().map(|argument| self.word(argument)));
        words.join(" ")
    }

    /// One word in which the shell expands the placeholders. All of the author's own text is quoted, so it stays text.
    fn word(&self, text: &str) -> String {
        if text.is_empty() {
            return shell_quote("");
        }
        pieces(text).map(|(piece, spelling)| self.piece(piece, spelling)).collect()
    }

    /// The shell's form of one piece. `spelling` is the piece as the author wrote it.
    fn piece(&self, piece: Piece<'_>, spelling: &str) -> String {
        if let Some(variable) = Variable::from_piece(self.plugin, piece) {
            return self.variable(variable);
        }
        match piece {
            Piece::PluginRoot => self.quoted_value_of(self.root_variable),
            Piece::Project => self.quoted_value_of("PWD"),
            Piece::Data => self.data_folder(),
            _ => shell_quote(spelling),
        }
    }

    fn variable(&self, Variable { name, default }: Variable) -> String {
        let Some(default) = default.filter(|default| !default.is_empty()) else { return self.quoted_value_of(&name) };
        // Shells disagree about quotes inside `"${a:-...}"`, but agree about them in a plain assignment. So the default
        // is applied in an assignment to `v`, which is then printed.
        format!("\"$(v=${{{name}:-{}}}; printf %s {})\"", shell_quote(&default), self.quoted_value_of("v"))
    }

    fn data_folder(&self) -> String {
        self.quoted_value_of("HOME") + &shell_quote(&format!("/{}", self.plugin.data_folder()))
    }

    fn quoted_value_of(&self, name: &str) -> String {
        format!("\"{}\"", (self.value_of)(name))
    }
}

fn uses(transport: &Transport, placeholder: Piece<'_>) -> bool {
    transport.pieces().any(|piece| piece == placeholder)
}

/// The entries of `env` whose values have no placeholder.
fn fixed_values(env: &[(String, String)]) -> Object {
    let fixed = env.iter().filter(|(_, value)| is_literal(value));
    fixed.map(|(name, value)| (name.clone(), value.as_str().into())).collect()
}
