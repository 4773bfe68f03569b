//! Keeps the relative paths in a component's text leading to the same files when the component moves to another folder.

use std::borrow::Cow;

use memchr::memmem;

use super::output::Output;
use super::renaming::{Edit, apply_edits};
use crate::generator::tree::{self, RelPath, Tree};

/// What stands before the target of a Markdown link, or of a link's definition.
const LINK_OPENINGS: [&str; 2] = ["](", "]: "];
const CODE_FENCE: &str = "```";
/// No path is longer than this, which keeps the search linear in a text that is one endless word.
const MAX_PATH_CHARACTERS: usize = 512;

impl Output<'_> {
    /// Rewrites the `text` of the component in the file `source` for its new `folder`.
    pub(super) fn with_links_from<'t>(&self, folder: &RelPath, text: &'t str, source: &RelPath) -> Cow<'t, str> {
        Move { source, new_folder: folder, files: &self.plugin.files }.relinked(text)
    }
}

/// A file that moves to another folder.
pub(crate) struct Move<'a> {
    pub(crate) source: &'a RelPath,
    pub(crate) new_folder: &'a RelPath,
    /// Only a path that leads to one of these files, or to a folder of them, changes.
    pub(crate) files: &'a Tree,
}

impl Move<'_> {
    /// A code block is left alone, since its commands run in the user's project.
    pub(crate) fn relinked<'t>(&self, text: &'t str) -> Cow<'t, str> {
        if self.source.parent() == *self.new_folder {
            return text.into();
        }
        let mut edits = Vec::new();
        let mut offset = 0;
        for (index, part) in text.split(CODE_FENCE).enumerate() {
            let is_outside_code = index % 2 == 0;
            if is_outside_code {
                edits.extend(path_starts(part).filter_map(|start| self.relink(text, offset + start)));
            }
            offset += part.len() + CODE_FENCE.len();
        }
        apply_edits(text, edits)
    }

    /// The edit for the path at `start` in the text, if it needs one. Only the path's leading `../` steps change.
    fn relink(&self, text: &str, start: usize) -> Option<Edit> {
        let written = path_at(text, start);
        let old_folder = self.source.parent();
        let target = old_folder.resolve(&written.replace("%20", " "))?;
        let leads_into_plugin = !written.is_empty() && !target.is_root() && tree::exists(self.files, &target);
        if !leads_into_plugin || is_copied_along(self.source, &target) {
            return None;
        }
        let steps_up = &written[..written.len() - without_leading_steps(written).len()];
        let base = old_folder.resolve(steps_up)?;
        if self.new_folder.resolve(steps_up).as_ref() == Some(&base) {
            return None;
        }
        Some(Edit { range: start..start + steps_up.len(), replacement: format!("{}/", self.new_folder.path_to(&base)) })
    }
}

/// Whether `target` is one of the files that a skill takes with it when it moves. Another skill is not.
fn is_copied_along(source: &RelPath, target: &RelPath) -> bool {
    let is_other_skill = target.name() == "SKILL.md" && target != source;
    source.name() == "SKILL.md" && target.is_within(source.parent().as_str()) && !is_other_skill
}

/// The offsets at which a link's target starts, or a word that opens with `../`.
fn path_starts(text: &str) -> impl Iterator<Item = usize> {
    let mut starts: Vec<usize> = memmem::find_iter(text.as_bytes(), "../").collect();
    starts.retain(|start| !text[..*start].ends_with(|c: char| c.is_alphanumeric() || "./_-}".contains(c)));
    for opening in LINK_OPENINGS {
        for at in memmem::find_iter(text.as_bytes(), opening) {
            let start = at + opening.len();
            starts.push(if text[start..].starts_with('<') { start + 1 } else { start });
        }
    }
    starts.sort_unstable();
    starts.dedup();
    starts.into_iter()
}

/// The path at `start`, without any `#anchor` or placeholder. In angle brackets, a path may hold spaces.
fn path_at(text: &str, start: usize) -> &str {
    let may_have_spaces = text[..start].ends_with('<');
    let rest = &text[start..];
    let mut end = 0;
    for c in rest.chars().take(MAX_PATH_CHARACTERS) {
        if !(c.is_alphanumeric() || "-_./@%+".contains(c) || (c == ' ' && may_have_spaces)) {
            break;
        }
        end += c.len_utf8();
    }
    // A dot at the end closes the sentence.
    rest[..end].trim_end_matches('.')
}

fn without_leading_steps(mut path: &str) -> &str {
    while let Some(rest) = path.strip_prefix("../").or_else(|| path.strip_prefix("./")) {
        path = rest;
    }
    path
}
