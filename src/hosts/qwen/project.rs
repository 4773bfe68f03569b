//! Where Qwen Code finds a repository's files, as measured at 0.24.4. It reads them only in the folder where it starts.

use crate::generator::team::ProjectPlacement;
use crate::hosts::gemini::project::without_root_variable;

const SETTINGS: &str = ".qwen/settings.json";
/// Qwen rewrites settings that do not state this format, which would show as a change in every clone.
const SETTINGS_FORMAT: u64 = 4;

pub(super) fn place(project: &mut ProjectPlacement<'_>) {
    project.copy_folder("agents", ".qwen/agents");
    // Qwen also reads the repository's `.mcp.json`, but fills in no variable there. So each server is repeated in
    // its settings, where an entry of the same name wins.
    let mut manifest = project.json("qwen-extension.json");
    project.add_servers(SETTINGS, &manifest["mcpServers"]);
    project.add_hooks(SETTINGS, &without_root_variable(manifest["hooks"].take()));
    if project.has_entries_in(SETTINGS) && !project.teams_text(SETTINGS).contains("$version") {
        project.add_member(SETTINGS, &["$version"], SETTINGS_FORMAT.into());
    }
}
