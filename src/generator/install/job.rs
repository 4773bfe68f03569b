//! What an install or uninstall would change in one host, worked out before anything is touched.
//! A receipt is the stored record of the plugins and files that fnd-gen has installed in one location.

use std::collections::BTreeMap;
use std::path::PathBuf;

use anyhow::Result;
use rayon::prelude::*;

use super::binary::is_binary;
use super::binary_copies::BinaryCopies;
use super::changes::{Action, Comparison, FileChange};
use super::layout::{InstallLayout, Request, WantedFiles};
use super::location::{InstallLocation, Installation};
use super::receipt::{Owned, Receipt};

/// The changes that take one location from one receipt to the next.
pub(crate) struct Job<'a> {
    pub(crate) location: InstallLocation<'a>,
    /// The old receipt. It is empty if nothing was installed.
    pub(crate) old_receipt: Receipt,
    /// The new receipt. It lists the files that the job writes only once the job is carried out.
    pub(crate) new_receipt: Receipt,
    pub(crate) changes: Vec<FileChange>,
    /// The plugins that are installed or updated. The host is told of them once their files are in place.
    pub(crate) selected: Vec<String>,
    wanted: WantedFiles,
}

impl<'a> Job<'a> {
    /// Plans to install or update the plugins of a request.
    pub(crate) fn install(location: InstallLocation<'a>, request: &Request<'_>) -> Result<Self> {
        let before = location.receipt()?.unwrap_or_default();
        let layout = InstallLayout::after_install(&location, &before, request)?;
        let selected = request.plugins.iter().map(|plugin| plugin.name.clone()).collect();
        Self::new(location, before, layout, selected, request.vacated)
    }

    /// Plans to remove the plugins for which `is_removed` holds.
    pub(crate) fn uninstall(installation: Installation<'a>, is_removed: impl Fn(&str) -> bool) -> Result<Self> {
        let Installation { location, receipt } = installation;
        let layout = InstallLayout::after_uninstall(&location, &receipt, is_removed)?;
        let none_selected = Vec::new();
        let none_vacated = [];
        Self::new(location, receipt, layout, none_selected, &none_vacated)
    }

    /// `vacated` are the files that an earlier job of the same run removes.
    fn new(
        location: InstallLocation<'a>,
        before: Receipt,
        layout: InstallLayout,
        selected: Vec<String>,
        vacated: &[PathBuf],
    ) -> Result<Self> {
        let InstallLayout { receipt: mut after, files: wanted } = layout;
        // A plugin that stays and is not selected keeps its files as they are. Every other file on the old
        // receipt moves to `owned`, to be compared with what is wanted.
        let mut owned = BTreeMap::new();
        for (path, file) in std::mem::take(&mut after.files) {
            let is_left_alone = after.plugins.contains_key(&file.plugin) && !selected.contains(&file.plugin);
            if is_left_alone {
                after.files.insert(path, file);
            } else {
                owned.insert(path, file);
            }
        }
        let comparison =
            Comparison { old_receipt: &before, new_receipt: &after, owned: &owned, wanted: &wanted, vacated };
        let changes = comparison.changes()?;
        Ok(Self { location, old_receipt: before, new_receipt: after, changes, selected, wanted })
    }

    /// Whether there is nothing to do, on the disk or in the host's record.
    pub(crate) fn is_idle(&self) -> bool {
        self.changes.is_empty() && self.removed_plugins().is_empty() && self.unregistered_plugins().is_empty()
    }

    /// The plugins that the host is to forget.
    pub(crate) fn removed_plugins(&self) -> Vec<&str> {
        self.old_receipt.plugins_not_in(&self.new_receipt)
    }

    /// The selected plugins that the host does not have, or of which it has an outdated copy.
    pub(crate) fn unregistered_plugins(&self) -> Vec<&str> {
        let names = self.selected.par_iter().map(String::as_str);
        names.filter(|&name| !self.location.is_registered(name, &self.new_receipt.plugins[name])).collect()
    }

    /// Leaves in place the edited files that were to be removed, and returns them. The receipt goes on listing them.
    pub(crate) fn keep_edited_files(&mut self) -> Vec<PathBuf> {
        let mut kept = Vec::new();
        for change in std::mem::take(&mut self.changes) {
            if !self.is_needless_loss(&change) {
                self.changes.push(change);
                continue;
            }
            if let Some(file) = self.old_receipt.files.get(&change.path) {
                self.new_receipt.files.insert(change.path.clone(), file.clone());
            }
            kept.push(change.path);
        }
        kept
    }

    /// Whether a change removes something of the user's that is not in the way of any wanted file.
    fn is_needless_loss(&self, change: &FileChange) -> bool {
        let removes_users_file = change.is_users && change.action == Action::Remove;
        removes_users_file && !self.wanted.keys().any(|path| path.starts_with(&change.path))
    }

    /// Puts the wanted files on the new receipt. Their hashes are made only now, because `doctor` also plans a job,
    /// never carries it out, and needs no hashes.
    pub(super) fn record_wanted_files(&mut self, binaries: &mut BinaryCopies) -> Result<()> {
        let mut wanted = std::mem::take(&mut self.wanted);
        let binary_paths: Vec<PathBuf> = wanted.keys().filter(|path| is_binary(path)).cloned().collect();
        for (path, file) in binary_paths.iter().filter_map(|path| wanted.remove_entry(path)) {
            let hash = binaries.hash(&file.entry)?;
            self.new_receipt.files.insert(path, Owned { plugin: file.plugin, hashes: vec![hash] });
        }
        let hashed = wanted.into_par_iter().map(|(path, file)| {
            let hash = file.entry.hash()?;
            Ok((path, Owned { plugin: file.plugin, hashes: vec![hash] }))
        });
        self.new_receipt.files.extend(hashed.collect::<Result<Vec<_>>>()?);
        Ok(())
    }
}
