//! Where Cursor finds a repository's files, by its documentation.
//!
//! It runs the hooks in Claude Code's settings by itself, and would run a translated hook as well.

use regex_lite::Regex;

use crate::generator::model::LossKind;
use crate::generator::team::ProjectPlacement;
use crate::generator::translate::output::LossReason;

const CLAUDES_HOOKS: LossReason = LossReason {
    kind: LossKind::Hooks,
    effect: "Cursor runs the hooks in .claude/settings.json by itself, while its import of third-party configs is on. The \
        built-in guards work that way, and other hooks are not told of every tool or event.",
    remedy: "None is needed for the guards. Other hooks work in full in a plugin that each user installs for themselves.",
};

pub(super) fn place(project: &mut ProjectPlacement<'_>) {
    project.lose_hooks(&CLAUDES_HOOKS);
    project.copy_folder("agents", ".cursor/agents");

    // A project's file spells a variable in another way than a plugin's.
    let variable = Regex::new(r"\$\{([A-Z_][A-Z0-9_]*)\}").expect("the pattern is valid");
    let servers = project.json("mcp.json")["mcpServers"].to_string();
    let servers = serde_json::from_str(&variable.replace_all(&servers, "$${env:$1}")).unwrap_or_default();
    project.add_servers(".cursor/mcp.json", &servers);
}
