//! `fnd-hook checkpoint`, which lists, takes, compares and restores snapshots of the work tree.

use std::time::{Duration, SystemTime};

use anyhow::{Context, Result, bail};

use crate::base::time;
use crate::state::checkpoint::{Checkpoint, Checkpoints, Restored};

/// The time limit for git. It is long because no host is waiting for this command, as one does for a hook.
const GIT_TIME: Duration = Duration::from_secs(3600);

pub(super) fn run(arguments: &[&str]) -> Result<String> {
    let here = std::env::current_dir()?;
    let checkpoints = Checkpoints::open(&here, GIT_TIME)?.context("checkpoints need a git checkout")?;
    match arguments {
        [] | ["list"] => Ok(table(&checkpoints.list()?)),
        ["save"] => {
            let saved = checkpoints.save("on request")?;
            let mut lines = vec![format!("saved checkpoint {}", saved.id)];
            lines.extend(saved.left_out_note());
            Ok(lines.join("\n"))
        }
        ["diff", id] => checkpoints.diff(id),
        ["restore", id] => {
            let Restored { undo_id, untouched } = checkpoints.restore(id)?;
            let mut lines =
                vec![format!("restored checkpoint {id}; `fnd-hook checkpoint restore {undo_id}` undoes that")];
            lines.extend(
                untouched.iter().map(|path| format!("left alone, since a checkpoint does not hold it: {path}")),
            );
            Ok(lines.join("\n"))
        }
        _ => bail!("usage: fnd-hook checkpoint list | save | diff ID | restore ID"),
    }
}

fn table(checkpoints: &[Checkpoint]) -> String {
    if checkpoints.is_empty() {
        return "there are no checkpoints".to_owned();
    }
    checkpoints.iter().map(table_line).collect::<Vec<_>>().join("\n")
}

fn table_line(checkpoint: &Checkpoint) -> String {
    // A commit can claim any time, also one too far ahead to be written as a date.
    let seconds = checkpoint.time.min(time::now());
    let date = humantime::format_rfc3339_seconds(SystemTime::UNIX_EPOCH + Duration::from_secs(seconds));
    format!("{}  {date}  {}", checkpoint.id, checkpoint.subject)
}
