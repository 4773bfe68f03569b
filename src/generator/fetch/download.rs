//! Gets the files that a request needs: those of the chosen plugins, from the source and from the repositories that its
//! catalog points to.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use serde_json::Value;
use walkdir::WalkDir;

use super::address::{Address, GitAddress};
use super::cache::{CachedRepository, Revision};
use super::entries::{self, RemoteEntry, entries_of, local_folder, parse_json};
use crate::generator::diagnostic::Diagnostic;
use crate::generator::model::{CATALOG, MANIFEST, slug};
use crate::generator::source::Project;
use crate::generator::source::config::{CONFIG_FILE, ComponentKind};
use crate::generator::tree::{self, File, Filter, Overlay, RelPath, SourceFiles};
use crate::protocol::Host;

/// Where the plugins from other repositories are put among the source's files. Messages show this name.
const FOLLOWED_FOLDER: &str = "other-repositories";

/// What to fetch.
pub(crate) struct FetchRequest<'a> {
    pub(crate) address: &'a Address,
    /// The plugins of a marketplace. With no names, all are meant.
    pub(crate) plugins: &'a [String],
    /// With no kinds, all are meant.
    pub(crate) only: &'a [ComponentKind],
    pub(crate) hosts: &'a [Host],
    /// What an earlier install got. A tag among these must still lead to its commit.
    pub(crate) earlier: &'a [Revision],
    /// Whether a branch also stays at its earlier commit.
    pub(crate) keeps_commits: bool,
    pub(crate) cache: &'a Path,
    /// Whether git shows its progress on the terminal.
    pub(crate) shows_progress: bool,
    /// Is told each address before it is fetched.
    pub(crate) announce: &'a dyn Fn(&str),
}

/// A source whose catalog lists only the chosen plugins, each with its files.
pub(super) struct Download {
    pub(super) project: Project,
    pub(super) files: SourceFiles,
    /// The source's own revision, unless it is a folder.
    pub(super) revision: Option<Revision>,
    /// The revision of each followed entry, by the entry's name.
    pub(super) followed: BTreeMap<String, Revision>,
}

impl FetchRequest<'_> {
    /// The inner error is a mistake in the source's config.
    pub(super) fn download(&self) -> Result<Result<Download, Diagnostic>> {
        let mut download = match self.address {
            Address::Folder(folder) => read_source(folder, None)?,
            Address::Git(address) => {
                let repository = CachedRepository::open(self.cache, address, self.shows_progress)?;
                let revision = self.revision_in(&repository, address)?;
                let needed = self.needed_paths(&repository, &revision.commit);
                read_source(&check_out(&repository, &revision.commit, &needed)?, Some(revision))?
            }
        };
        if let Ok(download) = &mut download {
            self.narrow_catalog(download)?;
        }
        Ok(download)
    }

    fn revision_in(&self, repository: &CachedRepository, address: &GitAddress) -> Result<Revision> {
        (self.announce)(&Address::Git(address.clone()).to_string());
        let Some(earlier) = self.earlier.iter().find(|revision| revision.is_of(address)) else {
            return repository.fetch();
        };
        if self.keeps_commits && !earlier.is_tag {
            return repository.fetch_commit(&earlier.commit);
        }
        let current = repository.fetch()?;
        ensure!(
            !earlier.is_tag || current.commit == earlier.commit,
            "the tag `{}` of {} has moved from {} to {}; if you trust that, install it again with `--force`",
            address.reference.as_deref().unwrap_or(""),
            address.url,
            earlier.short_commit(),
            current.short_commit()
        );
        Ok(current)
    }

    /// The catalog and the folders of the chosen plugins. If that cannot be told from the catalog alone, it is the root.
    fn needed_paths(&self, repository: &CachedRepository, commit: &str) -> Vec<RelPath> {
        let everything = vec![RelPath::default()];
        if self.plugins.is_empty() || repository.read(commit, CONFIG_FILE).is_some() {
            return everything;
        }
        let Some(catalog) = repository.read(commit, CATALOG).and_then(|bytes| parse_json(&bytes)) else {
            return everything;
        };
        let mut paths = vec![RelPath::of(CATALOG)];
        for name in self.plugins {
            let entry = entries_of(&catalog).iter().find(|entry| entry["name"] == **name);
            let Some(folder) = entry.and_then(|entry| local_folder(&catalog, entry)) else { return everything };
            paths.push(folder);
        }
        paths
    }

    /// Takes the other entries out of the catalog, and fetches the chosen plugins that are in other repositories.
    fn narrow_catalog(&self, download: &mut Download) -> Result<()> {
        let Some(mut catalog) = download.files.tree.get(CATALOG).and_then(|file| parse_json(&file.bytes)) else {
            return Ok(());
        };
        let mut chosen = if self.plugins.is_empty() {
            entries_of(&catalog).to_vec()
        } else {
            entries::pick(&catalog, self.plugins, &download.files.tree)?
        };
        for entry in &mut chosen {
            let name = entry["name"].as_str().unwrap_or("").to_owned();
            let advice = if self.plugins.is_empty() { " (`--plugin` picks others without it)" } else { "" };
            self.follow(entry, &name, download).with_context(|| format!("cannot follow the entry `{name}`{advice}"))?;
        }
        if chosen != entries_of(&catalog) {
            catalog["plugins"] = chosen.into();
            download.files.tree.insert(RelPath::of(CATALOG), File::new(format!("{catalog:#}\n")));
        }
        Ok(())
    }

    /// If the entry points to another repository, this adds that plugin's files and points the entry at them.
    fn follow(&self, entry: &mut Value, name: &str, download: &mut Download) -> Result<()> {
        let Some(RemoteEntry { address, folder }) = RemoteEntry::read(entry)? else {
            let is_package = entry["source"].is_object();
            ensure!(
                !is_package || self.plugins.is_empty(),
                "its `source` is no git repository, and only those are fetched"
            );
            return Ok(());
        };
        // A catalog may list its own repository by its address.
        let own_manifest = download.files.tree.get(&folder.join(MANIFEST)).and_then(|file| parse_json(&file.bytes));
        if own_manifest.is_some_and(|manifest| manifest["name"] == name) {
            return Ok(());
        }
        if address.is_on_this_machine() && !self.address.is_on_this_machine() {
            bail!("a catalog from elsewhere may not point to {}, which is on this machine", address.url);
        }
        let repository = CachedRepository::open(self.cache, &address, self.shows_progress)?;
        let revision = self.revision_in(&repository, &address)?;
        let checkout = check_out(&repository, &revision.commit, std::slice::from_ref(&folder))?;
        let filter = Filter { is_excluded: &|_| false, is_passed_over: &|_| false, is_from_commit: true };
        let other = tree::read_source(&checkout, &filter, &Overlay::new())?;

        let new_folder = RelPath::of(FOLLOWED_FOLDER).join(&slug(name));
        download.files.graft(other, &folder, &new_folder);
        download.followed.insert(name.to_owned(), revision);
        entry["source"] = new_folder.dotted().into();
        Ok(())
    }
}

/// Checks out `paths`, or the whole commit if that is needed to tell what they lead to.
fn check_out(repository: &CachedRepository, commit: &str, paths: &[RelPath]) -> Result<PathBuf> {
    if !paths.iter().any(RelPath::is_root)
        && let Ok(folder) = repository.check_out(commit, paths)
        && !WalkDir::new(&folder).into_iter().flatten().any(|entry| entry.path_is_symlink())
    {
        return Ok(folder);
    }
    repository.check_out(commit, &[RelPath::default()])
}

/// Reads all that the build needs from the folder, which may be gone by then.
fn read_source(folder: &Path, revision: Option<Revision>) -> Result<Result<Download, Diagnostic>> {
    let mut project = match Project::to_install(folder)? {
        Ok(project) => project,
        Err(mistake) => return Ok(Err(mistake)),
    };
    project.is_from_commit = revision.is_some();
    if let Some(refusal) = project.refusal_of_source() {
        return Ok(Err(refusal));
    }
    let mut mistakes = Vec::new();
    let files = project.read_source(&mut mistakes)?;
    project.templates_in_memory = Some(project.read_templates(&mut mistakes)?);
    match mistakes.into_iter().find(Diagnostic::is_error) {
        Some(error) => Ok(Err(error)),
        None => Ok(Ok(Download { project, files, revision, followed: BTreeMap::new() })),
    }
}
