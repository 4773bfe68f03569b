//! Puts a compiler's or a linter's findings together, so that each message and each path is said as few times as can be.
//! Every message stays, with every place that it is about. `parse` reads the findings.

mod parse;

use indexmap::IndexMap;

use self::parse::{Finding, findings_in};
use super::report::Report;
use crate::analysis::slim::failure_reports::matches_one_of;

/// So few findings stay as they are, with their excerpts.
const FEW_FINDINGS: usize = 5;
/// The lines with which GCC leads up to a finding. The finding's own place says as much.
const INTRODUCTIONS: &[&str] =
    &["In file included from *", "from *:*", "*: In function *:", "*: In member function *:", "*: At global scope:"];
/// With `--pretty`, tsc ends with a table that counts the errors in each file.
const TSC_TABLE_HEADING: &str = "Errors  Files";

/// `folder` is taken off the start of each path.
pub(super) fn group(report: &mut Report, folder: &str) {
    let mut findings = findings_in(report);
    if findings.len() <= FEW_FINDINGS {
        return;
    }
    let folder = format!("{folder}/");
    for finding in &mut findings {
        report.drop_silently(finding.lines.clone());
        finding.file = finding.file.strip_prefix(&folder).unwrap_or(&finding.file).to_owned();
    }
    drop_surroundings(report);
    let first_line = &mut report.lines[findings[0].lines.start];
    first_line.text = grouped_text(&findings);
    first_line.is_left_out = false;
    report.remark("Findings are grouped by message, and the rest by file; none is left out.".to_owned());
}

fn drop_surroundings(report: &mut Report) {
    for at in 0..report.lines.len() {
        if report.is_ordinary(at) && matches_one_of(INTRODUCTIONS, report.text(at).trim_start()) {
            report.drop_silently(at..at + 1);
        } else if report.text(at) == TSC_TABLE_HEADING {
            report.drop_silently(at..report.end_of_run(at + 1, |row| row.starts_with(' ')));
        }
    }
}

/// Each message that comes several times, with its places below it. Then each file, with its other messages below it.
fn grouped_text(findings: &[Finding]) -> String {
    let mut by_message: IndexMap<&str, Vec<&Finding>> = IndexMap::new();
    for finding in findings {
        by_message.entry(&finding.message).or_default().push(finding);
    }
    let mut lines = Vec::new();
    let mut singles = Vec::new();
    for (message, alike) in by_message {
        if let [single] = alike[..] {
            singles.push(single);
        } else {
            lines.push(format!("{message}\n  at {}", places(&alike)));
        }
    }
    for (file, findings) in by_file(&singles) {
        lines.push(file.to_owned());
        lines.extend(findings.iter().map(|finding| format!(" {} {}", finding.position, finding.message)));
    }
    lines.join("\n")
}

/// Gives a text such as `src/a.ts:4:2,9:1 src/b.ts:7:3`.
fn places(findings: &[&Finding]) -> String {
    let mut places = Vec::new();
    for (file, findings) in by_file(findings) {
        let positions: Vec<_> = findings.iter().map(|finding| finding.position.as_str()).collect();
        places.push(format!("{file}:{}", positions.join(",")));
    }
    places.join(" ")
}

fn by_file<'a>(findings: &[&'a Finding]) -> IndexMap<&'a str, Vec<&'a Finding>> {
    let mut by_file: IndexMap<&str, Vec<&Finding>> = IndexMap::new();
    for finding in findings {
        by_file.entry(&finding.file).or_default().push(finding);
    }
    by_file
}
