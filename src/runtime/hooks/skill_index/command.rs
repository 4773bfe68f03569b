//! Runs the commands by which a plugin lists its skills and reports its work item, such as the current ticket.

use std::process::Command;
use std::time::Duration;

use anyhow::{Context, Error, Result, anyhow, bail};
use serde::de::DeserializeOwned;

use crate::base::process;
use crate::base::text::BYTE_ORDER_MARK;
use crate::protocol::fault::HookFault;
use crate::protocol::reply::Reply;
use crate::runtime::call::Call;

const TIME_LIMIT: Duration = Duration::from_secs(4);

/// Runs a program with its arguments, and parses what it prints. No output at all gives the default.
pub(super) fn run_for_json<T: DeserializeOwned + Default>(call: &Call<'_>, words: &[String]) -> Result<T> {
    let no_input = String::new();
    let finished = process::run(prepare(call, words)?, no_input, TIME_LIMIT)?;
    if finished.status != 0 {
        let first_line = finished.stderr.lines().next().unwrap_or("");
        bail!("{} {}. {first_line}", HookFault::ExitStatus.mark(), finished.status);
    }
    if finished.stdout.is_empty() {
        return Ok(T::default());
    }
    let json = finished.stdout.trim_start_matches(BYTE_ORDER_MARK);
    serde_json::from_str(json).map_err(|error| anyhow!("its output is not the JSON expected: {error}"))
}

/// Makes the command. It runs in the plugin's folder, so that a relative path can never name a file of the project.
fn prepare(call: &Call<'_>, words: &[String]) -> Result<Command> {
    let (program, arguments) = words.split_first().context("it is empty")?;
    let mut command = process::command(&call.fill_placeholders(program));
    command
        .args(arguments.iter().map(|word| call.fill_placeholders(word)))
        .current_dir(call.plugin_root)
        .env("CLAUDE_PLUGIN_ROOT", call.plugin_root)
        .env("CLAUDE_PROJECT_DIR", call.project)
        .env("CLAUDE_CODE_SESSION_ID", &call.event.session);
    Ok(command)
}

/// Tells the person that the command for `purpose` has failed, unless this session has already done so.
pub(in crate::runtime::hooks) fn report_failure_once(call: &Call<'_>, purpose: &str, cause: &Error) -> Result<Reply> {
    let failure = format!("The {purpose} command of {} failed", call.policy.plugin);
    let is_first_time = call.session(|session| session.is_first_time(&failure))?;
    Ok(if is_first_time { Reply::note(format!("{failure}: {cause}")) } else { Reply::default() })
}
