//! Writes the ADF nodes that stand within a line as Markdown: text, mentions, dates, link cards and images.
//!
//! A mark is ADF's word for the formatting of a text, such as bold or a link.

use std::time::{Duration, SystemTime};

use serde_json::Value;

use super::escape::{backtick_fence, escape_line_start, escape_text, needs_spacer};
use crate::analysis::adf::node::{attribute, children, kind, plain_text};
use crate::analysis::adf::syntax::{MEDIA_SCHEME, MENTION_SCHEME, SPACER, STATUS_SCHEME};

/// A line break within a paragraph.
pub(super) const HARD_BREAK: &str = "\\\n";
/// The date formatter refuses years past 9999, which start a little after this.
const MAX_TIMESTAMP_MILLIS: u64 = 250_000_000_000_000;
const DATE_BYTES: usize = "1970-01-01".len();

/// Writes the children of a paragraph, or of another node that holds text.
pub(super) fn inlines(node: &Value) -> String {
    let mut text = String::new();
    // An editor may split one bold text into two nodes, and `**a****b**` does not parse. So such nodes are joined.
    for run in children(node).chunk_by(is_equally_marked_text) {
        let first = &run[0];
        let piece = if kind(first) == "text" { marked_text(&plain_text(run), &first["marks"]) } else { inline(first) };
        if needs_spacer(&text, &piece) {
            text += SPACER;
        }
        text += &piece;
    }
    let lines: Vec<_> = text.trim_end_matches(HARD_BREAK).split('\n').map(escape_line_start).collect();
    lines.join("\n")
}

fn is_equally_marked_text(a: &Value, b: &Value) -> bool {
    kind(a) == "text" && kind(b) == "text" && a["marks"] == b["marks"]
}

/// Writes one node that has no blocks in it.
pub(super) fn inline(node: &Value) -> String {
    match kind(node) {
        "text" => marked_text(node["text"].as_str().unwrap_or(""), &node["marks"]),
        "hardBreak" => HARD_BREAK.to_owned(),
        "mention" => mention(node),
        "status" => status(node),
        "emoji" | "placeholder" => escape_text(text_or(node, "shortName")),
        "date" => date(node),
        "inlineCard" | "blockCard" | "embedCard" if !attribute(node, "url").is_empty() => {
            format!("<{}>", attribute(node, "url"))
        }
        "media" | "mediaInline" => image(node),
        // These containers get here only when they are empty, and then show nothing.
        "tableCell" | "tableHeader" | "listItem" | "layoutColumn" => String::new(),
        // Any other node is shown by name, as in `[extension toc]`.
        other => {
            let name = format!("{other} {}", text_or(node, "extensionKey"));
            escape_text(&format!("[{}]", name.trim()))
        }
    }
}

/// A node's `text` attribute, or the attribute named `fallback` if `text` is empty.
fn text_or<'a>(node: &'a Value, fallback: &str) -> &'a str {
    match attribute(node, "text") {
        "" => attribute(node, fallback),
        text => text,
    }
}

fn mention(node: &Value) -> String {
    let name = escape_text(text_or(node, "id").trim_start_matches('@'));
    link(&format!("@{name}"), &format!("{MENTION_SCHEME}{}", attribute(node, "id")))
}

fn status(node: &Value) -> String {
    link(&escape_text(attribute(node, "text")), &format!("{STATUS_SCHEME}{}", attribute(node, "color")))
}

/// The day of a timestamp, which may be a string or a number. A string that is no usable time is shown as it is.
fn date(node: &Value) -> String {
    let timestamp = attribute(node, "timestamp");
    match timestamp.parse().ok().or(node["attrs"]["timestamp"].as_u64()) {
        Some(millis) if millis < MAX_TIMESTAMP_MILLIS => {
            let time = humantime::format_rfc3339(SystemTime::UNIX_EPOCH + Duration::from_millis(millis));
            time.to_string()[..DATE_BYTES].to_owned()
        }
        _ => timestamp.to_owned(),
    }
}

fn image(node: &Value) -> String {
    let target = match attribute(node, "url") {
        "" => format!("{MEDIA_SCHEME}{}", attribute(node, "id")),
        url => url.to_owned(),
    };
    format!("!{}", link(&escape_text(attribute(node, "alt")), &target))
}

/// Writes a text with its marks. Emphasis cannot start or end with a space, so such spaces stay outside the marks.
fn marked_text(text: &str, marks: &Value) -> String {
    let trimmed = text.trim();
    if trimmed.is_empty() {
        return text.replace('\n', HARD_BREAK);
    }
    let space_before = &text[..text.len() - text.trim_start().len()];
    let space_after = &text[text.trim_end().len()..];

    let marks: &[Value] = marks.as_array().map_or(&[], Vec::as_slice);
    let is_code = marks.iter().any(|mark| kind(mark) == "code");
    let mut marked = if is_code { code_span(trimmed) } else { escape_text(trimmed) };
    for mark in marks {
        marked = with_mark(marked, mark);
    }
    [space_before, &marked, space_after].concat()
}

fn code_span(code: &str) -> String {
    let min_backticks = 1;
    let fence = backtick_fence(code, min_backticks);
    let padding = if code.contains('`') { " " } else { "" };
    format!("{fence}{padding}{code}{padding}{fence}")
}

/// Wraps Markdown in a mark. A mark that Markdown has no form for, such as a colour, is left out.
fn with_mark(text: String, mark: &Value) -> String {
    match kind(mark) {
        "strong" => format!("**{text}**"),
        "em" => format!("*{text}*"),
        "strike" => format!("~~{text}~~"),
        "underline" => format!("<u>{text}</u>"),
        "subsup" => match attribute(mark, "type") {
            tag @ ("sub" | "sup") => format!("<{tag}>{text}</{tag}>"),
            _ => text,
        },
        "link" => link(&text, attribute(mark, "href")),
        _ => text,
    }
}

fn link(label: &str, target: &str) -> String {
    if target.contains([' ', '(', ')']) { format!("[{label}](<{target}>)") } else { format!("[{label}]({target})") }
}
