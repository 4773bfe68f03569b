//! `fnd-hook slim`.

use std::io::{BufRead, Read, Write};

use anyhow::{Context, Result, ensure};

use super::common::{MAX_INPUT_BYTES, open_input};
use crate::analysis::slim::doc::{Doc, MAX_DEPTH};
use crate::analysis::slim::jq::Filter;
use crate::analysis::slim::{Goal, jsonl, lossless, pack, slim, unwrap};
use crate::state::savings::{Saving, statistics};
use crate::state::spill::Spills;
use crate::state::switches::Switches;

/// Higher than the hook's, since the reader has asked for this file.
const LIMIT: usize = 48 << 10;
/// Enough for the first rows of JSON lines, which are then streamed.
const PEEK_BYTES: u64 = 4 << 20;

enum Mode {
    Default,
    Lossless,
    Expand,
    Jq(Filter),
}

pub(crate) fn run(arguments: &[&str]) -> Result<()> {
    let (mut file, mut mode, mut stats, mut words) = (None, Mode::Default, false, arguments.iter().copied());
    while let Some(word) = words.next() {
        let chosen = match (word, word.strip_prefix("--jq=")) {
            ("--lossless", _) => Mode::Lossless,
            ("--expand", _) => Mode::Expand,
            ("--jq", _) => Mode::Jq(Filter::parse(words.next().context("`--jq` needs a filter")?)?),
            (_, Some(filter)) => Mode::Jq(Filter::parse(filter)?),
            ("--stats", _) => {
                stats = true;
                continue;
            }
            _ => {
                ensure!(word == "-" || !word.starts_with('-'), "unknown option {word}; `fnd-hook --help` lists them");
                ensure!(file.replace(word).is_none(), "slim reads one file; quote a filter as one argument");
                continue;
            }
        };
        ensure!(
            matches!(std::mem::replace(&mut mode, chosen), Mode::Default),
            "give one of `--lossless`, `--expand` and `--jq`"
        );
    }
    let file = file.filter(|file| *file != "-");
    let (mut input, mut bytes) = (open_input(file)?, Vec::new());
    let mut stdout = std::io::BufWriter::new(std::io::stdout().lock());
    input
        .by_ref()
        .take(PEEK_BYTES)
        .read_to_end(&mut bytes)
        .with_context(|| format!("cannot read {}", file.unwrap_or("the input")))?;
    let start = bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&bytes);
    let (output, read) = match mode {
        Mode::Jq(filter) if jsonl::is_jsonl(start) => return query_rows(&filter, start.chain(input), &mut stdout),
        Mode::Default if start.len() > crate::analysis::slim::SMALL_BYTES && jsonl::is_jsonl(start) => {
            let (profile, read) = jsonl::profile(start.chain(input))?;
            if file.is_none() && profile.len() < read {
                match std::str::from_utf8(&bytes).ok().filter(|_| read == start.len()) {
                    Some(whole) => save_original(whole)?,
                    None => writeln!(std::io::stderr(), "these rows are not saved; put them in a file to query them")?,
                }
            }
            (if profile.len() < read { profile.into_bytes() } else { bytes }, read)
        }
        _ => {
            input.take(MAX_INPUT_BYTES).read_to_end(&mut bytes)?;
            ensure!(
                bytes.len() as u64 <= MAX_INPUT_BYTES,
                "the input is larger than 256 MB; only JSON lines are streamed"
            );
            let text = std::str::from_utf8(&bytes).context("the input is not UTF-8 text")?;
            let changed = match mode {
                Mode::Jq(filter) => {
                    let hint = query(&filter, text, &mut stdout)?;
                    return Ok(hint.map_or(Ok(()), |hint| writeln!(std::io::stderr(), "--jq: {hint}"))?);
                }
                Mode::Lossless => lossless(text),
                Mode::Expand => expanded(text)?,
                Mode::Default => by_default(text, file.is_some())?,
            };
            let read = bytes.len();
            (changed.map_or(bytes, |text| format!("{}\n", text.trim_end_matches('\n')).into_bytes()), read)
        }
    };
    if stats {
        writeln!(std::io::stderr(), "{}", statistics(read, output.len()))?;
    }
    stdout.write_all(&output)?;
    Ok(stdout.flush()?)
}

fn expanded(text: &str) -> Result<Option<String>> {
    let text = text.trim_start_matches('\u{feff}');
    pack::sign_of(text).map(|sign| pack::expand(text, sign)).transpose()
}

fn query(filter: &Filter, text: &str, out: &mut impl Write) -> Result<Option<String>> {
    let body = unwrap::payload(text).body;
    let plain = expanded(&body)?;
    let (mut doc, root) = Doc::parse(plain.as_deref().unwrap_or(&body), MAX_DEPTH)
        .context("the input is not JSON, or nests deeper than 128")?;
    let (result, hint) = filter.run(&mut doc, root)?;
    writeln!(out, "{result}")?;
    Ok(hint)
}

fn query_rows(filter: &Filter, rows: impl BufRead, out: &mut impl Write) -> Result<()> {
    // Rows differ in shape, so one that fails does not hide the others.
    let mut first_failure = Ok(());
    for (row, number) in rows.lines().zip(1..) {
        let row = row?;
        match (!row.trim().is_empty()).then(|| query(filter, &row, out)) {
            Some(Err(error)) if error.is::<std::io::Error>() => return Err(error),
            Some(Err(error)) => first_failure = first_failure.and(Err(error.context(format!("line {number}")))),
            _ => {}
        }
    }
    first_failure
}

fn by_default(text: &str, is_in_a_file: bool) -> Result<Option<String>> {
    let switches = Switches::new(&std::env::current_dir()?);
    let slimmed = slim(text, Goal { limit: LIMIT, deadline: None });
    if slimmed.text.is_some() && !slimmed.stages.is_empty() && !is_in_a_file {
        save_original(text)?;
    }
    let after = slimmed.text.as_ref().map_or(text.len(), String::len);
    Saving { before: text.len(), after, ..Saving::new("command", "slim", &std::env::current_dir()?) }.log(&switches);
    Ok(slimmed.text)
}

/// Piped input cannot be read again.
fn save_original(text: &str) -> Result<()> {
    let original = Spills::private(&Switches::new(&std::env::current_dir()?))?.save(text)?;
    Ok(writeln!(std::io::stderr(), "the original is in {}", original.display())?)
}
