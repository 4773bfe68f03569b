//! Works out which files a program removes or changes, from its arguments. Redirects are not its concern.

use super::find::paths_removed_by_find;
use super::git::GitCommand;
use super::in_place::edited_in_place;
use super::inline;
use super::options::{self, ValueOptions, words_after};
use super::script::Command;

const TRUNCATE_OPTIONS: ValueOptions = ValueOptions::short_and_long("sr", &["size", "reference"]);
const LONG_COPY_OPTIONS: &[&str] = &["target-directory", "suffix", "mode", "exclude", "include", "filter"];
const COPY_OPTIONS: ValueOptions = ValueOptions::short_and_long("tSmog", LONG_COPY_OPTIONS);
const RSYNC_OPTIONS: ValueOptions = ValueOptions::short_and_long("e", LONG_COPY_OPTIONS);
const SCP_OPTIONS: ValueOptions = ValueOptions::short("iPoFJ");
const SORT_OPTIONS: ValueOptions = ValueOptions::short_and_long("okt", &["output"]);
const CURL_OPTIONS: ValueOptions = ValueOptions::short_and_long("oHdXuA", &["output"]);
const WGET_OPTIONS: ValueOptions = ValueOptions::short_and_long("O", &["output-document"]);

/// One path that a program acts on.
pub(crate) struct FileChange {
    /// The path as the command spells it.
    pub(crate) path: String,
    pub(crate) kind: ChangeKind,
}

/// What becomes of a file's content.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum ChangeKind {
    /// It is deleted, or moved away.
    Removed,
    /// Other content takes its place, and none of the old stays.
    Replaced,
    /// It is changed in part, or added to.
    Edited,
}

/// The changes that `command` makes. `is_folder` says whether a path, as the command spells it, is a folder.
pub(crate) fn file_changes(command: &Command, is_folder: &dyn Fn(&str) -> bool) -> Vec<FileChange> {
    if let Some(copy) = FileCopy::of(command) {
        return copy.changes(is_folder);
    }
    if let Some(git) = GitCommand::of(command) {
        return changes_by_git(&git);
    }
    let arguments = command.arguments();
    match command.program_without_version() {
        "rm" | "unlink" | "rmdir" | "shred" | "trash" | "trash-put" | "rimraf" => {
            all_of(ChangeKind::Removed, options::parse(arguments, ValueOptions::NONE).operands)
        }
        "find" => all_of(ChangeKind::Removed, paths_removed_by_find(arguments)),
        "truncate" => changes_by_truncate(command),
        "dd" => all_of(ChangeKind::Replaced, arguments.iter().filter_map(|word| word.strip_prefix("of="))),
        "sort" => all_of(ChangeKind::Replaced, options::parse(arguments, SORT_OPTIONS).values(&["o", "output"])),
        "openssl" => all_of(ChangeKind::Replaced, words_after(arguments, &["-out", "-keyout"])),
        "curl" | "wget" => all_of(ChangeKind::Replaced, downloaded_files(command)),
        "ed" | "ex" | "sponge" | "patch" => {
            all_of(ChangeKind::Edited, options::parse(arguments, ValueOptions::NONE).operands)
        }
        _ => all_of(ChangeKind::Edited, edited_in_place(command).into_iter().chain(inline::written_files(command))),
    }
}

fn all_of(kind: ChangeKind, paths: impl IntoIterator<Item = impl Into<String>>) -> Vec<FileChange> {
    paths.into_iter().map(|path| FileChange { path: path.into(), kind }).collect()
}

/// `git rm` and `git mv` act in git's own folder, so these paths are absolute.
fn changes_by_git(git: &GitCommand) -> Vec<FileChange> {
    let parsed = git.options();
    if !["rm", "mv"].contains(&git.verb.as_str()) || parsed.has(&["n", "dry-run"]) {
        return Vec::new();
    }
    all_of(ChangeKind::Removed, parsed.operands.iter().map(|path| git.cwd.join(path).display().to_string()))
}

/// A size such as `+1M` makes a file longer, and cuts nothing off.
fn changes_by_truncate(command: &Command) -> Vec<FileChange> {
    let parsed = options::parse(command.arguments(), TRUNCATE_OPTIONS);
    let only_grows = parsed.first_value(&["s", "size"]).is_some_and(|size| size.starts_with(['+', '>']));
    all_of(if only_grows { ChangeKind::Edited } else { ChangeKind::Replaced }, parsed.operands)
}

/// The files that `curl` or `wget` saves.
pub(super) fn downloaded_files(command: &Command) -> Vec<&str> {
    let is_curl = command.program() == "curl";
    let parsed = options::parse(command.arguments(), if is_curl { CURL_OPTIONS } else { WGET_OPTIONS });
    let mut paths: Vec<_> = parsed.values(&["o", "O", "output", "output-document"]).collect();
    // With `-O`, curl names the file after the URL. wget does that unless `-O` names the file.
    let saves_under_remote_name = if is_curl { parsed.has(&["O"]) } else { paths.is_empty() };
    if saves_under_remote_name {
        paths.extend(parsed.operands.iter().filter_map(|address| address.rsplit('/').next()));
    }
    paths
}

/// A command that copies, moves or links its sources to a target.
pub(crate) struct FileCopy<'a> {
    pub(crate) sources: Vec<&'a str>,
    /// A file, or a folder in which each source takes the place of the file of its name.
    pub(crate) target: &'a str,
    pub(crate) is_move: bool,
    /// Whether the target as a whole may be replaced, even if it is a folder.
    pub(crate) may_replace_folder: bool,
    /// Whether what is at the target already stays, or is backed up.
    keeps_existing: bool,
}

impl<'a> FileCopy<'a> {
    /// Reads `command` as a copy, if it is one.
    pub(crate) fn of(command: &'a Command) -> Option<Self> {
        let program = command.program();
        let value_options = match program {
            "cp" | "mv" | "ln" | "install" => COPY_OPTIONS,
            "rsync" => RSYNC_OPTIONS,
            "scp" => SCP_OPTIONS,
            _ => return None,
        };
        let parsed = options::parse(command.arguments(), value_options);
        let mut sources = parsed.operands.clone();
        let target = parsed.first_value(&["t", "target-directory"]).or_else(|| sources.pop())?;
        let keeps_existing = match program {
            "ln" => !parsed.has(&["f", "force"]),
            _ => parsed.has(&["n", "no-clobber", "dry-run", "ignore-existing", "b", "backup"]),
        };
        let may_replace_folder = program == "ln" || parsed.has(&["r", "R", "a", "T"]);
        Some(Self { sources, target, is_move: program == "mv", may_replace_folder, keeps_existing })
    }

    /// Where `source` lands if the target is a folder.
    pub(crate) fn path_inside_target(&self, source: &str) -> String {
        let name = source.trim_end_matches('/').rsplit('/').next().unwrap_or("");
        format!("{}/{name}", self.target.trim_end_matches('/'))
    }

    fn changes(&self, is_folder: &dyn Fn(&str) -> bool) -> Vec<FileChange> {
        let kind = if self.keeps_existing { ChangeKind::Edited } else { ChangeKind::Replaced };
        let mut changes = if self.target.ends_with('/') || is_folder(self.target) {
            all_of(kind, self.sources.iter().map(|source| self.path_inside_target(source)))
        } else {
            all_of(kind, [self.target])
        };
        if self.is_move {
            changes.extend(all_of(ChangeKind::Removed, self.sources.iter().copied()));
        }
        changes
    }
}
