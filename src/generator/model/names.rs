//! Names that every host accepts, and paths as reports show them.

/// The longest name that the strictest hosts accept.
const MAX_SLUG_LENGTH: usize = 64;
const HASH_DIGITS: usize = 6;
/// The room for the name in `name-HASH`.
const MAX_STEM_LENGTH: usize = MAX_SLUG_LENGTH - 1 - HASH_DIGITS;

/// Spells a name as the strictest hosts require: lower-case letters, digits and single hyphens, 64 at most.
/// `My_Plugin` becomes `my-plugin`. If the name is not ASCII, or the result is empty or too long, a hash of the name is
/// appended to keep different names distinct.
pub(crate) fn slug(name: &str) -> String {
    let words: Vec<&str> = name.split(|c: char| !c.is_ascii_alphanumeric()).filter(|word| !word.is_empty()).collect();
    let plain = words.join("-").to_ascii_lowercase();
    let fits = (1..=MAX_SLUG_LENGTH).contains(&plain.len());
    if name.is_ascii() && fits { plain } else { with_hash(&plain, name) }
}

/// Appends a short, stable hash of `identity` to `slug`. A long slug is cut, so that the result fits the limit.
pub(crate) fn with_hash(slug: &str, identity: &str) -> String {
    let stem: String = slug.chars().take(MAX_STEM_LENGTH).collect();
    let hash = format!("{:08x}", fnv1a(identity));
    let joined = format!("{}-{}", stem.trim_end_matches('-'), &hash[..HASH_DIGITS]);
    joined.trim_start_matches('-').to_owned()
}

/// The 32-bit FNV-1a hash. The standard library's hashers may change between releases, and a slug must not.
fn fnv1a(text: &str) -> u32 {
    const OFFSET_BASIS: u32 = 0x811c_9dc5;
    const PRIME: u32 = 0x0100_0193;
    let mut hash = OFFSET_BASIS;
    for byte in text.bytes() {
        hash = (hash ^ u32::from(byte)).wrapping_mul(PRIME);
    }
    hash
}

/// The path that a report shows for `path` in `folder`: the two joined by `/`. Either may be empty.
pub(crate) fn display_path(folder: &str, path: &str) -> String {
    let separator = if folder.is_empty() || path.is_empty() { "" } else { "/" };
    [folder, separator, path].concat()
}
