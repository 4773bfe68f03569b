//! Makes the command for a handler (one hook in the author's `hooks.json`), with the environment that Claude Code
//! would have given it.

use std::fs;
use std::process::Command;

use crate::base::{process, system};
use crate::protocol::codec::PLAIN_REFUSAL_VARIABLE;
use crate::protocol::plugin_root::with_root_as_variable;
use crate::protocol::policy::Handler;
use crate::protocol::policy::POLICY_VARIABLE;
use crate::runtime::call::{Call, claude_option_variable};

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
        let mut program = process::command(&call.fill_placeholders(&handler.command));
        program.args(arguments.iter().map(|argument| call.fill_placeholders(argument)));
        return program;
    }
    let mut shell = Command::new(if handler.in_bash { system::bash() } else { system::posix_shell() });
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
