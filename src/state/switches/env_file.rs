//! Reads and edits a file of `FND_*` switches, whether the user's or a project's.

use std::fs::{self, File};
use std::io::{self, Read, Seek, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};

use crate::base::dotenv::assignment;
use crate::base::text::{BYTE_ORDER_MARK, line_ending};
use crate::protocol::policy::is_switch_name;

/// A file of `NAME=value` lines. One that does not exist is empty.
pub(crate) struct EnvFile {
    /// Where changes are written.
    pub(crate) path: PathBuf,
    /// Where the text came from: `path`, or the file's older location if `path` does not exist and the older file does.
    pub(crate) read_from: PathBuf,
    text: String,
    /// The message for a file that exists and could not be read.
    read_error: Option<String>,
}

impl EnvFile {
    /// Reads the file at `path`, or else the one at its `older` location.
    pub(super) fn read(path: PathBuf, older: &Path) -> Self {
        // Only a regular file: reading a pipe would hang the hook, and a hung guard lets the command run.
        let Some(found) = [path.as_path(), older].into_iter().find(|candidate| candidate.is_file()) else {
            return Self { read_from: path.clone(), path, text: String::new(), read_error: None };
        };
        let read_from = found.to_owned();
        match fs::read_to_string(&read_from) {
            Ok(text) => Self { path, read_from, text, read_error: None },
            Err(error) => {
                let message = format!("fnd-hook ignores {}: {error}", read_from.display());
                Self { path, read_from, text: String::new(), read_error: Some(message) }
            }
        }
    }

    /// The name and value on each line that sets a switch.
    pub(crate) fn entries(&self) -> impl Iterator<Item = (&str, &str)> {
        self.text.lines().filter_map(parse_switch_line)
    }

    /// The value on the last line that sets `name`, unless that is empty.
    pub(crate) fn get(&self, name: &str) -> Option<&str> {
        let (_, value) = self.entries().filter(|(key, _)| *key == name).last()?;
        if value.is_empty() { None } else { Some(value) }
    }

    /// Why the file has no effect, or else the first of its lines that is mistyped.
    pub(super) fn problem(&self) -> Option<String> {
        if self.read_error.is_some() {
            return self.read_error.clone();
        }
        let line_number = self.text.lines().position(is_mistyped)? + 1;
        let file = self.read_from.display();
        Some(format!("fnd-hook ignores line {line_number} of {file}: write it as `FND_NAME=value`"))
    }

    /// Sets a switch in the file on disk. `self` is not updated, so `get` still gives the old value.
    pub(crate) fn set(&self, name: &str, value: &str) -> Result<()> {
        self.rewrite(name, Some(&format!("{name}={value}")))
    }

    /// Removes a switch from the file on disk. `self` is not updated, so `get` still gives the old value.
    pub(crate) fn unset(&self, name: &str) -> Result<()> {
        self.rewrite(name, None)
    }

    /// Replaces the lines that set `name` with `new_line`. With `None`, they are only removed.
    fn rewrite(&self, name: &str, new_line: Option<&str>) -> Result<()> {
        if let Some(message) = &self.read_error {
            bail!("{message}");
        }
        self.rewrite_under_lock(name, new_line).with_context(|| format!("cannot write {}", self.path.display()))
    }

    fn rewrite_under_lock(&self, name: &str, new_line: Option<&str>) -> io::Result<()> {
        fs::create_dir_all(self.path.parent().unwrap_or(&self.path))?;
        let mut file = File::options().read(true).write(true).create(true).truncate(false).open(&self.path)?;
        file.lock()?;
        let mut on_disk = String::new();
        file.read_to_string(&mut on_disk)?;
        // Once this file exists, the file at the older location is no longer read. So a new file starts with the text
        // that was read from there.
        let old = if on_disk.is_empty() { &self.text } else { &on_disk };
        let new = replace_lines(old, name, new_line);
        file.rewind()?;
        file.write_all(new.as_bytes())?;
        file.set_len(new.len() as u64)
    }
}

/// The name and value of a line that sets a switch.
pub(crate) fn parse_switch_line(line: &str) -> Option<(&str, &str)> {
    assignment(line).filter(|(name, _)| name.starts_with("FND_"))
}

/// Whether a line looks as if it should set a switch, and sets none.
fn is_mistyped(line: &str) -> bool {
    let mut words = line.split(|c: char| c.is_whitespace() || c == BYTE_ORDER_MARK);
    let Some(first_word) = words.find(|word| !["", "export", "set"].contains(word)) else { return false };
    let looks_like_switch = first_word.to_uppercase().replace('-', "_").starts_with("FND_");
    let sets_switch = parse_switch_line(line).is_some_and(|(name, _)| is_switch_name(name));
    looks_like_switch && !sets_switch
}

/// Removes the lines that set `name`, and keeps all other lines. `new_line` takes the place of the first removed line,
/// or else goes at the end.
fn replace_lines(text: &str, name: &str, mut new_line: Option<&str>) -> String {
    let ending = line_ending(text);
    let mut result = String::new();
    for line in text.lines() {
        let sets_name = parse_switch_line(line).is_some_and(|(key, _)| key == name);
        if !sets_name {
            result.extend([line, ending]);
        } else if let Some(new_line) = new_line.take() {
            result.extend([new_line, ending]);
        }
    }
    if let Some(new_line) = new_line {
        result.extend([new_line, ending]);
    }
    result
}
