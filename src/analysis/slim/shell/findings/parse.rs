//! Reads the errors and warnings that compilers and linters print with a file and a position.

use std::ops::Range;

use crate::analysis::slim::shell::frames::{is_library_place, is_numbered_source_line};
use crate::analysis::slim::shell::report::Report;

/// One error or warning.
pub(super) struct Finding {
    pub(super) file: String,
    /// The line, and perhaps the column, as in `12:5`.
    pub(super) position: String,
    /// The severity, the text and the rule, and then a line for each detail.
    pub(super) message: String,
    /// The lines of the output that it takes.
    pub(super) lines: Range<usize>,
}

/// All the findings outside the reports of failed tests, in their order.
pub(super) fn findings_in(report: &Report) -> Vec<Finding> {
    let mut findings = Vec::new();
    let mut at = 0;
    while at < report.lines.len() {
        let mut found = Vec::new();
        if report.is_ordinary(at) {
            found = eslint_table(report, at);
            found.extend(one_line_finding(report, at));
        }
        at = found.last().map_or(at + 1, |last| last.lines.end);
        findings.extend(found);
    }
    findings
}

/// A line that starts with a place: `a.c:1:2: TEXT`, `a.py:1: TEXT`, `a.ts(1,2): TEXT` or `a.ts:1:2 - TEXT`.
struct PlacedLine<'a> {
    file: &'a str,
    position: String,
    text: &'a str,
}

impl<'a> PlacedLine<'a> {
    fn parse(line: &'a str) -> Option<Self> {
        let (place, text) = line.split_once(' ')?;
        let text = text.strip_prefix("- ").unwrap_or(text).trim_start();
        let (file, position) = match place.strip_suffix("):") {
            Some(place) => place.rsplit_once('(')?,
            None => place.trim_end_matches(':').split_once(':')?,
        };
        let is_position = position.split([':', ',']).all(|number| number.parse::<u32>().is_ok());
        // A time such as `12:30:00` names no file.
        let is_file = file.contains('.') && file.contains(char::is_alphabetic) && !file.starts_with('\t');
        (is_position && is_file).then(|| Self { file, position: position.replace(',', ":"), text })
    }
}

/// The finding that starts at `at`, with its details and notes. Its excerpts of source are passed over.
fn one_line_finding(report: &Report, at: usize) -> Option<Finding> {
    let PlacedLine { file, position, text } = PlacedLine::parse(report.text(at))?;
    let mut finding = Finding { file: file.to_owned(), position, message: text.to_owned(), lines: at..at + 1 };
    while report.is_ordinary(finding.lines.end) {
        let next = finding.lines.end;
        let line = report.text(next);
        if let Some(note) = PlacedLine::parse(line).filter(|placed| placed.text.starts_with("note:")) {
            add_note(&mut finding, &note, line);
        } else if is_underline(report.text(next + 1)) {
            finding.lines.end += 1;
        } else if line.starts_with("  ") && !is_numbered_source_line(line) && !line.trim_start().starts_with("from ") {
            finding.message += &format!("\n  {}", line.trim());
        } else if !is_numbered_source_line(line) && !is_blank_inside_finding(report, next) {
            break;
        }
        finding.lines.end += 1;
    }
    Some(finding)
}

/// A note at the finding's own place is told without it, so that like findings elsewhere have the same message.
fn add_note(finding: &mut Finding, note: &PlacedLine<'_>, line: &str) {
    if note.file == finding.file && note.position == finding.position {
        finding.message += &format!("\n  {}", note.text);
    } else if !is_library_place(note.file) {
        finding.message += &format!("\n  {line}");
    }
}

/// With `--pretty`, tsc puts such a line below each line of source.
fn is_underline(line: &str) -> bool {
    line.contains('~') && line.chars().all(|c| c == '~' || c == ' ')
}

/// With `--pretty`, tsc sets the parts of one finding apart by blank lines.
fn is_blank_inside_finding(report: &Report, at: usize) -> bool {
    let leads_to_excerpt = is_underline(report.text(at + 2));
    let leads_to_related_place = report.text(at + 1).starts_with("  ") && is_underline(report.text(at + 3));
    report.text(at).is_empty() && (leads_to_excerpt || leads_to_related_place)
}

/// ESLint prints a file's path, and then a row such as `  3:15  warning  TEXT  RULE` for each finding in that file.
fn eslint_table(report: &Report, heading: usize) -> Vec<Finding> {
    let file = report.text(heading);
    let mut findings: Vec<Finding> = Vec::new();
    if file.is_empty() || file.starts_with(' ') || eslint_row(report.text(heading + 1)).is_none() {
        return findings;
    }
    for at in heading + 1..report.end_of_run(heading + 1, |line| !line.is_empty()) {
        let line = report.text(at);
        if let Some((position, message)) = eslint_row(line) {
            let start = if findings.is_empty() { heading } else { at };
            findings.push(Finding {
                file: file.to_owned(),
                position: position.to_owned(),
                message,
                lines: start..at + 1,
            });
        } else if let Some(last) = findings.last_mut() {
            // A message may have several lines.
            last.message += &format!("\n  {}", without_padding(line));
            last.lines.end = at + 1;
        }
    }
    findings
}

/// The position and the message in a row of ESLint's.
fn eslint_row(line: &str) -> Option<(&str, String)> {
    let (position, rest) = line.strip_prefix("  ")?.trim_start().split_once("  ")?;
    let is_position = position.contains(':') && position.split(':').all(|number| number.parse::<u32>().is_ok());
    let has_severity = rest.trim_start().starts_with("error ") || rest.trim_start().starts_with("warning ");
    (is_position && has_severity).then(|| (position, without_padding(rest)))
}

fn without_padding(row: &str) -> String {
    Vec::from_iter(row.split("  ").map(str::trim).filter(|cell| !cell.is_empty())).join("  ")
}
