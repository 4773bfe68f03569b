//! An MCP server that Codex starts as a process. Codex expands no placeholders, so a server that has any is started
//! through a shell, which expands them.
//!
//! A `Piece` is one placeholder in a server's string, such as `${CLAUDE_PLUGIN_ROOT}`, or the text between two. A
//! server is bundled if it uses `${CLAUDE_PLUGIN_ROOT}`, and it then starts in the plugin's folder.

use std::collections::BTreeSet;

use super::placeholders::{Variable, is_literal};
use super::views::LocalServer;
use crate::base::text::shell_quote;
use crate::generator::model::{LossKind, Object, Piece, Plugin, Server, pieces};
use crate::generator::translate::output::{LossReason, Output};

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

/// Translates the server with this `command`, `args` and `env`, unless Codex cannot start it.
pub(super) fn translate(
    out: &mut Output<'_>,
    server: &Server,
    command: &str,
    args: &[String],
    env: &[(String, String)],
) -> Option<LocalServer> {
    let is_bundled = server.transport.uses_plugin_root();
    if is_bundled && uses(server, Piece::Project) {
        out.lose(&BOTH_FOLDERS, &server.declared_in, &server.name);
        return None;
    }
    out.lose(&ENVIRONMENT, &server.declared_in, &server.name);
    if is_bundled {
        out.lose(&PLUGIN_FOLDER, &server.declared_in, &server.name);
    }
    let mut local = LocalServer {
        command: command.to_owned(),
        args: args.to_vec(),
        is_bundled,
        env: fixed_values(env),
        forwarded_variables: variable_names(out.plugin, server),
    };
    let assignments = shell_assignments(out.plugin, env);
    let has_placeholders = !assignments.is_empty() || !is_literal(command) || !args.iter().all(|word| is_literal(word));
    if has_placeholders || is_bundled {
        let script = shell_preamble(out.plugin, server) + &exec_line(out.plugin, assignments, command, args);
        local.command = "sh".to_owned();
        local.args = vec!["-c".to_owned(), script];
    }
    Some(local)
}

fn uses(server: &Server, placeholder: Piece<'_>) -> bool {
    server.transport.pieces().any(|piece| piece == placeholder)
}

/// The entries of `env` whose values have no placeholder.
fn fixed_values(env: &[(String, String)]) -> Object {
    let fixed = env.iter().filter(|(_, value)| is_literal(value));
    fixed.map(|(name, value)| (name.clone(), value.as_str().into())).collect()
}

/// The variables that the server's placeholders read, sorted and each named once.
fn variable_names(plugin: &Plugin, server: &Server) -> Vec<String> {
    let variables = server.transport.pieces().filter_map(|piece| Variable::from_piece(plugin, piece));
    let names: BTreeSet<_> = variables.map(|variable| variable.name).collect();
    names.into_iter().collect()
}

/// A `NAME=value` word for each entry of `env` whose value has placeholders. The entry `NAME=${NAME}` needs no word,
/// because Codex forwards the user's `NAME` itself.
fn shell_assignments(plugin: &Plugin, env: &[(String, String)]) -> Vec<String> {
    let mut assignments = Vec::new();
    for (name, value) in env {
        let is_forwarded = *value == format!("${{{name}}}");
        if !is_literal(value) && !is_forwarded {
            assignments.push(shell_quote(&format!("{name}=")) + &shell_word(plugin, value));
        }
    }
    assignments
}

/// The commands that run before the server starts.
fn shell_preamble(plugin: &Plugin, server: &Server) -> String {
    let data_folder = shell_data_folder(plugin);
    let mut preamble = String::new();
    if uses(server, Piece::Data) {
        preamble += &format!("mkdir -p {data_folder}; ");
    }
    if server.transport.uses_plugin_root() {
        // Claude Code sets these two variables for every server, and a bundled server may read them.
        preamble += &format!("export CLAUDE_PLUGIN_ROOT=\"$PWD\" CLAUDE_PLUGIN_DATA={data_folder}; ");
    }
    preamble
}

/// The command by which the shell becomes the server.
fn exec_line(plugin: &Plugin, assignments: Vec<String>, command: &str, args: &[String]) -> String {
    let mut words = vec!["exec".to_owned()];
    if !assignments.is_empty() {
        words.push("env".to_owned());
        words.extend(assignments);
    }
    words.push(shell_word(plugin, command));
    words.extend(args.iter().map(|argument| shell_word(plugin, argument)));
    words.join(" ")
}

/// One word in which the shell expands the placeholders. All of the author's own text is quoted, so it stays text.
fn shell_word(plugin: &Plugin, text: &str) -> String {
    if text.is_empty() {
        return shell_quote("");
    }
    pieces(text).map(|(piece, spelling)| shell_piece(plugin, piece, spelling)).collect()
}

/// The shell's form of one piece. `spelling` is the piece as the author wrote it.
fn shell_piece(plugin: &Plugin, piece: Piece<'_>, spelling: &str) -> String {
    if let Some(variable) = Variable::from_piece(plugin, piece) {
        return shell_variable(variable);
    }
    match piece {
        // A server uses at most one of these two folders, and it starts in that folder.
        Piece::PluginRoot | Piece::Project => "\"$PWD\"".to_owned(),
        Piece::Data => shell_data_folder(plugin),
        _ => shell_quote(spelling),
    }
}

fn shell_variable(Variable { name, default }: Variable) -> String {
    match default.filter(|default| !default.is_empty()) {
        // Shells disagree about quotes inside `"${a:-...}"`, but agree about them in a plain assignment. So the default
        // is applied in an assignment to `v`, which is then printed.
        Some(default) => format!("\"$(v=${{{name}:-{}}}; printf %s \"$v\")\"", shell_quote(&default)),
        None => format!("\"${name}\""),
    }
}

fn shell_data_folder(plugin: &Plugin) -> String {
    format!("\"$HOME\"{}", shell_quote(&format!("/{}", plugin.data_folder())))
}
