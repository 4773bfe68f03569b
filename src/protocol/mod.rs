//! What the generator and the hook runtime agree on.
#![cfg_attr(not(feature = "generator"), expect(dead_code, reason = "parts of it serve the generator alone"))]

mod builtin;
pub(crate) mod codec;
pub(crate) mod event;
pub(crate) mod facts;
pub(crate) mod fault;
mod host;
pub(crate) mod matcher;
pub(crate) mod policy;
pub(crate) mod reply;
pub(crate) mod tools;

pub(crate) use host::{Host, HostDefinition, register_hosts};

/// Claude Code's placeholder for the folder of an installed plugin.
pub(crate) const PLUGIN_ROOT: &str = "${CLAUDE_PLUGIN_ROOT}";

/// The `format` key of a TOML file that people write. Only one that this version reads can be parsed.
#[derive(Debug, Default, serde::Deserialize)]
#[serde(try_from = "u64")]
pub(crate) struct TomlFormat;

impl TryFrom<u64> for TomlFormat {
    type Error = String;

    fn try_from(format: u64) -> Result<Self, String> {
        if format == 1 {
            Ok(Self)
        } else {
            Err(format!("the file has format {format}; upgrade to a release that reads it"))
        }
    }
}
