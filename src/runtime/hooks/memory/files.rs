//! Where a project's memory files are, and how one is quoted to the model.
//!
//! `project_root` is the folder that holds `.handoff`. Every other path here is relative to it, as `src/a.rs` is.

use std::path::{Path, PathBuf};

use crate::base::folders::readable_entries;
use crate::base::paths::slashed;
use crate::base::text::floor_boundary;
use crate::base::wildcard::matches_like_gitignore;
use crate::project::checkout;

pub(in crate::runtime) const FOLDER: &str = ".handoff";
/// The version of the folder's templates. It is raised when they change in a way that existing folders should hear of.
pub(in crate::runtime) const VERSION: &str = "1.0.0";
/// Any folder of the project may have a file of this name, which says what to know before editing there.
pub(super) const CONTEXT_FILE: &str = "CONTEXT.md";

/// Whether the folder is more than the place of a `GATE`, which `fnd-tools tier` writes in any project.
pub(in crate::runtime) fn is_set_up(project_root: &Path) -> bool {
    readable_entries(&project_root.join(FOLDER)).any(|entry| entry.file_name() != "GATE")
}

/// The path of something in the memory's folder: `.handoff/MAP.md` for `MAP.md`.
pub(super) fn memory_path(name: &str) -> PathBuf {
    Path::new(FOLDER).join(name)
}

/// The text of a file in the memory's folder, if it can be read.
pub(super) fn read_memory_file(project_root: &Path, name: &str) -> Option<String> {
    checkout::read(project_root, &project_root.join(memory_path(name))).ok()
}

/// The `CONTEXT.md` beside the file `path`, or else in the nearest folder above. Files in `.handoff` have none.
pub(super) fn nearest_context(project_root: &Path, path: &Path) -> Option<PathBuf> {
    if path.starts_with(FOLDER) {
        return None;
    }
    let folders = path.ancestors().skip(1);
    folders.map(|folder| folder.join(CONTEXT_FILE)).find(|file| project_root.join(file).is_file())
}

/// Whether `path` is a task that lies directly in `tasks/`, and not in `inbox/`, `now/` or `done/` below it.
pub(super) fn is_stray_task(path: &Path) -> bool {
    if path.parent() != Some(&memory_path("tasks")) {
        return false;
    }
    let path = slashed(path);
    let explains_the_folder = matches_like_gitignore("{README.md,_*,*TEMPLATE*}", &path);
    matches_like_gitignore("*.md", &path) && !explains_the_folder
}

/// Quotes up to `max_bytes` of a file under a heading, unless it is absent or empty. For a file that cannot be read,
/// the section gives the cause.
pub(super) fn section(project_root: &Path, path: &Path, max_bytes: usize) -> Option<String> {
    let file = project_root.join(path);
    if file.symlink_metadata().is_err() {
        return None;
    }
    let text = checkout::read(project_root, &file).unwrap_or_else(|cause| format!("[Not read: {cause}.]"));
    let text = text.replace("\r\n", "\n");
    if text.trim().is_empty() {
        return None;
    }
    let name = file.strip_prefix(project_root).unwrap_or(&file).display();
    let end = floor_boundary(&text, max_bytes);
    let mut section = format!("## {name}\n\n{}", text[..end].trim_end());
    if end < text.len() {
        section += &format!("\n[Cut here: read the rest in {name}.]");
    }
    Some(section)
}
