//! The list of files that `build` owns, and so may overwrite or remove.
//!
//! It has one path a line, so git merges it well. A leftover `<<<<<<<` line is harmless: it reads as the path of a file
//! that does not exist.

use std::borrow::Cow;
use std::collections::BTreeSet;
use std::fs;
use std::io::ErrorKind;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use serde_json::Value;

use super::file::BYTE_ORDER_MARK;
use super::path::RelPath;

/// The name of the list in the output folder.
pub(crate) const OWNED_LIST: &str = ".fnd-gen-files";
const FORMAT: u32 = 1;
/// The first line, up to the number of the format.
const HEADER: &str = "# fnd-gen owns the files below, and no others. Format ";

/// The paths of the files that a build has written.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct OwnedList {
    /// The files in the output folder, relative to that folder.
    pub(crate) output: BTreeSet<RelPath>,
    /// The files outside the output folder, relative to the project. The stored list marks each with a leading `/`.
    pub(crate) project: BTreeSet<RelPath>,
}

impl OwnedList {
    /// Reads the list of the output folder `out`. Without a list, nothing is owned.
    pub(crate) fn read(out: &Path) -> Result<Self> {
        let path = out.join(OWNED_LIST);
        let text = match fs::read_to_string(&path) {
            Err(error) if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => String::new(),
            read => read.with_context(|| format!("cannot read {}", path.display()))?,
        };
        // A set is built faster from a whole list than path by path.
        let mut output = Vec::new();
        let mut project = Vec::new();
        for line in text.trim_start_matches(BYTE_ORDER_MARK).lines() {
            if let Some(format) = line.strip_prefix(HEADER) {
                ensure!(format.parse() == Ok(FORMAT), "{} has format {format}; upgrade fnd-gen", path.display());
                continue;
            }
            let line = unquote(line);
            match line.strip_prefix('/') {
                Some(from_project) => project.extend(parse_file_path(from_project)),
                None => output.extend(parse_file_path(&line)),
            }
        }
        Ok(Self { output: BTreeSet::from_iter(output), project: BTreeSet::from_iter(project) })
    }

    /// The paths of both lists. Most builds remove nothing, and then `other` serves without a copy.
    pub(super) fn union<'a>(&self, other: &'a Self) -> Cow<'a, Self> {
        if self.output.is_subset(&other.output) && self.project.is_subset(&other.project) {
            return Cow::Borrowed(other);
        }
        Cow::Owned(Self { output: &self.output | &other.output, project: &self.project | &other.project })
    }

    pub(super) fn to_text(&self) -> String {
        let mut text = format!("{HEADER}{FORMAT}\n");
        text.reserve(self.project.iter().chain(&self.output).map(|path| path.as_str().len() + "/\n".len()).sum());
        for path in &self.project {
            text.extend(["/", path.as_str(), "\n"]);
        }
        for path in &self.output {
            text.push_str(&quote_if_needed(path.as_str()));
            text.push('\n');
        }
        text
    }
}

/// Returns `None` for an empty line, and for a path that leaves its folder.
fn parse_file_path(text: &str) -> Option<RelPath> {
    RelPath::parse(text).filter(|path| !path.is_root())
}

/// Writes a path as a JSON string if a plain line would be misread.
fn quote_if_needed(path: &str) -> Cow<'_, str> {
    if path.starts_with(['"', '#']) || path.contains(['\n', '\r']) {
        Cow::Owned(Value::from(path).to_string())
    } else {
        Cow::Borrowed(path)
    }
}

/// Decodes a line that is a JSON string, and returns any other as it is.
fn unquote(line: &str) -> Cow<'_, str> {
    if line.starts_with('"')
        && let Ok(path) = serde_json::from_str::<String>(line)
    {
        return Cow::Owned(path);
    }
    Cow::Borrowed(line)
}
