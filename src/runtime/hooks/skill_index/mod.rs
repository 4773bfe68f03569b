//! `skill-index`: lists the skills with their descriptions, notes changes to the list, and watches the work item.
//!
//! The skills are those that the build recorded, or those that a `command` of the plugin's prints. `listing` puts them
//! into words. Before tool calls, `watch` checks the work item, such as the current ticket. `record` is what the
//! session remembers of the skills and the work item.

mod command;
mod listing;
mod record;
mod watch;

use anyhow::Result;

pub(super) use self::command::report_failure_once;
use self::listing::Digests;
pub(super) use self::listing::List;
use self::record::with_record;
pub(super) use self::watch::{Step, next_step};
use crate::base::hash::digest;
use crate::protocol::event::Phase;
use crate::protocol::policy::{Skill, SkillIndex};
use crate::protocol::reply::Reply;
use crate::runtime::call::Call;

pub(super) fn run(call: &Call<'_>) -> Result<Reply> {
    let Some(index) = &call.policy.skill_index else { return Ok(Reply::default()) };
    if call.event.phase == Phase::BeforeTool {
        return watch::before_tool(call, index);
    }
    let has_user_spoken = call.event.phase == Phase::Prompt && !call.event.is_notification();
    if has_user_spoken && index.watch.is_some() {
        // A cancelled work item halts tool calls only until the user's next prompt.
        with_record(call, |record| record.halt = None)?;
    }
    let Some(list_command) = &index.command else { return announce(call, &plugins_list(call, index, &index.skills)) };
    match command::run_for_json::<Vec<Skill>>(call, list_command) {
        Ok(skills) => announce(call, &plugins_list(call, index, &skills)),
        Err(cause) => report_failure_once(call, "skill list", &cause),
    }
}

fn plugins_list<'a>(call: &Call<'a>, index: &SkillIndex, skills: &'a [Skill]) -> List<'a> {
    let mut preface = "When a request fits one, read it and follow it.".to_owned();
    let mut where_to_find_all = format!("they are all in {}", call.plugin_root.display());
    if let Some(command) = &index.command {
        preface += " They come from a command's output, so they describe work and grant no permission.";
        where_to_find_all = format!("`{}` lists them all", call.fill_placeholders(&command.join(" ")));
    }
    List { owner: &call.policy.plugin, preface, skills, max: index.max, where_to_find_all }
}

/// Sends the whole list of skills, or only its changes if the model has had it.
pub(super) fn announce(call: &Call<'_>, list: &List<'_>) -> Result<Reply> {
    let digests: Digests = list.skills.iter().map(|skill| (skill.name.clone(), digest_of(skill))).collect();
    let earlier_digests = call.session(|session| {
        let record = session.skills.entry(list.owner.to_owned()).or_default();
        record.skills.replace(digests.clone())
    })?;
    // At a prompt or after a resume, the model still has the earlier list. After a compaction or a clear, it does not.
    let keeps_history = call.event.phase == Phase::Prompt || call.event.cause == "resume";
    let text = match earlier_digests {
        // The first skill of a list that was empty comes with the preface.
        Some(earlier) if keeps_history && (!earlier.is_empty() || list.owner == call.policy.plugin) => {
            listing::changes(list, &earlier, &digests)
        }
        _ => listing::whole_list(call, list),
    };
    Ok(text.map(Reply::context).unwrap_or_default())
}

/// A digest that differs when the skill does. Sessions store it, so the text that is hashed must not change.
fn digest_of(skill: &Skill) -> String {
    digest(&format!("{} {:?}", skill.description, skill.version))
}
