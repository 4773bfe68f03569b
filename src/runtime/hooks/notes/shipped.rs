//! The notes that come with the hook: warnings on risky topics, hints, the design review and the tip about memory.

use std::path::Path;

use super::note::{Note, Repeat, Trigger};
use crate::project::checkout;
use crate::runtime::hooks::memory;
use crate::state::repository::NEVER_AGAIN;

/// The phrases in a prompt that bring up a note, and its text.
const TOPICS: [(&[&str], &str); 6] = [
    (
        &["authentication", "authorization", "authorisation", "auth", "oauth", "jwt", "login", "password reset"],
        "This touches authentication. Check access on the server, fail closed, log no token or password, and test the \
         case that must be refused.",
    ),
    (
        &["payment", "billing", "refund", "invoice", "stripe", "chargeback"],
        "This touches payments. Keep amounts in whole minor units, make each charge and webhook safe to repeat, and use \
         only test keys.",
    ),
    (
        &[
            "database migration",
            "db migration",
            "schema migration",
            "a migration",
            "the migration",
            "alter table",
            "drop table",
            "drop column",
        ],
        "This touches a migration. Never edit one that has run, keep the running code working on the new schema, and say \
         how to undo it.",
    ),
    (
        &["deploy", "deployment", "redeploy", "to production", "to prod", "rollout"],
        "This touches a deploy. Name the target and the way back, check that the build passes, and get the user's yes \
         before production.",
    ),
    (
        &["from now on", "going forward", "in the future always", "always use", "never use"],
        "If the user has just stated a lasting rule, offer to save it: in .handoff/RULES.md if the project has one, or \
         else in its instructions for agents.",
    ),
    (
        &["new feature", "from scratch", "redesign", "rewrite the", "build a new", "implement a new"],
        "This looks like work of several steps. Unless it is small, agree on a short plan first, and keep a to-do list.",
    ),
];
const DESIGN_GUIDES: [&str; 4] = ["design.md", "DESIGN.md", "docs/design.md", "docs/DESIGN.md"];
const SCREENS: &str = "*.{css,scss,sass,less,html,jsx,tsx,vue,svelte,astro,liquid,erb,twig}";
const SETUP_TIP: &str = "This repository has no shared memory yet. When it fits, tell the user once that the \
    `setup-memory` skill makes one.";

pub(super) fn topics() -> Vec<Note<'static>> {
    let notes = TOPICS.iter().map(|(phrases, text)| {
        Note::new(*text, Trigger::Topic(phrases.iter().map(|phrase| (*phrase).to_owned()).collect()))
    });
    notes.collect()
}

pub(super) fn design_review(checkout_root: &Path) -> Option<Note<'static>> {
    let guide = DESIGN_GUIDES.iter().find(|guide| checkout_root.join(guide).is_file())?;
    let text = format!("Screens have changed. Review them against {guide}, and report only what this session broke.");
    Some(Note::new(text, Trigger::WorkIn(vec![SCREENS.to_owned()])))
}

pub(super) fn setup_tip(project: &Path) -> Option<Note<'static>> {
    let is_repository = checkout::nearest_with(project, ".git").is_some();
    if !is_repository || checkout::nearest_with(project, memory::FOLDER).is_some_and(memory::is_set_up) {
        return None;
    }
    Some(Note { text: SETUP_TIP.to_owned(), trigger: Trigger::Start, repeat: Repeat::Every(NEVER_AGAIN) })
}
