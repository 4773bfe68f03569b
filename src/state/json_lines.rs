//! Private files of JSON lines that are only ever added to, by many processes at once.
//!
//! A line is added with one write to a file that is open for appending, so lines never mix and none is overwritten. A
//! kill or a full disk can leave half a line. Each write therefore starts with a line break, and readers pass over a
//! line that does not parse.

use std::fs::File;
use std::io::{ErrorKind, Read, Seek, SeekFrom, Write};
use std::path::Path;

use anyhow::{Context, Result};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::storage::FORMAT;
use crate::base::{folders, system, time};

/// Of a larger file, only this much of its end is read.
const MAX_READ_BYTES: u64 = 16 << 20;

/// One line, with the time at which it was added.
#[derive(Serialize, Deserialize)]
pub(crate) struct Line<T> {
    format: u64,
    /// In seconds since 1970.
    pub(crate) at: u64,
    #[serde(flatten)]
    pub(crate) content: T,
}

pub(crate) fn append<T: Serialize>(path: &Path, contents: &[T]) -> Result<()> {
    let mut text = String::new();
    for content in contents {
        text += "\n";
        text += &serde_json::to_string(&Line { format: FORMAT, at: time::now(), content })?;
    }
    open(path)?.write_all(text.as_bytes()).with_context(|| format!("cannot write {}", path.display()))
}

/// Opens the file for appending. It and its folder are created if need be.
pub(crate) fn open(path: &Path) -> Result<File> {
    let mut opened = system::open_log(path);
    if opened.as_ref().is_err_and(|error| error.kind() == ErrorKind::NotFound) {
        folders::create_private(&path.with_file_name(""))?;
        opened = system::open_log(path);
    }
    opened.with_context(|| format!("cannot write {}", path.display()))
}

/// The lines that this release can read, oldest first. A missing file has none.
pub(crate) fn read<T: DeserializeOwned>(path: &Path) -> Vec<Line<T>> {
    let bytes = read_end(path).unwrap_or_default();
    let lines = bytes.split(|byte| *byte == b'\n').filter_map(|line| serde_json::from_slice::<Line<T>>(line).ok());
    lines.filter(|line| line.format <= FORMAT).collect()
}

fn read_end(path: &Path) -> std::io::Result<Vec<u8>> {
    let mut file = File::open(path)?;
    file.seek(SeekFrom::Start(file.metadata()?.len().saturating_sub(MAX_READ_BYTES)))?;
    let mut bytes = Vec::new();
    file.read_to_end(&mut bytes)?;
    Ok(bytes)
}
