//! Judges commands that remove or move files, or change their permissions.
//!
//! This file knows which paths each program acts on. `removal` says what the loss of a path would mean.

use std::path::Path;

use super::disks;
use super::removal::{self, Depth};
use crate::analysis::shell::options::{self, ParsedOption, ValueOptions};
use crate::analysis::shell::{Command, FileCopy, UNKNOWN, file_changes, inline, paths_removed_by_find};
use crate::base::paths::normalise;
use crate::base::wildcard::matches_any;
use crate::project::checkout;
use crate::runtime::verdicts::{Objection, Severity, rules};

const RSYNC_OPTIONS: ValueOptions = ValueOptions::short_and_long("ef", &["exclude", "include", "filter", "rsh"]);
/// The modes that open a file to everyone, or close it to everyone.
const DRASTIC_MODES: [&str; 7] = ["777", "666", "000", "a+rwx", "a+w", "o+w", "ugo+rwx"];
/// The functions of Python, Node, Ruby and Perl that remove a folder.
const REMOVING_FUNCTIONS: [&str; 7] = ["rmtree", "rmSync", "rmdirSync", "rm_rf", "rm_r", "remove_tree", "removeSync"];
/// How those languages name the home folder.
const HOME_EXPRESSIONS: [&str; 4] = ["homedir()", "home()", "Dir.home", "env.HOME"];
const MAX_CALLS_PER_TEXT: usize = 32;

pub(super) fn judge(command: &Command, project: &Path) -> Vec<Objection> {
    let file_command = FileCommand { command, project };
    match command.program_without_version() {
        "rm" | "grm" | "unlink" => file_command.judge_rm(),
        "rimraf" | "del-cli" => file_command.judge_removals(&operands(command, ValueOptions::NONE), Depth::Recursive),
        "shred" => file_command.judge_shred(),
        "find" => file_command.judge_find(),
        "rsync" => Vec::from_iter(file_command.judge_rsync()),
        "mv" => file_command.judge_mv(),
        "chmod" | "chown" | "chgrp" => file_command.judge_permissions(),
        "dd" | "cp" => {
            let written = file_changes(command, &|_| false);
            Vec::from_iter(disks::judge_write(written.iter().map(|change| change.path.as_str())))
        }
        _ if inline::is_interpreter(command) => file_command.judge_inline_code(),
        _ => Vec::from_iter(disks::judge_disk_tool(command)),
    }
}

/// A command that acts on files, and the project in which it runs.
struct FileCommand<'a> {
    command: &'a Command,
    project: &'a Path,
}

impl FileCommand<'_> {
    fn judge_rm(&self) -> Vec<Objection> {
        let parsed = options::parse(self.command.arguments(), ValueOptions::NONE);
        let depth = if parsed.options.iter().any(is_recursive_flag) { Depth::Recursive } else { Depth::FilesOnly };
        self.judge_removals(&parsed.operands, depth)
    }

    fn judge_shred(&self) -> Vec<Objection> {
        let mut objections = Vec::new();
        for path in operands(self.command, ValueOptions::short("ns")) {
            let shreds_file = rules::SHRED.ask(format!("overwrites `{path}` beyond recovery"));
            objections
                .push(disks::judge_write([path]).unwrap_or(shreds_file.about(normalise(&self.command.cwd, path))));
        }
        objections
    }

    fn judge_find(&self) -> Vec<Objection> {
        let arguments = self.command.arguments();
        let mut paths = paths_removed_by_find(arguments);
        if finds_only_empty_folders(arguments) {
            // Removing the project's empty folders loses nothing, so only the paths outside it are judged.
            paths.retain(|path| !self.is_in_project(path));
        }
        self.judge_removals(&paths, Depth::Recursive)
    }

    /// With `--delete` or one of its variants, `rsync` removes from its target whatever the source lacks.
    fn judge_rsync(&self) -> Option<Objection> {
        let parsed = options::parse(self.command.arguments(), RSYNC_OPTIONS);
        let deletes = parsed.options.iter().any(|option| option.name.starts_with("del"));
        if !deletes || parsed.has(&["n", "dry-run"]) {
            return None;
        }
        let target = parsed.operands.last()?;
        let is_remote = target.contains(':');
        if is_remote {
            return Some(rules::RSYNC_DELETE.ask(format!("deletes whatever else is in `{target}`")));
        }
        self.judge_removal(target, Depth::Recursive)
    }

    /// A move can be undone, so it is never refused. It is asked about if removing its source would be refused.
    fn judge_mv(&self) -> Vec<Objection> {
        let sources = FileCopy::of(self.command).map(|copy| copy.sources).unwrap_or_default();
        let removals = self.judge_removals(&sources, Depth::Recursive).into_iter();
        let vital_folders =
            removals.filter(|removal| removal.severity == Severity::Deny).filter_map(|removal| removal.path);
        vital_folders
            .map(|path| rules::MOVE_VITAL.ask("moves a folder that everything else depends on").about(path))
            .collect()
    }

    /// Judges a recursive change of mode, owner or group.
    fn judge_permissions(&self) -> Vec<Objection> {
        let parsed = options::parse(self.command.arguments(), ValueOptions::NONE);
        match parsed.operands.split_first() {
            Some((setting, paths)) if parsed.has(&["R", "recursive"]) => {
                paths.iter().filter_map(|path| self.judge_permissions_of(path, setting)).collect()
            }
            _ => Vec::new(),
        }
    }

    /// `setting` is the new mode, owner or group. A path that is safe to remove is also safe to change in this way.
    fn judge_permissions_of(&self, path: &str, setting: &str) -> Option<Objection> {
        let removal = self.judge_removal(path, Depth::Recursive)?;
        let folder = removal.path?;
        let is_outside = !self.is_in_project(path);
        if is_outside && removal.severity == Severity::Deny {
            let effect = "changes the permissions of a whole home or system folder";
            return Some(rules::PERMISSIONS_SYSTEM.deny(effect).about(folder));
        }
        let changes_ownership = self.command.program() != "chmod";
        let is_drastic_mode = DRASTIC_MODES.iter().any(|mode| setting.ends_with(mode));
        if is_outside || changes_ownership || is_drastic_mode {
            let effect = format!("changes the permissions of everything in `{path}`");
            return Some(rules::PERMISSIONS.ask(effect).about(folder));
        }
        None
    }

    /// Judges the folders that an interpreter's code removes. The code may be in any argument, or on the input.
    fn judge_inline_code(&self) -> Vec<Objection> {
        let mut folders = Vec::new();
        for code in self.command.arguments_and_input() {
            let calls = inline::calls(self.command, code, &REMOVING_FUNCTIONS);
            folders.extend(calls.into_iter().take(MAX_CALLS_PER_TEXT).map(folder_removed_by_call));
        }
        self.judge_removals(&folders, Depth::Recursive)
    }

    fn judge_removals(&self, paths: &[impl AsRef<str>], depth: Depth) -> Vec<Objection> {
        paths.iter().filter_map(|path| self.judge_removal(path.as_ref(), depth)).collect()
    }

    fn judge_removal(&self, path: &str, depth: Depth) -> Option<Objection> {
        removal::judge(path, depth, &self.command.cwd, self.project)
    }

    fn is_in_project(&self, path: &str) -> bool {
        normalise(&self.command.cwd, path).starts_with(checkout::root_of(self.project))
    }
}

fn operands(command: &Command, value_options: ValueOptions) -> Vec<&str> {
    options::parse(command.arguments(), value_options).operands
}

/// Whether the option is `-r`, `-R`, or `--recursive`, which may be shortened.
fn is_recursive_flag(option: &ParsedOption<'_>) -> bool {
    if option.is_long { "recursive".starts_with(option.name) } else { matches!(option.name, "r" | "R") }
}

/// Whether the tests of a `find` command limit it to `-type d -empty`.
fn finds_only_empty_folders(arguments: &[String]) -> bool {
    // `find` deletes before it looks at the tests that follow.
    let tests: Vec<_> = arguments.iter().map(String::as_str).take_while(|word| *word != "-delete").collect();
    let picks_folders = tests.windows(2).any(|pair| pair == ["-type", "d"]);
    let picks_empty = tests.windows(2).any(|pair| !["!", "-not", "("].contains(&pair[0]) && pair[1] == "-empty");
    let may_reach_more = arguments.iter().any(|word| matches_any("-o -or , -exec*", word));
    picks_folders && picks_empty && !may_reach_more
}

/// The path in the first argument of a call such as `rmtree("build")`, or the character `UNKNOWN` if the code does not
/// show the path. `arguments` is the code after the `(`.
fn folder_removed_by_call(arguments: &str) -> String {
    let argument = arguments.split([',', '\n', ';']).next().unwrap_or("");
    let quoted = argument.split(['"', '\'']).nth(1);
    let home = std::env::home_dir().unwrap_or_default().display().to_string();
    // As in `os.environ["HOME"]`.
    if quoted == Some("HOME") {
        return home;
    }
    if HOME_EXPRESSIONS.iter().any(|expression| argument.contains(expression)) {
        return format!("{home}/{}", quoted.unwrap_or(""));
    }
    if let Some(path) = quoted {
        // As in `expanduser("~")` and `expand_path("~")`.
        if argument.contains("expand") {
            return path.replacen('~', &home, 1);
        }
        // A format string, a sum of strings or a look-up makes another path of the quoted text.
        let is_computed = argument.starts_with('f') || argument.contains(['+', '[']);
        if !is_computed {
            return path.to_owned();
        }
    }
    if argument.contains("cwd()") { ".".to_owned() } else { UNKNOWN.to_string() }
}
