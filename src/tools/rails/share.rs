//! `fnd-tools share`: exchanges presence and messages with other clones, through refs on the remote `origin`.
//!
//! Each person owns the ref `refs/fnd/presence/NAME`. It is one commit without parents, which holds one JSON file.

use std::time::Duration;

use anyhow::Result;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::base::hash::digest;
use crate::base::text::slug_of;
use crate::base::time;
use crate::project::checkout;
use crate::project::git::Git;
use crate::state::journal::Journal;
use crate::state::messages::{Mailbox, Message};
use crate::state::presence::{self, LIFETIME, Person};
use crate::state::repository::Repository;
use crate::tools::failure::Status;
use crate::tools::git::git;
use crate::tools::verb::{Verb, repository};

const REFS: &str = "refs/fnd/presence";
const FILE: &str = "presence.json";
const FORMAT: u64 = 1;
const EVERYONE: &str = "team";
const TIME_LIMIT: Duration = Duration::from_secs(60);
const MAX_PEOPLE: usize = 200;
const MAX_PATHS: usize = 500;
const MAX_MESSAGES: usize = 20;
const MAX_FILE_BYTES: u64 = 256 << 10;

#[derive(clap::Args)]
pub(in crate::tools) struct Share {
    action: Action,
}

#[derive(Clone, clap::ValueEnum)]
enum Action {
    /// Start sharing in this repository
    On,
    /// Stop, and remove your ref from the remote
    Off,
    /// Exchange now. The hooks do so about once a minute
    Sync,
}

/// The file in a person's ref.
#[derive(Serialize, Deserialize)]
struct Published {
    format: u64,
    person: Person,
    messages: Vec<Message>,
}

impl Verb for Share {
    fn run(&self) -> Result<Value> {
        let repository = repository()?;
        match self.action {
            Action::Off => stop(&repository)?,
            Action::Sync if !presence::is_shared(&repository) => {
                return Err(Status::Refused.because("not_shared", "run `fnd-tools share on` first"));
            }
            Action::Sync => exchange(&repository)?,
            Action::On => start(&repository)?,
        }
        let people = presence::people(&repository).into_iter();
        let rows: Vec<_> =
            people.map(|one| json!({"name": one.name, "branch": one.branch, "files": one.paths.len()})).collect();
        Ok(json!({"rows": rows, "shared": presence::is_shared(&repository)}))
    }
}

pub(super) fn own_name(repository: &Repository) -> Result<String> {
    let name = git(&repository.checkout, &["config", "user.name"]).ok().filter(|name| !slug_of(name).is_empty());
    name.ok_or_else(|| Status::Setup.because("no_name", "set your name with `git config user.name`"))
}

/// A message to a misspelt name would never arrive, so the name must be that of someone who shares.
pub(super) fn require_recipient(repository: &Repository, name: &str) -> Result<()> {
    let known = fetch(git_in(repository)?)?;
    if name == EVERYONE || known.contains(&slug_of(name)) {
        return Ok(());
    }
    Err(Status::Refused.because("not_found", format!("nobody shares as `{name}`; these do: {}", known.join(", "))))
}

/// Sharing stays off if the first exchange fails.
fn start(repository: &Repository) -> Result<()> {
    if presence::is_shared(repository) {
        return exchange(repository);
    }
    presence::store_people(repository, &[])?;
    exchange(repository).or_else(|error| presence::stop_sharing(repository).and(Err(error)))
}

pub(super) fn exchange(repository: &Repository) -> Result<()> {
    let _lock = presence::lock_sharing(repository)?;
    // The user may have stopped sharing since a hook started this.
    if !presence::is_shared(repository) {
        return Ok(());
    }
    let git = git_in(repository)?;
    let name = own_name(repository)?;
    let own_slug = slug_of(&name);
    let slugs = fetch(git)?;
    publish(git, &own_slug, &own_state(repository, name))?;

    let mut people = Vec::new();
    for slug in slugs.iter().filter(|slug| **slug != own_slug) {
        let Some(published) = read(git, slug) else { continue };
        receive(repository, slug, &own_slug, published.messages)?;
        // Nobody's word may last much longer than our own would.
        if published.person.expires <= time::now() + 2 * LIFETIME {
            people.push(published.person);
        }
    }
    presence::store_people(repository, &people)
}

/// If the remote is out of reach, sharing still ends, and another run removes the ref.
fn stop(repository: &Repository) -> Result<()> {
    let _lock = presence::lock_sharing(repository)?;
    presence::stop_sharing(repository)?;
    // Without a remote, there is no ref to remove.
    let Ok(git) = git_in(repository) else { return Ok(()) };
    let deletion = format!(":{REFS}/{}", slug_of(&own_name(repository)?));
    git.run(&["push", "--quiet", "--no-verify", "origin", &deletion])?;
    Ok(())
}

fn git_in(repository: &Repository) -> Result<Git<'_>> {
    let git = Git::at(&repository.checkout, TIME_LIMIT).filter(|git| git.run(&["remote", "get-url", "origin"]).is_ok());
    git.ok_or_else(|| Status::Setup.because("no_remote", "sharing needs a git repository with a remote `origin`"))
}

/// Brings everyone's ref here, and returns their last parts.
fn fetch(git: Git<'_>) -> Result<Vec<String>> {
    let all_refs = format!("+{REFS}/*:{REFS}/*");
    let leave_all_else = ["--no-tags", "--no-write-fetch-head", "--no-recurse-submodules", "--no-auto-gc"];
    git.run(&[&["fetch", "--quiet", "--prune"], &leave_all_else[..], &["origin", &all_refs]].concat())?;
    let names = git.run(&["for-each-ref", "--format=%(refname:lstrip=3)", REFS])?;
    Ok(names.lines().take(MAX_PEOPLE).map(str::to_owned).collect())
}

fn own_state(repository: &Repository, name: String) -> Published {
    let mut person =
        Person { name, branch: checkout::branch(&repository.checkout).unwrap_or_default(), ..Person::default() };
    // A session that has ended still leaves its changes in this clone.
    let changes = Journal::recent(repository, LIFETIME).into_iter().flat_map(|journal| journal.summary().files);
    for (path, changed_at) in changes.filter(|(_, changed_at)| changed_at + LIFETIME > time::now()) {
        person.paths.push(path);
        person.expires = person.expires.max(changed_at + LIFETIME);
    }
    person.paths.sort();
    person.paths.dedup();
    person.paths.truncate(MAX_PATHS);
    let latest_messages = Mailbox::outgoing(repository).current().into_iter().rev().take(MAX_MESSAGES);
    Published { format: FORMAT, person, messages: latest_messages.map(|(_, message)| message).rev().collect() }
}

fn publish(git: Git<'_>, slug: &str, state: &Published) -> Result<()> {
    let blob = git.run_with_input(&["hash-object", "-w", "--stdin"], serde_json::to_string(state)?)?;
    let is_current = git.run(&["rev-parse", &format!("{REFS}/{slug}:{FILE}")]).is_ok_and(|published| published == blob);
    if !is_current {
        let tree = git.run_with_input(&["mktree"], format!("100644 blob {blob}\t{FILE}"))?;
        let commit = git.run(&["commit-tree", "--no-gpg-sign", "-m", "Presence", &tree])?;
        let update = format!("+{commit}:{REFS}/{slug}");
        git.run(&["push", "--quiet", "--no-verify", "--no-follow-tags", "--recurse-submodules=no", "origin", &update])?;
    }
    Ok(())
}

/// What someone else has published, if it is small and in a format that this release knows.
fn read(git: Git<'_>, slug: &str) -> Option<Published> {
    let file = format!("{REFS}/{slug}:{FILE}");
    git.run(&["cat-file", "-s", &file]).ok()?.parse().ok().filter(|bytes: &u64| *bytes <= MAX_FILE_BYTES)?;
    let published: Published = serde_json::from_str(&git.run(&["cat-file", "blob", &file]).ok()?).ok()?;
    (published.format == FORMAT).then_some(published)
}

/// Puts a sender's messages for us in the inbox, unless they are there.
fn receive(repository: &Repository, sender: &str, own_slug: &str, messages: Vec<Message>) -> Result<()> {
    let inbox = Mailbox::incoming(repository);
    let known: Vec<_> = inbox.current().into_iter().map(|(_, message)| message.id).collect();
    for message in messages.into_iter().take(MAX_MESSAGES) {
        // The id is made here, so that no sender can choose that of another's message.
        let id = digest(&format!("{sender} {}", message.id));
        let is_for_us = message.to.as_deref().is_some_and(|to| to == EVERYONE || slug_of(to) == own_slug);
        if is_for_us && message.is_current() && !known.contains(&id) {
            inbox.add(&Message { id, to: None, ..message })?;
        }
    }
    Ok(())
}
