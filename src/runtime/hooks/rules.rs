//! `rules`: gives each of a project's own notes once, when a file, a topic or a forbidden pattern calls for it.

use anyhow::{Context, Result};
use regex_lite::{Regex, RegexBuilder};

use crate::base::wildcard::is_selected_by;
use crate::project::settings::{self, Rule};
use crate::protocol::event::Phase;
use crate::protocol::policy::Builtin;
use crate::protocol::reply::Reply;
use crate::runtime::call::{Call, WrittenText};

const MAX_NOTE_CHARACTERS: usize = 2000;
/// The limit for a compiled pattern. A larger one could match so slowly that this process times out, and the host would
/// then drop the guards' verdicts too.
const MAX_PATTERN_BYTES: usize = 64 * 1024;

pub(super) fn run(call: &Call<'_>) -> Result<Reply> {
    let mut notes = Vec::new();
    let mut problems = Vec::new();
    for rule in &call.settings().rules {
        match applies(call, rule) {
            Ok(true) => notes.push(note_for(rule, call.event.phase)),
            Ok(false) => {}
            Err(problem) => problems.push(format!("Tell the user: {problem}")),
        }
    }
    notes.extend(problems);
    call.say_once(Builtin::Rules, notes)
}

fn note_for(rule: &Rule, phase: Phase) -> String {
    let note: String = rule.note.chars().take(MAX_NOTE_CHARACTERS).collect();
    if rule.forbid.is_some() && phase != Phase::Prompt {
        format!("This edit adds what a rule of the project forbids: {note}")
    } else {
        format!("A rule of the project: {note}")
    }
}

/// Whether the prompt or the edit calls for the rule's note. It fails if the rule's pattern cannot be compiled.
fn applies(call: &Call<'_>, rule: &Rule) -> Result<bool> {
    if call.event.phase == Phase::Prompt {
        return Ok(mentions_a_topic(&call.event.text, &rule.topics));
    }
    let mut covered_changes = call.changes().iter().filter(|change| covers(call, rule, change)).peekable();
    if covered_changes.peek().is_none() {
        return Ok(false);
    }
    let Some(pattern) = &rule.forbid else { return Ok(true) };
    let forbidden = compile(pattern)?;
    Ok(covered_changes.any(|change| adds_a_match(change, &forbidden)))
}

fn mentions_a_topic(prompt: &str, topics: &[String]) -> bool {
    if topics.is_empty() {
        return false;
    }
    let prompt = comparable_words(prompt);
    topics.iter().any(|topic| prompt.contains(&comparable_words(topic)))
}

/// The words of `text` in lower case and without a plural's `s`. A space stands on both sides of each, so that a
/// search finds only whole words.
fn comparable_words(text: &str) -> String {
    let words = text.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty());
    let singulars: Vec<_> = words.map(|word| word.trim_end_matches('s')).collect();
    format!(" {} ", singulars.join(" ")).to_lowercase()
}

/// Whether the rule is about the changed file. A rule that lists no files covers every file if it has a `forbid`
/// pattern, and otherwise covers none.
fn covers(call: &Call<'_>, rule: &Rule, change: &WrittenText) -> bool {
    let Some(file) = call.path_in_checkout(&change.path) else { return false };
    if rule.files.is_empty() {
        return rule.forbid.is_some();
    }
    is_selected_by(&rule.files, &file)
}

fn compile(pattern: &str) -> Result<Regex> {
    let regex = RegexBuilder::new(pattern).multi_line(true).crlf(true).size_limit(MAX_PATTERN_BYTES).build();
    regex.with_context(|| format!("`{pattern}` in {} is not a regular expression, or is too large", settings::FILE))
}

/// Whether the new text has more matches than the text that it replaces.
fn adds_a_match(change: &WrittenText, forbidden: &Regex) -> bool {
    let old_matches = forbidden.find_iter(&change.old).count();
    let first_extra_match = forbidden.find_iter(&change.new).nth(old_matches);
    first_extra_match.is_some()
}
