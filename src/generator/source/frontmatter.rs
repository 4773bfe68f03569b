//! Markdown with frontmatter, read as Claude Code reads it.
//!
//! The frontmatter, called `head` here, is tried as YAML first. If that fails, it is tried again with quotes around
//! each value that YAML would misread, as in `description: Use when: asked`. If that fails too, Claude Code
//! drops every key and still loads the component. The mistake is then reported, and the keys are read one by one.

use std::borrow::Cow;

use serde_json::Value;

use super::encoding::text_of;
use super::known_keys::{AGENT_KEYS, PROMPT_KEYS};
use super::spelling::misspelt_key;
use super::yaml::{self, DELIMITER, YamlError};
use crate::generator::diagnostic::{Cost, Diagnostic};
use crate::generator::model::{Object, as_text};
use crate::generator::tree::File;
use crate::protocol::tools::ToolRule;

const MAX_FRONTMATTER_BYTES: usize = 1 << 20;
/// The most keys of one file that are reported, because finding each key's line reads the whole file.
pub(super) const MAX_REPORTED_KEYS: usize = 100;
/// The hyphen, the dashes that editors put in its place, and invisible characters.
const DELIMITER_LOOKALIKES: &str = "-\u{2010}\u{2013}\u{2014}\u{2212}\u{200b}\u{feff}";
/// The characters that have a meaning in a YAML value without quotes.
const YAML_SYNTAX: [char; 13] = ['{', '}', '[', ']', '*', '&', '#', '!', '|', '>', '%', '@', '`'];

/// A Markdown file, split into the keys of its frontmatter and its body.
pub(super) struct Markdown<'a> {
    /// The file's name in diagnostics.
    pub(super) display_path: String,
    /// The whole file.
    pub(super) text: Cow<'a, str>,
    pub(super) fields: Object,
    /// The text below the frontmatter, with Unix line ends whatever the file has.
    pub(super) body: String,
}

impl<'a> Markdown<'a> {
    /// Reads as much of a file as can be read, and reports its mistake. Returns `None` if it is not text or is past a
    /// limit.
    pub(super) fn parse(file: &'a File, display_path: String, diagnostics: &mut Vec<Diagnostic>) -> Option<Self> {
        let text = decode(file, &display_path, diagnostics)?;
        let (head, body) = split_head_and_body(&text).unwrap_or_else(|error| {
            diagnostics.push(error.file(&display_path));
            let no_frontmatter = "";
            (no_frontmatter, &text)
        });
        let fields = match read_fields(&text, head, body) {
            Ok(fields) => fields,
            Err(Unreadable::Malformed(error)) => {
                diagnostics.push(error.file(&display_path));
                recover_fields(&with_unix_line_ends(head))
            }
            Err(Unreadable::PastLimit(error)) => {
                diagnostics.push(error.file(&display_path));
                return None;
            }
        };
        let body = with_unix_line_ends(body);
        Some(Self { display_path, text, fields, body })
    }

    /// Points a diagnostic at a key's line, or at the top of the file if it has no such key.
    pub(super) fn at(&self, key: &str, diagnostic: Diagnostic) -> Diagnostic {
        let span = match self.text.find(&format!("\n{key}:")) {
            Some(newline) => newline + 1..newline + 1 + key.len(),
            None => 0..0,
        };
        diagnostic.file(&self.display_path).span(&self.text, span)
    }

    /// A key's value as text, unless it is blank. YAML reads `argument-hint: [file]` as a list, so a list is turned
    /// back into text in brackets.
    pub(super) fn string(&self, key: &str) -> Option<String> {
        let text = match self.fields.get(key)? {
            Value::Null => return None,
            Value::Array(items) => format!("[{}]", join_with_commas(items)),
            value => as_text(value),
        };
        let text = text.trim();
        if text.is_empty() { None } else { Some(text.to_owned()) }
    }

    /// A key's one text, or the texts of its list.
    pub(super) fn strings(&self, key: &str) -> Vec<String> {
        match self.fields.get(key) {
            Some(Value::Array(items)) => items.iter().map(as_text).collect(),
            _ => Vec::from_iter(self.string(key)),
        }
    }

    /// A key's value as a boolean. `None` if the key is absent, or its value is none of the words below.
    pub(super) fn flag(&self, key: &str) -> Option<bool> {
        match self.string(key)?.to_lowercase().as_str() {
            "true" | "yes" | "on" | "1" => Some(true),
            "false" | "no" | "off" | "0" => Some(false),
            _ => None,
        }
    }

    /// A key's tool rules, such as `Bash(git add:*)`. They are a YAML list, or one string of entries set apart by
    /// commas or spaces. An absent key gives `None`, and a key with no value gives an empty list.
    pub(super) fn rules(&self, key: &str) -> Option<Vec<ToolRule>> {
        let rules = match self.fields.get(key)? {
            Value::Null => Vec::new(),
            // YAML splits `[Agent(a, b)]` at the comma, so the items are joined again before they are parsed.
            Value::Array(items) => ToolRule::parse_list(&join_with_commas(items)),
            value => ToolRule::parse_list(&as_text(value)),
        };
        Some(rules)
    }

    /// A key's list of words, which may be written in the same ways as tool rules.
    pub(super) fn words(&self, key: &str) -> Vec<String> {
        self.rules(key).unwrap_or_default().iter().map(ToolRule::to_string).collect()
    }

    /// Warns of keys that look like a misspelling of a `known` one.
    pub(super) fn warn_of_misspelt_keys(&self, known: &[&str], diagnostics: &mut Vec<Diagnostic>) {
        let warnings = self.fields.keys().filter_map(|key| {
            let warning = misspelt_key(key, known)?;
            Some(self.at(key, warning))
        });
        diagnostics.extend(warnings.take(MAX_REPORTED_KEYS));
    }
}

/// The file's text. As in Claude Code, a byte of a Windows code page becomes a replacement character.
fn decode<'a>(file: &'a File, display_path: &str, diagnostics: &mut Vec<Diagnostic>) -> Option<Cow<'a, str>> {
    match text_of(file, display_path) {
        Ok(text) => Some(text.into()),
        Err(error) => {
            diagnostics.push(error);
            let is_utf16_or_binary = file.bytes.contains(&0);
            if is_utf16_or_binary { None } else { Some(String::from_utf8_lossy(&file.bytes)) }
        }
    }
}

/// Splits a file into its frontmatter, which is empty if it has none, and its body.
fn split_head_and_body(text: &str) -> Result<(&str, &str), Diagnostic> {
    if let Some(parts) = yaml::split_frontmatter(text) {
        return Ok(parts);
    }
    if text.starts_with("---\r") && !text.contains('\n') {
        let error = Diagnostic::error("encoding", "the lines end in CR alone, which hosts do not read");
        return Err(error.position(text, 1, 1).fix("save the file with LF or CRLF line ends"));
    }
    if opens_frontmatter(text) {
        let error = Diagnostic::error("frontmatter", "the frontmatter never ends");
        return Err(error.position(text, 1, 1).fix("close it with a line of `---`"));
    }
    let no_frontmatter = "";
    Ok((no_frontmatter, text))
}

/// Why frontmatter gives no keys.
enum Unreadable {
    Malformed(Diagnostic),
    PastLimit(Diagnostic),
}

/// Reads the keys of the frontmatter. `head` and `body` are the two parts of `text`.
fn read_fields(text: &str, head: &str, body: &str) -> Result<Object, Unreadable> {
    if head.len() > MAX_FRONTMATTER_BYTES {
        let error = Diagnostic::error("limit", "the frontmatter is larger than 1 MB");
        return Err(Unreadable::PastLimit(error.position(text, 1, 1).fix("move long text into the body")));
    }
    match read_yaml(&with_unix_line_ends(head)) {
        Ok(Value::Object(fields)) => Ok(fields),
        Ok(Value::Null) => Ok(Object::new()),
        Ok(_) => {
            let error = Diagnostic::error("frontmatter", "the frontmatter is not a map");
            Err(Unreadable::Malformed(error.position(text, 2, 1).fix("write `key: value` lines")))
        }
        Err(cause) => Err(unreadable_yaml(text, body, &cause)),
    }
}

/// Reads frontmatter as it stands, and if it is malformed, once more with its values in quotes.
fn read_yaml(head: &str) -> Result<Value, YamlError> {
    match yaml::read_leniently(head) {
        Err(error) if !error.is_limit => yaml::read_leniently(&quote_values(head)),
        result => result,
    }
}

/// The error for frontmatter that neither try could read.
fn unreadable_yaml(text: &str, body: &str, cause: &YamlError) -> Unreadable {
    // The YAML starts below the opening `---`.
    let line = cause.line + 1;
    if cause.is_limit {
        let error = Diagnostic::error("limit", format!("the frontmatter is refused: {}", cause.message));
        return Unreadable::PastLimit(error.position(text, line, cause.column).fix("flatten it"));
    }
    let above_body = &text[..text.len() - body.len()];
    let message = format!("the frontmatter is not YAML, so Claude Code drops every key: {}", cause.message);
    let error = Diagnostic::error("frontmatter", message)
        .position(text, line, cause.column)
        .fix("quote the value, or indent the lines that continue it")
        .or_lookalike(above_body);
    // `recover_fields` gives the other hosts the keys that were meant.
    Unreadable::Malformed(error.costs(Cost::Nothing))
}

/// Reads frontmatter that is not YAML as a whole. Each known key starts a value, which runs up to the next such key.
fn recover_fields(head: &str) -> Object {
    let mut lines_by_key: Vec<(&str, Vec<&str>)> = Vec::new();
    for line in head.lines() {
        match key_and_value(line) {
            Some((key, _)) if AGENT_KEYS.contains(&key) || PROMPT_KEYS.contains(&key) => {
                lines_by_key.push((key, vec![line]));
            }
            _ => {
                if let Some((_, lines)) = lines_by_key.last_mut() {
                    lines.push(line);
                }
            }
        }
    }
    let mut fields: Object =
        lines_by_key.iter().map(|(key, lines)| ((*key).to_owned(), recover_value(key, lines))).collect();
    // Claude Code names such a component after its file, and grants it nothing. The other hosts must agree.
    fields.shift_remove("name");
    fields.shift_remove("allowed-tools");
    fields
}

/// Reads one key's `lines`, of which the first starts with the key. If they are not YAML, a description is all of their
/// text, and any other value is the rest of the first line.
fn recover_value(key: &str, lines: &[&str]) -> Value {
    let text = lines.join("\n");
    if let Ok(Value::Object(mut fields)) = yaml::read_leniently(&text)
        && (fields.len() == 1 || key != "description")
        && let Some(value) = fields.shift_remove(key)
    {
        return value;
    }
    let with_key = if key == "description" { text.as_str() } else { lines[0] };
    let value = with_key[key.len() + ":".len()..].trim().trim_matches(['"', '\'']);
    let is_unclosed_list = value.starts_with('[') && !value.contains(']');
    if is_unclosed_list { value[1..].into() } else { value.into() }
}

/// Repairs the frontmatter for the second try, as Claude Code does. A value that YAML would misread is put in quotes,
/// up to the end of its line. Each tab that indents a line becomes two spaces.
fn quote_values(head: &str) -> String {
    let mut repaired = String::new();
    for line in head.lines() {
        if let Some((key, value)) = key_and_value(line)
            && is_meant_as_text(line, value)
        {
            repaired.push_str(&format!("{key}: {}", Value::from(value)));
        } else {
            let content = line.trim_start_matches('\t');
            let tab_count = line.len() - content.len();
            repaired.push_str(&"  ".repeat(tab_count));
            repaired.push_str(content);
        }
        repaired.push('\n');
    }
    repaired
}

/// Whether the `value` on this line has YAML's syntax in it only by accident.
fn is_meant_as_text(line: &str, value: &str) -> bool {
    let has_yaml_syntax = value.contains(": ") || value.contains(YAML_SYNTAX);
    let is_quoted = ['"', '\''].iter().any(|quote| value.starts_with(*quote) && value.ends_with(*quote));
    if !has_yaml_syntax || is_quoted {
        return false;
    }
    let is_list_or_block = value.starts_with(['[', '|', '>']) && yaml::read_leniently(line).is_ok();
    !is_list_or_block
}

/// Splits a line of the form `key: value` that is not indented.
fn key_and_value(line: &str) -> Option<(&str, &str)> {
    let (key, value) = line.split_once(':')?;
    let is_key = !key.is_empty() && key.bytes().all(|byte| byte.is_ascii_alphabetic() || b"-_".contains(&byte));
    let is_set_apart = value.is_empty() || value.starts_with([' ', '\t']);
    if is_key && is_set_apart { Some((key, value.trim())) } else { None }
}

/// Whether the text starts with `---` and a key, unlike a body that starts with a horizontal rule.
fn opens_frontmatter(text: &str) -> bool {
    let mut lines = text.lines();
    if !lines.next().is_some_and(yaml::is_delimiter) {
        return false;
    }
    let Some((key, _)) = lines.next().and_then(key_and_value) else { return false };
    key.starts_with(char::is_lowercase)
}

/// Frontmatter that hosts do not see, because the file's first line is not exactly `---`.
pub(super) struct MissedOpening {
    pub(super) fix: &'static str,
    /// The file from where the frontmatter was meant to start, with a correct first line.
    pub(super) corrected_text: String,
}

impl MissedOpening {
    /// Looks for an opening that stands below blank lines or a comment, or that is typed with other dashes.
    pub(super) fn find(text: &str) -> Option<Self> {
        let (opening, rest) = skip_leading_comment(text).trim_start().split_once('\n')?;
        let opening = opening.trim();
        if !opening.chars().all(|c| DELIMITER_LOOKALIKES.contains(c)) {
            return None;
        }
        let corrected_text = format!("{DELIMITER}\n{rest}");
        if !opens_frontmatter(&corrected_text) {
            return None;
        }
        let fix =
            if opening == DELIMITER { "remove what stands above the first `---`" } else { "type exactly `---` there" };
        Some(Self { fix, corrected_text })
    }
}

fn skip_leading_comment(text: &str) -> &str {
    let Some(in_comment) = text.trim_start().strip_prefix("<!--") else { return text };
    in_comment.split_once("-->").map_or(text, |(_comment, rest)| rest)
}

fn join_with_commas(items: &[Value]) -> String {
    items.iter().map(as_text).collect::<Vec<_>>().join(", ")
}

fn with_unix_line_ends(text: &str) -> String {
    let has_carriage_return = memchr::memchr(b'\r', text.as_bytes()).is_some();
    if has_carriage_return { text.replace("\r\n", "\n") } else { text.to_owned() }
}

/// Parses any text and reads each key in every way, for the fuzzer.
#[cfg(fuzzing)]
pub(crate) fn fuzz_frontmatter(text: &str) {
    let file = File::new(text);
    let Some(markdown) = Markdown::parse(&file, String::new(), &mut Vec::new()) else { return };
    for key in markdown.fields.keys() {
        markdown.string(key);
        markdown.flag(key);
        markdown.rules(key);
        markdown.words(key);
    }
    markdown.warn_of_misspelt_keys(&["name", "description"], &mut Vec::new());
}
