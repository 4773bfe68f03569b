//! Our plugin's prose names only what exists: files, skills, commands, flags, switches and error codes.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::process::Command;

use regex_lite::Regex;

use crate::support::{FND_GEN, FND_HOOK, FND_TOOLS, Repo, checkout, help, snapshot};

/// The flags of git, gh, the Shopify CLI and the skills themselves that the prose names.
const FOREIGN_FLAGS: &str = "--base --draft --environment --no-track --port";
/// How the names start of the tools of other makers' MCP servers. In a table, they look like our codes.
const MCP_TOOL_PREFIXES: [&str; 7] = ["browser_", "evaluate_", "get_", "learn_", "list_", "new_", "take_"];

#[test]
fn files_skills_and_agents() {
    assert_all_exist(r"\$\{CLAUDE_PLUGIN_ROOT\}/([\w./-]*\w)", |path| in_plugin(path).exists());
    assert_all_exist(r"[/$]fnd:([a-z-]+)", is_skill);
    assert_all_exist(r"`fnd:([a-z-]+)`", |name| is_agent(name) || is_skill(name));
    assert_eq!(in_plugin("skills").read_dir().unwrap().count(), 21);
    assert_eq!(in_plugin("agents").read_dir().unwrap().count(), 7);
}

#[test]
fn each_call_of_fnd_tools_parses() {
    let repo = Repo::empty();
    assert_all_exist(r#"libexec/fnd-tools" ([^`\n)]*)"#, |call| fnd_tools_parses(&repo, call));
    assert!(!fnd_tools_parses(&repo, "worktree SHOP-1 --delete"));
}

#[test]
fn each_call_of_the_other_programs_is_in_their_help() {
    let hook_help = fnd_hook_output(&["--help"]);
    assert_all_exist(r#"libexec/fnd-hook" ([^`\n)]*)"#, |call| hook_help.lines().any(|line| covers_call(line, call)));
    assert_all_exist(r"`fnd-gen ([^`]+)`", |call| {
        let subcommand = call.split(' ').next().unwrap();
        covers_call(&help(FND_GEN, &[subcommand]), call)
    });
}

#[test]
fn flags_that_stand_alone() {
    let known = format!("{} {} {FOREIGN_FLAGS}", help(FND_TOOLS, &[]), fnd_hook_output(&["--help"]));
    assert_all_exist(r"`(--[a-z-]+)", |flag| has_word(&known, flag));
}

#[test]
fn switches() {
    let built_in = fnd_hook_output(&["env", "list"]);
    let declared_by_plugin = mentions(r"(?m)^switch: (\w+)");
    assert_all_exist(r"\b(FND_[A-Z_]+)", |name| has_word(&built_in, name) || declared_by_plugin.contains(name));
}

#[test]
fn codes_that_the_runners_print() {
    let runners = texts_in(&checkout().join("src/tools"), ".rs").concat();
    // A code follows `error=`, `warn=` or `note=`, or opens a cell of a table.
    assert_all_exist(r"(?:`(?:error|warn|note)=|\| `)([a-z]+(?:_[a-z]+)+)`", |code| {
        let is_mcp_tool = MCP_TOOL_PREFIXES.iter().any(|prefix| code.starts_with(prefix));
        is_mcp_tool || runners.contains(&format!("\"{code}\""))
    });
}

/// Asserts that `exists` holds for each of the plugin's mentions of `pattern`.
#[track_caller]
fn assert_all_exist(pattern: &str, exists: impl Fn(&str) -> bool) {
    let missing: Vec<_> = mentions(pattern).into_iter().filter(|name| !exists(name)).collect();
    assert!(missing.is_empty(), "the prose names what does not exist: {missing:?}");
}

/// Collects the first group of each match in the plugin's Markdown. There must be one.
fn mentions(pattern: &str) -> BTreeSet<String> {
    let pattern = Regex::new(pattern).unwrap();
    let mut found = BTreeSet::new();
    for text in texts_in(&in_plugin(""), ".md") {
        found.extend(pattern.captures_iter(&text).map(|groups| groups[1].trim().to_owned()));
    }
    assert!(!found.is_empty(), "nothing matches {pattern}");
    found
}

/// Reads the files below `folder` whose names end in `extension`.
fn texts_in(folder: &Path, extension: &str) -> Vec<String> {
    let paths = snapshot(folder).into_keys().filter(|path| path.ends_with(extension));
    paths.map(|path| std::fs::read_to_string(folder.join(path)).unwrap()).collect()
}

fn in_plugin(path: &str) -> PathBuf {
    checkout().join("generated/claude/fnd").join(path)
}

fn is_skill(name: &str) -> bool {
    in_plugin(&format!("skills/{name}/SKILL.md")).exists()
}

fn is_agent(name: &str) -> bool {
    in_plugin(&format!("agents/{name}.md")).exists()
}

/// Whether `fnd-tools` takes a call's arguments, once its placeholders and a permission rule's `*` are filled in.
fn fnd_tools_parses(repo: &Repo, call: &str) -> bool {
    let placeholder = Regex::new(r"'[^']*'|<[^>]*>").unwrap();
    let call = placeholder.replace_all(call, "1").replace('*', "--help");
    let mut command = Command::new(FND_TOOLS);
    command.args(call.split_whitespace()).current_dir(&repo.root).env_clear().env("HOME", &repo.root);
    // A call that parses goes on to run, so it is given no program and no server to reach.
    command.env("PATH", &repo.root).env("FND_TOOLS_MOCK_PORT", "0");
    // A runner reports on standard output, so only the parser writes to standard error.
    command.output().unwrap().stderr.is_empty()
}

fn fnd_hook_output(arguments: &[&str]) -> String {
    let output = Command::new(FND_HOOK).args(arguments).env_clear().output().unwrap();
    String::from_utf8(output.stdout).unwrap()
}

/// Whether `help` has each subcommand and flag of a call. Words that are not all lower case are taken for values.
fn covers_call(help: &str, call: &str) -> bool {
    let mut names = call.split(' ').filter(|word| word.chars().all(|c| c.is_ascii_lowercase() || c == '-'));
    names.all(|name| has_word(help, name))
}

fn has_word(text: &str, word: &str) -> bool {
    text.split(|c: char| !c.is_alphanumeric() && !"-_".contains(c)).any(|own| own == word)
}
