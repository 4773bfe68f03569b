//! The state that the readers of one plugin's parts share.

use super::plugin_source::PluginSource;
use crate::generator::diagnostic::Diagnostic;
use crate::generator::model::Plugin;
use crate::generator::tree::{RelPath, Tree};

/// A plugin that is being loaded. Each reader looks at the files, and adds to `plugin` and `diagnostics`.
pub(super) struct Loader<'a> {
    pub(super) source: &'a PluginSource<'a>,
    /// The plugin's files, with each template replaced by its rendered form.
    pub(super) files: &'a Tree,
    /// Those of `files` that were rendered from a template.
    pub(super) rendered: &'a Tree,
    pub(super) plugin: Plugin,
    pub(super) diagnostics: &'a mut Vec<Diagnostic>,
}

impl Loader<'_> {
    /// A file as diagnostics name it. A rendered file goes by its template's name, since that is what the author edits.
    pub(super) fn shown(&self, path: &RelPath) -> String {
        let shown = self.plugin.shown(path);
        if self.rendered.contains_key(path) { shown + ".hbs" } else { shown }
    }
}
