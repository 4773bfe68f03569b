//! Before an edit: sends the `CONTEXT.md` nearest to each file, and points out a task in the wrong folder.
//!
//! This only ever adds context. It decides nothing about the edit. `project_root` is the folder that holds
//! `.handoff`, and the paths of edited files and context files are relative to it.

use std::path::{Path, PathBuf};

use anyhow::Result;

use super::files::{CONTEXT_FILE, is_stray_task, nearest_context, section};
use crate::base::paths;
use crate::base::paths::slashed;
use crate::protocol::policy::Builtin;
use crate::protocol::reply::Reply;
use crate::runtime::call::Call;

/// Some hosts cut a tool hook's context at 10,000 bytes, and other hooks may have something to say too.
const MAX_CONTEXT_BYTES: usize = 7000;

pub(super) fn run(call: &Call<'_>, project_root: &Path) -> Result<Reply> {
    if call.is_refused() {
        return Ok(Reply::default());
    }
    let edited: Vec<_> =
        call.changes().iter().filter_map(|change| paths::relative_within(project_root, &change.path)).collect();
    let context_files = not_yet_sent(call, context_files_for(project_root, &edited))?;
    let notes = edited.iter().filter(|path| is_stray_task(path)).map(|path| note_on_stray_task(path)).collect();

    let mut reply = call.say_once(Builtin::Memory, notes)?;
    for file in &context_files {
        reply.context.extend(section(project_root, file, MAX_CONTEXT_BYTES / context_files.len()));
    }
    Ok(reply)
}

/// The context files for the `edited` paths, each once. An edit of a context file needs none.
fn context_files_for(project_root: &Path, edited: &[PathBuf]) -> Vec<PathBuf> {
    let mut files = Vec::new();
    for path in edited {
        if !path.ends_with(CONTEXT_FILE)
            && let Some(file) = nearest_context(project_root, path)
            && !files.contains(&file)
        {
            files.push(file);
        }
    }
    files
}

/// Keeps the files that the agent has not had since the last compaction, and notes them as sent.
fn not_yet_sent(call: &Call<'_>, mut files: Vec<PathBuf>) -> Result<Vec<PathBuf>> {
    if files.is_empty() {
        return Ok(files);
    }
    call.session(|session| {
        files.retain(|file| {
            let key = call.note_key(Builtin::Memory, session.compactions, &file.to_string_lossy());
            session.is_first_time(&key)
        });
    })?;
    Ok(files)
}

fn note_on_stray_task(path: &Path) -> String {
    let path = slashed(path);
    format!("{path} belongs in inbox/, now/ or done/ below .handoff/tasks/, and not in that folder itself.")
}
