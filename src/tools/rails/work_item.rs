//! `fnd-tools work-item`: finds the ticket that the branch is about, and reads its state.
//!
//! A task file in `.handoff/tasks` comes first, then a GitHub issue by its number, and then a Jira ticket by its key.

use std::path::Path;
use std::time::Duration;

use anyhow::{Result, anyhow, ensure};
use serde_json::{Value, json};

use crate::base::folders::readable_entries;
use crate::base::hash::digest;
use crate::base::process;
use crate::base::text::slug_of;
use crate::project::checkout;
use crate::project::tickets::ticket_keys;
use crate::tools::jira;
use crate::tools::verb::{Verb, checkout_root};

const TASKS: &str = ".handoff/tasks";
const TIME_LIMIT: Duration = Duration::from_secs(20);

#[derive(clap::Args)]
pub(in crate::tools) struct WorkItem {
    /// The issue's number or the ticket's key to take if the branch names none
    #[arg(long, value_name = "ID")]
    named: Option<String>,
}

impl Verb for WorkItem {
    fn run(&self) -> Result<Value> {
        let root = checkout_root()?;
        for name in checkout::branch(&root).iter().chain(&self.named) {
            if let Some(item) = item_named_in(&root, name)? {
                return Ok(item);
            }
        }
        Ok(json!({"id": "", "state": "none"}))
    }
}

fn item_named_in(root: &Path, name: &str) -> Result<Option<Value>> {
    let last_part = slug_of(name.rsplit('/').next().unwrap_or(name));
    let key = ticket_keys(name).map(|(_, key)| key).find(|key| *key == key.to_uppercase());
    if let Some(item) = task_file(root, &last_part, key) {
        return Ok(Some(item));
    }
    if let Some(number) = issue_number(name) {
        return github_issue(root, number).map(Some);
    }
    let Some(key) = key else { return Ok(None) };
    let Some(fields) = jira::ticket_fields(key, "status,summary,description")? else { return Ok(None) };
    let state = if fields["status"]["statusCategory"]["key"] == "done" { "done" } else { "open" };
    Ok(Some(item(key, "Jira", state, &format!("{} {}", fields["summary"], fields["description"]))))
}

/// A task's file is named like the branch's last part, or starts with the branch's ticket key.
fn task_file(root: &Path, branch_slug: &str, key: Option<&str>) -> Option<Value> {
    for (folder, state) in [("now", "open"), ("inbox", "open"), ("done", "done")] {
        for file in readable_entries(&root.join(TASKS).join(folder)).map(|entry| entry.path()) {
            let id = file.file_stem().unwrap_or_default().to_string_lossy();
            let has_key =
                key.is_some_and(|key| format!("{}-", slug_of(&id)).starts_with(&format!("{}-", slug_of(key))));
            if (slug_of(&id) == branch_slug || has_key)
                && let Ok(text) = checkout::read(root, &file)
            {
                return Some(item(&id, TASKS, state, &text.replace("\r\n", "\n")));
            }
        }
    }
    None
}

/// The number in `12`, `12-fix-login`, `fix/issue-12` or `gh-12`. A version or a date, as in `2026-01-31`, is none.
fn issue_number(name: &str) -> Option<u32> {
    let last_part = name.rsplit('/').next()?.to_lowercase();
    let rest = ["issue-", "gh-", "#"].iter().find_map(|prefix| last_part.strip_prefix(prefix)).unwrap_or(&last_part);
    let (number, words) = rest.split_once(['-', '_']).unwrap_or((rest, ""));
    let is_version_or_date = words.starts_with(|c: char| c.is_ascii_digit());
    if is_version_or_date { None } else { number.parse().ok() }
}

fn github_issue(root: &Path, number: u32) -> Result<Value> {
    let mut gh = process::command("gh");
    gh.args(["issue", "view", &number.to_string(), "--json", "state,title,body"]).current_dir(root);
    let no_input = String::new();
    let finished = process::run(gh, no_input, TIME_LIMIT).map_err(|cause| anyhow!("gh: {cause}"))?;
    ensure!(finished.status == 0, "gh: {}", finished.stderr);
    let issue: Value = serde_json::from_str(&finished.stdout)?;
    let state = issue["state"].as_str().ok_or_else(|| anyhow!("gh gave no state"))?.to_lowercase();
    Ok(item(&format!("#{number}"), "GitHub", &state, &format!("{} {}", issue["title"], issue["body"])))
}

/// The version follows only the item's own text, so that a comment or a label halts nobody.
fn item(id: &str, source: &str, state: &str, text: &str) -> Value {
    json!({"id": id, "source": source, "state": state, "version": digest(text)})
}
