//! The shell command of a handler in a host's hook file. It starts `fnd-hook` through the plugin's launcher script, and
//! answers the host by itself if that fails.
//!
//! It is one simple command, `/bin/sh -c SCRIPT ARGUMENTS`, because a host may run it with the user's own shell, which
//! may be fish. A host may also append the payload to it as a here-document, which only the last command of a list gets.

use super::events::WiredHook;
use crate::base::text::shell_quote;
use crate::generator::model::{Plugin, slug};
use crate::generator::translate::output::Output;
use crate::protocol::Host;
use crate::protocol::event::Phase;
use crate::protocol::fault::HookFault;
use crate::protocol::policy::{LAUNCHER, folder_in_project};
use crate::protocol::reply::Reply;

/// How each of these commands starts.
pub(super) const POSIX_START: &str = "/bin/sh -c ";

// The script's `$0` is the launcher, `$1` is the fallback reply, and the remaining arguments are for `fnd-hook`.
/// The step of a script that runs the launcher. Reading it into a subshell is faster than starting another shell.
pub(crate) const RUN_LAUNCHER: &str = r#"(shift; . "$0")"#;
/// The step of a script that prints the fallback reply.
pub(crate) const PRINT_FALLBACK: &str = r#"echo "$1""#;

impl Output<'_> {
    /// The command for `hook` that prints the fallback reply after any failure. `root_variable` is the name of the
    /// environment variable in which the host gives the plugin's folder.
    pub(crate) fn hook_command(&self, root_variable: &str, hook: &WiredHook) -> String {
        self.hook_command_with_script(&format!("{RUN_LAUNCHER} || {PRINT_FALLBACK}"), root_variable, hook)
    }

    /// Like [`Self::hook_command`], with the host's own `script`. That must hold no backslash, which fish would read as
    /// an escape.
    pub(crate) fn hook_command_with_script(&self, script: &str, root_variable: &str, hook: &WiredHook) -> String {
        // Without braces, every shell expands the variable, and no host replaces it with text that a shell reads as code.
        let mut launcher = format!("\"${root_variable}/{LAUNCHER}\"");
        let mut script = script.to_owned();
        if self.plugin.is_in_project {
            launcher = format!("{}/{LAUNCHER}", folder_in_project(self.host, &slug(&self.plugin.name)));
            // Claude Code starts a hook wherever the model has gone with `cd`. Most other hosts have no such variable.
            if self.host.is_native() {
                launcher = format!("\"$CLAUDE_PROJECT_DIR/{launcher}\"");
            } else {
                script = format!("{}; {script}", go_up_to("\"$0\""));
            }
        }
        let fallback = shell_quote(&fallback_reply(self.host, self.plugin, hook.phase, hook.part));
        let arguments = run_arguments(self.host, hook.phase, hook.part);
        format!("{POSIX_START}{} {launcher} {fallback} {arguments}", shell_quote(&script))
    }

    /// What the user is told when `fnd-hook` cannot run.
    pub(crate) fn fallback_note(&self) -> String {
        fallback_note(self.plugin)
    }
}

/// What `fnd-hook` is told of a handler, such as `run HOST session-start 1`. `part` is as in [`WiredHook`].
pub(super) fn run_arguments(host: Host, phase: Phase, part: usize) -> String {
    let arguments = format!("run {host} {}", phase.id());
    if part == 0 { arguments } else { format!("{arguments} {part}") }
}

/// A reply that blocks nothing and carries the fallback note. It belongs in the host's hook file and not in the
/// launcher, since the launcher may be what is broken.
pub(super) fn fallback_reply(host: Host, plugin: &Plugin, phase: Phase, part: usize) -> String {
    let mut reply = Reply::note(fallback_note(plugin));
    // A headless host shows no note, so at a session's start the model is asked to pass the note on.
    let is_first_start_handler = phase == Phase::SessionStart && part == 0;
    if is_first_start_handler && !host.facts().delivery.relays_start_notes {
        reply.context.push(format!("Tell the user: {}", fallback_note(plugin)));
    }
    host.codec().print(phase, &reply).unwrap_or_default()
}

fn fallback_note(plugin: &Plugin) -> String {
    if plugin.is_in_project {
        return missing_program_note_for_repository();
    }
    format!(
        "The hooks of the {} plugin are off, because {}. Install the plugin with `fnd-gen install` or from its dist \
         branch, or put fnd-hook on PATH.",
        plugin.name,
        HookFault::ProgramMissing.mark()
    )
}

/// The step of a script that goes up to the folder from which `path` can be reached: the root of a repository with
/// project files. `path` is a word of the shell.
pub(crate) fn go_up_to(path: &str) -> String {
    format!("until [ -e {path} ] || [ . -ef / ]; do cd -P .. || break; done")
}

/// What a teammate is told when `fnd-hook` cannot run.
pub(crate) fn missing_program_note_for_repository() -> String {
    format!(
        "The hooks of this repository are off, because {}. To get it, run `npm install --global fnd-gen`, or put \
         fnd-hook on PATH from a release or a `cargo install` of fnd-gen.",
        HookFault::ProgramMissing.mark()
    )
}
