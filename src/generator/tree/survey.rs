//! Compares the output folder with what should be in it. Most of `check`'s time is spent here,
//! so files are opened relative to their folder, and each folder sees only its own slice of the wanted files.

use std::cell::RefCell;
use std::fs;
use std::io::{self, ErrorKind, Read};
use std::ops::Range;
use std::path::Path;

use anyhow::{Context, Result};
use rayon::prelude::*;

use super::bytes::are_equal;
use super::file::File;
use super::folder::Tree;
use super::owned::OWNED_LIST;
use super::path::RelPath;
use super::write::HALF_WRITTEN;
use crate::base::system::{EntryKind, FolderEntry, OpenFolder, is_executable};

/// Names at the top of the output folder that are never compared: the list of owned files, the temporary file through
/// which that list is replaced, and a git repository.
const NOT_OUTPUT: [&str; 3] = [OWNED_LIST, HALF_WRITTEN, ".git"];
const READ_BUFFER_BYTES: usize = 64 * 1024;

/// Finds everything in the output folder `out` that is not as wanted, and sorts it by path.
/// The `untouched` files and folders are skipped, and symlinks are never followed.
pub(super) fn survey(out: &Path, wanted: &Tree, untouched: &[&str]) -> Result<Vec<Mismatch>> {
    let wanted: Vec<_> = wanted.iter().filter(|(path, _)| !path.is_within_any(untouched)).collect();
    let survey = Survey { out, skipped: [untouched, &NOT_OUTPUT].concat() };
    let output_folder = Folder { path: RelPath::default(), wanted: &wanted };
    let mut mismatches = match OpenFolder::open(out) {
        Err(error) if error.kind() == ErrorKind::NotFound => {
            wanted.iter().map(|(path, _)| Mismatch::missing(path)).collect()
        }
        opened => survey.compare_folder(opened, &output_folder)?,
    };
    mismatches.sort_unstable_by(|a, b| a.path.cmp(&b.path));
    Ok(mismatches)
}

/// A path in the output folder where the disk is not as wanted.
pub(super) struct Mismatch {
    pub(super) path: RelPath,
    pub(super) difference: Difference,
}

impl Mismatch {
    fn missing(path: &RelPath) -> Self {
        Self { path: path.clone(), difference: Difference::Missing }
    }
}

/// How what stands at a path differs from what should.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Difference {
    Missing,
    /// It has other bytes, or is not a regular file.
    Content,
    /// Only its executable bit is wrong.
    Mode,
    /// It is a file or link that the build does not produce.
    Extra,
}

/// The settings of one comparison, which all of its folders share.
struct Survey<'a> {
    out: &'a Path,
    /// The paths that are neither compared nor entered.
    skipped: Vec<&'a str>,
}

impl Survey<'_> {
    /// Compares a folder's own files, and then its subfolders in parallel.
    fn compare_folder(&self, opened: io::Result<OpenFolder>, folder: &Folder<'_>) -> Result<Vec<Mismatch>> {
        let mut on_disk = opened.with_context(|| self.cannot_read(&folder.path))?;
        let entries = on_disk.entries().with_context(|| self.cannot_read(&folder.path))?;

        let Findings { mut mismatches, subfolders } = self.compare_entries(&on_disk, &entries, folder)?;
        let in_subfolders: Vec<Vec<Mismatch>> = subfolders
            .par_iter()
            .map(|(entry, subfolder)| self.compare_folder(on_disk.open_folder(entry), subfolder))
            .collect::<Result<_>>()?;
        mismatches.extend(in_subfolders.into_iter().flatten());
        Ok(mismatches)
    }

    /// Compares the files among a folder's `entries`, and sets its subfolders aside.
    fn compare_entries<'a>(
        &self,
        on_disk: &OpenFolder,
        entries: &'a [FolderEntry],
        folder: &Folder<'a>,
    ) -> Result<Findings<'a>> {
        let mut findings = Findings::default();
        // For each wanted file: whether it is on disk, or is left to the comparison of a subfolder.
        let mut is_accounted_for = vec![false; folder.wanted.len()];
        for entry in entries {
            let name = entry.name();
            let path = folder.path.join(&name);
            if self.skipped.contains(&path.as_str()) {
                continue;
            }
            if entry.kind == EntryKind::Folder {
                let inside = folder.indices_below(&name);
                is_accounted_for[inside.clone()].fill(true);
                findings.subfolders.push((entry, Folder { path, wanted: &folder.wanted[inside] }));
            } else if let Some(index) = folder.index_of(&name) {
                is_accounted_for[index] = true;
                let (_, wanted) = folder.wanted[index];
                let difference = compare_entry(on_disk, entry, wanted);
                if let Some(difference) = difference.with_context(|| self.cannot_read(&path))? {
                    findings.mismatches.push(Mismatch { path, difference });
                }
            } else {
                findings.mismatches.push(Mismatch { path, difference: Difference::Extra });
            }
        }
        for ((path, _), is_accounted_for) in folder.wanted.iter().zip(is_accounted_for) {
            if !is_accounted_for {
                findings.mismatches.push(Mismatch::missing(path));
            }
        }
        Ok(findings)
    }

    fn cannot_read(&self, path: &RelPath) -> String {
        format!("cannot read {}", path.under(self.out).display())
    }
}

/// The result of comparing the entries of one folder.
#[derive(Default)]
struct Findings<'a> {
    mismatches: Vec<Mismatch>,
    /// The folders that are still to be compared, each with its entry on disk.
    subfolders: Vec<(&'a FolderEntry, Folder<'a>)>,
}

/// A folder of the output.
struct Folder<'a> {
    path: RelPath,
    /// The files that belong below it, at any depth, sorted by path.
    wanted: &'a [(&'a RelPath, &'a File)],
}

impl Folder<'_> {
    /// Returns the index in `wanted` of the file of this name, which lies directly in this folder.
    fn index_of(&self, name: &str) -> Option<usize> {
        let index = self.first_index_from(name);
        let (path, _) = self.wanted.get(index)?;
        (self.relative(path) == name).then_some(index)
    }

    /// Returns the indices in `wanted` of the files below the subfolder of this name.
    fn indices_below(&self, name: &str) -> Range<usize> {
        // `0` is the character after `/`, so these bounds hold exactly the paths that start with `name/`.
        let start = self.first_index_from(&[name, "/"].concat());
        let end = self.first_index_from(&[name, "0"].concat());
        start..end
    }

    /// Finds the first wanted file whose path from this folder does not sort before `text`.
    fn first_index_from(&self, text: &str) -> usize {
        self.wanted.partition_point(|(path, _)| self.relative(path) < text)
    }

    /// Returns a wanted file's path from this folder: `b/c.md` for `a/b/c.md` in the folder `a`.
    fn relative<'p>(&self, path: &'p RelPath) -> &'p str {
        let prefix_length = if self.path.is_root() { 0 } else { self.path.as_str().len() + "/".len() };
        &path.as_str()[prefix_length..]
    }
}

/// Compares an entry that is not a folder with the file that belongs there. Returns `None` if they are the same.
fn compare_entry(folder: &OpenFolder, entry: &FolderEntry, wanted: &File) -> io::Result<Option<Difference>> {
    if entry.kind != EntryKind::File {
        return Ok(Some(Difference::Content));
    }
    compare(folder.open_file(entry)?, wanted)
}

/// Compares an open file with the one that is wanted. Returns `None` if they are the same.
pub(super) fn compare(mut file: fs::File, wanted: &File) -> io::Result<Option<Difference>> {
    let metadata = file.metadata()?;
    let bytes = wanted.bytes.borrowed_or_joined();
    if metadata.len() != bytes.len() as u64 || !starts_with(&mut file, &bytes)? {
        return Ok(Some(Difference::Content));
    }
    if is_executable(&metadata) != wanted.executable {
        return Ok(Some(Difference::Mode));
    }
    Ok(None)
}

/// Whether reading `file` gives these bytes first. Each thread reuses one buffer for all of its files.
fn starts_with(file: &mut fs::File, bytes: &[u8]) -> io::Result<bool> {
    thread_local!(static BUFFER: RefCell<Vec<u8>> = RefCell::new(vec![0; READ_BUFFER_BYTES]));
    BUFFER.with_borrow_mut(|buffer| {
        for expected in bytes.chunks(READ_BUFFER_BYTES) {
            let actual = &mut buffer[..expected.len()];
            file.read_exact(actual)?;
            if !are_equal(actual, expected) {
                return Ok(false);
            }
        }
        Ok(true)
    })
}
