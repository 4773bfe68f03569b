//! The shell commands of a wired hook: one that launches `fnd-hook`, and one that answers if that fails.

use super::events::WiredHook;
use crate::base::text::shell_quote;
use crate::generator::translate::output::Output;
use crate::protocol::event::Phase;
use crate::protocol::fault::HookFault;
use crate::protocol::policy::LAUNCHER;
use crate::protocol::reply::Reply;

impl Output<'_> {
    /// The command that runs `fnd-hook` for `hook`. `root_variable` is how the host's shell names the plugin's folder.
    pub(crate) fn launch_command(&self, root_variable: &str, hook: &WiredHook) -> String {
        let command = format!("/bin/sh \"{root_variable}/{LAUNCHER}\" run {} {}", self.host, hook.phase.id());
        if hook.part == 0 { command } else { format!("{command} {}", hook.part) }
    }

    /// The command that prints the host's neutral reply with the fallback note. It belongs in the host's hook file and
    /// not in the launcher, since the launcher may be what is broken.
    pub(crate) fn fallback_command(&self, hook: &WiredHook) -> String {
        let mut reply = Reply::note(self.fallback_note());
        // A headless host shows no note, so at the start the model is told too. For a host that may lose a hook's
        // output, the codec already does that.
        let is_first_at_start = hook.phase == Phase::SessionStart && hook.part == 0;
        if is_first_at_start && !self.host.facts().hooks.loses_fast_output {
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
