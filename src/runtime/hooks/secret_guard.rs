//! `secret-guard`: keeps live keys out of the project's files. No reply ever holds the key.
//!
//! This file works out what a call writes where, and whether a key may stand there.

use crate::analysis::secrets::{Danger, Secret, find_secrets};
use crate::analysis::shell::{Command, edited_in_place};
use crate::base::paths;
use crate::project::checkout;
use crate::runtime::call::{Call, WrittenText};
use crate::runtime::verdicts::rules::WRITE_SECRET;
use crate::runtime::verdicts::{Objection, Severity};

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

pub(super) fn objections(call: &Call<'_>) -> Vec<Objection> {
    let mut filter_changes = Vec::new();
    if let Some(Ok(script)) = call.script() {
        for (index, command) in script.commands.iter().enumerate() {
            filter_changes.extend(changes_by_filter(command, index));
        }
    }
    call.changes().iter().chain(&filter_changes).filter_map(|change| judge(call, change)).collect()
}

/// Whether a file of this name is meant to hold keys, or examples of them.
pub(super) fn may_hold_keys(call: &Call<'_>, name: &str) -> bool {
    call.is_exempt(&FILES_FOR_SECRETS, name) || call.is_exempt(&EXAMPLE_FILES, name)
}

fn judge(call: &Call<'_>, change: &WrittenText) -> Option<Objection> {
    let secret = worst_new_secret(call, change)?;
    let real_path = paths::resolve_links(&change.path);
    let name = real_path.file_name()?.to_str()?;
    if may_hold_keys(call, name) {
        return None;
    }
    let file = call.path_in_checkout(&real_path).unwrap_or_else(|| name.to_owned());
    let kind = secret.kind;
    let objection = if secret.danger == Danger::Lesser || call.is_exempt(&TESTS_AND_DOCS, &file) {
        WRITE_SECRET
            .object(Severity::Warn, format!("adds what looks like {kind} to {file}, where a real one must not be"))
    } else {
        WRITE_SECRET.deny(format!("would write {kind} to {file}"))
    };
    Some(objection.about(real_path).in_command(change.command))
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
fn changes_by_filter(command: &Command, index: usize) -> Vec<WrittenText> {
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
            command: Some(index),
        })
        .collect()
}

/// The texts that a filter may put in its output. There are none for any other program.
fn inserted_texts(command: &Command) -> Vec<&str> {
    match command.program() {
        "jq" | "yq" => command.arguments_and_input().collect(),
        "sed" | "gsed" | "perl" => {
            let statements = command.arguments().iter().flat_map(|word| word.split([';', '\n']));
            let added_lines = command.arguments().iter().filter_map(|word| added_text(word));
            statements.filter_map(replacement_text).chain(added_lines).collect()
        }
        _ => Vec::new(),
    }
}

/// The text after the `a`, `i` or `c` with which `sed` adds lines, as in `1i TEXT` and `/PATTERN/a TEXT`.
fn added_text(script: &str) -> Option<&str> {
    let after_address = match script.strip_prefix('/') {
        Some(from_pattern) => from_pattern.split_once('/')?.1,
        None => script.trim_start_matches(|c: char| c.is_ascii_digit() || ",$".contains(c)),
    };
    after_address.trim_start().strip_prefix(['a', 'i', 'c'])
}

/// The `NEW` of `s/OLD/NEW/`, in which any punctuation may stand for the slashes.
fn replacement_text(statement: &str) -> Option<&str> {
    let after_verb = statement.trim_start().strip_prefix('s')?;
    let delimiter = after_verb.chars().next().filter(char::is_ascii_punctuation)?;
    let (_old, from_new) = after_verb.strip_prefix(delimiter)?.split_once(delimiter)?;
    from_new.split(delimiter).next()
}
