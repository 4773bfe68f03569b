//! Puts the skills, or the changes to them, into a list that fits a hook's reply.

use std::collections::BTreeMap;

use crate::base::text::on_one_line;
use crate::protocol::event::Phase;
use crate::protocol::policy::Skill;
use crate::runtime::call::Call;

const MAX_NAME_CHARACTERS: usize = 128;
const MAX_DESCRIPTION_CHARACTERS: usize = 400;
/// The room that `whole_list` keeps for its opening and closing sentences.
const RESERVED_BYTES: usize = 1200;
/// The room for a list that is sent in the middle of a conversation. The plugin's `context_cap` holds only for a
/// session's start: with a prompt, a host may take less, and other hooks share the same reply.
const MID_CONVERSATION_BYTES: usize = 6000;

/// The digest of each skill's description and version, by the skill's name. A new digest shows a changed skill.
pub(super) type Digests = BTreeMap<String, String>;

/// A list of skills, as the model is to hear of it.
pub(in crate::runtime::hooks) struct List<'a> {
    /// Whose they are, as in "the skills of ...". The session also remembers the list by this.
    pub(in crate::runtime::hooks) owner: &'a str,
    /// What is said before the skills.
    pub(in crate::runtime::hooks) preface: String,
    pub(in crate::runtime::hooks) skills: &'a [Skill],
    /// The most skills that are shown.
    pub(in crate::runtime::hooks) max: usize,
    /// A clause that says where the rest are.
    pub(in crate::runtime::hooks) where_to_find_all: String,
}

/// Lists as many skills as fit, and says where the rest are. Without skills there is no text.
pub(super) fn whole_list(call: &Call<'_>, list: &List<'_>) -> Option<String> {
    if list.skills.is_empty() {
        return None;
    }
    let mut text = format!("The skills of {}. {}", list.owner, list.preface);
    // The whole list comes with a prompt only if the session's start did not send it, as when the list command failed.
    let cap = if call.event.phase == Phase::Prompt { MID_CONVERSATION_BYTES } else { call.policy.context_cap() };
    let shown = append_bullets(&mut text, list.skills.iter().take(list.max).map(describe), cap - RESERVED_BYTES);
    if shown < list.skills.len() {
        text += &format!("\n{} more are not shown; {}.", list.skills.len() - shown, list.where_to_find_all);
    }
    Some(text)
}

/// Lists the skills that were added, changed or removed, if there are any.
pub(super) fn changes(list: &List<'_>, before: &Digests, now: &Digests) -> Option<String> {
    let lines = lines_for_changes(list.skills, before, now);
    let total = lines.len();
    if total == 0 {
        return None;
    }
    let mut text = format!("The skills of {} have changed:", list.owner);
    let shown = append_bullets(&mut text, lines, MID_CONVERSATION_BYTES);
    if shown < total {
        text += &format!("\n{} more changes are not shown.", total - shown);
    }
    Some(text)
}

fn lines_for_changes(skills: &[Skill], before: &Digests, now: &Digests) -> Vec<String> {
    let mut lines = Vec::new();
    for skill in skills {
        let Some(old_digest) = before.get(&skill.name) else {
            lines.push(format!("Added: {}", describe(skill)));
            continue;
        };
        if *old_digest != now[&skill.name] {
            lines.push(format!("Changed, so read it again: {}", describe(skill)));
        }
    }
    for name in before.keys() {
        if !now.contains_key(name) {
            lines.push(format!("Removed: {}", name.escape_debug()));
        }
    }
    lines
}

/// Appends the lines to `text` as bullets, until one does not fit in `room` bytes. Returns how many it appended.
fn append_bullets(text: &mut String, lines: impl IntoIterator<Item = String>, mut room: usize) -> usize {
    let mut appended = 0;
    for line in lines {
        let bullet = format!("\n- {line}");
        if bullet.len() > room {
            break;
        }
        room -= bullet.len();
        text.push_str(&bullet);
        appended += 1;
    }
    appended
}

/// A skill's name and description on one line.
fn describe(skill: &Skill) -> String {
    let name = on_one_line(&skill.name, MAX_NAME_CHARACTERS);
    let description = on_one_line(&skill.description, MAX_DESCRIPTION_CHARACTERS);
    format!("{name}: {description}")
}
