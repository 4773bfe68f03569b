//! The frontmatter of a lesson, which is a Markdown file about something that a project has learned.

use std::collections::BTreeMap;

use crate::analysis::frontmatter::Frontmatter;
use crate::base::dotenv::as_flag;

/// Lessons by their id, which is the file's name without `.md`.
pub(super) type Lessons = BTreeMap<String, Lesson>;

/// What one lesson says about itself.
pub(super) struct Lesson {
    frontmatter: Frontmatter,
    /// The first paragraph of its text.
    pub(super) gist: String,
}

impl Lesson {
    /// Reads a lesson's file. A file without frontmatter is a lesson with no keys.
    pub(super) fn parse(text: &str) -> Result<Self, String> {
        let (frontmatter, body) = Frontmatter::split(text)?;
        let lines = body.lines().map(str::trim).skip_while(|line| line.is_empty() || line.starts_with('#'));
        let gist = lines.take_while(|line| !line.is_empty()).collect::<Vec<_>>().join(" ");
        Ok(Self { frontmatter, gist })
    }

    /// The values of `key`. A link may be written `supersedes: old.md` for the id `old`, so every value loses a final
    /// `.md`.
    pub(super) fn values(&self, key: &str) -> impl Iterator<Item = &str> {
        self.frontmatter.values(key).iter().map(|value| value.trim_end_matches(".md"))
    }

    pub(super) fn title(&self) -> Option<&str> {
        self.frontmatter.first("title")
    }

    /// Whether `id` is among the values of `key`.
    pub(super) fn links_to(&self, key: &str, id: &str) -> bool {
        self.values(key).any(|target| target == id)
    }

    /// Whether the lesson asks to be listed under "Top Rules" in the index.
    pub(super) fn is_top_rule(&self) -> bool {
        self.values("top_rule").any(|value| as_flag(value) == Some(true))
    }
}

/// The ids of the lessons that supersede the lesson `id`.
pub(super) fn successors<'a>(lessons: &'a Lessons, id: &str) -> Vec<&'a str> {
    let newer = lessons.iter().filter(|(_, lesson)| lesson.links_to("supersedes", id));
    newer.map(|(newer_id, _)| newer_id.as_str()).collect()
}
