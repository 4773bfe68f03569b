//! `quality-gate`: at a stop, asks for a check if code has changed and none has passed since.
//!
//! A check is a run of tests, a build or a linter. At the other events the hook only records what it needs at the stop:
//! the work tree at the session's start, each check's outcome, and each edit of code.

use std::path::Path;
use std::time::SystemTime;

use anyhow::Result;

use super::checks::{self, ShellOutcome};
use super::stop;
use crate::base::wildcard::matches_like_gitignore;
use crate::project::checkout;
use crate::protocol::event::Phase;
use crate::protocol::policy::Builtin;
use crate::protocol::reply::Reply;
use crate::runtime::call::Call;
use crate::state::records::GateRecord;

/// A project with none of these files has no check to run.
const BUILD_FILES: [&str; 16] = [
    "package.json",
    "Cargo.toml",
    "go.mod",
    "pyproject.toml",
    "setup.py",
    "pytest.ini",
    "Makefile",
    "justfile",
    "Gemfile",
    "composer.json",
    "pom.xml",
    "build.gradle",
    "build.gradle.kts",
    "mix.exs",
    "CMakeLists.txt",
    ".theme-check.yml",
];
const NOT_CODE: [&str; 3] = [
    "*.{md,mdx,txt,rst,png,jpg,jpeg,gif,webp,svg,pdf,log}",
    "**/{.handoff,.claude,.fnd,docs}/**",
    "{LICENSE*,.gitignore}",
];

/// How a user says to go on over a failed check, and how they say not to.
const WAIVERS: [&str; 4] = ["waive", "skip the check", "skip the test", "ignore the failing"];
const NEGATIONS: [&str; 9] = [
    "not waive",
    "n't waive",
    "never waive",
    "not skip",
    "n't skip",
    "never skip",
    "not ignore",
    "n't ignore",
    "no waive",
];
/// On a host that does not say that it has sent the model back, this ends the loop.
const MAX_REQUESTS_UNANSWERED: u32 = 3;

pub(super) fn run(call: &Call<'_>) -> Result<Reply> {
    if let Some(outcome) = checks::shell_outcome(call) {
        if outcome.is_check {
            call.session_if_leading(Builtin::QualityGate, |session| record_check(&mut session.gate, &outcome))?;
        }
        return Ok(Reply::default());
    }
    match call.event.phase {
        Phase::SessionStart if has_checks(call) => stop::take_baseline(call)?,
        Phase::AfterTool if changes_code(call) => call.session(|session| session.gate.is_edited = true)?,
        Phase::Prompt if call.is_strict() && !call.event.text.starts_with(stop::OPENING) => hear_user(call)?,
        Phase::Stop if has_checks(call) => return at_stop(call),
        _ => {}
    }
    Ok(Reply::default())
}

fn record_check(record: &mut GateRecord, outcome: &ShellOutcome) {
    if outcome.has_failed {
        // `Some` says that a check has failed. The value says whether only its output showed that, and no exit status.
        record.failure = Some(outcome.is_inferred);
    } else {
        *record = GateRecord { passes: record.passes + 1, passed_at: Some(SystemTime::now()), ..GateRecord::default() };
    }
}

/// Whether the project has anything that could be run as a check.
fn has_checks(call: &Call<'_>) -> bool {
    !call.settings().checks.is_empty()
        || BUILD_FILES.iter().any(|file| checkout::nearest_with(call.project, file).is_some())
}

fn changes_code(call: &Call<'_>) -> bool {
    call.changes().iter().filter_map(|change| call.path_in_checkout(&change.path)).any(|path| is_code(&path))
}

fn is_code(path: &str) -> bool {
    !NOT_CODE.iter().any(|pattern| matches_like_gitignore(pattern, path))
}

/// Asks for a check, if the session has changed code that no passing check has seen.
fn at_stop(call: &Call<'_>) -> Result<Reply> {
    let record = call.session(|session| session.gate.clone())?;
    if call.is_strict() && record.failure.is_some() {
        return insist(call, &record);
    }
    let changed_files = stop::new_work(call)?;
    let checkout_root = checkout::root_of(call.project);
    let paths = changed_files.iter().map(|file| file.path.as_str());
    let unchecked: Vec<_> =
        paths.filter(|path| is_code(path) && is_unchecked(&checkout_root.join(path), &record)).collect();
    if unchecked.is_empty() {
        return Ok(Reply::default());
    }
    let request = format!(
        "Code has changed ({}), and {}. Run {} and report the result, or say why you cannot.",
        stop::name_a_few(&unchecked),
        state_of_checks(call, &record),
        check_to_run(call)
    );
    // A request is made only once in a round, and each check that passes starts a new round.
    let round = record.passes;
    stop::request(call, Builtin::QualityGate, round, vec![request])
}

/// Under the strict profile a failed check sends the model back in every turn, until it passes or the user waives it.
fn insist(call: &Call<'_>, record: &GateRecord) -> Result<Reply> {
    if call.event.continued || record.is_waived || record.insisted >= MAX_REQUESTS_UNANSWERED {
        return Ok(Reply::default());
    }
    call.session(|session| session.gate.insisted += 1)?;
    let request = format!(
        "This project is strict, and {}. Make {} pass. If you cannot, say why, and that the user can answer \
         \"waive the check\".",
        state_of_checks(call, record),
        check_to_run(call)
    );
    Ok(Reply { stop_requests: vec![request], ..Reply::default() })
}

fn hear_user(call: &Call<'_>) -> Result<()> {
    let prompt = call.event.text.to_lowercase();
    let waives =
        WAIVERS.iter().any(|waiver| prompt.contains(waiver)) && !NEGATIONS.iter().any(|no| prompt.contains(no));
    call.session(|session| {
        session.gate.insisted = 0;
        session.gate.is_waived |= waives && session.gate.failure.is_some() && !call.event.is_notification();
    })
}

/// Whether no check has passed on the file as it is now.
fn is_unchecked(file: &Path, record: &GateRecord) -> bool {
    if record.is_edited || record.failure.is_some() {
        return true;
    }
    // A deleted file has no time of its own, so the time of the nearest folder above it is used.
    let modified = file.ancestors().find_map(|path| path.symlink_metadata().ok()?.modified().ok());
    modified > record.passed_at
}

/// The clause that says why the code counts as unchecked.
fn state_of_checks(call: &Call<'_>, record: &GateRecord) -> &'static str {
    match record.failure {
        Some(is_inferred) if is_inferred => "the last check's output shows a failure (its exit status is not known)",
        Some(_) => "the last check failed",
        None if call.host.facts().hooks.reports_exit_status => "no check has passed since",
        None => "no check has run since (this host does not report exit status)",
    }
}

fn check_to_run(call: &Call<'_>) -> String {
    match call.settings().checks.first() {
        Some(check) => format!("`{check}`"),
        None => "the project's tests, build or linter".to_owned(),
    }
}
