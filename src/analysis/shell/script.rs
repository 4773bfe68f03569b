//! The result of the analysis: the simple commands that a text would run, and the files that they would write.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use super::limits::MAX_COMMAND_BYTES;
use super::surroundings::Surroundings;
use crate::base::paths::normalise;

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
}

impl Script {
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
}

impl Command {
    /// The program's name without its folder. It is empty for a bare redirect.
    pub(crate) fn program(&self) -> &str {
        self.words.first().and_then(|word| word.rsplit('/').next()).unwrap_or("")
    }

    pub(crate) fn arguments(&self) -> &[String] {
        self.words.get(1..).unwrap_or(&[])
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

/// A text of which nothing is known.
pub(super) fn unknown() -> String {
    UNKNOWN.to_string()
}

/// A text of which it is known only that it was downloaded or decoded.
pub(super) fn fetched() -> String {
    format!("{UNKNOWN}{FETCHED}")
}
