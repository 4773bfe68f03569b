//! `attribution-guard`: keeps AI co-author trailers and generated-with footers out of commit messages.

use crate::analysis::shell::git::GitCommand;
use crate::analysis::shell::options::{self, ValueOptions};
use crate::analysis::shell::{Command, Script, UNKNOWN};
use crate::protocol::Host;
use crate::protocol::reply::Reply;
use crate::runtime::surroundings::ThisMachine;

const TRAILERS: [&str; 7] = [
    "co-authored-by",
    "co-developed-by",
    "assisted-by",
    "generated-by",
    "generated-with",
    "made-with",
    "signed-off-by",
];
/// Names that only an agent has. Each host adds its own in its `host.toml`.
#[rustfmt::skip]
const AGENTS: [&str; 17] = [
    "copilot", "chatgpt", "gpt", "openai", "anthropic", "aider", "windsurf",
    "openhands", "codeium", "qwen", "deepseek", "grok", "droid", "warp", "crush", "codewhisperer", "tabnine",
];
/// Names that people have too.
const SHARED_NAMES: [&str; 12] =
    ["claude", "gemini", "devin", "jules", "cody", "amp", "kiro", "cline", "junie", "kimi", "goose", "ai"];
/// Words that go with an agent's name and with no person's.
#[rustfmt::skip]
const PRODUCT_WORDS: [&str; 27] = [
    "code", "cli", "agent", "assistant", "assist", "bot", "github", "google", "labs", "opus", "sonnet", "haiku", "fable",
    "pro", "flash", "mini", "coder", "context", "integration", "swe", "composer", "preview", "connector", "factory",
    "autofix", "powered", "by",
];
const VENDOR_DOMAINS: [&str; 4] = ["users.noreply.github.com", "google.com", "jetbrains.com", "anthropic.com"];
const AGENT_ADDRESSES: [&str; 4] =
    ["noreply@openai.com", "@aider.chat", "+copilot@users.noreply.github.com", "amp@ampcode.com"];

pub(super) fn judge(script: &Script) -> Option<Reply> {
    let texts: Vec<_> = script.commands.iter().flat_map(|command| messages(script, command)).collect();
    // A typed `\n` that no shell expands still puts the words in the message.
    let mut lines = texts.iter().flat_map(|text| text.split(['\n', UNKNOWN])).flat_map(|line| line.split("\\n"));
    let line: String = lines.find(|line| is_attribution(line))?.trim().chars().take(200).collect();
    Some(Reply::deny(format!(
        "Commit messages here carry no AI attribution. Remove this line and commit again: {line}"
    )))
}

/// The texts that a command would put in a commit message.
fn messages(script: &Script, command: &Command) -> Vec<String> {
    let git = GitCommand::of(command);
    let (parsed, cwd) = match (&git, command.program(), command.arguments()) {
        (Some(git), ..) if ["commit", "merge", "commit-tree"].contains(&git.verb.as_str()) || git.may_be_alias() => {
            (git.options(), &git.cwd)
        }
        (_, "gh", [pr, merge, rest @ ..]) if pr == "pr" && merge == "merge" => {
            (options::parse(rest, ValueOptions::new("bFt", &["body", "body-file", "subject"])), &command.cwd)
        }
        _ => return Vec::new(),
    };
    let inline = parsed.values(&["m", "message", "trailer", "b", "body"]).map(str::to_owned);
    let files = parsed
        .values(&["F", "file", "body-file", "t", "template"])
        .filter_map(|path| script.content(command, cwd, path, &ThisMachine));
    let prepared = ["MERGE_MSG", "SQUASH_MSG"]
        .iter()
        .filter_map(|name| script.written(cwd, &format!(".git/{name}")))
        .map(str::to_owned);
    inline.chain(files).chain(prepared).collect()
}

fn is_attribution(line: &str) -> bool {
    let line = line.trim().trim_start_matches(":robot:");
    let line = line.trim_start_matches(|c: char| !c.is_alphanumeric() && !"`\"'#".contains(c));
    // In lower case it is the end of a wrapped sentence.
    let (opens_a_sentence, line) = (line.starts_with(char::is_uppercase), line.to_lowercase());
    if let Some((_, person)) =
        line.split_once([':', '=']).filter(|(key, _)| TRAILERS.contains(&key.trim().replace(' ', "-").as_str()))
    {
        return is_agent(person);
    }
    let mut words = line.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty());
    // A footer names its tool and ends; a sentence about one goes on.
    let outside_links = line.split(['(', '<']).next().unwrap_or(&line);
    (opens_a_sentence || line.contains("claude code"))
        && words.next().is_some_and(|verb| ["generated", "made", "created", "written"].contains(&verb))
        && words.next().is_some_and(|link| ["with", "by", "using"].contains(&link))
        && words.next().is_some()
        && outside_links.split_whitespace().count() <= 7
        && is_agent(
            &outside_links
                .split_whitespace()
                .skip(2)
                .filter(|word| !word.contains("://"))
                .collect::<Vec<_>>()
                .join(" "),
        )
}

/// Whether `Name <address>` is an agent.
fn is_agent(person: &str) -> bool {
    let (name, address) = person.split_once('<').unwrap_or((person, ""));
    let address = address.split('>').next().unwrap_or("").trim();
    let name = name.split('(').next().unwrap_or(name);
    let words: Vec<_> = name.split(|c: char| !c.is_alphabetic()).filter(|word| word.len() > 1).collect();
    let mut agents = AGENTS.to_vec();
    let mut agent_addresses = AGENT_ADDRESSES.to_vec();
    for host in Host::all() {
        let attribution = &host.facts().attribution;
        agents.extend(attribution.names.iter().map(String::as_str));
        agent_addresses.extend(attribution.addresses.iter().map(String::as_str));
    }
    let has = |list: &[&str]| words.iter().any(|word| list.contains(word));
    let is_only_a_product =
        words.iter().all(|word| [&agents[..], &SHARED_NAMES, &PRODUCT_WORDS].iter().any(|list| list.contains(word)));
    let is_nobodys = address.is_empty()
        || address.starts_with("noreply@")
        || address.starts_with("no-reply@")
        || address.contains("[bot]")
        || address.split_once('@').is_some_and(|(user, domain)| words == [user] && VENDOR_DOMAINS.contains(&domain));
    let is_known = |known: &&str| {
        if known.starts_with(['@', '+']) { address.ends_with(known) } else { address == *known || name.contains(known) }
    };
    agent_addresses.iter().any(is_known)
        || is_only_a_product
            && (has(&agents)
                || has(&SHARED_NAMES) && (is_nobodys || words.len() > 1 && (has(&PRODUCT_WORDS) || has(&["ai"]))))
}
