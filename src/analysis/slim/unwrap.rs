//! The payload inside an MCP envelope or a Markdown fence.

use std::borrow::Cow;

use serde::Deserialize;

/// The text around a fenced payload stays with it.
pub(crate) struct Payload<'a> {
    pub(super) before: String,
    pub(crate) body: Cow<'a, str>,
    pub(super) after: String,
}

/// A block with any other key would lose it.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Block {
    #[serde(rename = "type")]
    kind: String,
    text: String,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
struct Envelope {
    content: [Block; 1],
    #[serde(default)]
    is_error: bool,
}

pub(crate) fn payload(text: &str) -> Payload<'_> {
    let text = text.trim_start_matches('\u{feff}');
    let blocks = match text.trim_start().starts_with('[') {
        true => serde_json::from_str::<[Block; 1]>(text).ok(),
        false => {
            serde_json::from_str::<Envelope>(text).ok().filter(|result| !result.is_error).map(|result| result.content)
        }
    };
    // Serde would also take `[["text", "..."]]` for a list of blocks.
    let is_list_of_lists = text.trim_start().get(1..).is_some_and(|rest| rest.trim_start().starts_with('['));
    let inner = blocks.filter(|[block]| block.kind == "text" && !is_list_of_lists).map(|[block]| block.text);
    let whole = inner.map_or(text.into(), Cow::Owned);
    match fenced(&whole) {
        Some([before, body, after]) => {
            Payload { before: before.to_owned(), body: body.to_owned().into(), after: after.to_owned() }
        }
        None => Payload { before: String::new(), body: whole, after: String::new() },
    }
}

/// A document with a small code block in it is no payload, so the fence must hold four fifths of the text.
fn fenced(text: &str) -> Option<[&str; 3]> {
    let opening = if text.starts_with("```") { 0 } else { text.find("\n```")? + 1 };
    let start = opening + text[opening..].find('\n')? + 1;
    let end = start + text[start..].find("\n```")?;
    ((end - start) * 5 >= text.len() * 4).then(|| [&text[..start], &text[start..end], &text[end..]])
}
