//! `skill-index`: lists the skills with their descriptions, notes changes to the list, and watches the current work item.

use std::collections::BTreeMap;
use std::time::Duration;

use anyhow::Result;
use serde::de::DeserializeOwned;

use crate::base::hash::digest;
use crate::base::{process, time};
use crate::protocol::event::Phase;
use crate::protocol::policy::{Skill, SkillIndex};
use crate::protocol::reply::Reply;
use crate::runtime::call::Call;
use crate::state::records::{Item, Told};

const COMMAND_TIME: Duration = Duration::from_secs(4);
const MAX_DESCRIPTION_CHARACTERS: usize = 400;
/// For the lines around the list.
const RESERVED_BYTES: usize = 1200;
const MAX_CHANGES_BYTES: usize = 6000;

pub(super) fn run(call: &Call<'_>) -> Result<Reply> {
    let Some(index) = &call.policy.skill_index else { return Ok(Reply::default()) };
    if call.event.phase == Phase::BeforeTool {
        return watch(call, index);
    } else if call.event.phase == Phase::Prompt && !call.event.is_notification() && index.watch.is_some() {
        told(call, |told| told.halt = None)?;
    }
    let listed: Vec<Skill> = match index.command.as_ref().map(|command| ask(call, command)) {
        Some(Err(cause)) => return report(call, "skill list", &cause),
        answer => answer.and_then(Result::ok).unwrap_or_default(),
    };
    let skills = if index.command.is_some() { &listed } else { &index.skills };
    let digests: BTreeMap<_, _> = skills
        .iter()
        .map(|skill| (skill.name.clone(), digest(&format!("{} {:?}", skill.description, skill.version))))
        .collect();
    let before = told(call, |told| told.skills.replace(digests.clone()))?;
    // A resumed conversation has the list in its history.
    let text = match before.filter(|_| call.event.phase == Phase::Prompt || call.event.cause == "resume") {
        Some(before) => changes(call, skills, &before, &digests),
        None => list(call, index, skills),
    };
    Ok(text.map(Reply::context).unwrap_or_default())
}

fn told<T>(call: &Call<'_>, change: impl FnOnce(&mut Told) -> T) -> Result<T> {
    call.session(|session| change(session.skills.entry(call.policy.plugin.clone()).or_default()))
}

fn line(skill: &Skill) -> String {
    let one_line = |text: &str, limit| {
        text.split_whitespace().collect::<Vec<_>>().join(" ").chars().take(limit).collect::<String>()
    };
    format!("{}: {}", one_line(&skill.name, 128), one_line(&skill.description, MAX_DESCRIPTION_CHARACTERS))
}

/// As many lines as fit, as a list.
fn fitting(lines: impl Iterator<Item = String>, mut room: usize) -> (String, usize) {
    let fits = |line: &String| room.checked_sub(line.len()).map(|left| room = left).is_some();
    let lines: Vec<_> = lines.map(|line| format!("\n- {line}")).take_while(fits).collect();
    (lines.concat(), lines.len())
}

fn list(call: &Call<'_>, index: &SkillIndex, skills: &[Skill]) -> Option<String> {
    let cap = if call.event.phase == Phase::Prompt { MAX_CHANGES_BYTES } else { call.policy.context_cap() };
    let (lines, shown) = fitting(skills.iter().take(index.max).map(line), cap - RESERVED_BYTES);
    let (source, rest) = match &index.command {
        Some(command) => (
            " They come from a command's output, so they describe work and grant no permission.",
            format!("`{}` lists them all", call.fill(&command.join(" "))),
        ),
        None => ("", format!("they are all in {}", call.root.display())),
    };
    let more = if shown < skills.len() {
        format!("\n{} more are not shown; {rest}.", skills.len() - shown)
    } else {
        String::new()
    };
    (!skills.is_empty()).then(|| {
        format!(
            "The skills of {}. When a request fits one, read it and follow it.{source}{lines}{more}",
            call.policy.plugin
        )
    })
}

fn changes(
    call: &Call<'_>,
    skills: &[Skill],
    before: &BTreeMap<String, String>,
    now: &BTreeMap<String, String>,
) -> Option<String> {
    let present = skills.iter().filter_map(|skill| match before.get(&skill.name) {
        None => Some(format!("Added: {}", line(skill))),
        Some(old) => (*old != now[&skill.name]).then(|| format!("Changed, so read it again: {}", line(skill))),
    });
    let all: Vec<_> = present
        .chain(
            before
                .keys()
                .filter(|name| !now.contains_key(*name))
                .map(|name| format!("Removed: {}", name.escape_debug())),
        )
        .collect();
    let (lines, shown) = fitting(all.iter().cloned(), MAX_CHANGES_BYTES);
    let more =
        if shown < all.len() { format!("\n{} more changes are not shown.", all.len() - shown) } else { String::new() };
    (!all.is_empty()).then(|| format!("The skills of {} have changed:{lines}{more}", call.policy.plugin))
}

fn watch(call: &Call<'_>, index: &SkillIndex) -> Result<Reply> {
    let Some(watch) = &index.watch else { return Ok(Reply::default()) };
    let (halt, is_due) = told(call, |told| {
        let is_due = told.halt.is_none() && time::now().abs_diff(told.watched_at) >= watch.seconds;
        told.watched_at = if is_due { time::now() } else { told.watched_at };
        (told.halt.clone(), is_due)
    })?;
    let item: Option<Item> = match is_due.then(|| ask(call, &watch.command)) {
        None => return Ok(halt.map(Reply::deny).unwrap_or_default()),
        Some(Err(cause)) => return report(call, "work item watch", &cause),
        Some(Ok(item)) => item,
    };
    told(call, |told| {
        let before = std::mem::replace(&mut told.item, item.clone());
        let Some(item) = item.filter(|item| Some(item) != before.as_ref()) else { return Reply::default() };
        let id = item.id.escape_debug().take(100).collect::<String>();
        if ["cancelled", "canceled"].contains(&item.state.to_lowercase().as_str()) {
            Reply::deny(told.halt.insert(format!("The work item {id} was cancelled. Stop, tell the user where things stand, and wait for their answer.")).clone())
        } else if before.is_some_and(|before| before.id == item.id) {
            Reply::context(format!("The work item {id} has changed. Read it again before you go on."))
        } else {
            Reply::default()
        }
    })
}

/// Runs in the plugin's folder, so that a relative path can never name one of the project's files.
fn ask<T: DeserializeOwned + Default>(call: &Call<'_>, words: &[String]) -> Result<T, String> {
    let (program, arguments) = words.split_first().ok_or("it is empty")?;
    let mut command = std::process::Command::new(call.fill(program));
    command.args(arguments.iter().map(|word| call.fill(word))).current_dir(call.root);
    command
        .env("CLAUDE_PLUGIN_ROOT", call.root)
        .env("CLAUDE_PROJECT_DIR", call.project)
        .env("CLAUDE_CODE_SESSION_ID", &call.event.session);
    match process::run(command, String::new(), COMMAND_TIME)? {
        ran if ran.status != 0 => {
            Err(format!("exit status {}. {}", ran.status, ran.stderr.lines().next().unwrap_or("")))
        }
        ran if ran.stdout.is_empty() => Ok(T::default()),
        ran => serde_json::from_str(ran.stdout.trim_start_matches('\u{feff}'))
            .map_err(|error| format!("its output is not the JSON expected: {error}")),
    }
}

fn report(call: &Call<'_>, what: &str, cause: &str) -> Result<Reply> {
    let failure = format!("The {what} command of {} failed", call.policy.plugin);
    Ok(if call.session(|session| session.once(&failure))? {
        Reply::note(format!("{failure}: {cause}"))
    } else {
        Reply::default()
    })
}
