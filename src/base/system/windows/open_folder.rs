//! An open folder. On Windows it is only a path.

use std::borrow::Cow;
use std::ffi::OsString;
use std::fs::File;
use std::io;
use std::path::{Path, PathBuf};

use crate::base::system::EntryKind;

pub(crate) struct OpenFolder(PathBuf);

pub(crate) struct FolderEntry {
    name: OsString,
    pub(crate) kind: EntryKind,
}

impl FolderEntry {
    pub(crate) fn name(&self) -> Cow<'_, str> {
        self.name.to_string_lossy()
    }
}

impl OpenFolder {
    pub(crate) fn open(path: &Path) -> io::Result<Self> {
        path.metadata()?;
        Ok(Self(path.to_owned()))
    }

    pub(crate) fn entries(&mut self) -> io::Result<Vec<FolderEntry>> {
        let mut entries = Vec::new();
        for listed in self.0.read_dir()? {
            let listed = listed?;
            let kind = match listed.file_type()? {
                file_type if file_type.is_file() => EntryKind::File,
                file_type if file_type.is_dir() => EntryKind::Folder,
                _ => EntryKind::Other,
            };
            entries.push(FolderEntry { name: listed.file_name(), kind });
        }
        Ok(entries)
    }

    pub(crate) fn open_file(&self, entry: &FolderEntry) -> io::Result<File> {
        File::open(self.0.join(&entry.name))
    }

    pub(crate) fn open_folder(&self, entry: &FolderEntry) -> io::Result<Self> {
        Self::open(&self.0.join(&entry.name))
    }
}
