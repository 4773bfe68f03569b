//! The notes that a project's settings make: its rules, its workflows and its reminders.

use super::note::{Note, Repeat, Trigger};
use crate::base::text::cut_to;
use crate::base::time;
use crate::project::settings::{FILE, Occasion, Settings, Workflow};
use crate::state::journal::Milestone;
use crate::state::repository::NEVER_AGAIN;

const MAX_NOTE_CHARACTERS: usize = 2000;
const MAX_NAME_CHARACTERS: usize = 100;

pub(super) fn rules(settings: &Settings) -> Vec<Note<'_>> {
    let mut notes = Vec::new();
    for rule in &settings.rules {
        let text = cut_to(&rule.note, MAX_NOTE_CHARACTERS);
        let as_reminder = format!("A rule of the project: {text}");
        let before_edit = match rule.forbid {
            Some(_) => format!("This edit adds what a rule of the project forbids: {text}"),
            None => as_reminder.clone(),
        };
        notes.push(Note::new(before_edit, Trigger::EditUnder(rule)));
        notes.push(Note::new(as_reminder, Trigger::Topic(rule.topics.clone())));
    }
    notes
}

pub(super) fn workflows(settings: &Settings) -> Vec<Note<'static>> {
    let mut notes = Vec::new();
    for (workflow, number) in settings.workflows.iter().zip(1..) {
        match notes_of(workflow) {
            Ok(own) => notes.extend(own),
            Err(problem) => {
                let text = format!("Tell the user: workflow {number} in {FILE} is ignored, since {problem}.");
                notes.push(Note::new(text, Trigger::Start));
            }
        }
    }
    notes
}

/// A workflow has a note for each of its triggers.
fn notes_of(workflow: &Workflow) -> Result<Vec<Note<'static>>, &'static str> {
    let wish = wish_of(workflow)?;
    let text = |when: &str| format!("The project's workflow {when}: {wish}");
    let mut notes = Vec::new();
    if let Some(occasion) = workflow.on {
        let (when, trigger) = match occasion {
            Occasion::Start => ("at the start of a session", Trigger::Start),
            Occasion::Commit => ("after a commit", Trigger::Milestone(Milestone::Commit)),
            Occasion::Push => ("after a push", Trigger::Milestone(Milestone::Push)),
            Occasion::Deploy => ("after a deploy", Trigger::Milestone(Milestone::Deploy)),
            Occasion::Error => ("after a failed check", Trigger::Failure),
        };
        notes.push(Note::new(text(when), trigger));
    }
    if !workflow.topics.is_empty() {
        notes.push(Note::new(text("for this topic"), Trigger::Topic(workflow.topics.clone())));
    }
    if !workflow.files.is_empty() {
        notes.push(Note::new(text("after a change to these files"), Trigger::WorkIn(workflow.files.clone())));
    }
    if let Some(every) = &workflow.every {
        let interval = time::parse_interval(every).ok_or("`every` is not a length of time such as 7d")?;
        notes.push(reminder(format!("A reminder that is due every {every}: {wish}"), interval));
    }
    if let Some(at) = workflow.at.as_ref().map(|at| at.text()) {
        let due = time::parse_moment(&at).ok_or("`at` is not a date such as 2026-01-31")?;
        if due <= time::now() {
            notes.push(reminder(format!("A reminder that was due on {at}: {wish}"), NEVER_AGAIN));
        }
    } else if notes.is_empty() {
        return Err("it has none of `on`, `topics`, `files`, `every` and `at`");
    }
    Ok(notes)
}

fn wish_of(workflow: &Workflow) -> Result<String, &'static str> {
    let skill = workflow.skill.iter().map(|name| format!("run the skill `{}`.", cut_to(name, MAX_NAME_CHARACTERS)));
    let note = workflow.note.iter().map(|note| cut_to(note, MAX_NOTE_CHARACTERS));
    let parts: Vec<_> = skill.chain(note).collect();
    if parts.is_empty() { Err("it has neither `skill` nor `note`") } else { Ok(parts.join(" ")) }
}

fn reminder(text: String, interval: u64) -> Note<'static> {
    Note { text: format!("{text} Offer it to the user."), trigger: Trigger::Start, repeat: Repeat::Every(interval) }
}
