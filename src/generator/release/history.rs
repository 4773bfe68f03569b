//! Reads a plugin's history from git: its release tags, its commits, and its files at a tag.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use anyhow::Result;
use semver::Version;
use serde_json::Value;

use super::error::{ReleaseError, refusal};
use super::repository::{self, Commit, Repository, StoredFile, Tag};
use super::undone::{self, Entry};
use crate::base::paths::relative_text;
use crate::generator::source::Project;

/// Text that no real tag can hold. When it is passed to `config.release.tag` in place of a plugin's name or version,
/// its position in the result shows where that name or version stands in a tag.
pub(super) const TAG_PLACEHOLDER: &str = "\0";

/// The git repository that holds a project's source.
pub(super) struct History<'a> {
    pub(super) repo: Box<dyn Repository>,
    /// The canonical path of the repository's top folder.
    pub(super) work_tree: PathBuf,
    /// The commit that is checked out. A new repository has none.
    pub(super) head: Option<Commit>,
    pub(super) project: &'a Project,
    tags: Vec<Tag>,
}

/// An earlier release of a plugin.
pub(super) struct Release {
    /// The name of its tag, or words such as `version 1.2.0` for a release that has none.
    pub(super) tag: String,
    pub(super) version: Version,
    pub(super) commit: String,
}

/// Which releases count as the last one.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Baseline {
    AnyRelease,
    /// Not a candidate such as 1.1.0-rc.1, whose changes users of stable versions have not had.
    StableRelease,
}

impl Baseline {
    pub(super) fn includes(self, version: &Version) -> bool {
        self == Self::AnyRelease || version.pre.is_empty()
    }
}

impl<'a> History<'a> {
    /// Opens the project's repository. `needed_by` tells the user what cannot work without one.
    pub(super) fn require(project: &'a Project, needed_by: &str) -> Result<Self, ReleaseError> {
        Self::open(project)?.ok_or_else(|| {
            let message = format!("{needed_by} needs a git repository that holds the project and its source");
            refusal(message, "run `git init`, and commit the project").into()
        })
    }

    /// Opens the project's repository, if it has one. A repository that cannot be read is an error.
    pub(super) fn open(project: &'a Project) -> Result<Option<Self>> {
        let Some((repo, work_tree)) = repository::open(&project.root)? else { return Ok(None) };
        if !project.source.starts_with(&work_tree) {
            return Ok(None);
        }
        Ok(Some(Self { head: repo.find_commit("HEAD")?, tags: repo.tags()?, repo, work_tree, project }))
    }

    /// Refuses a shallow clone. `missing` tells the user what the clone may lack, such as "the tag v1.2.0".
    pub(super) fn refuse_if_shallow(&self, missing: &str) -> Result<(), ReleaseError> {
        if !self.repo.is_shallow()? {
            return Ok(());
        }
        let fix = "run `git fetch --unshallow --tags`; in GitHub Actions, check out with `fetch-depth: 0`";
        Err(refusal(format!("this is a shallow clone, which may lack {missing}"), fix).into())
    }

    /// Makes an absolute path relative to the work tree, as git names it. Returns `None` if it lies elsewhere.
    pub(super) fn git_path(&self, path: &Path) -> Option<String> {
        relative_text(path, &self.work_tree)
    }

    pub(super) fn has_tag(&self, name: &str) -> bool {
        self.tags.iter().any(|tag| tag.name == name)
    }

    /// Finds a tag of this version in one of the common forms, `v1.2.0` or `1.2.0`.
    pub(super) fn tag_in_common_form(&self, version: &str) -> Option<String> {
        [format!("v{version}"), version.to_owned()].into_iter().find(|tag| self.has_tag(tag))
    }

    /// Lists the plugin's tagged releases, highest version first.
    pub(super) fn releases(&self, plugin: &str) -> Vec<Release> {
        let tag_form = self.project.config.release.tag(plugin, TAG_PLACEHOLDER);
        let (prefix, suffix) = tag_form.split_once(TAG_PLACEHOLDER).unwrap_or((&tag_form, ""));
        let mut releases: Vec<_> = self.tags.iter().filter_map(|tag| release_of(tag, prefix, suffix)).collect();
        releases.sort_by(|a, b| b.version.cmp(&a.version));
        releases
    }

    /// Finds the highest tagged release in the history of the checked-out commit. A release on another branch does not
    /// count.
    pub(super) fn last_release(&self, plugin: &str, baseline: Baseline) -> Result<Option<Release>> {
        let Some(head) = &self.head else { return Ok(None) };
        for release in self.releases(plugin) {
            if baseline.includes(&release.version) && self.repo.reaches(&head.id, &release.commit)? {
                return Ok(Some(release));
            }
        }
        Ok(None)
    }

    /// Finds the commit that last changed a manifest's version to one of the `baseline`, for a release that was never
    /// tagged. The version of the repository's first commit may be a starter's, so it counts only if
    /// `was_released` says so.
    pub(super) fn untagged_release(
        &self,
        manifest: &Path,
        baseline: Baseline,
        was_released: impl Fn(&Version) -> bool,
    ) -> Result<Option<Release>> {
        let (Some(head), Some(manifest)) = (&self.head, &self.git_path(manifest)) else { return Ok(None) };
        let mut found: Option<Release> = None;
        for commit in self.repo.commits_changing(&head.id, manifest)? {
            let Some(stated) = self.version_at(&commit, manifest)? else { break };
            let version = Version::parse(&stated).ok();
            if found.as_ref().is_some_and(|later| version.as_ref() != Some(&later.version)) {
                return Ok(found);
            }
            found = version.filter(|version| baseline.includes(version)).map(|version| Release {
                tag: format!("version {version}"),
                version,
                commit,
            });
        }
        let Some(first) = found else { return Ok(None) };
        // A later commit may only have moved the manifest here, and a shallow clone's first commit is not the real one.
        let is_root_commit = self.repo.find_commit(&first.commit)?.is_some_and(|commit| !commit.has_parents);
        let is_release = is_root_commit && !self.repo.is_shallow()? && was_released(&first.version);
        Ok(is_release.then_some(first))
    }

    /// Reads the version that a manifest states in a commit.
    fn version_at(&self, commit: &str, manifest: &str) -> Result<Option<String>> {
        let Some(bytes) = self.repo.contents(&self.repo.files_at(commit, &[manifest])?)?.pop() else { return Ok(None) };
        let fields: Value = serde_json::from_slice(&bytes).unwrap_or_default();
        Ok(fields["version"].as_str().map(str::to_owned))
    }

    /// Lists what the commits after `since` say of their changes to `folders`, oldest first.
    /// Without a `since`, the whole history counts.
    pub(super) fn entries_since(&self, since: Option<&Release>, folders: &[PathBuf]) -> Result<Vec<Entry>> {
        let Some(head) = &self.head else { return Ok(Vec::new()) };
        let folders: Vec<String> = folders.iter().filter_map(|folder| self.git_path(folder)).collect();
        let folders: Vec<&str> = folders.iter().map(String::as_str).collect();
        let since = since.map(|release| release.commit.as_str());
        let commits = self.repo.log(&head.id, since, &folders)?;

        let files_now = BTreeSet::from_iter(self.repo.files_at(&head.id, &folders)?);
        let files_then: BTreeSet<StoredFile> = match since {
            Some(commit) => self.repo.files_at(commit, &folders)?.into_iter().collect(),
            None => BTreeSet::new(),
        };
        let changed_paths = files_now.symmetric_difference(&files_then).map(|file| file.path.as_str()).collect();
        Ok(undone::entries_of(&commits, changed_paths))
    }
}

/// Reads a tag as a release, if it is a version between `prefix` and `suffix`.
fn release_of(tag: &Tag, prefix: &str, suffix: &str) -> Option<Release> {
    let version = tag.name.strip_prefix(prefix)?.strip_suffix(suffix)?.parse().ok()?;
    Some(Release { tag: tag.name.clone(), version, commit: tag.commit.clone() })
}
