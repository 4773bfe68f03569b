//! `fnd-tools tier`: rates a change by its size and by the project's sentinels.

use std::collections::BTreeMap;
use std::path::Path;

use anyhow::Result;
use serde_json::{Value, json};

use super::project_file;
use crate::base::hash::digest;
use crate::base::words::{count, list_at_most};
use crate::project::checkout;
use crate::project::sentinels::Sentinels;
use crate::state::repository::NEVER_AGAIN;
use crate::tools::branch::named_or_fork_point;
use crate::tools::git::{git, listed_files, require_checkout};
use crate::tools::verb::{Verb, checkout_root, path_in_checkout, repository};

const GATE: &str = ".handoff/GATE";
/// The most files and lines that tier 1 and tier 2 may have.
const SMALL: (usize, usize) = (2, 20);
const MEDIUM: (usize, usize) = (15, 500);
const MAX_NAMED_PATHS: usize = 5;

#[derive(clap::Args)]
pub(in crate::tools) struct Tier {
    /// Files that you are about to change, which count too
    #[arg(value_name = "FILE")]
    planned: Vec<String>,
    /// The commit to compare with [default: where the branch began]
    #[arg(long, value_name = "REF")]
    base: Option<String>,
}

impl Verb for Tier {
    fn run(&self) -> Result<Value> {
        let root = checkout_root()?;
        require_checkout(&root)?;
        let mut changes = changed_lines(&root, &named_or_fork_point(&root, self.base.as_deref())?)?;
        for named in &self.planned {
            changes.entry(path_in_checkout(named)?).or_default();
        }
        changes.retain(|path, _| !is_bookkeeping(path));

        let sentinels = Sentinels::read(&root);
        // A page about billing charges nobody.
        let sentinel_of = |path: &str| if path.ends_with(".md") { None } else { sentinels.matching(path) };
        let sensitive: Vec<_> = changes.keys().filter(|path| sentinel_of(path).is_some()).collect();
        let lines: usize = changes.values().sum();
        let is_within = |(max_files, max_lines)| changes.len() <= max_files && lines <= max_lines;
        let size = format!("{} in {}", count(lines, "line"), count(changes.len(), "file"));
        let (tier, reason) = if !sensitive.is_empty() {
            (3, format!("sensitive paths: {}", list_at_most(MAX_NAMED_PATHS, &sensitive)))
        } else if is_within(SMALL) {
            (1, size)
        } else if is_within(MEDIUM) {
            (2, size)
        } else {
            (3, size)
        };
        if tier == 3 {
            open_gate(&root, &sensitive, &reason)?;
        }
        let rows =
            changes.iter().map(|(path, lines)| json!({"file": path, "lines": lines, "sentinel": sentinel_of(path)}));
        let gate = root.join(GATE).exists().then_some(GATE);
        Ok(json!({"rows": rows.collect::<Vec<_>>(), "tier": tier, "reason": reason, "gate": gate}))
    }
}

/// For each file that differs from `base`, the lines that were added and removed.
fn changed_lines(root: &Path, base: &str) -> Result<BTreeMap<String, usize>> {
    let mut changes = BTreeMap::new();
    for entry in git(root, &["diff", "--numstat", "-z", "--no-renames", "--no-ext-diff", base, "--"])?.split('\0') {
        if let [added, removed, path] = entry.splitn(3, '\t').collect::<Vec<_>>()[..] {
            // A binary file has a dash for each number.
            changes.insert(path.to_owned(), added.parse().unwrap_or(0) + removed.parse().unwrap_or(0));
        }
    }
    for path in listed_files(root, &["--others", "--exclude-standard"])? {
        let lines = checkout::read(root, &root.join(&path)).map_or(0, |text| text.lines().count());
        changes.insert(path, lines);
    }
    Ok(changes)
}

fn is_bookkeeping(path: &str) -> bool {
    path.starts_with(".handoff/")
        || [".lock", "-lock.json", "-lock.yaml", "go.sum"].iter().any(|end| path.ends_with(end))
}

/// Removing the gate is the user's approval, so it is written only once for a branch and its sensitive paths.
fn open_gate(root: &Path, sensitive: &[&String], reason: &str) -> Result<()> {
    let occasion = format!("gate {:?} {}", checkout::branch(root), digest(&format!("{sensitive:?}")));
    // A sandbox may not let us remember. A gate too many is the safer fault.
    let is_first_time = repository().and_then(|state| state.take_turn(&occasion, NEVER_AGAIN)).unwrap_or(true);
    if is_first_time {
        let question = format!("This change is tier 3 ({reason}). May it ship? Delete this file to say yes.\n");
        project_file::create(root, GATE, &question)?;
    }
    Ok(())
}
