//! Markdown with frontmatter, read as Claude Code reads it.

use serde_json::Value;

use super::yaml::YamlError;
use super::{lints, text_of, yaml};
use crate::generator::diagnostic::Diagnostic;
use crate::generator::model::{Object, as_text};
use crate::generator::tree::File;
use crate::protocol::tools::ToolRule;

const MAX_FRONTMATTER_BYTES: usize = 1 << 20;
/// Placing a key reads the whole file.
pub(super) const MAX_NAMED_KEYS: usize = 100;

pub(super) struct Markdown<'a> {
    pub(super) shown: String,
    pub(super) text: &'a str,
    pub(super) fields: Object,
    /// With Unix line ends, whatever the file has.
    pub(super) body: String,
}

impl<'a> Markdown<'a> {
    pub(super) fn parse(file: &'a File, shown: String) -> Result<Self, Diagnostic> {
        let text = text_of(file, &shown)?;
        let error = |code, message: &str, line, column| {
            Diagnostic::error(code, message).file(&shown).position(text, line, column)
        };
        let (head, body) = match yaml::split_frontmatter(text) {
            Some(parts) => parts,
            None if text.starts_with("---\r") && !text.contains('\n') => {
                return Err(error("encoding", "the lines end in CR alone, which hosts do not read", 1, 1)
                    .fix("save the file with LF or CRLF line ends"));
            }
            None if opens_frontmatter(text) => {
                return Err(
                    error("frontmatter", "the frontmatter never ends", 1, 1).fix("close it with a line of `---`")
                );
            }
            None => ("", text),
        };
        if head.len() > MAX_FRONTMATTER_BYTES {
            return Err(error("limit", "the frontmatter is larger than 1 MB", 1, 1).fix("move long text into the body"));
        }
        let head = unix_lines(head);
        let second_try =
            |first: YamlError| if first.is_limit { Err(first) } else { yaml::read_leniently(&quote_values(&head)) };
        let fields = match yaml::read_leniently(&head).or_else(second_try) {
            Ok(Value::Object(fields)) => fields,
            Ok(Value::Null) => Object::new(),
            Ok(_) => {
                return Err(error("frontmatter", "the frontmatter is not a map", 2, 1).fix("write `key: value` lines"));
            }
            Err(cause) if cause.is_limit => {
                let message = format!("the frontmatter is refused: {}", cause.message);
                return Err(error("limit", &message, cause.line + 1, cause.column).fix("flatten it"));
            }
            Err(cause) => {
                let message = format!("the frontmatter is not YAML: {}", cause.message);
                let fix = "quote the value, or indent the lines that continue it";
                return Err(error("frontmatter", &message, cause.line + 1, cause.column)
                    .fix(fix)
                    .or_lookalike(&text[..text.len() - body.len()]));
            }
        };
        Ok(Self { shown, text, fields, body: unix_lines(body) })
    }

    /// Points a diagnostic at a key's line, or at the top of the file.
    pub(super) fn at(&self, key: &str, diagnostic: Diagnostic) -> Diagnostic {
        let start = self.text.find(&format!("\n{key}:")).map(|at| at + 1);
        diagnostic.file(&self.shown).span(self.text, start.map_or(0..0, |start| start..start + key.len()))
    }

    /// A scalar as text. A list reads as it was typed: YAML makes one of `[file]`.
    pub(super) fn string(&self, key: &str) -> Option<String> {
        let text = match self.fields.get(key)? {
            Value::Null => return None,
            Value::Array(items) => format!("[{}]", items.iter().map(as_text).collect::<Vec<_>>().join(", ")),
            value => as_text(value),
        };
        Some(text.trim().to_owned()).filter(|text| !text.is_empty())
    }

    pub(super) fn flag(&self, key: &str) -> Option<bool> {
        match self.string(key)?.to_lowercase().as_str() {
            "true" | "yes" | "on" | "1" => Some(true),
            "false" | "no" | "off" | "0" => Some(false),
            _ => None,
        }
    }

    /// A YAML list, or one string of entries set apart by commas or spaces.
    pub(super) fn rules(&self, key: &str) -> Option<Vec<ToolRule>> {
        Some(match self.fields.get(key)? {
            Value::Null => Vec::new(),
            // YAML splits a flow list inside `Agent(a, b)` too, so the entries are joined again first.
            Value::Array(items) => ToolRule::parse_list(&items.iter().map(as_text).collect::<Vec<_>>().join(", ")),
            value => ToolRule::parse_list(&as_text(value)),
        })
    }

    pub(super) fn words(&self, key: &str) -> Vec<String> {
        self.rules(key).unwrap_or_default().iter().map(ToolRule::to_string).collect()
    }

    pub(super) fn misspelt_keys(&self, known: &[&str], diagnostics: &mut Vec<Diagnostic>) {
        let found = self.fields.keys().filter_map(|key| Some(self.at(key, lints::misspelt_key(key, known)?)));
        diagnostics.extend(found.take(MAX_NAMED_KEYS));
    }
}

fn unix_lines(text: &str) -> String {
    if memchr::memchr(b'\r', text.as_bytes()).is_some() { text.replace("\r\n", "\n") } else { text.to_owned() }
}

/// Tells unclosed frontmatter from a body that opens with a horizontal rule.
fn opens_frontmatter(text: &str) -> bool {
    let mut lines = text.lines();
    lines.next().is_some_and(|line| line.trim_end() == "---")
        && lines.next().and_then(key_and_value).is_some_and(|(key, _)| key.starts_with(char::is_lowercase))
}

/// Why the text has no frontmatter although its author meant it to, and the text from where that was meant to start.
pub(super) fn missed_opening(text: &str) -> Option<(&'static str, String)> {
    let after_comment = text.trim_start().strip_prefix("<!--").and_then(|text| text.split_once("-->"));
    let (fence, rest) = after_comment.map_or(text, |(_, rest)| rest).trim_start().split_once('\n')?;
    let is_fence = fence.trim().chars().all(|c| "-\u{2010}\u{2013}\u{2014}\u{2212}\u{200b}\u{feff}".contains(c));
    let fix =
        if fence.trim() == "---" { "remove what stands above the first `---`" } else { "type exactly `---` there" };
    Some((fix, format!("---\n{rest}"))).filter(|(_, mended)| is_fence && opens_frontmatter(mended))
}

fn key_and_value(line: &str) -> Option<(&str, &str)> {
    let (key, value) = line.split_once(':')?;
    let is_key = !key.is_empty() && key.bytes().all(|byte| byte.is_ascii_alphabetic() || b"-_".contains(&byte));
    (is_key && (value.is_empty() || value.starts_with([' ', '\t']))).then(|| (key, value.trim()))
}

/// Claude Code's second try: values that YAML would trip over are taken as text, to the end of their line.
fn quote_values(head: &str) -> String {
    let mut repaired = String::new();
    for line in head.lines() {
        match key_and_value(line) {
            Some((key, value)) if is_meant_as_text(line, value) => {
                repaired.push_str(&format!("{key}: {}", Value::from(value)))
            }
            _ => {
                let content = line.trim_start_matches('\t');
                repaired.extend(["  ".repeat(line.len() - content.len()).as_str(), content]);
            }
        }
        repaired.push('\n');
    }
    repaired
}

fn is_meant_as_text(line: &str, value: &str) -> bool {
    let is_quoted = ['"', '\''].iter().any(|quote| value.starts_with(*quote) && value.ends_with(*quote));
    let is_list_or_block = || value.starts_with(['[', '|', '>']) && yaml::read_leniently(line).is_ok();
    let trips_yaml =
        value.contains(": ") || value.contains(['{', '}', '[', ']', '*', '&', '#', '!', '|', '>', '%', '@', '`']);
    trips_yaml && !is_quoted && !is_list_or_block()
}
