//! `session-title`: names a session after its ticket, once.
//!
//! The ticket's key, such as `ABC-123`, comes from the branch at the start, or later from a prompt. The part
//! before the dash, `ABC`, is the ticket's project. That project is known if a task folder is named after one of its
//! tickets.

use std::path::Path;

use anyhow::Result;

use crate::project::checkout;
use crate::project::tickets::ticket_keys;
use crate::project::workspace;
use crate::protocol::event::Phase;
use crate::protocol::reply::Reply;
use crate::runtime::call::Call;

/// With a number, these have the shape of a ticket's key, as in `UTF-8`.
const NOT_PROJECTS: [&str; 9] = ["UTF", "SHA", "ISO", "AES", "RFC", "CVE", "RSA", "GPT", "WCAG"];
/// A line of a ticket's file that starts with one of these has its summary.
const SUMMARY_LABELS: [&str; 3] = ["summary:", "title:", "# "];
const MAX_SUMMARY_CHARACTERS: usize = 80;

pub(super) fn run(call: &Call<'_>) -> Result<Reply> {
    if call.imported {
        return Ok(Reply::default());
    }
    if !call.event.title.is_empty() {
        // The session already has the user's own title. Claiming the title keeps a later prompt from replacing it.
        claim_title(call)?;
        return Ok(Reply::default());
    }
    let checkout_root = checkout::root_of(call.project);
    let Some(key) = find_ticket(call, checkout_root) else { return Ok(Reply::default()) };
    if !claim_title(call)? {
        return Ok(Reply::default());
    }
    let title = match read_summary(checkout_root, &key) {
        Some(summary) => format!("{key} — {summary}"),
        None => key,
    };
    Ok(Reply { title: Some(title), ..Reply::default() })
}

/// A session is titled only once. This records that it has its title, and returns whether it had none before.
fn claim_title(call: &Call<'_>) -> Result<bool> {
    call.session(|session| session.is_first_time("title"))
}

/// The key of the session's ticket in capitals, if this event shows it.
fn find_ticket(call: &Call<'_>, checkout_root: &Path) -> Option<String> {
    let known_projects = projects_with_tasks(checkout_root);
    if call.event.phase == Phase::SessionStart {
        ticket_in_branch(&checkout::branch(call.project)?, &known_projects)
    } else if call.event.is_notification() {
        None
    } else {
        ticket_in_prompt(&call.event.text, &known_projects)
    }
}

/// The project of each task whose folder's name starts with a ticket's key.
fn projects_with_tasks(checkout_root: &Path) -> Vec<String> {
    let mut projects = Vec::new();
    for id in workspace::all_tasks(checkout_root).keys() {
        let name = id.to_uppercase();
        if let Some((_, key)) = ticket_keys(&name).find(|(offset, _)| *offset == 0) {
            projects.push(project_of(key));
        }
    }
    projects
}

/// The part of a key before its dash, in capitals.
fn project_of(key: &str) -> String {
    key.split('-').next().unwrap_or("").to_uppercase()
}

/// The first key in a branch's name that is written in capitals, or is of a known project.
fn ticket_in_branch(branch: &str, known_projects: &[String]) -> Option<String> {
    for (_, key) in ticket_keys(branch) {
        let project = project_of(key);
        let looks_like_ticket = key == key.to_uppercase() && !NOT_PROJECTS.contains(&project.as_str());
        if looks_like_ticket || known_projects.contains(&project) {
            return Some(key.to_uppercase());
        }
    }
    None
}

/// The first key in a prompt that is in a ticket's address, or is of a known project. In free text, many other words
/// have the shape of a key, and a wrong title would never be corrected.
fn ticket_in_prompt(prompt: &str, known_projects: &[String]) -> Option<String> {
    for (offset, key) in ticket_keys(prompt) {
        let is_in_address = prompt[..offset].ends_with("/browse/");
        if is_in_address || known_projects.contains(&project_of(key)) {
            return Some(key.to_uppercase());
        }
    }
    None
}

/// Reads a ticket's summary from its task's `ticket.md`, without the key that may stand before it.
fn read_summary(checkout_root: &Path, key: &str) -> Option<String> {
    let text = workspace::read_task_file(checkout_root, key, "ticket.md")?;
    let labelled = text.lines().find_map(after_summary_label)?;
    let unquoted = labelled.trim().trim_matches(['"', '\'']);
    let without_key = unquoted.trim_start_matches(key).trim_start_matches([' ', ':', '-', '—']);
    let summary: String = without_key.chars().filter(|c| !c.is_control()).take(MAX_SUMMARY_CHARACTERS).collect();
    if summary.is_empty() { None } else { Some(summary) }
}

fn after_summary_label(line: &str) -> Option<&str> {
    SUMMARY_LABELS.iter().find_map(|label| line.strip_prefix(label))
}
