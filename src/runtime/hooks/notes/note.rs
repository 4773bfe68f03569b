//! A note is a text, a trigger that says when it applies, and a rule for how often it is sent.

use anyhow::Result;
use regex_lite::Regex;

use super::moment::{Moment, comparable_words};
use crate::base::wildcard::is_selected_by;
use crate::project::rule::Rule;
use crate::runtime::call::WrittenText;
use crate::state::journal::Milestone;

pub(super) struct Note<'a> {
    pub(super) text: String,
    pub(super) trigger: Trigger<'a>,
    pub(super) repeat: Repeat,
}

pub(super) enum Trigger<'a> {
    Start,
    /// A prompt has one of these words or phrases.
    Topic(Vec<String>),
    /// An edit is about to change a file that the rule covers, and adds what it forbids if it forbids anything.
    EditUnder(&'a Rule),
    /// The skill of this name is being loaded.
    Skill(String),
    /// At a stop: the session has changed a file that one of these patterns selects.
    WorkIn(Vec<String>),
    /// At a stop: the session has made a commit, a push or a deploy.
    Milestone(Milestone),
    /// At a stop: a check has begun to fail.
    Failure,
}

pub(super) enum Repeat {
    /// Once for each time that the trigger is met anew: each start, each commit, each turn that loads the skill. A topic
    /// or a file is met only once in a session.
    EachOccasion,
    /// At most once in this many seconds, in all the repository's sessions together.
    Every(u64),
}

impl<'a> Note<'a> {
    pub(super) fn new(text: impl Into<String>, trigger: Trigger<'a>) -> Self {
        Self { text: text.into(), trigger, repeat: Repeat::EachOccasion }
    }
}

impl Trigger<'_> {
    /// If the trigger is met, the number of this occasion. It fails if a rule's pattern cannot be compiled.
    pub(super) fn occasion(&self, moment: &Moment<'_>) -> Result<Option<u64>> {
        let occasion = match (self, moment) {
            (Self::Start, Moment::Start) => Some(0),
            (Self::Topic(topics), Moment::Prompt { words, .. }) => {
                topics.iter().any(|topic| words.contains(&comparable_words(topic))).then_some(0)
            }
            (Self::EditUnder(rule), Moment::Edit { changes }) => is_broken_by(rule, changes)?.then_some(0),
            (Self::Skill(name), _) => moment.skills().contains(name).then(|| moment.turn()),
            (Self::WorkIn(patterns), Moment::Stop { files, .. }) => {
                files.iter().any(|file| is_selected_by(patterns, file)).then_some(0)
            }
            (Self::Milestone(kind), Moment::Stop { session, .. }) => {
                Some(session.milestones_of(*kind).len() as u64).filter(|made| *made > 0)
            }
            (Self::Failure, Moment::Stop { session, .. }) => {
                Some(session.new_failures).filter(|failures| *failures > 0)
            }
            _ => None,
        };
        Ok(occasion)
    }
}

fn is_broken_by(rule: &Rule, changes: &[(String, &WrittenText)]) -> Result<bool> {
    let mut covered = changes.iter().filter(|(file, _)| rule.covers(file)).peekable();
    if covered.peek().is_none() {
        return Ok(false);
    }
    let Some(forbidden) = rule.forbidden()? else { return Ok(true) };
    Ok(covered.any(|(_, change)| adds_a_match(change, &forbidden)))
}

/// Whether the new text has more matches than the text that it replaces.
fn adds_a_match(change: &WrittenText, forbidden: &Regex) -> bool {
    let old_matches = forbidden.find_iter(&change.old).count();
    let first_extra_match = forbidden.find_iter(&change.new).nth(old_matches);
    first_extra_match.is_some()
}
