//! Which files git ignores.
//!
//! The git library answers where it can read the repository, so an ordinary build starts no program. It cannot read
//! reftables, SHA-256 objects, or a split or sparse index. The user's own `git` is asked about such a repository.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use git2::{ErrorCode, Index, Odb, Repository};

use super::checkout::NORMAL_STAGE;
use super::git_program::{GitProgram, has_git_entry_above, nul_separated};
use super::owned::OWNED_LIST;
use super::path::RelPath;
use crate::base::paths::{canonical, slashed};

/// Returns those of `paths` that a commit of the output folder would leave out.
/// Returns no paths if the folder is not meant to be committed: it is in no repository, or git ignores it.
pub(crate) fn ignored_output(out: &Path, paths: &[&str]) -> Vec<String> {
    // Every build writes the list of owned files. If git ignores that list, the output is not being committed.
    let ignored = ignored_among(out, &[paths, &[OWNED_LIST]].concat()).unwrap_or_default();
    if ignored.iter().any(|path| path == OWNED_LIST) { Vec::new() } else { ignored }
}

/// Returns those of `paths`, which lead from `folder`, that git ignores. It is `None` if there is no repository to ask.
pub(crate) fn ignored_among(folder: &Path, paths: &[&str]) -> Option<Vec<String>> {
    if !folder.is_dir() {
        return None;
    }
    match find_repository(folder).ok()?? {
        Reader::Library(rules) => {
            Some(paths.iter().filter(|path| rules.ignores_file(path)).map(|path| (*path).to_owned()).collect())
        }
        Reader::Program { git, .. } => git.ignored_among(paths).ok(),
    }
}

/// Answers whether git ignores a path below one folder. What git tracks is never ignored.
pub(super) enum GitIgnore {
    Repository(LibraryRules),
    /// A repository that only the user's `git` can read.
    Listed(ListedRules),
    /// `.gitignore` files count outside a repository too, as they often guard secrets. `has_gitignore` stays false, and
    /// no rule is looked up, until the walk meets such a file.
    NoRepository {
        rules: LibraryRules,
        has_gitignore: bool,
    },
}

impl GitIgnore {
    /// Opens the rules for `folder`, whose path must be canonical. If a repository ignores the whole folder, its rules
    /// would hide every file, so the folder counts as outside it.
    pub(super) fn open(folder: &Path) -> Result<Self> {
        match find_repository(folder)? {
            Some(Reader::Library(rules)) if !rules.ignores_whole_folder() => Ok(Self::Repository(rules)),
            Some(Reader::Program { git, is_top }) if is_top || git.ignored_among(&[""])?.is_empty() => {
                Ok(Self::Listed(ListedRules::read(&git)?))
            }
            _ => Ok(Self::NoRepository { rules: LibraryRules::without_repository(folder)?, has_gitignore: false }),
        }
    }

    /// Whether there is an index, which tells a file that was committed in spite of a rule from one that was not.
    pub(super) fn has_repository(&self) -> bool {
        !matches!(self, Self::NoRepository { .. })
    }

    /// Records that the folder holds a `.gitignore`.
    pub(super) fn note_gitignore(&mut self) {
        if let Self::NoRepository { has_gitignore, .. } = self {
            *has_gitignore = true;
        }
    }

    pub(super) fn ignores(&self, path: &str, is_folder: bool) -> bool {
        match self {
            Self::NoRepository { has_gitignore: false, .. } => false,
            Self::Repository(rules) | Self::NoRepository { rules, .. } => {
                if is_folder {
                    rules.ignores_folder(path)
                } else {
                    rules.ignores_file(path)
                }
            }
            Self::Listed(rules) => rules.ignores(path),
        }
    }

    /// Whether git tracks the file, or any file in the folder.
    pub(super) fn tracks(&self, path: &str, is_folder: bool) -> bool {
        match self {
            Self::Repository(rules) if is_folder => rules.tracks_folder(path),
            Self::Repository(rules) => rules.tracks_file(path),
            Self::Listed(rules) => rules.tracked.contains(path),
            Self::NoRepository { .. } => false,
        }
    }
}

/// What can read the repository that holds a folder.
enum Reader {
    Library(LibraryRules),
    /// `is_top` says whether the folder is the repository's top folder.
    Program {
        git: GitProgram,
        is_top: bool,
    },
}

/// Opens the repository that holds `folder`, if there is one. A repository that cannot be read is an error, since its
/// rules may keep a secret out of the build.
fn find_repository(folder: &Path) -> Result<Option<Reader>> {
    if !has_git_entry_above(folder) {
        return Ok(None);
    }
    let library_error = match LibraryRules::discover(folder) {
        Ok(rules) => return Ok(rules.map(Reader::Library)),
        Err(error) => error,
    };
    if library_error.code() == ErrorCode::NotFound && !GitProgram::is_installed() {
        return Ok(None);
    }
    let git = GitProgram::in_folder(folder);
    let work_tree = git
        .work_tree()
        .with_context(|| format!("only git itself can read this repository ({})", library_error.message()))?;
    Ok(work_tree.map(|top| Reader::Program { git, is_top: top == folder }))
}

/// The rules for one folder, as the git library reads them.
pub(super) struct LibraryRules {
    repo: Repository,
    /// The files that git tracks. There are none outside a repository.
    index: Option<Index>,
    /// The folder's path within the work tree.
    prefix: PathBuf,
}

impl LibraryRules {
    /// Returns `None` if the repository that is found has no work tree around `folder`.
    fn discover(folder: &Path) -> Result<Option<Self>, git2::Error> {
        let repo = Repository::discover(folder)?;
        let Some(work_tree) = repo.workdir().and_then(|top| canonical(top).ok()) else { return Ok(None) };
        let Ok(prefix) = folder.strip_prefix(&work_tree) else { return Ok(None) };
        Ok(Some(Self { index: Some(repo.index()?), repo, prefix: prefix.to_owned() }))
    }

    /// An empty repository in memory lets the library read the `.gitignore` files of a plain folder.
    fn without_repository(folder: &Path) -> Result<Self, git2::Error> {
        let repo = Repository::from_odb(Odb::new()?)?;
        let update_gitlink = false;
        repo.set_workdir(folder, update_gitlink)?;
        Ok(Self { repo, index: None, prefix: PathBuf::new() })
    }

    fn ignores_whole_folder(&self) -> bool {
        let is_top = self.prefix.as_os_str().is_empty();
        let folder_itself = "";
        !is_top && self.ignores_folder(folder_itself)
    }

    fn ignores_file(&self, path: &str) -> bool {
        !self.tracks_file(path) && self.repo.is_path_ignored(self.prefix.join(path)).unwrap_or(false)
    }

    fn ignores_folder(&self, path: &str) -> bool {
        !self.tracks_folder(path) && self.repo.is_path_ignored(slashed(&self.folder_path(path))).unwrap_or(false)
    }

    fn tracks_file(&self, path: &str) -> bool {
        self.index.as_ref().is_some_and(|index| index.get_path(&self.prefix.join(path), NORMAL_STAGE).is_some())
    }

    fn tracks_folder(&self, path: &str) -> bool {
        self.index.as_ref().is_some_and(|index| index.find_prefix(slashed(&self.folder_path(path))).is_ok())
    }

    /// A folder's path in the work tree, with the trailing `/` by which git knows a folder.
    fn folder_path(&self, path: &str) -> PathBuf {
        self.prefix.join(path).join("")
    }
}

/// What the user's `git` says of the files below one folder.
pub(super) struct ListedRules {
    /// The files that it ignores. A folder stands for all that is in it.
    ignored: BTreeSet<String>,
    /// The files that it tracks, and the folders that hold them.
    tracked: BTreeSet<String>,
}

impl ListedRules {
    fn read(git: &GitProgram) -> Result<Self> {
        let printed = git.run(&["ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory"])?;
        let ignored = nul_separated(&printed).iter().map(|path| path.trim_end_matches('/').to_owned()).collect();
        let mut tracked = BTreeSet::new();
        for path in git.tracked_files()? {
            tracked.extend(RelPath::of(&path).folders().map(str::to_owned));
            tracked.insert(path);
        }
        Ok(Self { ignored, tracked })
    }

    fn ignores(&self, path: &str) -> bool {
        self.ignored.contains(path) || RelPath::of(path).folders().any(|folder| self.ignored.contains(folder))
    }
}
