//! Checks the typed links between a project's lessons, and writes their index.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use anyhow::{Context, Result, anyhow, ensure};

use super::checkout;

pub(crate) const FOLDER: &str = "tasks/lessons";
const INDEX: &str = "_index.md";
const MARKS: [&str; 2] = ["<!-- fnd-hook lessons: start -->", "<!-- fnd-hook lessons: end -->"];
const RECENT: usize = 10;

/// Each frontmatter key with its values. A scalar is a list of one.
#[derive(Default)]
pub(crate) struct Lesson(BTreeMap<String, Vec<String>>);

/// By file name, without `.md`.
pub(crate) type Lessons = BTreeMap<String, Lesson>;

impl Lesson {
    /// Reads flat keys, scalars and lists, which is all that a lesson has. The runtime has no YAML library.
    fn parse(text: &str) -> Result<Self, String> {
        let mut lines = text.lines().map(str::trim_end).zip(1..);
        let (mut lesson, mut last) = (Self::default(), String::new());
        if lines.next().is_none_or(|(first, _)| first != "---") {
            return Ok(lesson);
        }
        let plain = |value: &str| value.trim().trim_matches(['"', '\'']).to_owned();
        for (line, number) in lines {
            let bare = if line.contains(['"', '\'']) && !line.contains(']') {
                line
            } else {
                line.split(" #").next().unwrap_or(line).trim_end()
            };
            match (bare.trim_start().strip_prefix("- "), bare.split_once(':')) {
                _ if line == "---" => return Ok(lesson),
                _ if bare.is_empty() || bare.starts_with('#') => {}
                (Some(item), _) if !last.is_empty() => lesson.0.entry(last.clone()).or_default().push(plain(item)),
                (_, Some((key, value)))
                    if !key.starts_with([' ', '\t']) && value.trim().starts_with('[') == value.ends_with(']') =>
                {
                    let list = value.trim().strip_prefix('[').and_then(|list| list.strip_suffix(']'));
                    let values = list.map_or(vec![value], |list| list.split(',').collect());
                    key.trim().clone_into(&mut last);
                    lesson.0.insert(
                        last.clone(),
                        values.into_iter().map(plain).filter(|value| !value.is_empty()).collect(),
                    );
                }
                _ => return Err(format!("line {number} is not `key: value` or `key: [a, b]`")),
            }
        }
        Err("the frontmatter has no closing `---`".to_owned())
    }

    fn list(&self, key: &str) -> impl Iterator<Item = &str> {
        self.0.get(key).into_iter().flatten().map(|value| value.trim_end_matches(".md"))
    }

    fn is_top_rule(&self) -> bool {
        self.list("top_rule").any(|value| crate::base::dotenv::as_flag(value) == Some(true))
    }
}

pub(crate) fn read(folder: &Path) -> Result<(Lessons, Vec<String>)> {
    let (mut lessons, mut warnings) = (Lessons::new(), Vec::new());
    for entry in folder.read_dir().with_context(|| format!("cannot read {}", folder.display()))? {
        let name = entry?.file_name().to_string_lossy().into_owned();
        let Some(id) = name.strip_suffix(".md").filter(|id| !id.starts_with(['_', '.']) && *id != "README") else {
            continue;
        };
        match checkout::read(folder, &folder.join(&name)).and_then(|text| Lesson::parse(&text)) {
            Ok(lesson) => drop(lessons.insert(id.to_owned(), lesson)),
            Err(cause) => warnings.push(format!("unreadable: {name}: {cause}")),
        }
    }
    warnings.sort();
    Ok((lessons, warnings))
}

fn successors<'a>(lessons: &'a Lessons, id: &str) -> Vec<&'a str> {
    lessons
        .iter()
        .filter(|(_, other)| other.list("supersedes").any(|old| old == id))
        .map(|(id, _)| id.as_str())
        .collect()
}

pub(crate) fn check_links(lessons: &Lessons) -> Vec<String> {
    let mut warnings = Vec::new();
    let targets = |id: &str, link: &'static str| lessons.get(id).into_iter().flat_map(move |lesson| lesson.list(link));
    for (id, lesson) in lessons {
        for link in ["supersedes", "contradicts"] {
            let missing = lesson.list(link).filter(|target| !lessons.contains_key(*target));
            warnings.extend(missing.map(|target| format!("{link}-target-missing: {id} names {target}")));
        }
        let (mut reached, mut pending) = (BTreeSet::new(), vec![id.as_str()]);
        while let Some(next) = pending.pop() {
            pending.extend(targets(next, "supersedes").filter(|target| reached.insert(*target)));
        }
        warnings
            .extend(reached.contains(id.as_str()).then(|| format!("supersedes-cycle: {id} comes to supersede itself")));
        let mutual = lesson
            .list("contradicts")
            .filter(|other| id.as_str() <= *other && targets(other, "contradicts").any(|back| back == id));
        warnings.extend(mutual.map(|other| format!("contradicts-loop: {id} and {other} contradict each other")));
        let newer = successors(lessons, id).into_iter().filter(|_| lesson.is_top_rule());
        warnings.extend(newer.map(|newer| format!("top-rule-but-superseded: {id}, by {newer}")));
    }
    warnings
}

fn index(lessons: &Lessons) -> String {
    let link = |id: &str| {
        format!(
            "- [{}](<{id}.md>)",
            lessons[id].list("title").next().unwrap_or(id).replace('[', "\\[").replace(']', "\\]")
        )
    };
    let lines = |ids: &[&str]| ids.iter().map(|id| link(id) + "\n").collect::<String>();
    let (mut current, old): (Vec<_>, Vec<_>) =
        lessons.keys().map(String::as_str).partition(|id| successors(lessons, id).is_empty());
    let top: Vec<_> = current.iter().copied().filter(|id| lessons[*id].is_top_rule()).collect();
    let mut topics: BTreeMap<&str, Vec<&str>> = BTreeMap::new();
    current
        .iter()
        .for_each(|id| lessons[*id].list("applies_to").for_each(|topic| topics.entry(topic).or_default().push(id)));
    // File names usually start with their date.
    current.sort_by_key(|id| {
        std::cmp::Reverse((lessons[*id].list("created").chain(lessons[*id].list("date")).next().unwrap_or(id), *id))
    });
    current.truncate(RECENT);
    let sections = [
        ("Top Rules", lines(&top)),
        (
            "By Topic",
            topics.iter().map(|(topic, ids)| format!("### {topic}\n\n{}", lines(ids))).collect::<Vec<_>>().join("\n"),
        ),
        ("Recently Added", lines(&current)),
        (
            "Superseded",
            old.iter().map(|id| format!("{}, by {}\n", link(id), successors(lessons, id).join(", "))).collect(),
        ),
    ];
    sections
        .map(|(title, body)| format!("\n## {title}\n\n{}", if body.is_empty() { "None.\n" } else { &body }))
        .concat()
}

/// What people wrote around the marks stays.
pub(crate) fn write_index(folder: &Path, lessons: &Lessons) -> Result<()> {
    let (path, [start, end]) = (folder.join(INDEX), MARKS);
    let exists = path.symlink_metadata().is_ok();
    let old = if exists {
        checkout::read(folder, &path).map_err(|cause| anyhow!("{INDEX}: {cause}"))?
    } else {
        "# Lessons\n".to_owned()
    };
    let (before, after) = match old.split_once(start).map(|(before, rest)| (before, rest.split_once(end))) {
        Some((before, Some((_, after)))) => (before.to_owned(), after),
        found => {
            ensure!(found.is_none(), "{INDEX} has `{start}` and no `{end}` after it");
            (old.clone() + "\n", "\n")
        }
    };
    let section =
        format!("{start}\n{}\n{end}", index(lessons)).replace('\n', if old.contains("\r\n") { "\r\n" } else { "\n" });
    std::fs::write(&path, before + &section + after).with_context(|| format!("cannot write {}", path.display()))
}
