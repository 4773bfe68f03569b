//! Changes several files, all or none, for `fnd-gen bump` and for a repository's project files.
//!
//! The journal, a list of those files, is written first. Each file is then renamed to a backup and replaced, so undoing
//! takes only renames, which work on a full disk too. Once the journal is marked as done, recovery keeps the change.

use std::fs::{self, Permissions};
use std::io::{self, ErrorKind};
use std::path::{Component, Path, PathBuf};

use anyhow::{Context, Result, ensure};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::file::{File, Writes};
use super::lock::Lock;
use super::read::read_file;
use super::write::{clear_half_written, create_parents, put_file, put_file_with_mode, remove_empty_parents};
use crate::base::hash::sha256;
use crate::base::paths::canonical;
use crate::base::system::is_executable;

/// The name of the journal in the project's root. The names of backups start with it too.
pub(crate) const JOURNAL: &str = ".fnd-gen-bump";
const FORMAT: u32 = 1;

/// The project's root, source and output folders. The journal is a file in the project, so anyone could have written
/// it. Recovery therefore touches only files within these folders.
pub(crate) struct JournalScope<'a> {
    pub(crate) project: &'a Path,
    pub(crate) source: &'a Path,
    pub(crate) out: &'a Path,
}

/// The record of a change under way, from which a later run can finish or undo it.
#[derive(Serialize, Deserialize)]
pub(crate) struct Journal {
    format: u32,
    /// What the change is, for people.
    pub(crate) title: String,
    /// Whether every file has been written, so that only the backups are left to remove.
    pub(crate) done: bool,
    entries: Vec<Entry>,
}

/// One file of the change. Its position in the journal names its backup.
#[derive(Serialize, Deserialize)]
struct Entry {
    /// The path from the project, or an absolute one.
    path: PathBuf,
    /// Whether there was a file at the path before the change.
    existed: bool,
    /// The hash of the new content, or `None` for a removal. Undoing uses it to detect a later edit by the user.
    written: Option<String>,
}

impl JournalScope<'_> {
    /// Makes all of the `writes` or none, and returns the writes that would take them back.
    pub(crate) fn transact(&self, title: &str, writes: &Writes, _: &Lock) -> Result<Writes> {
        let reverse_writes = reverse_of(writes)?;
        let entries = writes.iter().map(|(path, file)| self.entry_for(path, file.as_ref())).collect();
        let mut journal = Journal { format: FORMAT, title: title.to_owned(), done: false, entries };
        self.save(&journal)?;
        if let Err(error) = self.write_and_mark_done(writes, &mut journal) {
            self.undo(&journal).with_context(|| format!("{error:#}; `fnd-gen build` will restore the files"))?;
            return Err(error.context("no file was changed"));
        }
        // The change is complete, so a failed cleanup is no error. The next run removes any backups that are left.
        self.finish(&journal).ok();
        Ok(reverse_writes)
    }

    /// Finishes or undoes what a killed run left, and returns its journal. Returns `None` if there is no journal.
    pub(crate) fn recover(&self, _: &Lock) -> Result<Option<Journal>> {
        let path = self.journal_path();
        clear_half_written(&path);
        let Some(journal) = read_journal(&path)? else { return Ok(None) };
        for entry in &journal.entries {
            let file = self.project.join(&entry.path);
            ensure!(
                self.allows(&file),
                "{} names {}, which is not the project's; \
                 repeat the stopped run's `--source` and `--out`, or remove the file",
                path.display(),
                file.display()
            );
        }
        if journal.done {
            self.finish(&journal)?;
        } else {
            self.undo(&journal)?;
        }
        Ok(Some(journal))
    }

    /// Whether a journal may name this file: with symlinks resolved it lies in the scope, and it is not in `.git`.
    fn allows(&self, file: &Path) -> bool {
        let real_folder = file.ancestors().skip(1).find_map(|folder| canonical(folder).ok()).unwrap_or_default();
        let is_inside = [self.project, self.source, self.out].iter().any(|allowed| real_folder.starts_with(allowed));
        let has_forbidden_part =
            file.components().any(|part| part == Component::ParentDir || part.as_os_str() == ".git");
        is_inside && !has_forbidden_part
    }

    fn journal_path(&self) -> PathBuf {
        self.project.join(JOURNAL)
    }

    /// Names the backup of a file. A rename must stay on one file system, so the backup lies beside the file.
    /// A subfolder of the output may have to be removed, so backups of output lie directly in the output folder.
    fn backup_path(&self, index: usize, path: &Path) -> PathBuf {
        let name = format!("{JOURNAL}-{index}");
        if path.starts_with(self.out) { self.out.join(name) } else { path.with_file_name(name) }
    }

    fn entry_for(&self, path: &Path, file: Option<&File>) -> Entry {
        Entry {
            path: path.strip_prefix(self.project).unwrap_or(path).to_owned(),
            existed: path.symlink_metadata().is_ok_and(|old| !old.is_dir()),
            written: file.map(|file| sha256(&file.bytes)),
        }
    }

    fn save(&self, journal: &Journal) -> Result<()> {
        let path = self.journal_path();
        let file = File::new(serde_json::to_vec(journal)?);
        put_file(&path, &file).with_context(|| format!("cannot write {}", path.display()))
    }

    fn write_and_mark_done(&self, writes: &Writes, journal: &mut Journal) -> Result<()> {
        for (index, (path, file)) in writes.iter().enumerate() {
            self.back_up_and_replace(index, &journal.entries[index], path, file.as_ref())
                .with_context(|| format!("cannot write {}", path.display()))?;
        }
        journal.done = true;
        self.save(journal)
    }

    /// Renames the old file to its backup, and puts the new one, if there is one, in its place.
    fn back_up_and_replace(&self, index: usize, entry: &Entry, path: &Path, new: Option<&File>) -> io::Result<()> {
        let mode = self.mode_to_keep(path, new);
        if mode.as_ref().is_some_and(Permissions::readonly) {
            return Err(io::Error::other("the file is read-only"));
        }
        if entry.existed {
            fs::rename(path, self.backup_path(index, path))?;
        }
        let Some(new) = new else {
            remove_empty_parents(path, &[self.out, self.project]);
            return Ok(());
        };
        create_parents(path)?;
        put_file_with_mode(path, new, mode)
    }

    /// Returns the mode of an existing file outside the output folder. Any other file gets its mode from the build.
    fn mode_to_keep(&self, path: &Path, new: Option<&File>) -> Option<Permissions> {
        let metadata = fs::metadata(path).ok()?;
        // A repository's project files lie among the user's own, and an edit must not make a private one readable.
        let is_among_users_files =
            self.out == self.project && is_executable(&metadata) == new.is_some_and(|file| file.executable);
        (is_among_users_files || !path.starts_with(self.out)).then(|| metadata.permissions())
    }

    /// Restores every file, last first, and then removes the journal.
    fn undo(&self, journal: &Journal) -> Result<()> {
        for (index, entry) in journal.entries.iter().enumerate().rev() {
            self.restore(index, entry)?;
        }
        Ok(fs::remove_file(self.journal_path())?)
    }

    /// Puts one file back as it was before the change. It never destroys an edit that was made since.
    fn restore(&self, index: usize, entry: &Entry) -> Result<()> {
        let path = self.project.join(&entry.path);
        let backup = self.backup_path(index, &path);
        clear_half_written(&path);
        let content = fs::read(&path).ok();
        let is_as_written = content.as_ref().is_some_and(|bytes| Some(sha256(bytes)) == entry.written);

        if backup.symlink_metadata().is_ok() {
            let loses_nothing = is_as_written || content.is_none() || content == fs::read(&backup).ok();
            ensure!(
                loses_nothing,
                "{} was edited after a run was stopped, and its earlier content is in {}; remove one of the two",
                path.display(),
                backup.display()
            );
            create_parents(&path)
                .and_then(|()| fs::rename(&backup, &path))
                .with_context(|| format!("cannot restore {}", path.display()))?;
        } else if is_as_written && !entry.existed {
            fs::remove_file(&path).with_context(|| format!("cannot restore {}", path.display()))?;
            remove_empty_parents(&path, &[self.out, self.project]);
        }
        Ok(())
    }

    /// Removes the backups of a change that is done, and then the journal.
    fn finish(&self, journal: &Journal) -> Result<()> {
        for (index, entry) in journal.entries.iter().enumerate() {
            let backup = self.backup_path(index, &self.project.join(&entry.path));
            if backup.symlink_metadata().is_ok() {
                fs::remove_file(&backup).with_context(|| format!("cannot remove {}", backup.display()))?;
            }
        }
        Ok(fs::remove_file(self.journal_path())?)
    }
}

/// Reads what is on disk now, as the writes that would take `writes` back.
/// A file past the size limit of `read_file` counts as absent.
fn reverse_of(writes: &Writes) -> Result<Writes> {
    let mut reverse_writes = Writes::new();
    for (path, _) in writes.iter().rev() {
        let old = match read_file(path) {
            Err(error) if means_no_file(&error) => None,
            read => read.with_context(|| format!("cannot read {}", path.display()))?,
        };
        reverse_writes.push((path.clone(), old));
    }
    Ok(reverse_writes)
}

fn means_no_file(error: &io::Error) -> bool {
    matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory | ErrorKind::IsADirectory)
}

/// Reads the journal, if there is one. Its format is checked first, as a newer one may have another shape.
fn read_journal(path: &Path) -> Result<Option<Journal>> {
    let cannot_read = format!("cannot read {}", path.display());
    let bytes = match fs::read(path) {
        Err(error) if error.kind() == ErrorKind::NotFound => return Ok(None),
        read => read.context(cannot_read.clone())?,
    };
    let value: Value = serde_json::from_slice(&bytes).context(cannot_read.clone())?;
    ensure!(value["format"] == FORMAT, "{} has format {}; upgrade fnd-gen", path.display(), value["format"]);
    let journal = serde_json::from_value(value).context(cannot_read)?;
    Ok(Some(journal))
}
