//! Reads a plugin's history from git: its release tags, its commits, and its files at a tag.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow};
use git2::build::CheckoutBuilder;
use git2::{Commit, Oid, Repository, Sort, Tree};
use semver::Version;
use serde_json::Value;

use super::error::refusal;
use super::message::CommitMessage;
use crate::generator::diagnostic::Diagnostic;
use crate::generator::plan::Plan;
use crate::generator::render::Purpose;
use crate::generator::source::config::CONFIG_FILE;
use crate::generator::source::{Locations, Project};

/// Text that no real tag can hold. When it is passed to `config.release.tag` in place of a plugin's name or version,
/// its position in the result shows where that name or version stands in a tag.
pub(super) const TAG_PLACEHOLDER: &str = "\0";

/// The git repository that holds a project's source.
pub(super) struct History<'a> {
    pub(super) repo: Repository,
    /// The canonical path of the repository's top folder.
    pub(super) work_tree: PathBuf,
    project: &'a Project,
}

/// An earlier release of a plugin.
pub(super) struct Release {
    /// The name of its tag, or words such as `version 1.2.0` for a release that has none.
    pub(super) tag: String,
    pub(super) version: Version,
    pub(super) commit: Oid,
}

impl<'a> History<'a> {
    /// Opens the project's repository. `needed_by` tells the user what cannot work without one.
    pub(super) fn require(project: &'a Project, needed_by: &str) -> Result<Self, Diagnostic> {
        Self::discover(project).map_err(|cause| {
            refusal(format!("{needed_by} needs a git repository: {cause}"), "run `git init`, and commit the project")
        })
    }

    /// Opens the project's repository, if it has one.
    pub(super) fn open(project: &'a Project) -> Option<Self> {
        Self::discover(project).ok()
    }

    fn discover(project: &'a Project) -> Result<Self, String> {
        let repo = Repository::discover(&project.root).map_err(|error| error.message().to_owned())?;
        match repo.workdir().and_then(|folder| folder.canonicalize().ok()) {
            Some(work_tree) if project.source.starts_with(&work_tree) => Ok(Self { repo, work_tree, project }),
            _ => Err("the source is not in the project's repository".to_owned()),
        }
    }

    /// Refuses a shallow clone. `missing` tells the user what the clone may lack, such as "the tag v1.2.0".
    pub(super) fn refuse_if_shallow(&self, missing: &str) -> Result<(), Diagnostic> {
        if self.repo.is_shallow() {
            return Err(refusal(
                format!("this is a shallow clone, which may lack {missing}"),
                "run `git fetch --unshallow --tags`; in GitHub Actions, check out with `fetch-depth: 0`",
            ));
        }
        Ok(())
    }

    /// Returns the commit that is checked out. A new repository has none.
    pub(super) fn head(&self) -> Option<Commit<'_>> {
        self.repo.head().ok()?.peel_to_commit().ok()
    }

    /// Makes an absolute path relative to the work tree, as git names it. Returns `None` if it lies elsewhere.
    pub(super) fn git_path<'p>(&self, path: &'p Path) -> Option<&'p Path> {
        path.strip_prefix(&self.work_tree).ok()
    }

    pub(super) fn has_tag(&self, tag: &str) -> bool {
        self.repo.find_reference(&tag_reference(tag)).is_ok()
    }

    /// Finds a tag of this version in one of the common forms, `v1.2.0` or `1.2.0`.
    pub(super) fn tag_in_common_form(&self, version: &str) -> Option<String> {
        [format!("v{version}"), version.to_owned()].into_iter().find(|tag| self.has_tag(tag))
    }

    /// Lists the plugin's tagged releases, highest version first.
    pub(super) fn releases(&self, plugin: &str) -> Result<Vec<Release>> {
        let tag_form = self.project.config.release.tag(plugin, TAG_PLACEHOLDER);
        let (prefix, suffix) = tag_form.split_once(TAG_PLACEHOLDER).unwrap_or((&tag_form, ""));
        let no_filter = None;
        let tags = self.repo.tag_names(no_filter)?;
        let mut releases: Vec<_> = tags.iter_bytes().filter_map(|tag| self.release_of(tag, prefix, suffix)).collect();
        releases.sort_by(|a, b| b.version.cmp(&a.version));
        Ok(releases)
    }

    /// Reads a tag as a release, if it is a version between `prefix` and `suffix`.
    fn release_of(&self, tag: &[u8], prefix: &str, suffix: &str) -> Option<Release> {
        let tag = std::str::from_utf8(tag).ok()?;
        let version = tag.strip_prefix(prefix)?.strip_suffix(suffix)?.parse().ok()?;
        let commit = self.repo.find_reference(&tag_reference(tag)).ok()?.peel_to_commit().ok()?;
        Some(Release { tag: tag.to_owned(), version, commit: commit.id() })
    }

    /// Finds the highest release in the history of the checked-out commit. A release on another branch does not count.
    pub(super) fn last_release(&self, plugin: &str) -> Result<Option<Release>> {
        let Some(head) = self.head() else { return Ok(None) };
        Ok(self.releases(plugin)?.into_iter().find(|release| self.reaches(head.id(), release.commit)))
    }

    /// Whether `earlier` is the commit `from`, or one of its ancestors.
    fn reaches(&self, from: Oid, earlier: Oid) -> bool {
        from == earlier || self.repo.graph_descendant_of(from, earlier).unwrap_or(false)
    }

    /// Finds the commit that changed a manifest to its present version, for a release that was never tagged.
    /// Returns `None` if that version is not committed yet, or if no other version came right before it.
    pub(super) fn untagged_release(&self, manifest: &Path, version: &Version) -> Option<Release> {
        let present = version.to_string();
        let mut commit = self.head()?;
        if self.version_at(&commit, manifest)? != present {
            return None;
        }
        loop {
            let parent = commit.parent(0).ok()?;
            if self.version_at(&parent, manifest)? != present {
                break;
            }
            commit = parent;
        }
        Some(Release { tag: format!("version {version}"), version: version.clone(), commit: commit.id() })
    }

    /// Reads the version that a manifest states in a commit.
    fn version_at(&self, commit: &Commit<'_>, manifest: &Path) -> Option<String> {
        let entry = commit.tree().ok()?.get_path(self.git_path(manifest)?).ok()?;
        let blob = self.repo.find_blob(entry.id()).ok()?;
        let fields: Value = serde_json::from_slice(blob.content()).ok()?;
        fields["version"].as_str().map(str::to_owned)
    }

    /// Lists the commits after `since` that changed one of `folders`, oldest first.
    /// Without a `since`, the whole history counts.
    pub(super) fn commits_since(&self, since: Option<&Release>, folders: &[PathBuf]) -> Result<Vec<CommitMessage>> {
        let Some(head) = self.head() else { return Ok(Vec::new()) };
        let mut walk = self.repo.revwalk()?;
        walk.set_sorting(Sort::TOPOLOGICAL | Sort::REVERSE)?;
        walk.push(head.id())?;
        if let Some(release) = since {
            walk.hide(release.commit)?;
        }
        let mut messages = Vec::new();
        for id in walk {
            let commit = self.repo.find_commit(id?)?;
            // A merge only repeats what its commits did.
            let is_merge = commit.parent_count() > 1;
            if !is_merge && self.changes_any(&commit, folders) {
                messages.push(CommitMessage::parse(&String::from_utf8_lossy(commit.message_bytes())));
            }
        }
        Ok(messages)
    }

    /// Whether one of `folders` differs between a commit and its parent.
    fn changes_any(&self, commit: &Commit<'_>, folders: &[PathBuf]) -> bool {
        let parent = commit.parent(0).ok();
        folders.iter().any(|folder| {
            let before = parent.as_ref().and_then(|parent| self.folder_at(parent, folder));
            let after = self.folder_at(commit, folder);
            before.map(|tree| tree.id()) != after.map(|tree| tree.id())
        })
    }

    /// Returns the content of a folder in a commit, or `None` if the commit has no such folder.
    pub(super) fn folder_at(&self, commit: &Commit<'_>, folder: &Path) -> Option<Tree<'_>> {
        let path = self.git_path(folder)?;
        let is_work_tree_root = path.as_os_str().is_empty();
        let id = if is_work_tree_root { commit.tree_id() } else { commit.tree().ok()?.get_path(path).ok()?.id() };
        self.repo.find_tree(id).ok()
    }

    /// Builds the project as it was at a release, from a checkout in a scratch folder.
    pub(super) fn plan_at(&self, release: &Release) -> Result<Plan> {
        let scratch = tempfile::tempdir()?;
        // The checkout keeps the work tree's name, since a plugin without a manifest is named after its folder.
        let checkout = scratch.path().join(self.work_tree.file_name().unwrap_or_default());
        let locations = Locations {
            directory: self.path_in_checkout(&checkout, &self.project.root),
            source: Some(self.path_in_checkout(&checkout, &self.project.source)),
            out: None,
        };
        fs::create_dir_all(&locations.directory)?;
        self.check_out_inputs(release, &checkout)?;
        let mut released = Project::open(&locations)?
            .map_err(|mistake| anyhow!("{CONFIG_FILE} at the tag {}: {}", release.tag, mistake.message))?;
        // The checkout may lack the files that the config's `[[markers]]` name, and each missing one would be an error.
        released.config.markers.clear();
        Plan::of(&released, Purpose::Compare)
    }

    /// Maps a path in the work tree to the same place in `checkout`. A path outside the work tree gives `checkout`.
    fn path_in_checkout(&self, checkout: &Path, path: &Path) -> PathBuf {
        checkout.join(self.git_path(path).unwrap_or(Path::new("")))
    }

    /// Writes the source, the config and the templates of a release into the folder `checkout`.
    fn check_out_inputs(&self, release: &Release, checkout: &Path) -> Result<()> {
        let project = self.project;
        let mut options = CheckoutBuilder::new();
        options.force().update_index(false).disable_pathspec_match(true).target_dir(checkout);
        // A source that is the whole work tree needs everything, which git checks out when no path is named.
        if project.source != self.work_tree {
            let config = project.root.join(CONFIG_FILE);
            let inputs = [&project.source, &config].into_iter().chain(&project.templates);
            for path in inputs.filter_map(|input| self.git_path(input)) {
                options.path(path);
            }
        }
        let any_object_type = None;
        let commit = self.repo.find_object(release.commit, any_object_type)?;
        self.repo
            .checkout_tree(&commit, Some(&mut options))
            .with_context(|| format!("cannot read the tag {}", release.tag))
    }
}

/// Returns git's full name for a tag.
pub(super) fn tag_reference(tag: &str) -> String {
    format!("refs/tags/{tag}")
}
