//! Makes the command for a handler (one hook in the author's `hooks.json`), with the environment that Claude Code
//! would have given it.

use std::fs;
use std::process::Command;

use crate::protocol::PLUGIN_ROOT;
use crate::protocol::codec::PLAIN_REFUSAL_VARIABLE;
use crate::protocol::policy::Handler;
use crate::runtime::call::{Call, claude_option_variable};
use crate::runtime::input::POLICY_VARIABLE;

/// The handler's command, ready to start in the event's folder, or in the project if that folder is gone.
pub(super) fn for_handler(call: &Call<'_>, handler: &Handler) -> Command {
    let mut command = program_and_arguments(call, handler);
    set_environment(call, &mut command);
    if call.event.cwd.is_dir() {
        command.current_dir(&call.event.cwd);
    } else if call.project.is_dir() {
        command.current_dir(call.project);
    }
    command
}

/// A handler with a list of arguments is started directly. A handler without such a list is started through a shell.
fn program_and_arguments(call: &Call<'_>, handler: &Handler) -> Command {
    if let Some(arguments) = &handler.args {
        let mut program = Command::new(call.fill_placeholders(&handler.command));
        program.args(arguments.iter().map(|argument| call.fill_placeholders(argument)));
        return program;
    }
    let mut shell = Command::new(if handler.in_bash { "bash" } else { "/bin/sh" });
    shell.args(["-c", &with_root_as_variable(&handler.command)]);
    shell
}

/// Sets Claude Code's variables, and creates the folder that `CLAUDE_PLUGIN_DATA` names.
fn set_environment(call: &Call<'_>, command: &mut Command) {
    let data_folder = call.data_folder();
    fs::create_dir_all(&data_folder).ok();
    command
        .env("CLAUDE_PLUGIN_ROOT", call.plugin_root)
        .env("CLAUDE_PLUGIN_DATA", data_folder)
        .env("CLAUDE_PROJECT_DIR", call.project)
        .env("CLAUDE_CODE_SESSION_ID", &call.event.session)
        .env("CLAUDE_ENV_FILE", "/dev/null")
        .env_remove(POLICY_VARIABLE)
        .env_remove(PLAIN_REFUSAL_VARIABLE);
    for key in call.policy.options.keys() {
        if let Some(value) = call.option(key) {
            command.env(claude_option_variable(key), value);
        }
    }
}

/// The plugin's path may hold spaces or quotes, so the shell gets the path as a variable, never as text. This makes
/// each `${CLAUDE_PLUGIN_ROOT}` stand in double quotes, whether the author wrote it bare or in either kind of quotes.
fn with_root_as_variable(command: &str) -> String {
    let mut quoting = Quoting::default();
    let mut result = String::new();
    for (index, piece) in command.split(PLUGIN_ROOT).enumerate() {
        if index > 0 {
            let expansion = root_expansion(&result, quoting.open_quote);
            result += &expansion;
        }
        for c in piece.chars() {
            quoting.advance(c);
        }
        result += piece;
    }
    result
}

/// How to write `${CLAUDE_PLUGIN_ROOT}` after the text `before`, which leaves `open_quote` open.
fn root_expansion(before: &str, open_quote: Option<char>) -> String {
    // Inside `$(...)` quoting starts afresh, which `Quoting` does not follow, so the author's quoting is kept.
    let is_in_substitution = before.matches("$(").count() > before.matches(')').count();
    if is_in_substitution {
        return PLUGIN_ROOT.to_owned();
    }
    match open_quote {
        None => format!("\"{PLUGIN_ROOT}\""),
        Some('\'') => format!("'\"{PLUGIN_ROOT}\"'"),
        Some(_) => PLUGIN_ROOT.to_owned(),
    }
}

/// Follows the quotes of a shell command, one character at a time.
#[derive(Default)]
struct Quoting {
    open_quote: Option<char>,
    /// Whether a backslash has made the next character literal.
    is_escaped: bool,
}

impl Quoting {
    fn advance(&mut self, c: char) {
        if self.is_escaped {
            self.is_escaped = false;
            return;
        }
        match (self.open_quote, c) {
            (None | Some('"'), '\\') => self.is_escaped = true,
            (None, '"' | '\'') => self.open_quote = Some(c),
            (Some(quote), _) if c == quote => self.open_quote = None,
            _ => {}
        }
    }
}
