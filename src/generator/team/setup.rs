//! A set of Claude Code's project files: the repository's own, or those that an installed plugin becomes. Each set is
//! loaded as a plugin whose folder is the repository, so that every host's translator can take it.

use serde_json::{Value, json};

use crate::generator::diagnostic::Diagnostic;
use crate::generator::model::{MANIFEST, Object, Plugin};
use crate::generator::source::{self, Project};
use crate::generator::tree::{self, File, RelPath, SourceFiles, Tree};

pub(super) const SKILLS: &str = ".claude/skills";
pub(super) const COMMANDS: &str = ".claude/commands";
pub(super) const AGENTS: &str = ".claude/agents";
pub(crate) const SETTINGS: &str = ".claude/settings.json";
pub(super) const SERVERS: &str = ".mcp.json";

#[derive(Default)]
pub(super) struct Setup {
    pub(super) name: String,
    /// The components, and any files that their links lead to, by their paths in the repository.
    pub(super) files: Tree,
    /// The lists under `hooks` in Claude Code's settings, by their events.
    pub(super) hooks: Object,
    pub(super) servers: Object,
}

impl Setup {
    /// Returns `None` if a mistake costs all of it.
    pub(super) fn load(&self, project: &Project, diagnostics: &mut Vec<Diagnostic>) -> Option<Plugin> {
        let mut files = self.files.clone();
        let mut manifest = json!({"name": self.name});
        for (key, folder) in [("skills", SKILLS), ("commands", COMMANDS)] {
            if tree::is_folder(&files, &RelPath::of(folder)) {
                manifest[key] = format!("./{folder}").into();
            }
        }
        let agents = tree::below(&files, &RelPath::of(AGENTS)).filter(|found| found.path.name().ends_with(".md"));
        manifest["agents"] = agents.map(|found| found.path.dotted()).collect();
        if !self.hooks.is_empty() {
            manifest["hooks"] = format!("./{SETTINGS}").into();
            files.insert(RelPath::of(SETTINGS), json_file(&json!({"hooks": self.hooks})));
        }
        // Each host starts a project's servers in the project, and few have a placeholder for that folder.
        let servers = format!("{:#}", json!({"mcpServers": self.servers}));
        files.insert(
            RelPath::of(SERVERS),
            File::new(servers.replace("${CLAUDE_PROJECT_DIR}", ".").replace("${CLAUDE_PROJECT_DIR:-.}", ".")),
        );
        files.insert(RelPath::of(MANIFEST), json_file(&manifest));

        let mut plugin = load_plugin(project, files, diagnostics)?;
        plugin.is_in_project = true;
        Some(plugin)
    }
}

/// Loads the plugin whose root has these files.
pub(super) fn load_plugin(project: &Project, files: Tree, diagnostics: &mut Vec<Diagnostic>) -> Option<Plugin> {
    let files = SourceFiles { tree: files, ..SourceFiles::default() };
    let no_marketplace = None;
    let listing = source::read_catalog(project, &files, no_marketplace, diagnostics);
    let source = listing.plugins.first()?;
    let no_rendered_templates = Tree::new();
    let mut mistakes = Vec::new();
    let mut plugin = source::load_plugin(project, source, &no_rendered_templates, &mut mistakes);
    plugin.omissions.extend(source.settle(project, mistakes, diagnostics)?);
    Some(plugin)
}

fn json_file(value: &Value) -> File {
    File::new(format!("{value:#}\n"))
}
