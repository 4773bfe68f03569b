//! Works out what a shell command would run, without running it.
//!
//! Every branch counts as taken. Variables, functions, pipes, here-documents and files written
//! earlier in the same command are followed; whatever cannot be known is the character `UNKNOWN`.

pub(crate) mod git;
pub(crate) mod inline;
pub(crate) mod options;
mod programs;
mod reading;
mod recover;
#[cfg(test)]
mod tests;
mod walk;
mod words;
mod wrappers;

use std::collections::HashMap;
use std::path::{Path, PathBuf};

pub(crate) use programs::edited_in_place;
pub(crate) use reading::only_reads;
pub(crate) use wrappers::found_paths;

use crate::base::paths::normalise;

/// Stands for text that only running the command would show.
pub(crate) const UNKNOWN: char = '\u{e000}';
/// Follows `UNKNOWN` where that text is downloaded or decoded.
pub(crate) const FETCHED: char = '\u{e006}';
const MAX_COMMAND_BYTES: usize = 1 << 20;
const MAX_DEPTH: usize = 128;
/// Work is bounded by size and steps, not by a clock, so a verdict never depends on the machine's load.
const MAX_STEPS: usize = 400_000;
/// This many bytes of expanded text cost one step.
const BYTES_PER_STEP: usize = 64;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum TooComplex {
    Size,
    Depth,
    Work,
}

impl std::fmt::Display for TooComplex {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(
            ["it is larger than 1 MB", "it nests more than 128 deep", "it has or expands to too many parts"]
                [*self as usize],
        )
    }
}

#[derive(Debug, Default)]
pub(crate) struct Script {
    /// In the order in which they would start. A wrapper and the command that it runs are both here.
    pub(crate) commands: Vec<Command>,
    /// Part of the text did not parse, and was only split into words.
    pub(crate) is_uncertain: bool,
    files: HashMap<PathBuf, String>,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Command {
    /// Expanded and unquoted. Empty for a bare redirect.
    pub(crate) words: Vec<String>,
    /// What the text itself sets in the command's environment.
    pub(crate) env: Vec<(String, String)>,
    pub(crate) cwd: PathBuf,
    pub(crate) stdin: String,
    pub(crate) output: String,
    pub(crate) writes: Vec<Write>,
}

#[derive(Clone, Debug)]
pub(crate) struct Write {
    pub(crate) path: String,
    pub(crate) append: bool,
}

impl Command {
    pub(crate) fn program(&self) -> &str {
        self.words.first().and_then(|word| word.rsplit('/').next()).unwrap_or("")
    }

    pub(crate) fn arguments(&self) -> &[String] {
        self.words.get(1..).unwrap_or(&[])
    }
}

impl Script {
    /// What the script itself writes to a file.
    pub(crate) fn written(&self, cwd: &Path, path: &str) -> Option<&str> {
        self.files.get(&normalise(cwd, path)).map(String::as_str)
    }

    /// What `command` would read from `path`: its input, what the script writes there, or the file on disk.
    pub(crate) fn content(&self, command: &Command, cwd: &Path, path: &str) -> Option<String> {
        if ["-", "/dev/stdin"].contains(&path) {
            return Some(command.stdin.clone());
        }
        let on_disk = || {
            let path = cwd.join(path);
            path.metadata().ok().filter(|file| file.is_file() && file.len() <= MAX_COMMAND_BYTES as u64)?;
            Some(String::from_utf8_lossy(&std::fs::read(path).ok()?).into_owned())
        };
        self.written(cwd, path).map(str::to_owned).or_else(on_disk)
    }
}

pub(crate) fn analyse(text: &str, cwd: &Path) -> Result<Script, TooComplex> {
    if text.len() > MAX_COMMAND_BYTES {
        return Err(TooComplex::Size);
    }
    let mut shell = Shell {
        script: Script::default(),
        scope: Scope { cwd: cwd.to_owned(), ..Scope::default() },
        depth: 0,
        steps: 0,
    };
    shell.run_text(text, &unknown())?;
    Ok(shell.script)
}

fn unknown() -> String {
    UNKNOWN.to_string()
}

/// A step's standard output.
type Outcome = Result<String, TooComplex>;

struct Shell {
    script: Script,
    scope: Scope,
    depth: usize,
    steps: usize,
}

/// What a subshell gets a copy of.
#[derive(Clone, Default)]
struct Scope {
    cwd: PathBuf,
    /// An array has several values.
    variables: HashMap<String, Vec<String>>,
    exported: Vec<(String, String)>,
    /// The text of each function's body and each alias.
    functions: HashMap<String, String>,
    positional: Option<Vec<String>>,
}

impl Shell {
    fn spend(&mut self, bytes: usize) -> Result<(), TooComplex> {
        self.steps += 1 + bytes / BYTES_PER_STEP;
        if self.steps > MAX_STEPS { Err(TooComplex::Work) } else { Ok(()) }
    }

    fn deeper<T>(&mut self, step: impl FnOnce(&mut Self) -> Result<T, TooComplex>) -> Result<T, TooComplex> {
        self.spend(0)?;
        if self.depth == MAX_DEPTH {
            return Err(TooComplex::Depth);
        }
        self.depth += 1;
        let result = step(self);
        self.depth -= 1;
        result
    }

    fn in_subshell(&mut self, step: impl FnOnce(&mut Self) -> Outcome) -> Outcome {
        let Scope { variables, functions, exported, .. } = &self.scope;
        let texts =
            variables.values().flatten().chain(functions.values()).chain(exported.iter().map(|(_, value)| value));
        self.spend(texts.map(|text| text.len() + 16).sum())?;
        let outer = self.scope.clone();
        let output = step(self);
        self.scope = outer;
        output
    }
}
