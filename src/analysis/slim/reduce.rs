//! The stages that leave something out of JSON. Each marks the place, and explains its mark.

use std::collections::{BTreeSet, HashMap};

use super::doc::{Doc, Id};
use super::sample::rows_to_keep;
use crate::analysis::adf;

#[derive(Clone, Copy)]
pub(super) enum Stage {
    Markdown,
    Noise,
    /// Strings of more bytes than this.
    Strings(usize),
    /// Arrays of more than twice as many items as this.
    Sample(usize),
}

impl Stage {
    pub(super) fn name(self) -> &'static str {
        match self {
            Self::Markdown => "adf",
            Self::Noise => "noise",
            Self::Strings(_) => "strings",
            Self::Sample(_) => "sample",
        }
    }

    /// The new root, and a sentence for the reader. `None` if the stage finds nothing to do.
    pub(super) fn apply(self, doc: &mut Doc<'_>, root: Id) -> Option<(Id, String)> {
        let mut keys = BTreeSet::new();
        let reduced = rewrite(doc, root, &mut HashMap::new(), &mut |doc, id| match self {
            Self::Markdown => as_markdown(doc, id),
            Self::Noise => without_noise(doc, id, &mut keys),
            Self::Strings(limit) => shortened(doc, id, limit),
            Self::Sample(size) => sampled(doc, id, size),
        });
        let explanation = match self {
            Self::Markdown => "Strings that start with [ADF] are Atlassian documents, shown as Markdown.".to_owned(),
            Self::Noise => format!("… marks a left-out value of: {}.", Vec::from_iter(keys).join(", ")),
            Self::Strings(_) => "Long strings are cut where marked.".to_owned(),
            Self::Sample(_) => {
                "Long lists are sampled where marked, keeping errors and outliers: do not count or search in them."
                    .to_owned()
            }
        };
        (reduced != root).then_some((reduced, explanation))
    }
}

/// Replaces each node by what `change` makes of it, parents first.
fn rewrite<'a>(
    doc: &mut Doc<'a>,
    id: Id,
    done: &mut HashMap<Id, Id>,
    change: &mut impl FnMut(&mut Doc<'a>, Id) -> Option<Id>,
) -> Id {
    // No stage has anything to gain from so little.
    if doc.size(id) < 24 {
        return id;
    } else if let Some(known) = done.get(&id) {
        return *known;
    }
    let own = change(doc, id).unwrap_or(id);
    let children: Vec<_> =
        doc.children(own).to_vec().into_iter().map(|child| rewrite(doc, child, done, change)).collect();
    let result = if children == doc.children(own) { own } else { doc.with_children(own, children) };
    done.insert(id, result);
    result
}

fn as_markdown(doc: &mut Doc<'_>, id: Id) -> Option<Id> {
    doc.get(id, "type").filter(|kind| doc.spelling(*kind) == Some("doc") && doc.children(id).len() <= 3)?;
    let document = serde_json::from_str(&doc.minified(id)).ok().filter(adf::is_document)?;
    Some(doc.add_string(&format!("[ADF] {}", adf::to_markdown(&document))))
}

fn without_noise(doc: &mut Doc<'_>, id: Id, keys: &mut BTreeSet<String>) -> Option<Id> {
    let is_noise = |key: &str, value: Id| {
        let address = doc.spelling(value).filter(|text| text.starts_with("http"));
        match key {
            "avatarUrls" | "_expandable" => !doc.is_blank(value),
            "expand" => doc.spelling(value).is_some_and(|text| text.contains(',') && !text.contains(' ')),
            "self" | "avatarUrl" | "avatar_url" | "iconUrl" | "icon_url" => address.is_some(),
            // GitHub's links to related resources. A link to the next page is no noise.
            _ => {
                key.ends_with("_url")
                    && !key.contains("next")
                    && address.is_some_and(|text| text.starts_with("https://api.github.com/"))
            }
        }
    };
    let noisy: Vec<_> = doc
        .members(id)
        .enumerate()
        .filter(|(_, (key, value))| is_noise(key, *value))
        .map(|(at, (key, _))| (at, key.to_owned()))
        .collect();
    noisy.first()?;
    let (mut values, mark) = (doc.children(id).to_vec(), doc.add_string("…"));
    for (at, key) in noisy {
        values[at] = mark;
        keys.insert(key);
    }
    Some(doc.with_children(id, values))
}

fn shortened(doc: &mut Doc<'_>, id: Id, limit: usize) -> Option<Id> {
    let text = (doc.token(id).len() > limit).then(|| doc.string(id))??;
    Some(doc.add_string(&super::cut(&text, limit)))
}

fn sampled(doc: &mut Doc<'_>, id: Id, size: usize) -> Option<Id> {
    let rows = (doc.is_array(id) && doc.children(id).len() > 2 * size).then(|| doc.children(id).to_vec())?;
    let (kept, mut items, mut at) = (rows_to_keep(doc, &rows, size), Vec::new(), 0);
    for run in kept.chunk_by(|a, b| a == b) {
        let (own, mark) = (&rows[at..at + run.len()], format!("[items {} to {} omitted]", at, at + run.len() - 1));
        if run[0] || own.iter().map(|row| doc.size(*row)).sum::<usize>() <= mark.len() {
            items.extend(own);
        } else {
            items.push(doc.add_string(&mark));
        }
        at += run.len();
    }
    Some(doc.with_children(id, items))
}
