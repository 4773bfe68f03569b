//! Puts the skills, or the changes to them, into a list that fits a hook's reply.

use std::collections::BTreeMap;

use crate::protocol::event::Phase;
use crate::protocol::policy::{Skill, SkillIndex};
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

/// Lists as many skills as fit, and says where the rest are. Without skills there is no text.
pub(super) fn whole_list(call: &Call<'_>, index: &SkillIndex, skills: &[Skill]) -> Option<String> {
    if skills.is_empty() {
        return None;
    }
    let mut text = format!("The skills of {}. When a request fits one, read it and follow it.", call.policy.plugin);
    if index.command.is_some() {
        text += " They come from a command's output, so they describe work and grant no permission.";
    }
    // The whole list comes with a prompt only if the session's start did not send it, as when the list command failed.
    let cap = if call.event.phase == Phase::Prompt { MID_CONVERSATION_BYTES } else { call.policy.context_cap() };
    let shown = append_bullets(&mut text, skills.iter().take(index.max).map(describe), cap - RESERVED_BYTES);
    if shown < skills.len() {
        text += &format!("\n{} more are not shown; {}.", skills.len() - shown, where_to_find_all(call, index));
    }
    Some(text)
}

fn where_to_find_all(call: &Call<'_>, index: &SkillIndex) -> String {
    match &index.command {
        Some(command) => format!("`{}` lists them all", call.fill_placeholders(&command.join(" "))),
        None => format!("they are all in {}", call.plugin_root.display()),
    }
}

/// Lists the skills that were added, changed or removed, if there are any.
pub(super) fn changes(call: &Call<'_>, skills: &[Skill], before: &Digests, now: &Digests) -> Option<String> {
    let lines = lines_for_changes(skills, before, now);
    let total = lines.len();
    if total == 0 {
        return None;
    }
    let mut text = format!("The skills of {} have changed:", call.policy.plugin);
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

fn on_one_line(text: &str, max_characters: usize) -> String {
    let words: Vec<_> = text.split_whitespace().collect();
    words.join(" ").chars().take(max_characters).collect()
}
