//! The last resort for JSON that no stage brings within a limit: only its upper levels are shown.

use super::doc::{Doc, Id, MAX_DEPTH};
use super::pack::pack;
use super::payload::Payload;
use super::reduce::Stage;
use crate::base::words::count;

const EXPLANATION: &str = "Deeper levels are left out where marked; `fnd-hook slim FILE --jq PATH` prints one.";
const FIRST_STAGES: [Stage; 2] = [Stage::Sample { rows: 6 }, Stage::Strings { max_bytes: 400 }];
/// A value of this size or less is no longer than its mark would be.
const MAX_UNMARKED_BYTES: usize = 40;

/// As many levels of the JSON in `text` as fit in `limit` bytes, still as JSON. It is `None` for any other text.
pub(crate) fn outline(text: &str, limit: usize) -> Option<String> {
    let body = Payload::of(text).body;
    let (mut doc, mut root) = Doc::parse(&body, MAX_DEPTH)?;
    let mut explanations = vec![EXPLANATION.to_owned()];
    for stage in FIRST_STAGES {
        if let Some(reduced) = stage.apply(&mut doc, root) {
            root = reduced.root;
            explanations.push(reduced.explanation);
        }
    }
    let explanations: Vec<_> = explanations.iter().map(String::as_str).collect();
    let mut deepest_that_fits = None;
    for levels in 0..=doc.depth(root) {
        let upper_part = upper_levels(&mut doc, root, levels);
        let packed = pack(&doc, upper_part, &explanations);
        if packed.len() > limit {
            break;
        }
        deepest_that_fits = Some(packed);
    }
    deepest_that_fits
}

fn upper_levels(doc: &mut Doc<'_>, id: Id, levels: usize) -> Id {
    if doc.is_scalar(id) || doc.size(id) <= MAX_UNMARKED_BYTES {
        return id;
    }
    let children = doc.children(id).to_vec();
    if levels == 0 {
        let noun = if doc.is_array(id) { "item" } else { "key" };
        return doc.add_string(&format!("[{} omitted]", count(children.len(), noun)));
    }
    let shortened = children.into_iter().map(|child| upper_levels(doc, child, levels - 1)).collect();
    doc.with_children(id, shortened)
}
