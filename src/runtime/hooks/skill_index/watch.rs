//! Watches the current work item, such as a ticket, by running the plugin's command now and then before a tool call.
//!
//! The model is told when the item changes. Once the item is cancelled, tool calls are refused until the user speaks.

use anyhow::Result;

use super::command;
use super::record::with_record;
use crate::base::time;
use crate::protocol::policy::SkillIndex;
use crate::protocol::reply::Reply;
use crate::runtime::call::Call;
use crate::state::records::{Item, SkillIndexRecord};

const CANCELLED_STATES: [&str; 2] = ["cancelled", "canceled"];
const MAX_ID_CHARACTERS: usize = 100;

/// `index` holds the plugin's settings for the `skill-index` hook, of which the watch is an optional part.
pub(super) fn before_tool(call: &Call<'_>, index: &SkillIndex) -> Result<Reply> {
    let Some(watch) = &index.watch else { return Ok(Reply::default()) };
    match with_record(call, |record| next_step(record, watch.seconds))? {
        Step::Refuse(reason) => Ok(Reply::deny(reason)),
        Step::Wait => Ok(Reply::default()),
        Step::RunCommand => match command::run_for_json(call, &watch.command) {
            Ok(item) => with_record(call, |record| update_item(record, item)),
            Err(cause) => command::report_failure_once(call, "work item watch", &cause),
        },
    }
}

/// What the watch does at one tool call.
pub(in crate::runtime::hooks) enum Step {
    /// The item was cancelled, and the user has not spoken since.
    Refuse(String),
    /// The command has run too recently.
    Wait,
    RunCommand,
}

/// Chooses the step. A run's time is noted at once, so that a parallel call does not start another.
pub(in crate::runtime::hooks) fn next_step(record: &mut SkillIndexRecord, interval_seconds: u64) -> Step {
    if let Some(reason) = &record.halt {
        return Step::Refuse(reason.clone());
    }
    let now = time::now();
    if now.abs_diff(record.watched_at) < interval_seconds {
        return Step::Wait;
    }
    record.watched_at = now;
    Step::RunCommand
}

/// Stores the item that the command reported, and replies if it was cancelled or has changed.
fn update_item(record: &mut SkillIndexRecord, reported: Option<Item>) -> Reply {
    let previous = record.item.take();
    record.item.clone_from(&reported);
    if reported == previous {
        return Reply::default();
    }
    let Some(item) = reported else { return Reply::default() };

    let id: String = item.id.escape_debug().take(MAX_ID_CHARACTERS).collect();
    if CANCELLED_STATES.contains(&item.state.to_lowercase().as_str()) {
        let reason = format!(
            "The work item {id} was cancelled. Stop, tell the user where things stand, and wait for their answer."
        );
        record.halt = Some(reason.clone());
        Reply::deny(reason)
    } else if previous.is_some_and(|previous| previous.id == item.id) {
        Reply::context(format!("The work item {id} has changed. Read it again before you go on."))
    } else {
        Reply::default()
    }
}
