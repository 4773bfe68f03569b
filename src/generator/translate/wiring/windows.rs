//! The command of a handler on Windows, for PowerShell or cmd. A host that runs its hooks in Git Bash needs none.
//!
//! A build gives the same bytes on every system. So the command stands in the built files only where the host has a key
//! for it. For the other hosts, an install on Windows puts it in the place of the POSIX command.
//!
//! The command always ends with status 0, and a refusal is in its output: PowerShell does not pass a status on.

use super::commands::{fallback_reply, run_arguments};
use super::events::WiredHook;
use super::installed::change_handlers;
use crate::generator::model::{Plugin, slug};
use crate::generator::translate::output::Output;
use crate::generator::tree::Tree;
use crate::protocol::Host;
use crate::protocol::codec::BLOCK_STATUS;
use crate::protocol::event::{Dialect, Phase};
use crate::protocol::policy::{LAUNCHER, folder_in_project};

/// PowerShell takes each of these for a single quote.
const POWERSHELL_QUOTES: &str = "'‘’‚‛";
const CMD_OPERATORS: &str = "^&|<>()\"";

impl Output<'_> {
    /// The command for `hook` on Windows, if the host's hook file has a key for it.
    pub(crate) fn windows_command(&self, hook: &WiredHook) -> Option<String> {
        let has_key = self.host.facts().windows.has_own_command;
        has_key.then(|| command(self.host, self.plugin, hook.phase, hook.part))
    }
}

/// Puts the commands for Windows in the place of our POSIX ones, among a plugin's built `files`.
pub(crate) fn rewire_for_windows(host: Host, plugin: &Plugin, files: &mut Tree) {
    let facts = &host.facts().windows;
    change_handlers(host, &facts.wiring_file, files, &|handler| {
        handler.object["command"] = command(host, plugin, handler.phase, handler.part).into();
        for (key, setting) in &facts.handler_keys {
            handler.object[key] = setting.as_str().into();
        }
    });
}

fn command(host: Host, plugin: &Plugin, phase: Phase, part: usize) -> String {
    let facts = &host.facts().windows;
    let root = &facts.root_variable;
    let arguments = run_arguments(host, phase, part);
    let fallback = fallback_reply(host, plugin, phase, part);
    if facts.hook_shell == Dialect::Cmd {
        return format!(
            "\"%{root}%/{LAUNCHER}.cmd\" {arguments} & if errorlevel 1 (echo {}& exit 0)",
            escaped_for_cmd(&fallback)
        );
    }
    let launcher = if plugin.is_in_project {
        quoted_for_powershell(&format!("./{}/{LAUNCHER}.cmd", folder_in_project(host, &slug(&plugin.name))))
    } else {
        format!("($env:{root} + '/{LAUNCHER}.cmd')")
    };
    let fallback = quoted_for_powershell(&fallback);
    // Where the launcher is missing, there is no status at all.
    format!("& {launcher} {arguments}; if ($LASTEXITCODE -notin 0, {BLOCK_STATUS}) {{ {fallback} }}; exit 0")
}

fn quoted_for_powershell(text: &str) -> String {
    let mut quoted = String::from('\'');
    for character in text.chars() {
        if POWERSHELL_QUOTES.contains(character) {
            quoted.push(character);
        }
        quoted.push(character);
    }
    quoted + "'"
}

/// `json` is escaped as the argument of an `echo`. Nothing escapes a percent sign there, so it gets JSON's own escape.
fn escaped_for_cmd(json: &str) -> String {
    let mut escaped = String::new();
    for character in json.replace('%', r"\u0025").chars() {
        if CMD_OPERATORS.contains(character) {
            escaped.push('^');
        }
        escaped.push(character);
    }
    escaped
}
