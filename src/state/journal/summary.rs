//! One session as a whole: what it was asked, what it did, and where it stopped.

use std::collections::BTreeMap;

use super::entry::{Entry, Milestone, Outcome, Place, TodoState};
use crate::base::time;
use crate::project::feature::{Feature, Step};
use crate::state::json_lines::Line;

#[derive(Default)]
pub(crate) struct Summary {
    pub(crate) id: String,
    /// Where it last worked.
    pub(crate) place: Place,
    /// The times of its first and last entries.
    pub(crate) started: u64,
    pub(crate) last_seen: u64,
    pub(crate) has_ended: bool,
    pub(crate) requests: Vec<String>,
    /// The answer to the last request. There is none while the model works, or if it was killed at work.
    pub(crate) answer: Option<String>,
    /// Each changed file with the time of its last change, the latest last.
    pub(crate) files: Vec<(String, u64)>,
    pub(crate) first_edit_at: Option<u64>,
    /// The checks whose last run failed, with the telling lines.
    pub(crate) failing_checks: BTreeMap<String, String>,
    /// How often a check has gone from passing, or from not having run, to failing.
    pub(crate) new_failures: u64,
    pub(crate) milestones: Vec<(Milestone, String)>,
    pub(crate) objections: Vec<Objection>,
    pub(crate) tokens_by_day: BTreeMap<String, u64>,
    /// The plan and the to-dos, if the session has had any.
    pub(crate) feature: Option<Feature>,
    /// The host's id of each step that was added by itself.
    todo_ids: Vec<String>,
}

/// One time that a hook stopped something.
#[cfg_attr(not(feature = "tools"), expect(dead_code, reason = "only the log and the board show it"))]
pub(crate) struct Objection {
    pub(crate) at: u64,
    pub(crate) hook: String,
    pub(crate) outcome: Outcome,
    pub(crate) reason: String,
}

impl Summary {
    pub(super) fn of(id: &str, lines: Vec<Line<Entry>>) -> Self {
        let started = lines.first().map_or(0, |line| line.at);
        let mut summary = Self { id: id.to_owned(), started, ..Self::default() };
        for line in lines {
            summary.last_seen = line.at;
            summary.has_ended = matches!(line.content, Entry::End);
            summary.add(line.at, line.content);
        }
        summary
    }

    fn add(&mut self, at: u64, entry: Entry) {
        match entry {
            Entry::Start { place, .. } => self.place = place,
            Entry::Request { place, text } => {
                self.place = place;
                self.requests.push(text);
                self.answer = None;
            }
            Entry::Edit { path } => {
                self.first_edit_at.get_or_insert(at);
                self.files.retain(|(known, _)| *known != path);
                self.files.push((path, at));
            }
            Entry::Check { command, failure: Some(lines) } => {
                if self.failing_checks.insert(command, lines).is_none() {
                    self.new_failures += 1;
                }
            }
            Entry::Check { command, failure: None } => drop(self.failing_checks.remove(&command)),
            Entry::Milestone { what, detail } => self.milestones.push((what, detail)),
            Entry::Objection { hook, outcome, reason } => self.objections.push(Objection { at, hook, outcome, reason }),
            Entry::Plan { title, steps } => self.set_feature(Feature { title, steps }),
            Entry::Todos { steps } => {
                let title = self.feature.take().unwrap_or_default().title;
                self.set_feature(Feature { title, steps });
            }
            Entry::TodoAdded { id, text } => self.add_todo(id, text),
            Entry::TodoChanged { id, state } => self.change_todo(&id, state),
            Entry::Answer { text } => self.answer = Some(text),
            Entry::Usage { tokens } => {
                let day = self.tokens_by_day.entry(time::day_of(at)).or_default();
                *day = day.saturating_add(tokens);
            }
            Entry::Shell { .. } | Entry::End => {}
        }
    }

    fn set_feature(&mut self, feature: Feature) {
        self.feature = Some(feature);
        self.todo_ids.clear();
    }

    /// The model's own to-dos take the place of the plan's steps.
    fn add_todo(&mut self, id: String, text: String) {
        let steps = &mut self.feature.get_or_insert_default().steps;
        if self.todo_ids.is_empty() {
            steps.clear();
        }
        steps.push(Step { text, is_done: false });
        self.todo_ids.push(id);
    }

    fn change_todo(&mut self, id: &str, state: TodoState) {
        let Some(index) = self.todo_ids.iter().position(|known| known == id) else { return };
        let steps = &mut self.feature.get_or_insert_default().steps;
        if state == TodoState::Dropped {
            steps.remove(index);
            self.todo_ids.remove(index);
        } else {
            steps[index].is_done = state == TodoState::Done;
        }
    }

    pub(crate) fn has_worked(&self) -> bool {
        !self.files.is_empty() || !self.failing_checks.is_empty() || !self.milestones.is_empty()
    }

    /// The details of its milestones of one kind.
    pub(crate) fn milestones_of(&self, kind: Milestone) -> Vec<&str> {
        self.milestones.iter().filter(|(what, _)| *what == kind).map(|(_, detail)| detail.as_str()).collect()
    }

    /// The paths of its changed files, the latest first.
    pub(crate) fn paths(&self) -> Vec<&str> {
        self.files.iter().rev().map(|(path, _)| path.as_str()).collect()
    }
}
