//! Replaces parts of a text file, and leaves every other byte as it is.

use std::ops::Range;

use crate::generator::tree::File;

/// Returns `file` with `replacement` in each of the `spans`, which are in order.
/// The spans are ranges of `text`, which must be the file's content after any byte order mark.
pub(super) fn splice(file: &File, text: &str, spans: &[Range<usize>], replacement: &str) -> File {
    let byte_order_mark = &file.bytes[..file.bytes.len() - text.len()];
    let mut bytes = byte_order_mark.to_vec();
    let mut copied_up_to = 0;
    for span in spans {
        let unchanged = &text[copied_up_to..span.start];
        bytes.extend(unchanged.bytes());
        bytes.extend(replacement.bytes());
        copied_up_to = span.end;
    }
    bytes.extend(text[copied_up_to..].bytes());
    File { bytes: bytes.into(), executable: file.executable }
}
