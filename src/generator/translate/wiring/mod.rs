//! Wires a plugin's hooks on a host. The host's events call `fnd-hook`, which reads a policy file to learn what to run.
//!
//! A translator describes its host's shortcomings as [`HookLimits`] and calls [`Output::wire_hooks`]. It then writes
//! each [`WiredHook`] into the host's own hook file, with the shell command of `commands`. Inside `wire_hooks`,
//! `policy` builds the policy, `author_hooks` translates the hooks that the plugin's author wrote, and `events` picks
//! the events that all the hooks need. A host whose hooks are JavaScript gets a table from `adapter`.
//! `windows` has the commands for the shells of Windows, and `installed` changes the commands at an install.

mod adapter;
mod author_hooks;
mod commands;
mod events;
mod groups;
mod installed;
mod limits;
mod policy;
mod windows;

pub(crate) use self::adapter::{AdapterHooks, HookCaller};
pub(crate) use self::commands::{PRINT_FALLBACK, RUN_LAUNCHER, go_up_to, missing_program_note_for_repository};
use self::events::NeededEvents;
pub(crate) use self::events::WiredHook;
pub(crate) use self::groups::WiredEvent;
pub(crate) use self::installed::{WiringPlace, start_directly};
pub(crate) use self::limits::{
    AuthorHookLimit, BuiltinLimit, CANNOT_ASK, CANNOT_STOP_COMPACTION, HookLimits, NO_CONTEXT_BEFORE_TOOL,
    NO_NOTES_BEFORE_TOOL, NO_TRANSCRIPT,
};
pub(crate) use self::windows::rewire_for_windows;
use super::output::{LossReason, Output};
use super::view::{Launcher, WindowsLauncher};
use crate::generator::model::LossKind;
use crate::generator::source::packaging::packaging;
use crate::generator::tree::RelPath;
use crate::protocol::event::Phase;
use crate::protocol::policy::{HOOK_PROGRAM, POLICY_FILE, TOOLS_PROGRAM, launcher, program_variable};

const OWN_HOOKS_INSTEAD: LossReason = LossReason {
    kind: LossKind::Hooks,
    effect: "The hook file or adapter that you wrote for this host runs in place of this Claude Code hook.",
    remedy: "None is needed if it does the same. Otherwise remove it from `own-hooks` in fnd-gen.toml.",
};

impl Output<'_> {
    /// Returns the handlers that the host's hook file must have, and records what the hooks lose on this host. If the
    /// plugin needs them, it also writes the policy and the launchers, which are the scripts that start `fnd-hook` and
    /// `fnd-tools`.
    pub(crate) fn wire_hooks(&mut self, limits: &HookLimits) -> Vec<WiredHook> {
        let mut policy = policy::build(self, limits);
        let mut events = NeededEvents::new(self.host);
        events.add_built_in_hooks(&policy);

        if let Some(own_file) = self.own_hooks() {
            self.give_way_to(&own_file);
        } else if !self.host.is_native() {
            // Claude Code runs an author's hooks itself.
            for declared in &self.plugin.hooks.handlers {
                let Some(hook) = author_hooks::translate(self, declared, limits) else { continue };
                events.add_author_hook(&hook.handler, &hook.tools);
                policy.handlers.push(hook.handler);
            }
        }

        if policy.handlers.iter().any(|handler| handler.phase == Phase::Prompt) {
            policy.commands = policy::renamed_commands(self);
        }

        events.add_always_wired();
        let wired_hooks = events.into_wired_hooks(policy::session_start_parts(&policy));
        let uses_tools_program = self.settings().tools || policy.hooks.keys().any(|hook| hook.starts_tools());
        if !wired_hooks.is_empty() || uses_tools_program {
            self.write_file(POLICY_FILE, &policy);
            self.write_launcher(HOOK_PROGRAM);
        }
        if uses_tools_program {
            self.write_launcher(TOOLS_PROGRAM);
        }
        wired_hooks
    }

    /// The hook file or the adapter that the author wrote for this host, if the config names one.
    pub(crate) fn own_hooks(&self) -> Option<RelPath> {
        RelPath::parse(self.settings().own_hooks.on(self.host)?)
    }

    /// Leaves the author's Claude Code hooks out, since `own_file` does their work on this host.
    fn give_way_to(&mut self, own_file: &RelPath) {
        for declared in &self.plugin.hooks.handlers {
            self.lose(&OWN_HOOKS_INSTEAD, &declared.declared_in, &declared.label());
        }
        // The generated hook file takes in the author's, so it may have the same path.
        let merged_into = packaging(self.host).own_hooks.as_ref().and_then(|format| format.merged_into.as_deref());
        if merged_into == Some(own_file.as_str()) {
            self.files.remove(own_file);
        }
    }

    fn write_launcher(&mut self, program: &'static str) {
        let view = Launcher { program, variable: program_variable(program) };
        self.write_file(&launcher(program), &view);
        self.write_file(&format!("{}.cmd", launcher(program)), &WindowsLauncher(view));
    }
}
