//! `fnd-hook checkpoint`.

use std::time::{Duration, SystemTime};

use anyhow::{Context, Result, bail, ensure};

use crate::base::time;
use crate::state::checkpoint::{Checkpoint, Checkpoints};

/// `fnd-hook checkpoint`.
pub(super) fn run(arguments: &[&str]) -> Result<String> {
    let folder = std::env::current_dir()?;
    let checkpoints =
        Checkpoints::open(&folder, Duration::from_secs(3600))?.context("checkpoints need a git checkout")?;
    match arguments {
        [] | ["list"] => {
            let line = |checkpoint: &Checkpoint| {
                let time = SystemTime::UNIX_EPOCH + Duration::from_secs(checkpoint.time.min(time::now()));
                format!("{}  {}  {}", checkpoint.id, humantime::format_rfc3339_seconds(time), checkpoint.subject)
            };
            let all = checkpoints.list(&checkpoints.git()?)?;
            Ok(if all.is_empty() {
                "there are no checkpoints".to_owned()
            } else {
                all.iter().map(line).collect::<Vec<_>>().join("\n")
            })
        }
        ["save"] => Ok(format!("saved checkpoint {}", checkpoints.save("on request")?.0)),
        ["diff", id] => {
            let git = checkpoints.git()?;
            git.run(&["diff-tree", "-r", "--name-status", &checkpoints.tree_of(id)?, &checkpoints.snapshot(&git)?])
        }
        ["restore", id] => {
            ensure!(
                !checkpoints.index.with_file_name("MERGE_HEAD").exists(),
                "a merge is under way; finish or abort it first"
            );
            checkpoints.restore(id)
        }
        _ => bail!("usage: fnd-hook checkpoint list | save | diff ID | restore ID"),
    }
}
