//! An open folder. Its entries are opened relative to it, which is faster than by their whole paths.

use std::borrow::Cow;
use std::fs::File;
use std::io;
use std::os::fd::OwnedFd;
use std::path::Path;

use rustix::fs::{AtFlags, Dir, DirEntry, FileType, Mode, OFlags, openat, statat};

use crate::base::system::EntryKind;

const OPEN_FILE: OFlags = OFlags::RDONLY.union(OFlags::CLOEXEC).union(OFlags::NOFOLLOW);
const OPEN_FOLDER: OFlags = OPEN_FILE.union(OFlags::DIRECTORY);

pub(crate) struct OpenFolder(Dir);

/// A file, a folder or anything else in a folder.
pub(crate) struct FolderEntry {
    listed: DirEntry,
    pub(crate) kind: EntryKind,
}

impl FolderEntry {
    pub(crate) fn name(&self) -> Cow<'_, str> {
        self.listed.file_name().to_string_lossy()
    }
}

impl OpenFolder {
    pub(crate) fn open(path: &Path) -> io::Result<Self> {
        Ok(Self(Dir::new(OwnedFd::from(File::open(path)?))?))
    }

    /// Lists the folder, without `.` and `..`.
    pub(crate) fn entries(&mut self) -> io::Result<Vec<FolderEntry>> {
        let mut entries = Vec::new();
        while let Some(listed) = self.0.next() {
            let listed = listed?;
            if listed.file_name() != c"." && listed.file_name() != c".." {
                entries.push(FolderEntry { kind: self.kind_of(&listed)?, listed });
            }
        }
        Ok(entries)
    }

    pub(crate) fn open_file(&self, entry: &FolderEntry) -> io::Result<File> {
        Ok(self.open_entry(entry, OPEN_FILE)?.into())
    }

    pub(crate) fn open_folder(&self, entry: &FolderEntry) -> io::Result<Self> {
        Ok(Self(Dir::new(self.open_entry(entry, OPEN_FOLDER)?)?))
    }

    fn open_entry(&self, entry: &FolderEntry, flags: OFlags) -> io::Result<OwnedFd> {
        Ok(openat(self.0.fd()?, entry.listed.file_name(), flags, Mode::empty())?)
    }

    /// Some file systems leave an entry's type out of a listing, and must be asked.
    fn kind_of(&self, listed: &DirEntry) -> io::Result<EntryKind> {
        let mut file_type = listed.file_type();
        if file_type == FileType::Unknown {
            let status = statat(self.0.fd()?, listed.file_name(), AtFlags::SYMLINK_NOFOLLOW)?;
            file_type = FileType::from_raw_mode(status.st_mode);
        }
        Ok(match file_type {
            FileType::RegularFile => EntryKind::File,
            FileType::Directory => EntryKind::Folder,
            _ => EntryKind::Other,
        })
    }
}
