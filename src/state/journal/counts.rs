//! A journal's counts, for `fnd-hook scorecard`.

use std::path::Path;

use super::Journal;
use super::entry::{Entry, Milestone, Outcome};
use crate::project::{decisions, lessons};
use crate::protocol::policy::Builtin;
use crate::state::records::Scorecard;

/// A rough figure for English and code.
const BYTES_PER_TOKEN: u64 = 4;
/// The counts that every journal has, so that a reader sees a zero and not a gap.
const ALWAYS_COUNTED: [(&str, &str); 5] = [
    ("time", "seconds"),
    ("context", "shell-tokens"),
    ("skipped", "quality-gate"),
    ("records", "lessons"),
    ("records", "decisions"),
];

impl Journal {
    pub(crate) fn scorecard(&self) -> Scorecard {
        let lines = self.lines();
        let mut card = Scorecard { started: lines.first().map_or(0, |line| line.at), ..Scorecard::default() };
        for (group, name) in ALWAYS_COUNTED {
            card.add(group, name, 0);
        }
        card.add("time", "seconds", lines.last().map_or(0, |line| line.at.saturating_sub(card.started)));
        count_records(&self.summary().paths(), &mut card);
        // A gate is skipped if the model, once sent back for a check, ends its turn without one that has passed.
        let mut owes_check = false;
        for line in &lines {
            count(&line.content, &mut card);
            match &line.content {
                Entry::Objection { hook, outcome: Outcome::SentBack, .. } if hook == Builtin::QualityGate.id() => {
                    owes_check = true;
                }
                Entry::Check { failure: None, .. } => owes_check = false,
                Entry::Answer { .. } if owes_check => {
                    card.add("skipped", Builtin::QualityGate.id(), 1);
                    owes_check = false;
                }
                _ => {}
            }
        }
        card
    }
}

fn count(entry: &Entry, card: &mut Scorecard) {
    match entry {
        Entry::Start { place, .. } | Entry::Request { place, .. } if card.project.is_empty() => {
            card.project = Path::new(&place.checkout).file_name().unwrap_or_default().to_string_lossy().into_owned();
        }
        Entry::Start { cause, .. } if cause == "compact" => card.add("context", "compactions", 1),
        Entry::Edit { .. } => card.add("edits", "made", 1),
        Entry::Shell { bytes } => card.add("context", "shell-tokens", bytes / BYTES_PER_TOKEN),
        Entry::Usage { tokens } => card.add("context", "tokens", *tokens),
        Entry::Check { failure, .. } => card.add("checks", if failure.is_some() { "failed" } else { "passed" }, 1),
        Entry::Milestone { what: Milestone::Commit, .. } => card.add("commits", "made", 1),
        Entry::Objection { hook, outcome, .. } => {
            let group = match outcome {
                Outcome::Refused => "blocks",
                Outcome::Asked => "asks",
                Outcome::SentBack => "gates",
            };
            card.add(group, hook, 1);
        }
        _ => {}
    }
}

/// Counts the lessons and the decision records among the files that the session wrote.
fn count_records(paths: &[&str], card: &mut Scorecard) {
    for path in paths {
        let (folder, name) = path.rsplit_once('/').unwrap_or_default();
        if folder == lessons::DEFAULT_FOLDER && name.ends_with(".md") && !name.starts_with('_') {
            card.add("records", "lessons", 1);
        } else if decisions::FOLDERS.contains(&folder) && decisions::number_in(name).is_some() {
            card.add("records", "decisions", 1);
        }
    }
}
