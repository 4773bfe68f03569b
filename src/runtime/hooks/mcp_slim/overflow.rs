//! Recovers a result that was past Claude Code's token limit. The host saves it to a file, and the hook gets only a
//! notice that names the file.

use std::fs;
use std::path::Path;

use crate::base::paths::canonical;

const MAX_OVERFLOW_BYTES: u64 = 64 << 20;

/// Gives the file that a notice names, and `None` for any other text.
pub(in crate::runtime) fn overflow_file(notice: &str) -> Option<&Path> {
    let first_line = notice.strip_prefix("Error: result (")?.lines().next()?;
    let (_, path_and_period) = first_line.split_once("Output has been saved to ")?;
    Some(Path::new(path_and_period.strip_suffix('.')?))
}

/// A server can forge the notice. So `file` is read only if it is one of this session's saved MCP results: for the
/// transcript `ID.jsonl`, those are `ID/tool-results/mcp-*`.
pub(super) fn read_overflow(file: &Path, transcript: &str) -> Option<String> {
    let session_folder = Path::new(transcript.strip_suffix(".jsonl")?);
    let results_folder = canonical(session_folder.join("tool-results")).ok()?;
    let file = canonical(file).ok()?;
    let is_own_result = file.parent() == Some(&results_folder) && file.file_name()?.to_str()?.starts_with("mcp-");
    if !is_own_result {
        return None;
    }
    let metadata = file.metadata().ok()?;
    if !metadata.is_file() || metadata.len() > MAX_OVERFLOW_BYTES {
        return None;
    }
    fs::read_to_string(file).ok()
}
