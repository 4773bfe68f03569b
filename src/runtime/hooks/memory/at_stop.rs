//! At a stop: asks the model to bring the memory up to date with the session's work, and to report risky work.
//!
//! `project_root` is the folder that holds `.handoff`. The paths of changed files and memory files are relative to it.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use anyhow::Result;

use super::files::{CONTEXT_FILE, FOLDER, is_stray_task, memory_path, nearest_context, read_memory_file};
use crate::base::folders::readable_entries;
use crate::base::paths;
use crate::base::paths::{relative_text, slashed};
use crate::base::wildcard::matches_in_any_case;
use crate::base::words::list_at_most;
use crate::project::checkout;
use crate::project::feature::Feature;
use crate::project::git::ChangedFile;
use crate::project::sentinels::Sentinels;
use crate::protocol::policy::Builtin;
use crate::protocol::reply::Reply;
use crate::runtime::call::Call;
use crate::runtime::hooks::protect_changes::MANIFESTS;
use crate::runtime::hooks::stop::{self, name_a_few};

/// Enough for all the files of the memory itself, and a few `CONTEXT.md`.
const MAX_NAMED_MEMORY_FILES: usize = 8;
const MAX_STATUS_LINES: usize = 40;
const MAX_QUOTED_GATE_CHARACTERS: usize = 300;

pub(super) fn run(call: &Call<'_>, project_root: &Path) -> Result<Reply> {
    let changed = changed_below(call, project_root)?;
    let work: Vec<_> = changed.iter().map(|file| file.path.as_str()).filter(|path| is_work(path)).collect();
    if work.is_empty() {
        return Ok(Reply::default());
    }
    let started = call.session(|session| session.baseline.as_ref().map(|baseline| baseline.time))?;
    let mut stale_files = files_describing(project_root, &changed);
    if call.summary().is_ok_and(|session| session.feature.as_ref().is_some_and(Feature::is_finished)) {
        stale_files.push(memory_path("context/PRODUCT.md"));
    }
    stale_files.retain(|file| is_untouched(project_root, file, &changed, started));

    let mut requests = Vec::new();
    if !call.settings().economy {
        requests.extend(request_for_stale_files(&work, &stale_files));
    }
    requests.extend(request_for_sensitive_paths(project_root, &work));
    requests.extend(request_for_open_gate(project_root));
    if !call.settings().economy {
        requests.extend(request_for_stray_tasks(project_root));
        requests.extend(request_for_long_status(project_root));
    }
    // The round never changes, so each request is made only once in a session.
    let only_round = 0;
    stop::request(call, Builtin::Memory, only_round, requests)
}

/// The files below `project_root` that the session has changed.
fn changed_below(call: &Call<'_>, project_root: &Path) -> Result<Vec<ChangedFile>> {
    let checkout_root = checkout::root_of(call.project);
    let mut changed = Vec::new();
    for file in stop::new_work(call)? {
        let absolute = checkout_root.join(&file.path);
        let Some(path) = relative_text(&absolute, project_root) else { continue };
        changed.push(ChangedFile { path, was_added_or_deleted: file.was_added_or_deleted });
    }
    Ok(changed)
}

/// Whether a change to `path` is new work. Bringing the memory up to date is not.
fn is_work(path: &str) -> bool {
    let path = Path::new(path);
    !path.starts_with(FOLDER) && !path.ends_with(CONTEXT_FILE)
}

/// The memory files that describe what has `changed`, and so may be stale now.
fn files_describing(project_root: &Path, changed: &[ChangedFile]) -> Vec<PathBuf> {
    let work: Vec<_> = changed.iter().filter(|file| is_work(&file.path)).collect();
    let mut files = vec![memory_path("STATUS.md"), memory_path("CHANGELOG.md")];
    // A structural change adds or deletes a file.
    if work.iter().any(|file| file.was_added_or_deleted) {
        files.push(memory_path("MAP.md"));
    }
    if work.iter().any(|file| matches_in_any_case(MANIFESTS, &file.path)) {
        files.push(memory_path("context/TECH_STACK.md"));
    }
    let contexts: BTreeSet<_> =
        work.iter().filter_map(|file| nearest_context(project_root, Path::new(&file.path))).collect();
    files.extend(contexts);
    files
}

/// Whether `file` exists and the session has left it alone. Git does not see a change in a folder that it ignores, so
/// the file's time is also compared with the time at which the session `started`.
fn is_untouched(project_root: &Path, file: &Path, changed: &[ChangedFile], started: Option<SystemTime>) -> bool {
    let Ok(modified) = project_root.join(file).metadata().and_then(|metadata| metadata.modified()) else {
        return false;
    };
    let is_older_than_session = started.is_some_and(|started| modified <= started);
    is_older_than_session && !changed.iter().any(|other| Path::new(&other.path) == file)
}

fn request_for_stale_files(work: &[&str], stale_files: &[PathBuf]) -> Option<String> {
    if stale_files.is_empty() {
        return None;
    }
    Some(format!(
        "This session changed {}. Update what that makes stale in {}, or say that nothing is. \
         Memory goes in the same commit as the code. Amend only a commit of this session that is not pushed.",
        name_a_few(work),
        name_a_few_paths(stale_files)
    ))
}

/// Asks about the changed paths that match a line of `.handoff/SENTINELS`, ignoring upper and lower case.
fn request_for_sensitive_paths(project_root: &Path, work: &[&str]) -> Option<String> {
    let sentinels = Sentinels::read(project_root);
    let sensitive: Vec<_> = work.iter().filter(|path| sentinels.matching(path).is_some()).collect();
    if sensitive.is_empty() {
        return None;
    }
    Some(format!(
        "Sensitive paths changed: {}. Say whether this is high-risk work, and whether the user has approved it.",
        name_a_few(&sensitive)
    ))
}

/// A `GATE` file holds a question that only the user can settle.
fn request_for_open_gate(project_root: &Path) -> Option<String> {
    let gate = read_memory_file(project_root, "GATE")?;
    let quote: String = gate.trim().chars().take(MAX_QUOTED_GATE_CHARACTERS).collect();
    Some(format!(
        ".handoff/GATE is open, so this work waits for the user's decision. Say so, and do not ship it. \
         It reads: {quote}"
    ))
}

fn request_for_stray_tasks(project_root: &Path) -> Option<String> {
    let tasks = memory_path("tasks");
    let folder = project_root.join(&tasks);
    // The folder may be a link, which is not followed out of the project.
    let leads_out_of_project = paths::relative_within(project_root, &folder).is_none();
    if leads_out_of_project {
        return None;
    }
    let entries = readable_entries(&folder).map(|entry| tasks.join(entry.file_name()));
    let mut strays: Vec<_> = entries.filter(|path| is_stray_task(path)).collect();
    if strays.is_empty() {
        return None;
    }
    strays.sort();
    Some(format!("Move {} into inbox/, now/ or done/.", name_a_few_paths(&strays)))
}

fn request_for_long_status(project_root: &Path) -> Option<String> {
    let status = read_memory_file(project_root, "STATUS.md")?;
    if status.lines().count() <= MAX_STATUS_LINES {
        return None;
    }
    Some(format!(".handoff/STATUS.md is sent to every session. Cut it to {MAX_STATUS_LINES} lines."))
}

fn name_a_few_paths(paths: &[PathBuf]) -> String {
    let names: Vec<_> = paths.iter().map(|path| slashed(path)).collect();
    list_at_most(MAX_NAMED_MEMORY_FILES, &names)
}
