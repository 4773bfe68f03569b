//! Shortens the warnings of pytest and npm, which say little in many lines. Each warning's own message stays.

use super::report::Report;
use crate::analysis::slim::failure_reports::matches_one_of;

const PYTEST_HEADING: &[&str] = &["===* warnings summary ===*"];
const PYTEST_LAST_LINE: &str = "-- Docs: ";
/// The lines in which npm traces how each package of a conflict came to be installed.
const NPM_CHAIN_LINES: &[&str] = &["npm warn", "npm warn   *", "npm warn node_modules/*"];
const NPM_CONFLICT: &str = "npm warn ERESOLVE ";
const DEPRECATION_PREFIXES: [&str; 3] = ["npm warn deprecated ", "npm WARN deprecated ", "WARN  deprecated "];
/// So few warnings of deprecated packages stay as they are.
const FEW_DEPRECATIONS: usize = 3;

pub(super) fn shorten(report: &mut Report) {
    shorten_pytest_summary(report);
    shorten_peer_conflicts(report);
    sum_up_deprecations(report);
}

/// Pytest gives each warning as the tests that met it, then `  PLACE: MESSAGE`, and then the line of source. Only the
/// middle part stays, without its indent, so that it is grouped like any other finding.
fn shorten_pytest_summary(report: &mut Report) {
    let Some(heading) = report.lines.iter().position(|line| matches_one_of(PYTEST_HEADING, &line.text)) else { return };
    let end = report.end_of_run(heading + 1, |line| !line.starts_with(PYTEST_LAST_LINE));
    if end == report.lines.len() {
        return;
    }
    for at in heading + 1..end {
        let line = report.text(at);
        let ends_warning = report.text(at + 1).is_empty();
        if line.is_empty() || !line.starts_with(' ') || (line.starts_with("    ") && ends_warning) {
            report.drop_silently(at..at + 1);
        } else if !report.text(at - 1).starts_with(' ') && report.lines[at - 1].is_left_out {
            report.lines[at].text = line.trim_start().to_owned();
        }
    }
    report.drop_silently(end..end + 1);
    report.remark("Warnings are shown without their tests and source lines.".to_owned());
}

/// Of a conflict that npm has overridden, keeps what it found and what was asked for.
fn shorten_peer_conflicts(report: &mut Report) {
    let Some(first) = report.lines.iter().position(|line| line.text.starts_with(NPM_CONFLICT)) else { return };
    for at in first + 1..report.lines.len() {
        let line = report.text(at);
        if report.is_ordinary(at) && (matches_one_of(NPM_CHAIN_LINES, line) || line.starts_with(NPM_CONFLICT)) {
            report.leave_out(at..at + 1, "dependency chain line");
        }
    }
}

/// Puts one line with the packages' names in the place of npm's warnings about them.
fn sum_up_deprecations(report: &mut Report) {
    let mut warnings = Vec::new();
    for (at, line) in report.lines.iter().enumerate() {
        if let Some(warning) = DEPRECATION_PREFIXES.iter().find_map(|prefix| line.text.trim().strip_prefix(prefix))
            && let Some((name, _version_and_advice)) =
                warning.split(' ').next().and_then(|package| package.rsplit_once('@'))
            && report.is_ordinary(at)
        {
            warnings.push((at, name.to_owned()));
        }
    }
    if warnings.len() <= FEW_DEPRECATIONS {
        return;
    }
    let mut names = Vec::new();
    for (at, name) in &warnings {
        report.leave_out(*at..at + 1, "deprecation notice");
        names.push(name.as_str());
    }
    names.sort_unstable();
    names.dedup();
    let (first, _) = warnings[0];
    report.lines[first].text = format!("Deprecated packages: {}", names.join(" "));
    report.lines[first].is_left_out = false;
}
