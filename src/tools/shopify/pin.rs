//! Writing a task's theme into the config, and taking it out again. Both work on the text, at the places that
//! toml_edit finds, so a pin and an unpin give back the very bytes.

use anyhow::Result;

use super::config::{self, CONFIG_FILE, Config};
use crate::base::paths::real;
use crate::tools::file::write_whole;
use crate::tools::report::{Status, say};

/// Ends the comment that keeps a replaced line. The file is ignored by git, so nothing else would.
const SUPERSEDED: &str = " # fnd:superseded";
/// Ends a line that a pin added.
const ADDED: &str = " # fnd:session-theme";

/// Comes before anything is pushed.
pub(super) fn check(config: &Config) -> Result<()> {
    if config.is_foreign || config.text.is_empty() {
        Err(Status::Refused.because("store_mismatch", format!("{CONFIG_FILE} is missing, or is for another store")))
    } else if config.is_guessed {
        Err(Status::Refused.because(
            "ambiguous_env",
            "no environment is named `dev` or `development`; name the one to pin with `--env`",
        ))
    } else {
        Ok(())
    }
}

pub(super) fn write(config: &Config, id: u64) -> Result<()> {
    // A push takes minutes, in which the file may have been edited.
    let old = config::read(&config.path)?;
    let (new, superseded) = pinned(&old, config.block.as_deref(), id)?;
    if new != old {
        write_whole(&real(&config.path), new.as_bytes())?;
    }
    say("pin", if new == old { "unchanged" } else { "pinned" });
    say("pin_env", config.block.as_deref().unwrap_or("-"));
    superseded.into_iter().for_each(|theme| say("superseded_theme_id", theme));
    Ok(())
}

/// The new text, and the theme that it no longer names.
fn pinned(text: &str, block: Option<&str>, id: u64) -> Result<(String, Option<String>)> {
    let odd = || {
        Status::Setup.because(
            "config_unsupported",
            format!("write the environment in {CONFIG_FILE} as a [table], with a key on each line"),
        )
    };
    let (document, end) = (config::parse(text)?, if text.contains("\r\n") { "\r\n" } else { "\n" });
    let table = config::table(&document, block).ok_or_else(odd)?;
    let line_end = |from: usize| text[from..].find(['\r', '\n']).map_or(text.len(), |at| from + at);
    let (new, superseded) = match table.get("theme").and_then(toml_edit::Item::span) {
        Some(_) if config::value(table, "theme") == Some(id.to_string()) => return Ok((text.to_owned(), None)),
        Some(span) => {
            let start = text[..span.start]
                .rfind('\n')
                .map_or(text.len() - text.trim_start_matches('\u{feff}').len(), |at| at + 1);
            let line = &text[start..line_end(span.end)];
            let is_ours = line.ends_with(ADDED) || text[..start].trim_end().ends_with(SUPERSEDED);
            let kept = if is_ours { String::new() } else { format!("# {line}{SUPERSEDED}{end}") };
            let new =
                [&text[..start], &kept, &text[start..span.start], &format!("\"{id}\""), &text[span.end..]].concat();
            (new, config::value(table, "theme").filter(|_| !is_ours))
        }
        None => {
            let header = block.and_then(|name| document["environments"][name].span());
            let at = line_end(
                table
                    .get("store")
                    .and_then(toml_edit::Item::span)
                    .map(|store| store.end)
                    .or(header.map(|header| header.start))
                    .ok_or_else(odd)?,
            );
            (format!("{}{end}theme = \"{id}\"{ADDED}{}", &text[..at], &text[at..]), None)
        }
    };
    let is_right = config::parse(&new).is_ok_and(|new| {
        config::table(&new, block).and_then(|table| config::value(table, "theme")) == Some(id.to_string())
    });
    if is_right { Ok((new, superseded)) } else { Err(odd()) }
}

/// `None` if the text has no pin.
pub(in crate::tools) fn unpinned(text: &str) -> Option<String> {
    let body = text.trim_start_matches('\u{feff}');
    let (mut out, mut lines) = (text[..text.len() - body.len()].to_owned(), body.split_inclusive('\n').peekable());
    let ending = |line: &str| line[line.trim_end_matches(['\r', '\n']).len()..].to_owned();
    while let Some(line) = lines.next() {
        if let Some(original) = kept_line(line) {
            // If someone has removed the pinned line by hand, the next one is not ours.
            let pinned = lines.next_if(|next| {
                next.split_once('=').map(|(key, _)| key.trim()) == original.split_once('=').map(|(key, _)| key.trim())
            });
            out += &[original, &ending(pinned.unwrap_or(line))].concat();
        } else if line.trim_end().ends_with(ADDED) {
            out.truncate(out.strip_suffix("\r\n").or(out.strip_suffix('\n')).unwrap_or(&out).len());
            out += &ending(line);
        } else {
            out += line;
        }
    }
    (out != text).then_some(out)
}

fn kept_line(line: &str) -> Option<&str> {
    line.trim_end().strip_prefix("# ")?.strip_suffix(SUPERSEDED)
}

/// Whether `id` is a theme that others work on: the config's own, or one that a pin has taken the place of.
pub(super) fn is_shared(config: &Config, id: u64) -> bool {
    let original = unpinned(&config.text).unwrap_or_else(|| config.text.clone());
    let names_it = |document: &toml_edit::Document<&str>, block: Option<&str>| {
        config::table(document, block).and_then(|table| config::value(table, "theme")) == Some(id.to_string())
    };
    config::parse(&original).is_ok_and(|document| {
        let blocks = document
            .get("environments")
            .and_then(toml_edit::Item::as_table_like)
            .into_iter()
            .flat_map(|blocks| blocks.iter());
        blocks.map(|(name, _)| Some(name)).chain([None]).any(|block| names_it(&document, block))
    })
}
