//! A file or a link, as an install wants it or finds it.

use std::fs::Metadata;
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use git2::{ObjectType, Oid};

use crate::base::system;
use crate::generator::tree::{File, put_file};

/// What is at one path.
#[derive(Clone, Debug)]
pub(crate) enum Entry {
    File(File),
    /// A symbolic link, with its target.
    Link(PathBuf),
}

/// Where files have no execute bit, what was written with one is read back without it, and is still the same.
impl PartialEq for Entry {
    fn eq(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::File(file), Self::File(other)) if system::HAS_EXECUTE_BIT => file == other,
            (Self::File(file), Self::File(other)) => file.bytes == other.bytes,
            (Self::Link(target), Self::Link(other)) => target == other,
            _ => false,
        }
    }
}

impl Entry {
    /// Reads what is at `path`, if anything is, without following a link. A folder is an error.
    pub(crate) fn read(path: &Path) -> Result<Option<Self>> {
        let entry = match path.symlink_metadata() {
            Ok(metadata) => Self::read_existing(path, &metadata),
            Err(error) if means_absent(&error) => return Ok(None),
            Err(error) => Err(error),
        };
        entry.map(Some).with_context(|| format!("cannot read {}", path.display()))
    }

    fn read_existing(path: &Path, metadata: &Metadata) -> io::Result<Self> {
        if metadata.is_symlink() {
            return path.read_link().map(Self::Link);
        }
        let executable = system::is_executable(metadata);
        Ok(Self::File(File { executable, ..File::new(std::fs::read(path)?) }))
    }

    /// Puts this file or link at `path` in place of what is there, and makes the folders above it.
    pub(super) fn write(&self, path: &Path) -> Result<()> {
        self.write_with_folders(path).with_context(|| format!("cannot write {}", path.display()))
    }

    fn write_with_folders(&self, path: &Path) -> io::Result<()> {
        std::fs::create_dir_all(path.parent().unwrap_or(path))?;
        match self {
            Self::File(file) => put_file(path, file),
            Self::Link(target) => {
                // Making a link fails if anything is at the path.
                std::fs::remove_file(path).ok();
                system::link(target, path)
            }
        }
    }

    /// The git object id of a file's content, or of a link's target.
    pub(super) fn hash(&self) -> Result<String> {
        let bytes = match self {
            Self::File(file) => &file.bytes[..],
            Self::Link(target) => target.as_os_str().as_encoded_bytes(),
        };
        Ok(Oid::hash_object(ObjectType::Blob, bytes)?.to_string())
    }
}

/// Whether an error says that nothing is at the path.
pub(super) fn means_absent(error: &io::Error) -> bool {
    matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory)
}

/// Removes a file or a link.
pub(super) fn remove(path: &Path) -> Result<()> {
    std::fs::remove_file(path).with_context(|| format!("cannot remove {}", path.display()))
}
