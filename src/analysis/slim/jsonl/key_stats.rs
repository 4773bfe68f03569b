//! Sums up one key across the rows of JSON lines: how often it occurs, and with which types and values.

use std::collections::{BTreeMap, HashSet};
use std::fmt::{self, Display, Formatter};
use std::hash::{BuildHasher, RandomState};

/// Distinct values are counted up to this number.
const MAX_DISTINCT: usize = 1000;
/// A key with no more values than this has them listed.
const MAX_LISTED: usize = 10;
/// A longer value is neither listed nor shown as the end of a range.
const MAX_SHOWN_BYTES: usize = 60;

/// A summary, of bounded size, of the values that one key has had.
pub(super) struct KeyStats {
    row_count: usize,
    type_counts: BTreeMap<JsonType, usize>,
    /// The hashes of the distinct values.
    distinct: HashSet<u64>,
    /// How often each value occurs. It is `None` once there are too many values to list, or a value is too long.
    value_counts: Option<BTreeMap<String, usize>>,
    range: Option<NumberRange>,
}

impl KeyStats {
    pub(super) fn new() -> Self {
        Self {
            row_count: 0,
            type_counts: BTreeMap::new(),
            distinct: HashSet::new(),
            value_counts: Some(BTreeMap::new()),
            range: None,
        }
    }

    /// Counts a value, given as JSON text, and returns whether it is new. After `MAX_DISTINCT` values, none is.
    pub(super) fn add(&mut self, value: &str, hasher: &RandomState) -> bool {
        let json_type = JsonType::of(value);
        self.row_count += 1;
        *self.type_counts.entry(json_type).or_default() += 1;
        let is_new = self.distinct.len() < MAX_DISTINCT && self.distinct.insert(hasher.hash_one(value));

        let is_short = value.len() <= MAX_SHOWN_BYTES;
        if self.distinct.len() > MAX_LISTED || !is_short {
            self.value_counts = None;
        }
        if let Some(counts) = &mut self.value_counts {
            *counts.entry(value.to_owned()).or_default() += 1;
        }
        if json_type == JsonType::Number && is_short {
            self.widen_range(value);
        }
        is_new
    }

    fn widen_range(&mut self, text: &str) {
        let Ok(value) = text.parse::<f64>() else { return };
        let Some(range) = &mut self.range else {
            self.range = Some(NumberRange { least: Number::new(value, text), greatest: Number::new(value, text) });
            return;
        };
        if value < range.least.value {
            range.least = Number::new(value, text);
        } else if value > range.greatest.value {
            range.greatest = Number::new(value, text);
        }
    }

    /// Gives a line such as `in 90 rows; number ×90; 40 distinct, from 1 to 70`.
    pub(super) fn describe(&self) -> String {
        let types = list_counts(&self.type_counts);
        let or_more = if self.distinct.len() == MAX_DISTINCT { " or more" } else { "" };
        let mut line = format!("in {} rows; {types}; {}{or_more} distinct", self.row_count, self.distinct.len());
        if let Some(counts) = &self.value_counts {
            line += &format!(": {}", list_counts(counts));
        } else if let Some(range) = &self.range {
            line += &format!(", from {} to {}", range.least.text, range.greatest.text);
        }
        line
    }
}

/// Gives a list such as `null ×2, string ×5`.
fn list_counts(counts: &BTreeMap<impl Display, usize>) -> String {
    let entries: Vec<_> = counts.iter().map(|(name, count)| format!("{name} ×{count}")).collect();
    entries.join(", ")
}

/// The least and the greatest of a key's numbers.
struct NumberRange {
    least: Number,
    greatest: Number,
}

/// A number, with the text that it was written as.
struct Number {
    value: f64,
    text: String,
}

impl Number {
    fn new(value: f64, text: &str) -> Self {
        Self { value, text: text.to_owned() }
    }
}

/// The types of JSON, in the order in which the summary of a key lists them.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum JsonType {
    Array,
    Boolean,
    Null,
    Number,
    Object,
    String,
}

impl JsonType {
    fn of(json: &str) -> Self {
        match json.as_bytes()[0] {
            b'"' => Self::String,
            b'{' => Self::Object,
            b'[' => Self::Array,
            b'n' => Self::Null,
            b't' | b'f' => Self::Boolean,
            _ => Self::Number,
        }
    }
}

impl Display for JsonType {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Array => "array",
            Self::Boolean => "boolean",
            Self::Null => "null",
            Self::Number => "number",
            Self::Object => "object",
            Self::String => "string",
        })
    }
}
