//! `fnd-hook adf`: converts between Atlassian documents and Markdown, from a file or standard input.

use std::io::Read;

use anyhow::{Context, Result, bail, ensure};
use serde_json::Value;

use super::input::{MAX_INPUT_BYTES, open_input};
use crate::analysis::adf::{comments_as_markdown, documents_as_markdown, from_markdown};
use crate::analysis::slim::payload::Payload;

const USAGE: &str = "usage: fnd-hook adf to-md [FILE] [--comments] | from-md [FILE]";

pub(super) fn run(arguments: &[&str]) -> Result<String> {
    let (flags, words): (Vec<&str>, Vec<&str>) = arguments.iter().partition(|word| word.starts_with("--"));
    let ([direction] | [direction, _]) = words[..] else { bail!(USAGE) };
    let file = words.get(1).copied();
    match (direction, flags.as_slice()) {
        ("from-md", []) => Ok(from_markdown(&read_text(file)?)?.to_string()),
        ("to-md", []) => documents_as_markdown(&read_json(file)?),
        ("to-md", ["--comments"]) => comments_as_markdown(&read_json(file)?),
        _ => bail!(USAGE),
    }
}

/// Reads the input, without its byte order mark.
fn read_text(file: Option<&str>) -> Result<String> {
    let mut text = String::new();
    let mut input = open_input(file)?.take(MAX_INPUT_BYTES + 1);
    input.read_to_string(&mut text).context("cannot read the input as UTF-8 text")?;
    ensure!(text.len() as u64 <= MAX_INPUT_BYTES, "the input is larger than 256 MB");
    Ok(text.trim_start_matches('\u{feff}').to_owned())
}

/// Reads JSON, which may be inside an MCP result or a code fence.
fn read_json(file: Option<&str>) -> Result<Value> {
    let text = read_text(file)?;
    serde_json::from_str(&Payload::of(&text).body).context("the input is not JSON")
}
