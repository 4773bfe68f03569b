//! `attribution-guard`: keeps AI co-author trailers and generated-with footers out of commit messages.
//!
//! This file finds a script's commit messages, and the trailers and footers in them. `agent_names` says whether such a
//! line names an agent or a person.

mod agent_names;

use std::path::Path;

use self::agent_names::is_agent;
use crate::analysis::shell::git::GitCommand;
use crate::analysis::shell::options::{self, Parsed, ValueOptions};
use crate::analysis::shell::{Command, Script, Surroundings, UNKNOWN};
use crate::runtime::call::Call;
use crate::runtime::verdicts::Objection;
use crate::runtime::verdicts::rules::AI_ATTRIBUTION;

const COMMITTING_VERBS: [&str; 3] = ["commit", "merge", "commit-tree"];
const GH_MERGE_OPTIONS: ValueOptions = ValueOptions::short_and_long("bFt", &["body", "body-file", "subject"]);
/// The options of git and `gh` whose value is a part of the message.
const TEXT_OPTIONS: [&str; 5] = ["m", "message", "trailer", "b", "body"];
/// The options whose value is a file with the message.
const FILE_OPTIONS: [&str; 5] = ["F", "file", "body-file", "t", "template"];
/// The files from which git takes a message without being told to.
const PREPARED_MESSAGES: [&str; 2] = [".git/MERGE_MSG", ".git/SQUASH_MSG"];

const TRAILER_KEYS: [&str; 7] = [
    "co-authored-by",
    "co-developed-by",
    "assisted-by",
    "generated-by",
    "generated-with",
    "made-with",
    "signed-off-by",
];
/// A footer opens with one of these verbs, and then one of the prepositions.
const FOOTER_VERBS: [&str; 4] = ["generated", "made", "created", "written"];
const FOOTER_PREPOSITIONS: [&str; 3] = ["with", "by", "using"];
const FOOTER_OPENING_WORDS: usize = 2;
/// A footer ends after the tool's name. A line with more words than this is taken for an ordinary sentence.
const MAX_FOOTER_WORDS: usize = 7;
/// A line that starts with one of these is a quotation or a comment.
const QUOTING_MARKS: [char; 4] = ['`', '"', '\'', '#'];
const MAX_SHOWN_CHARACTERS: usize = 200;

pub(super) fn objections(call: &Call<'_>) -> Vec<Objection> {
    let Some(Ok(script)) = call.script() else { return Vec::new() };
    let mut objections = Vec::new();
    for (index, command) in script.commands.iter().enumerate() {
        let texts = message_texts(script, command, &call.machine);
        if let Some(line) = texts.iter().flat_map(|text| message_lines(text)).find(|line| is_attribution(line)) {
            let shown: String = line.trim().chars().take(MAX_SHOWN_CHARACTERS).collect();
            let objection = AI_ATTRIBUTION.deny(format!("puts AI attribution in a commit message: `{shown}`"));
            objections.push(objection.in_command(Some(index)));
        }
    }
    objections
}

/// The texts that a command would put in a commit message.
fn message_texts(script: &Script, command: &Command, machine: &dyn Surroundings) -> Vec<String> {
    if let Some(git) = GitCommand::of(command)
        && (COMMITTING_VERBS.contains(&git.verb.as_str()) || git.may_be_alias())
    {
        return read_message(script, command, &git.options(), &git.cwd, machine);
    }
    if let [subcommand, verb, arguments @ ..] = command.arguments()
        && command.program() == "gh"
        && subcommand == "pr"
        && verb == "merge"
    {
        return read_message(script, command, &options::parse(arguments, GH_MERGE_OPTIONS), &command.cwd, machine);
    }
    Vec::new()
}

/// The parts of a message: the options' texts, the files that options name, and any of the `PREPARED_MESSAGES` that
/// the script itself wrote.
fn read_message(
    script: &Script,
    command: &Command,
    parsed: &Parsed<'_>,
    cwd: &Path,
    machine: &dyn Surroundings,
) -> Vec<String> {
    let inline = parsed.values(&TEXT_OPTIONS).map(str::to_owned);
    let in_files = parsed.values(&FILE_OPTIONS).filter_map(|path| script.content(command, cwd, path, machine));
    let prepared = PREPARED_MESSAGES.iter().filter_map(|path| script.written(cwd, path)).map(str::to_owned);
    inline.chain(in_files).chain(prepared).collect()
}

/// Splits a text wherever a line may end: at a newline, and at `UNKNOWN`, which stands for text such as a variable's
/// value. A literal `\n` counts too, since the attribution after it lands in the message even if nothing expands it.
fn message_lines(text: &str) -> impl Iterator<Item = &str> {
    text.split(['\n', UNKNOWN]).flat_map(|line| line.split("\\n"))
}

fn is_attribution(line: &str) -> bool {
    let line = without_decoration(line);
    let lower_case = line.to_lowercase();
    if let Some(person) = trailer_value(&lower_case) {
        return is_agent(person);
    }
    // A line that starts in lower case is most likely the end of a wrapped sentence.
    let may_be_footer = line.starts_with(char::is_uppercase) || lower_case.contains("claude code");
    may_be_footer && footer_tool(&lower_case).is_some_and(|tool| is_agent(&tool))
}

/// The line without the emoji, bullet or other signs before its first word.
fn without_decoration(line: &str) -> &str {
    let line = line.trim().trim_start_matches(":robot:");
    line.trim_start_matches(|c: char| !c.is_alphanumeric() && !QUOTING_MARKS.contains(&c))
}

/// Whom a trailer such as `co-authored-by: name` names. The line is in lower case.
fn trailer_value(line: &str) -> Option<&str> {
    let (key, value) = line.split_once([':', '='])?;
    let key = key.trim().replace(' ', "-");
    TRAILER_KEYS.contains(&key.as_str()).then_some(value)
}

/// The tool that a footer such as `generated with [tool](link)` names. The line is in lower case.
fn footer_tool(line: &str) -> Option<String> {
    if !opens_like_footer(line) {
        return None;
    }
    let before_link = line.split(['(', '<']).next().unwrap_or(line);
    if before_link.split_whitespace().count() > MAX_FOOTER_WORDS {
        return None;
    }
    let after_opening = before_link.split_whitespace().skip(FOOTER_OPENING_WORDS);
    let name: Vec<_> = after_opening.filter(|word| !word.contains("://")).collect();
    Some(name.join(" "))
}

/// Whether the line starts with a footer's verb and preposition, and has a word after them.
fn opens_like_footer(line: &str) -> bool {
    let mut words = line.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty());
    words.next().is_some_and(|verb| FOOTER_VERBS.contains(&verb))
        && words.next().is_some_and(|preposition| FOOTER_PREPOSITIONS.contains(&preposition))
        && words.next().is_some()
}
