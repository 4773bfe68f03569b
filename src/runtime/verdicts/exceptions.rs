//! Finds out whether an exception lifts an objection.

use std::path::{Path, PathBuf};

use super::objection::Objection;
use super::rules::takes_exceptions;
use crate::analysis::shell::git::GitCommand;
use crate::analysis::shell::{self, Command, UNKNOWN};
use crate::base::wildcard::wildcard;
use crate::project::checkout;
use crate::runtime::call::Call;
use crate::state::guard_files::{Exception, GuardFile};

/// Where an objection stands, given the exceptions.
#[derive(Clone, Copy, PartialEq)]
pub(in crate::runtime) enum Standing<'a> {
    /// No exception covers it.
    Holds,
    /// An exception in this file switches its rule off here.
    LiftedBy(&'a Path),
    /// An exception in this file, a project's, would do so if the user trusted it.
    AwaitsTrust(&'a Path),
}

pub(in crate::runtime) fn standing<'a>(call: &'a Call<'_>, objection: &Objection) -> Standing<'a> {
    let mut standing = Standing::Holds;
    if !takes_exceptions(&objection.rule) {
        return standing;
    }
    for file in &call.machine.guard_files().files {
        for exception in file.exceptions().iter().filter(|exception| covers(call, file, exception, objection)) {
            if file.is_trusted(exception) {
                return Standing::LiftedBy(&file.path);
            }
            standing = Standing::AwaitsTrust(&file.path);
        }
    }
    standing
}

fn covers(call: &Call<'_>, file: &GuardFile, exception: &Exception, objection: &Objection) -> bool {
    if exception.rule != objection.rule {
        return false;
    }
    let commands = commands_at_fault(call, objection);
    if let Some(prefix) = &exception.command
        && !any_starts_with(call, &commands, prefix)
    {
        return false;
    }
    if exception.path.is_none() {
        return true;
    }
    let place = place_of(call, objection);
    // Text that is not known could be `../..`, and so lead anywhere.
    let is_known = !place.to_string_lossy().contains(UNKNOWN);
    is_known && exception.covers_path(&place, file.project.as_deref().unwrap_or(checkout::root_of(call.project)))
}

/// The command that the objection is to, and then each command that wraps it.
pub(in crate::runtime) fn commands_at_fault<'a>(call: &'a Call<'_>, objection: &Objection) -> Vec<&'a Command> {
    match (call.script(), objection.command) {
        (Some(Ok(script)), Some(index)) => script.with_wrappers(index).collect(),
        _ => Vec::new(),
    }
}

/// The path that an exception's `path` is compared with: the file at stake, or else the folder that the call works in.
pub(in crate::runtime) fn place_of(call: &Call<'_>, objection: &Objection) -> PathBuf {
    if let Some(path) = &objection.path {
        return path.clone();
    }
    match commands_at_fault(call, objection).first() {
        Some(command) => GitCommand::of(command).map_or_else(|| command.cwd.clone(), |git| git.cwd),
        None => call.event.cwd.clone(),
    }
}

/// Whether one of the `commands` starts with the words of `prefix`, which may have wildcards. The program's folder
/// does not count.
fn any_starts_with(call: &Call<'_>, commands: &[&Command], prefix: &str) -> bool {
    let Ok(parsed) = shell::analyse(prefix, &call.event.cwd, &call.machine) else { return false };
    let Some(wanted) = parsed.commands.first() else { return false };
    commands.iter().any(|command| {
        let mut pairs = wanted.arguments().iter().zip(command.arguments());
        wildcard(wanted.program(), command.program())
            && wanted.arguments().len() <= command.arguments().len()
            && pairs.all(|(pattern, word)| wildcard(pattern, word) && !word.contains(UNKNOWN))
    })
}
