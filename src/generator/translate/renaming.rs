//! Finds Claude Code's names of components in prose, and puts the host's names in their place.
//!
//! This is the hottest code of a build. It jumps from one colon to the next with `memchr`, makes the cheapest checks
//! first, and does not copy a text that has no such names.

use std::borrow::Cow;
use std::ops::Range;

use memchr::{memchr_iter, memmem};

use super::names::Names;
use super::output::Output;
use crate::generator::model::Kind;

// No name is longer than these bounds, which keep the search linear in a text that is one endless word.
const MAX_COMPONENT_NAME_BYTES: usize = 256;
const MAX_TOOL_NAME_BYTES: usize = 512;

// What each kind of word may hold besides ASCII letters and digits.
const PLUGIN_NAME_PUNCTUATION: &[u8] = b"-_.";
const TOOL_NAME_PUNCTUATION: &[u8] = b"-_";
const PATH_PUNCTUATION: &[u8] = b"-_./";
/// These may stand inside a component's name. After its last letter or digit they are the sentence's punctuation.
const COMPONENT_NAME_PUNCTUATION: [char; 4] = ['-', '_', ':', '.'];

/// What `/plugin:name` may mean. The first kind that has the name wins.
const KINDS_AFTER_SLASH: &[Kind] = &[Kind::Command, Kind::Skill];
/// What `plugin:name` without a slash may mean, likewise in order.
const KINDS_WITHOUT_SLASH: &[Kind] = &[Kind::Agent, Kind::Skill, Kind::Command];

impl Output<'_> {
    /// Replaces `/plugin:skill`, `plugin:agent` and `mcp__plugin_PLUGIN_SERVER__tool` with the host's names.
    pub(crate) fn with_host_names<'t>(&self, text: &'t str) -> Cow<'t, str> {
        let colons = memchr_iter(b':', text.as_bytes());
        let mut edits: Vec<_> = colons.filter_map(|colon| rename_component(self.names, text, colon)).collect();
        if self.names.has_servers() {
            let tool_starts = memmem::find_iter(text.as_bytes(), b"mcp__plugin_");
            edits.extend(tool_starts.filter_map(|start| rename_mcp_tool(self.names, text, start)));
        }
        apply_edits(text, edits)
    }
}

/// New text for a range of bytes.
pub(crate) struct Edit {
    pub(crate) range: Range<usize>,
    pub(crate) replacement: String,
}

/// Applies edits that come in any order. Of two that overlap, the one that starts first wins.
pub(crate) fn apply_edits(text: &str, mut edits: Vec<Edit>) -> Cow<'_, str> {
    if edits.is_empty() {
        return text.into();
    }
    edits.sort_by_key(|edit| edit.range.start);
    let mut edited = String::with_capacity(text.len());
    let mut copied_up_to = 0;
    for edit in edits {
        if edit.range.start >= copied_up_to {
            edited.push_str(&text[copied_up_to..edit.range.start]);
            edited.push_str(&edit.replacement);
            copied_up_to = edit.range.end;
        }
    }
    edited.push_str(&text[copied_up_to..]);
    edited.into()
}

/// The edit for the `plugin:name` around the colon at this offset, if that names a real component.
fn rename_component(names: &Names, text: &str, colon: usize) -> Option<Edit> {
    let next_byte = text.as_bytes().get(colon + 1)?;
    let may_start_name = next_byte.is_ascii_alphanumeric() || !next_byte.is_ascii();
    if !may_start_name {
        return None;
    }
    let plugin = trailing_plugin_name(&text[..colon]);
    if !names.has_plugin(plugin) {
        return None;
    }
    let name = component_name_after(text, colon);
    let start = colon - plugin.len();
    let end = colon + ":".len() + name.len();

    match &text.as_bytes()[..start] {
        // The name is part of a path or a URL, as in `docs/plugin:name`.
        [.., before_slash, b'/'] if is_word_byte(*before_slash, PATH_PUNCTUATION) => None,
        // The name is the end of a longer name, as in `other:plugin:name`.
        [.., b':'] => None,
        [.., b'/'] => {
            let host_name = first_host_name(names, KINDS_AFTER_SLASH, plugin, name)?;
            let slash = start - 1;
            Some(Edit { range: slash..end, replacement: format!("{}{host_name}", names.sigil()) })
        }
        _ => {
            let host_name = first_host_name(names, KINDS_WITHOUT_SLASH, plugin, name)?;
            Some(Edit { range: start..end, replacement: host_name.to_owned() })
        }
    }
}

/// The longest end of `text` that could be a plugin's name.
fn trailing_plugin_name(text: &str) -> &str {
    let length = text.bytes().rev().take_while(|byte| is_word_byte(*byte, PLUGIN_NAME_PUNCTUATION)).count();
    &text[text.len() - length..]
}

/// The word after the colon at this offset, without the punctuation that follows it.
fn component_name_after(text: &str, colon: usize) -> &str {
    let mut offsets_past_bound = colon + MAX_COMPONENT_NAME_BYTES..text.len();
    let limit = offsets_past_bound.find(|offset| text.is_char_boundary(*offset)).unwrap_or(text.len());
    let rest = &text[colon + 1..limit];
    let word_end = rest.find(|c: char| !c.is_alphanumeric() && !COMPONENT_NAME_PUNCTUATION.contains(&c));
    rest[..word_end.unwrap_or(rest.len())].trim_end_matches(COMPONENT_NAME_PUNCTUATION)
}

/// Looks for the component `name` under each of `kinds` in turn, and returns the host's name for the first match.
fn first_host_name<'n>(names: &'n Names, kinds: &[Kind], plugin: &str, name: &str) -> Option<&'n str> {
    let component = kinds.iter().find_map(|kind| names.get(*kind, plugin, name))?;
    Some(&component.full)
}

/// The edit for the `mcp__SERVER__tool` that starts at this offset, if a plugin bundles that server.
fn rename_mcp_tool(names: &Names, text: &str, start: usize) -> Option<Edit> {
    let bounded_rest = text[start..].bytes().take(MAX_TOOL_NAME_BYTES);
    let end = start + bounded_rest.take_while(|byte| is_word_byte(*byte, TOOL_NAME_PUNCTUATION)).count();
    let (server, tool) = text[start..end].strip_prefix("mcp__")?.split_once("__")?;
    if !names.is_bundled_server(server) {
        return None;
    }
    Some(Edit { range: start..end, replacement: names.mcp_tool(server, tool)? })
}

fn is_word_byte(byte: u8, punctuation: &[u8]) -> bool {
    byte.is_ascii_alphanumeric() || punctuation.contains(&byte)
}
