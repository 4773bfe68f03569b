//! Keeps a bare copy of each repository that was installed from, with only the commits that were asked for.
//!
//! The user's own `git` fetches, so that their credentials and proxies apply. Nothing in a repository runs.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use serde::{Deserialize, Serialize};

use super::address::GitAddress;
use crate::base::folders::readable_entries;
use crate::base::hash::digest;
use crate::base::paths::canonical;
use crate::generator::model::{slug, with_hash};
use crate::generator::tree::{GitProgram, Lock, RelPath};

const SHORT_COMMIT_DIGITS: usize = 7;
/// The lengths of a commit's id, with SHA-1 and with SHA-256.
const COMMIT_DIGITS: [usize; 2] = [40, 64];
/// The user's settings must not change a checkout's bytes, or start a hook.
const CHECKOUT_SETTINGS: [&str; 4] =
    ["core.autocrlf=false", "core.eol=lf", "core.symlinks=true", "core.hooksPath=/dev/null"];

/// The commit that an address led to. It is stored in receipts and in the lock file.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Revision {
    pub(crate) url: String,
    #[serde(rename = "ref", default, skip_serializing_if = "Option::is_none")]
    pub(crate) reference: Option<String>,
    pub(crate) commit: String,
    /// A tag, unlike a branch, is not meant to move.
    #[serde(rename = "tag", default, skip_serializing_if = "std::ops::Not::not")]
    pub(crate) is_tag: bool,
}

impl Revision {
    pub(crate) fn short_commit(&self) -> &str {
        self.commit.get(..SHORT_COMMIT_DIGITS).unwrap_or(&self.commit)
    }

    pub(super) fn is_of(&self, address: &GitAddress) -> bool {
        self.url == address.url && self.reference == address.reference
    }
}

/// One repository's place in the cache. No other run can use it while this value lives.
pub(super) struct CachedRepository {
    address: GitAddress,
    folder: PathBuf,
    shows_progress: bool,
    _lock: Lock,
}

impl CachedRepository {
    pub(super) fn open(cache: &Path, address: &GitAddress, shows_progress: bool) -> Result<Self> {
        let folder = folder_in_cache(cache, &address.url);
        let lock = Lock::to_write(&folder)?;
        // If this run is killed, the next one must wait for a git that is still fetching.
        lock.share_with_children()?;
        let repository = Self { address: address.clone(), folder, shows_progress, _lock: lock };
        repository.clear_leftovers();
        Ok(repository)
    }

    /// Asks the remote what the address leads to now, and fetches that commit.
    pub(super) fn fetch(&self) -> Result<Revision> {
        let reference = self.address.reference.as_deref().unwrap_or("HEAD");
        if is_commit_id(reference) {
            return self.fetch_commit(reference);
        }
        self.fetch_ref(reference)?;
        let commit = self.git().text(&["rev-parse", "--verify", "FETCH_HEAD^{commit}"])?;
        // This file is for programs, and is never translated.
        let is_tag = fs::read_to_string(self.git_folder().join("FETCH_HEAD"))?.contains("\ttag '");
        Ok(Revision { is_tag, ..self.revision(commit) })
    }

    /// Makes sure that the cache has the commit. If it does already, the network is not needed.
    pub(super) fn fetch_commit(&self, commit: &str) -> Result<Revision> {
        ensure!(is_commit_id(commit), "`{commit}` is no commit's id");
        let commit = commit.to_ascii_lowercase();
        if !self.git_folder().exists() || self.git().run(&["cat-file", "-e", &commit]).is_err() {
            self.fetch_ref(&commit)?;
        }
        Ok(self.revision(commit))
    }

    /// The content of one file of a commit, if it has that file.
    pub(super) fn read(&self, commit: &str, path: &str) -> Option<Vec<u8>> {
        self.git().run(&["cat-file", "blob", &format!("{commit}:{path}")]).ok()
    }

    /// Writes the files at `paths` into a scratch folder, and returns it. Its name is the repository's, since a plugin
    /// without a manifest is named after its folder.
    pub(super) fn check_out(&self, commit: &str, paths: &[RelPath]) -> Result<PathBuf> {
        let files = self.scratch_folder().join(slug(self.address.repository_name()));
        fs::create_dir_all(&files).with_context(|| format!("cannot write {}", files.display()))?;
        let mut arguments: Vec<String> =
            CHECKOUT_SETTINGS.iter().flat_map(|setting| ["-c".into(), (*setting).into()]).collect();
        arguments.push(format!("--work-tree={}", files.display()));
        arguments.extend(["restore", "--worktree", "--source", commit, "--"].map(str::to_owned));
        arguments.extend(paths.iter().map(|path| format!(":(literal,top){path}")));
        self.git().run(&arguments).with_context(|| format!("cannot take the files out of {}", self.address.url))?;
        Ok(canonical(&files)?)
    }

    fn fetch_ref(&self, reference: &str) -> Result<()> {
        let url = &self.address.url;
        if !self.git_folder().exists() {
            // A clone takes on the remote's kind of hash. It gets its final name only once it is whole.
            let clone = self.scratch_folder().join("clone");
            let arguments = ["clone", "--bare", "--no-local", "--template=", "--", url, &clone.to_string_lossy()];
            self.download(&GitProgram::in_folder(&self.folder), &arguments)
                .with_context(|| format!("cannot fetch {url}"))?;
            fs::rename(clone, self.git_folder())?;
        }
        // The ref keeps the commit in the cache, and tells the next fetch what is here already.
        let refspec = format!("+{reference}:refs/fetched/{}", with_hash("ref", reference));
        let fetched =
            self.download(&self.git(), &["fetch", "--no-auto-gc", "--no-recurse-submodules", "--", url, &refspec]);
        if fetched.is_err()
            && reference.len() >= SHORT_COMMIT_DIGITS
            && is_hexadecimal(reference)
            && !is_commit_id(reference)
        {
            bail!("cannot fetch `{reference}` from {url}; a commit needs its whole id");
        }
        fetched.with_context(|| format!("cannot fetch `{reference}` from {url}"))
    }

    fn revision(&self, commit: String) -> Revision {
        Revision { url: self.address.url.clone(), reference: self.address.reference.clone(), commit, is_tag: false }
    }

    fn git(&self) -> GitProgram {
        GitProgram::in_bare_repository(&self.git_folder())
    }

    fn git_folder(&self) -> PathBuf {
        self.folder.join("git")
    }

    fn scratch_folder(&self) -> PathBuf {
        self.folder.join("scratch")
    }

    /// Runs `git clone` or `git fetch` for a single commit.
    fn download(&self, git: &GitProgram, arguments: &[&str]) -> Result<()> {
        let mut arguments = arguments.to_vec();
        arguments.splice(1..1, ["--depth=1", "--no-tags", "--quiet"]);
        if self.shows_progress {
            arguments.insert(4, "--progress");
            return git.run_on_terminal(&arguments);
        }
        git.run(&arguments).map(drop)
    }

    /// Removes what a killed run may have left, such as the lock files that git would stop at.
    fn clear_leftovers(&self) {
        fs::remove_dir_all(self.scratch_folder()).ok();
        for folder in [self.git_folder(), self.git_folder().join("refs/fetched")] {
            for entry in readable_entries(&folder)
                .filter(|entry| entry.path().extension().is_some_and(|ending| ending == "lock"))
            {
                fs::remove_file(entry.path()).ok();
            }
        }
    }
}

impl Drop for CachedRepository {
    fn drop(&mut self) {
        fs::remove_dir_all(self.scratch_folder()).ok();
        // The folder is empty if the first fetch failed.
        fs::remove_dir(&self.folder).ok();
    }
}

/// Removes a repository from the cache, and the cache's folders if that leaves them empty.
pub(crate) fn forget_repository(cache: &Path, url: &str) {
    let folder = folder_in_cache(cache, url);
    if !Lock::is_taken(&folder) {
        fs::remove_dir_all(folder).ok();
        fs::remove_dir(cache).ok();
    }
}

fn folder_in_cache(cache: &Path, url: &str) -> PathBuf {
    cache.join(digest(url))
}

fn is_hexadecimal(text: &str) -> bool {
    text.chars().all(|digit| digit.is_ascii_hexdigit())
}

fn is_commit_id(text: &str) -> bool {
    COMMIT_DIGITS.contains(&text.len()) && is_hexadecimal(text)
}
