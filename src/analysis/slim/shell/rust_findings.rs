//! Shortens the errors and warnings that rustc, Clippy and Ruff print as a headline, a place after `-->`, and an excerpt.
//!
//! Two errors with one headline may differ in their excerpts, as in the types that were expected. So every error stays.

use std::collections::HashMap;
use std::ops::Range;

use super::report::Report;

/// In a run of tests, a warning keeps only its headline and places. Elsewhere the first of its kind stays whole.
pub(super) fn group(report: &mut Report, has_run_tests: bool) {
    let mut first_by_headline: HashMap<String, usize> = HashMap::new();
    let mut at = 0;
    while at < report.lines.len() {
        let Some(place) = place_of_finding(report, at).map(str::to_owned) else {
            at += 1;
            continue;
        };
        let excerpt = at + 2..report.end_of_run(at + 2, is_part_of_excerpt);
        let headline = report.text(at).to_owned();
        let place_line = at + 1;
        if headline.starts_with("error") {
            drop_empty_gutters(report, excerpt.clone());
        } else if let Some(&first_place_line) = first_by_headline.get(&headline) {
            report.lines[first_place_line].text += &format!(", {place}");
            report.leave_out(at..excerpt.end, "source excerpt");
        } else {
            first_by_headline.insert(headline, place_line);
            if has_run_tests {
                report.leave_out(excerpt.clone(), "source excerpt");
            } else {
                drop_empty_gutters(report, excerpt.clone());
            }
        }
        at = excerpt.end;
    }
}

fn place_of_finding(report: &Report, headline: usize) -> Option<&str> {
    let is_headline = report.is_ordinary(headline) && report.text(headline).starts_with(char::is_alphabetic);
    let is_part_of_another = report.text(headline).starts_with("note: ") || report.text(headline).starts_with("help: ");
    if !is_headline || is_part_of_another {
        return None;
    }
    report.text(headline + 1).trim_start().strip_prefix("--> ")
}

/// A finding ends at a blank line. Its excerpt is indented or numbered, apart from its notes and its marks for a gap.
fn is_part_of_excerpt(line: &str) -> bool {
    line.starts_with(|c: char| c == ' ' || c == '.' || c.is_ascii_digit())
        || line.starts_with("note: ")
        || line.starts_with("help: ")
}

fn drop_empty_gutters(report: &mut Report, excerpt: Range<usize>) {
    for at in excerpt {
        if report.text(at).trim() == "|" {
            report.drop_silently(at..at + 1);
        }
    }
}
