//! Tells an AI agent from a person, by the name and address in a trailer or a footer. All text here is in lower case.

use crate::protocol::Host;

/// Names that only an agent has. Each host adds its own in its `host.toml`.
#[rustfmt::skip]
const AGENT_NAMES: [&str; 15] = [
    "chatgpt", "gpt", "openai", "anthropic", "aider", "windsurf",
    "openhands", "codeium", "deepseek", "grok", "droid", "warp", "crush", "codewhisperer", "tabnine",
];
/// Names of agents that people have too. Each host adds its own.
const SHARED_NAMES: [&str; 9] = ["claude", "devin", "jules", "cody", "amp", "kiro", "junie", "goose", "ai"];
/// Words that go with an agent's name and with no person's.
#[rustfmt::skip]
const PRODUCT_WORDS: [&str; 27] = [
    "code", "cli", "agent", "assistant", "assist", "bot", "github", "google", "labs", "opus", "sonnet", "haiku",
    "fable", "pro", "flash", "mini", "coder", "context", "integration", "swe", "composer", "preview", "connector",
    "factory", "autofix", "powered", "by",
];
/// At these domains, an address that only repeats the name, as in `jules <jules@google.com>`, is the agent's.
const VENDOR_DOMAINS: [&str; 4] = ["users.noreply.github.com", "google.com", "jetbrains.com", "anthropic.com"];
/// The addresses of agents. An entry that starts with `@` or `+` matches an address's end. Each host adds its own.
const AGENT_ADDRESSES: [&str; 3] = ["noreply@openai.com", "@aider.chat", "amp@ampcode.com"];

/// Whether `name <address>` is an agent. The address may be missing.
pub(super) fn is_agent(text: &str) -> bool {
    let author = Author::parse(text);
    if author.has_agent_address() {
        return true;
    }
    // A word that is in no agent's name, such as a surname, shows that the author is a person.
    if !author.words.iter().all(|word| is_known_word(word)) {
        return false;
    }
    if author.words.iter().any(|word| is_agent_name(word)) {
        return true;
    }
    let has_shared_name = author.words.iter().any(|word| is_shared_name(word));
    has_shared_name && (author.has_impersonal_address() || author.is_named_like_product())
}

/// Whoever a trailer or a footer names.
struct Author<'a> {
    /// The name, up to any remark in brackets.
    name: &'a str,
    /// The words of the name, without numbers and single letters.
    words: Vec<&'a str>,
    /// The address, or an empty text.
    address: &'a str,
}

impl<'a> Author<'a> {
    fn parse(text: &'a str) -> Self {
        let (before_address, from_address) = text.split_once('<').unwrap_or((text, ""));
        let address = from_address.split('>').next().unwrap_or("").trim();
        let name = before_address.split('(').next().unwrap_or(before_address);
        let words = name.split(|c: char| !c.is_alphabetic()).filter(|word| word.len() > 1).collect();
        Self { name, words, address }
    }

    fn has_agent_address(&self) -> bool {
        let mut from_hosts = Host::all().flat_map(|host| &host.facts().attribution.addresses);
        AGENT_ADDRESSES.iter().any(|known| self.has_address(known)) || from_hosts.any(|known| self.has_address(known))
    }

    fn has_address(&self, known: &str) -> bool {
        if known.starts_with(['@', '+']) {
            return self.address.ends_with(known);
        }
        // An address without angle brackets has been read as a part of the name.
        self.address == known || self.name.contains(known)
    }

    /// Whether the address is missing, or is one at which no person could be reached.
    fn has_impersonal_address(&self) -> bool {
        let address = self.address;
        let is_no_reply = address.starts_with("noreply@") || address.starts_with("no-reply@");
        let is_name_at_vendor = address
            .split_once('@')
            .is_some_and(|(user, domain)| self.words == [user] && VENDOR_DOMAINS.contains(&domain));
        address.is_empty() || address.contains("[bot]") || is_no_reply || is_name_at_vendor
    }

    /// Whether the name is one such as `claude opus` or `devin ai`.
    fn is_named_like_product(&self) -> bool {
        self.words.len() > 1 && self.words.iter().any(|word| PRODUCT_WORDS.contains(word) || *word == "ai")
    }
}

/// Whether `word` is found in the names of agents.
fn is_known_word(word: &str) -> bool {
    is_agent_name(word) || is_shared_name(word) || PRODUCT_WORDS.contains(&word)
}

fn is_agent_name(word: &str) -> bool {
    let mut from_hosts = Host::all().flat_map(|host| &host.facts().attribution.names);
    AGENT_NAMES.contains(&word) || from_hosts.any(|name| name == word)
}

fn is_shared_name(word: &str) -> bool {
    let mut from_hosts = Host::all().flat_map(|host| &host.facts().attribution.shared_names);
    SHARED_NAMES.contains(&word) || from_hosts.any(|name| name == word)
}
