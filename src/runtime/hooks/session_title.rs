//! `session-title`: names a session after its ticket, once.

use std::path::Path;

use anyhow::Result;

use crate::project::checkout;
use crate::project::tickets::ticket_keys;
use crate::project::workspace::TASKS;
use crate::protocol::event::Phase;
use crate::protocol::reply::Reply;
use crate::runtime::call::Call;

/// Names that have the shape of a ticket's key.
const NOT_TICKETS: [&str; 9] = ["UTF", "SHA", "ISO", "AES", "RFC", "CVE", "RSA", "GPT", "WCAG"];
const MAX_SUMMARY: usize = 80;

pub(super) fn run(call: &Call<'_>) -> Result<Reply> {
    let (event, tasks) = (call.event, checkout::top(call.project).join(TASKS));
    if call.imported {
        return Ok(Reply::default());
    }
    if !event.title.is_empty() {
        // The user's own name stands, also against a later prompt.
        return call.session(|session| session.once("title")).map(|_| Reply::default());
    }
    let workspaces: Vec<_> = tasks
        .read_dir()
        .into_iter()
        .flatten()
        .flatten()
        .map(|entry| entry.file_name().to_string_lossy().to_uppercase())
        .collect();
    let prefix = |key: &str| key.split('-').next().unwrap_or("").to_uppercase();
    let has_workspace = |key: &str| {
        workspaces.iter().any(|name| ticket_keys(name).any(|(at, known)| at == 0 && prefix(known) == prefix(key)))
    };
    let key = if event.phase == Phase::SessionStart {
        let branch = checkout::branch(call.project).unwrap_or_default();
        let is_plain_key = |key: &str| key == key.to_uppercase() && !NOT_TICKETS.contains(&prefix(key).as_str());
        ticket_keys(&branch).find(|(_, key)| is_plain_key(key) || has_workspace(key)).map(|(_, key)| key.to_uppercase())
    } else if event.is_notification() {
        None
    } else {
        // The shape alone is no evidence in free text, and a wrong title would use up the one chance.
        ticket_keys(&event.text)
            .find(|(at, key)| event.text[..*at].ends_with("/browse/") || has_workspace(key))
            .map(|(_, key)| key.to_uppercase())
    };
    let Some(key) = key else { return Ok(Reply::default()) };
    let title =
        summary(&tasks.join(&key).join("ticket.md"), &key).map_or(key.clone(), |summary| format!("{key} — {summary}"));
    Ok(Reply { title: call.session(|session| session.once("title"))?.then_some(title), ..Reply::default() })
}

/// The ticket's `summary:` or `title:` line, or its first heading.
fn summary(ticket: &Path, key: &str) -> Option<String> {
    let text = ticket.is_file().then(|| std::fs::read_to_string(ticket).ok())??;
    let mut lines = text.trim_start_matches('\u{feff}').lines();
    let line = lines.find_map(|line| ["summary:", "title:", "# "].iter().find_map(|start| line.strip_prefix(start)))?;
    let line = line.trim().trim_matches(['"', '\'']).trim_start_matches(key).trim_start_matches([' ', ':', '-', '—']);
    Some(line.chars().filter(|c| !c.is_control()).take(MAX_SUMMARY).collect::<String>())
        .filter(|summary| !summary.is_empty())
}
