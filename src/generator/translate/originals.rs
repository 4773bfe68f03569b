//! Drops the files of a folder that the translation has copied elsewhere, if nothing looks for them at the old place.
//!
//! This is done only for a project with `include`, which asks for nothing to ship but what is used.

use super::output::{CopiedFolder, Output};
use crate::generator::source::scripts::is_script;
use crate::generator::tree::RelPath;

impl Output<'_> {
    pub(crate) fn drop_unneeded_originals(&mut self) {
        if self.config.include.is_none() {
            return;
        }
        for folder in std::mem::take(&mut self.copied_folders) {
            let holds_its_copy = folder.original.is_root() || folder.copy.below(&folder.original).is_some();
            if !holds_its_copy && !self.is_looked_for(&folder) {
                self.files.retain(|path, _| path.below(&folder.original).is_none());
            }
        }
    }

    /// A spare file does no harm, so any mention of the folder's name counts.
    fn is_looked_for(&self, folder: &CopiedFolder) -> bool {
        let is_inside = |path: &RelPath| path.below(&folder.original).is_some();
        let as_folder = format!("{}/", folder.original.name());
        let mentions = |text: &str, name: &str| starts_a_word(&text.replace(&format!("{}/", folder.copy), ""), name);

        let is_in_document = self.documents.iter().any(|document| {
            let values = serde_json::to_string(&document.content.values).unwrap_or_default();
            is_inside(&document.path) || mentions(&document.body, &as_folder) || mentions(&values, &as_folder)
        });
        let mut other_files = self.files.iter().filter(|(path, _)| !is_inside(path));
        let is_in_file = other_files.any(|(path, file)| {
            let name = if is_script(path, file) { folder.original.name() } else { &as_folder };
            mentions(file.text().unwrap_or(""), name)
        });
        // A `SKILL.md` that stays at the old place was put back there for something that reads it.
        is_in_document || is_in_file || self.files.contains_key(&folder.original.join("SKILL.md"))
    }
}

/// Whether `name` stands in `text`, and not as the end of a longer name.
fn starts_a_word(text: &str, name: &str) -> bool {
    text.match_indices(name).any(|(at, _)| !text[..at].ends_with(|c: char| c.is_alphanumeric() || c == '-' || c == '_'))
}
