//! What git changes as it puts files on a disk: line ends, the execute bit, and symlinks.
//!
//! A source must build the same bytes on every system, so its files are read as git stores them. A repository that the
//! git library cannot open counts as none.

use std::borrow::Cow;
use std::path::{Path, PathBuf};

use git2::{AttrCheckFlags, AttrValue, Config, FileMode, IndexEntry, Repository};
use memchr::{memchr, memmem};

use super::file::File;
use super::git_program::has_git_entry_above;
use crate::base::paths::canonical;
use crate::base::system;

/// The stage of an entry of git's index that is not part of a merge conflict.
pub(super) const NORMAL_STAGE: i32 = 0;

/// The checkout around a folder, or its absence.
pub(super) struct Checkout {
    /// The repository, and its top folder.
    repository: Option<(Repository, PathBuf)>,
    /// Whether the execute bits on the disk mean anything.
    pub(super) has_modes: bool,
    /// Whether a symlink is checked out as one. Otherwise it becomes a text file that holds its target.
    has_links: bool,
    /// Whether `core.autocrlf` is on.
    converts_by_default: bool,
}

impl Checkout {
    pub(super) fn around(folder: &Path) -> Self {
        let repository = open_repository(folder);
        let config = repository.as_ref().and_then(|(repository, _)| repository.config().ok()?.snapshot().ok());
        let config = config.as_ref();
        let converts_on_input = config.is_some_and(|config| config.get_str("core.autocrlf") == Ok("input"));
        Self {
            has_modes: system::HAS_EXECUTE_BIT && setting(config, "core.filemode").unwrap_or(true),
            has_links: setting(config, "core.symlinks").unwrap_or(true),
            converts_by_default: converts_on_input || setting(config, "core.autocrlf").unwrap_or(false),
            repository,
        }
    }

    /// Gives a file that was read from `path` the line ends and the execute bit that git stores for it.
    pub(super) fn restore(&self, path: &Path, file: &mut File) {
        if !self.has_modes {
            file.executable = match self.index_entry(path) {
                Some(entry) => entry.mode == u32::from(FileMode::BlobExecutable),
                None => file.bytes.starts_with(b"#!"),
            };
        }
        if has_crlf(&file.bytes) && self.converts(path, &file.bytes) {
            file.bytes = with_lf(&file.bytes).into_owned().into();
        }
    }

    /// Whether git has checked out a symlink as a text file at `path`.
    pub(super) fn is_flattened_link(&self, path: &Path) -> bool {
        !self.has_links && self.index_entry(path).is_some_and(|entry| entry.mode == u32::from(FileMode::Link))
    }

    /// Whether the file at `path` is the `wanted` one with line ends that git has converted.
    pub(super) fn holds_with_other_line_ends(&self, path: &Path, wanted: &File) -> bool {
        let wanted = wanted.bytes.borrowed_or_joined();
        // Such a file is longer, and most others need not be read.
        if !path.symlink_metadata().is_ok_and(|file| file.is_file() && file.len() > wanted.len() as u64) {
            return false;
        }
        std::fs::read(path).is_ok_and(|on_disk| with_lf(&on_disk) == wanted && self.converts(path, &on_disk))
    }

    /// Whether git stores the file with LF, and may check it out with either line end.
    fn converts(&self, path: &Path, content: &[u8]) -> bool {
        let line_end = self.attribute(path, "eol");
        let is_text = match self.attribute(path, "text") {
            AttrValue::False => false,
            AttrValue::Unspecified => self.converts_by_default || line_end != AttrValue::Unspecified,
            _ => true,
        };
        let is_binary = memchr(0, content).is_some();
        // Both of these have CRLF in a checkout on any system.
        let is_always_crlf = line_end == AttrValue::String("crlf") || self.is_stored_with_crlf(path);
        is_text && !is_binary && !is_always_crlf
    }

    fn attribute(&self, path: &Path, name: &str) -> AttrValue<'_> {
        let value = self.locate(path).and_then(|(repository, inside)| {
            repository.get_attr(inside, name, AttrCheckFlags::FILE_THEN_INDEX).ok().flatten()
        });
        AttrValue::from_string(value)
    }

    fn is_stored_with_crlf(&self, path: &Path) -> bool {
        let (Some((repository, _)), Some(entry)) = (&self.repository, self.index_entry(path)) else { return false };
        repository.find_blob(entry.id).is_ok_and(|blob| has_crlf(blob.content()))
    }

    fn index_entry(&self, path: &Path) -> Option<IndexEntry> {
        let (repository, inside) = self.locate(path)?;
        repository.index().ok()?.get_path(inside, NORMAL_STAGE)
    }

    /// The repository, and the way from its top to `path`.
    fn locate<'p>(&self, path: &'p Path) -> Option<(&Repository, &'p Path)> {
        let (repository, top) = self.repository.as_ref()?;
        Some((repository, path.strip_prefix(top).ok()?))
    }
}

fn open_repository(folder: &Path) -> Option<(Repository, PathBuf)> {
    if !has_git_entry_above(folder) {
        return None;
    }
    let repository = Repository::discover(folder).ok()?;
    let top = canonical(repository.workdir()?).ok()?;
    Some((repository, top))
}

fn setting(config: Option<&Config>, name: &str) -> Option<bool> {
    config?.get_bool(name).ok()
}

pub(crate) fn has_crlf(content: &[u8]) -> bool {
    memmem::find(content, b"\r\n").is_some()
}

/// The content with each CRLF turned into LF.
pub(crate) fn with_lf(content: &[u8]) -> Cow<'_, [u8]> {
    if !has_crlf(content) {
        return content.into();
    }
    let mut converted = Vec::with_capacity(content.len());
    let mut start = 0;
    for carriage_return in memmem::find_iter(content, b"\r\n") {
        converted.extend_from_slice(&content[start..carriage_return]);
        start = carriage_return + 1;
    }
    converted.extend_from_slice(&content[start..]);
    converted.into()
}

/// Whether `folder` is in a repository that would record a new program there as a plain file.
pub(crate) fn git_misses_modes(folder: &Path) -> bool {
    let checkout = Checkout::around(folder);
    checkout.repository.is_some() && !checkout.has_modes
}
