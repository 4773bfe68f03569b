//! A repository's files for Claude Code are the source of all others. Only the built-in hooks are added to them.

use crate::generator::team::{CLAUDE_SETTINGS, ProjectPlacement};

pub(super) fn place(project: &mut ProjectPlacement<'_>) {
    let wiring = project.json("hooks/hooks.json");
    project.add_hooks(CLAUDE_SETTINGS, &wiring["hooks"]);
}
