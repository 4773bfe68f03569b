//! Hashes of content.

use sha2::{Digest, Sha256};

const SHORT_HASH_DIGITS: usize = 12;

/// The SHA-256 hash of `bytes`, in lower-case hexadecimal.
pub(crate) fn sha256(bytes: &[u8]) -> String {
    Sha256::digest(bytes).iter().map(|byte| format!("{byte:02x}")).collect()
}

/// A short hash that stands for `text` in a file's name or in stored state.
pub(crate) fn digest(text: &str) -> String {
    sha256(text.as_bytes())[..SHORT_HASH_DIGITS].to_owned()
}
