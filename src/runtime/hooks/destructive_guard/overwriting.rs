//! Judges commands that put other content in the place of a file's, which loses as much as removing the file.

use std::path::Path;

use super::removal::{self, Depth};
use crate::analysis::shell::{ChangeKind, Script};
use crate::base::wildcard::matches_any;
use crate::runtime::call::Call;
use crate::runtime::touched_files::TouchedFile;
use crate::runtime::verdicts::{Objection, rules};

/// Starting one of these anew is routine, wherever it is.
const LOGS: &str = "*.log *.log.* *.out *.err *.pid";
/// What is written below these folders is a message to the system, and replaces nothing.
const SYSTEM_INTERFACES: [&str; 3] = ["/dev", "/proc", "/sys"];

pub(super) fn judge(call: &Call<'_>, script: &Script) -> Vec<Objection> {
    let mut objections = Vec::new();
    for file in call.touched_files().iter().filter(|file| loses_content(script, file)) {
        let path = file.path.to_string_lossy();
        if removal::judge(&path, Depth::FilesOnly, call.project, call.project).is_some() {
            let shown = file.path.strip_prefix(call.project).unwrap_or(&file.path).display();
            let objection =
                rules::OVERWRITE.ask(format!("replaces `{shown}`, which git may not be able to bring back"));
            objections.push(objection.about(file.path.clone()).in_command(file.command));
        }
    }
    objections
}

/// A script that asks whether the file is there, as `[ -f .env ] || cp .env.example .env` does, is taken to spare it.
fn loses_content(script: &Script, file: &TouchedFile) -> bool {
    let is_copy = file.command.is_some_and(|index| script.commands[index].program() == "cp");
    let is_spared = is_copy && script.tests_for_file(&file.path);
    file.kind == ChangeKind::Replaced && !is_spared && holds_content(&file.path)
}

fn holds_content(path: &Path) -> bool {
    let is_log = matches_any(LOGS, &path.file_name().unwrap_or_default().to_string_lossy());
    !is_log && !SYSTEM_INTERFACES.iter().any(|folder| path.starts_with(folder)) && path.is_file()
}
