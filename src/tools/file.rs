//! Writes a file whole, or not at all.

use std::io::{self, Write};
use std::path::Path;

use anyhow::{Context, Result};
use tempfile::NamedTempFile;

/// Puts a file in place in one step, so that a file which exists is whole. A link at `path` is replaced, not followed.
///
/// A new file is private to the user, and one that replaces another keeps its mode.
pub(super) fn write_whole(path: &Path, bytes: &[u8]) -> Result<()> {
    write_and_rename(path, bytes).with_context(|| format!("cannot write {}", path.display()))
}

fn write_and_rename(path: &Path, bytes: &[u8]) -> io::Result<()> {
    let mut file = NamedTempFile::new_in(path.with_file_name(""))?;
    file.write_all(bytes)?;
    if let Ok(old) = path.metadata() {
        file.as_file().set_permissions(old.permissions())?;
    }
    file.persist(path).map_err(|failure| failure.error)?;
    Ok(())
}
