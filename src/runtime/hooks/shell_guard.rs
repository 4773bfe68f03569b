//! What the guards of shell commands share: the step before they judge a script, and ways to read one command.

use crate::analysis::shell::{Command, Script};
use crate::protocol::reply::Reply;
use crate::runtime::call::Call;

/// Gives the call's script to `judge`, and returns its reply. A call that is no shell command passes, and one that
/// cannot be analysed is for the person to judge.
pub(super) fn judge_shell(call: &Call<'_>, judge: impl FnOnce(&Script) -> Option<Reply>) -> Reply {
    match call.script() {
        None => Reply::default(),
        Some(Ok(script)) => judge(script).unwrap_or_default(),
        Some(Err(cause)) => {
            Reply::ask(format!("The guards cannot check this command: {cause}. Split it into smaller commands."))
        }
    }
}

/// The program's name without the version that `npx` allows after it, as in `rimraf@5`.
pub(super) fn program_without_version(command: &Command) -> &str {
    command.program().split('@').next().unwrap_or("")
}

/// Whether any argument is exactly one of `words`.
pub(super) fn has_argument(command: &Command, words: &[&str]) -> bool {
    command.arguments().iter().any(|argument| words.contains(&argument.as_str()))
}

/// Every text that the program is handed: each argument, and then its input.
pub(super) fn arguments_and_input(command: &Command) -> impl Iterator<Item = &str> {
    command.arguments().iter().chain([&command.stdin]).map(String::as_str)
}

/// The files that a `dd` command writes.
pub(super) fn dd_outputs(command: &Command) -> impl Iterator<Item = &str> {
    command.arguments().iter().filter_map(|word| word.strip_prefix("of="))
}
