//! Our plugin's prose names only what exists: files, skills, commands, flags, switches and error codes. It
//! also stays small, and each skill may run unasked the commands that it gives for reading and bookkeeping.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::process::Command;

use regex_lite::Regex;
use serde_json::{Value, json};

use crate::rig::json::{items, members};
use crate::support::{FND_GEN, FND_HOOK, FND_TOOLS, Repo, checkout, help, snapshot};

/// The flags of git, gh, the Shopify CLI and the skills themselves that the prose names.
const FOREIGN_FLAGS: &str = "--auto-correct --base --draft --fail-level --no-track --output --path --port --print";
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
    let setting_types = std::fs::read_to_string(in_plugin("references/shopify/schemas.md")).unwrap();
    assert_all_exist(r"(?:`(?:error|warn|note)=|\| `)([a-z]+(?:_[a-z]+)+)`", |code| {
        let is_mcp_tool = MCP_TOOL_PREFIXES.iter().any(|prefix| code.starts_with(prefix));
        is_mcp_tool || has_word(&setting_types, code) || runners.contains(&format!("\"{code}\""))
    });
}

/// The commands that the host must ask about, since they commit, publish, restore, install or write to a store.
const MUST_ASK: [&str; 17] = [
    "git commit",
    "git push",
    "gh pr create",
    "gh pr edit",
    "gh issue create",
    "gh issue comment",
    "fnd-tools\" preview-theme create",
    "fnd-tools\" preview-theme refresh",
    "fnd-tools\" theme-json set",
    "--allow-mutations",
    "fnd-hook\" checkpoint restore",
    "fnd-hook\" env set",
    "commit --no-verify",
    "gh api graphql",
    "gh auth login",
    "npm install",
    "shopify store auth",
];
/// Commands that the prose names without telling the model to run them, or that Claude Code always allows.
const NOT_FOR_A_RULE: [&str; 10] = [
    "npm run dev",
    "shopify theme dev",
    "git reset",
    "git checkout",
    "git clean",
    "git revert",
    "git grep",
    "date -u",
    "gh api`",
    "git add`",
];

#[test]
fn each_skill_may_run_what_it_reads_with_and_nothing_that_lasts() {
    let mut unapproved = Vec::new();
    for entry in in_plugin("skills").read_dir().unwrap() {
        let skill = std::fs::read_to_string(entry.unwrap().path().join("SKILL.md")).unwrap();
        let (frontmatter, body) = skill[4..].split_once("\n---\n").unwrap();
        let fields: Value = serde_saphyr::from_str(frontmatter).unwrap();
        let rules: Vec<_> = items(&fields["allowed-tools"]).filter_map(bash_rule).collect();
        for command in commands_in(&with_references(body)) {
            let is_allowed = rules.iter().any(|rule| rule.is_match(&command));
            if MUST_ASK.iter().any(|lasting| command.contains(lasting)) {
                assert!(!is_allowed, "{} approves `{command}`", fields["name"]);
            } else if !is_allowed && !NOT_FOR_A_RULE.iter().any(|start| format!("{command}`").starts_with(start)) {
                unapproved.push(format!("{}: {command}", fields["name"]));
            }
        }
    }
    assert!(unapproved.is_empty(), "{unapproved:#?}");
}

/// Reads `Bash(git diff *)` as Claude Code does: a `*` at the end also stands for nothing.
fn bash_rule(rule: &Value) -> Option<Regex> {
    let pattern = rule.as_str()?.strip_prefix("Bash(")?.strip_suffix(')')?;
    let expression = match pattern.strip_suffix(" *") {
        Some(start) => format!("^{}( .*)?$", regex_lite::escape(start)),
        None => format!("^{}$", regex_lite::escape(pattern)),
    };
    Some(Regex::new(&expression).unwrap())
}

/// A skill's text, with that of each reference and agent that it leads to.
fn with_references(skill: &str) -> String {
    let mention = Regex::new(r"references/([\w-]+\.md)|\]\(([\w-]+\.md)\)|`fnd:([a-z-]+)`").unwrap();
    let mut text = skill.to_owned();
    let mut followed = BTreeSet::new();
    loop {
        let names = mention.captures_iter(&text).map(|groups| groups.iter().skip(1).flatten().next().unwrap().as_str());
        let path_of =
            |name: &str| if name.ends_with(".md") { format!("references/{name}") } else { format!("agents/{name}.md") };
        let Some(path) = names.map(path_of).find(|path| !followed.contains(path)) else { return text };
        text += &std::fs::read_to_string(in_plugin(&path)).unwrap();
        followed.insert(path);
    }
}

/// Each simple command on a line of a code block, or in a code span.
fn commands_in(text: &str) -> BTreeSet<String> {
    let start = "(?:sh \"|git |gh |npm |shopify |date |uname |node |ffmpeg |mktemp )";
    let command = Regex::new(&format!("(?m)^ *({start}[^`\\n]*)$|`({start}[^`\\n]*)`")).unwrap();
    let lines = command.captures_iter(text).map(|groups| groups.get(1).or(groups.get(2)).unwrap().as_str());
    // Each skill tells the model to spell a reference's relative path so.
    lines.flat_map(|line| line.split(" && ")).map(|part| part.replace("\"../", "\"${CLAUDE_PLUGIN_ROOT}/")).collect()
}

/// `real::first_request` caps what the hosts really send. This cap needs no host.
#[test]
fn what_every_session_is_sent_stays_small() {
    let descriptions: usize = mentions(r"(?m)^description: (.*)").iter().map(String::len).sum();
    let tool_lists: usize = mentions(r"(?m)^(?:tools|disallowedTools): (.*)").iter().map(String::len).sum();
    let prose = texts_in(&in_plugin("hooks"), ".md").concat().len();
    assert!(descriptions < 2000 && tool_lists < 200 && prose < 5200, "{descriptions}, {tool_lists}, {prose}");
}

#[test]
fn the_agents_own_lists_for_kimi_are_those_of_the_fence() {
    let config: Value =
        toml_edit::de::from_str(&std::fs::read_to_string(checkout().join("fnd-gen.toml")).unwrap()).unwrap();
    for (agent, fenced) in members(&config["plugins"]["fnd"]["hooks"]["mcp-fence"]["agents"]) {
        let source =
            std::fs::read_to_string(checkout().join(format!("source-plugin/fnd/agents/{agent}.md.hbs"))).unwrap();
        let listed: Vec<_> =
            source.lines().filter_map(|line| line.strip_prefix("- mcp__")?.rsplit("__").next()).collect();
        assert_eq!(json!(listed), *fenced, "{agent}");
    }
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
    let call = call.replace("<kind>", "decision");
    let call = placeholder.replace_all(&call, "1").replace('*', "--help");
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
