//! Picks short parts out of long texts: to quote a host's output, and to recognise prose in a transcript.

const MAX_QUOTED_LINES: usize = 3;
const MAX_QUOTED_CHARACTERS: usize = 400;

/// Joins the last few lines that are not blank into one short line.
pub(super) fn tail(text: &str) -> String {
    let mut lines: Vec<_> = text.lines().rev().filter(|line| !line.trim().is_empty()).take(MAX_QUOTED_LINES).collect();
    lines.reverse();
    lines.join(" / ").chars().take(MAX_QUOTED_CHARACTERS).collect()
}

/// The longest run of words in one line that stays the same when the text is translated for a host. Searching for this
/// phrase finds the text on any host.
///
/// A translation may rewrite a placeholder such as `${CLAUDE_PLUGIN_ROOT}`, and a word with `_` or `:` such as
/// `mcp__server__tool` or `/plugin:skill`. A host may escape `<` and `>`, and act on `@`. So a phrase ends at each of
/// these.
pub(super) fn longest_unchanged_phrase(text: &str) -> &str {
    let mut longest = "";
    for segment in text.split(['\n', '$', '{', '}', '<', '>']) {
        let mut start = 0;
        let mut end = 0;
        for word in segment.split_inclusive(' ') {
            end += word.len();
            if word.contains(['_', ':', '@']) {
                start = end;
            } else if end - start > longest.len() {
                longest = &segment[start..end];
            }
        }
    }
    longest.trim()
}
