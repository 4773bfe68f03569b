//! Which files git ignores.

use std::path::{Path, PathBuf};

use git2::{Index, Odb, Repository};

/// Those of `paths` that a commit of the output folder would leave out. None, if it is not meant to be committed.
pub(crate) fn ignored_output<'a>(out: &Path, paths: impl IntoIterator<Item = &'a str>) -> Vec<&'a str> {
    let git = GitIgnore::in_repository(out).filter(|git| !git.ignores(super::OWNED_LIST, false));
    git.map(|git| paths.into_iter().filter(|path| git.ignores(path, false)).collect()).unwrap_or_default()
}

/// Git's view of one folder.
pub(super) struct GitIgnore {
    repo: Repository,
    /// `None` outside a repository, where `.gitignore` files still count: they often guard secrets.
    index: Option<Index>,
    /// The folder's path within the work tree.
    prefix: PathBuf,
    has_rules: bool,
}

impl GitIgnore {
    /// `root` must be canonical.
    pub(super) fn open(root: &Path) -> Result<Self, git2::Error> {
        if let Some(found) = Self::in_repository(root) {
            return Ok(found);
        }
        let repo = Repository::from_odb(Odb::new()?)?;
        repo.set_workdir(root, false)?;
        Ok(Self { repo, index: None, prefix: PathBuf::new(), has_rules: false })
    }

    fn in_repository(root: &Path) -> Option<Self> {
        let repo = Repository::discover(root).ok()?;
        let prefix = root.strip_prefix(repo.workdir()?.canonicalize().ok()?).ok()?.to_owned();
        let found = Self { index: repo.index().ok(), repo, prefix, has_rules: true };
        // A repository that ignores the whole folder says nothing about the files in it.
        (found.prefix.as_os_str().is_empty() || !found.ignores("", true)).then_some(found)
    }

    /// Tells of a `.gitignore`. Outside a repository nothing is looked up before the first one.
    pub(super) fn saw_rules(&mut self) {
        self.has_rules = true;
    }

    pub(super) fn ignores(&self, path: &str, is_folder: bool) -> bool {
        if !self.has_rules {
            return false;
        }
        let mut path = self.prefix.join(path);
        if is_folder {
            path.push("");
        }
        let tracked = self.index.as_ref().is_some_and(|index| {
            if is_folder { index.find_prefix(&path).is_ok() } else { index.get_path(&path, 0).is_some() }
        });
        !tracked && self.repo.is_path_ignored(&path).unwrap_or(false)
    }
}
