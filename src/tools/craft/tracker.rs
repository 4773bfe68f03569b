//! `fnd-tools tracker`: says which of a plan's tasks the tracker still lacks, and in which order to create them.
//!
//! It only reads two files. The skill creates the issues, through the user's own tracker server or `gh`.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use anyhow::Result;
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use crate::base::text::{BYTE_ORDER_MARK, on_one_line};
use crate::tools::failure::Status;
use crate::tools::verb::Verb;

const MAX_TASKS: usize = 500;

#[derive(clap::Args)]
pub(in crate::tools) struct Tracker {
    /// The tasks, as JSON: [{"title": "B", "blocked_by": ["A"]}]
    plan: PathBuf,
    /// The tracker's issues, open and closed, as JSON: [{"title": "A"}]
    #[arg(long, value_name = "FILE")]
    known: PathBuf,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Task {
    title: String,
    #[serde(default)]
    blocked_by: Vec<String>,
    #[serde(default)]
    body: Option<String>,
}

#[derive(Deserialize)]
struct Issue {
    title: String,
}

impl Verb for Tracker {
    fn run(&self) -> Result<Value> {
        let mut waiting: Vec<Task> = read(&self.plan)?;
        let mut in_tracker: HashSet<_> =
            read::<Issue>(&self.known)?.iter().map(|issue| comparable(&issue.title)).collect();
        check_titles(&waiting, &in_tracker)?;
        let planned = waiting.len();
        waiting.retain(|task| !in_tracker.contains(&comparable(&task.title)));

        let mut rows = Vec::new();
        while !waiting.is_empty() {
            let is_ready = |task: &Task| task.blocked_by.iter().all(|title| in_tracker.contains(&comparable(title)));
            let Some(ready) = waiting.iter().position(is_ready) else {
                let titles: Vec<_> = waiting.iter().map(|task| &task.title).collect();
                return Err(Status::Refused.because("cycle", format!("these tasks wait for each other: {titles:?}")));
            };
            let task = waiting.remove(ready);
            in_tracker.insert(comparable(&task.title));
            rows.push(json!({"title": task.title, "blocked_by": task.blocked_by, "body": task.body}));
        }
        Ok(json!({"new": rows.len(), "known": planned - rows.len(), "rows": rows}))
    }
}

fn read<T: DeserializeOwned>(file: &Path) -> Result<Vec<T>> {
    let unreadable = |cause: String| Status::Usage.because("invalid_file", format!("{}: {cause}", file.display()));
    let text = std::fs::read_to_string(file).map_err(|error| unreadable(error.to_string()))?;
    serde_json::from_str(text.trim_start_matches(BYTE_ORDER_MARK)).map_err(|error| unreadable(error.to_string()))
}

fn check_titles(tasks: &[Task], in_tracker: &HashSet<String>) -> Result<()> {
    let invalid = |hint: String| Err(Status::Usage.because("invalid_plan", hint));
    if tasks.len() > MAX_TASKS {
        return invalid(format!("a plan has at most {MAX_TASKS} tasks"));
    }
    let mut in_plan = HashSet::new();
    for Task { title, .. } in tasks {
        if title.trim().is_empty() || !in_plan.insert(comparable(title)) {
            return invalid(format!("the title {title:?} is empty, or that of two tasks"));
        }
    }
    let mut blockers = tasks.iter().flat_map(|task| &task.blocked_by);
    match blockers.find(|title| !in_plan.contains(&comparable(title)) && !in_tracker.contains(&comparable(title))) {
        Some(title) => invalid(format!("the blocker {title:?} is neither in the plan nor in the tracker")),
        None => Ok(()),
    }
}

/// Titles are the same whatever their case, their spaces and a full stop at their end.
fn comparable(title: &str) -> String {
    on_one_line(title, usize::MAX).trim_end_matches('.').to_lowercase()
}
