//! Where Copilot CLI finds a repository's files, as measured at 1.0.102.
//!
//! It reads Claude Code's servers and hooks by itself, and would run a translated hook as well. So it gets little more
//! than agents.

use serde_json::json;

use crate::base::text::shell_quote;
use crate::generator::model::LossKind;
use crate::generator::model::slug;
use crate::generator::team::ProjectPlacement;
use crate::generator::translate::output::LossReason;
use crate::generator::translate::wiring::missing_program_note_for_repository;

const CLAUDES_HOOKS: LossReason = LossReason {
    kind: LossKind::Hooks,
    effect: "Copilot runs the hooks in .claude/settings.json by itself, once the folder is trusted. It does not tell them \
        of every tool or event, and it refuses a tool if a hook has `args` or fails.",
    remedy: "Write each hook as one command. For all hooks, install the plugin for each user.",
};

pub(super) fn place(project: &mut ProjectPlacement<'_>) {
    project.lose_hooks(&CLAUDES_HOOKS);
    if project.has_built_in_hooks() {
        project.write(".github/hooks/fnd-gen.json", &check_for_program());
    }
    // Copilot reads Claude Code's agents too. It prefers its own file only if the two have the same name.
    let plugin = project.plugin;
    for agent in &plugin.agents {
        let Some(file) = project.files.get(format!("agents/{}.md", slug(&agent.name)).as_str()).cloned() else {
            continue;
        };
        project.write(&format!(".github/agents/{}", agent.path.name()), file.text().unwrap_or(""));
    }
}

/// A hook file that says how to get `fnd-hook`. Copilot shows nothing of the reply by which Claude Code's hooks say so.
fn check_for_program() -> String {
    let reply = json!({"additionalContext": format!("Tell the user: {}", missing_program_note_for_repository())});
    let command =
        format!("command -v \"${{FND_HOOK_BIN:-fnd-hook}}\" >/dev/null || echo {}", shell_quote(&reply.to_string()));
    let wiring = json!({"hooks": {"SessionStart": [{"hooks": [{"type": "command", "command": command}]}]}});
    format!("{wiring:#}\n")
}
