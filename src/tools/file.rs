//! Writes a file whole, or not at all.

use std::io::{self, Write};
use std::path::Path;

use anyhow::{Context, Result};
use tempfile::NamedTempFile;

/// Writes a temporary file and renames it to `path`, so that nobody sees half a file. A symlink at `path` is replaced,
/// not followed.
///
/// A new file is private to the user. A file that existed keeps its permissions.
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
