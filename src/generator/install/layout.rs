//! Works out which files a location should have after a job, and the receipt's list of plugins to go with them.
//!
//! A job is one install or uninstall in one location, which is one marketplace's place in one host. The receipt records
//! what is installed there. The stage is the location's folder of installed plugins, and the catalog (marketplace.json)
//! lists them for the host.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use serde_json::Value;

use super::binary::{Programs, binary_path, platform};
use super::entry::Entry;
use super::host_files::read_json;
use super::installer::installer;
use super::location::InstallLocation;
use super::receipt::{FORMAT, Installed, Receipt};
use crate::base::system;
use crate::generator::fetch::Origin;
use crate::generator::model::Plugin;
use crate::generator::plan::{Plan, plugin_folder};
use crate::generator::translate::wiring::{rewire_for_windows, start_directly};
use crate::generator::tree::{self, File, RelPath, Tree};
use crate::protocol::Host;
use crate::protocol::policy::{HOOK_PROGRAM, LAUNCHER, POLICY_FILE, launcher};

/// Stands in place of a plugin's name for the catalog, which belongs to no plugin.
const NO_PLUGIN: &str = "";

/// The state that a job is to bring a location into.
pub(super) struct InstallLayout {
    /// The new receipt. Its list of files is still the old one.
    pub(super) receipt: Receipt,
    /// The catalog, and the files of the plugins that are installed or updated.
    pub(super) files: WantedFiles,
}

/// Files and links that are to be there after a job, by their full paths.
pub(super) type WantedFiles = BTreeMap<PathBuf, WantedFile>;

pub(super) struct WantedFile {
    /// The plugin that it belongs to. It is `NO_PLUGIN` for the catalog.
    pub(super) plugin: String,
    pub(super) entry: Entry,
}

impl InstallLayout {
    pub(super) fn after_install(
        location: &InstallLocation<'_>,
        old_receipt: &Receipt,
        request: &Request<'_>,
    ) -> Result<Self> {
        let mut receipt = Receipt {
            format: FORMAT,
            catalog: location.marketplace_name.clone(),
            source: request.source.to_owned(),
            platform: platform(),
            copy: old_receipt.copy || request.copy || !system::CAN_LINK_FILES,
            is_unfinished: false,
            ..old_receipt.clone()
        };
        if let Some(names) = &request.source_plugins {
            receipt.plugins.retain(|name, _| names.contains(&name.as_str()));
        }

        let mut layout = Self { receipt, files: WantedFiles::new() };
        for plugin in &request.plugins {
            let origin = request.origins.and_then(|origins| origins.get(&plugin.name)).cloned();
            layout.add_plugin(location, plugin, request.files_of(location.host, plugin), origin)?;
        }
        if let Some(path) = layout.needed_catalog(location) {
            let built = request.output.get(path).and_then(|file| serde_json::from_slice(&file.bytes).ok());
            let staged = read_json(&location.stage.join(path));
            layout.add_catalog(location, path, with_entries_of(built.unwrap_or_default(), &staged));
        }
        Ok(layout)
    }

    /// The layout without the plugins for which `is_removed` holds.
    pub(super) fn after_uninstall(
        location: &InstallLocation<'_>,
        old_receipt: &Receipt,
        is_removed: impl Fn(&str) -> bool,
    ) -> Result<Self> {
        let mut layout =
            Self { receipt: Receipt { is_unfinished: false, ..old_receipt.clone() }, files: WantedFiles::new() };
        layout.receipt.plugins.retain(|name, _| !is_removed(name));
        if let Some(path) = layout.needed_catalog(location) {
            // The source may be gone, so the new catalog is made from the one in the stage.
            let staged = location.stage.join(path);
            let bytes = std::fs::read(&staged).with_context(|| format!("cannot read {}", staged.display()))?;
            layout.add_catalog(location, path, serde_json::from_slice(&bytes)?);
        }
        Ok(layout)
    }

    /// Adds a plugin's files where the host wants them, and lists the plugin on the receipt.
    fn add_plugin(
        &mut self,
        location: &InstallLocation<'_>,
        plugin: &Plugin,
        files: Tree,
        origin: Option<Origin>,
    ) -> Result<()> {
        let placement = installer(location.host).place(location, plugin, files, &self.receipt)?;
        for (path, file) in placement.files {
            self.add_file(path.under(&placement.plugin_root), &plugin.name, Entry::File(file));
        }
        for (path, entry) in placement.outside {
            self.add_file(path, &plugin.name, entry);
        }
        let version = plugin.version().map(str::to_owned);
        let installed = Installed { version, entry: plugin.listed_as.clone(), root: placement.plugin_root, origin };
        self.receipt.plugins.insert(plugin.name.clone(), installed);
        Ok(())
    }

    /// The catalog's path in the stage, if the host installs from one and there is a plugin to list.
    fn needed_catalog(&self, location: &InstallLocation<'_>) -> Option<&'static str> {
        if self.receipt.plugins.is_empty() { None } else { location.catalog_path() }
    }

    /// Adds the catalog, with only the entries whose plugins are staged.
    fn add_catalog(&mut self, location: &InstallLocation<'_>, path: &str, mut catalog: Value) {
        if let Some(entries) = catalog["plugins"].as_array_mut() {
            entries.retain(|entry| self.is_staged(location, entry));
        }
        let file = File::new(format!("{catalog:#}\n"));
        self.add_file(location.stage.join(path), NO_PLUGIN, Entry::File(file));
    }

    /// Whether a catalog's entry leads to a plugin on the receipt. An entry's `source` is a path, or an object
    /// with a `path`.
    fn is_staged(&self, location: &InstallLocation<'_>, entry: &Value) -> bool {
        let source = &entry["source"];
        let Some(path) = source.as_str().or(source["path"].as_str()) else { return false };
        let folder = location.stage.join(path);
        self.receipt.plugins.values().any(|plugin| plugin.root == folder)
    }

    fn add_file(&mut self, path: PathBuf, plugin: &str, entry: Entry) {
        self.files.insert(path, WantedFile { plugin: plugin.to_owned(), entry });
    }
}

/// Adds the entries of the `staged` catalog that the `built` one lacks, as it does if only some plugins were built.
fn with_entries_of(mut built: Value, staged: &Value) -> Value {
    let old_entries = staged["plugins"].as_array().map_or(&[][..], Vec::as_slice);
    if let Some(entries) = built["plugins"].as_array_mut() {
        for (index, old) in old_entries.iter().enumerate() {
            if !entries.iter().any(|entry| entry["source"] == old["source"]) {
                // Each keeps its place, so that installing a plugin again changes nothing.
                entries.insert(index.min(entries.len()), old.clone());
            }
        }
    }
    built
}

/// What is to be installed in one host.
pub(crate) struct Request<'a> {
    /// The output of a build.
    pub(crate) output: &'a Tree,
    /// The source folder that the output was built from.
    pub(crate) source: &'a Path,
    /// The plugins to install or update.
    pub(crate) plugins: Vec<&'a Plugin>,
    /// The names of all the source's plugins, if all were built. An installed plugin that is not among them is removed.
    pub(crate) source_plugins: Option<Vec<&'a str>>,
    /// Where `install SOURCE` got each plugin, by its name.
    pub(crate) origins: Option<&'a BTreeMap<String, Origin>>,
    /// This platform's binaries of `fnd-hook` and `fnd-tools`, as far as the plugins need them.
    pub(crate) programs: &'a Programs,
    /// Whether the author's template makes the launcher of `fnd-hook`, which must then run.
    pub(crate) has_own_launcher: bool,
    /// Whether to copy where the host's default is a link.
    pub(crate) copy: bool,
    /// The files that an earlier job of the same run removes.
    pub(crate) vacated: &'a [PathBuf],
}

impl<'a> Request<'a> {
    /// A request to install `plugins` as the plan builds them, with no options.
    pub(crate) fn new(
        source: &'a Path,
        plan: &'a Plan,
        host: Host,
        plugins: Vec<&'a Plugin>,
        programs: &'a Programs,
    ) -> Self {
        Self {
            output: &plan.output,
            source,
            plugins,
            source_plugins: Some(plan.all_plugins(host).into_iter().map(|plugin| plugin.name.as_str()).collect()),
            origins: None,
            programs,
            has_own_launcher: plan.overrides_template(LAUNCHER),
            copy: false,
            vacated: &[],
        }
    }

    /// A plugin's output for the host, with this platform's binary beside each of our launchers.
    /// A launcher is a script such as `libexec/fnd-hook`, which starts the binary `libexec/fnd-hook-linux-x86_64`.
    fn files_of(&self, host: Host, plugin: &Plugin) -> Tree {
        let mut files = tree::subtree(self.output, &plugin_folder(host, plugin));
        for (program, binary) in self.programs {
            // The build writes the policy file beside its launchers. Without it, a file of that name is the author's.
            if files.contains_key(POLICY_FILE) && files.contains_key(launcher(program).as_str()) {
                files.insert(RelPath::of(&binary_path(program, &platform())), binary.clone());
            }
        }
        let hook_binary = binary_path(HOOK_PROGRAM, &platform());
        if system::IS_WINDOWS {
            rewire_for_windows(host, plugin, &mut files);
        } else if let Some(wiring) = installer(host).wiring_to_start_directly()
            && files.contains_key(hook_binary.as_str())
            && !self.has_own_launcher
        {
            start_directly(host, &wiring, &hook_binary, &mut files);
        }
        files
    }
}
