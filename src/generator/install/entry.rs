//! A file or a link, as an install wants it or finds it.

use std::io::ErrorKind;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use crate::generator::tree::File;

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Entry {
    File(File),
    Link(PathBuf),
}

impl Entry {
    /// `None` if nothing is there. A folder is an error.
    pub(crate) fn read(path: &Path) -> Result<Option<Self>> {
        let entry = match path.symlink_metadata() {
            Err(error) if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => return Ok(None),
            Ok(found) if found.is_symlink() => path.read_link().map(Self::Link),
            found => found.and_then(|found| {
                Ok(Self::File(File {
                    executable: found.permissions().mode() & 0o100 != 0,
                    ..File::new(std::fs::read(path)?)
                }))
            }),
        };
        entry.map(Some).with_context(|| format!("cannot read {}", path.display()))
    }

    pub(crate) fn hash(&self) -> Result<String> {
        let bytes = match self {
            Self::File(file) => &file.bytes[..],
            Self::Link(target) => target.as_os_str().as_bytes(),
        };
        Ok(git2::Oid::hash_object(git2::ObjectType::Blob, bytes)?.to_string())
    }
}
