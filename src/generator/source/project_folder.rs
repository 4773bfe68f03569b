//! Notices components in `.claude/`, the folder from which Claude Code loads one project's own skills, commands and
//! agents. A plugin does not deliver those, and its author may expect it to.

use super::project::Project;
use crate::generator::diagnostic::Diagnostic;
use crate::generator::model::Plugin;
use crate::generator::tree::{self, File, RelPath, Tree};

pub(super) const PROJECT_FOLDER: &str = ".claude";
const COMPONENT_FOLDERS: [&str; 3] = ["skills", "commands", "agents"];
pub(super) const ADOPT_PROJECT_FOLDER: &str = "to deliver them, move the folders out of `.claude` into the plugin, or \
    build that folder by itself with `--source .claude`";

impl Project {
    pub(super) fn has_components_in_project_folder(&self) -> bool {
        COMPONENT_FOLDERS.iter().any(|folder| self.source.join(PROJECT_FOLDER).join(folder).is_dir())
    }

    /// The warning for `init`, if it is about to start a new plugin beside such components.
    pub(crate) fn project_folder_warning(&self) -> Option<Diagnostic> {
        let folder = self.display_path(&self.source.join(PROJECT_FOLDER));
        self.has_components_in_project_folder().then(|| warning_at(folder))
    }
}

/// The warning for a plugin whose `.claude/` has a component that the plugin itself lacks.
pub(super) fn check(plugin: &Plugin, files: &Tree) -> Option<Diagnostic> {
    let project_folder = RelPath::of(PROJECT_FOLDER);
    for folder in COMPONENT_FOLDERS {
        for found in tree::below(files, &project_folder.join(folder)) {
            let is_component =
                if folder == "skills" { found.path.name() == "SKILL.md" } else { is_markdown(found.path) };
            if is_component && !is_delivered(found.file, plugin, files) {
                return Some(warning_at(plugin.display_path(&project_folder)));
            }
        }
    }
    None
}

fn is_markdown(path: &RelPath) -> bool {
    path.name().ends_with(".md")
}

/// Whether one of the plugin's components has this content. The manifest may name the file, or it may be a link.
fn is_delivered(file: &File, plugin: &Plugin, files: &Tree) -> bool {
    plugin.component_paths().any(|path| files.get(path) == Some(file))
}

fn warning_at(folder: String) -> Diagnostic {
    Diagnostic::warning("not-loaded", "the skills, commands and agents in this folder are not part of the plugin")
        .file(folder)
        .fix(ADOPT_PROJECT_FOLDER)
}
