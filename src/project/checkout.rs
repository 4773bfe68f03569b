//! What hooks can tell about the user's project from its files alone.
//!
//! Even git's branch and refs are read from files here, since starting `git` would cost more than all the hooks
//! together.

use std::fs;
use std::path::{Path, PathBuf};

use crate::base::paths::{normalise, relative_within};
use crate::base::text::BYTE_ORDER_MARK;

const MAX_FILE_BYTES: u64 = 1 << 20;

/// The top of the checkout that holds `folder`, or `folder` itself outside git.
pub(crate) fn root_of(folder: &Path) -> &Path {
    folder.ancestors().find(|folder| folder.join(".git").exists()).unwrap_or(folder)
}

/// Whether the disk takes `A` and `a` for the same name in the checkout at `root`, as a default macOS disk does.
pub(crate) fn disk_ignores_case(root: &Path) -> bool {
    if root.join(".git").exists() {
        return root.join(".GIT").exists();
    }
    let name = root.file_name().unwrap_or_default().to_string_lossy();
    let mut other_spellings = [name.to_uppercase(), name.to_lowercase()].into_iter().filter(|other| *other != name);
    other_spellings.next().is_some_and(|other| root.with_file_name(other).exists())
}

/// The name of the checkout's folder.
pub(crate) fn name(folder: &Path) -> String {
    root_of(folder).file_name().unwrap_or_default().to_string_lossy().into_owned()
}

/// Searches from `folder` upward for a folder that contains `name`, such as `.env`, and returns that folder. The search
/// goes no higher than the top of a checkout.
pub(crate) fn nearest_with<'a>(folder: &'a Path, name: &str) -> Option<&'a Path> {
    for ancestor in folder.ancestors() {
        if has_entry(ancestor, name) {
            return Some(ancestor);
        }
        if has_entry(ancestor, ".git") {
            break;
        }
    }
    None
}

/// Whether `folder` has anything of this name, even a broken link.
fn has_entry(folder: &Path, name: &str) -> bool {
    folder.join(name).symlink_metadata().is_ok()
}

/// Reads a project's text file, without its byte order mark.
///
/// A project's symlinks are not trusted, so `path` must lead to a regular file inside `allowed_folder`. Reading a named
/// pipe could block for ever.
pub(crate) fn read(allowed_folder: &Path, path: &Path) -> Result<String, String> {
    if !is_plainly_within(allowed_folder, path) && relative_within(allowed_folder, path).is_none() {
        return Err("it leads out of the project".to_owned());
    }
    let metadata = path.metadata().map_err(|error| error.to_string())?;
    if !metadata.is_file() || metadata.len() > MAX_FILE_BYTES {
        return Err("it is no file of up to 1 MB".to_owned());
    }
    let text = fs::read_to_string(path).map_err(|error| error.to_string())?;
    Ok(text.trim_start_matches(BYTE_ORDER_MARK).to_owned())
}

/// Whether `path` lies below `folder` with no link or `..` on the way, which is quicker to see than where it leads.
fn is_plainly_within(folder: &Path, path: &Path) -> bool {
    let mut steps = path.ancestors().take_while(|step| *step != folder);
    path.starts_with(folder) && steps.all(|step| step.file_name().is_some() && !step.is_symlink())
}

/// Git's own folder for the work tree that holds `folder`.
pub(crate) fn git_folder(folder: &Path) -> Option<PathBuf> {
    let checkout_root = nearest_with(folder, ".git")?;
    let dot_git = checkout_root.join(".git");
    // In a linked worktree or a submodule, `.git` is a file that holds the path of git's folder.
    if let Ok(text) = fs::read_to_string(&dot_git)
        && let Some(linked) = text.strip_prefix("gitdir:")
    {
        return Some(checkout_root.join(linked.trim()));
    }
    Some(dot_git)
}

/// The git folder that all the worktrees of a repository share.
pub(crate) fn common_git_folder(folder: &Path) -> Option<PathBuf> {
    let git_folder = git_folder(folder)?;
    // A linked worktree's own git folder has a file with the path to the shared one.
    match fs::read_to_string(git_folder.join("commondir")) {
        Ok(to_common_folder) => Some(normalise(&git_folder, to_common_folder.trim())),
        Err(_) => Some(git_folder),
    }
}

/// The branch that is checked out, if any is.
pub(crate) fn branch(folder: &Path) -> Option<String> {
    let head = fs::read_to_string(git_folder(folder)?.join("HEAD")).ok()?;
    head.trim().strip_prefix("ref: refs/heads/").map(str::to_owned)
}

/// Whether `name` is a local branch, a branch on `origin` or a tag.
pub(crate) fn is_ref(folder: &Path, name: &str) -> bool {
    let Some(common_folder) = common_git_folder(folder) else { return false };
    // The name becomes part of a path, which must not lead out of `refs/`. No ref has `..` in its name.
    if name.contains("..") {
        return false;
    }
    let packed_refs = fs::read_to_string(common_folder.join("packed-refs")).unwrap_or_default();
    ["heads", "remotes/origin", "tags"].iter().any(|kind| {
        let full_name = format!("refs/{kind}/{name}");
        common_folder.join(&full_name).is_file() || packed_refs.contains(&format!(" {full_name}\n"))
    })
}
