//! `reader-compression`: shows the person how much was saved by shortening the results that a subagent read.
//!
//! The person does not see a subagent's context. So the plugin's subagents repeat the figures of the saving in a
//! `compression:` line of their answer, and this hook turns that line into a note.

use std::fs;

use regex_lite::Regex;
use serde_json::Value;

use crate::protocol::codec::output_text;
use crate::protocol::event::{Action, Event, NOTIFICATION, ToolCall};
use crate::protocol::reply::Reply;
use crate::runtime::call::Call;

/// Matches the summary of the `mcp-slim` hook, or the statistics of `fnd-hook slim`, and nothing around them.
const FIGURE: &str = concat!(
    r"^(?:fnd-mcp-slim: (?:compressed|stub) [\d,]+ B → [\d,]+ B \(−[\d.]+%\)",
    r"|slim: \d+ → \d+ bytes \([\d.]+% reduction\))$",
);
const MAX_FIGURES_BYTES: usize = 400;

pub(super) fn run(call: &Call<'_>) -> Reply {
    let Some(Answer { agent: subagent, text }) = answer_in(call.event) else { return Reply::default() };
    let main_agent_gets_the_answer = call.event.agent.is_empty();
    if !main_agent_gets_the_answer || !call.policy.agents.contains_key(&subagent) {
        return Reply::default();
    }
    match compression_field(&text) {
        Some(figures) if is_only_figures(figures) => Reply::note(format!("{subagent} → {figures}")),
        _ => Reply::default(),
    }
}

/// What a subagent gave back.
struct Answer {
    /// The subagent's name.
    agent: String,
    text: String,
}

/// An answer comes as the result of the tool that started the agent, or from a background agent as a prompt.
fn answer_in(event: &Event) -> Option<Answer> {
    match &event.tool {
        Some(ToolCall { action: Action::Spawn { agent, .. }, output, .. }) => {
            Some(Answer { agent: agent.clone(), text: output_text(output) })
        }
        Some(_) => None,
        None => background_answer(&event.text, &event.transcript),
    }
}

/// Reads the answer in the host's notice that a background agent has finished.
fn background_answer(prompt: &str, transcript: &str) -> Option<Answer> {
    let (_, from_id) = prompt.strip_prefix(NOTIFICATION)?.split_once("<task-id>")?;
    let (task_id, _) = from_id.split_once('<')?;
    let agent = recorded_agent(task_id, transcript)?;
    let (_, from_result) = from_id.split_once("<result>")?;
    let (text, _) = from_result.rsplit_once("</result>")?;
    Some(Answer { agent, text: text.to_owned() })
}

/// The name of a task's agent. Anyone can type the notice, so the name comes from the host's own record.
fn recorded_agent(task_id: &str, transcript: &str) -> Option<String> {
    if !task_id.bytes().all(|byte| byte.is_ascii_alphanumeric()) {
        return None;
    }
    let session_folder = transcript.strip_suffix(".jsonl")?;
    let bytes = fs::read(format!("{session_folder}/subagents/agent-{task_id}.meta.json")).ok()?;
    let record: Value = serde_json::from_slice(&bytes).ok()?;
    record["agentType"].as_str().map(str::to_owned)
}

/// The value of an answer's last `compression:` line, without quotes.
fn compression_field(answer: &str) -> Option<&str> {
    let mut lines = answer.lines().rev().map(|line| line.trim().trim_start_matches("- "));
    let value = lines.find_map(|line| line.strip_prefix("compression:"))?;
    Some(value.trim().trim_matches(['"', '`']))
}

/// An answer may quote untrusted tickets and pages. So a text is shown only if all of it is figures in our own format.
fn is_only_figures(text: &str) -> bool {
    if text.len() > MAX_FIGURES_BYTES {
        return false;
    }
    Regex::new(FIGURE).is_ok_and(|figure| text.split("; ").all(|part| figure.is_match(part)))
}
