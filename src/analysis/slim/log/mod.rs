//! Slims build and test output: every kind of error once, with its count and the top of its stack.
//! Lines are of one kind if they differ only in their counts, durations and ids.
//!
//! `detect` tells a log from other text, `line` says what one line is, and `traceback` reads Python's stacks. This
//! module chooses and writes the lines.

mod detect;
pub(super) mod line;
mod traceback;

use std::collections::{HashMap, HashSet};

use self::line::Severity;
use super::cut::cut;
use super::failure_reports::mark_failures;
use super::slimmed::HEADER_START;
use super::terminal::shown_lines;
use crate::base::words::count;

/// How many lines are always shown from the start of a log.
const HEAD_LINES: usize = 3;
/// How many are always shown from its end.
const TAIL_LINES: usize = 8;
/// How many lines of detail are shown below an error.
const DETAIL_LINES: usize = 6;
const MAX_WARNING_KINDS: usize = 30;
const MAX_ASSERTION_LINES: usize = 400;
const MAX_LINE_BYTES: usize = 1000;

/// Gives the excerpt of a log, and `None` for any other text.
pub(super) fn slim(text: &str) -> Option<String> {
    let shown = shown_lines(text);
    let lines: Vec<_> = shown.iter().map(String::as_str).collect();
    if !detect::is_log(&lines) {
        return None;
    }
    let mut counts = Selection::of(&lines).counts;
    for at in traceback::lines_to_keep(&lines).into_iter().chain(lines_of_failed_assertions(&lines)) {
        counts[at] = counts[at].max(1);
    }
    Some(excerpt(&lines, &counts))
}

/// The lines with the expected and actual values of failed tests. These differ from one failure to the next only in
/// their numbers, so they must not be taken for repeats.
fn lines_of_failed_assertions(lines: &[&str]) -> Vec<usize> {
    let is_in_failure = mark_failures(lines);
    let mut seen = HashSet::new();
    let mut chosen = Vec::new();
    // A diff follows the line that announces it, and may have blank and unchanged lines in it.
    let mut is_in_diff = false;
    for (at, line) in lines.iter().enumerate() {
        let states_values = line::states_values(line);
        is_in_diff = states_values
            || (is_in_diff && (line.is_empty() || line.starts_with([' ', '\t', '+', '-', '<', '>', '@'])));
        let is_report = is_in_failure[at] && !detect::has_level(line);
        let is_detail = (is_in_diff || is_report) && !line::is_stack_frame(line);
        if is_detail && (is_in_failure[at] || !states_values || seen.insert(*line)) {
            chosen.push(at);
        }
    }
    chosen.truncate(MAX_ASSERTION_LINES);
    chosen
}

/// The choice of the lines that matter, made in one pass from the top.
#[derive(Default)]
struct Selection {
    /// For each line, how many lines it stands for. It is 0 for a line that is not chosen.
    counts: Vec<usize>,
    /// The index of the first line of each kind of error or warning.
    first_of_kind: HashMap<String, usize>,
    warning_kinds: usize,
    /// How many more lines of detail the latest error may show.
    details_left: usize,
    /// Whether the latest error has yet to show a stack frame. The first frame is shown even past `DETAIL_LINES`.
    awaits_frame: bool,
}

impl Selection {
    fn of(lines: &[&str]) -> Self {
        let mut selection = Self { counts: vec![0; lines.len()], ..Self::default() };
        for (at, line) in lines.iter().enumerate() {
            if line.trim().is_empty() {
                continue;
            }
            // An error that ends in a colon goes on in the next line, even if that is not indented.
            let follows_new_error = selection.details_left == DETAIL_LINES;
            let continues_error = follows_new_error && lines[at - 1].ends_with(':');
            if let Some(severity) = line::severity(line) {
                selection.add_problem(at, line, severity);
            } else if continues_error || line::is_detail(line) {
                selection.add_detail(at, line);
            } else {
                selection.end_details();
            }
        }
        selection
    }

    /// Counts an error or a warning under the first line of its kind.
    fn add_problem(&mut self, at: usize, line: &str, severity: Severity) {
        let kind = line::kind(line);
        if let Some(&first) = self.first_of_kind.get(&kind) {
            self.counts[first] += 1;
            self.end_details();
            return;
        }
        match severity {
            Severity::Error => {
                self.details_left = DETAIL_LINES;
                self.awaits_frame = true;
            }
            Severity::Warning if self.warning_kinds == MAX_WARNING_KINDS => return,
            Severity::Warning => {
                self.warning_kinds += 1;
                self.end_details();
            }
        }
        self.first_of_kind.insert(kind, at);
        self.counts[at] = 1;
    }

    /// Chooses a line of detail if the latest error still has room for it.
    fn add_detail(&mut self, at: usize, line: &str) {
        let is_first_frame = self.awaits_frame && line::is_stack_frame(line);
        if self.details_left > 0 || is_first_frame {
            self.counts[at] = 1;
            self.details_left = self.details_left.saturating_sub(1);
        }
        if is_first_frame {
            self.awaits_frame = false;
        }
    }

    fn end_details(&mut self) {
        self.details_left = 0;
        self.awaits_frame = false;
    }
}

/// Writes the chosen lines and both ends of the log, and says how many lines each gap holds.
/// `counts` has, for each line, the number of lines that it stands for, or 0 if it was not chosen.
fn excerpt(lines: &[&str], counts: &[usize]) -> String {
    let mut out = format!(
        "{HEADER_START} a log of {} lines. Each kind of error is shown once; [×N] counts its repeats]\n",
        lines.len()
    );
    let mut omitted = 0;
    for (at, (line, &repeats)) in lines.iter().zip(counts).enumerate() {
        let is_at_either_end = at < HEAD_LINES || at + TAIL_LINES >= lines.len();
        let is_blank_after_shown = omitted == 0 && line.trim().is_empty();
        let is_shown = repeats > 0 || is_at_either_end || is_blank_after_shown;
        if !is_shown {
            omitted += 1;
            continue;
        }
        if omitted > 0 {
            out += &format!("[{} omitted]\n", count(omitted, "line"));
            omitted = 0;
        }
        out += &cut(line, MAX_LINE_BYTES);
        if repeats > 1 {
            out += &format!(" [×{repeats}]");
        }
        out.push('\n');
    }
    out
}
