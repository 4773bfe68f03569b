//! Decides which of a plugin's `*.md.hbs` files a build renders. Any other `*.md.hbs` file is copied unchanged.

use std::collections::BTreeSet;

use super::layout::Layout;
use super::plugin_source::PluginSource;
use crate::generator::tree::RelPath;

impl PluginSource<'_> {
    /// The `*.md.hbs` files that render to a skill, command or agent, or lie directly in `hooks/`, or lie below a
    /// `references/` folder.
    pub(crate) fn templates(&self) -> Vec<RelPath> {
        let candidates: Vec<_> = self.files.iter().filter(|(path, _)| path.as_str().ends_with(".md.hbs")).collect();
        if candidates.is_empty() {
            return Vec::new();
        }
        // Find the components as if every candidate had been rendered.
        let mut files = self.files.clone();
        for &(path, file) in &candidates {
            files.insert(rendered_path(path), file.clone());
        }
        // Loading the plugin finds the same mistakes later, and reports them.
        let mut ignored_diagnostics = Vec::new();
        let layout = Layout::find(self, &files, &mut ignored_diagnostics);
        let components = layout.paths();
        let reference_folders = reference_folders(&layout);

        let mut templates = Vec::new();
        for (path, _file) in candidates {
            let is_component = components.contains(&rendered_path(path));
            let is_session_prose = path.parent().as_str() == "hooks";
            let is_reference = path.folders().any(|folder| reference_folders.contains(folder));
            if is_component || is_session_prose || is_reference {
                templates.push(path.clone());
            }
        }
        templates
    }
}

fn rendered_path(template: &RelPath) -> RelPath {
    RelPath::of(template.as_str().trim_end_matches(".hbs"))
}

/// The `references` folders of the plugin itself and of each skill.
fn reference_folders(layout: &Layout<'_>) -> BTreeSet<RelPath> {
    let mut folders: BTreeSet<RelPath> = layout.skills.iter().map(|skill| skill.parent().join("references")).collect();
    folders.insert(RelPath::of("references"));
    folders
}
