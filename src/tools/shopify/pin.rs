//! A pin is an edit that makes the config, `shopify.theme.toml`, name a task's own theme. This file adds and undoes
//! pins.
//!
//! Undoing a pin must restore the exact bytes, so the text is edited in place, at offsets that toml_edit finds. Git
//! ignores the config and cannot restore it, so a pin keeps the line that it replaces as a comment:
//!
//! ```toml
//! # theme = "2" # fnd:superseded
//! theme = "100"
//! ```
//!
//! An `environment` here is the name of an `[environments.NAME]` table, or `None` for the keys at the top of the file.

use std::ops::Range;

use anyhow::Result;
use toml_edit::{Document, Item, TableLike};

use super::config::{self, CONFIG_FILE, Config};
use crate::base::paths;
use crate::base::text::line_ending;
use crate::tools::failure::Status;
use crate::tools::file::write_whole;
use crate::tools::report::say;

/// Ends the comment that keeps a replaced line.
const SUPERSEDED_MARK: &str = " # fnd:superseded";
/// Ends a line that a pin added, where there was no `theme` to replace.
const ADDED_MARK: &str = " # fnd:session-theme";

/// Makes sure that the config is for this store, and that it is clear which environment to pin in.
pub(super) fn check_possible(config: &Config) -> Result<()> {
    if config.is_for_other_store || config.text.is_empty() {
        let hint = format!("{CONFIG_FILE} is missing, or is for another store");
        return Err(Status::Refused.because("store_mismatch", hint));
    }
    if config.environment.is_guessed {
        let hint =
            "no environment is named `dev`, `development` or `default`; name the one to pin with `--environment`";
        return Err(Status::Refused.because("ambiguous_env", hint));
    }
    Ok(())
}

/// Pins a theme in the config file, and prints what changed.
pub(super) fn write(config: &Config, id: u64) -> Result<()> {
    // A push takes minutes, in which the file may have been edited.
    let old_text = config::read(&config.path)?;
    let environment = config.environment.name.as_deref();
    let pinned = with_pin(&old_text, environment, id)?;
    if pinned.text == old_text {
        say("pin", "unchanged");
    } else {
        write_whole(&paths::resolve_links(&config.path), pinned.text.as_bytes())?;
        say("pin", "pinned");
    }
    say("pin_env", environment.unwrap_or("-"));
    if let Some(theme) = pinned.superseded_theme {
        say("superseded_theme_id", theme);
    }
    Ok(())
}

/// The config with a pin in it.
struct Pinned {
    text: String,
    /// The theme that the config named before, unless that was a pin too.
    superseded_theme: Option<String>,
}

fn with_pin(text: &str, environment: Option<&str>, id: u64) -> Result<Pinned> {
    let document = config::parse(text)?;
    let table = config::table(&document, environment).ok_or_else(unsupported_layout)?;
    if names_theme(&document, environment, id) {
        return Ok(Pinned { text: text.to_owned(), superseded_theme: None });
    }
    let pinned = match table.get("theme").and_then(Item::span) {
        Some(value_span) => replace_theme(text, value_span, config::value(table, "theme"), id),
        None => {
            let anchor = anchor_for_new_line(&document, table, environment).ok_or_else(unsupported_layout)?;
            add_theme(text, anchor, id)
        }
    };
    // Editing by lines can go wrong, as in `dev = { theme = "2" }`. So the result is parsed to check that the pin
    // works.
    let took_effect = config::parse(&pinned.text).is_ok_and(|edited| names_theme(&edited, environment, id));
    if took_effect { Ok(pinned) } else { Err(unsupported_layout()) }
}

/// Puts `id` in place of the value at `value_span`. The old line is kept above as a comment, unless a pin wrote it.
fn replace_theme(text: &str, value_span: Range<usize>, old_theme: Option<String>, id: u64) -> Pinned {
    let line_start = start_of_line(text, value_span.start);
    let old_line = &text[line_start..end_of_line(text, value_span.end)];
    let lines_above = &text[..line_start];
    let is_earlier_pin = old_line.ends_with(ADDED_MARK) || lines_above.trim_end().ends_with(SUPERSEDED_MARK);

    let mut edited = text.to_owned();
    edited.replace_range(value_span, &format!("\"{id}\""));
    if is_earlier_pin {
        return Pinned { text: edited, superseded_theme: None };
    }
    edited.insert_str(line_start, &format!("# {old_line}{SUPERSEDED_MARK}{}", line_ending(text)));
    Pinned { text: edited, superseded_theme: old_theme }
}

/// A new `theme` line goes below the `store` line, or else below the table's header. Returns an offset within that
/// line.
fn anchor_for_new_line(document: &Document<&str>, table: &dyn TableLike, environment: Option<&str>) -> Option<usize> {
    if let Some(store) = table.get("store").and_then(Item::span) {
        return Some(store.end);
    }
    // Without an environment there is no header, and so no place for the line.
    let name = environment?;
    let header = document.get("environments")?.get(name)?.span()?;
    Some(header.start)
}

/// Adds a `theme` line below the line that `anchor` is in.
fn add_theme(text: &str, anchor: usize, id: u64) -> Pinned {
    let mut edited = text.to_owned();
    edited.insert_str(end_of_line(text, anchor), &format!("{}theme = \"{id}\"{ADDED_MARK}", line_ending(text)));
    Pinned { text: edited, superseded_theme: None }
}

/// Returns the config's text as it was before every pin, or `None` if it has no pin.
pub(in crate::tools) fn without_pins(text: &str) -> Option<String> {
    let (byte_order_mark, body) = text.split_at(byte_order_mark_length(text));
    let mut restored = byte_order_mark.to_owned();
    let mut lines = body.split_inclusive('\n').peekable();
    while let Some(line) = lines.next() {
        if let Some(original) = superseded_line_in(line) {
            // The pinned line follows the comment, and is dropped. Someone may have removed it by hand, so the next
            // line is dropped only if it has the same key.
            let pinned_line = lines.next_if(|next| key_of(next) == key_of(original));
            restored += original;
            restored += line_break_of(pinned_line.unwrap_or(line));
        } else if line.trim_end().ends_with(ADDED_MARK) {
            // The pin added this line together with the line break before it.
            remove_last_newline(&mut restored);
            restored += line_break_of(line);
        } else {
            restored += line;
        }
    }
    if restored == text { None } else { Some(restored) }
}

/// Whether other people may work on the theme `id`, which is so if the config without its pins names it anywhere.
pub(super) fn is_shared_theme(config: &Config, id: u64) -> bool {
    let unpinned = without_pins(&config.text);
    let Ok(document) = config::parse(unpinned.as_deref().unwrap_or(&config.text)) else { return false };
    let in_environment =
        config::environments(&document).iter().any(|environment| names_theme(&document, Some(environment.name), id));
    let top_of_file = None;
    in_environment || names_theme(&document, top_of_file, id)
}

/// The theme that the config names once its pins are undone.
pub(super) fn shared_theme(config: &Config) -> Option<u64> {
    let Some(unpinned) = without_pins(&config.text) else { return config.theme };
    if config.is_for_other_store {
        return None;
    }
    let document = config::parse(&unpinned).ok()?;
    let top_of_file = None;
    let mut tables = [config.environment.name.as_deref(), top_of_file].into_iter();
    tables.find_map(|environment| config::value(config::table(&document, environment)?, "theme"))?.parse().ok()
}

/// The theme that a pin has put in the shared one's place.
pub(super) fn pinned_theme(config: &Config) -> Option<u64> {
    config.theme.filter(|id| shared_theme(config) != Some(*id))
}

fn names_theme(document: &Document<&str>, environment: Option<&str>, id: u64) -> bool {
    let theme = config::table(document, environment).and_then(|table| config::value(table, "theme"));
    theme == Some(id.to_string())
}

/// Returns the replaced line that a pin's comment keeps.
fn superseded_line_in(comment: &str) -> Option<&str> {
    comment.trim_end().strip_prefix("# ")?.strip_suffix(SUPERSEDED_MARK)
}

fn key_of(line: &str) -> Option<&str> {
    line.split_once('=').map(|(key, _)| key.trim())
}

/// The first line starts after any byte order mark.
fn start_of_line(text: &str, position: usize) -> usize {
    match text[..position].rfind('\n') {
        Some(newline) => newline + 1,
        None => byte_order_mark_length(text),
    }
}

/// A line ends before its line break.
fn end_of_line(text: &str, position: usize) -> usize {
    text[position..].find(['\r', '\n']).map_or(text.len(), |distance| position + distance)
}

fn byte_order_mark_length(text: &str) -> usize {
    text.len() - text.trim_start_matches('\u{feff}').len()
}

/// Returns a line's own line break, which the last line may lack.
fn line_break_of(line: &str) -> &str {
    let content = line.trim_end_matches(['\r', '\n']);
    &line[content.len()..]
}

fn remove_last_newline(text: &mut String) {
    if let Some(shorter) = text.strip_suffix("\r\n").or(text.strip_suffix('\n')) {
        text.truncate(shorter.len());
    }
}

fn unsupported_layout() -> anyhow::Error {
    let hint = format!("write the environment in {CONFIG_FILE} as a [table], with a key on each line");
    Status::Setup.because("config_unsupported", hint)
}
