//! Which files git ignores.

use std::path::{Path, PathBuf};

use git2::{Index, Odb, Repository};

use super::owned::OWNED_LIST;

/// The stage of an entry of git's index that is not part of a merge conflict.
const NORMAL_STAGE: i32 = 0;

/// Returns those of `paths` that a commit of the output folder would leave out.
/// Returns no paths if the folder is not meant to be committed: it is in no repository, or git ignores it.
pub(crate) fn ignored_output<'a>(out: &Path, paths: impl IntoIterator<Item = &'a str>) -> Vec<&'a str> {
    let Some(git) = GitIgnore::in_repository(out) else { return Vec::new() };
    // Every build writes the list of owned files. If git ignores that list, the output is not being committed.
    if git.ignores_file(OWNED_LIST) {
        return Vec::new();
    }
    paths.into_iter().filter(|path| git.ignores_file(path)).collect()
}

/// Answers whether git ignores a path below one folder. What git tracks is never ignored.
pub(super) struct GitIgnore {
    repo: Repository,
    /// The files that git tracks. There are none outside a repository.
    index: Option<Index>,
    /// The folder's path within the work tree.
    prefix: PathBuf,
    /// Whether any rule can apply. Outside a repository, it is false until `note_gitignore` is called.
    may_have_rules: bool,
}

impl GitIgnore {
    /// Opens the rules for `folder`, whose path must be canonical.
    pub(super) fn open(folder: &Path) -> Result<Self, git2::Error> {
        if let Some(git) = Self::in_repository(folder) {
            return Ok(git);
        }
        // `.gitignore` files count outside a repository too, as they often guard secrets.
        // An empty repository in memory lets git read them.
        let repo = Repository::from_odb(Odb::new()?)?;
        let update_gitlink = false;
        repo.set_workdir(folder, update_gitlink)?;
        Ok(Self { repo, index: None, prefix: PathBuf::new(), may_have_rules: false })
    }

    /// Opens the rules of the repository that holds `folder`, if there is one.
    fn in_repository(folder: &Path) -> Option<Self> {
        let repo = Repository::discover(folder).ok()?;
        let work_tree = repo.workdir()?.canonicalize().ok()?;
        let prefix = folder.strip_prefix(&work_tree).ok()?.to_owned();
        let is_subfolder = !prefix.as_os_str().is_empty();
        let git = Self { index: repo.index().ok(), repo, prefix, may_have_rules: true };
        // If the repository ignores the whole folder, its rules would hide every file. The folder counts as outside it.
        let folder_itself = "";
        if is_subfolder && git.ignores_folder(folder_itself) {
            return None;
        }
        Some(git)
    }

    /// Records that the folder holds a `.gitignore`.
    pub(super) fn note_gitignore(&mut self) {
        self.may_have_rules = true;
    }

    pub(super) fn ignores_file(&self, path: &str) -> bool {
        if !self.may_have_rules {
            return false;
        }
        let path = self.prefix.join(path);
        let is_tracked = self.index.as_ref().is_some_and(|index| index.get_path(&path, NORMAL_STAGE).is_some());
        !is_tracked && self.repo.is_path_ignored(&path).unwrap_or(false)
    }

    pub(super) fn ignores_folder(&self, path: &str) -> bool {
        if !self.may_have_rules {
            return false;
        }
        let mut path = self.prefix.join(path);
        // This adds the trailing `/` by which git knows a folder.
        path.push("");
        let has_tracked_file = self.index.as_ref().is_some_and(|index| index.find_prefix(&path).is_ok());
        !has_tracked_file && self.repo.is_path_ignored(&path).unwrap_or(false)
    }
}
