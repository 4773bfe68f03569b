//! Checks the `supersedes` and `contradicts` links between lessons, and their links to decision records.

use std::collections::BTreeSet;

use super::lesson::{Lesson, Lessons, successors};
use crate::project::decisions::{Decision, number_in};

/// Returns a warning for each link that is wrong.
pub(super) fn check(lessons: &Lessons) -> Vec<String> {
    let mut warnings = Vec::new();
    for (id, lesson) in lessons {
        for link in ["supersedes", "contradicts"] {
            for target in lesson.values(link).filter(|target| !lessons.contains_key(*target)) {
                warnings.push(format!("{link}-target-missing: {id} names {target}"));
            }
        }
        if supersedes_itself(lessons, id) {
            warnings.push(format!("supersedes-cycle: {id} comes to supersede itself"));
        }
        for other in mutual_contradictions(lessons, id, lesson) {
            warnings.push(format!("contradicts-loop: {id} and {other} contradict each other"));
        }
        if lesson.is_top_rule() {
            for newer in successors(lessons, id) {
                warnings.push(format!("top-rule-but-superseded: {id}, by {newer}"));
            }
        }
    }
    warnings
}

/// Returns a warning for each entry of `related_decisions` that names no record, or a superseded one.
pub(super) fn check_decisions(lessons: &Lessons, decisions: &[Decision]) -> Vec<String> {
    let mut warnings = Vec::new();
    for (id, lesson) in lessons {
        for name in lesson.values("related_decisions") {
            match decisions.iter().find(|decision| Some(decision.number) == number_in(name)) {
                None => warnings.push(format!("related-decision-missing: {id} names {name}")),
                Some(decision) if decision.status == "superseded" => {
                    warnings.push(format!("related-decision-superseded: {id} names {name}"));
                }
                Some(_) => {}
            }
        }
    }
    warnings
}

/// Whether a chain of `supersedes` links leads from the lesson `id` back to it.
fn supersedes_itself(lessons: &Lessons, id: &str) -> bool {
    let mut reached = BTreeSet::new();
    let mut pending = vec![id];
    while let Some(next) = pending.pop() {
        let Some(lesson) = lessons.get(next) else { continue };
        for older in lesson.values("supersedes") {
            if reached.insert(older) {
                pending.push(older);
            }
        }
    }
    reached.contains(id)
}

/// The ids of the lessons that `lesson` contradicts, and that contradict it in turn. A pair should get only one
/// warning, so ids that sort before `id` are left out.
fn mutual_contradictions<'a>(lessons: &Lessons, id: &str, lesson: &'a Lesson) -> Vec<&'a str> {
    lesson
        .values("contradicts")
        .filter(|other_id| id <= *other_id)
        .filter(|other_id| lessons.get(*other_id).is_some_and(|other| other.links_to("contradicts", id)))
        .collect()
}
