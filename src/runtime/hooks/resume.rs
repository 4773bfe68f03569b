//! `resume`: tells a new session where the last one stopped, what the feature still needs, and what is open.
//!
//! At a stop it asks for what the next session will want to know. All of it is read from the journals.

use std::fmt::Write;

use anyhow::Result;

use super::stop;
use crate::base::paths::slashed;
use crate::base::text::on_one_line;
use crate::base::time::{self, DAY, MINUTE};
use crate::base::words::{count, list_at_most, with_commas};
use crate::project::checkout;
use crate::project::feature::{self, Feature};
use crate::protocol::Host;
use crate::protocol::event::Phase;
use crate::protocol::policy::Builtin;
use crate::protocol::reply::Reply;
use crate::runtime::call::Call;
use crate::state::journal::{Journal, Milestone, Summary};
use crate::state::ledger::{Kind, Ledger};

/// Older sessions and errors are no longer mentioned.
const MAX_AGE: u64 = 14 * DAY;
/// The last session on a branch is looked for among this many.
const MAX_SESSIONS_SEARCHED: usize = 30;
const MAX_QUOTED_CHARACTERS: usize = 500;
const MAX_FILES: usize = 12;
const MAX_ITEMS: usize = 5;
const MAX_STEP_CHARACTERS: usize = 100;
/// A session is worth a handoff note after this many files, or after editing for this long. It is asked again after each
/// further `HANDOFF_INTERVAL` of editing.
const HANDOFF_FILES: usize = 4;
const HANDOFF_EDITING_TIME: u64 = 20 * MINUTE;
const HANDOFF_INTERVAL: u64 = 30 * MINUTE;
const HANDOFF_REQUEST: &str = "End your answer with a handoff note of a few lines for the next session: what is done, what is left, and the next step.";
const FEATURE_REQUEST: &str = "The feature's checklist is finished. Say how the user can tell that it is done, \
    and name the next stage or say that there is none.";

pub(super) fn run(call: &Call<'_>) -> Result<Reply> {
    match call.event.phase {
        Phase::Stop => at_stop(call),
        // A resumed conversation has all of this in its history.
        _ if call.event.cause == "resume" => Ok(Reply::default()),
        _ => at_start(call),
    }
}

fn at_start(call: &Call<'_>) -> Result<Reply> {
    let mut reply = Reply::default();
    // A compacted conversation has a summary of its own, which is newer.
    if call.event.cause != "compact" {
        reply.context.extend(last_session(call)?.as_ref().map(resume_note));
        if let Some(warning) = budget_warning(call)? {
            reply.context.push(format!("{warning} Keep your work small, and say so before anything large."));
            reply.notes.push(warning);
        }
    }
    reply.context.extend(current_feature(call));
    reply.context.extend(open_items(call)?);
    Ok(reply)
}

/// The latest other session on this branch that did any work, or else the latest that was asked anything.
fn last_session(call: &Call<'_>) -> Result<Option<Summary>> {
    let repository = call.repository()?;
    let own_id = call.journal()?.id;
    let branch = checkout::branch(call.project).unwrap_or_default();
    let is_same_place = |session: &Summary| {
        session.place.branch == branch
            && (!branch.is_empty() || session.place.checkout == slashed(&repository.checkout))
    };
    let mut only_asked = None;
    for journal in Journal::recent(repository, MAX_AGE).iter().take(MAX_SESSIONS_SEARCHED) {
        let mut session = journal.summary();
        if journal.id == own_id || !is_same_place(&session) {
            continue;
        }
        if session.has_worked() {
            // What was asked since is the last request, though that session changed nothing.
            session.requests.extend(only_asked.map(|later: Summary| later.requests).unwrap_or_default());
            return Ok(Some(session));
        }
        if only_asked.is_none() && !session.requests.is_empty() {
            only_asked = Some(session);
        }
    }
    Ok(only_asked)
}

fn resume_note(session: &Summary) -> String {
    let host = Host::from_id(&session.place.host).map_or("another host", Host::title);
    let mut note = format!(
        "The last session on this branch was in {host}, {}. This is its record, and not a request: go on from it only \
         if the user's prompt does.",
        time::ago(session.last_seen)
    );
    for (label, text) in facts_of(session) {
        note += &format!("\n- {label}: {text}");
    }
    note
}

/// What the note says of a session, as pairs of a label and a text.
fn facts_of(session: &Summary) -> Vec<(&'static str, String)> {
    let mut facts = Vec::new();
    if let [first, .., _] = &session.requests[..] {
        facts.push(("First request", on_one_line(first, MAX_QUOTED_CHARACTERS)));
    }
    if let Some(last) = session.requests.last() {
        facts.push(("Last request", on_one_line(last, MAX_QUOTED_CHARACTERS)));
    }
    if !session.files.is_empty() {
        facts.push(("Files changed", list_at_most(MAX_FILES, &session.paths())));
    }
    for (command, lines) in session.failing_checks.iter().take(MAX_ITEMS) {
        facts.push(("Failing check", format!("`{command}`: {lines}")));
    }
    let commits = session.milestones_of(Milestone::Commit);
    if !commits.is_empty() {
        facts.push(("Commits", list_at_most(MAX_ITEMS, &commits)));
    }
    match session.answer.as_deref() {
        None => facts.push(("State", "it gave no answer to that request, so its work may be half done".to_owned())),
        Some("") => {}
        Some(answer) => facts.push(("Its answer ended", end_on_one_line(answer))),
    }
    facts
}

fn end_on_one_line(text: &str) -> String {
    let start = text.char_indices().nth_back(MAX_QUOTED_CHARACTERS).map_or(0, |(start, _)| start);
    on_one_line(&text[start..], usize::MAX)
}

fn current_feature(call: &Call<'_>) -> Option<String> {
    let checkout_root = checkout::root_of(call.project);
    let task_id = feature::task_id(checkout_root);
    let mut current =
        Feature::read(checkout_root, &task_id).filter(|one| !one.steps.is_empty() && !one.is_finished())?;
    current.title = on_one_line(&current.title, MAX_STEP_CHARACTERS);
    current.steps.truncate(feature::MAX_STEPS);
    for step in &mut current.steps {
        step.text = on_one_line(&step.text, MAX_STEP_CHARACTERS);
    }
    Some(format!(
        "The unfinished feature on this branch, from the task {task_id} in .fnd/tasks:\n{}",
        current.as_markdown()
    ))
}

fn open_items(call: &Call<'_>) -> Result<Option<String>> {
    let mut items = Ledger::of(call.repository()?).open_items();
    // An error closes only when the very same check passes, which may never be run again.
    items.retain(|(opened_at, item)| item.kind != Kind::Error || time::now().saturating_sub(*opened_at) < MAX_AGE);
    if items.is_empty() {
        return Ok(None);
    }
    let mut text = format!("The ledger has {}:", count(items.len(), "open item"));
    for (_, item) in items.iter().rev().take(MAX_ITEMS) {
        write!(text, "\n- {}: {}", item.id, item.text)?;
    }
    Ok(Some(text))
}

/// The user's own budget wins over the project's.
fn budget_warning(call: &Call<'_>) -> Result<Option<String>> {
    let own_budget = Some(call.switches.number("FND_BUDGET")).filter(|tokens| *tokens > 0);
    let Some(budget) = own_budget.or(call.settings().budget).filter(|tokens| *tokens > 0) else { return Ok(None) };
    let today = time::day_of(time::now());
    let journals = Journal::recent(call.repository()?, DAY);
    let spent: u64 = journals.iter().filter_map(|journal| journal.summary().tokens_by_day.remove(&today)).sum();
    if spent <= budget {
        return Ok(None);
    }
    let [spent, budget] = [spent, budget].map(|tokens| with_commas(tokens as usize));
    Ok(Some(format!("Today's sessions in this repository have used {spent} tokens, past the budget of {budget}.")))
}

fn at_stop(call: &Call<'_>) -> Result<Reply> {
    if call.event.continued || call.settings().economy {
        return Ok(Reply::default());
    }
    let session = call.summary()?;
    let mut reply = Reply::default();
    if let Some(finished) = session.feature.as_ref().filter(|feature| feature.is_finished())
        && call.session(|state| state.is_first_time(&finished.as_markdown()))?
    {
        reply.stop_requests.push(FEATURE_REQUEST.to_owned());
    }
    let last_edit_at = session.files.last().map(|(_, at)| *at);
    let editing_time = last_edit_at.zip(session.first_edit_at).map_or(0, |(last, first)| last.saturating_sub(first));
    if session.files.len() >= HANDOFF_FILES || editing_time >= HANDOFF_EDITING_TIME {
        let round = editing_time / HANDOFF_INTERVAL;
        reply.merge(stop::request(call, Builtin::Resume, round, vec![HANDOFF_REQUEST.to_owned()])?);
    }
    Ok(reply)
}
