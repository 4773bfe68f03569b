//! Notices a call that turns one of our guards off in the user's file of `FND_*` switches.

use crate::analysis::shell::Command;
use crate::base::dotenv::as_flag;
use crate::runtime::call::WrittenText;
use crate::state::switches::{Scope, parse_switch_line, scope_of};

/// How the paths of the user's files of switches end.
const SWITCH_FILES: [&str; 2] = ["fnd/env", "domaine/env"];
/// How the names of the guards' switches end.
const GUARD_ENDINGS: [&str; 4] = ["_GUARD", "_FENCE", "_CHANGES", "_GATE"];

/// The name of the first switch of a guard, such as `FND_GIT_GUARD`, that the command sets to anything but on.
pub(super) fn turned_off_by(command: &Command) -> Option<String> {
    let lines = line_given_to_env_set(command).or_else(|| lines_written_to_switch_file(command))?;
    turned_off_in(&lines)
}

/// The same for an edit tool's change to a file.
pub(super) fn turned_off_by_edit(edit: &WrittenText) -> Option<String> {
    if is_switch_file(&edit.path.to_string_lossy()) { turned_off_in(&edit.new) } else { None }
}

fn turned_off_in(lines: &str) -> Option<String> {
    let mut entries = lines.lines().filter_map(parse_switch_line);
    let (name, _) = entries.find(|(name, value)| is_guard_switch(name) && as_flag(value) != Some(true))?;
    Some(name.to_owned())
}

/// The setting after `fnd-hook env set`, as `NAME=value`. The command may also give it as two words, `NAME value`.
fn line_given_to_env_set(command: &Command) -> Option<String> {
    let mut words = command.words.as_slice();
    while let [program, subcommand, verb, setting @ ..] = words {
        if program.ends_with("fnd-hook") && subcommand == "env" && verb == "set" {
            return Some(setting.join("="));
        }
        words = &words[1..];
    }
    None
}

fn lines_written_to_switch_file(command: &Command) -> Option<String> {
    let writes_there = command.writes.iter().any(|write| is_switch_file(&write.path));
    writes_there.then(|| command.output.clone())
}

fn is_switch_file(path: &str) -> bool {
    SWITCH_FILES.iter().any(|file| path.to_lowercase().ends_with(file))
}

fn is_guard_switch(name: &str) -> bool {
    scope_of(name) == Scope::User && GUARD_ENDINGS.iter().any(|ending| name.ends_with(ending))
}
