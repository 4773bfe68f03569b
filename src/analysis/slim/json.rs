//! Slims JSON: packs it, and then tries ever harsher stages of `reduce` until it is small enough.
//!
//! Packing keeps every value. A stage is a pass that leaves something out, such as the middle of long strings.

use super::doc::{Doc, Id};
use super::goal::{Goal, SMALL_BYTES};
use super::pack::pack;
use super::reduce::Stage;
use super::slimmed::{Format, Slimmed};

/// The top-level keys under which a response reports a failure.
const ERROR_KEYS: [&str; 4] = ["errors", "errorMessages", "error", "isError"];

/// The sets of stages that lose real content, mildest first. A set does not build on the set before it.
const HARSH_STAGES: [&[Stage]; 10] = [
    &[Stage::Strings { max_bytes: 8000 }],
    &[Stage::HitTexts { max_bytes: 400 }],
    &[Stage::HitTexts { max_bytes: 120 }],
    &[Stage::HitTexts { max_bytes: 60 }],
    &[Stage::HitTexts { max_bytes: 30 }],
    &[Stage::HitTexts { max_bytes: 8 }],
    &[Stage::Sample { rows: 200 }, Stage::Strings { max_bytes: 8000 }],
    &[Stage::Sample { rows: 60 }, Stage::Strings { max_bytes: 4000 }],
    &[Stage::Sample { rows: 20 }, Stage::Strings { max_bytes: 1500 }],
    &[Stage::Sample { rows: 6 }, Stage::Strings { max_bytes: 400 }],
];

/// Slims a document that was parsed from `input_bytes` of text.
pub(super) fn slim(mut doc: Doc<'_>, root: Id, input_bytes: usize, goal: Goal) -> Slimmed {
    let no_omissions = Vec::new();
    let mut best = Attempt::new(&doc, root, no_omissions);
    // Every word of a failure may matter, so it is only packed.
    if reports_error(&doc, root) {
        return Slimmed { format: Format::Error, text: Some(best.text), stages: Vec::new() };
    }

    // A reader loses next to nothing by `Markdown` and `Noise`, so they may run on a text that is within the limit.
    if best.text.len() > SMALL_BYTES {
        best = apply_if_shorter(&mut doc, best, Stage::Markdown, goal);
    }
    // Noise, such as avatar links, stays if the text is within the limit and already a quarter of the input or less.
    let small_enough_with_noise = (input_bytes / 4).clamp(SMALL_BYTES, goal.limit.max(SMALL_BYTES));
    if best.text.len() > small_enough_with_noise {
        best = apply_if_shorter(&mut doc, best, Stage::Noise, goal);
    }

    if best.text.len() > goal.limit {
        best = reduce_to_limit(&mut doc, best, goal);
    }
    let stages = best.omissions.iter().map(|omission| omission.stage.name()).collect();
    Slimmed { format: Format::Json, text: Some(best.text), stages }
}

fn reports_error(doc: &Doc<'_>, root: Id) -> bool {
    ERROR_KEYS.iter().filter_map(|key| doc.get(root, key)).any(|value| !doc.is_blank(value))
}

/// Applies a stage, unless its explanation would cost more than the stage saves.
fn apply_if_shorter(doc: &mut Doc<'_>, current: Attempt, stage: Stage, goal: Goal) -> Attempt {
    match current.after(doc, &[stage], goal) {
        Some(attempt) if attempt.text.len() < current.text.len() => attempt,
        _ => current,
    }
}

/// Applies the mildest of the harsh stages that reach the limit.
fn reduce_to_limit(doc: &mut Doc<'_>, current: Attempt, goal: Goal) -> Attempt {
    let mut harshest = None;
    for stages in HARSH_STAGES {
        let Some(attempt) = current.after(doc, stages, goal) else { continue };
        if attempt.text.len() <= goal.limit {
            return attempt;
        }
        harshest = Some(attempt);
    }
    // No set reaches the limit. The harshest is then worth its loss only if it more than halves the text.
    match harshest {
        Some(attempt) if attempt.text.len() * 2 < current.text.len() => attempt,
        _ => current,
    }
}

/// One version of the document, with its packed text.
struct Attempt {
    root: Id,
    text: String,
    omissions: Vec<Omission>,
}

/// A stage that left something out, and the sentence that tells the reader so.
#[derive(Clone)]
struct Omission {
    stage: Stage,
    explanation: String,
}

impl Attempt {
    fn new(doc: &Doc<'_>, root: Id, omissions: Vec<Omission>) -> Self {
        let explanations: Vec<_> = omissions.iter().map(|omission| omission.explanation.as_str()).collect();
        let text = pack(doc, root, &explanations);
        Self { root, text, omissions }
    }

    /// The version that `stages` make of this one, as far as time allows. It is `None` if they change nothing.
    fn after(&self, doc: &mut Doc<'_>, stages: &[Stage], goal: Goal) -> Option<Self> {
        let mut root = self.root;
        let mut omissions = self.omissions.clone();
        for &stage in stages {
            if goal.is_late() {
                break;
            }
            if let Some(reduced) = stage.apply(doc, root) {
                root = reduced.root;
                omissions.push(Omission { stage, explanation: reduced.explanation });
            }
        }
        (root != self.root).then(|| Self::new(doc, root, omissions))
    }
}
