//! Reads the end of a host's transcript, which is a file of JSON lines.

use std::fs::{self, File};
use std::io::{Read, Seek, SeekFrom};

use serde_json::Value;

use crate::protocol::event::ToolCall;
use crate::runtime::call::Call;

/// A command's record in a transcript holds its output several times.
const TRANSCRIPT_TAIL_BYTES: u64 = 4 << 20;

/// The exit status of a shell call, on a host that tells it only to its transcript.
pub(super) fn exit_status(call: &Call<'_>, tool: &ToolCall) -> Option<i64> {
    if call.host.facts().hooks.reports_exit_status {
        return None;
    }
    let tail = read_tail(&call.event.transcript, TRANSCRIPT_TAIL_BYTES)?;
    let marks = [tool.id.as_str()];
    records_with(&tail, &marks).find_map(|record| call.host.codec().exit_status(&record, &tool.id))
}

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
