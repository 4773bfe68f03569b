//! A profile of one-JSON-value-a-line text, in constant memory. A sample of its rows could not answer a question about it.

use std::borrow::Cow;
use std::collections::{BTreeMap, HashSet, VecDeque};
use std::hash::{BuildHasher, RandomState};
use std::io::{self, BufRead, Read};

use serde::de::IgnoredAny;
use serde_json::value::RawValue;
use serde_json::{Value, json};

use super::log::{OPENING, says_error};

const MAX_KEYS: usize = 100;
const MAX_DISTINCT: usize = 1000;
/// A key with no more values than this has them listed.
const MAX_LISTED: usize = 10;
const MAX_ROW_BYTES: u64 = 16 << 20;
const SAMPLE_ROWS: usize = 3;
const SAMPLE_BYTES: usize = 600;

/// Whether two of the first three lines are each a whole object or array. The other may be damaged, or cut.
pub(crate) fn is_jsonl(text: &[u8]) -> bool {
    let lines = text.split(|byte| *byte == b'\n').filter(|line| !line.trim_ascii().is_empty());
    let rows: Vec<_> = lines.take(3).collect();
    let is_row = |line: &&&[u8]| matches!(line[0], b'{' | b'[') && serde_json::from_slice::<IgnoredAny>(line).is_ok();
    // `[` alone on the first line opens a document with a row on each line.
    rows.len() > 1 && rows[0].trim_ascii().len() > 1 && rows.iter().filter(is_row).count() >= 2
}

#[derive(Default)]
struct Key {
    present: usize,
    types: BTreeMap<&'static str, usize>,
    distinct: HashSet<u64>,
    /// `None` once there are too many, or one is long.
    values: Option<BTreeMap<String, usize>>,
    /// The least and the greatest number, as written.
    range: Option<[(f64, String); 2]>,
}

impl Key {
    /// Whether the value is known to be new.
    fn see(&mut self, text: &str, hasher: &RandomState) -> bool {
        let kind = match text.as_bytes()[0] {
            b'"' => "string",
            b'{' => "object",
            b'[' => "array",
            b'n' => "null",
            b't' | b'f' => "boolean",
            _ => "number",
        };
        self.present += 1;
        *self.types.entry(kind).or_default() += 1;
        let is_new = self.distinct.len() < MAX_DISTINCT && self.distinct.insert(hasher.hash_one(text));
        self.values.take_if(|_| self.distinct.len() > MAX_LISTED || text.len() > 60);
        if let Some(values) = &mut self.values {
            *values.entry(text.to_owned()).or_default() += 1;
        }
        if let Some(number) = (kind == "number" && text.len() <= 60).then(|| text.parse::<f64>().ok()).flatten() {
            let [least, greatest] = self.range.get_or_insert_with(|| [(); 2].map(|()| (number, text.to_owned())));
            if number < least.0 {
                *least = (number, text.to_owned());
            } else if number > greatest.0 {
                *greatest = (number, text.to_owned());
            }
        }
        is_new
    }

    fn describe(&self) -> String {
        let counted = |(name, count): (&str, &usize)| format!("{name} ×{count}");
        let types: Vec<_> = self.types.iter().map(|(kind, count)| counted((kind, count))).collect();
        let more = if self.distinct.len() == MAX_DISTINCT { " or more" } else { "" };
        let values = match (&self.values, &self.range) {
            (Some(values), _) => format!(
                ": {}",
                values.iter().map(|(value, count)| counted((value, count))).collect::<Vec<_>>().join(", ")
            ),
            (_, Some([(_, least), (_, greatest)])) => format!(", from {least} to {greatest}"),
            _ => String::new(),
        };
        format!("in {} rows; {}; {}{more} distinct{values}", self.present, types.join(", "), self.distinct.len())
    }
}

/// The profile, and the number of bytes read.
pub(crate) fn profile(mut input: impl BufRead) -> io::Result<(String, usize)> {
    let (mut keys, hasher) = (indexmap::IndexMap::<String, Key>::new(), RandomState::new());
    let (mut head, mut tail, mut broken) = (Vec::new(), VecDeque::new(), Vec::new());
    let (mut line, mut bytes, mut rows, mut failures, mut has_more_keys) = (Vec::new(), 0, 0, 0, false);
    for number in 1.. {
        line.clear();
        let length = input.by_ref().take(MAX_ROW_BYTES).read_until(b'\n', &mut line)?;
        if length == 0 {
            break;
        }
        bytes += length
            + if length as u64 == MAX_ROW_BYTES && !line.ends_with(b"\n") { input.skip_until(b'\n')? } else { 0 };
        let row = line.trim_ascii();
        let members = match serde_json::from_slice::<BTreeMap<Cow<'_, str>, &RawValue>>(row) {
            Ok(members) => members,
            Err(_) if row.is_empty() => continue,
            Err(_) if serde_json::from_slice::<IgnoredAny>(row).is_ok() => BTreeMap::new(),
            Err(_) => {
                failures += 1;
                broken.extend((failures <= SAMPLE_ROWS).then_some(number));
                continue;
            }
        };
        let mut is_new_error = false;
        for (name, value) in members {
            if !keys.contains_key(&*name) && keys.len() < MAX_KEYS && name.len() <= 200 {
                keys.insert(name.to_string(), Key { values: Some(BTreeMap::new()), ..Key::default() });
            }
            let is_new = keys.get_mut(&*name).map(|key| key.see(value.get(), &hasher));
            has_more_keys |= is_new.is_none();
            is_new_error |=
                is_new == Some(true) && (says_error(value.get()) || says_error(&name) && value.get() != "null");
        }
        rows += 1;
        let sample = (number, row[..row.len().min(SAMPLE_BYTES)].to_vec(), row.len());
        if rows <= SAMPLE_ROWS || is_new_error && head.len() < SAMPLE_ROWS + MAX_LISTED {
            head.push(sample)
        } else {
            tail.push_back(sample)
        }
        tail.drain(..tail.len().saturating_sub(SAMPLE_ROWS));
    }
    let mut out = format!(
        "{OPENING} a profile of {rows} JSON rows, one a line. Query the original with `fnd-hook slim FILE --jq PATH`, which runs on each row]\n"
    );
    if failures > 0 {
        out += &format!("{failures} lines are not JSON, or are over 16 MB; the first: {}\n", json!(broken));
    }
    keys.iter().for_each(|(name, key)| out += &format!("{}: {}\n", Value::from(name.as_str()), key.describe()));
    out.extend(has_more_keys.then_some("[further keys omitted]\n"));
    head.extend(tail);
    head.sort();
    for (number, start, length) in head {
        let cut =
            if length > start.len() { format!("[{} bytes omitted]", length - start.len()) } else { String::new() };
        out += &format!("line {number}: {}{cut}\n", String::from_utf8_lossy(&start));
    }
    Ok((out, bytes))
}
