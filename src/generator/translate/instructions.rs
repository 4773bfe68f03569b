//! Session prose for a host on which a generated script hands it to the model.

use serde::Serialize;

use super::output::Output;
use super::prose::PluginRoot;
use super::view::{FIELDS, View};
use crate::generator::model::slug;
use crate::generator::tree::RelPath;

/// A text that a generated script reads. Its template needs only `body`.
#[derive(Serialize)]
pub(crate) struct PlainText {}

impl View for PlainText {
    const TEMPLATE: &'static str = "plain-text.md";
    const NAME: &'static str = FIELDS;
}

impl Output<'_> {
    /// Writes each piece of session prose that needs no hook to a file, and returns the files' paths. The script must
    /// fill in `${CLAUDE_PLUGIN_ROOT}`.
    pub(crate) fn write_instructions(&mut self) -> Vec<RelPath> {
        let mut paths = Vec::new();
        for piece in self.session_prose_for_files() {
            let path = RelPath::of(&format!("instructions/{}.md", slug(&piece.name)));
            let body = self.translate_prose(&piece.body, &piece.path, PluginRoot::Placeholder).into_body();
            self.write_component(path.clone(), &piece.path, &PlainText {}, body);
            paths.push(path);
        }
        paths
    }
}
