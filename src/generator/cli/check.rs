//! `fnd-gen check`: reports how the disk differs from a fresh build, and writes nothing.
//! `build` and `bump` print their changes with the same functions.

use std::fs;

use anyhow::Result;
use clap::Args;
use similar::TextDiff;

use super::print::{BAD, BOLD, GOOD, count, out};
use super::report::{self, Access, Compared};
use super::{Options, Status, diagnostics};
use crate::generator::diagnostic::Diagnostic;
use crate::generator::release::unreleased_changes;
use crate::generator::tree::{Change, ChangeKind, File};

/// Larger files get no diff, whose time grows with the square of the lines that differ.
const MAX_DIFF_BYTES: usize = 1024 * 1024;

#[derive(Args)]
pub(super) struct Check {
    /// Also fail if a plugin differs from its release tag and still has that release's version
    #[arg(long)]
    release: bool,
}

pub(super) fn run(check: &Check, options: &Options) -> Result<Status> {
    let Some(mut compared) = report::compare(options, Access::Check)? else { return Ok(Status::Finding) };
    if check.release {
        check_releases(&mut compared, options)?;
    }
    let stale_list = compared.changes.stale_list();
    let drift: Vec<_> = compared.changes.files.iter().chain(&stale_list).collect();
    let is_fine = drift.is_empty() && !compared.plan.diagnostics.iter().any(fails_check);

    if options.json {
        out!("{:#}", compared.json(is_fine, &drift));
    } else if !drift.is_empty() {
        print_drift(&compared, &drift, options);
    } else if is_fine && !options.quiet {
        out!("{} is up to date", compared.project.shown(&compared.project.out));
    }
    compared.leave();
    Ok(if is_fine { Status::Fine } else { Status::Finding })
}

/// Adds the findings of `--release` to the plan's, which have been printed already.
fn check_releases(compared: &mut Compared, options: &Options) -> Result<()> {
    let mut findings = unreleased_changes(&compared.project, &compared.plan, &compared.hosts)?;
    findings.sort();
    if !options.json {
        diagnostics::print(&findings, options);
    }
    compared.plan.diagnostics.extend(findings);
    Ok(())
}

/// Whether a diagnostic makes `check` fail. Besides errors, a stale version in the source's catalog does:
/// a build leaves that file alone, so it shows as a warning and not as drift.
fn fails_check(diagnostic: &Diagnostic) -> bool {
    diagnostic.is_error() || diagnostic.code == "stamp"
}

/// Prints each file that differs, and then the command that brings them up to date.
fn print_drift(compared: &Compared, drift: &[&Change], options: &Options) {
    let build_command = options.command_line("build");
    for change in drift {
        print_change(compared, change);
        if !options.quiet {
            print_diff(compared, change);
        }
        if options.annotates() {
            let message = format!("{}: run `{build_command}`", change.kind.word());
            diagnostics::annotate("error", "drift", &compared.project.shown(&change.path), None, &message);
        }
    }
    let verb = if drift.len() == 1 { "differs" } else { "differ" };
    out!("{} {verb}; run `{build_command}`", count(drift.len(), "file"));
}

/// Prints one line with the kind of the change and its file.
pub(super) fn print_change(compared: &Compared, change: &Change) {
    let detail = match (change.kind, &change.wanted) {
        (ChangeKind::Mode, Some(file)) if file.executable => " (should be executable)",
        (ChangeKind::Mode, _) => " (should not be executable)",
        _ => "",
    };
    out!("{} {}{detail}", BOLD.paint(change.kind.word()), compared.project.shown(&change.path));
}

/// Prints the diff of a change to a file's content, or why there is none. Other changes print nothing.
pub(super) fn print_diff(compared: &Compared, change: &Change) {
    if !matches!(change.kind, ChangeKind::Changed | ChangeKind::Stamp) {
        return;
    }
    let Some(wanted) = &change.wanted else { return };
    let Some((old, new)) = old_and_new_text(change, wanted) else {
        out!("  (no diff: not a text file of up to 1 MB)");
        return;
    };
    if old.replace("\r\n", "\n") == new.replace("\r\n", "\n") {
        out!("  (only line ends differ; keep git from converting them with `* -text` in .gitattributes)");
        return;
    }
    let name = compared.project.shown(&change.path);
    let diff = TextDiff::from_lines(old.as_str(), new)
        .unified_diff()
        .header(&format!("a/{name}"), &format!("b/{name}"))
        .to_string();
    let lines: Vec<_> = diff.lines().map(paint_diff_line).collect();
    out!("{}", lines.join("\n"));
}

/// Returns the text on disk and the wanted one, if both are text and small enough to compare.
fn old_and_new_text<'a>(change: &Change, wanted: &'a File) -> Option<(String, &'a str)> {
    let on_disk = change.path.symlink_metadata().ok()?;
    let larger_size = wanted.bytes.len().max(on_disk.len() as usize);
    if !on_disk.is_file() || larger_size > MAX_DIFF_BYTES {
        return None;
    }
    let old = fs::read_to_string(&change.path).ok()?;
    let new = std::str::from_utf8(&wanted.bytes).ok()?;
    Some((old, new))
}

fn paint_diff_line(line: &str) -> String {
    match line.chars().next() {
        Some('+') => GOOD.paint(line),
        Some('-') => BAD.paint(line),
        _ => line.to_owned(),
    }
}
