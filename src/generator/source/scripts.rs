//! Tells a plugin's scripts and programs from its other files.

use crate::generator::tree::{File, RelPath};

const SCRIPT_ENDINGS: [&str; 12] =
    [".sh", ".bash", ".zsh", ".py", ".js", ".mjs", ".cjs", ".ts", ".rb", ".pl", ".ps1", ".cmd"];

pub(crate) fn is_script(path: &RelPath, file: &File) -> bool {
    file.executable || file.bytes.starts_with(b"#!") || SCRIPT_ENDINGS.iter().any(|end| path.as_str().ends_with(end))
}
