//! `fnd-hook adf`.

use std::io::Read;

use anyhow::{Context, Result, bail, ensure};
use serde_json::Value;

use super::common::{MAX_INPUT_BYTES, open_input};
use crate::analysis::adf::{from_markdown, to_markdown};
use crate::analysis::slim::unwrap;

pub(super) fn run(arguments: &[&str]) -> Result<String> {
    let (flags, words): (Vec<&str>, Vec<&str>) = arguments.iter().partition(|word| word.starts_with("--"));
    let read = |file: &[&str]| -> Result<String> {
        let mut text = String::new();
        open_input(file.first().copied())?
            .take(MAX_INPUT_BYTES + 1)
            .read_to_string(&mut text)
            .context("cannot read the input as UTF-8 text")?;
        ensure!(text.len() as u64 <= MAX_INPUT_BYTES, "the input is larger than 256 MB");
        Ok(text.trim_start_matches('\u{feff}').to_owned())
    };
    let json = |file| -> Result<Value> {
        serde_json::from_str(&unwrap::payload(&read(file)?).body).context("the input is not JSON")
    };
    match (&words[..], &flags[..]) {
        (["from-md", file @ ..], []) if file.len() < 2 => Ok(from_markdown(&read(file)?)?.to_string()),
        (["to-md", file @ ..], []) if file.len() < 2 => documents(&json(file)?),
        (["to-md", file @ ..], ["--comments"]) if file.len() < 2 => comments(&json(file)?),
        _ => bail!("usage: fnd-hook adf to-md [FILE] [--comments] | from-md [FILE]"),
    }
}

/// The values that `is_wanted` picks, each with its path.
fn find<'a>(value: &'a Value, path: &str, is_wanted: &dyn Fn(&str, &Value) -> bool) -> Vec<(String, &'a Value)> {
    match value {
        _ if is_wanted(path, value) => vec![(path.to_owned(), value)],
        Value::Array(items) => {
            items.iter().enumerate().flat_map(|(at, item)| find(item, &format!("{path}[{at}]"), is_wanted)).collect()
        }
        Value::Object(members) => {
            members.iter().flat_map(|(key, member)| find(member, &format!("{path}.{key}"), is_wanted)).collect()
        }
        _ => Vec::new(),
    }
}

/// A whole response may hold several, each of which is then headed by its path.
fn documents(value: &Value) -> Result<String> {
    match &find(value, "", &|_, value| value["type"] == "doc" && value["content"].is_array())[..] {
        [] => bail!("the input holds no Atlassian document"),
        [(_, only)] => Ok(to_markdown(only)),
        several => Ok(several
            .iter()
            .map(|(path, document)| format!("<!-- {path} -->\n\n{}", to_markdown(document)))
            .collect::<Vec<_>>()
            .join("\n\n")),
    }
}

fn comments(value: &Value) -> Result<String> {
    let lists = find(value, "", &|path, value| value.is_array() && path.ends_with(".comments"));
    ensure!(!lists.is_empty() || value.is_array(), "the input holds no `comments` list");
    let all = lists
        .iter()
        .map(|(_, list)| *list)
        .chain(lists.is_empty().then_some(value))
        .filter_map(Value::as_array)
        .flatten();
    let comment = |comment: &Value| {
        let facts = [&comment["author"]["displayName"], &comment["created"], &comment["id"]]
            .into_iter()
            .filter_map(Value::as_str);
        let body = comment["body"].as_str().map_or_else(|| to_markdown(&comment["body"]), str::to_owned);
        format!("## {}\n\n{body}", facts.collect::<Vec<_>>().join(" · "))
    };
    Ok(all.map(comment).collect::<Vec<_>>().join("\n\n"))
}
