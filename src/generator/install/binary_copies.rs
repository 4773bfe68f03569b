//! Each host's copy of a plugin with hooks holds the same binary, which is far larger than the rest of the plugin. So a
//! run hashes and writes each binary once, and makes the other copies hard links.

use std::path::{Path, PathBuf};

use anyhow::Result;

use super::binary::is_binary;
use super::entry::Entry;
use crate::generator::tree::put_hard_link;

/// The binaries that a run has come across so far.
#[derive(Default)]
pub(super) struct BinaryCopies {
    hashed: Vec<(Entry, String)>,
    written: Vec<(Entry, PathBuf)>,
}

impl BinaryCopies {
    pub(super) fn hash(&mut self, binary: &Entry) -> Result<String> {
        if let Some((_, hash)) = self.hashed.iter().find(|(known, _)| known == binary) {
            return Ok(hash.clone());
        }
        let hash = binary.hash()?;
        self.hashed.push((binary.clone(), hash.clone()));
        Ok(hash)
    }

    /// Puts any entry at `path`, as [`Entry::write`] does.
    pub(super) fn write(&mut self, entry: &Entry, path: &Path) -> Result<()> {
        if !is_binary(path) {
            return entry.write(path);
        }
        // No link can be made between two hosts' folders that are on different disks.
        if let Some((_, first_copy)) = self.written.iter().find(|(known, _)| known == entry)
            && put_hard_link(first_copy, path).is_ok()
        {
            return Ok(());
        }
        entry.write(path)?;
        self.written.push((entry.clone(), path.to_owned()));
        Ok(())
    }
}
