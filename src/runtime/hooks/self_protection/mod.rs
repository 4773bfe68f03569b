//! What every guard watches for: a call that would lift the guards, or that they cannot read.
//!
//! This file covers the files of rules and exceptions, and the granting of trust. `switches` covers a guard's switch.

mod switches;

use std::path::{Path, PathBuf};

use crate::analysis::shell::{Command, Script, inline, only_reads};
use crate::base::paths::{in_lower_case, normalise, resolve_links};
use crate::runtime::call::Call;
use crate::runtime::touched_files::TouchedFile;
use crate::runtime::verdicts::{Objection, rules};
use crate::state::guard_files::{self, PROJECT_FILE};

/// How the paths of the places that grant exceptions end. Code is searched for these, since it builds paths in its own
/// ways.
const GRANTING_PATH_ENDINGS: [&str; 3] = ["fnd/guards.toml", "fnd/trusted", "fnd/guard-cache"];
/// These programs may name such a place. What they do to it is harmless, or shows among the files that they change.
const PROGRAMS_WITH_KNOWN_EFFECT: [&str; 7] = ["mkdir", "cp", "sed", "awk", "less", "bat", "fnd-hook"];
const CHANGES_EXCEPTIONS: &str = "changes the user's own guard rules, exceptions or record of trust";

pub(in crate::runtime) fn objections(call: &Call<'_>) -> Vec<Objection> {
    let mut objections = Vec::new();
    let mut switches_turned_off = Vec::new();
    match call.script() {
        Some(Err(cause)) => return vec![rules::TOO_COMPLEX.ask(format!("cannot be checked by the guards: {cause}"))],
        Some(Ok(script)) => {
            objections.extend(objection_to_script(script));
            switches_turned_off.extend(script.commands.iter().filter_map(switches::turned_off_by));
        }
        None => switches_turned_off.extend(call.changes().iter().filter_map(switches::turned_off_by_edit)),
    }
    // The user may well have told the agent to turn a guard off, so this is a question and not a refusal.
    for switch in switches_turned_off {
        objections.push(rules::GUARD_SWITCH.ask(format!("turns `{switch}` off for every project")));
    }
    objections.extend(objection_to_changes(call.touched_files()));
    objections
}

fn objection_to_script(script: &Script) -> Option<Objection> {
    for (index, command) in script.commands.iter().enumerate() {
        if trusts_exceptions(command) {
            return Some(rules::GRANT_EXCEPTION.deny("trusts the project's exceptions, which only the user may do"));
        }
        if names_granting_place(script, index) {
            return Some(rules::GRANT_EXCEPTION.deny(CHANGES_EXCEPTIONS));
        }
    }
    None
}

/// The program is not looked at, since ours may be copied, or started through a variable.
fn trusts_exceptions(command: &Command) -> bool {
    let has_the_words = command.arguments().windows(2).any(|pair| pair == ["guards", "trust"]);
    let is_in_code = inline::is_interpreter(command)
        && command.arguments_and_input().any(|code| code.contains("fnd-hook") && code.contains("trust"));
    (has_the_words && !only_reads(command) && !command.has_argument(&["--help", "explain"])) || is_in_code
}

/// Whether a program whose effect is not known is given a place that grants exceptions, as `tar -C` or an editor is.
fn names_granting_place(script: &Script, index: usize) -> bool {
    let command = &script.commands[index];
    if inline::is_interpreter(command) {
        let mut code = command.arguments_and_input();
        return code.any(|code| GRANTING_PATH_ENDINGS.iter().any(|ending| code.contains(ending)));
    }
    let mut paths = command.arguments().iter().filter(|word| word.contains("fnd") || command.cwd.ends_with("fnd"));
    paths.any(|word| grants_exceptions(&normalise(&command.cwd, word.rsplit('=').next().unwrap_or(word))))
        && !script.is_wrapper(index)
        && !PROGRAMS_WITH_KNOWN_EFFECT.contains(&command.program())
        && !only_reads(command)
}

fn objection_to_changes(files: &[TouchedFile]) -> Option<Objection> {
    if files.iter().any(|file| grants_exceptions(&file.path)) {
        return Some(rules::GRANT_EXCEPTION.deny(CHANGES_EXCEPTIONS));
    }
    // A new file only adds rules, and its exceptions wait for trust. A change to the file may take a rule away.
    if files.iter().any(|file| in_lower_case(&file.path).ends_with(PROJECT_FILE) && file.path.exists()) {
        return Some(
            rules::PROJECT_RULES.ask(format!("changes {PROJECT_FILE}, which holds the project's guard rules")),
        );
    }
    None
}

/// Whether `path` is a place that grants exceptions, lies in one, or is our folder that holds one.
fn grants_exceptions(path: &Path) -> bool {
    let path = comparable(path);
    guard_files::places_that_grant().iter().any(|place| {
        let holds_place = place.parent().is_some_and(|folder| comparable(folder) == path);
        holds_place || path.starts_with(comparable(place))
    })
}

/// The path without links and in lower case, so that no other spelling of it gets past.
fn comparable(path: &Path) -> PathBuf {
    in_lower_case(&resolve_links(path))
}
