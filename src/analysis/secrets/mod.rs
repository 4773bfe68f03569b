//! Finds keys in a text, and blanks them out of a text that is to be stored.

mod keys;

pub(crate) use self::keys::{Danger, Secret, find_secrets};

const BLANK: &str = "[redacted]";
/// A name that holds one of these is taken to name a secret, as in `DB_PASSWORD=...` and `--token ...`.
const SECRET_NAMES: [&str; 7] = ["password", "passwd", "secret", "token", "apikey", "api_key", "api-key"];
/// The schemes of an `Authorization` header, which stand before the credential.
const SCHEMES: [&str; 2] = ["bearer", "basic"];
/// A shorter value after such a name is more likely a count or an ordinary word.
const MIN_VALUE_LENGTH: usize = 6;
const PEM_START: &str = "-----BEGIN ";
const PEM_END: &str = "-----END ";

/// The text without its secrets: the keys of known services, PEM blocks, passwords in addresses, and the values of
/// names such as `password`.
pub(crate) fn redacted(text: &str) -> String {
    let mut text = without_pem_blocks(text);
    let keys: Vec<String> = find_secrets(&text).iter().map(|secret| secret.key.to_owned()).collect();
    for key in keys {
        text = text.replace(&key, BLANK);
    }
    let mut redacted = String::with_capacity(text.len());
    let mut previous_word = "";
    for piece in text.split_inclusive(char::is_whitespace) {
        let word = piece.trim_end();
        redacted += &redacted_word(word, previous_word);
        redacted += &piece[word.len()..];
        if !word.is_empty() && word != "=" {
            previous_word = word;
        }
    }
    redacted
}

/// A block that never ends runs to the end of the text.
fn without_pem_blocks(text: &str) -> String {
    let mut pieces = text.split(PEM_START);
    let mut kept = pieces.next().unwrap_or("").to_owned();
    for block_and_rest in pieces {
        kept += BLANK;
        let end_label = block_and_rest.split_once(PEM_END).map(|(_, end_label)| end_label);
        kept += end_label.and_then(|label| label.split_once("-----")).map_or("", |(_, rest)| rest);
    }
    kept
}

fn redacted_word(word: &str, previous_word: &str) -> String {
    if announces_secret(previous_word) && looks_like_secret(word) {
        return BLANK.to_owned();
    }
    if let Some((scheme, rest)) = word.split_once("://")
        && let Some((account, host)) = rest.rsplit_once('@')
        && let Some((user, _password)) = account.split_once(':')
    {
        return format!("{scheme}://{user}:{BLANK}@{host}");
    }
    for (position, _) in word.match_indices(['=', ':']) {
        let name = &word[..position];
        let value = &word[position + 1..];
        let last_name = name.rsplit(['?', '&', ',', '/']).next().unwrap_or(name);
        if is_secret_name(last_name) && value.len() >= MIN_VALUE_LENGTH && !value.starts_with(':') {
            return format!("{}{BLANK}", &word[..=position]);
        }
    }
    word.to_owned()
}

/// Whether the next word may be a secret, as it is after `--password`, `token:` or `Bearer`.
fn announces_secret(word: &str) -> bool {
    let has_value_already = word.trim_end_matches(['=', ':']).contains(['=', ':']);
    SCHEMES.iter().any(|scheme| word.eq_ignore_ascii_case(scheme)) || (is_secret_name(word) && !has_value_already)
}

fn is_secret_name(name: &str) -> bool {
    let name = name.to_ascii_lowercase();
    SECRET_NAMES.iter().any(|secret| name.contains(secret))
}

/// In a sentence such as "the token expired", the word after the name has no digit.
fn looks_like_secret(word: &str) -> bool {
    word.len() >= MIN_VALUE_LENGTH && word.contains(|c: char| c.is_ascii_digit())
}
