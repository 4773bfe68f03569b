//! Reads and writes a repository through the git library, on a machine that has no `git`.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use git2::build::TreeUpdateBuilder;
use git2::{DiffOptions, ErrorCode, FileMode, ObjectType, Oid, Signature, Sort, Time, TreeWalkMode, TreeWalkResult};

use super::{AUTHOR_ADDRESS, AUTHOR_NAME, Commit, LoggedCommit, Repository, StoredFile, Tag};
use crate::base::paths::canonical;
use crate::generator::tree::Tree;

pub(super) fn open(folder: &Path) -> Result<Option<(Box<dyn Repository>, PathBuf)>> {
    let repo = match git2::Repository::discover(folder) {
        Err(error) if error.code() == ErrorCode::NotFound => return Ok(None),
        found => found.context("only git itself can read this repository, and it is not installed")?,
    };
    let Some(work_tree) = repo.workdir() else { return Ok(None) };
    let work_tree = canonical(work_tree)?;
    Ok(Some((Box::new(Library { repo }), work_tree)))
}

struct Library {
    repo: git2::Repository,
}

impl Repository for Library {
    fn is_shallow(&self) -> Result<bool> {
        Ok(self.repo.is_shallow())
    }

    fn find_commit(&self, reference: &str) -> Result<Option<Commit>> {
        let Ok(commit) = self.repo.find_reference(reference).and_then(|found| found.peel_to_commit()) else {
            return Ok(None);
        };
        let has_parents = commit.parent_count() > 0;
        Ok(Some(Commit { id: commit.id().to_string(), has_parents, seconds: commit.time().seconds() }))
    }

    fn tags(&self) -> Result<Vec<Tag>> {
        let no_filter = None;
        let mut tags = Vec::new();
        for name in self.repo.tag_names(no_filter)?.iter_bytes().map(String::from_utf8_lossy) {
            if let Some(commit) = self.find_commit(&format!("refs/tags/{name}"))? {
                tags.push(Tag { name: name.into_owned(), commit: commit.id });
            }
        }
        Ok(tags)
    }

    fn reaches(&self, from: &str, earlier: &str) -> Result<bool> {
        Ok(from == earlier || self.repo.graph_descendant_of(from.parse()?, earlier.parse()?)?)
    }

    fn log(&self, head: &str, since: Option<&str>, folders: &[&str]) -> Result<Vec<LoggedCommit>> {
        let mut walk = self.repo.revwalk()?;
        walk.set_sorting(Sort::TOPOLOGICAL | Sort::REVERSE)?;
        walk.push(head.parse()?)?;
        if let Some(since) = since {
            walk.hide(since.parse()?)?;
        }
        let mut commits = Vec::new();
        for id in walk {
            let commit = self.repo.find_commit(id?)?;
            if commit.parent_count() > 1 {
                continue;
            }
            let paths = self.changed_paths(&commit, folders)?;
            if !paths.is_empty() {
                let message = String::from_utf8_lossy(commit.message_bytes()).into_owned();
                commits.push(LoggedCommit { id: commit.id().to_string(), message, paths });
            }
        }
        Ok(commits)
    }

    fn commits_changing(&self, head: &str, path: &str) -> Result<Vec<String>> {
        let mut ids = Vec::new();
        let mut next = Some(self.repo.find_commit(head.parse()?)?);
        while let Some(commit) = next {
            if !self.changed_paths(&commit, &[path])?.is_empty() {
                ids.push(commit.id().to_string());
            }
            next = commit.parent(0).ok();
        }
        Ok(ids)
    }

    fn files_at(&self, commit: &str, paths: &[&str]) -> Result<Vec<StoredFile>> {
        let mut files = Vec::new();
        self.repo.find_commit(commit.parse()?)?.tree()?.walk(TreeWalkMode::PreOrder, |folder, entry| {
            let path = format!("{folder}{}", String::from_utf8_lossy(entry.name_bytes()));
            let is_wanted = paths.iter().any(|wanted| Path::new(&path).starts_with(wanted));
            let leads_to_wanted = paths.iter().any(|wanted| Path::new(wanted).starts_with(&path));
            if is_wanted && entry.kind() == Some(ObjectType::Blob) {
                files.push(StoredFile { path, id: entry.id().to_string(), mode: entry.filemode().unsigned_abs() });
            }
            if is_wanted || leads_to_wanted { TreeWalkResult::Ok } else { TreeWalkResult::Skip }
        })?;
        Ok(files)
    }

    fn contents(&self, files: &[StoredFile]) -> Result<Vec<Vec<u8>>> {
        let mut contents = Vec::new();
        for file in files {
            let blob = self.repo.find_blob(file.id.parse()?).with_context(|| {
                format!("this clone lacks an earlier `{}`; install git, which can fetch it", file.path)
            })?;
            contents.push(blob.content().to_vec());
        }
        Ok(contents)
    }

    fn tracked_files(&self) -> Result<Vec<String>> {
        Ok(self.repo.index()?.iter().map(|entry| String::from_utf8_lossy(&entry.path).into_owned()).collect())
    }

    fn is_checked_out(&self, reference: &str) -> Result<bool> {
        let common_folder = self.repo.commondir();
        let mut git_folders = vec![common_folder.to_owned()];
        for name in self.repo.worktrees()?.iter_bytes() {
            git_folders.push(common_folder.join("worktrees").join(&*String::from_utf8_lossy(name)));
        }
        let mut heads = git_folders.iter().filter_map(|folder| fs::read_to_string(folder.join("HEAD")).ok());
        Ok(heads.any(|head| head.trim().strip_prefix("ref: ") == Some(reference)))
    }

    fn replace_branch(&self, reference: &str, files: &Tree, message: &str, seconds: i64) -> Result<String> {
        let tree = self.repo.find_tree(self.store_tree(files)?)?;
        let minutes_from_utc = 0;
        let author = Signature::new(AUTHOR_NAME, AUTHOR_ADDRESS, &Time::new(seconds, minutes_from_utc))?;
        let no_reference_to_update = None;
        let no_parents = [];
        let commit = self.repo.commit(no_reference_to_update, &author, &author, message, &tree, &no_parents)?;
        let overwrite = true;
        self.repo.reference(reference, commit, overwrite, "fnd-gen dist")?;
        Ok(commit.to_string())
    }
}

impl Library {
    /// The files at or below `paths` that differ between a commit and its first parent.
    fn changed_paths(&self, commit: &git2::Commit<'_>, paths: &[&str]) -> Result<Vec<String>> {
        let mut options = DiffOptions::new();
        options.disable_pathspec_match(true);
        // Without any path, the whole work tree is compared.
        if !paths.contains(&"") {
            for path in paths {
                options.pathspec(path);
            }
        }
        let before = commit.parent(0).ok().map(|parent| parent.tree()).transpose()?;
        let diff = self.repo.diff_tree_to_tree(before.as_ref(), Some(&commit.tree()?), Some(&mut options))?;
        Ok(diff.deltas().filter_map(|delta| Some(delta.new_file().path()?.to_string_lossy().into_owned())).collect())
    }

    fn store_tree(&self, files: &Tree) -> Result<Oid> {
        let mut updates = TreeUpdateBuilder::new();
        for (path, file) in files {
            let mode = if file.executable { FileMode::BlobExecutable } else { FileMode::Blob };
            updates.upsert(path.as_str(), self.repo.blob(&file.bytes)?, mode);
        }
        let empty = self.repo.find_tree(self.repo.treebuilder(None)?.write()?)?;
        Ok(updates.create_updated(&self.repo, &empty)?)
    }
}
