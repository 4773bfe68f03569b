//! `check --release`: finds plugins that have changed since their release and still have its version.
//! A host that keys its cache on the version never delivers such a change.

use std::collections::btree_map::Entry;
use std::collections::{BTreeMap, BTreeSet};

use anyhow::Result;
use git2::{ObjectType, Oid, TreeWalkMode, TreeWalkResult};

use super::changelog::CHANGELOG;
use super::error::refusal;
use super::history::{History, Release};
use crate::generator::diagnostic::{Diagnostic, Severity};
use crate::generator::model::{CATALOG, MANIFEST, Plugin, display_path};
use crate::generator::plan::{Plan, plugin_folder};
use crate::generator::source::Project;
use crate::generator::tree::{self, File, RelPath};
use crate::protocol::Host;

/// The bit of a mode in git that makes a file executable.
const EXECUTABLE_BIT: i32 = 0o100;

/// Compares each plugin's output for `hosts` with the release of its version, and reports each plugin that
/// differs or cannot be compared. `hosts` must not be empty.
pub(crate) fn unreleased_changes(project: &Project, plan: &Plan, hosts: &[Host]) -> Result<Vec<Diagnostic>> {
    let history = match History::require(project, "`check --release`") {
        Ok(history) => history,
        Err(error) => return Ok(vec![error]),
    };
    let mut gate = Gate { history, project, plan, hosts, rebuilt: BTreeMap::new() };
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
        let releases = gate.history.releases(&plugin.name)?;
        if let Some(release) = releases.iter().find(|release| release.tag == tag) {
            diagnostics.extend(gate.compare(plugin, version, release)?);
        } else if let Err(shallow) = gate.history.refuse_if_shallow(&format!("the tag {tag}")) {
            return Ok(vec![shallow]);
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
    /// The releases that had to be built again, by commit. Several plugins may be released in one commit.
    rebuilt: BTreeMap<Oid, Plan>,
}

/// A file of a plugin, as git would record it.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Fingerprint {
    /// Its path from the plugin's folder.
    path: String,
    hash: Oid,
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
        let is_ignored = !tree::ignored_output(&self.project.out, [file.as_str()]).is_empty();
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
            let current = planned_files(self.plan, &folder)?;
            // A host that was added since the release has no installed copy.
            if released.is_empty() {
                continue;
            }
            for Fingerprint { path, .. } in released.symmetric_difference(&current) {
                // Several plugins can each carry a copy of the same catalog or changelog. Releasing one plugin changes
                // that file, which must not make the other plugins need a release too.
                let is_shared = path == CATALOG || (shares_folder && path == CHANGELOG);
                if !is_shared && !self.was_released_with_lf(&folder, path, &released) {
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
    fn was_released_with_lf(&self, folder: &RelPath, path: &str, released: &BTreeSet<Fingerprint>) -> bool {
        let Some(file) = self.plan.output.get(&folder.join(path)) else { return false };
        let text = String::from_utf8_lossy(&file.bytes).replace("\r\n", "\n");
        let with_lf = File { executable: file.executable, ..File::new(text) };
        fingerprint(path, &with_lf).is_ok_and(|converted| released.contains(&converted))
    }

    /// Lists the files that a folder of the output had in a release. If the release's commit does not hold the output,
    /// the release is built again.
    fn released_files(&mut self, release: &Release, folder: &RelPath) -> Result<BTreeSet<Fingerprint>> {
        let commit = self.history.repo.find_commit(release.commit)?;
        let is_output_committed = self.history.folder_at(&commit, &self.project.out).is_some();
        if is_output_committed {
            return match self.history.folder_at(&commit, &folder.under(&self.project.out)) {
                Some(committed) => committed_files(&committed),
                None => Ok(BTreeSet::new()),
            };
        }
        let plan = match self.rebuilt.entry(release.commit) {
            Entry::Occupied(known) => known.into_mut(),
            Entry::Vacant(new) => new.insert(self.history.plan_at(release)?),
        };
        planned_files(plan, folder)
    }
}

fn committed_files(folder: &git2::Tree<'_>) -> Result<BTreeSet<Fingerprint>> {
    let mut files = BTreeSet::new();
    folder.walk(TreeWalkMode::PreOrder, |parent, entry| {
        if entry.kind() == Some(ObjectType::Blob) {
            files.insert(Fingerprint {
                path: format!("{parent}{}", String::from_utf8_lossy(entry.name_bytes())),
                hash: entry.id(),
                executable: entry.filemode() & EXECUTABLE_BIT != 0,
            });
        }
        TreeWalkResult::Ok
    })?;
    Ok(files)
}

fn planned_files(plan: &Plan, folder: &RelPath) -> Result<BTreeSet<Fingerprint>> {
    tree::below(&plan.output, folder).map(|found| fingerprint(found.from_folder, found.file)).collect()
}

fn fingerprint(path: &str, file: &File) -> Result<Fingerprint> {
    let hash = Oid::hash_object(ObjectType::Blob, &file.bytes)?;
    Ok(Fingerprint { path: path.to_owned(), hash, executable: file.executable })
}
