//! The result of the analysis: the simple commands that a text would run, and the files that they would write.

use std::collections::{HashMap, HashSet};
use std::iter;
use std::path::{Path, PathBuf};

use super::limits::MAX_COMMAND_BYTES;
use super::surroundings::Surroundings;
use crate::base::paths::normalise;
use crate::base::wildcard::matches_any;

/// Stands for text that only running the command would show.
pub(crate) const UNKNOWN: char = '\u{e000}';
/// Follows `UNKNOWN` where the unknown text is downloaded or decoded, as by `curl` or `base64 -d`.
pub(crate) const FETCHED: char = '\u{e006}';

/// All that a shell command would do, as far as its text shows.
#[derive(Debug, Default)]
pub(crate) struct Script {
    /// The commands in the order in which they would start. `sudo rm x` gives two: `sudo rm x`, then `rm x`.
    pub(crate) commands: Vec<Command>,
    /// Whether part of the text did not parse, and was only split into words.
    pub(crate) is_uncertain: bool,
    /// The content of each file that the commands write.
    pub(super) files: HashMap<PathBuf, String>,
    /// The files of which a test such as `[ -f x ]` asks whether they are there.
    pub(super) tested_files: HashSet<PathBuf>,
}

impl Script {
    /// The command at `index`, then the command that starts it, and so on outward.
    pub(crate) fn with_wrappers(&self, index: usize) -> impl Iterator<Item = &Command> {
        iter::successors(self.commands.get(index), |command| self.commands.get(command.parent?))
    }

    /// Whether the command at `index` starts another. A command is recorded just before the first that it starts.
    pub(crate) fn is_wrapper(&self, index: usize) -> bool {
        self.commands.get(index + 1).is_some_and(|next| next.parent == Some(index))
    }

    /// Whether the script asks if there is a file at `path`, which is absolute.
    pub(crate) fn tests_for_file(&self, path: &Path) -> bool {
        self.tested_files.contains(path)
    }

    /// What the script itself writes to the file at `path`, if it writes there.
    pub(crate) fn written(&self, cwd: &Path, path: &str) -> Option<&str> {
        self.files.get(&normalise(cwd, path)).map(String::as_str)
    }

    /// What `command` would read from `path`: its input, what the script writes there, or the file on disk.
    /// A file on disk gives `None` if it cannot be read, or is larger than a command may be.
    pub(crate) fn content(
        &self,
        command: &Command,
        cwd: &Path,
        path: &str,
        surroundings: &dyn Surroundings,
    ) -> Option<String> {
        if path == "-" || path == "/dev/stdin" {
            return Some(command.stdin.clone());
        }
        match self.written(cwd, path) {
            Some(content) => Some(content.to_owned()),
            None => surroundings.read_file(&cwd.join(path), MAX_COMMAND_BYTES as u64),
        }
    }

    /// What the script itself writes to the file at `path`. The content of any other file is unknown.
    pub(super) fn written_or_unknown(&self, cwd: &Path, path: &str) -> String {
        self.written(cwd, path).map_or_else(unknown, str::to_owned)
    }

    /// Notes that the file at `path` now holds `content`.
    pub(super) fn write_file(&mut self, cwd: &Path, path: &str, content: String) {
        self.files.insert(normalise(cwd, path), content);
    }
}

/// One simple command: a program with its arguments, input and output.
#[derive(Clone, Debug, Default)]
pub(crate) struct Command {
    /// The program and its arguments, expanded and unquoted. A bare redirect has no words.
    pub(crate) words: Vec<String>,
    /// The names and values that the analysed text itself sets in the command's environment.
    pub(crate) env: Vec<(String, String)>,
    pub(crate) cwd: PathBuf,
    pub(crate) stdin: String,
    /// What it prints, whether or not that is redirected.
    pub(crate) output: String,
    /// The files that its output goes to.
    pub(crate) writes: Vec<FileWrite>,
    /// The files that `<` gives it as input.
    pub(crate) reads: Vec<String>,
    /// The index in the script of the command that starts this one, as `sudo` starts `rm`.
    pub(crate) parent: Option<usize>,
    /// Whether the words were only found among the arguments of a program that may well not run them.
    pub(crate) is_guess: bool,
}

impl Command {
    /// The program's name without its folder, and without the `.exe` of Windows. It is empty for a bare redirect.
    pub(crate) fn program(&self) -> &str {
        let name = self.words.first().and_then(|word| word.rsplit(['/', '\\']).next()).unwrap_or("");
        name.strip_suffix(".exe").unwrap_or(name)
    }

    /// The program's name without the version that `npx` allows after it, as in `rimraf@5`.
    pub(crate) fn program_without_version(&self) -> &str {
        self.program().split('@').next().unwrap_or("")
    }

    pub(crate) fn arguments(&self) -> &[String] {
        self.words.get(1..).unwrap_or(&[])
    }

    /// Every text that the program is handed: each argument, and then its input.
    pub(crate) fn arguments_and_input(&self) -> impl Iterator<Item = &str> {
        self.arguments().iter().chain([&self.stdin]).map(String::as_str)
    }

    /// Whether any argument is exactly one of `words`.
    pub(crate) fn has_argument(&self, words: &[&str]) -> bool {
        self.arguments().iter().any(|argument| words.contains(&argument.as_str()))
    }

    /// Whether any argument matches one of the wildcard `patterns`, which are set apart by spaces.
    pub(crate) fn has_argument_like(&self, patterns: &str) -> bool {
        self.arguments().iter().any(|argument| matches_any(patterns, argument))
    }

    /// A command that `self` starts. It inherits all but the words: the environment, folder and input among them.
    pub(super) fn child(&self, words: Vec<String>) -> Self {
        Self { words, ..self.clone() }
    }
}

/// A file that a redirect or `tee` sends output to.
#[derive(Clone, Debug)]
pub(crate) struct FileWrite {
    /// The path as the command spells it, after expansion.
    pub(crate) path: String,
    pub(crate) append: bool,
}

/// The text as a person can read it, with `$…` for each part that is unknown.
pub(crate) fn with_unknown_shown(text: &str) -> String {
    text.replace(UNKNOWN, "$…").replace(FETCHED, "")
}

/// A text of which nothing is known.
pub(super) fn unknown() -> String {
    UNKNOWN.to_string()
}

/// A text of which it is known only that it was downloaded or decoded.
pub(super) fn fetched() -> String {
    format!("{UNKNOWN}{FETCHED}")
}
