//! Judges commands that run code which was just downloaded or decoded.
//!
//! The shell analysis cannot know such text. In its place it puts two marker characters: `UNKNOWN`, and then `FETCHED`.

use crate::analysis::shell::options::{self, ValueOptions};
use crate::analysis::shell::{Command, FETCHED, UNKNOWN};
use crate::runtime::verdicts::{Objection, rules};

const INTERPRETERS: [&str; 6] = ["python", "node", "perl", "ruby", "php", "pwsh"];
/// The options whose value tells an interpreter what to run.
const CODE_OPTIONS: ValueOptions = ValueOptions::short_and_long("cemprE", &["eval", "print"]);

pub(super) fn judge(command: &Command) -> Option<Objection> {
    // For `curl URL | sh`, the analysis reads the download as a script, so the markers become a program's name.
    let is_run_by_shell = command.program().contains(FETCHED);
    if is_run_by_shell || interprets_download(command) {
        return Some(rules::REMOTE_SCRIPT.ask("runs a downloaded or encoded script that nobody has read"));
    }
    None
}

/// Whether the command is an interpreter that takes a download as its code, in an option or on its input.
fn interprets_download(command: &Command) -> bool {
    let name_without_version = command.program().trim_end_matches(['2', '3']);
    if !INTERPRETERS.contains(&name_without_version) {
        return false;
    }
    let (parsed, operands) = options::parse_leading(command.arguments(), CODE_OPTIONS);
    if let Some(code) = parsed.options.iter().find_map(|option| option.value) {
        return code.starts_with(UNKNOWN) && code.contains(FETCHED);
    }
    let runs_its_input = operands.first().is_none_or(|script| script == "-");
    runs_its_input && command.stdin.contains(FETCHED)
}
