//! What an event is, in the terms that triggers are about.

use anyhow::Result;

use crate::protocol::codec::first_text;
use crate::protocol::event::{Action, Phase};
use crate::runtime::call::{Call, WrittenText};
use crate::runtime::hooks::stop;
use crate::state::journal::Summary;

const SKILL_FILE: &str = "/SKILL.md";

pub(super) enum Moment<'a> {
    Start,
    /// `words` is the prompt in the form of [`comparable_words`], and `skills` are those that it invokes.
    Prompt {
        words: String,
        skills: Vec<String>,
        turn: u64,
    },
    /// Each change comes with its file's path in the checkout.
    Edit {
        changes: Vec<(String, &'a WrittenText)>,
    },
    SkillLoad {
        skills: Vec<String>,
        turn: u64,
    },
    /// `files` are those that the session has changed.
    Stop {
        files: Vec<String>,
        session: &'a Summary,
    },
}

impl<'a> Moment<'a> {
    /// It is `None` for an event that no note is about.
    pub(super) fn of(call: &'a Call<'_>) -> Result<Option<Self>> {
        let event = call.event;
        let moment = match event.phase {
            // A resumed conversation has its notes already.
            Phase::SessionStart if event.cause != "resume" => Self::Start,
            Phase::Prompt if !event.is_notification() && !event.text.starts_with(stop::OPENING) => {
                let turn = call.session(|session| {
                    session.turns += 1;
                    session.turns
                })?;
                let typed = event.typed_command.as_deref().unwrap_or(&event.text);
                Self::Prompt { words: comparable_words(&event.text), skills: invoked_in(typed), turn }
            }
            Phase::BeforeTool => return Self::of_tool(call),
            Phase::Stop if !event.continued => {
                let session = call.summary()?;
                let mut files: Vec<_> = stop::new_work(call)?.into_iter().map(|file| file.path).collect();
                files.extend(session.paths().into_iter().map(str::to_owned));
                Self::Stop { files, session }
            }
            _ => return Ok(None),
        };
        Ok(Some(moment))
    }

    fn of_tool(call: &'a Call<'_>) -> Result<Option<Self>> {
        if !call.changes().is_empty() {
            // Only a project's rules are about edits, and most projects have none.
            if !call.settings_file().mentions("rules") {
                return Ok(None);
            }
            let changes =
                call.changes().iter().filter_map(|change| Some((call.path_in_checkout(&change.path)?, change)));
            return Ok(Some(Self::Edit { changes: changes.collect() }));
        }
        let skills = loaded_by_tool(call);
        if skills.is_empty() {
            return Ok(None);
        }
        Ok(Some(Self::SkillLoad { skills, turn: call.session(|session| session.turns)? }))
    }

    /// The skills that are being loaded, by their names as the host spells them.
    pub(super) fn skills(&self) -> &[String] {
        match self {
            Self::Prompt { skills, .. } | Self::SkillLoad { skills, .. } => skills,
            _ => &[],
        }
    }

    pub(super) fn turn(&self) -> u64 {
        match self {
            Self::Prompt { turn, .. } | Self::SkillLoad { turn, .. } => *turn,
            _ => 0,
        }
    }
}

/// A slash command counts at the prompt's start, and a `$name` anywhere.
fn invoked_in(prompt: &str) -> Vec<String> {
    let slash_command = prompt.trim_start().strip_prefix('/').and_then(|rest| rest.split_whitespace().next());
    let mentions = prompt.split_whitespace().filter_map(|word| word.strip_prefix('$'));
    let names = slash_command.into_iter().chain(mentions);
    names.map(|name| name.trim_end_matches(|c: char| !c.is_alphanumeric()).to_owned()).collect()
}

/// A host loads a skill with a tool of its own, or has the model read the skill's file.
fn loaded_by_tool(call: &Call<'_>) -> Vec<String> {
    let Some(tool) = &call.event.tool else { return Vec::new() };
    match &tool.action {
        Action::Other { name } if name == "Skill" => vec![first_text(&tool.input, &["skill", "name"])],
        Action::Read { path } => Vec::from_iter(skill_of_file(&path.replace('\\', "/"))),
        Action::Shell { command } if command.contains(SKILL_FILE) => {
            let Some(Ok(script)) = call.script() else { return Vec::new() };
            script.commands.iter().flat_map(|one| &one.words).filter_map(|word| skill_of_file(word)).collect()
        }
        _ => Vec::new(),
    }
}

fn skill_of_file(path: &str) -> Option<String> {
    path.strip_suffix(SKILL_FILE)?.rsplit('/').next().map(str::to_owned)
}

/// The words of `text` in lower case and without a plural's `s`. A space stands on both sides of each, so that a
/// search finds only whole words.
pub(super) fn comparable_words(text: &str) -> String {
    let text = text.to_lowercase();
    let words = text.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty());
    let singulars: Vec<_> = words.map(|word| word.trim_end_matches('s')).collect();
    format!(" {} ", singulars.join(" "))
}
