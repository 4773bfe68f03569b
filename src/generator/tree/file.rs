//! A file as a value, and collections of files that are about to be written.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::str::Utf8Error;

use super::bytes::Bytes;

pub(super) const BYTE_ORDER_MARK: &str = "\u{feff}";
/// The file in which the Finder of macOS keeps a folder's view settings. It is never content.
pub(crate) const FINDER_FILE: &str = ".DS_Store";

/// A file's content and its executable bit, the only part of a mode that git carries.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct File {
    pub(crate) bytes: Bytes,
    pub(crate) executable: bool,
}

impl File {
    /// Makes a file that is not executable.
    pub(crate) fn new(bytes: impl Into<Vec<u8>>) -> Self {
        Self { bytes: Bytes::from(bytes.into()), executable: false }
    }

    /// Returns an equal file that takes less memory. A translated file usually ends in the same prose as its `source`,
    /// and those bytes are then stored only once.
    pub(crate) fn sharing_suffix_with(self, source: &Self) -> Self {
        Self { bytes: self.bytes.sharing_end_with(&source.bytes), ..self }
    }

    /// Returns the content as text, without a byte order mark.
    pub(crate) fn text(&self) -> Result<&str, Utf8Error> {
        let text = std::str::from_utf8(&self.bytes)?;
        Ok(text.trim_start_matches(BYTE_ORDER_MARK))
    }

    /// Whether the content starts with a byte order mark.
    pub(crate) fn has_bom(&self) -> bool {
        self.bytes.starts_with(BYTE_ORDER_MARK.as_bytes())
    }
}

/// New content that is not on disk yet, by each file's absolute path with symlinks resolved.
pub(crate) type Overlay = BTreeMap<PathBuf, File>;

/// The steps of a transaction, in order: each is a path with its new content, or with `None` to remove the file.
pub(crate) type Writes = Vec<(PathBuf, Option<File>)>;
