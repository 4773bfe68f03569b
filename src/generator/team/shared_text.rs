//! Keeps a marked block of ours in a Markdown or a TOML file of the team's.
//!
//! A new block goes at the end, after one line end that counts as ours. So taking it out gives back the very same file.

use std::ops::Range;

use anyhow::{Result, bail};

use crate::base::text::line_ending;

const BEGIN: &str = "fnd-gen: begin. `fnd-gen build` replaces this block.";
const END: &str = "fnd-gen: end of the block";

/// The file with `content` as its block, or with no block if `content` is empty.
pub(super) fn with_block(file_name: &str, text: &str, content: &str) -> Result<String> {
    let newline = line_ending(text);
    let [begin, end] = [BEGIN, END]
        .map(|mark| if file_name.ends_with(".toml") { format!("# {mark}") } else { format!("<!-- {mark} -->") });
    let span = match (text.find(&begin), text.rfind(&end)) {
        (Some(start), Some(last)) if start < last => with_line_ends(text, start..last + end.len()),
        (None, None) => text.len()..text.len(),
        _ => bail!("fnd-gen's block has lost one of its two marks; remove the whole block"),
    };
    let before = &text[..span.start];
    let after = &text[span.end..];
    let next_line = after.lines().map(str::trim).find(|line| !line.is_empty() && !line.starts_with('#'));
    if file_name.ends_with(".toml") && next_line.is_some_and(|line| !line.starts_with('[')) {
        bail!("a key after fnd-gen's block belongs to the block's last table; move it above the block");
    }
    if content.is_empty() {
        let keeps_lines_apart = !before.is_empty() && !before.ends_with('\n') && !after.is_empty();
        return Ok([before, if keeps_lines_apart { newline } else { "" }, after].concat());
    }
    let block = format!("{begin}\n{}\n{end}\n", content.replace("\r\n", "\n").trim()).replace('\n', newline);
    Ok([before, if before.is_empty() { "" } else { newline }, &block, after].concat())
}

fn with_line_ends(text: &str, span: Range<usize>) -> Range<usize> {
    let before = &text[..span.start];
    let after = &text[span.end..];
    let before = before.strip_suffix("\r\n").or(before.strip_suffix('\n')).unwrap_or(before);
    let after = after.strip_prefix("\r\n").or(after.strip_prefix('\n')).unwrap_or(after);
    before.len()..text.len() - after.len()
}

#[cfg(test)]
mod tests {
    use super::with_block;

    #[test]
    fn taking_the_block_out_gives_back_every_byte() {
        for original in ["", "No line end", "One\n", "Two\r\n\r\n"] {
            let first = with_block("A.md", original, "First\ntext").unwrap();
            let second = with_block("A.md", &first, "Second").unwrap();
            assert!(second.starts_with(original) && second.contains("Second") && !second.contains("First"));
            assert_eq!(with_block("A.md", &second, "").unwrap(), original);
        }
    }
}
