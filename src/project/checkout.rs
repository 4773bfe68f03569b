//! What hooks can tell about the user's project from its files alone.

use std::path::{Path, PathBuf};

use crate::base::paths::inside;

const MAX_FILE_BYTES: u64 = 1 << 20;

/// The top of the checkout that holds `folder`, or `folder` itself outside git.
pub(crate) fn top(folder: &Path) -> &Path {
    folder.ancestors().find(|folder| folder.join(".git").exists()).unwrap_or(folder)
}

/// The name of the checkout's folder.
pub(crate) fn name(folder: &Path) -> String {
    top(folder).file_name().unwrap_or_default().to_string_lossy().into_owned()
}

/// The nearest of `folder` and those above it that has `name`. The search ends at the top of a checkout.
pub(crate) fn holder<'a>(folder: &'a Path, name: &str) -> Option<&'a Path> {
    let has = |folder: &Path, name| folder.join(name).symlink_metadata().is_ok();
    folder.ancestors().find(|folder| has(folder, name) || has(folder, ".git")).filter(|folder| has(folder, name))
}

/// A project's text file, without a byte order mark. A link cannot make this read outside `root`, or wait on a pipe.
pub(crate) fn read(root: &Path, path: &Path) -> Result<String, String> {
    inside(root, path).ok_or("it leads out of the project")?;
    let file = path.metadata().map_err(|error| error.to_string())?;
    if !file.is_file() || file.len() > MAX_FILE_BYTES {
        return Err("it is no file of up to 1 MB".to_owned());
    }
    Ok(std::fs::read_to_string(path).map_err(|error| error.to_string())?.trim_start_matches('\u{feff}').to_owned())
}

/// Git's own folder for this work tree. Starting `git` would cost more than all the hooks together.
pub(crate) fn git_folder(folder: &Path) -> Option<PathBuf> {
    let top = holder(folder, ".git")?;
    let linked = std::fs::read_to_string(top.join(".git")).ok();
    Some(top.join(linked.as_deref().and_then(|text| text.strip_prefix("gitdir:")).map_or(".git", str::trim)))
}

/// The checked-out branch.
pub(crate) fn branch(folder: &Path) -> Option<String> {
    let head = std::fs::read_to_string(git_folder(folder)?.join("HEAD")).ok()?;
    Some(head.trim().strip_prefix("ref: refs/heads/")?.to_owned())
}

/// Whether a branch, here or on `origin`, or a tag has this name.
pub(crate) fn is_ref(folder: &Path, name: &str) -> bool {
    let Some(git) = git_folder(folder) else { return false };
    let common = git.join(std::fs::read_to_string(git.join("commondir")).unwrap_or_default().trim());
    let packed = std::fs::read_to_string(common.join("packed-refs")).unwrap_or_default();
    let exists = |full: &String| common.join(full).is_file() || packed.contains(&format!(" {full}\n"));
    !name.contains("..")
        && ["heads", "remotes/origin", "tags"].map(|kind| format!("refs/{kind}/{name}")).iter().any(exists)
}
