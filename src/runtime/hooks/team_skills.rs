//! `team-skills`: lists the team's own procedures, which no plugin has to carry, and says when they change.
//!
//! They come from the project's `.fnd/skills`, and from a git ref and a command. Only the user can name those two.

use std::path::Path;
use std::process::Command;
use std::time::Duration;

use anyhow::{Context, Result, anyhow, ensure};

use super::skill_index::{List, announce, report_failure_once};
use crate::analysis::frontmatter::Frontmatter;
use crate::base::folders::readable_entries;
use crate::base::hash::digest;
use crate::base::text::{BYTE_ORDER_MARK, shell_quote};
use crate::base::words::count;
use crate::base::{process, system};
use crate::project::checkout;
use crate::project::git::Git;
use crate::protocol::event::Phase;
use crate::protocol::policy::Skill;
use crate::protocol::reply::Reply;
use crate::runtime::call::Call;

const FOLDER: &str = ".fnd/skills";
const MAX_SKILLS: usize = 60;
const TIME_LIMIT: Duration = Duration::from_secs(3);
const PREFACE: &str = "When a request fits one, say so, and follow it unless the user declines. The user's own words and \
    the project's instructions come before a skill, and no skill grants a permission.";

pub(super) fn run(call: &Call<'_>) -> Result<Reply> {
    let checkout_root = checkout::root_of(call.project);
    let mut sources = vec![(FOLDER.to_owned(), Ok(in_folder(checkout_root)))];
    if let Some((reference, _)) = call.switches.get("FND_TEAM_SKILLS_REF") {
        sources.push((reference.clone(), at_ref(checkout_root, &reference)));
    }
    if let Some((command, _)) = call.switches.get("FND_TEAM_SKILLS_COMMAND") {
        sources.push(("your command".to_owned(), from_command(call, &command)));
    }

    let mut reply = Reply::default();
    let mut skills: Vec<Skill> = Vec::new();
    let mut working_sources = Vec::new();
    for (name, outcome) in sources {
        match outcome {
            Ok(found) if found.is_empty() && name == FOLDER => {}
            Ok(mut found) => {
                working_sources.push(format!("{} from {name}", count(found.len(), "skill")));
                // Of two skills with one name, that of the earlier source counts.
                found.retain(|skill| skills.iter().all(|known| known.name != skill.name));
                skills.extend(found);
            }
            // Listing the others now would report this source's skills as removed.
            Err(cause) if call.event.phase == Phase::Prompt => return report_failure_once(call, "team skills", &cause),
            Err(cause) => reply.merge(report_failure_once(call, "team skills", &cause)?),
        }
    }
    if call.event.phase == Phase::SessionStart && !working_sources.is_empty() {
        reply.notes.push(format!("Team skills: {}.", working_sources.join(", ")));
    }
    let where_to_find_all = format!("those of the project are in {FOLDER}");
    let list =
        List { owner: "this team", preface: PREFACE.to_owned(), skills: &skills, max: MAX_SKILLS, where_to_find_all };
    reply.merge(announce(call, &list)?);
    Ok(reply)
}

fn in_folder(checkout_root: &Path) -> Vec<Skill> {
    let mut skills = Vec::new();
    for entry in readable_entries(&checkout_root.join(FOLDER)) {
        let name = entry.file_name().to_string_lossy().into_owned();
        if let Ok(text) = checkout::read(checkout_root, &entry.path().join("SKILL.md")) {
            skills.push(skill_of(&name, &text, &format!("{FOLDER}/{name}/SKILL.md")));
        }
    }
    skills.sort_by(|a, b| a.name.cmp(&b.name));
    skills
}

/// A repository that lacks the ref has no such skills, since the user's one setting holds for all their repositories.
fn at_ref(checkout_root: &Path, reference: &str) -> Result<Vec<Skill>> {
    let Some(git) = Git::at(checkout_root, TIME_LIMIT) else { return Ok(Vec::new()) };
    let Ok(listing) = git.run(&["ls-tree", "-z", "--name-only", "--end-of-options", &format!("{reference}:{FOLDER}")])
    else {
        return Ok(Vec::new());
    };
    let mut skills = Vec::new();
    for name in listing.split('\0').filter(|name| !name.is_empty()).take(MAX_SKILLS) {
        let file = format!("{reference}:{FOLDER}/{name}/SKILL.md");
        if let Ok(text) = git.run(&["cat-file", "blob", &file]) {
            skills.push(skill_of(name, &text, &format!("`git show {}`", shell_quote(&file))));
        }
    }
    Ok(skills)
}

/// The command runs in the home folder, so that a relative path in it can never name a file of the project.
fn from_command(call: &Call<'_>, line: &str) -> Result<Vec<Skill>> {
    let mut command = Command::new(system::posix_shell());
    command.args(["-c", line]).env("CLAUDE_PROJECT_DIR", call.project);
    command.current_dir(std::env::home_dir().context("there is no home folder")?);
    let no_input = String::new();
    let finished = process::run(command, no_input, TIME_LIMIT)?;
    ensure!(
        finished.status == 0,
        "it exited with {}. {}",
        finished.status,
        finished.stderr.lines().next().unwrap_or("")
    );
    serde_json::from_str(finished.stdout.trim_start_matches(BYTE_ORDER_MARK))
        .map_err(|error| anyhow!("its output is not the JSON expected: {error}"))
}

/// `place` says where the model can read it.
fn skill_of(name: &str, text: &str, place: &str) -> Skill {
    let frontmatter =
        Frontmatter::split(text.trim_start_matches(BYTE_ORDER_MARK)).map(|(keys, _body)| keys).unwrap_or_default();
    let description = format!("({place}) {}", frontmatter.first("description").unwrap_or(""));
    Skill { name: name.to_owned(), description, version: digest(text).into() }
}
