//! The only module that knows the YAML library.

use serde_json::Value;
use serde_saphyr::Error;
use serde_saphyr::budget::BudgetBreach;
use serde_saphyr::options::DuplicateKeyPolicy;

const MAX_DEPTH: usize = 128;
/// More than a megabyte holds without aliases.
const MAX_VALUES: usize = 1 << 20;
const MAX_REPEATED: usize = 100_000;

#[derive(Debug)]
pub(crate) struct YamlError {
    pub(crate) message: String,
    pub(crate) is_limit: bool,
    pub(crate) line: usize,
    pub(crate) column: usize,
}

/// Reads YAML as Claude Code does: of two equal keys, the last wins.
pub(crate) fn read_leniently(text: &str) -> Result<Value, YamlError> {
    read(text, DuplicateKeyPolicy::LastWins)
}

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
    serde_saphyr::from_str_with_options(text, options).map_err(|error| {
        let (said, nesting) = (error.to_string(), || format!("it nests past the limit of {MAX_DEPTH} levels"));
        let limit = match (error.budget_breach(), error.original_error()) {
            (Some(BudgetBreach::Depth { .. }), _) => Some(nesting()),
            (Some(_), _) | (_, Error::AliasReplayLimitExceeded { .. } | Error::AliasExpansionLimitExceeded { .. }) => {
                Some(format!("its aliases repeat more than the limit of {MAX_REPEATED} values"))
            }
            // The scanner reads ahead in brackets, and meets a limit of its own first.
            _ => said.starts_with("recursion limit").then(nesting),
        };
        let (is_limit, message) = (limit.is_some(), limit.unwrap_or(said));
        let (line, column) = error.location().map_or((1, 1), |at| (at.line() as usize, at.column() as usize));
        YamlError { message: message.split(" at line ").next().unwrap_or(&message).to_owned(), is_limit, line, column }
    })
}

/// Writes YAML that 1.1 and 1.2 readers agree on, with every string on one line.
pub(crate) fn write(value: &Value) -> Result<String, String> {
    serde_saphyr::to_string_with_options(value, serde_saphyr::ser_options! { prefer_block_scalars: false })
        .map_err(|error| error.to_string())
}

/// Splits a Markdown file into the text between its `---` lines and its body.
pub(crate) fn split_frontmatter(text: &str) -> Option<(&str, &str)> {
    let mut lines = text.split_inclusive('\n');
    let start = lines.next().filter(|line| line.trim_end() == "---")?.len();
    let mut end = start;
    for line in lines {
        if line.trim_end() == "---" {
            return Some((&text[start..end], &text[end + line.len()..]));
        }
        end += line.len();
    }
    None
}
