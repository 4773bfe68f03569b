//! Changes several files, all or none.
//!
//! The journal is written first. Each file is then moved aside and replaced, so undoing takes only
//! renames, which work on a full disk too. Marking the journal as done is the point of no return.

use std::fs;
use std::io::{self, ErrorKind};
use std::path::{Component, Path, PathBuf};

use anyhow::{Context, Result, ensure};
use serde::{Deserialize, Serialize};

use super::apply::{clear_half_written, prune, swap_in};
use super::{File, Lock, put_file};
use crate::base::hash::sha256;

pub(crate) const JOURNAL: &str = ".fnd-gen-bump";
const FORMAT: u32 = 1;

/// A file with its new content, or `None` to remove it.
pub(crate) type Writes = Vec<(PathBuf, Option<File>)>;

/// The only folders that a journal may name. It lies in the project, so anyone could have written it.
pub(crate) struct Bounds<'a> {
    pub(crate) project: &'a Path,
    pub(crate) source: &'a Path,
    pub(crate) out: &'a Path,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Journal {
    format: u32,
    /// What the change is, for people.
    pub(crate) title: String,
    pub(crate) done: bool,
    entries: Vec<Entry>,
}

#[derive(Serialize, Deserialize)]
struct Entry {
    /// From the project, or absolute.
    path: PathBuf,
    existed: bool,
    /// The hash of the new content, by which an edit made since is told from ours.
    written: Option<String>,
}

impl Bounds<'_> {
    /// Returns the writes that would take the change back.
    pub(crate) fn transact(&self, title: &str, writes: &Writes, _: &Lock) -> Result<Writes> {
        let before = writes.iter().rev().map(|(path, _)| match super::read::read_file(path) {
            Err(error)
                if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory | ErrorKind::IsADirectory) =>
            {
                Ok((path.clone(), None))
            }
            read => Ok((path.clone(), read.with_context(|| format!("cannot read {}", path.display()))?)),
        });
        let before = before.collect::<Result<Writes>>()?;
        let entry = |(path, file): &(PathBuf, Option<File>)| Entry {
            path: path.strip_prefix(self.project).unwrap_or(path).to_owned(),
            existed: path.symlink_metadata().is_ok_and(|old| !old.is_dir()),
            written: file.as_ref().map(|file| sha256(&file.bytes)),
        };
        let mut journal = Journal {
            format: FORMAT,
            title: title.to_owned(),
            done: false,
            entries: writes.iter().map(entry).collect(),
        };
        self.save(&journal)?;
        let written = writes.iter().zip(&journal.entries).enumerate().try_for_each(|(index, ((path, file), entry))| {
            self.replace(index, path, entry.existed, file.as_ref())
                .with_context(|| format!("cannot write {}", path.display()))
        });
        journal.done = true;
        if let Err(error) = written.and_then(|()| self.save(&journal)) {
            self.undo(&journal).with_context(|| format!("{error:#}; `fnd-gen build` will restore the files"))?;
            return Err(error.context("no file was changed"));
        }
        // The change stands. The next run clears whatever this leaves.
        self.clear(&journal).ok();
        Ok(before)
    }

    /// Finishes or undoes what a killed run left, and returns its journal.
    pub(crate) fn recover(&self, _: &Lock) -> Result<Option<Journal>> {
        let path = self.project.join(JOURNAL);
        clear_half_written(&path);
        let bytes = match fs::read(&path) {
            Err(error) if error.kind() == ErrorKind::NotFound => return Ok(None),
            read => read.with_context(|| format!("cannot read {}", path.display()))?,
        };
        let unreadable = || format!("cannot read {}", path.display());
        let value: serde_json::Value = serde_json::from_slice(&bytes).with_context(unreadable)?;
        ensure!(value["format"] == FORMAT, "{} has format {}; upgrade fnd-gen", path.display(), value["format"]);
        let journal: Journal = serde_json::from_value(value).with_context(unreadable)?;
        for file in journal.entries.iter().map(|entry| self.project.join(&entry.path)) {
            let folder = file.ancestors().skip(1).find_map(|folder| folder.canonicalize().ok()).unwrap_or_default();
            let is_inside = [self.project, self.source, self.out].iter().any(|bound| folder.starts_with(bound));
            ensure!(
                is_inside && !file.components().any(|part| part == Component::ParentDir || part.as_os_str() == ".git"),
                "{} names {}, which is not the project's; repeat the stopped run's `--source` and `--out`, or remove the file",
                path.display(),
                file.display()
            );
        }
        if journal.done { self.clear(&journal) } else { self.undo(&journal) }?;
        Ok(Some(journal))
    }

    fn save(&self, journal: &Journal) -> Result<()> {
        let path = self.project.join(JOURNAL);
        put_file(&path, &File::new(serde_json::to_vec(journal)?))
            .with_context(|| format!("cannot write {}", path.display()))
    }

    /// On the file's own file system, and not in an output folder that may have to go.
    fn aside(&self, index: usize, path: &Path) -> PathBuf {
        let name = format!("{JOURNAL}-{index}");
        if path.starts_with(self.out) { self.out.join(name) } else { path.with_file_name(name) }
    }

    fn replace(&self, index: usize, path: &Path, existed: bool, file: Option<&File>) -> io::Result<()> {
        let mode = fs::metadata(path).ok().filter(|_| !path.starts_with(self.out)).map(|users| users.permissions());
        if mode.as_ref().is_some_and(fs::Permissions::readonly) {
            return Err(io::Error::other("the file is read-only"));
        }
        if existed {
            fs::rename(path, self.aside(index, path))?;
        }
        let Some(file) = file else {
            prune(path, &[self.out, self.project]);
            return Ok(());
        };
        fs::create_dir_all(path.parent().unwrap_or(path))?;
        swap_in(path, file, mode)
    }

    fn undo(&self, journal: &Journal) -> Result<()> {
        for (index, entry) in journal.entries.iter().enumerate().rev() {
            let path = self.project.join(&entry.path);
            let aside = self.aside(index, &path);
            clear_half_written(&path);
            let now = fs::read(&path).ok();
            let is_ours = now.as_ref().is_some_and(|bytes| Some(sha256(bytes)) == entry.written);
            let restored = if aside.symlink_metadata().is_ok() {
                ensure!(
                    is_ours || now.is_none() || now == fs::read(&aside).ok(),
                    "{} was edited after a bump was stopped, and its earlier content is in {}; remove one of the two",
                    path.display(),
                    aside.display()
                );
                fs::create_dir_all(path.parent().unwrap_or(&path)).and_then(|()| fs::rename(&aside, &path))
            } else if is_ours && !entry.existed {
                fs::remove_file(&path).map(|()| prune(&path, &[self.out, self.project]))
            } else {
                Ok(())
            };
            restored.with_context(|| format!("cannot restore {}", path.display()))?;
        }
        Ok(fs::remove_file(self.project.join(JOURNAL))?)
    }

    fn clear(&self, journal: &Journal) -> Result<()> {
        let entries = journal.entries.iter().enumerate();
        for aside in entries.map(|(index, entry)| self.aside(index, &self.project.join(&entry.path))) {
            if aside.symlink_metadata().is_ok() {
                fs::remove_file(&aside).with_context(|| format!("cannot remove {}", aside.display()))?;
            }
        }
        Ok(fs::remove_file(self.project.join(JOURNAL))?)
    }
}
