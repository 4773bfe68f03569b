//! Shortens what test runners, compilers, linters, package managers and listings print.
//!
//! A line goes only if a step knows what it is, so the output of an unknown tool stays whole. The steps work on one
//! `Report`: `progress` takes out passed tests and signs of progress, `logs` the repeats of what tests have logged,
//! `frames` the stack frames of libraries, and `excerpts` the source code around a failing line. `findings` and
//! `rust_findings` put like errors and warnings together, and `warnings` shortens those of pytest and npm. A listing
//! has a step of its own, in `listings`.

mod excerpts;
mod findings;
mod frames;
mod listings;
mod logs;
mod progress;
mod report;
mod rust_findings;
mod warnings;

pub(crate) use self::listings::DEPENDENCY_FOLDERS;
use self::report::Report;

/// What a command has printed.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum OutputKind {
    /// The output of tests, a build, a linter or an install.
    Run,
    /// The same, where the command asks to see all that its tests print.
    RunWithLogs,
    /// A list of files or packages.
    Listing,
    /// A listing of a folder of dependencies that the command names, so that what is in there is wanted.
    ListingOfDependencies,
}

/// The shorter form of `output`, which starts with a line that says what is left out. `folder` is the absolute path of
/// the folder in which the command ran.
pub(crate) fn slim_output(output: &str, kind: OutputKind, folder: &str) -> String {
    let mut report = Report::new(output);
    match kind {
        OutputKind::Run | OutputKind::RunWithLogs => shorten_run(&mut report, kind, folder),
        OutputKind::Listing => {
            listings::leave_out_dependencies(&mut report);
            listings::compact(&mut report);
        }
        OutputKind::ListingOfDependencies => listings::compact(&mut report),
    }
    report.into_text()
}

fn shorten_run(report: &mut Report, kind: OutputKind, folder: &str) {
    let has_run_tests = progress::leave_out_passed_tests(report);
    progress::leave_out_progress(report);
    warnings::shorten(report);
    excerpts::leave_out_previews(report);
    if kind == OutputKind::Run {
        logs::leave_out_repeats(report);
    }
    frames::leave_out_library_frames(report);
    excerpts::leave_out_context(report);
    rust_findings::group(report, has_run_tests);
    findings::group(report, folder);
}
