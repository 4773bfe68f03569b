//! A lesson is a Markdown file about something that a project has learned. Its frontmatter may say that it supersedes
//! or contradicts other lessons.
//!
//! [`LessonFolder`] reads a folder of lessons. `lesson` parses one file, `links` checks the links between lessons, and
//! `index` writes their table of contents.

mod index;
mod lesson;
mod links;

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use self::lesson::{Lesson, Lessons, successors};
use super::{checkout, decisions};

/// Where a project keeps its lessons, from its root.
pub(crate) const DEFAULT_FOLDER: &str = "tasks/lessons";

/// The lessons of one folder.
pub(crate) struct LessonFolder {
    path: PathBuf,
    lessons: Lessons,
    /// A warning for each file that could not be read.
    unreadable: Vec<String>,
}

/// What a lesson has to tell a session.
pub(crate) struct Advice<'a> {
    pub(crate) id: &'a str,
    pub(crate) title: &'a str,
    pub(crate) gist: &'a str,
    pub(crate) topics: Vec<String>,
    pub(crate) is_top_rule: bool,
}

impl LessonFolder {
    /// Where the project around `folder` keeps its lessons.
    pub(crate) fn default_path(folder: &Path) -> PathBuf {
        checkout::nearest_with(folder, DEFAULT_FOLDER).unwrap_or(folder).join(DEFAULT_FOLDER)
    }

    pub(crate) fn read(path: PathBuf) -> Result<Self> {
        let mut lessons = Lessons::new();
        let mut unreadable = Vec::new();
        for entry in path.read_dir().with_context(|| format!("cannot read {}", path.display()))? {
            let name = entry?.file_name().to_string_lossy().into_owned();
            let Some(id) = lesson_id(&name) else { continue };
            match checkout::read(&path, &path.join(&name)).and_then(|text| Lesson::parse(&text)) {
                Ok(lesson) => {
                    lessons.insert(id.to_owned(), lesson);
                }
                Err(cause) => unreadable.push(format!("unreadable: {name}: {cause}")),
            }
        }
        unreadable.sort();
        Ok(Self { path, lessons, unreadable })
    }

    /// How many lessons could be read.
    pub(crate) fn count(&self) -> usize {
        self.lessons.len()
    }

    pub(crate) fn has_unreadable_files(&self) -> bool {
        !self.unreadable.is_empty()
    }

    /// A line for each file that could not be read, and then for each link that is wrong.
    pub(crate) fn warnings(&self) -> Vec<String> {
        let mut warnings = self.unreadable.clone();
        warnings.extend(links::check(&self.lessons));
        let decisions = decisions::read_all(checkout::root_of(&self.path));
        warnings.extend(links::check_decisions(&self.lessons, &decisions));
        warnings
    }

    /// The lessons that no other has superseded.
    pub(crate) fn current(&self) -> Vec<Advice<'_>> {
        let current = self.lessons.iter().filter(|(id, _)| successors(&self.lessons, id).is_empty());
        let advice = current.map(|(id, lesson)| Advice {
            id,
            title: lesson.title().unwrap_or(id),
            gist: &lesson.gist,
            topics: lesson.values("applies_to").map(str::to_owned).collect(),
            is_top_rule: lesson.is_top_rule(),
        });
        advice.collect()
    }

    /// Brings the folder's index up to date.
    pub(crate) fn write_index(&self) -> Result<()> {
        index::write(&self.path, &self.lessons)
    }
}

/// Gives the id `a` for `a.md`, and `None` for a file that is no lesson, such as `_index.md`.
fn lesson_id(file_name: &str) -> Option<&str> {
    let id = file_name.strip_suffix(".md")?;
    if id.starts_with(['_', '.']) || id == "README" { None } else { Some(id) }
}
