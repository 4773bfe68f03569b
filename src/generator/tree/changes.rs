//! The difference between a fresh build and the disk. `check` prints it; `build` applies it.
//!
//! A file is "ours" if the list of owned files (`OwnedList`) names it, which means that an earlier build wrote it.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use serde::Serialize;

use super::checkout::Checkout;
use super::file::{FINDER_FILE, File, Overlay, Writes};
use super::folder::{Tree, exists};
use super::owned::{OWNED_LIST, OwnedList};
use super::path::RelPath;
use super::survey::{Difference, Mismatch, compare, survey};
use crate::base::paths::{canonical, relative_text};

/// All that must be written or removed so that the disk matches a build.
#[derive(Debug, Default)]
pub(crate) struct Changes {
    /// The writes and removals to carry out.
    pub(crate) files: Vec<Change>,
    /// Files that are not ours and stand where one of ours belongs. Nothing is applied while there are any.
    pub(crate) conflicts: Vec<Change>,
    /// Files in the output folder that are not ours. They are kept.
    pub(crate) foreign: Vec<PathBuf>,
    pub(super) project_root: PathBuf,
    /// The output folder.
    pub(super) out: PathBuf,
    /// The list of owned files as it is on disk.
    pub(super) owned_before: OwnedList,
    /// The list of owned files as this build leaves it.
    pub(super) owned_after: OwnedList,
}

/// One file to write or remove.
#[derive(Debug)]
pub(crate) struct Change {
    pub(crate) kind: ChangeKind,
    pub(crate) path: PathBuf,
    /// The file that belongs at `path`, or `None` if the file there is to be removed.
    pub(crate) wanted: Option<File>,
}

/// Why a file must be written or removed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum ChangeKind {
    Missing,
    Changed,
    /// Only its executable bit is wrong.
    Mode,
    /// The build does not produce it any more.
    Orphan,
    /// It is one of the user's files, and a version in it is out of date.
    Stamp,
}

/// What a build wants on disk.
pub(crate) struct Destination<'a> {
    /// The project's root folder.
    pub(crate) project: &'a Path,
    /// The output folder.
    pub(crate) out: &'a Path,
    /// The files of the output folder, relative to it.
    pub(crate) output: &'a Tree,
    /// Generated files outside the output folder, relative to the project, such as `.claude-plugin/marketplace.json`.
    pub(crate) project_files: &'a Tree,
    /// Every path that `project_files` could ever hold. Anyone can edit the committed list of owned files, so outside
    /// the output folder only these paths are ever removed, whatever that list says.
    pub(crate) project_paths: &'a [&'a str],
    /// Those of `project_paths` that a build wrote, although the list of owned files is not there to say so.
    pub(crate) unlisted_project_files: &'a [&'a str],
    /// The user's own files with new content, relative to the project.
    pub(crate) edits: &'a Tree,
    /// The output folders and catalogs of the hosts that this run does not build. They are neither compared nor
    /// changed. Each path applies both below the output folder and below the project's root.
    pub(crate) untouched: &'a [&'a str],
}

impl Changes {
    /// Compares the disk with what a build wants there. Nothing is written.
    pub(crate) fn plan(destination: &Destination<'_>) -> Result<Self> {
        let (owned, mismatches) = rayon::join(
            || OwnedList::read(destination.out),
            || survey(destination.out, destination.output, destination.untouched),
        );
        let owned = owned?;
        let mut mismatches = mismatches?;
        let checkout = Checkout::around(destination.project);
        mismatches.retain(|Mismatch { path, difference }| {
            let wanted = destination.output.get(path);
            !is_of_checkout(&checkout, *difference, &path.under(destination.out), wanted)
        });
        let mut changes = Self {
            project_root: destination.project.to_owned(),
            out: destination.out.to_owned(),
            owned_after: destination.owned_after_build(&owned),
            owned_before: owned,
            ..Self::default()
        };
        changes.plan_output_folder(destination, mismatches);
        changes.plan_project_files(destination, &checkout)?;
        for (path, file) in destination.edits {
            changes.files.push(Change::stamp(path.under(destination.project), file));
        }
        Ok(changes)
    }

    /// Gives new content to `files` in the folder `out`, and looks at no other file. It is `None` unless each of them
    /// is there, is ours, and is reached through no link.
    pub(crate) fn rewriting(out: &Path, files: Tree) -> Result<Option<Self>> {
        let owned = OwnedList::read(out)?;
        let real_out = canonical(out)?;
        let mut changes = Self { out: out.to_owned(), ..Self::default() };
        for (path, file) in files {
            let is_in_place = canonical(path.under(out)).is_ok_and(|real| real == path.under(&real_out));
            if !is_in_place || !owned.output.contains(&path) {
                return Ok(None);
            }
            changes.files.push(Change { kind: ChangeKind::Changed, path: path.under(out), wanted: Some(file) });
        }
        Ok(Some(changes))
    }

    fn plan_output_folder(&mut self, destination: &Destination<'_>, mismatches: Vec<Mismatch>) {
        self.files.reserve(mismatches.len());
        for Mismatch { path, difference } in mismatches {
            let is_ours = self.owned_before.output.contains(&path);
            let is_foreign = difference == Difference::Extra && !is_ours && !destination.needs_place_of(&path);
            let is_finders = path.name() == FINDER_FILE;
            let on_disk = path.under(destination.out);
            if !is_foreign {
                let change = Change::for_difference(difference, on_disk, destination.output.get(&path));
                self.record(change, is_ours || is_finders);
            } else if !is_finders {
                self.foreign.push(on_disk);
            }
        }
    }

    fn plan_project_files(&mut self, destination: &Destination<'_>, checkout: &Checkout) -> Result<()> {
        for path in destination.project_paths {
            let path = RelPath::of(path);
            if path.is_within_any(destination.untouched) {
                continue;
            }
            let on_disk = path.under(destination.project);
            let is_present = on_disk.exists();
            let is_ours = self.owned_before.project.contains(&path)
                || destination.unlisted_project_files.contains(&path.as_str());
            let wanted = destination.project_files.get(&path);
            let difference = match wanted {
                Some(wanted) if is_present => fs::File::open(&on_disk)
                    .and_then(|file| compare(file, wanted))
                    .with_context(|| format!("cannot read {path}"))?,
                Some(_) => Some(Difference::Missing),
                None if is_present && is_ours => Some(Difference::Extra),
                None => None,
            };
            if let Some(difference) = difference
                && !is_of_checkout(checkout, difference, &on_disk, wanted)
            {
                self.record(Change::for_difference(difference, on_disk, wanted), is_ours);
            }
        }
        Ok(())
    }

    /// Adds a change. It is a conflict if it would destroy the content of a file that is not ours.
    fn record(&mut self, change: Change, is_ours: bool) {
        let destroys_content = matches!(change.kind, ChangeKind::Changed | ChangeKind::Orphan);
        if destroys_content && !is_ours {
            self.conflicts.push(change);
        } else {
            self.files.push(change);
        }
    }

    /// Turns the conflicts in the output folder into ordinary changes. A conflict outside that folder remains one.
    pub(crate) fn overrule_conflicts(&mut self) {
        let in_output_folder = self.conflicts.extract_if(.., |conflict| conflict.path.starts_with(&self.out));
        self.files.extend(in_output_folder);
    }

    /// Adds a bump's edits of the user's files, such as the manifest and the changelog, ahead of the other changes.
    pub(crate) fn add_edits(&mut self, edits: &Overlay) {
        let mut stamps = Vec::new();
        for (path, file) in edits {
            // If a `[[markers]]` entry names the file, its change was made from the edited text and includes the edit.
            let is_planned = self.files.iter().any(|change| change.path == *path);
            if !is_planned && !has_content(path, &file.bytes) {
                stamps.push(Change::stamp(path.clone(), file));
            }
        }
        self.files.splice(0..0, stamps);
    }

    /// Lists everything that `apply` would do, for a transaction.
    pub(crate) fn writes(&self) -> Writes {
        let mut writes: Writes = self.files.iter().map(|change| (change.path.clone(), change.wanted.clone())).collect();
        // Removals come first, since a new file may need the path of an old file or folder.
        writes.sort_by_key(|(_, file)| file.is_some());
        if let Some(list) = self.change_of_owned_list() {
            writes.push((list.path, list.wanted));
        }
        writes
    }

    /// Whether this build writes the file at `path`, or the last one did.
    pub(crate) fn owns(&self, path: &Path) -> bool {
        let lists = [&self.owned_before, &self.owned_after];
        let is_output = relative_text(path, &self.out)
            .is_some_and(|path| path == OWNED_LIST || lists.iter().any(|list| list.output.contains(path.as_str())));
        let is_project_file = relative_text(path, &self.project_root)
            .is_some_and(|path| lists.iter().any(|list| list.project.contains(path.as_str())));
        is_output || is_project_file
    }

    /// Returns the change to the list of owned files, if that list is all that is out of date.
    pub(crate) fn stale_list(&self) -> Option<Change> {
        if self.files.is_empty() { self.change_of_owned_list() } else { None }
    }

    fn change_of_owned_list(&self) -> Option<Change> {
        if self.owned_before == self.owned_after {
            return None;
        }
        let list = File::new(self.owned_after.to_text());
        Some(Change { kind: ChangeKind::Changed, path: self.out.join(OWNED_LIST), wanted: Some(list) })
    }
}

impl Change {
    /// Makes the change that removes a difference between the disk and the build.
    fn for_difference(difference: Difference, path: PathBuf, wanted: Option<&File>) -> Self {
        let kind = match difference {
            Difference::Missing => ChangeKind::Missing,
            Difference::Content => ChangeKind::Changed,
            Difference::Mode => ChangeKind::Mode,
            Difference::Extra => ChangeKind::Orphan,
        };
        Self { kind, path, wanted: wanted.cloned() }
    }

    /// Makes the change that gives one of the user's files new content.
    fn stamp(path: PathBuf, file: &File) -> Self {
        Self { kind: ChangeKind::Stamp, path, wanted: Some(file.clone()) }
    }
}

impl ChangeKind {
    /// Returns the word that reports print before the file's path.
    pub(crate) fn word(self) -> &'static str {
        match self {
            Self::Missing => "missing",
            Self::Changed => "changed",
            Self::Mode => "mode",
            Self::Orphan => "orphan",
            Self::Stamp => "stamp",
        }
    }
}

impl Destination<'_> {
    fn owned_after_build(&self, before: &OwnedList) -> OwnedList {
        OwnedList {
            output: self.paths_after_build(&before.output, self.output),
            project: self.paths_after_build(&before.project, self.project_files),
        }
    }

    /// An untouched path stays owned if it was. Any other path is owned if the build wants it.
    fn paths_after_build(&self, before: &BTreeSet<RelPath>, wanted: &Tree) -> BTreeSet<RelPath> {
        let kept = before.iter().filter(|path| path.is_within_any(self.untouched));
        let built = wanted.keys().filter(|path| !path.is_within_any(self.untouched));
        kept.chain(built).cloned().collect()
    }

    /// Whether the output has a file or folder at `path`, or a file where one of the folders of `path` is.
    fn needs_place_of(&self, path: &RelPath) -> bool {
        exists(self.output, path) || path.folders().any(|folder| self.output.contains_key(folder))
    }
}

/// Whether a difference comes only from how git has put the file on this disk.
fn is_of_checkout(checkout: &Checkout, difference: Difference, path: &Path, wanted: Option<&File>) -> bool {
    match (difference, wanted) {
        (Difference::Mode, _) => !checkout.has_modes,
        (Difference::Content, Some(wanted)) => checkout.holds_with_other_line_ends(path, wanted),
        _ => false,
    }
}

fn has_content(path: &Path, bytes: &[u8]) -> bool {
    fs::read(path).is_ok_and(|on_disk| on_disk == bytes)
}
