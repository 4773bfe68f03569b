//! `work-item`: halts the agent when the ticket that it works on is closed or changed, until the user has spoken.
//!
//! `fnd-tools work-item` finds the ticket from the branch, or takes the one that a command of the agent's has named. If
//! it gives no answer, nothing is halted.

use anyhow::Result;

use super::skill_index::{Step, next_step, report_failure_once};
use super::stop;
use crate::analysis::shell::Command;
use crate::base::text::on_one_line;
use crate::project::tickets::ticket_keys;
use crate::protocol::event::{Action, Phase};
use crate::protocol::reply::Reply;
use crate::runtime::call::Call;
use crate::runtime::tools_program;
use crate::state::records::{Item, WorkItemRecord};

const MAX_ID_CHARACTERS: usize = 100;
const OPEN: &str = "open";

pub(super) fn run(call: &Call<'_>) -> Result<Reply> {
    let outcome = match call.event.phase {
        Phase::SessionStart => at_start(call),
        Phase::BeforeTool => before_tool(call),
        _ if call.event.is_notification() || call.event.text.starts_with(stop::OPENING) => Ok(Reply::default()),
        _ => call.session(|session| session.work_item.watch.halt = None).map(|()| Reply::default()),
    };
    outcome.or_else(|cause| report_failure_once(call, "work item", &cause))
}

fn at_start(call: &Call<'_>) -> Result<Reply> {
    let Some(item) = look_up(call)? else { return Ok(Reply::note("Work item: the branch names none.")) };
    let status = format!("Work item: {} in {}, which is {}.", shown_id(&item), item.source, item.state);
    // An item that is closed already is left for the first tool call to find, which it then halts.
    if item.state == OPEN {
        call.session(|session| session.work_item.watch.item = Some(item))?;
    }
    Ok(Reply::note(status))
}

fn before_tool(call: &Call<'_>) -> Result<Reply> {
    let interval = call.switches.number("FND_WORK_ITEM_SECONDS");
    let commands = call.script().and_then(Result::ok).map(|script| script.commands.as_slice()).unwrap_or_default();
    let step = call.session(|session| {
        let record = &mut session.work_item;
        // The agent also looks at other tickets, so only the first that it names is taken for its own.
        if record.named.is_none()
            && let Some(id) = commands.iter().find_map(item_named_by)
        {
            record.named = Some(id);
            record.watch.watched_at = 0;
        }
        next_step(&mut record.watch, interval)
    })?;
    let reply = match step {
        Step::Refuse(reason) => return Ok(Reply::deny(reason)),
        Step::Wait => Reply::default(),
        Step::RunCommand => {
            let item = look_up(call)?;
            call.session(|session| compare(&mut session.work_item, item))?
        }
    };
    if changes_item_itself(call, commands) {
        call.session(|session| session.work_item.expects_change = true)?;
    }
    Ok(reply)
}

fn look_up(call: &Call<'_>) -> Result<Option<Item>> {
    let named = call.session(|session| session.work_item.named.clone())?;
    let flag = named.map(|id| format!("--named={id}"));
    let arguments: Vec<_> = ["work-item", "--json"].into_iter().chain(flag.as_deref()).collect();
    let report = tools_program::ask(call, &arguments)?;
    Ok(serde_json::from_value::<Item>(report).ok().filter(|item| !item.id.is_empty()))
}

/// Stores the item as it is now, and halts if it has been closed or changed since the last look.
fn compare(record: &mut WorkItemRecord, now: Option<Item>) -> Reply {
    let before = std::mem::replace(&mut record.watch.item, now.clone());
    let Some(item) = now.filter(|item| Some(item) != before.as_ref()) else { return Reply::default() };
    if std::mem::take(&mut record.expects_change) {
        return Reply::default();
    }
    let what_happened = if item.state != OPEN {
        format!("is {}", item.state)
    } else if before.is_some_and(|before| before.id == item.id) {
        "has changed".to_owned()
    } else {
        return Reply::default();
    };
    let id = shown_id(&item);
    let reason = format!(
        "The work item {id} {what_happened}. Stop, tell the user where things stand, and wait for their answer."
    );
    record.watch.halt = Some(reason.clone());
    Reply::deny(reason)
}

/// The item that a command takes up, as `gh issue develop 12` and `fnd-tools task open SHOP-4` do.
fn item_named_by(command: &Command) -> Option<String> {
    let words: Vec<&str> = command.words.iter().map(String::as_str).collect();
    let id = words.windows(3).find_map(|three| match three {
        ["issue", "view" | "develop", id] | ["task", "open", id] => Some(id.trim_start_matches('#')),
        _ => None,
    })?;
    let is_id = id.parse::<u64>().is_ok() || ticket_keys(id).any(|(_, key)| key == id);
    is_id.then(|| id.to_owned())
}

/// Whether the agent itself is about to close or edit a ticket, which is then no news.
fn changes_item_itself(call: &Call<'_>, commands: &[Command]) -> bool {
    let edits_issue = |command: &Command| {
        command.words.windows(2).any(|two| two[0] == "issue" && ["close", "edit"].contains(&&*two[1]))
    };
    let edits_task_file =
        call.touched_files().iter().any(|file| file.path.ancestors().any(|folder| folder.ends_with(".handoff/tasks")));
    let writes_to_jira = matches!(call.action(), Some(Action::Mcp { tool, .. }) if ["editJiraIssue", "transitionJiraIssue"].contains(&&**tool));
    commands.iter().any(edits_issue) || edits_task_file || writes_to_jira
}

fn shown_id(item: &Item) -> String {
    on_one_line(&item.id, MAX_ID_CHARACTERS)
}
