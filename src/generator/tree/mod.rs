//! Files as values, and the only code that reads or writes whole folders.

mod apply;
mod bytes;
mod changes;
mod ignore;
mod journal;
mod owned;
mod path;
mod read;
mod survey;

use std::collections::BTreeMap;
use std::ops::Bound;

pub(crate) use apply::{Lock, clear_half_written, put_file, stdin_file, write_new};
pub(crate) use changes::{Change, ChangeKind, Changes, Destination};
pub(crate) use ignore::ignored_output;
pub(crate) use journal::{Bounds, JOURNAL, Journal, Writes};
pub(crate) use owned::{OWNED_LIST, Owned};
pub(crate) use path::RelPath;
pub(crate) use read::{MAX_FILE_BYTES, list_source, read_source};

/// A file's content and its executable bit, the only part of a mode that git carries.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct File {
    pub(crate) bytes: bytes::Bytes,
    pub(crate) executable: bool,
}

impl File {
    pub(crate) fn new(bytes: impl Into<Vec<u8>>) -> Self {
        Self { bytes: bytes.into().into(), executable: false }
    }

    /// The same file, in less memory if it ends as `source` does.
    pub(crate) fn made_from(self, source: &Self) -> Self {
        Self { bytes: self.bytes.sharing_end_with(&source.bytes), ..self }
    }

    /// The content as text, without a byte order mark.
    pub(crate) fn text(&self) -> Result<&str, std::str::Utf8Error> {
        std::str::from_utf8(&self.bytes).map(|text| text.trim_start_matches('\u{feff}'))
    }

    pub(crate) fn has_bom(&self) -> bool {
        self.bytes.starts_with("\u{feff}".as_bytes())
    }
}

/// Files by path. Folders exist only through the files in them.
pub(crate) type Tree = BTreeMap<RelPath, File>;

/// New content for files, by their real paths, that is not on disk yet.
pub(crate) type Overlay = BTreeMap<std::path::PathBuf, File>;

/// The files below `folder`, each with its full path and its path from there.
pub(crate) fn below<'a>(
    tree: &'a Tree,
    folder: &RelPath,
) -> impl Iterator<Item = (&'a RelPath, &'a str, &'a File)> + use<'a> {
    let prefix = if folder.is_root() { String::new() } else { format!("{folder}/") };
    tree.range::<str, _>((Bound::Included(prefix.as_str()), Bound::Unbounded))
        .map_while(move |(path, file)| Some((path, path.as_str().strip_prefix(&prefix)?, file)))
}

pub(crate) fn is_folder(tree: &Tree, path: &RelPath) -> bool {
    below(tree, path).next().is_some()
}

pub(crate) fn exists(tree: &Tree, path: &RelPath) -> bool {
    tree.contains_key(path) || is_folder(tree, path)
}

/// The files below `folder`, by their paths from there.
pub(crate) fn subtree(tree: &Tree, folder: &RelPath) -> Tree {
    below(tree, folder).map(|(_, tail, file)| (RelPath::of(tail), file.clone())).collect()
}
