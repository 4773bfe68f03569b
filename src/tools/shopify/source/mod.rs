//! A theme's own Liquid and JSON, on the disk or at a commit.
//!
//! `json` parses its JSON files, `schemas` finds what each section and block takes, `content` finds the sections and
//! blocks that the JSON files place, and `merge` joins two edits of such a file.

pub(super) mod content;
pub(super) mod json;
pub(super) mod merge;
pub(super) mod schemas;

use std::collections::BTreeMap;
use std::io::{Seek, Write};
use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result, ensure};

use super::theme_folder::files_in;
use crate::tools::git::git;

const FOLDERS: [&str; 7] = ["blocks", "config", "layout", "locales", "sections", "snippets", "templates"];
pub(super) const SETTINGS_DATA: &str = "config/settings_data.json";

/// The text of each Liquid and JSON file, by its path in the theme.
#[derive(Default)]
pub(super) struct ThemeFiles(BTreeMap<String, String>);

impl ThemeFiles {
    pub(super) fn on_disk(theme_folder: &Path) -> Result<Self> {
        let mut files = Self::default();
        for folder in FOLDERS {
            for name in files_in(&theme_folder.join(folder)).iter().filter(|name| is_source(name)) {
                let path = format!("{folder}/{name}");
                let bytes = std::fs::read(theme_folder.join(&path)).with_context(|| format!("cannot read {path}"))?;
                files.insert(&path, &bytes);
            }
        }
        Ok(files)
    }

    pub(super) fn at_commit(theme_folder: &Path, commit: &str) -> Result<Self> {
        let listing = git(theme_folder, &[&["ls-tree", "-r", "-z", commit, "--"], &FOLDERS[..]].concat())?;
        let mut paths = Vec::new();
        let mut blob_ids = String::new();
        // An entry reads `MODE TYPE ID`, a tab, and the path.
        for (about, path) in listing.split('\0').filter_map(|entry| entry.split_once('\t')) {
            if let Some((_mode, id)) = about.split_once(" blob ")
                && is_source(path)
            {
                paths.push(path);
                blob_ids += &format!("{id}\n");
            }
        }
        let output = read_blobs(theme_folder, &blob_ids)?;
        let mut rest = output.as_slice();
        let mut files = Self::default();
        for path in paths {
            let content = take_blob(&mut rest).with_context(|| format!("git cannot read {path} at {commit}"))?;
            files.insert(path, content);
        }
        Ok(files)
    }

    /// A checkout may have other line ends than its commit, so all become `\n`.
    fn insert(&mut self, path: &str, bytes: &[u8]) {
        let text = String::from_utf8_lossy(bytes).trim_start_matches('\u{feff}').replace("\r\n", "\n");
        self.0.insert(path.to_owned(), text);
    }

    pub(super) fn get(&self, path: &str) -> Option<&str> {
        self.0.get(path).map(String::as_str)
    }

    pub(super) fn iter(&self) -> impl Iterator<Item = (&str, &str)> {
        self.0.iter().map(|(path, text)| (path.as_str(), text.as_str()))
    }
}

/// Whether merchants change this file in the theme editor.
pub(super) fn is_editor_json(path: &str) -> bool {
    let is_template_or_group = path.starts_with("templates/") || path.starts_with("sections/");
    path == SETTINGS_DATA || (is_template_or_group && path.ends_with(".json"))
}

fn is_source(path: &str) -> bool {
    path.ends_with(".json") || path.ends_with(".liquid")
}

/// Has one run of git print all the blobs.
fn read_blobs(folder: &Path, blob_ids: &str) -> Result<Vec<u8>> {
    let mut input = tempfile::tempfile()?;
    input.write_all(blob_ids.as_bytes())?;
    input.rewind()?;
    let ran = Command::new("git").args(["cat-file", "--batch"]).current_dir(folder).stdin(input).output()?;
    ensure!(ran.status.success(), "`git cat-file` failed: {}", String::from_utf8_lossy(&ran.stderr).trim());
    Ok(ran.stdout)
}

/// Takes the first blob off git's output, where each is a line `ID blob SIZE`, its content and a line break.
fn take_blob<'a>(output: &mut &'a [u8]) -> Option<&'a [u8]> {
    let header_end = output.iter().position(|byte| *byte == b'\n')?;
    let size: usize = str::from_utf8(&output[..header_end]).ok()?.rsplit(' ').next()?.parse().ok()?;
    let (content, rest) = output[header_end + 1..].split_at_checked(size)?;
    *output = rest.get(1..)?;
    Some(content)
}
