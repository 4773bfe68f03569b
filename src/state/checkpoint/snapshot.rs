//! Stores the work tree as a tree object, without the files that are too large or that git will not add.

use std::cmp::Reverse;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};

use crate::base::folders::readable_entries;
use crate::project::git::Git;

/// A new or changed file past this size is left out.
const MAX_FILE_BYTES: u64 = 16 << 20;
/// If the new and changed files are larger than this together, the largest are left out until the rest fit.
const MAX_TOTAL_BYTES: u64 = 64 << 20;
/// A snapshot that would have to leave out more files than this is not taken.
const MAX_LEFT_OUT: usize = 1000;
/// Keeps a command line within the system's limit.
const MAX_PATHS_PER_COMMAND: usize = 200;

/// The work tree at one moment.
#[derive(PartialEq)]
pub(super) struct Snapshot {
    /// The id of git's tree object.
    pub(super) tree: String,
    /// The paths that are in the work tree and not in that object, though git does not ignore them.
    pub(super) left_out: Vec<String>,
}

impl Snapshot {
    /// Adds the work tree to the index that `git` uses. The new objects are written to `holding_folder` first, and
    /// join the repository only when all are there, so a snapshot that is given up leaves nothing behind.
    pub(super) fn take(git: &Git<'_>, holding_folder: &Path) -> Result<Self> {
        let objects = git.checkout_root.join(git.run(&["rev-parse", "--git-path", "objects"])?);
        let holding = HoldingFolder::create(holding_folder, &objects)?;
        let git = git.with_objects(holding_folder);

        let mut left_out = too_large_files(&git)?;
        let exclusions: Vec<_> = left_out.iter().map(|path| format!(":(exclude,literal){path}")).collect();
        let mut add = vec!["add", "--all", "--ignore-errors", "--", "."];
        add.extend(exclusions.iter().map(String::as_str));
        if let Err(error) = git.run(&add) {
            // Git has added what it could, so what still differs is what it would not add.
            let Ok(still_different) = changed_paths(&git) else { return Err(error) };
            ensure!(still_different.len() <= MAX_LEFT_OUT, error);
            left_out = still_different;
        }
        remove_from_index(&git, &left_out)?;
        let tree = git.run(&["write-tree"])?;
        holding.move_into(&objects)?;
        Ok(Self { tree, left_out })
    }
}

/// The paths that differ from the index. A repository inside the work tree is one path.
fn changed_paths(git: &Git<'_>) -> Result<Vec<String>> {
    // With `-t`, a letter and a space come first, so that no path loses a space of its own at the output's start.
    let listing = git.run(&["ls-files", "-z", "-t", "--others", "--modified", "--exclude-standard"])?;
    let paths = listing.split_terminator('\0').filter_map(|entry| entry.split_once(' '));
    let mut paths: Vec<_> = paths.map(|(_status, path)| path.trim_end_matches('/').to_owned()).collect();
    paths.sort();
    paths.dedup();
    Ok(paths)
}

fn too_large_files(git: &Git<'_>) -> Result<Vec<String>> {
    let mut sizes = Vec::new();
    for path in changed_paths(git)? {
        let bytes = git.checkout_root.join(&path).symlink_metadata().map_or(0, |file| file.len());
        sizes.push((bytes, path));
    }
    sizes.sort_by_key(|(bytes, _)| Reverse(*bytes));
    let mut total_bytes: u64 = sizes.iter().map(|(bytes, _)| bytes).sum();
    let mut too_large = Vec::new();
    for (bytes, path) in sizes {
        if bytes <= MAX_FILE_BYTES && total_bytes <= MAX_TOTAL_BYTES {
            break;
        }
        total_bytes -= bytes;
        too_large.push(path);
    }
    ensure!(too_large.len() <= MAX_LEFT_OUT, "the uncommitted files are far over 64 MB; have git ignore some of them");
    too_large.sort();
    Ok(too_large)
}

/// Takes these paths, and all that is below them, out of the index. The disk stays as it is.
pub(super) fn remove_from_index(git: &Git<'_>, paths: &[impl AsRef<str>]) -> Result<()> {
    for paths in paths.chunks(MAX_PATHS_PER_COMMAND) {
        let mut remove = vec!["--literal-pathspecs", "rm", "--cached", "-r", "--force", "--ignore-unmatch", "--"];
        remove.extend(paths.iter().map(AsRef::as_ref));
        git.run(&remove)?;
    }
    Ok(())
}

/// A folder of git objects that also reads the repository's own. It is removed when this value is dropped.
struct HoldingFolder(PathBuf);

impl HoldingFolder {
    /// The file in which git looks for other folders of objects.
    const ALTERNATES: &str = "info/alternates";

    fn create(path: &Path, objects: &Path) -> Result<Self> {
        // A run that was killed leaves its folder.
        fs::remove_dir_all(path).ok();
        let folder = Self(path.to_owned());
        fs::create_dir_all(path.join("info"))?;
        fs::write(path.join(Self::ALTERNATES), objects.as_os_str().as_encoded_bytes())?;
        Ok(folder)
    }

    /// An object's path is made from its hash, so a file that is there already has the same content.
    fn move_into(self, objects: &Path) -> Result<()> {
        fs::remove_file(self.0.join(Self::ALTERNATES))?;
        for subfolder in readable_entries(&self.0) {
            let target = objects.join(subfolder.file_name());
            for file in readable_entries(&subfolder.path()) {
                fs::create_dir_all(&target)?;
                fs::rename(file.path(), target.join(file.file_name()))?;
            }
        }
        Ok(())
    }
}

impl Drop for HoldingFolder {
    fn drop(&mut self) {
        fs::remove_dir_all(&self.0).ok();
    }
}
