//! The stages: passes that leave something out of JSON. Each leaves a mark such as `…`, and explains it to the reader.

use std::collections::{BTreeSet, HashMap};

use super::cut::cut;
use super::doc::{Doc, Id};
use super::sample::rows_to_keep;
use super::search_hits;
use crate::analysis::adf;

/// No stage has anything to gain from a smaller value.
const MIN_REDUCED_BYTES: usize = 24;
/// An Atlassian document has `type`, `version` and `content`. Any further key would be lost in Markdown.
const MAX_ADF_KEYS: usize = 3;

/// One way to leave something out.
#[derive(Clone, Copy)]
pub(super) enum Stage {
    /// Shows Atlassian documents as Markdown.
    Markdown,
    /// Leaves out avatars, icons and links to the API itself.
    Noise,
    /// Cuts the middle out of longer strings.
    Strings { max_bytes: usize },
    /// Keeps the start of each text in a list of search hits.
    HitTexts { max_bytes: usize },
    /// Keeps about `rows` items, besides errors and outliers, of each array that has more than twice as many.
    Sample { rows: usize },
}

/// What a stage made of a document.
pub(super) struct Reduced {
    pub(super) root: Id,
    /// A sentence that tells the reader what the stage's marks mean.
    pub(super) explanation: String,
}

impl Stage {
    /// The stage's name in the savings log.
    pub(super) fn name(self) -> &'static str {
        match self {
            Self::Markdown => "adf",
            Self::Noise => "noise",
            Self::Strings { .. } | Self::HitTexts { .. } => "strings",
            Self::Sample { .. } => "sample",
        }
    }

    /// Applies the stage to every value below `root`. It gives `None` if the stage finds nothing to do.
    pub(super) fn apply(self, doc: &mut Doc<'_>, root: Id) -> Option<Reduced> {
        let mut reducer = Reducer { stage: self, done: HashMap::new(), noise_keys: BTreeSet::new() };
        let reduced = reducer.reduce(doc, root);
        (reduced != root).then(|| Reduced { root: reduced, explanation: reducer.explanation() })
    }
}

/// One stage's walk through a document.
struct Reducer {
    stage: Stage,
    /// What became of each node that has been visited.
    done: HashMap<Id, Id>,
    /// The keys whose values were left out as noise.
    noise_keys: BTreeSet<String>,
}

impl Reducer {
    /// Reduces a node, and then the children that remain in it.
    fn reduce(&mut self, doc: &mut Doc<'_>, id: Id) -> Id {
        if doc.size(id) < MIN_REDUCED_BYTES {
            return id;
        }
        if let Some(&known) = self.done.get(&id) {
            return known;
        }
        let mut reduced = self.reduce_node(doc, id).unwrap_or(id);
        let mut children = doc.children(reduced).to_vec();
        for child in &mut children {
            *child = self.reduce(doc, *child);
        }
        if children != doc.children(reduced) {
            reduced = doc.with_children(reduced, children);
        }
        self.done.insert(id, reduced);
        reduced
    }

    /// Gives the node that takes the place of `id`, or `None` if the stage does not apply to it.
    fn reduce_node(&mut self, doc: &mut Doc<'_>, id: Id) -> Option<Id> {
        match self.stage {
            Stage::Markdown => as_markdown(doc, id),
            Stage::Noise => without_noise(doc, id, &mut self.noise_keys),
            Stage::Strings { max_bytes } => cut_string(doc, id, max_bytes),
            Stage::HitTexts { max_bytes } => search_hits::shorten_texts(doc, id, max_bytes),
            Stage::Sample { rows } => sample_array(doc, id, rows),
        }
    }

    fn explanation(self) -> String {
        match self.stage {
            Stage::Markdown => "Strings that start with [ADF] are Atlassian documents, shown as Markdown.".to_owned(),
            Stage::Noise => format!("… marks a left-out value of: {}.", Vec::from_iter(self.noise_keys).join(", ")),
            Stage::Strings { .. } => "Long strings are cut where marked.".to_owned(),
            Stage::HitTexts { .. } => "Every hit is here; a text that ends in … is cut.".to_owned(),
            Stage::Sample { .. } => {
                "Long lists are sampled where marked, keeping errors and outliers: do not count or search in them."
                    .to_owned()
            }
        }
    }
}

/// Makes a string of Markdown from a node that is an Atlassian document.
fn as_markdown(doc: &mut Doc<'_>, id: Id) -> Option<Id> {
    let node_type = doc.string_content(doc.get(id, "type")?)?;
    if node_type != "doc" || doc.children(id).len() > MAX_ADF_KEYS {
        return None;
    }
    let document = serde_json::from_str(&doc.minified(id)).ok().filter(adf::is_versioned_document)?;
    Some(doc.add_string(&format!("[ADF] {}", adf::to_markdown(&document))))
}

/// Puts `…` in place of an object's noise, and adds the keys of those values to `noise_keys`.
fn without_noise(doc: &mut Doc<'_>, id: Id, noise_keys: &mut BTreeSet<String>) -> Option<Id> {
    let mut positions = Vec::new();
    for (position, (key, value)) in doc.members(id).enumerate() {
        if is_noise(doc, key, value) {
            positions.push(position);
            noise_keys.insert(key.to_owned());
        }
    }
    if positions.is_empty() {
        return None;
    }
    let mark = doc.add_string("…");
    let mut values = doc.children(id).to_vec();
    for position in positions {
        values[position] = mark;
    }
    Some(doc.with_children(id, values))
}

/// Whether a member is one that Atlassian's or GitHub's API adds for programs, and that tells a reader nothing.
fn is_noise(doc: &Doc<'_>, key: &str, value: Id) -> bool {
    let text = doc.string_content(value).unwrap_or("");
    match key {
        "avatarUrls" | "_expandable" => !doc.is_blank(value),
        "expand" => text.contains(',') && !text.contains(' '),
        "self" | "avatarUrl" | "avatar_url" | "iconUrl" | "icon_url" => text.starts_with("http"),
        // GitHub's links to related resources. A link to the next page is no noise.
        _ => key.ends_with("_url") && !key.contains("next") && text.starts_with("https://api.github.com/"),
    }
}

fn cut_string(doc: &mut Doc<'_>, id: Id, max_bytes: usize) -> Option<Id> {
    if doc.token(id).len() <= max_bytes {
        return None;
    }
    let text = doc.string(id)?;
    Some(doc.add_string(&cut(&text, max_bytes)))
}

/// Puts a mark in place of each run of rows that the sample leaves out, unless the run is no longer than its mark.
fn sample_array(doc: &mut Doc<'_>, id: Id, sample_size: usize) -> Option<Id> {
    if !doc.is_array(id) || doc.children(id).len() <= 2 * sample_size {
        return None;
    }
    let rows = doc.children(id).to_vec();
    let is_kept = rows_to_keep(doc, &rows, sample_size);
    let mut items = Vec::new();
    let mut start = 0;
    for run in is_kept.chunk_by(|a, b| a == b) {
        let end = start + run.len();
        let run_rows = &rows[start..end];
        let run_bytes: usize = run_rows.iter().map(|row| doc.size(*row)).sum();
        let mark = format!("[items {start} to {} omitted]", end - 1);
        if is_kept[start] || run_bytes <= mark.len() {
            items.extend(run_rows);
        } else {
            items.push(doc.add_string(&mark));
        }
        start = end;
    }
    Some(doc.with_children(id, items))
}
