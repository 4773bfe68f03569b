//! Reads a source folder into a tree.

use std::fs;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use rayon::prelude::*;

use super::checkout::Checkout;
use super::file::{File, Overlay};
use super::folder::{Tree, subtree};
use super::path::RelPath;
use super::walk::{Filter, Findings, Listing, list_source};
use crate::base::system::is_executable;
use crate::generator::diagnostic::Diagnostic;

pub(crate) const MAX_FILE_BYTES: u64 = 256 * 1024 * 1024;

/// A source folder in memory.
#[derive(Clone, Default)]
pub(crate) struct SourceFiles {
    pub(crate) tree: Tree,
    pub(crate) findings: Findings,
}

impl SourceFiles {
    /// Adds what `other` has in `folder`, with the mistakes in it, at `new_folder`.
    pub(crate) fn graft(&mut self, other: Self, folder: &RelPath, new_folder: &RelPath) {
        for (path, file) in subtree(&other.tree, folder) {
            self.tree.insert(new_folder.join(path.as_str()), file);
        }
        for mistake in other.findings.mistakes {
            let path = RelPath::of(&mistake.file);
            if let Some(in_folder) = path.below(folder) {
                self.findings.mistakes.push(mistake.file(new_folder.join(in_folder).as_str()));
            }
        }
    }
}

/// Reads the files that `list_source` lists. The `overlay` holds edits that are not on disk yet, and its content wins.
pub(crate) fn read_source(source_root: &Path, filter: &Filter<'_>, overlay: &Overlay) -> Result<SourceFiles> {
    let Listing { files, mut findings } = list_source(source_root, filter)?;
    let contents: Vec<(RelPath, PathBuf, Option<File>)> = files
        .into_par_iter()
        .map(|(path, real_path)| read_with_overlay(&real_path, overlay).map(|file| (path, real_path, file)))
        .collect::<Result<_>>()?;

    let checkout = Checkout::around(source_root);
    let mut readable = Vec::with_capacity(contents.len());
    for (path, real_path, file) in contents {
        let Some(mut file) = file else {
            let too_large = Diagnostic::error("limit", "the file is larger than 256 MB");
            findings.mistakes.push(too_large.file(path.as_str()).fix("leave it out with `exclude`"));
            continue;
        };
        if checkout.is_flattened_link(&real_path) {
            let flattened = Diagnostic::error("symlink", "git has checked this symlink out as a text file");
            let fix = "replace the link with the real file, or clone again with `-c core.symlinks=true`";
            findings.mistakes.push(flattened.file(path.as_str()).fix(fix));
            continue;
        }
        checkout.restore(&real_path, &mut file);
        readable.push((path, file));
    }
    let tree = readable.into_iter().collect();
    Ok(SourceFiles { tree, findings })
}

/// Reads one file of a source as `read_source` would. Returns `None` where that would report a mistake.
pub(crate) fn read_again(source_root: &Path, real_path: &Path) -> Result<Option<File>> {
    let checkout = Checkout::around(source_root);
    let Some(mut file) = read_with_overlay(real_path, &Overlay::new())? else { return Ok(None) };
    if checkout.is_flattened_link(real_path) {
        return Ok(None);
    }
    checkout.restore(real_path, &mut file);
    Ok(Some(file))
}

/// Returns `None` if the file on disk is past the size limit.
fn read_with_overlay(real_path: &Path, overlay: &Overlay) -> Result<Option<File>> {
    let on_disk = read_file(real_path).with_context(|| format!("cannot read {}", real_path.display()))?;
    let Some(mut file) = on_disk else { return Ok(None) };
    if let Some(newer) = overlay.get(real_path) {
        file.bytes = newer.bytes.clone();
    }
    Ok(Some(file))
}

/// Reads one file. Returns `None` if it is past the size limit.
pub(super) fn read_file(path: &Path) -> io::Result<Option<File>> {
    let file = fs::File::open(path)?;
    let metadata = file.metadata()?;
    if metadata.len() > MAX_FILE_BYTES {
        return Ok(None);
    }
    let mut bytes = Vec::with_capacity(metadata.len() as usize);
    file.take(metadata.len()).read_to_end(&mut bytes)?;
    Ok(Some(File { bytes: bytes.into(), executable: is_executable(&metadata) }))
}
