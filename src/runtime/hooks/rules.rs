//! `rules`: a project's own notes, each given once, when a file, a topic or a forbidden pattern calls for it.

use anyhow::{Context, Result};
use regex_lite::RegexBuilder;

use crate::base::wildcard::glob;
use crate::project::settings::{FILE, Rule};
use crate::protocol::event::Phase;
use crate::protocol::policy::Builtin;
use crate::protocol::reply::Reply;
use crate::runtime::call::Call;

const MAX_NOTE_CHARACTERS: usize = 2000;
/// Matching time grows with a pattern's size, and a hook that times out takes the guards' verdicts with it.
const MAX_PATTERN_BYTES: usize = 64 << 10;

pub(super) fn run(call: &Call<'_>) -> Result<Reply> {
    let (mut notes, mut problems) = (Vec::new(), Vec::new());
    for rule in &call.settings().rules {
        let opening = match applies(call, rule) {
            Ok(false) => continue,
            Ok(true) if rule.forbid.is_some() && call.event.phase != Phase::Prompt => {
                "This edit adds what a rule of the project forbids"
            }
            Ok(true) => "A rule of the project",
            Err(problem) => {
                problems.push(format!("Tell the user: {problem}"));
                continue;
            }
        };
        notes.push(format!("{opening}: {}", rule.note.chars().take(MAX_NOTE_CHARACTERS).collect::<String>()));
    }
    call.say_once(Builtin::Rules, [notes, problems].concat())
}

fn applies(call: &Call<'_>, rule: &Rule) -> Result<bool> {
    if call.event.phase == Phase::Prompt {
        let words = |text: &str| {
            let words: Vec<_> = text
                .split(|c: char| !c.is_alphanumeric())
                .filter(|word| !word.is_empty())
                .map(|word| word.trim_end_matches('s'))
                .collect();
            format!(" {} ", words.join(" ")).to_lowercase()
        };
        return Ok(!rule.topics.is_empty() && {
            let prompt = words(&call.event.text);
            rule.topics.iter().any(|topic| prompt.contains(&words(topic)))
        });
    }
    let is_covered = |file: String| {
        if rule.files.is_empty() {
            rule.forbid.is_some()
        } else {
            rule.files.iter().any(|pattern| glob(pattern, &file))
        }
    };
    let mut changes =
        call.changes().iter().filter(|change| call.in_project(&change.path).is_some_and(is_covered)).peekable();
    let Some(pattern) = rule.forbid.as_ref().filter(|_| changes.peek().is_some()) else {
        return Ok(changes.next().is_some());
    };
    let forbidden = RegexBuilder::new(pattern).multi_line(true).crlf(true).size_limit(MAX_PATTERN_BYTES).build();
    let forbidden =
        forbidden.with_context(|| format!("`{pattern}` in {FILE} is not a regular expression, or is too large"))?;
    Ok(changes.any(|change| forbidden.find_iter(&change.new).nth(forbidden.find_iter(&change.old).count()).is_some()))
}
