//! Finds the payload inside an MCP result or a Markdown fence, or below a comment.

use std::borrow::Cow;
use std::ops::Range;

use serde::Deserialize;

/// A text, split around the part that is to be slimmed. If that `body` stood in a code fence, `before` and `after` are
/// put around the slimmed result again.
pub(crate) struct Payload<'a> {
    /// The text up to the code, with the opening fence or the comment. Without one, `before` and `after` are empty.
    pub(super) before: String,
    pub(crate) body: Cow<'a, str>,
    pub(super) after: String,
}

impl<'a> Payload<'a> {
    /// Takes off a byte order mark, an MCP result's envelope, and a code fence or a comment, each if it is there.
    pub(crate) fn of(text: &'a str) -> Self {
        let text = text.trim_start_matches('\u{feff}');
        let content = only_text_block(text).map_or(Cow::Borrowed(text), Cow::Owned);
        match json_below_comment(&content).or_else(|| fenced_code(&content)) {
            Some(Range { start, end }) => Self {
                before: content[..start].to_owned(),
                body: Cow::Owned(content[start..end].to_owned()),
                after: content[end..].to_owned(),
            },
            None => Self { before: String::new(), body: content, after: String::new() },
        }
    }
}

/// An MCP result that has one content block.
#[derive(Deserialize)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
struct Envelope {
    content: [Block; 1],
    #[serde(default)]
    is_error: bool,
}

/// A content block. Unwrapping would lose any further key, so a block that has one fails to parse and stays wrapped.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Block {
    #[serde(rename = "type")]
    kind: String,
    text: String,
}

/// The text of a successful MCP result, or of a bare list of blocks, that holds one text block and nothing else.
fn only_text_block(json: &str) -> Option<String> {
    let [block] = match json.trim_start().strip_prefix('[') {
        // Serde would also take `[["text", "..."]]` for a list of blocks.
        Some(items) if items.trim_start().starts_with('[') => return None,
        Some(_) => serde_json::from_str::<[Block; 1]>(json).ok()?,
        None => serde_json::from_str::<Envelope>(json).ok().filter(|envelope| !envelope.is_error)?.content,
    };
    (block.kind == "text").then_some(block.text)
}

/// Splits a text into the comment above its JSON, which may be empty, and the rest.
pub(crate) fn split_comment(text: &str) -> (&str, &str) {
    text.split_at(json_below_comment(text).map_or(0, |json| json.start))
}

/// Where the JSON lies in a file that opens with `/* ... */`, as those that Shopify's theme editor writes do.
fn json_below_comment(text: &str) -> Option<Range<usize>> {
    let (_comment, rest) = text.trim_start().strip_prefix("/*")?.split_once("*/")?;
    let json = rest.trim_start();
    json.starts_with(['{', '[']).then_some(text.len() - json.len()..text.len())
}

/// Where the code in the first fence lies. A small code block in a document is no payload, so the code must be at
/// least four fifths of the text.
fn fenced_code(text: &str) -> Option<Range<usize>> {
    let opening_line = if text.starts_with("```") { 0 } else { text.find("\n```")? + 1 };
    let start = opening_line + text[opening_line..].find('\n')? + 1;
    let length = text[start..].find("\n```")?;
    (length * 5 >= text.len() * 4).then_some(start..start + length)
}
