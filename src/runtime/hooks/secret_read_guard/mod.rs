//! `secret-read-guard`: asks before the agent reads `.env` files, private keys or credentials.
//!
//! This file finds the paths that a call reads, with the help of `readers` for a shell command. `files` says whether
//! a path holds a secret.

mod files;
mod readers;

use std::path::PathBuf;

use serde_json::Value;

use self::files::secret_in;
use crate::analysis::shell::{Command, FileCopy, Script, UNKNOWN};
use crate::base::paths::{expand_wildcards, normalise, normalise_with_home};
use crate::protocol::event::{Action, ToolCall};
use crate::runtime::call::Call;
use crate::runtime::verdicts::Objection;

/// The arguments in which the hosts' search tools, and MCP servers for files, take what to read.
const PATH_KEYS: [&str; 9] =
    ["path", "paths", "file_path", "filePath", "dir_path", "relative_path", "glob", "include", "include_pattern"];
/// An MCP tool with one of these in its name shows the files that it is given.
const READING_TOOL_WORDS: [&str; 6] = ["read", "view", "cat", "get_file_content", "grep", "search_for"];
/// A command's further files are not looked at, since each costs calls to the disk.
const MAX_PATHS: usize = 2000;

pub(super) fn objections(call: &Call<'_>) -> Vec<Objection> {
    let Some(Ok(script)) = call.script() else {
        let paths = call.event.tool.iter().flat_map(paths_of_tool).map(|path| call.path_of_file_tool(path));
        return paths.flat_map(expand_wildcards).filter_map(|path| judge(call, path)).collect();
    };
    let reads = (0..script.commands.len()).flat_map(|index| {
        let paths = paths_of_command(call, script, index).into_iter().flat_map(expand_wildcards);
        paths.map(move |path| (index, path))
    });
    reads.take(MAX_PATHS).filter_map(|(index, path)| Some(judge(call, path)?.in_command(Some(index)))).collect()
}

fn judge(call: &Call<'_>, path: PathBuf) -> Option<Objection> {
    let secret = secret_in(&path, &call.machine)?;
    let shown = path.strip_prefix(call.project).unwrap_or(&path).display();
    Some(secret.rule.ask(format!("reads `{shown}`, which holds {}", secret.content)).about(path))
}

/// The paths that a tool other than the shell reads.
fn paths_of_tool(call: &ToolCall) -> Vec<&str> {
    let reads_its_paths = match &call.action {
        Action::Read { path } => return vec![path],
        Action::Other { name } => name == "Grep",
        Action::Mcp { tool, .. } => READING_TOOL_WORDS.iter().any(|word| is_word_of(word, tool)),
        _ => false,
    };
    if !reads_its_paths {
        return Vec::new();
    }
    let values = PATH_KEYS.iter().map(|key| &call.input[key]);
    let items = values.flat_map(|value| value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice));
    items.filter_map(Value::as_str).filter(|path| !path.starts_with('!')).collect()
}

/// Whether one of the words in a tool's name starts with `word`: `read` is in `fs_readFile`, and not in `get_thread`.
fn is_word_of(word: &str, tool: &str) -> bool {
    format!("_{}", tool.replace('-', "_")).contains(&format!("_{word}"))
}

/// The paths that the script's command at `index` reads.
fn paths_of_command(call: &Call<'_>, script: &Script, index: usize) -> Vec<PathBuf> {
    let command = &script.commands[index];
    let mut paths = Vec::new();
    if command.program() != "wc" {
        paths.clone_from(&command.reads);
    }
    // A wrapper's words are judged with the command that it starts.
    if !script.is_wrapper(index) && !makes_secret_copy(call, command) {
        paths.extend(readers::paths_read_by(command));
    }
    // Loading a file shows nothing, until a later command prints the variables.
    if matches!(command.program(), "source" | ".") && script.commands[index..].iter().any(prints_variables) {
        paths.extend(command.arguments().first().cloned());
    }
    paths.iter().map(|path| normalise_with_home(&command.cwd, path)).collect()
}

/// A copy such as `cp .env .env.bak` is as well guarded as its source.
fn makes_secret_copy(call: &Call<'_>, command: &Command) -> bool {
    let Some(copy) = FileCopy::of(command) else { return false };
    !copy.target.contains(':') && secret_in(&normalise(&command.cwd, copy.target), &call.machine).is_some()
}

fn prints_variables(command: &Command) -> bool {
    match command.program() {
        "printenv" => true,
        "env" | "set" | "export" => command.arguments().is_empty(),
        "echo" | "printf" => command.output.contains(UNKNOWN),
        _ => false,
    }
}
