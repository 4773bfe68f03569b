//! What a repository should have: whole files of ours, and our parts of the files that we share with the team.

use std::collections::BTreeMap;

use serde_json::Value;

use super::shared_json::JsonEntry;
use crate::generator::diagnostic::Diagnostic;
use crate::generator::model::Loss;
use crate::generator::tree::{File, RelPath, Tree};

/// All paths lead from the repository's root.
#[derive(Default)]
pub(super) struct Wanted {
    pub(super) files: Tree,
    pub(super) entries: BTreeMap<String, Vec<JsonEntry>>,
    /// The content of our marked block in each file.
    pub(super) blocks: BTreeMap<String, String>,
    pub(super) losses: Vec<Loss>,
    pub(super) diagnostics: Vec<Diagnostic>,
}

impl Wanted {
    pub(super) fn add_file(&mut self, path: RelPath, file: File) {
        if self.files.insert(path.clone(), file.clone()).is_some_and(|other| other != file) {
            let error = Diagnostic::error("duplicate-name", "two components would both be this file");
            self.diagnostics.push(error.file(path.as_str()).fix("rename one of them, or leave one out with `only`"));
        }
    }

    pub(super) fn add_member(&mut self, file: &str, path: &[&str], value: Value) {
        self.add_entry(file, JsonEntry::Member { path: owned(path), value });
    }

    pub(super) fn add_item(&mut self, file: &str, list: &[&str], value: Value) {
        self.add_entry(file, JsonEntry::Item { list: owned(list), value });
    }

    /// Adds hooks in the usual form: under `hooks`, a list for each event.
    pub(super) fn add_hooks(&mut self, file: &str, events: &Value) {
        for (event, groups) in events.as_object().into_iter().flatten() {
            for group in groups.as_array().into_iter().flatten() {
                self.add_item(file, &["hooks", event], group.clone());
            }
        }
    }

    pub(super) fn add_to_block(&mut self, file: &str, text: &str) {
        let block = self.blocks.entry(file.to_owned()).or_default();
        *block = format!("{block}\n\n{}", text.trim()).trim().to_owned();
    }

    fn add_entry(&mut self, file: &str, entry: JsonEntry) {
        let entries = self.entries.entry(file.to_owned()).or_default();
        if !entries.contains(&entry) {
            entries.push(entry);
        }
    }
}

fn owned(keys: &[&str]) -> Vec<String> {
    keys.iter().map(|key| (*key).to_owned()).collect()
}
