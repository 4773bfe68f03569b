//! `check --release`: finds plugins that have changed since their release and still have its version.
//! A host that keys its cache on the version never delivers such a change.

use std::collections::btree_map::Entry;
use std::collections::{BTreeMap, BTreeSet};

use anyhow::Result;
use git2::{ObjectType, Oid};

use super::changelog::CHANGELOG;
use super::error::{ReleaseError, refusal};
use super::history::{History, Release};
use super::rebuild::plan_at;
use super::repository::StoredFile;
use crate::base::hash::sha256;
use crate::generator::diagnostic::{Diagnostic, Severity};
use crate::generator::model::{CATALOG, MANIFEST, Plugin, display_path};
use crate::generator::plan::{Plan, plugin_folder};
use crate::generator::source::Project;
use crate::generator::tree::{self, FINDER_FILE, File, RelPath};
use crate::protocol::Host;

/// How many digits an id has in a repository that uses SHA-256.
const SHA256_DIGITS: usize = 64;

/// Compares each plugin's output for `hosts` with the release of its version, and reports each plugin that
/// differs or cannot be compared. `hosts` must not be empty.
pub(crate) fn unreleased_changes(project: &Project, plan: &Plan, hosts: &[Host]) -> Result<Vec<Diagnostic>> {
    match compare_plugins(project, plan, hosts) {
        Ok(diagnostics) => Ok(diagnostics),
        Err(ReleaseError::Finding(refusal)) => Ok(vec![refusal]),
        Err(ReleaseError::Failure(error)) => Err(error),
    }
}

fn compare_plugins(project: &Project, plan: &Plan, hosts: &[Host]) -> Result<Vec<Diagnostic>, ReleaseError> {
    let history = History::require(project, "`check --release`")?;
    let mut gate = Gate { history, project, plan, hosts, released: BTreeMap::new() };
    let mut diagnostics = Vec::new();
    let mut never_tagged = Vec::new();
    let mut some_plugin_has_tags = false;
    let any_host = hosts[0];
    for plugin in plan.all_plugins(any_host) {
        let Some(version) = plugin.version() else {
            diagnostics.push(unversioned_warning(plugin));
            continue;
        };
        let tag = project.config.release.tag(&plugin.name, version);
        let releases = gate.history.releases(&plugin.name);
        if let Some(release) = releases.iter().find(|release| release.tag == tag) {
            diagnostics.extend(gate.compare(plugin, version, release)?);
        } else {
            gate.history.refuse_if_shallow(&format!("the tag {tag}"))?;
        }
        if releases.is_empty() {
            never_tagged.push(never_tagged_error(&gate.history, plugin, version, &tag));
        } else {
            some_plugin_has_tags = true;
        }
    }
    // If other plugins have tags, a plugin without one is just new. If none has a tag, nothing was checked at all.
    let severity = if some_plugin_has_tags { Severity::Warning } else { Severity::Error };
    diagnostics.extend(never_tagged.into_iter().map(|error| Diagnostic { severity, ..error }));
    Ok(diagnostics)
}

/// The path of the plugin's manifest from the project's root, for diagnostics.
fn manifest_path(plugin: &Plugin) -> String {
    display_path(&plugin.origin, MANIFEST)
}

fn unversioned_warning(plugin: &Plugin) -> Diagnostic {
    let message = format!("`{}` has no version, so it is not compared; hosts update it with every commit", plugin.name);
    Diagnostic::warning("release", message)
        .file(manifest_path(plugin))
        .fix("to release it by version, run `fnd-gen bump 1.0.0 --tag`")
}

fn never_tagged_error(history: &History<'_>, plugin: &Plugin, version: &str, tag: &str) -> Diagnostic {
    let fix = match history.tag_in_common_form(version) {
        Some(other) => format!("if {other} is its release, give that form as `tag` under `[release]`"),
        None => format!("run `git fetch --tags`, or tag its first release with `git tag {tag}`"),
    };
    refusal(format!("`{}` has no release tag to compare with", plugin.name), fix).file(manifest_path(plugin))
}

/// Compares the present build with releases.
struct Gate<'a> {
    history: History<'a>,
    project: &'a Project,
    plan: &'a Plan,
    hosts: &'a [Host],
    /// The output of each release that has been read, by its commit. Several plugins may be released in one commit.
    released: BTreeMap<String, ReleasedOutput>,
}

enum ReleasedOutput {
    /// The release's commit holds the output. The paths lead from the work tree.
    Committed(Vec<StoredFile>),
    /// The output is not committed, so the release was built again.
    Rebuilt(Box<Plan>),
}

/// A file of a plugin, as git would record it.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Fingerprint {
    /// Its path from the plugin's folder.
    path: String,
    hash: String,
    executable: bool,
}

impl Gate<'_> {
    /// Returns an error if the plugin differs from the release of its version.
    fn compare(&mut self, plugin: &Plugin, version: &str, release: &Release) -> Result<Option<Diagnostic>> {
        let Some(file) = self.first_difference(plugin, release)? else { return Ok(None) };
        let message = format!(
            "`{file}` differs from the release {}, and the version is still {version}: \
             installed copies would never get the change",
            release.tag
        );
        let is_ignored = !tree::ignored_output(&self.project.out, &[file.as_str()]).is_empty();
        let first_step = if is_ignored { "git ignores that file: commit it with `git add --force`, then " } else { "" };
        let flag = if self.plan.plugins.len() > 1 { format!(" --plugin {}", plugin.name) } else { String::new() };
        let fix = format!("{first_step}run `fnd-gen bump auto{flag}`");
        Ok(Some(refusal(message, fix).file(manifest_path(plugin))))
    }

    /// Finds the first of the plugin's files that was added, changed or removed, and returns its path in the output.
    fn first_difference(&mut self, plugin: &Plugin, release: &Release) -> Result<Option<String>> {
        let shares_folder = self.shares_source_folder(plugin);
        for &host in self.hosts {
            let folder = plugin_folder(host, plugin);
            let released = self.released_files(release, &folder)?;
            let current = planned_files(self.plan, &folder, release)?;
            // A host that was added since the release has no installed copy.
            if released.is_empty() {
                continue;
            }
            for Fingerprint { path, .. } in released.symmetric_difference(&current) {
                // Several plugins can each carry a copy of the same catalog or changelog. Releasing one plugin changes
                // that file, which must not make the other plugins need a release too.
                let is_shared = path == CATALOG || (shares_folder && path == CHANGELOG);
                let is_finders = RelPath::of(path).name() == FINDER_FILE;
                if !is_shared && !is_finders && !self.was_released_with_lf(&folder, path, release, &released) {
                    return Ok(Some(format!("{folder}/{path}")));
                }
            }
        }
        Ok(None)
    }

    /// Whether another plugin is built from the same source folder.
    fn shares_source_folder(&self, plugin: &Plugin) -> bool {
        let any_host = self.hosts[0];
        let plugins = self.plan.all_plugins(any_host);
        plugins.iter().filter(|other| other.origin == plugin.origin).count() > 1
    }

    /// Whether the release has this file with LF in place of CRLF. Git may change line ends as it commits a file.
    fn was_released_with_lf(
        &self,
        folder: &RelPath,
        path: &str,
        release: &Release,
        released: &BTreeSet<Fingerprint>,
    ) -> bool {
        let Some(file) = self.plan.output.get(&folder.join(path)) else { return false };
        let text = String::from_utf8_lossy(&file.bytes).replace("\r\n", "\n");
        let with_lf = File { executable: file.executable, ..File::new(text) };
        fingerprint(path, &with_lf, release).is_ok_and(|converted| released.contains(&converted))
    }

    /// Lists the files that a folder of the output had in a release.
    fn released_files(&mut self, release: &Release, folder: &RelPath) -> Result<BTreeSet<Fingerprint>> {
        let output = match self.released.entry(release.commit.clone()) {
            Entry::Occupied(known) => known.into_mut(),
            Entry::Vacant(new) => new.insert(read_output(&self.history, release)?),
        };
        match output {
            ReleasedOutput::Rebuilt(plan) => planned_files(plan, folder, release),
            ReleasedOutput::Committed(files) => {
                let in_work_tree =
                    RelPath::of(&self.history.git_path(&self.project.out).unwrap_or_default()).join(folder.as_str());
                Ok(committed_files(files, &in_work_tree))
            }
        }
    }
}

fn read_output(history: &History<'_>, release: &Release) -> Result<ReleasedOutput> {
    let committed = match history.git_path(&history.project.out) {
        Some(out) => history.repo.files_at(&release.commit, &[&out])?,
        None => Vec::new(),
    };
    if committed.is_empty() {
        return Ok(ReleasedOutput::Rebuilt(Box::new(plan_at(history, release)?)));
    }
    Ok(ReleasedOutput::Committed(committed))
}

fn committed_files(files: &[StoredFile], folder: &RelPath) -> BTreeSet<Fingerprint> {
    let prefix = format!("{folder}/");
    let mut fingerprints = BTreeSet::new();
    for file in files {
        if let Some(path) = file.path.strip_prefix(&prefix) {
            fingerprints.insert(Fingerprint {
                path: path.to_owned(),
                hash: file.id.clone(),
                executable: file.is_executable(),
            });
        }
    }
    fingerprints
}

fn planned_files(plan: &Plan, folder: &RelPath, release: &Release) -> Result<BTreeSet<Fingerprint>> {
    tree::below(&plan.output, folder).map(|found| fingerprint(found.from_folder, found.file, release)).collect()
}

/// Hashes a file as the repository of `release` would. The length of the commit's id shows which hash that uses.
fn fingerprint(path: &str, file: &File, release: &Release) -> Result<Fingerprint> {
    let hash = if release.commit.len() == SHA256_DIGITS {
        sha256(&[format!("blob {}\0", file.bytes.len()).as_bytes(), &file.bytes].concat())
    } else {
        Oid::hash_object(ObjectType::Blob, &file.bytes)?.to_string()
    };
    Ok(Fingerprint { path: path.to_owned(), hash, executable: file.executable })
}
