//! Names that every host accepts, and paths as reports show them.

/// The longest name that the strictest hosts accept.
const MAX_SLUG_LENGTH: usize = 64;
const HASH_DIGITS: usize = 6;
/// What is left of a slug's length beside a hyphen and the hash.
const MAX_STEM_LENGTH: usize = MAX_SLUG_LENGTH - 1 - HASH_DIGITS;

/// Spells a name as the strictest hosts require: lower-case letters, digits and single hyphens, 64 at most.
/// A name that loses letters on the way gets a hash of itself, so that it stays distinct.
pub(crate) fn slug(name: &str) -> String {
    let words: Vec<&str> = name.split(|c: char| !c.is_ascii_alphanumeric()).filter(|word| !word.is_empty()).collect();
    let plain = words.join("-").to_ascii_lowercase();
    let fits = (1..=MAX_SLUG_LENGTH).contains(&plain.len());
    if name.is_ascii() && fits { plain } else { with_hash(&plain, name) }
}

/// Appends a short, stable hash of `identity` to `slug`, which is cut to make room for it.
pub(crate) fn with_hash(slug: &str, identity: &str) -> String {
    let stem: String = slug.chars().take(MAX_STEM_LENGTH).collect();
    let hash = format!("{:08x}", fnv1a(identity));
    let joined = format!("{}-{}", stem.trim_end_matches('-'), &hash[..HASH_DIGITS]);
    joined.trim_start_matches('-').to_owned()
}

/// The 32-bit FNV-1a hash. The standard library's hashers may change between releases, and these names must not.
fn fnv1a(text: &str) -> u32 {
    const OFFSET_BASIS: u32 = 0x811c_9dc5;
    const PRIME: u32 = 0x0100_0193;
    let mut hash = OFFSET_BASIS;
    for byte in text.bytes() {
        hash = (hash ^ u32::from(byte)).wrapping_mul(PRIME);
    }
    hash
}

/// Joins a folder and a path below it for a report. Either may be empty.
pub(crate) fn shown(folder: &str, path: &str) -> String {
    let separator = if folder.is_empty() || path.is_empty() { "" } else { "/" };
    [folder, separator, path].concat()
}
