//! Profiles JSON lines in constant memory. A mere sample of the rows could not answer a question about them.
//!
//! The profile has a line for each top-level key, which `key_stats` works out, and then a few of the rows.

mod key_stats;

use std::borrow::Cow;
use std::collections::{BTreeMap, VecDeque};
use std::hash::RandomState;
use std::io::{self, BufRead, Read};

use indexmap::IndexMap;
use serde::de::IgnoredAny;
use serde_json::json;
use serde_json::value::RawValue;

use self::key_stats::KeyStats;
use super::doc::quoted;
use super::error_words::mentions_error;
use super::slimmed::HEADER_START;

const MAX_KEYS: usize = 100;
const MAX_KEY_BYTES: usize = 200;
const MAX_ROW_BYTES: u64 = 16 << 20;
/// How many rows are shown from the start, and how many from the end.
const SAMPLE_ROWS: usize = 3;
/// How many further rows are shown because they have an error that no earlier row had.
const MAX_ERROR_ROWS: usize = 10;
/// How much of a row is shown.
const SAMPLE_BYTES: usize = 600;
/// How many of the lines that are not JSON are named.
const MAX_NAMED_BROKEN_LINES: usize = 3;

/// The description of some JSON lines.
pub(crate) struct RowsProfile {
    pub(crate) text: String,
    /// The length of the input.
    pub(crate) bytes_read: usize,
}

/// Reads JSON lines to their end, and describes them.
pub(crate) fn profile(mut input: impl BufRead) -> io::Result<RowsProfile> {
    let mut profiler = Profiler::default();
    let mut line = Vec::new();
    let mut bytes_read = 0;
    for line_number in 1.. {
        let length = read_line(&mut input, &mut line)?;
        if length == 0 {
            break;
        }
        bytes_read += length;
        profiler.add_line(line_number, line.trim_ascii());
    }
    Ok(RowsProfile { text: profiler.describe(), bytes_read })
}

/// Whether two of the first three lines are each a whole object or array. One of the three may be damaged or cut.
pub(crate) fn is_jsonl(text: &[u8]) -> bool {
    let lines = text.split(|byte| *byte == b'\n').filter(|line| !line.trim_ascii().is_empty());
    let first_lines: Vec<_> = lines.take(3).collect();
    // A first line of one byte, such as `[`, opens a single JSON document, even if a row follows on each line.
    if first_lines.len() < 2 || first_lines[0].trim_ascii().len() == 1 {
        return false;
    }
    first_lines.iter().filter(|line| is_object_or_array(line)).count() >= 2
}

fn is_object_or_array(line: &[u8]) -> bool {
    matches!(line.first(), Some(b'{' | b'[')) && is_json(line)
}

fn is_json(line: &[u8]) -> bool {
    serde_json::from_slice::<IgnoredAny>(line).is_ok()
}

/// Puts the next line in `line`, up to `MAX_ROW_BYTES` of it, and returns its whole length.
fn read_line(input: &mut impl BufRead, line: &mut Vec<u8>) -> io::Result<usize> {
    line.clear();
    let kept = input.by_ref().take(MAX_ROW_BYTES).read_until(b'\n', line)?;
    let is_cut = kept as u64 == MAX_ROW_BYTES && !line.ends_with(b"\n");
    let skipped = if is_cut { input.skip_until(b'\n')? } else { 0 };
    Ok(kept + skipped)
}

/// What is known of the lines so far.
#[derive(Default)]
struct Profiler {
    row_count: usize,
    keys: IndexMap<String, KeyStats>,
    /// Whether a key was left out, for its length or because there were too many.
    has_more_keys: bool,
    hasher: RandomState,
    /// The first rows, and the rows with a new error.
    kept_rows: Vec<SampleRow>,
    /// The last few rows that are not in `kept_rows`.
    last_rows: VecDeque<SampleRow>,
    broken_line_count: usize,
    first_broken_lines: Vec<usize>,
}

/// A row's top-level keys, with their values as written.
type Members<'a> = BTreeMap<Cow<'a, str>, &'a RawValue>;

impl Profiler {
    fn add_line(&mut self, line_number: usize, line: &[u8]) {
        match serde_json::from_slice::<Members<'_>>(line) {
            Ok(members) => self.add_row(line_number, line, members),
            Err(_) if line.is_empty() => {}
            // JSON that is no object, such as an array, is a row without keys.
            Err(_) if is_json(line) => self.add_row(line_number, line, Members::new()),
            Err(_) => self.add_broken_line(line_number),
        }
    }

    fn add_broken_line(&mut self, line_number: usize) {
        self.broken_line_count += 1;
        if self.first_broken_lines.len() < MAX_NAMED_BROKEN_LINES {
            self.first_broken_lines.push(line_number);
        }
    }

    fn add_row(&mut self, line_number: usize, line: &[u8], members: Members<'_>) {
        self.row_count += 1;
        let mut has_new_error = false;
        for (key, value) in members {
            let is_new_value = self.add_member(&key, value.get());
            has_new_error |= is_new_value && is_error_member(&key, value.get());
        }

        let row = SampleRow::new(line_number, line);
        let has_room_for_error = self.kept_rows.len() < SAMPLE_ROWS + MAX_ERROR_ROWS;
        if self.row_count <= SAMPLE_ROWS || (has_new_error && has_room_for_error) {
            self.kept_rows.push(row);
            return;
        }
        self.last_rows.push_back(row);
        if self.last_rows.len() > SAMPLE_ROWS {
            self.last_rows.pop_front();
        }
    }

    /// Counts a value under its key, and returns whether it is known to be new there.
    fn add_member(&mut self, key: &str, value: &str) -> bool {
        if let Some(stats) = self.keys.get_mut(key) {
            return stats.add(value, &self.hasher);
        }
        if self.keys.len() == MAX_KEYS || key.len() > MAX_KEY_BYTES {
            self.has_more_keys = true;
            return false;
        }
        self.keys.entry(key.to_owned()).or_insert_with(KeyStats::new).add(value, &self.hasher)
    }

    fn describe(self) -> String {
        let mut out = format!(
            "{HEADER_START} a profile of {} JSON rows, one a line. \
             Query the original with `fnd-hook slim FILE --jq PATH`, which runs on each row]\n",
            self.row_count
        );
        if self.broken_line_count > 0 {
            let first = json!(self.first_broken_lines);
            out += &format!("{} lines are not JSON, or are over 16 MB; the first: {first}\n", self.broken_line_count);
        }
        for (key, stats) in &self.keys {
            out += &format!("{}: {}\n", quoted(key), stats.describe());
        }
        if self.has_more_keys {
            out += "[further keys omitted]\n";
        }
        let mut rows = self.kept_rows;
        rows.extend(self.last_rows);
        rows.sort_by_key(|row| row.line_number);
        for row in rows {
            out += &row.describe();
        }
        out
    }
}

/// Whether the value mentions an error, or the key mentions one and the value is not null.
fn is_error_member(key: &str, value: &str) -> bool {
    mentions_error(value) || (mentions_error(key) && value != "null")
}

/// The start of a row that the profile may show.
struct SampleRow {
    line_number: usize,
    start: Vec<u8>,
    omitted_bytes: usize,
}

impl SampleRow {
    fn new(line_number: usize, line: &[u8]) -> Self {
        let (start, rest) = line.split_at(line.len().min(SAMPLE_BYTES));
        Self { line_number, start: start.to_vec(), omitted_bytes: rest.len() }
    }

    fn describe(&self) -> String {
        let mut line = format!("line {}: {}", self.line_number, String::from_utf8_lossy(&self.start));
        if self.omitted_bytes > 0 {
            line += &format!("[{} bytes omitted]", self.omitted_bytes);
        }
        line + "\n"
    }
}
