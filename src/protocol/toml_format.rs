//! Reads the TOML files that people write. The `format` key of such a file says which releases can read it.

use serde::Deserialize;
use serde::de::DeserializeOwned;

const READABLE_FORMAT: u64 = 1;

/// Parses `text`. The error is one line, which starts with the number of the line that has the mistake.
pub(crate) fn parse_toml<T: DeserializeOwned>(text: &str) -> Result<T, String> {
    toml_edit::de::from_str(text).map_err(|error| {
        let offset = error.span().unwrap_or_default().start;
        let line = text[..offset].matches('\n').count() + 1;
        format!("line {line}: {}", error.message().trim())
    })
}

/// A `format` that this version reads. Parsing any other fails, with a message that says to upgrade.
#[derive(Debug, Default, Deserialize)]
#[serde(try_from = "u64")]
pub(crate) struct TomlFormat;

impl TryFrom<u64> for TomlFormat {
    type Error = String;

    fn try_from(format: u64) -> Result<Self, String> {
        if format != READABLE_FORMAT {
            return Err(format!("the file has format {format}; upgrade to a release that reads it"));
        }
        Ok(Self)
    }
}
