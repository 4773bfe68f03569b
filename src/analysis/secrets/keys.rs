//! Finds keys and tokens in a text.
//!
//! It uses no regular expressions, because compiling them would cost more than the rest of the call.

/// The keys that are known by how they start.
const KEY_FORMATS: &[KeyFormat] = &[
    KeyFormat { kind: "a Stripe live key", prefixes: &["sk_live_", "rk_live_"], min_length: 16, danger: Danger::Live },
    KeyFormat {
        kind: "a Stripe test or webhook key",
        prefixes: &["sk_test_", "rk_test_", "whsec_"],
        min_length: 16,
        danger: Danger::Lesser,
    },
    KeyFormat {
        kind: "a Supabase secret key",
        prefixes: &["sb_secret_", "sbp_"],
        min_length: 20,
        danger: Danger::Live,
    },
    KeyFormat { kind: "a Google Cloud key", prefixes: &["AIza"], min_length: 35, danger: Danger::Live },
    KeyFormat { kind: "a Google Cloud client secret", prefixes: &["GOCSPX-"], min_length: 20, danger: Danger::Live },
    KeyFormat { kind: "an Anthropic key", prefixes: &["sk-ant-"], min_length: 32, danger: Danger::Live },
    KeyFormat {
        kind: "an OpenAI key",
        prefixes: &["sk-proj-", "sk-svcacct-", "sk-admin-"],
        min_length: 32,
        danger: Danger::Live,
    },
    KeyFormat {
        kind: "a GitHub token",
        prefixes: &["ghp_", "gho_", "ghu_", "ghs_", "ghr_", "github_pat_"],
        min_length: 30,
        danger: Danger::Live,
    },
    KeyFormat { kind: "a GitLab token", prefixes: &["glpat-", "gldt-", "glrt-"], min_length: 20, danger: Danger::Live },
    KeyFormat { kind: "an npm token", prefixes: &["npm_"], min_length: 36, danger: Danger::Live },
    KeyFormat { kind: "a PyPI token", prefixes: &["pypi-AgE"], min_length: 40, danger: Danger::Live },
    KeyFormat { kind: "a DigitalOcean token", prefixes: &["dop_v1_", "doo_v1_"], min_length: 60, danger: Danger::Live },
    KeyFormat { kind: "a Hugging Face token", prefixes: &["hf_"], min_length: 34, danger: Danger::Live },
    KeyFormat {
        kind: "a Shopify token",
        prefixes: &["shpat_", "shpss_", "shpca_", "shppa_", "shptka_"],
        min_length: 32,
        danger: Danger::Lesser,
    },
    KeyFormat { kind: "a Slack token", prefixes: &["xoxb-", "xoxp-"], min_length: 24, danger: Danger::Lesser },
    KeyFormat {
        kind: "a Figma or Atlassian token",
        prefixes: &["figd_", "ATATT"],
        min_length: 32,
        danger: Danger::Lesser,
    },
];
/// No key of any format is shorter than this.
const MIN_WORD_LENGTH: usize = 20;
/// What may stand before a key in the same word: nothing, or the end of an escape. In `\nKEY`, `%22KEY` and
/// `${NAME:-KEY}`, the words are `nKEY`, `22KEY` and `-KEY`.
const ESCAPE_ENDINGS: [&str; 9] = ["", "n", "t", "r", "-", "20", "22", "27", "3D"];
/// A key with one of these in it is made up.
const PLACEHOLDERS: [&str; 8] =
    ["0000000000000000", "example", "xxxxxx", "your_", "your-", "placeholder", "redacted", "changeme"];

/// The length of an AWS access key after its prefix.
const AWS_ACCESS_KEY_LENGTH: usize = 16;
/// The least length of an OpenAI key after a bare `sk-`.
const MIN_PLAIN_OPENAI_KEY_LENGTH: usize = 40;
/// Every JSON web token starts with this, which is `{"` in base64.
const WEB_TOKEN_START: &str = "eyJ";
/// `service_role` in base64. Base64 encodes three bytes at a time, so the text has three forms, by where it starts.
const SERVICE_ROLE: [&str; 3] = ["c2VydmljZV9yb2xl", "NlcnZpY2Vfcm9sZ", "zZXJ2aWNlX3JvbG"];

/// Private keys and AWS secret keys have no prefix, and are found by a label before them. This many labels are tried.
const MAX_LABELS: usize = 64;
const PRIVATE_KEY_SEARCH_BYTES: usize = 400;
const MIN_PRIVATE_KEY_LINE_LENGTH: usize = 32;
/// The last label lacks its first letter, which may be in either case.
const AWS_SECRET_KEY_LABELS: [&str; 3] = ["secret_access_key", "SECRET_ACCESS_KEY", "ecretAccessKey"];
const AWS_SECRET_KEY_SEARCH_BYTES: usize = 80;
const AWS_SECRET_KEY_LENGTH: usize = 40;
const SENDGRID_PREFIX: &str = "SG.";
const SENDGRID_PART_LENGTHS: [usize; 3] = [2, 22, 43];

/// All the secrets in `text`, apart from placeholders.
pub(crate) fn find_secrets(text: &str) -> Vec<Secret<'_>> {
    let mut secrets = prefixed_keys(text);
    secrets.extend(private_keys(text));
    secrets.extend(aws_secret_keys(text));
    secrets.extend(sendgrid_keys(text));
    secrets.retain(|secret| !is_placeholder(secret.key));
    secrets
}

/// A key that was found in a text. Secrets are ordered by their danger first.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Secret<'a> {
    pub(crate) danger: Danger,
    /// What it is, in words for the reply.
    pub(crate) kind: &'static str,
    pub(crate) key: &'a str,
}

impl<'a> Secret<'a> {
    fn live(kind: &'static str, key: &'a str) -> Self {
        Self { danger: Danger::Live, kind, key }
    }
}

/// How much harm a leak of the key could do.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Danger {
    /// It is worth a warning.
    Lesser,
    /// It is worth a refusal.
    Live,
}

/// How one kind of key is written.
struct KeyFormat {
    kind: &'static str,
    prefixes: &'static [&'static str],
    /// The fewest characters after the prefix.
    min_length: usize,
    danger: Danger,
}

impl KeyFormat {
    fn matches(&self, word: &str) -> bool {
        let mut bodies = self.prefixes.iter().filter_map(|prefix| word.strip_prefix(prefix));
        bodies.any(|body| body.len() >= self.min_length && !is_identifier(body))
    }
}

/// A name in code, such as `sk_live_key_for_the_shop`, has several words, and neither a digit nor a capital.
fn is_identifier(text: &str) -> bool {
    text.contains(['_', '-']) && !text.contains(is_capital_or_digit)
}

fn is_capital_or_digit(c: char) -> bool {
    c.is_ascii_uppercase() || c.is_ascii_digit()
}

/// The words of `text` whose start shows them to be keys.
/// Such a key has dots in it, and so is no single word.
fn sendgrid_keys(text: &str) -> impl Iterator<Item = Secret<'_>> {
    text.match_indices(SENDGRID_PREFIX).take(MAX_LABELS).filter_map(|(at, _)| {
        let key = text[at..].split(|c: char| !c.is_ascii_alphanumeric() && !"._-".contains(c)).next()?;
        let has_its_parts = key.split('.').map(str::len).take(SENDGRID_PART_LENGTHS.len()).eq(SENDGRID_PART_LENGTHS);
        has_its_parts.then(|| Secret::live("a SendGrid key", key))
    })
}

fn prefixed_keys(text: &str) -> Vec<Secret<'_>> {
    let words = text.split(|c: char| !c.is_ascii_alphanumeric() && c != '_' && c != '-');
    let mut secrets = Vec::new();
    for word in words.filter(|word| word.len() >= MIN_WORD_LENGTH) {
        let candidates = ESCAPE_ENDINGS.iter().filter_map(|ending| word.strip_prefix(ending));
        secrets.extend(candidates.filter_map(as_secret));
    }
    secrets
}

fn as_secret(word: &str) -> Option<Secret<'_>> {
    if let Some(format) = KEY_FORMATS.iter().find(|format| format.matches(word)) {
        Some(Secret { danger: format.danger, kind: format.kind, key: word })
    } else if is_aws_access_key(word) {
        Some(Secret::live("an AWS access key", word))
    } else if is_plain_openai_key(word) {
        Some(Secret::live("an OpenAI key", word))
    } else if is_service_role_token(word) {
        Some(Secret::live("a Supabase service_role key", word))
    } else {
        None
    }
}

fn is_aws_access_key(word: &str) -> bool {
    let Some(body) = word.strip_prefix("AKIA").or(word.strip_prefix("ASIA")) else { return false };
    body.len() == AWS_ACCESS_KEY_LENGTH && body.chars().all(is_capital_or_digit)
}

fn is_plain_openai_key(word: &str) -> bool {
    word.strip_prefix("sk-").is_some_and(|body| body.len() >= MIN_PLAIN_OPENAI_KEY_LENGTH && !body.contains('-'))
}

fn is_service_role_token(word: &str) -> bool {
    word.starts_with(WEB_TOKEN_START) && SERVICE_ROLE.iter().any(|role| word.contains(role))
}

/// The first line of each key that follows a header such as `-----BEGIN RSA PRIVATE KEY-----`.
fn private_keys(text: &str) -> Vec<Secret<'_>> {
    let labels = text.match_indices("PRIVATE KEY").filter(|(at, _)| ends_in_begin_header(&text[..*at]));
    let mut secrets = Vec::new();
    for (at, _) in labels.take(MAX_LABELS) {
        let mut words = base64_words(&text[at..], PRIVATE_KEY_SEARCH_BYTES);
        if let Some(line) = words.find(|word| is_private_key_line(word, text)) {
            secrets.push(Secret::live("a private key", line));
        }
    }
    secrets
}

/// Whether `BEGIN`, and not `END`, follows the last dashes in `text`.
fn ends_in_begin_header(text: &str) -> bool {
    text.rsplit("-----").next().is_some_and(|header| header.starts_with("BEGIN"))
}

/// Whether `word` looks like a line of a key. Code that only mentions the header may have long words after it too, so
/// a row of slashes does not count, and neither does the name of a function that `text` calls.
fn is_private_key_line(word: &str, text: &str) -> bool {
    word.len() >= MIN_PRIVATE_KEY_LINE_LENGTH && !word.starts_with("////") && !text.contains(&format!("{word}("))
}

fn aws_secret_keys(text: &str) -> Vec<Secret<'_>> {
    let labels = AWS_SECRET_KEY_LABELS.iter().flat_map(|label| text.match_indices(label));
    let mut secrets = Vec::new();
    for (at, _) in labels.take(MAX_LABELS) {
        let mut words = base64_words(&text[at..], AWS_SECRET_KEY_SEARCH_BYTES);
        if let Some(key) = words.find(|word| word.len() == AWS_SECRET_KEY_LENGTH) {
            secrets.push(Secret::live("an AWS secret key", key));
        }
    }
    secrets
}

/// The runs of base64 characters in the first `bytes` of `text`, or in all of it if it cannot be cut there.
fn base64_words(text: &str, bytes: usize) -> impl Iterator<Item = &str> {
    let start = text.get(..bytes).unwrap_or(text);
    start.split(|c: char| !c.is_ascii_alphanumeric() && c != '+' && c != '/')
}

fn is_placeholder(key: &str) -> bool {
    let key = key.to_ascii_lowercase();
    PLACEHOLDERS.iter().any(|placeholder| key.contains(placeholder))
}
