//! Reads and writes YAML, within limits on nesting and aliases. No other module knows the YAML library.

use serde_json::Value;
use serde_saphyr::Error;
use serde_saphyr::budget::BudgetBreach;
use serde_saphyr::options::DuplicateKeyPolicy;

/// The line that opens and closes frontmatter.
pub(super) const DELIMITER: &str = "---";

const MAX_DEPTH: usize = 128;
/// The most values in one text. Frontmatter is limited to a megabyte, so it reaches this limit only through aliases.
const MAX_VALUES: usize = 1 << 20;
/// The most values that aliases may repeat.
const MAX_REPEATED: usize = 100_000;

/// Why a text was not read as YAML, and where. Lines and columns count from 1.
#[derive(Debug)]
pub(crate) struct YamlError {
    pub(crate) message: String,
    /// Whether the text is past one of our limits, as opposed to malformed.
    pub(crate) is_limit: bool,
    pub(crate) line: usize,
    pub(crate) column: usize,
}

/// Reads YAML as Claude Code does: of two equal keys, the last wins.
pub(crate) fn read_leniently(text: &str) -> Result<Value, YamlError> {
    read(text, DuplicateKeyPolicy::LastWins)
}

/// Reads YAML in which two equal keys are an error.
pub(crate) fn read_strictly(text: &str) -> Result<Value, YamlError> {
    read(text, DuplicateKeyPolicy::Error)
}

fn read(text: &str, duplicate_keys: DuplicateKeyPolicy) -> Result<Value, YamlError> {
    let options = serde_saphyr::options! {
        strict_booleans: true,
        duplicate_keys: duplicate_keys,
        with_snippet: false,
        alias_limits: serde_saphyr::alias_limits! { max_total_replayed_events: MAX_REPEATED },
        budget: serde_saphyr::budget! { max_depth: MAX_DEPTH, max_nodes: MAX_VALUES, max_events: 2 * MAX_VALUES },
    };
    serde_saphyr::from_str_with_options(text, options).map_err(|error| YamlError::from_library(&error))
}

impl YamlError {
    fn from_library(error: &Error) -> Self {
        let limit = Limit::exceeded_in(error);
        let message = match limit {
            Some(Limit::Depth) => format!("it nests past the limit of {MAX_DEPTH} levels"),
            Some(Limit::Aliases) => format!("its aliases repeat more than the limit of {MAX_REPEATED} values"),
            None => message_without_position(error),
        };
        let location = error.location();
        Self {
            message,
            is_limit: limit.is_some(),
            line: location.as_ref().map_or(1, |location| location.line() as usize),
            column: location.as_ref().map_or(1, |location| location.column() as usize),
        }
    }
}

fn message_without_position(error: &Error) -> String {
    let message = error.to_string();
    message.split(" at line ").next().unwrap_or(&message).to_owned()
}

/// A limit on what is read.
#[derive(Clone, Copy)]
enum Limit {
    Depth,
    Aliases,
}

impl Limit {
    /// The limit that the library's error reports, if it reports one.
    fn exceeded_in(error: &Error) -> Option<Self> {
        match error.budget_breach() {
            Some(BudgetBreach::Depth { .. }) => return Some(Self::Depth),
            // The library's other budgets count values, which in practice only aliases can multiply that far.
            Some(_) => return Some(Self::Aliases),
            None => {}
        }
        match error.original_error() {
            Error::AliasReplayLimitExceeded { .. } | Error::AliasExpansionLimitExceeded { .. } => Some(Self::Aliases),
            // For nested brackets such as `[[[[`, the library's scanner hits its own depth limit before `MAX_DEPTH`.
            _ => error.to_string().starts_with("recursion limit").then_some(Self::Depth),
        }
    }
}

/// Writes YAML that readers of YAML 1.1 and 1.2 agree on, with every string on one line.
pub(crate) fn write(value: &Value) -> Result<String, String> {
    let options = serde_saphyr::ser_options! { prefer_block_scalars: false };
    serde_saphyr::to_string_with_options(value, options).map_err(|error| error.to_string())
}

/// Splits a Markdown file into the text between its `---` lines and its body. `None` if either line is missing.
pub(crate) fn split_frontmatter(text: &str) -> Option<(&str, &str)> {
    let mut lines = text.split_inclusive('\n');
    let opening = lines.next().filter(|line| is_delimiter(line))?;
    let head_start = opening.len();
    let mut head_end = head_start;
    for line in lines {
        if is_delimiter(line) {
            let body_start = head_end + line.len();
            return Some((&text[head_start..head_end], &text[body_start..]));
        }
        head_end += line.len();
    }
    None
}

/// Whether the line opens or closes frontmatter.
pub(super) fn is_delimiter(line: &str) -> bool {
    line.trim_end() == DELIMITER
}
