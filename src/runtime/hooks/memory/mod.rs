//! `memory`: a project's `.handoff` folder. What always matters is sent, and the rest is read when it is needed.

mod nudge;

use std::path::Path;

use anyhow::Result;

use super::stop;
use crate::base::paths;
use crate::project::checkout;
use crate::protocol::event::Phase;
use crate::protocol::policy::Builtin;
use crate::protocol::reply::Reply;
use crate::runtime::call::Call;
use crate::state::session;

/// Raised when the templates change in a way that existing folders should hear of.
pub(in crate::runtime) const VERSION: &str = "1.0.0";

pub(in crate::runtime) const FOLDER: &str = ".handoff";
const CONTEXT_FILE: &str = "CONTEXT.md";
const POINTER: &str = "This project keeps its memory in .handoff/. Read BOOT.md, MAP.md, context/, tasks/ and CHANGELOG.md there when you need them.";
/// Codex cuts a tool hook's context at 10,000 bytes, and other hooks may have something to say too.
const MAX_CONTEXT_BYTES: usize = 7000;
/// For the pointer, the headings and a note about the templates.
const RESERVED_BYTES: usize = 900;

pub(super) fn run(call: &Call<'_>) -> Result<Reply> {
    let Some(root) = checkout::holder(call.project, FOLDER) else { return Ok(Reply::default()) };
    match call.event.phase {
        Phase::SessionStart => at_start(call, root),
        Phase::Stop => nudge::at_stop(call, root),
        _ if call.is_refused() => Ok(Reply::default()),
        _ => before_edit(call, root),
    }
}

/// `None` for a file that is absent or empty. One that cannot be read is named, with the cause.
fn section(root: &Path, file: &Path, limit: usize) -> Option<String> {
    let name = file.strip_prefix(root).unwrap_or(file).display();
    let text = file
        .symlink_metadata()
        .is_ok()
        .then(|| checkout::read(root, file))?
        .unwrap_or_else(|cause| format!("[Not read: {cause}.]"));
    let text = text.replace("\r\n", "\n");
    let end = crate::base::text::floor_boundary(&text, limit);
    let rest = if end < text.len() { format!("\n[Cut here: read the rest in {name}.]") } else { String::new() };
    (!text.trim().is_empty()).then(|| format!("## {name}\n\n{}{rest}", text[..end].trim_end()))
}

fn at_start(call: &Call<'_>, root: &Path) -> Result<Reply> {
    if !call.leads(Builtin::Memory) {
        return Ok(Reply::default());
    }
    if call.event.cause == "compact" {
        call.session(|session| session.compactions += 1).ok();
    }
    let (folder, room) = (root.join(FOLDER), call.policy.context_cap() - RESERVED_BYTES);
    // Each of the two may use what the other leaves.
    let rules_bytes = folder.join("RULES.md").metadata().map_or(0, |file| file.len() as usize);
    let status = section(root, &folder.join("STATUS.md"), room - rules_bytes.min(room / 2));
    let rest = room.saturating_sub(status.as_ref().map_or(0, String::len)).max(rules_bytes.min(room / 2));
    let rules = section(root, &folder.join("RULES.md"), rest);
    let context = [Some(POINTER.to_owned()), status, rules, drift(root)].into_iter().flatten().collect();
    // The memory is sent even if git or the state folder fails.
    let notes = stop::take_baseline(call)
        .err()
        .map(|error| format!("fnd-hook cannot tell what this session changes: {error:#}"));
    Ok(Reply { context, notes: Vec::from_iter(notes), ..Reply::default() })
}

fn drift(root: &Path) -> Option<String> {
    let numbers = |version: &str| {
        version.trim().trim_start_matches('v').split('.').map_while(|part| part.parse().ok()).collect::<Vec<u32>>()
    };
    let state = match checkout::read(root, &root.join(FOLDER).join("VERSION")) {
        Ok(stamp) => (numbers(&stamp) < numbers(VERSION)).then_some("are from older templates")?,
        // A folder that never had a stamp may well be meant that way, so that is said once.
        Err(_) => session::update(&root.to_string_lossy(), |project| project.once("unstamped"))
            .ok()?
            .then_some("have no VERSION")?,
    };
    Some(format!(
        "The files in .handoff/ {state}. Offer to run `fnd-hook memory init`, which only adds what is missing, and then to put {} in .handoff/VERSION.",
        VERSION
    ))
}

/// This only ever adds context: it decides nothing about the edit.
fn before_edit(call: &Call<'_>, root: &Path) -> Result<Reply> {
    let (mut files, mut notes) = (Vec::new(), Vec::new());
    for path in call.changes().iter().filter_map(|change| paths::inside(root, &change.path)) {
        if nudge::is_stray_task(&path) {
            notes.push(format!(
                "{} belongs in inbox/, now/ or done/ below .handoff/tasks/, and not in that folder itself.",
                path.display()
            ));
        }
        files
            .extend(nearest_context(root, &path).filter(|file| !files.contains(file) && !path.ends_with(CONTEXT_FILE)));
    }
    if !files.is_empty() {
        call.session(|session| {
            files.retain(|file| session.once(&call.told(Builtin::Memory, session.compactions, &file.to_string_lossy())))
        })?;
    }
    let mut reply = call.say_once(Builtin::Memory, notes)?;
    reply
        .context
        .extend(files.iter().filter_map(|file| section(root, &root.join(file), MAX_CONTEXT_BYTES / files.len())));
    Ok(reply)
}

/// Both paths are from the root, where the search stops.
fn nearest_context(root: &Path, path: &Path) -> Option<std::path::PathBuf> {
    path.ancestors()
        .skip(1)
        .map(|folder| folder.join(CONTEXT_FILE))
        .find(|file| root.join(file).is_file() && !path.starts_with(FOLDER))
}
