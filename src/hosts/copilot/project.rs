//! Where Copilot CLI finds a repository's files, as measured at 1.0.102.
//!
//! It reads Claude Code's servers and hooks by itself, and would run a translated hook as well. So it gets only agents.

use crate::generator::model::LossKind;
use crate::generator::model::slug;
use crate::generator::team::ProjectPlacement;
use crate::generator::translate::output::LossReason;

const CLAUDES_HOOKS: LossReason = LossReason {
    kind: LossKind::Hooks,
    effect: "Copilot runs the hooks in .claude/settings.json by itself, once the folder is trusted. It does not tell them \
        of every tool or event, and it refuses a tool if a hook has `args` or fails.",
    remedy: "Write each hook as one command. For all hooks, install the plugin for each user.",
};

pub(super) fn place(project: &mut ProjectPlacement<'_>) {
    project.lose_hooks(&CLAUDES_HOOKS);
    // Copilot reads Claude Code's agents too. It prefers its own file only if the two have the same name.
    let plugin = project.plugin;
    for agent in &plugin.agents {
        let Some(file) = project.files.get(format!("agents/{}.md", slug(&agent.name)).as_str()).cloned() else {
            continue;
        };
        project.write(&format!(".github/agents/{}", agent.path.name()), file.text().unwrap_or(""));
    }
}
