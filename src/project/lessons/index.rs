//! Writes `_index.md`, the table of contents of a folder of lessons. What people wrote around its marked block stays.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::path::Path;

use anyhow::{Context, Result, anyhow};

use super::lesson::{Lessons, successors};
use crate::base::marked_block::MarkedBlock;
use crate::project::checkout;

const FILE: &str = "_index.md";
const BLOCK: MarkedBlock = MarkedBlock("fnd-hook lessons");
const MAX_RECENT_LESSONS: usize = 10;

/// Writes the index of `lessons` into `folder`.
pub(super) fn write(folder: &Path, lessons: &Lessons) -> Result<()> {
    let path = folder.join(FILE);
    let exists = path.symlink_metadata().is_ok();
    let old = if exists {
        checkout::read(folder, &path).map_err(|cause| anyhow!("{FILE}: {cause}"))?
    } else {
        "# Lessons\n".to_owned()
    };
    let new = BLOCK.put_in(&old, &render(lessons)).context(FILE)?;
    std::fs::write(&path, new).with_context(|| format!("cannot write {}", path.display()))
}

fn render(lessons: &Lessons) -> String {
    let ids = lessons.keys().map(String::as_str);
    let (current, superseded): (Vec<_>, Vec<_>) = ids.partition(|id| successors(lessons, id).is_empty());
    let sections = [
        section("Top Rules", &top_rules(lessons, &current)),
        section("By Topic", &by_topic(lessons, &current)),
        section("Recently Added", &recently_added(lessons, &current)),
        section("Superseded", &with_successors(lessons, &superseded)),
    ];
    sections.concat()
}

fn section(title: &str, body: &str) -> String {
    let body = if body.is_empty() { "None.\n" } else { body };
    format!("\n## {title}\n\n{body}")
}

fn top_rules(lessons: &Lessons, ids: &[&str]) -> String {
    let top_rules: Vec<_> = ids.iter().copied().filter(|id| lessons[*id].is_top_rule()).collect();
    list(lessons, &top_rules)
}

fn by_topic(lessons: &Lessons, ids: &[&str]) -> String {
    let mut topics: BTreeMap<&str, Vec<&str>> = BTreeMap::new();
    for &id in ids {
        for topic in lessons[id].values("applies_to") {
            topics.entry(topic).or_default().push(id);
        }
    }
    let subsections = topics.iter().map(|(topic, ids)| format!("### {topic}\n\n{}", list(lessons, ids)));
    subsections.collect::<Vec<_>>().join("\n")
}

fn recently_added(lessons: &Lessons, ids: &[&str]) -> String {
    let mut newest_first = ids.to_vec();
    newest_first.sort_by_key(|&id| Reverse((date(lessons, id), id)));
    newest_first.truncate(MAX_RECENT_LESSONS);
    list(lessons, &newest_first)
}

/// The date by which a lesson is sorted. File names usually start with a date, so a lesson without one sorts by its id.
fn date<'a>(lessons: &'a Lessons, id: &'a str) -> &'a str {
    let lesson = &lessons[id];
    lesson.values("created").chain(lesson.values("date")).next().unwrap_or(id)
}

/// A Markdown list of links to superseded lessons, each with the lessons that took its place.
fn with_successors(lessons: &Lessons, ids: &[&str]) -> String {
    ids.iter().map(|id| format!("- {}, by {}\n", link(lessons, id), successors(lessons, id).join(", "))).collect()
}

/// A Markdown list of links to lessons.
fn list(lessons: &Lessons, ids: &[&str]) -> String {
    ids.iter().map(|id| format!("- {}\n", link(lessons, id))).collect()
}

fn link(lessons: &Lessons, id: &str) -> String {
    let escaped = lessons[id].title().unwrap_or(id).replace('\n', " ").replace('[', "\\[").replace(']', "\\]");
    format!("[{escaped}](<{id}.md>)")
}
