//! Reads an approved plan, or a change to the model's to-do list, from the tool call that has just ended.
//!
//! The tools have Claude Code's names. Other hosts' to-do tools differ only in what they call a step's text.

use serde_json::Value;

use super::kept::kept_line;
use crate::project::checklist::ChecklistRow;
use crate::project::feature::{MAX_STEPS, Step};
use crate::protocol::codec::{first_text, items, text};
use crate::protocol::event::{Action, ToolCall};
use crate::runtime::call::Call;
use crate::state::journal::{Entry, TodoState};

const TEXT_KEYS: [&str; 4] = ["content", "description", "title", "step"];

pub(super) fn entry(call: &Call<'_>) -> Option<Entry> {
    let ToolCall { action: Action::Other { name }, input, output, .. } = call.event.tool.as_ref()? else { return None };
    // A subagent's list is about its own errand.
    if !call.event.agent_id.is_empty() {
        return None;
    }
    match name.as_str() {
        // The tool ends without an error only if the user has approved the plan.
        "ExitPlanMode" => plan(output["plan"].as_str().or(input["plan"].as_str())?),
        "TodoWrite" => {
            let steps: Vec<_> = items(&input["todos"]).iter().filter_map(step_of_todo).take(MAX_STEPS).collect();
            (!steps.is_empty()).then_some(Entry::Todos { steps })
        }
        "TaskCreate" => {
            Some(Entry::TodoAdded { id: text(&output["task"], "id"), text: kept_line(input["subject"].as_str()?) })
        }
        "TaskUpdate" => Some(Entry::TodoChanged { id: text(input, "taskId"), state: state_of(input.get("status")?) }),
        _ => None,
    }
}

fn step_of_todo(todo: &Value) -> Option<Step> {
    let text = kept_line(&first_text(todo, &TEXT_KEYS));
    let state = state_of(&todo["status"]);
    (!text.is_empty() && state != TodoState::Dropped).then_some(Step { text, is_done: state == TodoState::Done })
}

fn state_of(status: &Value) -> TodoState {
    match status.as_str() {
        Some("completed" | "done") => TodoState::Done,
        Some("cancelled" | "deleted") => TodoState::Dropped,
        _ => TodoState::Open,
    }
}

/// A plan's steps are its checkboxes, else its numbered items, else its bullets, else its subheadings.
fn plan(markdown: &str) -> Option<Entry> {
    let outside_code = markdown.split("```").step_by(2);
    let lines: Vec<&str> = outside_code.flat_map(str::lines).filter(|line| !line.trim().is_empty()).collect();
    let title = kept_line(lines.first()?.trim_start_matches(['#', ' ']));
    let readers: [fn(&str) -> Option<&str>; 4] = [checkbox, numbered_item, bullet, subheading];
    let mut lists = readers.iter().map(|read| lines.iter().filter_map(|line| read(line)).collect::<Vec<_>>());
    let texts = lists.find(|texts| !texts.is_empty()).unwrap_or_else(|| vec![&title]);
    let steps = texts.iter().take(MAX_STEPS).map(|text| Step { text: kept_line(text), is_done: false }).collect();
    Some(Entry::Plan { title, steps })
}

fn checkbox(line: &str) -> Option<&str> {
    ChecklistRow::parse(line).map(|row| row.text)
}

fn numbered_item(line: &str) -> Option<&str> {
    let (number, text) = line.trim_start_matches('#').trim_start().split_once(['.', ')'])?;
    (number.parse::<u8>().is_ok() && text.starts_with(' ') && !line.starts_with("  ")).then_some(text)
}

fn bullet(line: &str) -> Option<&str> {
    line.strip_prefix("- ").or(line.strip_prefix("* "))
}

fn subheading(line: &str) -> Option<&str> {
    line.strip_prefix("##").map(|rest| rest.trim_start_matches('#'))
}
