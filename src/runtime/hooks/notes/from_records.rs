//! The notes that a project's own files make: its overrides of skills, its lessons and its decisions.

use std::path::Path;

use super::moment::Moment;
use super::note::{Note, Trigger};
use crate::base::paths::{relative_text, relative_within};
use crate::base::text::{cut_to, on_one_line};
use crate::project::decisions;
use crate::project::lessons::LessonFolder;
use crate::project::overrides::Override;

const MAX_OVERRIDE_CHARACTERS: usize = 5000;
const MAX_TITLE_CHARACTERS: usize = 100;
const MAX_GIST_CHARACTERS: usize = 300;
/// Only the latest decisions are named.
const MAX_DECISIONS: usize = 20;

pub(super) fn overrides(checkout_root: &Path, moment: &Moment<'_>) -> Vec<Note<'static>> {
    let mut notes = Vec::new();
    for spelled in moment.skills() {
        let Some(found) = plain_names(spelled).find_map(|name| Override::read(checkout_root, name)) else { continue };
        let text = match found {
            Ok(Override { path, replaces, text }) => {
                let effect = if replaces {
                    "in place of the skill's own text"
                } else {
                    "as well; where the two differ, it wins"
                };
                let shown = cut_to(&text, MAX_OVERRIDE_CHARACTERS);
                let rest = if shown == text { "" } else { "\nRead the rest in that file." };
                format!("This project overrides that skill in {path}. Follow this {effect}:\n{shown}{rest}")
            }
            Err(problem) => format!("Tell the user: {problem}"),
        };
        notes.push(Note::new(text, Trigger::Skill(spelled.clone())));
    }
    notes
}

/// The names that a skill may have without its plugin's, longest first. Hosts put `plugin:` or `plugin-` before it.
fn plain_names(spelled: &str) -> impl Iterator<Item = &str> {
    let after_colon = spelled.rsplit(':').next().unwrap_or(spelled);
    let may_have_prefix = if spelled.contains(':') { "" } else { spelled };
    let after_hyphens = may_have_prefix.match_indices('-').map(move |(hyphen, _)| &may_have_prefix[hyphen + 1..]);
    [after_colon].into_iter().chain(after_hyphens)
}

pub(super) fn lessons(checkout_root: &Path, project: &Path) -> Vec<Note<'static>> {
    let path = LessonFolder::default_path(project);
    if !path.is_dir() || relative_within(checkout_root, &path).is_none() {
        return Vec::new();
    }
    let Some(folder) = relative_text(&path, checkout_root) else { return Vec::new() };
    let Ok(lessons) = LessonFolder::read(path) else { return Vec::new() };
    let notes = lessons.current().into_iter().map(|lesson| {
        let title = on_one_line(lesson.title, MAX_TITLE_CHARACTERS);
        let gist = on_one_line(lesson.gist, MAX_GIST_CHARACTERS);
        let text = format!("A lesson of this project, in {folder}/{}.md: {title}. {gist}", lesson.id);
        Note::new(text, if lesson.is_top_rule { Trigger::Start } else { Trigger::Topic(lesson.topics) })
    });
    notes.collect()
}

pub(super) fn accepted_decisions(checkout_root: &Path) -> Option<Note<'static>> {
    let mut accepted = decisions::read_all(checkout_root);
    accepted.retain(|decision| decision.status == "accepted");
    let latest = accepted.get(accepted.len().saturating_sub(MAX_DECISIONS)..).filter(|latest| !latest.is_empty())?;
    let folder = decisions::folder(checkout_root);
    let mut text = format!("These decisions in {folder} are settled. Read the record before you propose otherwise:");
    for decision in latest {
        text += &format!("\n- {}: {}", decision.number, on_one_line(&decision.title, MAX_TITLE_CHARACTERS));
    }
    Some(Note::new(text, Trigger::Start))
}
