//! Adds to a project's own files, and loses nothing that a person wrote. Paths start at the checkout's root.

use std::fs::{self, File};
use std::io::{ErrorKind, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use crate::base::marked_block::MarkedBlock;
use crate::base::paths::relative_within;
use crate::tools::failure::Status;
use crate::tools::file::write_whole;
use crate::tools::git::{listed_files, require_checkout};

/// The files that git tracks or would add, in order.
pub(super) fn all(root: &Path) -> Result<Vec<String>> {
    require_checkout(root)?;
    let mut paths = listed_files(root, &["--cached", "--others", "--exclude-standard"])?;
    paths.retain(|path| root.join(path).symlink_metadata().is_ok());
    paths.sort();
    paths.dedup();
    Ok(paths)
}

/// Writes a file unless there is one, and says whether it did.
pub(super) fn create(root: &Path, path: &str, text: &str) -> Result<bool> {
    let file = inside(root, path)?;
    fs::create_dir_all(file.with_file_name(""))?;
    match File::create_new(&file).and_then(|mut new| new.write_all(text.as_bytes())) {
        Ok(()) => Ok(true),
        Err(error) if error.kind() == ErrorKind::AlreadyExists => Ok(false),
        Err(error) => Err(error).with_context(|| format!("cannot write {path}")),
    }
}

/// Puts `content` in a file's block, and says whether that changed it. A missing file starts as `heading`.
pub(super) fn put_block(root: &Path, path: &str, heading: &str, block: &MarkedBlock, content: &str) -> Result<bool> {
    create(root, path, heading)?;
    let file = inside(root, path)?;
    let old = fs::read_to_string(&file).with_context(|| format!("cannot read {path} as UTF-8 text"))?;
    let new = block
        .put_in(&old, content)
        .map_err(|cause| Status::Refused.because("broken_block", format!("{path}: {cause}")))?;
    if new != old {
        write_whole(&file, new.as_bytes())?;
    }
    Ok(new != old)
}

/// Where the path leads, which must be in the checkout.
pub(super) fn inside(root: &Path, path: &str) -> Result<PathBuf> {
    let leads_out = || Status::Refused.because("outside_checkout", format!("{path} leads out of the checkout"));
    Ok(root.join(relative_within(root, &root.join(path)).ok_or_else(leads_out)?))
}

/// A text that stays in its cell of a Markdown table, and shows as it was typed.
pub(super) fn as_cell(text: &str) -> String {
    let mut cell = String::new();
    for character in text.chars() {
        if "\\|[]<>*_`".contains(character) {
            cell.push('\\');
        }
        cell.push(if character.is_control() { ' ' } else { character });
    }
    cell
}
