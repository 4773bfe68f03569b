//! Checks that a file of the user's is UTF-8 text.

use crate::generator::diagnostic::Diagnostic;
use crate::generator::tree::File;

/// A file as text, or the error that says why it is not text. `display_path` names the file in that error.
pub(crate) fn text_of<'a>(file: &'a File, display_path: &str) -> Result<&'a str, Diagnostic> {
    // UTF-16 without a byte order mark is valid UTF-8, with a NUL in each pair of bytes.
    let is_utf16 = file.bytes.iter().take(2).any(|byte| *byte == 0);
    if is_utf16 {
        let no_valid_start = &[];
        return Err(not_utf8(display_path, no_valid_start));
    }
    file.text().map_err(|error| not_utf8(display_path, &file.bytes[..error.valid_up_to()]))
}

/// The error that points just past the part of a file that is still valid.
fn not_utf8(display_path: &str, valid_start: &[u8]) -> Diagnostic {
    let text = String::from_utf8_lossy(valid_start);
    Diagnostic::error("encoding", "the file is not UTF-8 text")
        .file(display_path)
        .span(&text, text.len()..text.len())
        .fix("save it as UTF-8; hosts do not read UTF-16 or a Windows code page")
}
