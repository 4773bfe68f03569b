//! `fnd-hook slim`: shortens, expands or queries a file or standard input.
//!
//! JSON lines are streamed, so they may be of any size. Any other input is read whole.

use std::env;
use std::io::{self, BufRead, BufWriter, Read, Write};
use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Context, Result, ensure};

use super::input::{MAX_INPUT_BYTES, open_input};
use crate::analysis::slim::doc::{Doc, MAX_DEPTH};
use crate::analysis::slim::expand::expand;
use crate::analysis::slim::jq::Filter;
use crate::analysis::slim::payload::{Payload, split_comment};
use crate::analysis::slim::{Format, Goal, SMALL_BYTES, jsonl, lossless, outline, pack, slim};
use crate::project::checkout;
use crate::state::memo::Memo;
use crate::state::savings::{Decision, Saving, statistics};
use crate::state::spill::Spills;
use crate::state::switches::Switches;

/// The size to shorten to. Of a command that prints over 30,000 characters, Claude Code shows only the start.
const GOAL: Goal = Goal { limit: 29_000, deadline: None, max_values: usize::MAX };
/// How much is read at first. It is enough to recognise JSON lines by their first rows.
const HEAD_BYTES: u64 = 4 << 20;
/// How long a file that could not be shortened is not printed again.
const NO_GAIN_LIFETIME: Duration = Duration::from_secs(2 * 3600);

pub(crate) fn run(arguments: &[&str]) -> Result<()> {
    let Options { file, mode, prints_statistics } = Options::parse(arguments)?;
    let source = if file.is_some() { Source::File } else { Source::Pipe };
    let input = Input::open(file)?;
    let mut stdout = BufWriter::new(io::stdout().lock());
    let output = match mode {
        Mode::Jq(filter) => {
            query(&filter, input, &mut stdout)?;
            return Ok(stdout.flush()?);
        }
        Mode::Shorten if input.is_large_jsonl() => profile_rows(input, source)?,
        Mode::Shorten => convert(input, |text| match (shorten(text, source)?, file) {
            (None, Some(file)) => Ok(decline_repeat(file, text)),
            (shortened, _) => Ok(shortened),
        })?,
        Mode::Lossless => convert(input, |text| Ok(lossless(text)))?,
        Mode::Expand => convert(input, expand_if_packed)?,
    };
    if prints_statistics {
        writeln!(io::stderr(), "{}", statistics(output.input_bytes, output.bytes.len()))?;
    }
    stdout.write_all(&output.bytes)?;
    Ok(stdout.flush()?)
}

/// What the command line asks for.
#[derive(Default)]
struct Options<'a> {
    /// The file to read, or `None` for standard input.
    file: Option<&'a str>,
    mode: Mode,
    prints_statistics: bool,
}

/// What is done with the input.
#[derive(Default)]
enum Mode {
    /// Leaves out as much as it must to reach the limit.
    #[default]
    Shorten,
    /// Packs JSON into a shorter form that keeps every value.
    Lossless,
    /// Turns that packed form back into plain JSON.
    Expand,
    Jq(Filter),
}

impl<'a> Options<'a> {
    fn parse(arguments: &[&'a str]) -> Result<Self> {
        let mut options = Self::default();
        let mut words = arguments.iter().copied();
        while let Some(word) = words.next() {
            if let Some(filter) = word.strip_prefix("--jq=") {
                options.set_mode(Mode::Jq(Filter::parse(filter)?))?;
                continue;
            }
            match word {
                "--lossless" => options.set_mode(Mode::Lossless)?,
                "--expand" => options.set_mode(Mode::Expand)?,
                "--jq" => {
                    let filter = words.next().context("`--jq` needs a filter")?;
                    options.set_mode(Mode::Jq(Filter::parse(filter)?))?;
                }
                "--stats" => options.prints_statistics = true,
                _ => options.set_file(word)?,
            }
        }
        if options.file == Some("-") {
            options.file = None;
        }
        Ok(options)
    }

    fn set_mode(&mut self, mode: Mode) -> Result<()> {
        ensure!(matches!(self.mode, Mode::Shorten), "give one of `--lossless`, `--expand` and `--jq`");
        self.mode = mode;
        Ok(())
    }

    fn set_file(&mut self, word: &'a str) -> Result<()> {
        ensure!(word == "-" || !word.starts_with('-'), "unknown option {word}; `fnd-hook --help` lists them");
        ensure!(self.file.is_none(), "slim reads one file; quote a filter as one argument");
        self.file = Some(word);
        Ok(())
    }
}

/// Where the input comes from. A pipe cannot be read again, so its text is saved when something is left out.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Source {
    File,
    Pipe,
}

/// The input, of which only the start has been read.
struct Input {
    head: Vec<u8>,
    rest: Box<dyn BufRead>,
}

impl Input {
    fn open(file: Option<&str>) -> Result<Self> {
        let mut rest = open_input(file)?;
        let mut head = Vec::new();
        let name = file.unwrap_or("the input");
        rest.by_ref().take(HEAD_BYTES).read_to_end(&mut head).with_context(|| format!("cannot read {name}"))?;
        Ok(Self { head, rest })
    }

    fn is_jsonl(&self) -> bool {
        jsonl::is_jsonl(without_bom(&self.head))
    }

    fn is_large_jsonl(&self) -> bool {
        without_bom(&self.head).len() > SMALL_BYTES && self.is_jsonl()
    }

    /// All of the input but its byte order mark, as a stream.
    fn stream(&mut self) -> impl BufRead {
        without_bom(&self.head).chain(&mut self.rest)
    }

    /// Reads the input to its end.
    fn into_text(self) -> Result<String> {
        let mut bytes = self.head;
        self.rest.take(MAX_INPUT_BYTES).read_to_end(&mut bytes)?;
        ensure!(bytes.len() as u64 <= MAX_INPUT_BYTES, "the input is larger than 256 MB; only JSON lines are streamed");
        String::from_utf8(bytes).context("the input is not UTF-8 text")
    }
}

fn without_bom(bytes: &[u8]) -> &[u8] {
    bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(bytes)
}

/// What is to be printed, and how large the input was.
struct Output {
    bytes: Vec<u8>,
    input_bytes: usize,
}

/// Gives a profile of JSON lines, which is a summary of the rows. If the profile is no shorter than the input, this
/// gives the input.
fn profile_rows(mut input: Input, source: Source) -> Result<Output> {
    let profile = jsonl::profile(input.stream())?;
    let input_bytes = profile.bytes_read;
    if profile.text.len() >= input_bytes {
        return Ok(Output { bytes: input.head, input_bytes });
    }
    if source == Source::Pipe {
        let is_all_in_head = input_bytes == without_bom(&input.head).len();
        match str::from_utf8(&input.head) {
            Ok(text) if is_all_in_head => save_original(text)?,
            _ => writeln!(io::stderr(), "these rows are not saved; put them in a file to query them")?,
        }
    }
    Ok(Output { bytes: profile.text.into_bytes(), input_bytes })
}

/// Gives what `conversion` makes of the whole input, with one final newline. If `conversion` returns `None`, the input
/// is given unchanged.
fn convert(input: Input, conversion: impl FnOnce(&str) -> Result<Option<String>>) -> Result<Output> {
    let text = input.into_text()?;
    let input_bytes = text.len();
    let output = match conversion(&text)? {
        Some(converted) => format!("{}\n", converted.trim_end_matches('\n')),
        None => text,
    };
    Ok(Output { bytes: output.into_bytes(), input_bytes })
}

/// Slims a text, and logs the saving. Returns `None` if there is no shorter form.
fn shorten(text: &str, source: Source) -> Result<Option<String>> {
    let folder = current_folder();
    let switches = Switches::new(&folder);
    let mut slimmed = slim(text, GOAL);
    if slimmed.format == Format::Json && slimmed.text.as_deref().unwrap_or(text).len() > GOAL.limit {
        slimmed.text = outline(text, GOAL.limit);
        slimmed.stages.push("outline");
    }
    let leaves_something_out = slimmed.text.is_some() && !slimmed.stages.is_empty();
    if leaves_something_out && source == Source::Pipe {
        save_original(text)?;
    }
    let after = slimmed.text.as_ref().map_or(text.len(), String::len);
    Saving { before: text.len(), after, ..Saving::new(Decision::Command, "slim", &folder) }.log(&switches);
    Ok(slimmed.text)
}

/// A model that gets a file back unchanged tends to take that for a failure, and to run the command again. So the second
/// run for the same text gets one line in its place.
fn decline_repeat(file: &str, text: &str) -> Option<String> {
    let folder = current_folder();
    let on_by_default = true;
    if text.len() <= SMALL_BYTES || !Switches::new(&folder).is_on("FND_NOGAIN_MEMO", on_by_default) {
        return None;
    }
    let memo = Memo::new("no-gain", &format!("{}\n{text}", folder.join(file).display()), NO_GAIN_LIFETIME);
    if !memo.holds() {
        memo.note();
        return None;
    }
    Some(format!(
        "slim: {file} cannot be shortened, and the last run printed it whole. \
         Take one part with `--jq FILTER`, or read or search the file itself."
    ))
}

/// The folder only says whose switches count, so one that has been deleted is no reason to fail.
fn current_folder() -> PathBuf {
    env::current_dir().unwrap_or_default()
}

/// Saves a text to a file, and says on stderr where it is.
fn save_original(text: &str) -> Result<()> {
    let folder = current_folder();
    let switches = Switches::new(&folder);
    let file = match Spills::private(&switches).and_then(|spills| spills.save(text)) {
        Ok(file) => file,
        Err(error) => Spills::in_sandbox(checkout::root_of(&folder), &switches).ok_or(error)?.save(text)?,
    };
    Ok(writeln!(io::stderr(), "the original is in {}", file.display())?)
}

/// Turns the output of `--lossless` back into plain JSON. Returns `None` for any other text.
fn expand_if_packed(text: &str) -> Result<Option<String>> {
    let (comment, json) = split_comment(text.trim_start_matches('\u{feff}'));
    let Some(sign) = pack::sign_of(json) else { return Ok(None) };
    Ok(Some(comment.to_owned() + &expand(json, sign)?))
}

/// Prints what a filter finds in the input: in each row of JSON lines, or else in the one document.
fn query(filter: &Filter, mut input: Input, out: &mut impl Write) -> Result<()> {
    if input.is_jsonl() {
        return query_rows(filter, input.stream(), out);
    }
    if let Some(hint) = query_document(filter, &input.into_text()?, out)? {
        writeln!(io::stderr(), "--jq: {hint}")?;
    }
    Ok(())
}

/// Rows differ in shape, so a filter may fail on only some. This queries every row, and then reports the first failure.
fn query_rows(filter: &Filter, rows: impl BufRead, out: &mut impl Write) -> Result<()> {
    let mut first_failure = None;
    for (row, line_number) in rows.lines().zip(1..) {
        let row = row?;
        if row.trim().is_empty() {
            continue;
        }
        let Err(error) = query_document(filter, &row, out) else { continue };
        if error.is::<io::Error>() {
            return Err(error);
        }
        if first_failure.is_none() {
            first_failure = Some(error.context(format!("line {line_number}")));
        }
    }
    first_failure.map_or(Ok(()), Err)
}

/// Prints what a filter finds in a document, and returns the filter's hint for the user, if any. The document may be
/// inside an MCP result or a code fence, and may be in the packed form of `--lossless`.
fn query_document(filter: &Filter, text: &str, out: &mut impl Write) -> Result<Option<String>> {
    let body = Payload::of(text).body;
    let expanded = expand_if_packed(&body)?;
    let json = expanded.as_deref().unwrap_or(&body);
    let (mut doc, root) = Doc::parse(json, MAX_DEPTH).context("the input is not JSON, or nests deeper than 128")?;
    let answer = filter.run(&mut doc, root)?;
    writeln!(out, "{}", answer.json)?;
    Ok(answer.hint)
}
