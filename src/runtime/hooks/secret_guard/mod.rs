//! `secret-guard`: keeps live keys out of the project's files. No reply ever holds the key.
//!
//! This file works out what a call writes where, and whether a key may stand there. `keys` finds the keys in a text.

mod keys;

use self::keys::{Danger, Secret, find_secrets};
use super::shell_guard::arguments_and_input;
use crate::analysis::shell::{Command, edited_in_place};
use crate::base::paths;
use crate::project::checkout;
use crate::protocol::reply::{REFUSAL_OPENING, Reply};
use crate::runtime::call::{Call, WrittenText};

const FILES_FOR_SECRETS: [&str; 4] = [".env", ".env.*", "*.env", "{.envrc,.dev.vars}"];
const EXAMPLE_FILES: [&str; 2] = ["*.{example,sample,template,dist}", "*.{example,sample}.*"];
/// A key in one of these files is often made up, so it gets only a warning.
const TESTS_AND_DOCS: [&str; 4] = [
    "**/{test,tests,__tests__,spec,e2e,fixtures,testdata,__mocks__,doc,docs}/**",
    "*.{md,mdx,rst,adoc}",
    "*{.test,.spec,_test,_spec}.*",
    "test_*.py",
];
const MAX_FILES_PER_FILTER: usize = 32;
const ADVICE: &str = "Put the value in .env, which git must ignore, and read it from the environment.";

pub(super) fn run(call: &Call<'_>) -> Reply {
    let mut filter_changes = Vec::new();
    if let Some(Ok(script)) = call.script() {
        filter_changes.extend(script.commands.iter().flat_map(changes_by_filter));
    }
    let mut reply = Reply::default();
    for change in call.changes().iter().chain(&filter_changes) {
        if let Some(objection) = judge(call, change) {
            reply.merge(objection);
        }
    }
    reply
}

fn judge(call: &Call<'_>, change: &WrittenText) -> Option<Reply> {
    let secret = worst_new_secret(call, change)?;
    let real_path = paths::resolve_links(&change.path);
    let name = real_path.file_name()?.to_str()?;
    if call.is_exempt(&FILES_FOR_SECRETS, name) || call.is_exempt(&EXAMPLE_FILES, name) {
        return None;
    }
    let file = call.path_in_checkout(&real_path).unwrap_or_else(|| name.to_owned());
    let kind = secret.kind;
    if secret.danger == Danger::Lesser || call.is_exempt(&TESTS_AND_DOCS, &file) {
        return Some(Reply::context(format!(
            "This adds what looks like {kind} to {file}. If it is a real one, take it out. {ADVICE}"
        )));
    }
    Some(Reply::deny(format!("{REFUSAL_OPENING}it would write {kind} to {file}. {ADVICE}")))
}

/// The most dangerous of the secrets that the change brings into its file.
fn worst_new_secret<'a>(call: &Call<'_>, change: &'a WrittenText) -> Option<Secret<'a>> {
    let secrets = find_secrets(&change.new);
    if secrets.is_empty() {
        return None;
    }
    // A key that is there already is not this edit's doing, and the edit may be the one that moves it out.
    let on_disk = checkout::read(checkout::root_of(call.project), &change.path).unwrap_or_default();
    secrets.into_iter().filter(|secret| !on_disk.contains(secret.key) && !change.old.contains(secret.key)).max()
}

/// The changes in which a filter such as `sed` or `jq` writes a secret. The filter's whole output cannot be known,
/// so each change holds only the text that the filter inserts, such as the `NEW` of `s/OLD/NEW/`.
fn changes_by_filter(command: &Command) -> Vec<WrittenText> {
    let mut texts = inserted_texts(command);
    texts.retain(|text| !find_secrets(text).is_empty());
    if texts.is_empty() {
        return Vec::new();
    }
    let redirects = command.writes.iter().map(|write| write.path.as_str());
    let files = edited_in_place(command).into_iter().chain(redirects).take(MAX_FILES_PER_FILTER);
    files
        .map(|file| WrittenText {
            path: paths::normalise(&command.cwd, file),
            old: String::new(),
            new: texts.join("\n"),
        })
        .collect()
}

/// The texts that a filter may put in its output. There are none for any other program.
fn inserted_texts(command: &Command) -> Vec<&str> {
    match command.program() {
        "jq" | "yq" => arguments_and_input(command).collect(),
        "sed" | "gsed" | "perl" => {
            let statements = command.arguments().iter().flat_map(|word| word.split([';', '\n']));
            statements.filter_map(replacement_text).collect()
        }
        _ => Vec::new(),
    }
}

/// The `NEW` of `s/OLD/NEW/`, in which any punctuation may stand for the slashes.
fn replacement_text(statement: &str) -> Option<&str> {
    let after_verb = statement.trim_start().strip_prefix('s')?;
    let delimiter = after_verb.chars().next().filter(char::is_ascii_punctuation)?;
    let (_old, from_new) = after_verb.strip_prefix(delimiter)?.split_once(delimiter)?;
    from_new.split(delimiter).next()
}
