//! Reads the end of a host's transcript, which is a file of JSON lines.

use std::fs::{self, File};
use std::io::{Read, Seek, SeekFrom};

use serde_json::Value;

/// Reads the last `bytes` of a regular file.
pub(super) fn read_tail(path: &str, bytes: u64) -> Option<String> {
    let metadata = fs::metadata(path).ok()?;
    if !metadata.is_file() {
        return None;
    }
    let mut file = File::open(path).ok()?;
    file.seek(SeekFrom::Start(metadata.len().saturating_sub(bytes))).ok()?;
    let mut tail = Vec::new();
    file.take(bytes).read_to_end(&mut tail).ok()?;
    Some(String::from_utf8_lossy(&tail).into_owned())
}

/// The records, newest first. Only the lines with one of the `marks` in them are worth parsing.
pub(super) fn records_with(tail: &str, marks: &[&str]) -> impl Iterator<Item = Value> {
    let lines = tail.lines().rev().filter(|line| marks.iter().any(|mark| line.contains(mark)));
    lines.filter_map(|line| serde_json::from_str(line).ok())
}
