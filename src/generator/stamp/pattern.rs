//! Finds and replaces a version by the text around it, as in the pattern `demo@{version}`.
//! Patterns come from markers, the config's `[[markers]]` entries. The `{version}` in a pattern is called its slot.

use std::cmp::Reverse;
use std::ops::Range;
use std::slice;

use regex_lite::{Regex, escape};

use super::splice::splice;
use crate::generator::diagnostic::Diagnostic;
use crate::generator::source::text_of;
use crate::generator::tree::File;

/// This stands for the version in a marker's pattern, and in the form of a release's tag.
pub(crate) const VERSION_SLOT: &str = "{version}";

const THREE_NUMBERS: &str = r"\d+\.\d+\.\d+";
/// Matches any pre-release or build suffix, as short as the text that follows it in the pattern allows.
const ANY_SUFFIX: &str = r"(?:[-+][0-9A-Za-z.+-]+?)??";
/// For a pattern that ends with its slot, where no following text shows the end of the version. It matches only common
/// suffixes such as `-rc.1`, so the version in `1.0.0-blue.svg` is `1.0.0`.
const USUAL_SUFFIX: &str =
    r"(?:-(?:alpha|beta|rc|pre|preview|dev|next|canary|nightly|\d+)\d*(?:\.\d+)*\b)?(?:\+[0-9A-Za-z]+(?:\.\d+)*)?";

/// Sets the version wherever `pattern` matches. It is an error if it matches nowhere. The slot alone matches a file that
/// holds nothing but a version.
/// `file_name` names the file in errors. `old_version` is the version that a bump replaces, and `None` outside a bump.
pub(crate) fn set_pattern(
    file: &File,
    file_name: &str,
    pattern: &str,
    version: &str,
    old_version: Option<&str>,
) -> Result<File, Diagnostic> {
    let text = text_of(file, file_name)?;
    if pattern == VERSION_SLOT && semver::Version::parse(text.trim()).is_ok() {
        let start = text.len() - text.trim_start().len();
        return Ok(splice(file, text, slice::from_ref(&(start..text.trim_end().len())), version));
    }
    let plugin_versions: Vec<&str> = old_version.into_iter().chain([version]).collect();
    let Some(regex) = compile(pattern, &plugin_versions) else {
        let error = Diagnostic::error("marker", format!("`{pattern}` is not a marker's pattern"));
        return Err(error.file(file_name).fix("write `{version}` with the text around it"));
    };
    let spans = version_spans(text, pattern, &regex, &plugin_versions);
    if spans.is_empty() {
        let error = Diagnostic::error("marker", format!("nothing in the file matches `{pattern}`"));
        return Err(error.file(file_name).fix("add the stamp, or correct the marker in fnd-gen.toml"));
    }
    Ok(splice(file, text, &spans, version))
}

/// Turns a pattern into a regular expression with a group for each slot.
/// Returns `None` unless the pattern has a slot and some text beside it.
fn compile(pattern: &str, plugin_versions: &[&str]) -> Option<Regex> {
    if !pattern.contains(VERSION_SLOT) || pattern.trim() == VERSION_SLOT {
        return None;
    }
    let literals: Vec<_> = pattern.split(VERSION_SLOT).map(|literal| escape(literal).replace('\n', "\r?\n")).collect();
    let boundary = if starts_with_word(pattern) { r"\b" } else { "" };
    let body = literals.join(&version_group(pattern, plugin_versions));
    Regex::new(&format!("{boundary}{body}")).ok()
}

/// Builds the group that matches a version. The general expression cannot tell an unusual suffix, as in `1.0.0-blue`,
/// from the text after it. So the plugin's old and new versions are tried first, longest first, if they have a suffix.
fn version_group(pattern: &str, plugin_versions: &[&str]) -> String {
    let mut with_suffix: Vec<_> = plugin_versions.iter().filter(|version| version.contains(['-', '+'])).collect();
    with_suffix.sort_by_key(|version| Reverse(version.len()));
    let mut alternatives: Vec<_> = with_suffix.iter().map(|version| format!(r"{}\b", escape(version))).collect();

    let suffix = if pattern.ends_with(VERSION_SLOT) { USUAL_SUFFIX } else { ANY_SUFFIX };
    alternatives.push(format!("{THREE_NUMBERS}{suffix}"));
    format!("({})", alternatives.join("|"))
}

fn starts_with_word(pattern: &str) -> bool {
    pattern.starts_with(|c: char| c.is_ascii_alphanumeric()) || pattern.starts_with(VERSION_SLOT)
}

/// Finds the versions in `text` that the pattern marks.
fn version_spans(text: &str, pattern: &str, regex: &Regex, plugin_versions: &[&str]) -> Vec<Range<usize>> {
    let mut spans = Vec::new();
    for captures in regex.captures_iter(text) {
        let Some(whole) = captures.get(0) else { continue };
        // `other-demo@3.0.0` and `@types/demo@3.0.0` are other packages, unless the version is in `plugin_versions`.
        let is_in_longer_name = starts_with_word(pattern) && ends_in_name_prefix(&text[..whole.start()]);
        let has_plugin_version = plugin_versions.contains(&&captures[1]);
        if is_in_longer_name && !has_plugin_version {
            continue;
        }
        for version in captures.iter().skip(1).flatten() {
            if !starts_with_fourth_number(&text[version.end()..]) {
                spans.push(version.range());
            }
        }
    }
    spans
}

/// Whether the text ends in the first part of a package's name, such as `other-` or `@types/`.
fn ends_in_name_prefix(text: &str) -> bool {
    let last_word = text.rsplit([' ', '\n', '"', '\'', '`']).next().unwrap_or("");
    let is_hyphenated = last_word.ends_with('-') && last_word != "-";
    let is_scope = last_word.starts_with('@') && last_word.ends_with('/');
    is_hyphenated || is_scope
}

/// Whether the text after a match starts like `.4`. The match is then part of `1.2.3.4`, which is no semantic version.
fn starts_with_fourth_number(rest: &str) -> bool {
    matches!(rest.as_bytes(), [b'.', b'0'..=b'9', ..])
}
