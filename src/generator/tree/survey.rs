//! Compares the output folder with what should be in it. Most of `check`'s time is spent here,
//! so files are opened relative to their folder, and each folder sees only its own slice of the plan.

use std::cell::RefCell;
use std::io::{self, Read};
use std::os::fd::OwnedFd;
use std::os::unix::fs::PermissionsExt;
use std::path::Path;

use anyhow::{Context, Result};
use rayon::prelude::*;
use rustix::fs::{AtFlags, Dir, FileType, Mode, OFlags, openat, statat};

use super::bytes::are_equal;
use super::{ChangeKind, File, OWNED_LIST, RelPath, Tree};

/// Neither the list, its half-written successor nor a repository in the output folder is output.
const NOT_OUTPUT: [&str; 3] = [OWNED_LIST, super::apply::HALF_WRITTEN, ".git"];
const READ: OFlags = OFlags::RDONLY.union(OFlags::CLOEXEC).union(OFlags::NOFOLLOW);

/// What stands at a path, compared with what should.
pub(super) enum Found {
    Same,
    Differs(ChangeKind),
    /// A file or link that the build does not produce.
    Extra,
}

type Wanted<'a> = [(&'a RelPath, &'a File)];

/// Everything in `out` that is not as wanted, outside the `untouched` paths. Symlinks are never followed.
pub(super) fn survey(out: &Path, wanted: &Tree, untouched: &[&str]) -> Result<Vec<(RelPath, Found)>> {
    let wanted: Vec<_> =
        wanted.iter().filter(|(path, _)| !untouched.iter().any(|folder| path.is_within(folder))).collect();
    let survey = Survey { out, skipped: [untouched, &NOT_OUTPUT].concat() };
    match std::fs::File::open(out) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(wanted.iter().map(missing).collect()),
        opened => survey.folder(opened.map(OwnedFd::from), &RelPath::default(), &wanted),
    }
}

fn missing((path, _): &(&RelPath, &File)) -> (RelPath, Found) {
    ((*path).clone(), Found::Differs(ChangeKind::Missing))
}

struct Survey<'a> {
    out: &'a Path,
    skipped: Vec<&'a str>,
}

impl Survey<'_> {
    fn folder(&self, opened: io::Result<OwnedFd>, at: &RelPath, wanted: &Wanted<'_>) -> Result<Vec<(RelPath, Found)>> {
        let unreadable = |path: &RelPath| format!("cannot read {}", path.under(self.out).display());
        let mut folder = opened.and_then(|opened| Ok(Dir::new(opened)?)).with_context(|| unreadable(at))?;
        let entries: Vec<_> = folder.by_ref().collect::<Result<_, _>>().with_context(|| unreadable(at))?;
        let handle = folder.fd()?;
        let skip = if at.is_root() { 0 } else { at.as_str().len() + 1 };
        let first_from = |name: &str| wanted.partition_point(|(path, _)| &path.as_str()[skip..] < name);
        let (mut found, mut folders, mut present) = (Vec::new(), Vec::new(), vec![false; wanted.len()]);
        for entry in entries.iter().filter(|entry| entry.file_name() != c"." && entry.file_name() != c"..") {
            let name = entry.file_name().to_string_lossy();
            let path = at.join(&name);
            if self.skipped.contains(&path.as_str()) {
                continue;
            }
            let kind = match entry.file_type() {
                FileType::Unknown => {
                    FileType::from_raw_mode(statat(handle, entry.file_name(), AtFlags::SYMLINK_NOFOLLOW)?.st_mode)
                }
                kind => kind,
            };
            if kind == FileType::Directory {
                // `0` follows `/`, so these bounds hold exactly the paths below the folder.
                let inside = first_from(&[&name, "/"].concat())..first_from(&[&name, "0"].concat());
                present[inside.clone()].fill(true);
                folders.push((entry.file_name(), path, &wanted[inside]));
                continue;
            }
            let index = first_from(&name);
            let state = match wanted.get(index).filter(|(wanted, _)| **wanted == path) {
                None => Found::Extra,
                Some((_, file)) if kind == FileType::RegularFile => {
                    let opened = openat(handle, entry.file_name(), READ, Mode::empty()).map_err(io::Error::from);
                    opened.and_then(|opened| compare(opened.into(), file)).with_context(|| unreadable(&path))?
                }
                Some(_) => Found::Differs(ChangeKind::Changed),
            };
            if !matches!(state, Found::Extra) {
                present[index] = true;
            }
            if !matches!(state, Found::Same) {
                found.push((path, state));
            }
        }
        found.extend(wanted.iter().zip(present).filter(|(_, present)| !present).map(|(file, _)| missing(file)));
        let open = |name| openat(handle, name, READ | OFlags::DIRECTORY, Mode::empty()).map_err(io::Error::from);
        let deeper: Vec<_> = folders
            .par_iter()
            .map(|(name, path, wanted)| self.folder(open(*name), path, wanted))
            .collect::<Result<_>>()?;
        found.extend(deeper.into_iter().flatten());
        Ok(found)
    }
}

pub(super) fn compare(mut file: std::fs::File, wanted: &File) -> io::Result<Found> {
    let (metadata, bytes) = (file.metadata()?, wanted.bytes.borrowed_or_joined());
    if metadata.len() != bytes.len() as u64 {
        return Ok(Found::Differs(ChangeKind::Changed));
    }
    thread_local!(static BUFFER: RefCell<Vec<u8>> = RefCell::new(vec![0; 64 << 10]));
    let differs = BUFFER.with_borrow_mut(|buffer| -> io::Result<bool> {
        for expected in bytes.chunks(buffer.len()) {
            file.read_exact(&mut buffer[..expected.len()])?;
            if !are_equal(&buffer[..expected.len()], expected) {
                return Ok(true);
            }
        }
        Ok(false)
    })?;
    if differs {
        return Ok(Found::Differs(ChangeKind::Changed));
    }
    let executable = metadata.permissions().mode() & 0o100 != 0;
    Ok(if executable == wanted.executable { Found::Same } else { Found::Differs(ChangeKind::Mode) })
}
