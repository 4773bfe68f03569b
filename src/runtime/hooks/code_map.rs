//! `code-map`: before a file is edited, names the files that import or render it.
//!
//! This hook only reads the map. It has `fnd-tools map` build it at a session's start, and bring it up to date with the
//! session's edits at each stop.

use anyhow::Result;

use crate::base::time::MINUTE;
use crate::base::words::{count, list_at_most};
use crate::project::checkout;
use crate::protocol::event::Phase;
use crate::protocol::policy::Builtin;
use crate::protocol::reply::Reply;
use crate::runtime::call::Call;
use crate::runtime::tools_program;
use crate::state::code_map::CodeMap;

const MAX_NAMED_USERS: usize = 5;
/// A git index of this size lists about 2,000 files, whose map is built before a session would notice.
const SMALL_INDEX_BYTES: u64 = 200_000;
/// After more changes than this, the whole map is built again.
const MAX_UPDATED_FILES: usize = 100;

pub(super) fn run(call: &Call<'_>) -> Result<Reply> {
    match call.event.phase {
        Phase::SessionStart => build(call)?,
        Phase::Stop => update(call)?,
        _ => return name_users(call),
    }
    Ok(Reply::default())
}

fn build(call: &Call<'_>) -> Result<()> {
    let Some(git_folder) = checkout::git_folder(call.project) else { return Ok(()) };
    let is_small = git_folder.join("index").metadata().map_or(0, |index| index.len()) < SMALL_INDEX_BYTES;
    // A small index may still have a large untracked tree beside it, so a build that runs out of time goes on unseen.
    if is_small && tools_program::ask(call, &["map", "--json"]).is_ok() {
        return Ok(());
    }
    let repository = call.repository()?;
    if repository.take_turn(&format!("map {}", repository.checkout.display()), MINUTE)? {
        tools_program::start(call, &["map"])?;
    }
    Ok(())
}

fn update(call: &Call<'_>) -> Result<()> {
    let repository = call.repository()?;
    let mut changed = call.summary()?.files.clone();
    if changed.is_empty() || !CodeMap::of(repository).exists() {
        return Ok(());
    }
    call.session(|session| changed.retain(|(path, at)| session.is_first_time(&format!("mapped {at} {path}"))))?;
    if changed.len() > MAX_UPDATED_FILES {
        return tools_program::start(call, &["map"]);
    }
    let flags: Vec<_> =
        changed.iter().map(|(path, _)| format!("--changed={}", repository.checkout.join(path).display())).collect();
    if flags.is_empty() {
        return Ok(());
    }
    tools_program::start(call, &["map"].into_iter().chain(flags.iter().map(String::as_str)).collect::<Vec<_>>())
}

fn name_users(call: &Call<'_>) -> Result<Reply> {
    let map = CodeMap::of(call.repository()?);
    let mut notes = Vec::new();
    for path in call.paths_to_change() {
        let users = map.users_of(path);
        if !users.is_empty() {
            let named = list_at_most(MAX_NAMED_USERS, &users);
            notes.push(format!("{path} is used by {}: {named}.", count(users.len(), "file")));
        }
    }
    call.say_once(Builtin::CodeMap, notes)
}
