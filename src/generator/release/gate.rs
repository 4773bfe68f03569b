//! `check --release`: a host that keys its cache on the version never delivers a change that keeps it.

use std::collections::btree_map::Entry;
use std::collections::{BTreeMap, BTreeSet};

use anyhow::Result;
use git2::{ObjectType, Oid, TreeWalkMode, TreeWalkResult};

use super::changelog::CHANGELOG;
use super::history::{History, Release};
use super::refusal;
use crate::generator::diagnostic::Diagnostic;
use crate::generator::model::{CATALOG, MANIFEST, Plugin, shown};
use crate::generator::plan::{Plan, plugin_folder};
use crate::generator::source::Project;
use crate::generator::tree::{self, RelPath};
use crate::protocol::Host;

/// Each file's path in its plugin, its hash and whether it is executable.
type Contents = BTreeSet<(String, Oid, bool)>;

pub(crate) fn unreleased_changes(project: &Project, plan: &Plan, hosts: &[Host]) -> Result<Vec<Diagnostic>> {
    let versioned: Vec<_> =
        plan.select(hosts[0], &[]).into_iter().filter_map(|plugin| Some((plugin, plugin.version()?))).collect();
    let history = match History::open(project, "`check --release`") {
        Ok(history) => history,
        Err(error) => return Ok(vec![error]),
    };
    let (mut gate, mut found, mut untagged) =
        (Gate { history, project, plan, rebuilt: BTreeMap::new() }, Vec::new(), Vec::new());
    for (plugin, version) in &versioned {
        let (tag, releases) = (project.config.release.tag(&plugin.name, version), gate.history.releases(&plugin.name)?);
        let manifest = shown(&plugin.origin, MANIFEST);
        if let Some(release) = releases.iter().find(|release| release.tag == tag) {
            let Some(file) = gate.first_difference(plugin, release, hosts)? else { continue };
            let flag = if plan.plugins.len() > 1 { format!(" --plugin {}", plugin.name) } else { String::new() };
            let message = format!(
                "`{file}` differs from the release {tag}, and the version is still {version}: installed copies would never get the change"
            );
            let is_ignored = !tree::ignored_output(&project.out, [file.as_str()]).is_empty();
            let first = if is_ignored { "git ignores that file: commit it with `git add --force`, then " } else { "" };
            found.push(refusal(message, format!("{first}run `fnd-gen bump auto{flag}`")).file(manifest));
        } else if let Some(shallow) = gate.history.shallow(&format!("the tag {tag}")) {
            return Ok(vec![shallow]);
        } else if releases.is_empty() {
            let fix = match gate.history.other_tag(version) {
                Some(other) => format!("if {other} is its release, give that form as `tag` under `[release]`"),
                None => format!("run `git fetch --tags`, or tag its first release with `git tag {tag}`"),
            };
            untagged.push((format!("`{}` has no release tag to compare with", plugin.name), manifest, fix));
        }
    }
    for plugin in plan.select(hosts[0], &[]).into_iter().filter(|plugin| plugin.version().is_none()) {
        let message =
            format!("`{}` has no version, so it is not compared; hosts update it with every commit", plugin.name);
        let warning = Diagnostic::warning("release", message).file(shown(&plugin.origin, MANIFEST));
        found.push(warning.fix("to release it by version, run `fnd-gen bump 1.0.0 --tag`"));
    }
    // Beside released plugins, one without a tag is new. With no tag at all, nothing was checked.
    let report = if untagged.len() == versioned.len() { Diagnostic::error } else { Diagnostic::warning };
    found.extend(
        untagged.into_iter().map(|(message, file, fix): (String, _, _)| report("release", message).file(file).fix(fix)),
    );
    Ok(found)
}

struct Gate<'a> {
    history: History<'a>,
    project: &'a Project,
    plan: &'a Plan,
    rebuilt: BTreeMap<Oid, Plan>,
}

impl Gate<'_> {
    fn first_difference(&mut self, plugin: &Plugin, release: &Release, hosts: &[Host]) -> Result<Option<String>> {
        // Plugins that share a folder have copies of these, so each one's release would call for the other's.
        let is_shared =
            self.plan.select(hosts[0], &[]).iter().filter(|other| other.origin == plugin.origin).count() > 1;
        let is_anothers = |path: &str| path == CATALOG || is_shared && path == CHANGELOG;
        for folder in hosts.iter().map(|host| plugin_folder(*host, plugin)) {
            let (then, now) = (self.released(release, &folder)?, contents(self.plan, &folder)?);
            // A host that was added since has no installed copy.
            let is_new = |(path, ..): &&(String, Oid, bool)| {
                !is_anothers(path) && !self.was_released_with_lf(&folder.join(path), path, &then)
            };
            if let Some((path, ..)) = then.symmetric_difference(&now).find(is_new).filter(|_| !then.is_empty()) {
                return Ok(Some(format!("{folder}/{path}")));
            }
        }
        Ok(None)
    }

    /// Git may change a file's line ends as it commits it.
    fn was_released_with_lf(&self, output: &RelPath, path: &str, then: &Contents) -> bool {
        self.plan.output.get(output).is_some_and(|file| {
            let text = String::from_utf8_lossy(&file.bytes).replace("\r\n", "\n");
            Oid::hash_object(ObjectType::Blob, text.as_bytes())
                .is_ok_and(|id| then.contains(&(path.to_owned(), id, file.executable)))
        })
    }

    /// The committed output is what users got. Where it is not committed, the release is built again.
    fn released(&mut self, release: &Release, folder: &RelPath) -> Result<Contents> {
        let commit = self.history.repo.find_commit(release.commit)?;
        if self.history.folder_at(&commit, &self.project.out).is_none() {
            let plan = match self.rebuilt.entry(release.commit) {
                Entry::Occupied(known) => known.into_mut(),
                Entry::Vacant(new) => new.insert(self.history.plan_at(release)?),
            };
            return contents(plan, folder);
        }
        let mut files = Contents::new();
        if let Some(committed) = self.history.folder_at(&commit, &folder.under(&self.project.out)) {
            committed.walk(TreeWalkMode::PreOrder, |parent, entry| {
                let path = format!("{parent}{}", String::from_utf8_lossy(entry.name_bytes()));
                files.extend(
                    (entry.kind() == Some(ObjectType::Blob)).then(|| (path, entry.id(), entry.filemode() & 0o100 != 0)),
                );
                TreeWalkResult::Ok
            })?;
        }
        Ok(files)
    }
}

fn contents(plan: &Plan, folder: &RelPath) -> Result<Contents> {
    tree::below(&plan.output, folder)
        .map(|(_, path, file)| Ok((path.to_owned(), Oid::hash_object(ObjectType::Blob, &file.bytes)?, file.executable)))
        .collect()
}
