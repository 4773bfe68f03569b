//! `findings`: at a stop, looks for keys and for the project's forbidden patterns in the files that the session changed.
//!
//! A hit is new if neither the commit that the session started on has it, nor the work tree as the session found it. A
//! new hit goes into the ledger and is reported once. It leaves the ledger when a later look no longer finds it.

use std::collections::BTreeMap;
use std::path::Path;

use anyhow::Result;
use regex_lite::Regex;

use super::secret_guard::may_hold_keys;
use super::stop;
use crate::analysis::secrets::{Danger, find_secrets};
use crate::base::hash::digest;
use crate::base::text::on_one_line;
use crate::project::git::Git;
use crate::project::rule::Rule;
use crate::project::{checkout, settings};
use crate::protocol::event::Phase;
use crate::protocol::reply::Reply;
use crate::runtime::call::Call;
use crate::state::ledger::{Kind, Ledger};

const MAX_FILES: usize = 200;
const MAX_NEW_HITS: usize = 20;
const MAX_HITS_PER_RULE: usize = 500;
const MAX_NOTE_CHARACTERS: usize = 200;
/// The ledger's key for a hit is this word, the hit's digest and the file.
const KEY_START: &str = "scan";

/// For each hit in a file, its key in the ledger and its description. The key does not depend on the line's number.
type Hits = BTreeMap<String, String>;

pub(super) fn run(call: &Call<'_>) -> Result<Reply> {
    let Some(git) = Git::at(call.project, Git::HOOK_TIME / 2) else { return Ok(Reply::default()) };
    let scanner = Scanner::new(call);
    if call.event.phase == Phase::Stop {
        return at_stop(call, &scanner, git);
    }
    if !matches!(&*call.event.cause, "resume" | "compact") {
        stop::take_baseline(call)?;
        note_uncommitted_hits(call, &scanner, git)?;
    }
    Ok(Reply::default())
}

fn note_uncommitted_hits(call: &Call<'_>, scanner: &Scanner<'_>, git: Git<'_>) -> Result<()> {
    let dirty = git.dirty_files()?;
    let hits = dirty.iter().take(MAX_FILES).flat_map(|file| scanner.hits_on_disk(git.checkout_root, &file.path));
    let keys: Vec<_> = hits.map(|(key, _)| key).collect();
    call.session(|session| {
        for key in &keys {
            session.is_first_time(key);
        }
    })
}

fn at_stop(call: &Call<'_>, scanner: &Scanner<'_>, git: Git<'_>) -> Result<Reply> {
    let ledger = Ledger::of(call.repository()?);
    ledger.close(|item| {
        let file = item.key.strip_prefix(KEY_START).and_then(|rest| rest.splitn(3, ' ').nth(2));
        let is_from_here = item.checkout == ledger.checkout();
        is_from_here && file.is_some_and(|file| !scanner.hits_on_disk(git.checkout_root, file).contains_key(&item.key))
    })?;

    let mut new_hits = Hits::new();
    for file in stop::new_work(call)?.iter().take(MAX_FILES) {
        let mut hits = scanner.hits_on_disk(git.checkout_root, &file.path);
        if !hits.is_empty() {
            let old_hits = scanner.hits_in(&file.path, &text_at_start(call, git, &file.path)?);
            call.session(|session| hits.retain(|key, _| !old_hits.contains_key(key) && !session.has_done(key)))?;
        }
        new_hits.extend(hits);
    }
    let mut reported = Vec::new();
    for (key, description) in new_hits.iter().take(MAX_NEW_HITS) {
        if let (id, true) = ledger.open(Kind::Finding, key, description)? {
            reported.push(format!("{id}, {description}"));
        }
    }
    if reported.is_empty() {
        return Ok(Reply::default());
    }
    let request =
        format!("This session added findings. Fix each, or tell the user why it stays:\n  {}", reported.join("\n  "));
    Ok(Reply { stop_requests: vec![request], ..Reply::default() })
}

/// A file as the session's first commit has it. A file that is not there is empty.
fn text_at_start(call: &Call<'_>, git: Git<'_>, path: &str) -> Result<String> {
    let commit = call.session(|session| session.baseline.as_ref().and_then(|baseline| baseline.head.clone()))?;
    let text = commit.and_then(|commit| git.run(&["cat-file", "blob", &format!("{commit}:{path}")]).ok());
    Ok(text.unwrap_or_default())
}

struct Scanner<'a> {
    call: &'a Call<'a>,
    /// A rule whose pattern does not compile is left out. The `rules` hook reports it.
    rules: Vec<(&'a Rule, Regex)>,
}

impl<'a> Scanner<'a> {
    fn new(call: &'a Call<'a>) -> Self {
        let rules = call.settings().rules.iter().filter_map(|rule| Some((rule, rule.forbidden().ok()??)));
        Self { call, rules: rules.collect() }
    }

    fn hits_on_disk(&self, checkout_root: &Path, path: &str) -> Hits {
        self.hits_in(path, &checkout::read(checkout_root, &checkout_root.join(path)).unwrap_or_default())
    }

    fn hits_in(&self, path: &str, text: &str) -> Hits {
        let mut hits = Hits::new();
        let mut add = |identity: &str, offset: usize, what: &str| {
            let line = text[..offset].matches('\n').count() + 1;
            hits.entry(format!("{KEY_START} {} {path}", digest(identity))).or_insert(format!("{path}:{line}: {what}"));
        };
        if !may_hold_keys(self.call, path.rsplit('/').next().unwrap_or(path)) {
            for secret in find_secrets(text).iter().filter(|secret| secret.danger == Danger::Live) {
                add(secret.key, text.find(secret.key).unwrap_or(0), &format!("it has {}", secret.kind));
            }
        }
        // The settings spell out each pattern, and so would match it.
        for (rule, forbidden) in self.rules.iter().filter(|(rule, _)| rule.covers(path) && path != settings::FILE) {
            for found in forbidden.find_iter(text).take(MAX_HITS_PER_RULE) {
                let identity = format!("{} {}", rule.note, line_around(text, found.start()));
                add(&identity, found.start(), &on_one_line(&rule.note, MAX_NOTE_CHARACTERS));
            }
        }
        hits
    }
}

fn line_around(text: &str, offset: usize) -> &str {
    let start = text[..offset].rfind('\n').map_or(0, |newline| newline + 1);
    text[start..].lines().next().unwrap_or("").trim()
}
