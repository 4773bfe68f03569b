//! What the generator and the hook runtime agree on.
#![cfg_attr(not(feature = "generator"), expect(dead_code, reason = "parts of it serve the generator alone"))]

mod builtin;
pub(crate) mod codec;
pub(crate) mod event;
mod host;
pub(crate) mod matcher;
pub(crate) mod policy;
pub(crate) mod reply;
pub(crate) mod tools;
pub(crate) mod words;

pub(crate) use host::Host;

/// Claude Code's placeholder for the folder of an installed plugin.
pub(crate) const PLUGIN_ROOT: &str = "${CLAUDE_PLUGIN_ROOT}";

/// `text` as one word of a POSIX shell command.
pub(crate) fn shell_quote(text: &str) -> String {
    let is_plain =
        !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-_./=:@".contains(&byte));
    if is_plain { text.to_owned() } else { format!("'{}'", text.replace('\'', r"'\''")) }
}

/// In lower-case hexadecimal.
pub(crate) fn sha256(bytes: &[u8]) -> String {
    use sha2::Digest;
    sha2::Sha256::digest(bytes).iter().map(|byte| format!("{byte:02x}")).collect()
}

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

/// The last place at or before `at` where `text` can be cut.
pub(crate) fn floor_boundary(text: &str, at: usize) -> usize {
    (0..=at.min(text.len())).rev().find(|at| text.is_char_boundary(*at)).unwrap_or(0)
}
