//! The state that is shared while one plugin's components, hooks and servers are read.

use super::plugin_source::PluginSource;
use crate::generator::diagnostic::Diagnostic;
use crate::generator::model::Plugin;
use crate::generator::tree::{RelPath, Tree};

/// A plugin that is being loaded. Each reader looks at the files, and adds to `plugin` and `diagnostics`.
pub(super) struct Loader<'a> {
    pub(super) source: &'a PluginSource<'a>,
    /// The plugin's files, with each template replaced by its rendered form.
    pub(super) files: &'a Tree,
    /// The subset of `files` that was rendered from `*.md.hbs` templates.
    pub(super) rendered: &'a Tree,
    pub(super) plugin: Plugin,
    pub(super) diagnostics: &'a mut Vec<Diagnostic>,
}

impl Loader<'_> {
    /// The path that diagnostics show for a file. For a rendered file it is the template's path, since the author edits
    /// the template.
    pub(super) fn display_path(&self, path: &RelPath) -> String {
        let display_path = self.plugin.display_path(path);
        if self.rendered.contains_key(path) { display_path + ".hbs" } else { display_path }
    }
}
