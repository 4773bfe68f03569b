//! Starts `fnd-tools`, which has the grammars and the network code that `fnd-hook` goes without.

use std::path::PathBuf;
use std::process::Command;
use std::time::Duration;

use anyhow::{Result, anyhow, bail};
use serde_json::Value;

use super::call::Call;
use crate::base::process;
use crate::protocol::policy::{HOOK_PROGRAM, TOOLS_PROGRAM, program_variable};

/// The host drops the whole reply of a hook that takes 10 seconds, with the guards' verdicts in it.
const WAIT_LIMIT: Duration = Duration::from_secs(4);
const BACKGROUND_LIMIT: Duration = Duration::from_secs(600);

/// Runs a verb in the project, and returns the JSON that it prints.
pub(super) fn ask(call: &Call<'_>, arguments: &[&str]) -> Result<Value> {
    let mut command = command(call, arguments);
    command.current_dir(&call.event.cwd);
    let no_input = String::new();
    let finished = process::run(command, no_input, WAIT_LIMIT).map_err(|cause| anyhow!("{TOOLS_PROGRAM}: {cause}"))?;
    let report: Value = serde_json::from_str(&finished.stdout).unwrap_or_default();
    if finished.status != 0 {
        bail!("{TOOLS_PROGRAM}: {}", report["hint"].as_str().unwrap_or(&finished.stderr));
    }
    Ok(report)
}

/// Starts a verb in the project, and does not wait for it.
pub(super) fn start(call: &Call<'_>, arguments: &[&str]) -> Result<()> {
    let no_input = "";
    process::detach(command(call, arguments), no_input, BACKGROUND_LIMIT)?;
    Ok(())
}

fn command(call: &Call<'_>, arguments: &[&str]) -> Command {
    let named = std::env::var_os(program_variable(TOOLS_PROGRAM)).filter(|path| !path.is_empty());
    let mut command = match named.map(PathBuf::from).or_else(beside_this_program) {
        Some(path) => Command::new(path),
        None => process::command(TOOLS_PROGRAM),
    };
    command.args(arguments).current_dir(call.project);
    command
}

/// In a plugin the two programs' names end alike, as in `fnd-hook-linux-x86_64`.
fn beside_this_program() -> Option<PathBuf> {
    let this_program = std::env::current_exe().ok()?;
    let ending = this_program.file_name()?.to_str()?.strip_prefix(HOOK_PROGRAM)?;
    Some(this_program.with_file_name(format!("{TOOLS_PROGRAM}{ending}"))).filter(|path| path.is_file())
}
