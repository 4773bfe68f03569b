//! Finds out whether a plugin's hooks run, by sending an event through its wiring as the host would.
//!
//! The wiring is the host's hook file. Its commands start the launcher, the plugin's script that finds `fnd-hook`. The
//! policy is the plugin's file that says which hooks are on. A bypass is a command that skips git's hooks, and a
//! stand-in imitates one host's payloads and replies.

use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result, bail, ensure};
use serde_json::Value;

use super::inputs::Doctor;
use crate::base::system;
use crate::base::words::error_line;
use crate::generator::plan::plugin_folder;
use crate::generator::rig::{Machine, ProgramOutput};
use crate::generator::tree::stdin_file;
use crate::generator::verify::hook_notes;
use crate::generator::verify::row::{Check, Row};
use crate::generator::verify::scenario::ScenarioEvent;
use crate::generator::verify::scenario::simulation::{self, REFUSAL_STATUS, SimulatedHost};
use crate::generator::verify::scenario::stand_in::{HookCommand, Launch, Payload, launcher_words, stand_in};
use crate::protocol::Host;
use crate::protocol::event::{Dialect, Phase};
use crate::protocol::fault::PROBE_KEY;
use crate::protocol::policy::{Builtin, FORMAT, LAUNCHER, POLICY_FILE};

/// A command that the git guard refuses. It is only shown to the hook, and never run.
const BYPASS_COMMAND: &str = "git commit --no-verify";

/// Says how the hooks of the plugin at `plugin_root` answer a bypass. It is an error if the answer of `fnd-hook` does
/// not arrive, in any of the ways in which the host may start the hook.
pub(super) fn try_wiring(machine: &Machine, host: Host, plugin_root: &Path) -> Result<Row> {
    let has_git_guard = read_policy(plugin_root)?["hooks"][Builtin::GitGuard.id()] == true;
    let simulated = SimulatedHost::load(host, plugin_root)?;
    let mut machine = simulated.with_variables(machine);
    // The trace is off, so that this made-up event is not logged among the user's real ones.
    machine.set_variable("FND_HOST_TRACE", "0");
    let payload = bypass_payload(&machine, host)?;
    let hook = hook_to_try(&simulated, &payload, has_git_guard)?;

    let mut unrefused_start = None;
    for start in simulated.ways_to_start(hook, &payload, &machine) {
        let output = simulation::run(&start, &machine)
            .with_context(|| format!("the hook cannot start {}", start.description))?;
        if !is_refusal(host, &output) {
            check_answer(&output).with_context(|| format!("the hook's command fails {}", start.description))?;
            unrefused_start = Some(start);
        }
    }
    let Some(start) = unrefused_start else {
        return Ok(Row::pass(Check::Hooks, format!("the guard refused a bypass (policy format {FORMAT})")));
    };

    // A program that exits 0 and says nothing has not shown that it is fnd-hook.
    let version = machine.run(launcher(&machine, plugin_root).arg("--version"))?.stdout;
    ensure!(version.starts_with("fnd-hook "), "the launcher runs something other than fnd-hook");
    if !has_git_guard {
        return Ok(Row::pass(Check::Hooks, format!("fnd-hook answered an event (policy format {FORMAT})")));
    }
    let refuses_without_wiring = guard_refuses_directly(&machine, host, plugin_root, &payload)?;
    ensure!(!refuses_without_wiring, "the guard's refusal does not reach the host {}", start.description);
    Ok(Row::warn(
        Check::Hooks,
        "fnd-hook answers, and the git guard is switched off",
        "`fnd-hook env list` shows where",
    ))
}

/// The payload that the host would send for `BYPASS_COMMAND`. It is marked as a probe, so that none of the author's own
/// hooks run, which may have side effects.
fn bypass_payload(machine: &Machine, host: Host) -> Result<Payload> {
    let event = ScenarioEvent::shell(BYPASS_COMMAND);
    let mut payload = stand_in(host).compose(&event, &machine.project).context("no payload")?;
    payload.body[PROBE_KEY] = true.into();
    Ok(payload)
}

/// The hook of ours that the host would run for the payload. A plugin without the git guard may have none for a shell
/// command, and any other hook of ours then shows whether its wiring works.
fn hook_to_try<'a>(simulated: &'a SimulatedHost, payload: &Payload, has_git_guard: bool) -> Result<&'a HookCommand> {
    let ours: Vec<&HookCommand> = simulated.hooks().iter().filter(|hook| starts_launcher(hook)).collect();
    if let Some(hook) = ours.iter().find(|hook| simulation::applies_to(hook, payload)) {
        return Ok(hook);
    }
    ensure!(!has_git_guard, "the hook file does not start fnd-hook for a shell command");
    ours.first().copied().context("no command in the hook file starts fnd-hook")
}

fn starts_launcher(hook: &HookCommand) -> bool {
    match &hook.launch {
        Launch::Shell(command) => command.contains(LAUNCHER),
        Launch::Program(words) => words.iter().any(|word| word.contains(LAUNCHER)),
    }
}

/// Whether the guard refused. A shell also exits with the refusal's status after a syntax error, so the reason must be
/// there too.
fn is_refusal(host: Host, output: &ProgramOutput) -> bool {
    let reply = stand_in(host).parse_output(&output.stdout);
    match output.status {
        Some(0) => stand_in(host).read_reply(Phase::BeforeTool, &reply).refuses,
        Some(REFUSAL_STATUS) => stand_in(host).blocks_on_status_2() && hook_notes::has_bypass_reason(&output.stdout),
        _ => false,
    }
}

/// Fails unless `fnd-hook` ran and read the event.
fn check_answer(output: &ProgramOutput) -> Result<()> {
    if let Some(cause) = hook_notes::rest_of_skip_note(&output.stdout) {
        bail!("fnd-hook skips{cause}");
    }
    if output.status != Some(0) || hook_notes::says_hook_did_not_run(&output.stdout) {
        bail!("fnd-hook does not run: {}", error_line(&output.stderr).trim_start_matches("fnd-hook: "));
    }
    Ok(())
}

/// Asks the guard through the launcher alone. If it passes the bypass there too, the user has switched it off.
fn guard_refuses_directly(machine: &Machine, host: Host, plugin_root: &Path, payload: &Payload) -> Result<bool> {
    let mut command = launcher(machine, plugin_root);
    command.args(["run", host.id(), Phase::BeforeTool.id()]).stdin(stdin_file(payload.body.to_string().as_bytes())?);
    Ok(hook_notes::has_bypass_reason(&machine.run(&mut command)?.stdout))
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
    let on_windows = &host.facts().windows;
    if system::IS_WINDOWS && on_windows.hook_shell != Dialect::Posix {
        // A stand-in reads only the POSIX command, so the host's own key is tried once the plugin is installed.
        let problem = "on Windows they would be off in a copy of the output folder";
        let row = Row::warn(Check::Hooks, problem, "use `fnd-gen install`, which writes the commands for Windows");
        return if on_windows.has_own_command { None } else { Some(row.with_plugin(&plugin.name)) };
    }
    let row = match try_wiring(doctor.machine, host, &plugin_root) {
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

/// The command that starts the launcher of the plugin at `plugin_root`.
fn launcher(machine: &Machine, plugin_root: &Path) -> Command {
    let words = launcher_words(&plugin_root.to_string_lossy());
    let mut command = machine.command(&words[0]);
    command.args(&words[1..]);
    command
}
