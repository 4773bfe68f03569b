//! `journal`: adds what happens in a session to its journal. It runs last, to see what the other hooks have decided.
//!
//! `shell` reads a command's outcome, `todos` a plan or a to-do list, and `usage` the tokens in the host's transcript.

mod kept;
mod shell;
mod todos;
mod usage;

use anyhow::Result;

use self::kept::{kept_end_of, kept_line, kept_text};
use super::stop;
use crate::base::paths::slashed;
use crate::project::{checkout, feature};
use crate::protocol::event::{Action, Phase};
use crate::protocol::policy::Builtin;
use crate::protocol::reply::{HookDecision, Reply};
use crate::runtime::call::Call;
use crate::runtime::other_plugins;
use crate::state::journal::{Entry, Journal, Outcome, Place};
use crate::state::presence;

/// A command that changes more files than this has only its first ones recorded.
const MAX_FILES_PER_CALL: usize = 50;

pub(super) fn run(call: &Call<'_>) -> Result<Reply> {
    let outcome = record(call);
    // On a full disk every call would fail. The person hears of it at the start and at each stop.
    if call.event.phase.has_tool() { Ok(outcome.unwrap_or_default()) } else { outcome }
}

fn record(call: &Call<'_>) -> Result<Reply> {
    let mut entries = objections(call);
    entries.extend(entries_of_event(call)?);
    // If the session's state cannot be written, this plugin leads, so the journal is still tried.
    if entries.is_empty() || !call.leads(Builtin::Journal) {
        return Ok(Reply::default());
    }
    call.journal()?.append(&entries)?;
    follow_up(call, &entries)?;
    Ok(Reply::default())
}

fn entries_of_event(call: &Call<'_>) -> Result<Vec<Entry>> {
    let event = call.event;
    let entries = match event.phase {
        Phase::SessionStart => vec![Entry::Start { place: place(call)?, cause: event.cause.clone() }],
        // Some hosts hand a request of ours back to the model as a prompt.
        Phase::Prompt if !event.is_notification() && !event.text.starts_with(stop::OPENING) => {
            let text = event.typed_command.as_deref().unwrap_or(&event.text);
            vec![Entry::Request { place: place(call)?, text: kept_text(text) }]
        }
        Phase::AfterTool | Phase::ToolFailure => {
            let mut entries = edits(call);
            entries.extend(shell::entries(call));
            entries.extend(todos::entry(call));
            entries
        }
        Phase::Stop => {
            let is_sent_back = call.decisions.borrow().iter().any(|(_, decision)| *decision == HookDecision::Deny);
            let answer = (!is_sent_back).then(|| Entry::Answer { text: kept_end_of(&event.text) });
            usage::entry(call)?.into_iter().chain(answer).collect()
        }
        Phase::SessionEnd => vec![Entry::End],
        _ => Vec::new(),
    };
    Ok(entries)
}

/// Brings up to date what is kept beside the journal.
fn follow_up(call: &Call<'_>, entries: &[Entry]) -> Result<()> {
    let repository = call.repository()?;
    let journal = call.journal()?;
    for entry in entries {
        match entry {
            Entry::Start { .. } => {
                Journal::remove_expired(repository);
                presence::remove_expired(repository);
                other_plugins::lead_at_stops(call)?;
            }
            Entry::Request { .. } => other_plugins::lead_at_stops(call)?,
            Entry::Edit { path } => presence::note_change(repository, &journal.id, path)?,
            Entry::Check { command, failure } => shell::update_ledger(repository, command, failure.as_deref())?,
            Entry::Plan { .. } | Entry::Todos { .. } | Entry::TodoAdded { .. } | Entry::TodoChanged { .. } => {
                save_feature(call, &journal)?;
            }
            _ => {}
        }
    }
    Ok(())
}

/// Writes the session's checklist into its task's `progress.md`. A to-do list alone keeps an earlier plan's title.
fn save_feature(call: &Call<'_>, journal: &Journal) -> Result<()> {
    let Some(mut current) = journal.summary().feature else { return Ok(()) };
    let checkout_root = checkout::root_of(call.project);
    let task_id = feature::task_id(checkout_root);
    if current.title.is_empty()
        && let Some(earlier) = feature::Feature::read(checkout_root, &task_id).filter(|earlier| !earlier.is_finished())
    {
        current.title = earlier.title;
    }
    current.save(checkout_root, &task_id)
}

fn objections(call: &Call<'_>) -> Vec<Entry> {
    let decisions = call.decisions.borrow();
    let reasons = call.reasons.borrow();
    let has_asked = |hook: &Builtin| decisions.contains(&(*hook, HookDecision::Ask));
    // Nobody is asked about a call that another hook refuses.
    let is_refused = reasons.iter().any(|(hook, _)| !has_asked(hook));
    let entries = reasons.iter().filter(|(hook, _)| !(is_refused && has_asked(hook))).map(|(hook, reason)| {
        let outcome = if call.event.phase == Phase::Stop {
            Outcome::SentBack
        } else if has_asked(hook) {
            Outcome::Asked
        } else {
            Outcome::Refused
        };
        Entry::Objection { hook: hook.id().to_owned(), outcome, reason: kept_line(reason.lines().next().unwrap_or("")) }
    });
    entries.collect()
}

fn edits(call: &Call<'_>) -> Vec<Entry> {
    // A failed command may still have changed files. A failed edit has not.
    if call.event.phase == Phase::ToolFailure && matches!(call.action(), Some(Action::Edit(_))) {
        return Vec::new();
    }
    let touched = call.touched_files().iter().take(MAX_FILES_PER_CALL);
    let paths = touched.filter_map(|file| call.path_in_checkout(&file.path));
    let is_work = |path: &String| {
        !path.is_empty() && ![".git/", ".fnd/tasks/", ".fnd/tmp/"].iter().any(|own| path.starts_with(own))
    };
    paths.filter(is_work).map(|path| Entry::Edit { path: kept_line(&path) }).collect()
}

fn place(call: &Call<'_>) -> Result<Place> {
    Ok(Place {
        host: call.host.id().to_owned(),
        checkout: slashed(&call.repository()?.checkout),
        branch: checkout::branch(call.project).unwrap_or_default(),
    })
}
