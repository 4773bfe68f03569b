//! The `format` key, by which a TOML file that people write says which releases can read it.

use serde::Deserialize;

const READABLE_FORMAT: u64 = 1;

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
