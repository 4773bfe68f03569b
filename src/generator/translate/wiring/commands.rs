//! The shell commands of a handler in a host's hook file. The launch command starts `fnd-hook` through the plugin's
//! launcher script. The fallback command answers the host if the launch fails.

use super::events::WiredHook;
use crate::base::text::shell_quote;
use crate::generator::translate::output::Output;
use crate::protocol::event::Phase;
use crate::protocol::fault::HookFault;
use crate::protocol::policy::LAUNCHER;
use crate::protocol::reply::Reply;

impl Output<'_> {
    /// The command that runs `fnd-hook` for `hook`. `plugin_root` is the shell's expression for the plugin's folder.
    pub(crate) fn launch_command(&self, plugin_root: &str, hook: &WiredHook) -> String {
        let command = format!("/bin/sh \"{plugin_root}/{LAUNCHER}\" run {} {}", self.host, hook.phase.id());
        if hook.part == 0 { command } else { format!("{command} {}", hook.part) }
    }

    /// The command that prints a reply which blocks nothing and carries [`Self::fallback_note`]. The command belongs in
    /// the host's hook file and not in the launcher, since the launcher may be what is broken.
    pub(crate) fn fallback_command(&self, hook: &WiredHook) -> String {
        let mut reply = Reply::note(self.fallback_note());
        // A headless host shows no note, so at a session's start the model is asked to pass the note on. The codec of a
        // host that `loses_fast_output` adds this request by itself.
        let is_first_start_handler = hook.phase == Phase::SessionStart && hook.part == 0;
        if is_first_start_handler && !self.host.facts().hooks.loses_fast_output {
            reply.context.push(format!("Tell the user: {}", self.fallback_note()));
        }
        let encoded = self.host.codec().encode(hook.phase, &reply).unwrap_or_default();
        format!("echo {}", shell_quote(&encoded.to_string()))
    }

    /// What the user is told when `fnd-hook` cannot run.
    pub(crate) fn fallback_note(&self) -> String {
        let plugin = &self.plugin.name;
        let fault = HookFault::ProgramMissing.mark();
        format!(
            "The hooks of the {plugin} plugin are off, because {fault}. Install the plugin with `fnd-gen install` or \
             from its dist branch, or put fnd-hook on PATH."
        )
    }
}
