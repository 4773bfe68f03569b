//! Notices components in `.claude/`, the folder from which Claude Code loads one project's own skills, commands and
//! agents. A plugin does not deliver those, and its author may expect it to.

use walkdir::WalkDir;

use super::project::Project;
use crate::generator::diagnostic::Diagnostic;
use crate::generator::model::Plugin;
use crate::generator::tree::{self, File, RelPath, Tree};

pub(super) const PROJECT_FOLDER: &str = ".claude";
const COMPONENT_FOLDERS: [&str; 3] = ["skills", "commands", "agents"];
pub(super) const ADOPT_PROJECT_FOLDER: &str = "to deliver them, move the folders out of `.claude` into the plugin; to \
    use them on other hosts in this repository, write `scope = \"project\"` in fnd-gen.toml";

impl Project {
    pub(super) fn has_components_in_project_folder(&self) -> bool {
        COMPONENT_FOLDERS.iter().any(|folder| self.source.join(PROJECT_FOLDER).join(folder).is_dir())
    }

    /// Whether the folder is a repository that is set up for Claude Code, and holds no plugin. Such a repository may well
    /// have a `.mcp.json`, or a folder called `agents` or `hooks` for its own code.
    pub(crate) fn is_set_up_for_claude(&self) -> bool {
        let has = |path: &str| self.root.join(path).exists();
        let holds_markdown = |folder: &str| {
            let entries = WalkDir::new(self.root.join(folder)).max_depth(2).into_iter().flatten();
            entries
                .map(|entry| entry.file_name().to_string_lossy().into_owned())
                .any(|name| name.ends_with(".md") && name != "README.md")
        };
        let is_plugin = [".claude-plugin", "SKILL.md", "hooks/hooks.json"].into_iter().any(has)
            || COMPONENT_FOLDERS.into_iter().any(holds_markdown);
        let has_settings = ["CLAUDE.md", ".claude/CLAUDE.md", ".claude/settings.json"].into_iter().any(has);
        self.source == self.root && !is_plugin && (has_settings || self.has_components_in_project_folder())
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
