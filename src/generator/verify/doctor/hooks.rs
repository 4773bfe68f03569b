//! Finds out whether `fnd-hook` runs in a plugin's folder, by sending an event through the plugin's launcher.
//!
//! The launcher is the plugin's script that starts `fnd-hook`. The policy is the plugin's file that says which hooks
//! are on. A bypass is a command that skips git's hooks, and a stand-in imitates one host's payloads and replies.

use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result, bail, ensure};
use serde_json::Value;

use super::inputs::Doctor;
use crate::generator::plan::plugin_folder;
use crate::generator::rig::{Machine, ProgramOutput};
use crate::generator::tree::stdin_file;
use crate::generator::verify::hook_notes;
use crate::generator::verify::row::{Check, Row};
use crate::generator::verify::scenario::ScenarioEvent;
use crate::generator::verify::scenario::stand_in::stand_in;
use crate::protocol::Host;
use crate::protocol::event::Phase;
use crate::protocol::policy::{Builtin, FORMAT, LAUNCHER, POLICY_FILE};

/// A command that the git guard refuses. It is only shown to the hook, and never run.
const BYPASS_COMMAND: &str = "git commit --no-verify";

/// The handler's number in `fnd-hook run HOST EVENT HANDLER`. This handler runs the guards and none of the author's own
/// hooks, which may have side effects.
const GUARDS_HANDLER: &str = "1";

/// Says how the hooks of the plugin at `plugin_root` answer a bypass. It is an error if `fnd-hook` gives no answer.
pub(super) fn try_launcher(machine: &Machine, host: Host, plugin_root: &Path) -> Result<Row> {
    let policy = read_policy(plugin_root)?;
    let output = send_bypass(machine, host, plugin_root)?;
    let reply: Value = serde_json::from_str(&output.stdout).unwrap_or_default();
    let is_refused = stand_in(host).read_reply(Phase::BeforeTool, &reply).refuses;
    if !is_refused && output.status != Some(0) {
        bail!("fnd-hook does not run: {}", output.stderr.trim().trim_start_matches("fnd-hook: "));
    }
    if let Some(cause) = hook_notes::rest_of_skip_note(&output.stdout) {
        bail!("fnd-hook skips{cause}");
    }
    if is_refused {
        return Ok(Row::pass(Check::Hooks, format!("the guard refused a bypass (policy format {FORMAT})")));
    }

    // A program that exits 0 and says nothing has not shown that it is fnd-hook.
    let version = machine.run(launcher(machine, plugin_root).arg("--version"))?.stdout;
    ensure!(version.starts_with("fnd-hook "), "the launcher runs something other than fnd-hook");
    // If the policy has the git guard on and the bypass still passed, a switch of the user's has turned the guard off.
    let should_have_refused = policy["hooks"][Builtin::GitGuard.id()] == true;
    if should_have_refused {
        let detail = "fnd-hook answers, and the git guard is switched off";
        return Ok(Row::warn(Check::Hooks, detail, "`fnd-hook env list` shows where"));
    }
    Ok(Row::pass(Check::Hooks, format!("fnd-hook answered an event (policy format {FORMAT})")))
}

/// Tries the hooks in the output folder, for the first plugin that has any. The output folder holds no binary, so a
/// plugin that is installed straight from it needs `fnd-hook` on `PATH`. There is no row if no plugin has hooks, or if
/// the plugin has not been built.
pub(super) fn output_folder_row(doctor: &Doctor<'_>, host: Host) -> Option<Row> {
    let plugin = doctor.selected_plugins(host).into_iter().find(|plugin| doctor.plan.has_hooks(host, plugin))?;
    let plugin_root = plugin_folder(host, plugin).under(&doctor.project.out);
    if !plugin_root.exists() {
        return None;
    }
    let row = match try_launcher(doctor.machine, host, &plugin_root) {
        Ok(row) => Row { detail: format!("in the output folder, {}", row.detail), ..row },
        Err(error) => Row::warn(
            Check::Hooks,
            format!("they would be off in a copy of the output folder: {error:#}"),
            "use `fnd-gen install`, which brings the program along, or put fnd-hook on PATH",
        ),
    };
    Some(row.with_plugin(&plugin.name))
}

fn read_policy(plugin_root: &Path) -> Result<Value> {
    let bytes = std::fs::read(plugin_root.join(POLICY_FILE)).context("the policy is missing")?;
    serde_json::from_slice(&bytes).context("the policy is not JSON")
}

/// Runs the guards on the payload that the host would send for `BYPASS_COMMAND`.
fn send_bypass(machine: &Machine, host: Host, plugin_root: &Path) -> Result<ProgramOutput> {
    let payload =
        stand_in(host).compose(&ScenarioEvent::shell(BYPASS_COMMAND), &machine.project).context("no payload")?;
    let stdin = stdin_file(payload.body.to_string().as_bytes())?;
    let mut command = launcher(machine, plugin_root);
    // The trace is off, so that this made-up event is not logged among the user's real ones.
    command.args(["run", host.id(), Phase::BeforeTool.id(), GUARDS_HANDLER]).env("FND_HOST_TRACE", "0").stdin(stdin);
    machine.run(&mut command)
}

/// The command that starts the launcher of the plugin at `plugin_root`.
fn launcher(machine: &Machine, plugin_root: &Path) -> Command {
    let mut command = machine.command("/bin/sh");
    command.arg(plugin_root.join(LAUNCHER));
    command
}
