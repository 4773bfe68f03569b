//! Our plugin's prose names only what exists.

use std::collections::BTreeSet;
use std::process::Command;

use regex_lite::Regex;

use crate::support::{FND_GEN, FND_HOOK, FND_TOOLS, Repo, checkout, help, snapshot};

const PLUGIN: &str = "generated/claude/fnd";

/// The first group of each match, in all of the plugin's Markdown.
fn named(pattern: &str) -> BTreeSet<String> {
    let (pattern, files) = (Regex::new(pattern).unwrap(), snapshot(&checkout().join(PLUGIN)));
    let texts =
        files.iter().filter(|(path, _)| path.ends_with(".md")).map(|(_, (bytes, _))| str::from_utf8(bytes).unwrap());
    let found: BTreeSet<_> =
        texts.flat_map(|text| pattern.captures_iter(text).map(|found| found[1].trim().to_owned())).collect();
    assert!(!found.is_empty(), "nothing matches {pattern}");
    found
}

fn has(path: &str) -> bool {
    checkout().join(PLUGIN).join(path).exists()
}

fn output(program: &str, words: &[&str]) -> String {
    String::from_utf8(Command::new(program).args(words).env_clear().output().unwrap().stdout).unwrap()
}

fn holds(text: &str, word: &str) -> bool {
    text.split(|c: char| !c.is_alphanumeric() && !"-_".contains(c)).any(|own| own == word)
}

fn missing(names: BTreeSet<String>, exists: impl Fn(&str) -> bool) -> Vec<String> {
    names.into_iter().filter(|name| !exists(name)).collect()
}

#[test]
fn files_skills_and_agents() {
    assert_eq!(missing(named(r"\$\{CLAUDE_PLUGIN_ROOT\}/([\w./-]*\w)"), has), [""; 0]);
    assert_eq!(missing(named(r"[/$]fnd:([a-z-]+)"), |name| has(&format!("skills/{name}/SKILL.md"))), [""; 0]);
    let is_component = |name: &str| has(&format!("agents/{name}.md")) || has(&format!("skills/{name}/SKILL.md"));
    assert_eq!(missing(named(r"`fnd:([a-z-]+)`"), is_component), [""; 0]);
    let count = |folder: &str| checkout().join(PLUGIN).join(folder).read_dir().unwrap().count();
    assert_eq!((count("skills"), count("agents")), (21, 7));
}

#[test]
fn each_call_of_fnd_tools_parses() {
    let (repo, blank) = (Repo::empty(), Regex::new(r"'[^']*'|<[^>]*>").unwrap());
    let parses = |call: &str| {
        let call = blank.replace_all(call, "1").replace('*', "--help");
        let mut tools = Command::new(FND_TOOLS);
        tools.args(call.split_whitespace()).current_dir(&repo.root).env_clear();
        // A runner reports on standard output, so only the parser writes here.
        tools.env("HOME", &repo.root).env("FND_TOOLS_MOCK_PORT", "0").output().unwrap().stderr.is_empty()
    };
    assert_eq!(missing(named(r#"libexec/fnd-tools" ([^`\n)]*)"#), parses), [""; 0]);
    assert!(!parses("worktree SHOP-1 --delete"));
}

#[test]
fn each_call_of_the_other_programs_is_in_their_help() {
    let is_word = |word: &&str| word.chars().all(|c| c.is_ascii_lowercase() || c == '-');
    let usage = output(FND_HOOK, &["--help"]);
    let is_listed =
        |call: &str| usage.lines().any(|line| call.split(' ').filter(is_word).all(|word| holds(line, word)));
    assert_eq!(missing(named(r#"libexec/fnd-hook" ([^`\n)]*)"#), is_listed), [""; 0]);
    let is_known = |call: &str| {
        let usage = help(FND_GEN, &[call.split(' ').next().unwrap()]);
        call.split(' ').filter(is_word).all(|word| holds(&usage, word))
    };
    assert_eq!(missing(named(r"`fnd-gen ([^`]+)`"), is_known), [""; 0]);
}

#[test]
fn flags_switches_and_codes_that_stand_alone() {
    // Those of git, gh, the Shopify CLI and the skills themselves.
    let others = " --base --draft --environment --no-track --port";
    let usage = [help(FND_TOOLS, &[]), output(FND_HOOK, &["--help"]), others.to_owned()].concat();
    assert_eq!(missing(named(r"`(--[a-z-]+)"), |flag| holds(&usage, flag)), [""; 0]);
    let switches =
        [output(FND_HOOK, &["env", "list"]), Vec::from_iter(named(r"(?m)^switch: (\w+)")).join(" ")].join(" ");
    assert_eq!(missing(named(r"\b(FND_[A-Z_]+)"), |name| holds(&switches, name)), [""; 0]);
    let code: String = snapshot(&checkout().join("src/tools"))
        .into_values()
        .map(|(bytes, _)| String::from_utf8(bytes).unwrap())
        .collect();
    let reported = named(r"(?:`(?:error|warn|note)=|\| `)([a-z]+(?:_[a-z]+)+)`");
    // Tables also name the tools of other makers' MCP servers, which start with a verb.
    let is_tool = |name: &str| {
        "browser evaluate get learn list new take".split(' ').any(|verb| name.starts_with(&format!("{verb}_")))
    };
    assert_eq!(missing(reported, |name| is_tool(name) || code.contains(&format!("\"{name}\""))), [""; 0]);
}
