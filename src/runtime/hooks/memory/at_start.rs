//! At a session's start: sends the project's status and rules, and says where the rest of the memory is.
//!
//! `project_root` is the folder that holds `.handoff`.

use std::path::Path;

use super::files::{VERSION, is_set_up, memory_path, read_memory_file, section};
use crate::protocol::policy::Builtin;
use crate::protocol::reply::Reply;
use crate::runtime::call::Call;
use crate::runtime::hooks::stop;
use crate::state::session;

const INTRODUCTION: &str = "This project keeps its memory in .handoff/. \
    Read BOOT.md, MAP.md, context/, tasks/ and CHANGELOG.md there when you need them.";
/// The room that is kept for the introduction, the headings and a note about the templates.
const RESERVED_BYTES: usize = 900;

pub(super) fn run(call: &Call<'_>, project_root: &Path) -> Reply {
    if !call.leads(Builtin::Memory) {
        return Reply::default();
    }
    if call.event.cause == "compact" {
        // The new count makes `before_edit` send each `CONTEXT.md` again, since the compaction may have dropped it.
        call.session(|session| session.compactions += 1).ok();
    }
    let mut reply = Reply::default();
    if is_set_up(project_root) {
        reply.context.push(INTRODUCTION.to_owned());
        reply.context.extend(status_and_rules(project_root, call.policy.context_cap() - RESERVED_BYTES));
        reply.context.extend(note_on_templates(project_root));
    }
    // At a stop, the session's changes are found by comparing with this baseline. The memory is sent even without one.
    if let Err(error) = stop::take_baseline(call) {
        reply.notes.push(format!("fnd-hook cannot tell what this session changes: {error:#}"));
    }
    reply
}

/// The sections for `STATUS.md` and `RULES.md`. Each has half of the `room`, and may use what the other leaves.
fn status_and_rules(project_root: &Path, room: usize) -> Vec<String> {
    let rules_path = memory_path("RULES.md");
    let rules_bytes = project_root.join(&rules_path).metadata().map_or(0, |file| file.len() as usize);
    let kept_for_rules = rules_bytes.min(room / 2);

    let status = section(project_root, &memory_path("STATUS.md"), room - kept_for_rules);
    let left_by_status = room.saturating_sub(status.as_ref().map_or(0, String::len));
    let rules = section(project_root, &rules_path, left_by_status.max(kept_for_rules));
    status.into_iter().chain(rules).collect()
}

/// Suggests an update, if the folder was made from older templates or does not say from which.
fn note_on_templates(project_root: &Path) -> Option<String> {
    let problem = match read_memory_file(project_root, "VERSION") {
        Some(version) if version_numbers(&version) < version_numbers(VERSION) => "are from older templates",
        // The user may have left `VERSION` out on purpose, so its absence is mentioned only once.
        None if is_first_time_without_version(project_root) => "have no VERSION",
        _ => return None,
    };
    Some(format!(
        "The files in .handoff/ {problem}. Offer to run `fnd-hook memory init`, which only adds what is missing, \
         and then to put {VERSION} in .handoff/VERSION."
    ))
}

/// The numbers of a version such as `v1.2.0`, up to the first part that is not a number.
fn version_numbers(version: &str) -> Vec<u32> {
    version.trim().trim_start_matches('v').split('.').map_while(|part| part.parse().ok()).collect()
}

/// Whether the project has not yet been told that `VERSION` is missing; asking records that it has. The record must
/// outlast the session, so it is stored as if the project's path were a session's id.
fn is_first_time_without_version(project_root: &Path) -> bool {
    session::update(&project_root.to_string_lossy(), |project| project.is_first_time("unstamped")).unwrap_or(false)
}
