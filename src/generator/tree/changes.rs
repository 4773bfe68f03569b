//! The difference between a fresh build and the disk. `check` prints it; `build` applies it.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use serde::Serialize;

use super::survey::{Found, compare, survey};
use super::{File, OWNED_LIST, Overlay, Owned, RelPath, Tree, Writes, below};

/// What a build wants on disk.
pub(crate) struct Destination<'a> {
    pub(crate) project: &'a Path,
    pub(crate) out: &'a Path,
    pub(crate) output: &'a Tree,
    /// Files of ours outside the output folder, relative to the project.
    pub(crate) project_files: &'a Tree,
    /// Every path that `project_files` could ever hold. The list of owned files is committed data,
    /// so it is not trusted with any other file of the project.
    pub(crate) project_paths: &'a [&'a str],
    /// The user's own files with new content, relative to the project.
    pub(crate) edits: &'a Tree,
    /// Files and folders of hosts that this run leaves alone.
    pub(crate) untouched: &'a [&'a str],
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum ChangeKind {
    Missing,
    Changed,
    Mode,
    Orphan,
    /// A version marker in one of the user's files.
    Stamp,
}

impl ChangeKind {
    pub(crate) fn word(self) -> &'static str {
        ["missing", "changed", "mode", "orphan", "stamp"][self as usize]
    }
}

#[derive(Debug)]
pub(crate) struct Change {
    pub(crate) kind: ChangeKind,
    pub(crate) path: PathBuf,
    /// `None` for an orphan.
    pub(crate) wanted: Option<File>,
}

#[derive(Debug, Default)]
pub(crate) struct Changes {
    pub(crate) files: Vec<Change>,
    /// Files that are not ours and stand where one of ours belongs. Nothing is applied while there are any.
    pub(crate) conflicts: Vec<Change>,
    /// Files in the output folder that are not ours. They are kept.
    pub(crate) foreign: Vec<PathBuf>,
    pub(super) project: PathBuf,
    pub(super) out: PathBuf,
    pub(super) owned_before: Owned,
    pub(super) owned_after: Owned,
}

impl Changes {
    pub(crate) fn plan(to: &Destination<'_>) -> Result<Self> {
        let (owned, found) = rayon::join(|| Owned::read(to.out), || survey(to.out, to.output, to.untouched));
        let (owned, mut found) = (owned?, found?);
        found.sort_unstable_by(|a, b| a.0.cmp(&b.0));
        let is_untouched = |path: &&RelPath| to.untouched.iter().any(|folder| path.is_within(folder));
        let after = |before: &std::collections::BTreeSet<RelPath>, wanted: &Tree| {
            let kept = before.iter().filter(is_untouched);
            kept.chain(wanted.keys().filter(|path| !is_untouched(path))).cloned().collect()
        };
        let mut changes = Self {
            project: to.project.to_owned(),
            out: to.out.to_owned(),
            owned_after: Owned {
                output: after(&owned.output, to.output),
                project: after(&owned.project, to.project_files),
            },
            ..Self::default()
        };
        for (path, state) in found {
            let in_the_way = || {
                to.output.contains_key(&path)
                    || below(to.output, &path).next().is_some()
                    || path.folders().any(|folder| to.output.contains_key(folder))
            };
            let ours = owned.output.contains(&path);
            match state {
                Found::Extra if !ours && !in_the_way() => changes.foreign.push(path.under(to.out)),
                state => changes.record(path.under(to.out), state, ours, to.output.get(&path)),
            }
        }
        for path in to.project_paths.iter().map(|path| RelPath::of(path)).filter(|path| !is_untouched(&path)) {
            let (real, ours) = (path.under(to.project), owned.project.contains(&path));
            let state = match (to.project_files.get(&path), real.exists()) {
                (Some(wanted), true) => std::fs::File::open(&real)
                    .and_then(|file| compare(file, wanted))
                    .with_context(|| format!("cannot read {path}"))?,
                (Some(_), false) => Found::Differs(ChangeKind::Missing),
                (None, true) if ours => Found::Extra,
                (None, _) => Found::Same,
            };
            changes.record(real, state, ours, to.project_files.get(&path));
        }
        for (path, file) in to.edits {
            changes.record(path.under(to.project), Found::Differs(ChangeKind::Stamp), true, Some(file));
        }
        changes.owned_before = owned;
        Ok(changes)
    }

    fn record(&mut self, path: PathBuf, found: Found, ours: bool, wanted: Option<&File>) {
        let (kind, destroys) = match found {
            Found::Same => return,
            Found::Extra => (ChangeKind::Orphan, true),
            Found::Differs(kind) => (kind, kind == ChangeKind::Changed),
        };
        let list = if destroys && !ours { &mut self.conflicts } else { &mut self.files };
        list.push(Change { kind, path, wanted: wanted.cloned() });
    }

    /// Takes over the files that are in the way, but none outside the output folder.
    pub(crate) fn overrule_conflicts(&mut self) {
        self.files.extend(self.conflicts.extract_if(.., |conflict| conflict.path.starts_with(&self.out)));
    }

    /// Adds new content for the user's files, unless a marker's stamp has already been made on top of it.
    pub(crate) fn add_edits(&mut self, edits: &Overlay) {
        let differs = |(path, file): &(&PathBuf, &File)| {
            self.files.iter().all(|change| change.path != **path)
                && std::fs::read(path).ok().as_deref() != Some(&file.bytes)
        };
        let stamp = |(path, file): (&PathBuf, &File)| Change {
            kind: ChangeKind::Stamp,
            path: path.clone(),
            wanted: Some(file.clone()),
        };
        let stamps: Vec<_> = edits.iter().filter(differs).map(stamp).collect();
        self.files.splice(0..0, stamps);
    }

    /// Everything that `apply` would do, for a transaction. Removals come first, since they may make room.
    pub(crate) fn writes(&self) -> Writes {
        let mut writes: Writes = self.files.iter().map(|change| (change.path.clone(), change.wanted.clone())).collect();
        writes.sort_by_key(|(_, file)| file.is_some());
        if self.owned_before != self.owned_after {
            writes.push((self.out.join(OWNED_LIST), Some(File::new(self.owned_after.to_text()))));
        }
        writes
    }

    /// Whether a build writes this file, or did.
    pub(crate) fn owns(&self, path: &Path) -> bool {
        let from = |folder: &Path| path.strip_prefix(folder).ok().and_then(Path::to_str);
        [&self.owned_before, &self.owned_after].iter().any(|owned| {
            from(&self.out).is_some_and(|path| path == OWNED_LIST || owned.output.contains(path))
                || from(&self.project).is_some_and(|path| owned.project.contains(path))
        })
    }

    /// The list of owned files, if it is all that is out of date.
    pub(crate) fn stale_list(&self) -> Option<Change> {
        (self.files.is_empty() && self.owned_before != self.owned_after).then(|| Change {
            kind: ChangeKind::Changed,
            path: self.out.join(OWNED_LIST),
            wanted: Some(File::new(self.owned_after.to_text())),
        })
    }
}
