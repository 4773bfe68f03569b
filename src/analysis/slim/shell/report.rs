//! A command's output while it is being shortened.

use std::collections::BTreeMap;
use std::ops::Range;

use crate::analysis::slim::failure_reports::mark_failures;
use crate::analysis::slim::slimmed::HEADER_START;
use crate::analysis::slim::terminal::shown_lines;
use crate::base::words::count;

/// One line of the output.
pub(super) struct Line {
    /// A step may put a text of several lines here.
    pub(super) text: String,
    /// Whether the line is in a test runner's report of a failure.
    pub(super) is_in_failure: bool,
    pub(super) is_left_out: bool,
}

/// The lines keep their numbers from step to step. One that goes is only marked.
pub(super) struct Report {
    pub(super) lines: Vec<Line>,
    /// How many of each kind of thing are left out, by a noun such as `passed test`.
    omissions: BTreeMap<&'static str, usize>,
    /// The sentences that say how to read what a step has rewritten.
    remarks: Vec<String>,
}

impl Report {
    pub(super) fn new(output: &str) -> Self {
        let texts = shown_lines(output);
        let marks = mark_failures(&texts);
        let lines = texts.into_iter().zip(marks);
        Self {
            lines: lines.map(|(text, is_in_failure)| Line { text, is_in_failure, is_left_out: false }).collect(),
            omissions: BTreeMap::new(),
            remarks: Vec::new(),
        }
    }

    /// The text of the line at `at`, which is empty past the end.
    pub(super) fn text(&self, at: usize) -> &str {
        self.lines.get(at).map_or("", |line| &line.text)
    }

    /// Whether the line at `at` is still there, and is no part of a failure's report.
    pub(super) fn is_ordinary(&self, at: usize) -> bool {
        self.lines.get(at).is_some_and(|line| !line.is_left_out && !line.is_in_failure)
    }

    /// The number of the first line from `start` on whose text does not pass `belongs`.
    pub(super) fn end_of_run(&self, start: usize, belongs: impl Fn(&str) -> bool) -> usize {
        let rest = self.lines.get(start..).unwrap_or(&[]);
        start + rest.iter().take_while(|line| belongs(&line.text)).count()
    }

    /// Leaves out lines that together are one `noun`.
    pub(super) fn leave_out(&mut self, lines: Range<usize>, noun: &'static str) {
        self.drop_silently(lines);
        *self.omissions.entry(noun).or_default() += 1;
    }

    /// Leaves out lines that say nothing, or whose content stands elsewhere.
    pub(super) fn drop_silently(&mut self, lines: Range<usize>) {
        let end = lines.end.min(self.lines.len());
        for line in &mut self.lines[lines.start..end] {
            line.is_left_out = true;
        }
    }

    pub(super) fn remark(&mut self, sentence: String) {
        if !self.remarks.contains(&sentence) {
            self.remarks.push(sentence);
        }
    }

    /// The header, and the lines that remain. Outside a failure's report, blank lines go too.
    pub(super) fn into_text(self) -> String {
        let mut sentences = self.remarks;
        if !self.omissions.is_empty() {
            let counts: Vec<_> = self.omissions.iter().map(|(noun, number)| count(*number, noun)).collect();
            sentences.insert(0, format!("Left out: {}.", counts.join(", ")));
        }
        let mut text =
            if sentences.is_empty() { String::new() } else { format!("{HEADER_START} {}]\n", sentences.join(" ")) };
        for line in self.lines.iter().filter(|line| !line.is_left_out) {
            let is_blank = line.text.trim().is_empty();
            if !is_blank || (line.is_in_failure && !text.ends_with("\n\n")) {
                text += &line.text;
                text.push('\n');
            }
        }
        text
    }
}
