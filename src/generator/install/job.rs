//! What an install or uninstall would change in one host, worked out before anything is touched.

use std::collections::{BTreeMap, BTreeSet};
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use rayon::prelude::*;
use serde::Serialize;
use serde_json::Value;

use super::entry::Entry;
use super::installer::installer;
use super::receipt::{FORMAT, Installed, Owned, Receipt};
use super::{InstallLocation, Programs, platform};
use crate::generator::model::Plugin;
use crate::generator::plan::{Plan, plugin_folder};
use crate::generator::source::Project;
use crate::generator::tree::{self, File, RelPath, Tree};
use crate::protocol::Host;
use crate::protocol::policy::{POLICY_FILE, PROGRAMS, launcher};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Act {
    Create,
    Update,
    Remove,
}

pub(crate) struct Step {
    pub(crate) act: Act,
    pub(crate) path: PathBuf,
    /// What is there is not what an install wrote: the user's own file, or ours with their edits.
    pub(crate) is_users: bool,
    pub(super) before: Option<Entry>,
    pub(super) after: Option<Entry>,
}

pub(crate) struct Request<'a> {
    /// The output of a build.
    pub(crate) output: &'a Tree,
    pub(crate) source: &'a Path,
    /// The plugins to install or update.
    pub(crate) plugins: Vec<&'a Plugin>,
    /// The names of all the source's plugins. An installed plugin that is not among them is removed.
    pub(crate) known: Vec<&'a str>,
    pub(crate) programs: &'a Programs,
    pub(crate) copy: bool,
    /// Files that an earlier job of the same run removes.
    pub(crate) vacated: &'a [PathBuf],
}

impl Plan {
    pub(crate) fn request<'a>(
        &'a self,
        project: &'a Project,
        host: Host,
        plugins: Vec<&'a Plugin>,
        programs: &'a Programs,
    ) -> Request<'a> {
        let known = self.select(host, &[]).into_iter().map(|plugin| plugin.name.as_str()).collect();
        Request { output: &self.output, source: &project.source, plugins, known, programs, copy: false, vacated: &[] }
    }
}

pub(crate) struct Job<'a> {
    pub(crate) location: InstallLocation<'a>,
    pub(crate) before: Receipt,
    pub(crate) after: Receipt,
    pub(crate) steps: Vec<Step>,
    /// The plugins that the host is to be told of, once their files are in place.
    pub(crate) selected: Vec<String>,
    /// Each file that is to be there afterwards, with its plugin.
    placed: Vec<(PathBuf, String, Entry)>,
}

type Wanted = BTreeMap<PathBuf, (String, Entry)>;

impl<'a> Job<'a> {
    pub(crate) fn install(location: InstallLocation<'a>, request: &Request<'_>) -> Result<Self> {
        let before = location.receipt()?.unwrap_or_default();
        let mut after = Receipt {
            format: FORMAT,
            catalog: location.catalog.clone(),
            source: request.source.to_owned(),
            platform: platform(),
            copy: before.copy || request.copy,
            ..before.clone()
        };
        after.plugins.retain(|name, _| request.known.contains(&name.as_str()));
        let mut wanted = Wanted::new();
        let built = installer(location.host).staged_catalog().and_then(|path| request.output.get(path));
        let catalog: Value = built.and_then(|file| serde_json::from_slice(&file.bytes).ok()).unwrap_or_default();
        for plugin in &request.plugins {
            let mut files = tree::subtree(request.output, &plugin_folder(location.host, plugin));
            for (program, binary) in request.programs {
                let launcher = launcher(program);
                if files.contains_key(POLICY_FILE) && files.contains_key(launcher.as_str()) {
                    files.insert(RelPath::of(&format!("{launcher}-{}", platform())), binary.clone());
                }
            }
            let placed = installer(location.host).place(&location, plugin, files, &after)?;
            let inside = placed.files.into_iter().map(|(path, file)| (path.under(&placed.root), Entry::File(file)));
            wanted.extend(inside.chain(placed.outside).map(|(path, entry)| (path, (plugin.name.clone(), entry))));
            after.plugins.insert(
                plugin.name.clone(),
                Installed {
                    version: plugin.version().map(str::to_owned),
                    entry: plugin.listed_as.clone(),
                    root: placed.root,
                },
            );
        }
        if let Some(path) = installer(location.host).staged_catalog().filter(|_| !after.plugins.is_empty()) {
            wanted.insert(location.stage.join(path), (String::new(), only_installed(catalog, &location, &after)));
        }
        let selected: Vec<_> = request.plugins.iter().map(|plugin| plugin.name.clone()).collect();
        Self::between(location, before, after, selected, wanted, request.vacated)
    }

    /// Removes the plugins for which `goes` holds.
    pub(crate) fn uninstall(
        location: InstallLocation<'a>,
        before: Receipt,
        goes: impl Fn(&str) -> bool,
    ) -> Result<Self> {
        let mut after = before.clone();
        after.plugins.retain(|name, _| !goes(name));
        let mut wanted = Wanted::new();
        if let Some(path) = installer(location.host)
            .staged_catalog()
            .map(|path| location.stage.join(path))
            .filter(|_| !after.plugins.is_empty())
        {
            let staged = std::fs::read(&path).with_context(|| format!("cannot read {}", path.display()))?;
            wanted.insert(path, (String::new(), only_installed(serde_json::from_slice(&staged)?, &location, &after)));
        }
        Self::between(location, before, after, Vec::new(), wanted, &[])
    }

    fn between(
        location: InstallLocation<'a>,
        before: Receipt,
        mut after: Receipt,
        selected: Vec<String>,
        mut wanted: Wanted,
        vacated: &[PathBuf],
    ) -> Result<Self> {
        let is_left_alone =
            |owned: &Owned| after.plugins.contains_key(&owned.plugin) && !selected.contains(&owned.plugin);
        let (kept, ours): (BTreeMap<_, _>, BTreeMap<_, _>) =
            before.files.clone().into_iter().partition(|(_, owned)| is_left_alone(owned));
        after.files = kept;
        let paths: BTreeSet<_> = ours.keys().chain(wanted.keys()).collect();
        // Through a link inside a plugin's folder, the user's own files would be written and removed.
        let roots: BTreeSet<_> =
            before.plugins.values().chain(after.plugins.values()).map(|plugin| plugin.root.as_path()).collect();
        let folders: BTreeSet<_> = paths
            .iter()
            .filter_map(|path| Some((path, path.ancestors().find(|folder| roots.contains(folder))?)))
            .flat_map(|(path, root)| path.ancestors().skip(1).take_while(move |folder| folder.starts_with(root)))
            .collect();
        let links: Vec<_> = folders.into_par_iter().filter(|folder| folder.is_symlink()).map(Path::to_owned).collect();
        let read = |path: &PathBuf| {
            // A folder of ours that is to become a file is gone by the time that the file is written.
            let is_our_folder = || path.is_dir() && (!wanted.contains_key(path) || before.folders.contains(path));
            let is_gone = vacated.contains(path) || links.iter().any(|link| path.starts_with(link));
            let found = if is_gone { Ok(None) } else { Entry::read(path) };
            Ok((path.clone(), found.or_else(|error| if is_our_folder() { Ok(None) } else { Err(error) })?))
        };
        let on_disk: Vec<_> = paths.into_par_iter().map(read).collect::<Result<_>>()?;
        let (mut steps, mut placed) = (Vec::new(), Vec::new());
        for link in links.iter().filter(|link| !links.iter().any(|outer| outer != *link && link.starts_with(outer))) {
            steps.push(Step {
                act: Act::Remove,
                path: link.clone(),
                is_users: true,
                before: Entry::read(link)?,
                after: None,
            });
        }
        for (path, found) in on_disk {
            let (plugin, entry) = wanted.remove(&path).unzip();
            let known = ours.get(&path).map_or(&[][..], |owned| &owned.hashes);
            placed.extend(plugin.zip(entry.clone()).map(|(plugin, entry)| (path.clone(), plugin, entry)));
            let act = match (&found, &entry) {
                // An equal file that is not on the receipt is still someone else's.
                _ if found == entry && (found.is_none() || !known.is_empty()) => continue,
                (None, _) => Act::Create,
                (_, None) => Act::Remove,
                _ => Act::Update,
            };
            // No one edits a binary: one that differs is damaged, and may be replaced.
            let is_ours = |hash: String| known.contains(&hash) || !known.is_empty() && is_program(&path);
            let is_users = found.as_ref().map(Entry::hash).transpose()?.is_some_and(|hash| !is_ours(hash));
            steps.push(Step { act, path, is_users, before: found, after: entry });
        }
        Ok(Self { location, before, after, steps, selected, placed })
    }

    /// Puts the files on the new receipt. The doctor needs no hashes, so they are made only now.
    pub(super) fn record(&mut self) -> Result<()> {
        let owned =
            |(path, plugin, entry): (PathBuf, String, Entry)| Ok((path, Owned { plugin, hashes: vec![entry.hash()?] }));
        let files: Vec<_> = std::mem::take(&mut self.placed).into_par_iter().map(owned).collect::<Result<_>>()?;
        self.after.files.extend(files);
        Ok(())
    }

    /// Leaves in place the edited files that were to be removed, and returns them. The receipt goes on listing them.
    pub(crate) fn spare_edits(&mut self) -> Vec<PathBuf> {
        let in_the_way = |link: &Path| self.placed.iter().any(|(path, ..)| path.starts_with(link));
        let is_spared = |step: &mut Step| step.is_users && step.act == Act::Remove && !in_the_way(&step.path);
        let spared: Vec<_> = self.steps.extract_if(.., is_spared).map(|step| step.path).collect();
        self.after
            .files
            .extend(spared.iter().filter_map(|path| Some((path.clone(), self.before.files.get(path)?.clone()))));
        spared
    }

    /// The plugins that the host is to forget.
    pub(crate) fn removed(&self) -> Vec<&str> {
        self.before.plugins_not_in(&self.after)
    }

    /// The selected plugins that the host does not have, or has in another state than the disk's.
    pub(crate) fn unregistered(&self) -> Vec<&str> {
        let is_registered = |name: &&String| {
            installer(self.location.host).is_registered(&self.location, name, &self.after.plugins[*name])
        };
        self.selected.par_iter().filter(|name| !is_registered(name)).map(String::as_str).collect()
    }
}

fn is_program(path: &Path) -> bool {
    path.parent().is_some_and(|folder| folder.ends_with("libexec"))
        && path.file_name().is_some_and(|name| {
            PROGRAMS.iter().any(|program| name.as_bytes().starts_with(format!("{program}-").as_bytes()))
        })
}

/// A catalog with only the entries whose plugins are staged.
fn only_installed(mut catalog: Value, location: &InstallLocation<'_>, receipt: &Receipt) -> Entry {
    let is_staged = |entry: &Value| {
        let path = entry["source"].as_str().or(entry["source"]["path"].as_str());
        path.is_some_and(|path| receipt.plugins.values().any(|plugin| plugin.root == location.stage.join(path)))
    };
    catalog["plugins"].as_array_mut().into_iter().for_each(|entries| entries.retain(is_staged));
    Entry::File(File::new(format!("{catalog:#}\n")))
}
