//! The record of a session: what the host sent to the model, and what it printed.

use serde_json::Value;

use super::json::all_text;

/// All that could be seen of one session.
#[derive(Debug, Default)]
pub(crate) struct Transcript {
    /// The requests that the main agent sent to the model.
    pub(crate) main: Vec<Value>,
    /// The requests that subagents sent.
    pub(crate) subagent: Vec<Value>,
    /// The host's stdout, followed by its stderr.
    pub(crate) output: String,
}

impl Transcript {
    /// The text of the main agent's last request, which holds the whole conversation.
    pub(crate) fn main_text(&self) -> String {
        self.main.last().map(all_text).unwrap_or_default()
    }

    /// The text of the last request of a subagent.
    pub(crate) fn subagent_text(&self) -> String {
        self.subagent.last().map(all_text).unwrap_or_default()
    }

    /// The text of the first request: what the model reads before it has done anything.
    pub(crate) fn opening_text(&self) -> String {
        self.main.first().map(all_text).unwrap_or_default()
    }

    /// Approximates the result of the model's first tool call: the longest line that is new in the second request.
    /// It is empty if there was no second request.
    pub(crate) fn first_tool_result(&self) -> String {
        let before_call = self.opening_text();
        let after_call = self.main.get(1).map(all_text).unwrap_or_default();
        let new_lines = after_call.lines().filter(|line| !before_call.contains(line));
        new_lines.max_by_key(|line| line.len()).unwrap_or("").to_owned()
    }
}
