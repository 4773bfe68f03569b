//! `quality-gate`: at a stop, asks for a check if code has changed and none has passed since.

use std::time::SystemTime;

use anyhow::Result;

use super::{checks, stop};
use crate::base::wildcard::glob;
use crate::project::checkout;
use crate::protocol::event::Phase;
use crate::protocol::policy::Builtin;
use crate::protocol::reply::Reply;
use crate::runtime::call::Call;
use crate::state::records::Gate;

/// A project with none of these has nothing to run.
#[rustfmt::skip]
const CHECKABLE: [&str; 16] = [
    "package.json", "Cargo.toml", "go.mod", "pyproject.toml", "setup.py", "pytest.ini", "Makefile", "justfile", "Gemfile", "composer.json",
    "pom.xml", "build.gradle", "build.gradle.kts", "mix.exs", "CMakeLists.txt", ".theme-check.yml",
];
const NOT_CODE: [&str; 3] =
    ["*.{md,mdx,txt,rst,png,jpg,jpeg,gif,webp,svg,pdf,log}", "**/{.handoff,.claude,docs}/**", "{LICENSE*,.gitignore}"];

fn is_code(path: &str) -> bool {
    !NOT_CODE.iter().any(|pattern| glob(pattern, path))
}

pub(super) fn run(call: &Call<'_>) -> Result<Reply> {
    match (call.event.phase, checks::ran(call)) {
        (Phase::SessionStart, _) if has_checks(call) => stop::take_baseline(call)?,
        (Phase::Stop, _) if has_checks(call) => return at_stop(call),
        (_, Some(ran)) if ran.is_check => {
            call.session_if_leading(Builtin::QualityGate, |session| match ran.has_failed {
                true => session.gate.failure = Some(ran.is_inferred),
                false => {
                    session.gate =
                        Gate { passes: session.gate.passes + 1, passed_at: Some(SystemTime::now()), ..Gate::default() }
                }
            })?;
        }
        (Phase::AfterTool, None)
            if call.changes().iter().filter_map(|change| call.in_project(&change.path)).any(|path| is_code(&path)) =>
        {
            call.session(|session| session.gate.is_edited = true)?;
        }
        _ => {}
    }
    Ok(Reply::default())
}

fn has_checks(call: &Call<'_>) -> bool {
    !call.settings().checks.is_empty() || CHECKABLE.iter().any(|file| checkout::holder(call.project, file).is_some())
}

fn at_stop(call: &Call<'_>) -> Result<Reply> {
    let (work, gate) = (stop::new_work(call)?, call.session(|session| session.gate.clone())?);
    let is_unchecked = |path: &&str| {
        // A deleted file has only its folder's time.
        let time = checkout::top(call.project)
            .join(path)
            .ancestors()
            .find_map(|path| path.symlink_metadata().ok()?.modified().ok());
        is_code(path) && (gate.is_edited || gate.failure.is_some() || time > gate.passed_at)
    };
    let unchecked: Vec<_> = work.iter().map(|file| file.path.as_str()).filter(is_unchecked).collect();
    let state = match gate.failure {
        Some(true) => "the last check's output shows a failure (its exit status is not known)",
        Some(false) => "the last check failed",
        None if call.host.facts().hooks.reports_exit_status => "no check has passed since",
        None => "no check has run since (this host does not report exit status)",
    };
    let which = call
        .settings()
        .checks
        .first()
        .map_or("the project's tests, build or linter".to_owned(), |check| format!("`{check}`"));
    let item = format!(
        "Code has changed ({}), and {state}. Run {which} and report the result, or say why you cannot.",
        stop::some_of(unchecked.iter().copied())
    );
    stop::request(call, Builtin::QualityGate, gate.passes, Vec::from_iter((!unchecked.is_empty()).then_some(item)))
}
