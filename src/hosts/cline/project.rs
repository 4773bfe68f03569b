//! Where Cline CLI finds a repository's files, as measured at 3.0.76.

use super::translate::SCRIPT;
use crate::generator::model::LossKind;
use crate::generator::team::ProjectPlacement;
use crate::generator::translate::output::LossReason;

const NO_SERVERS: LossReason = LossReason {
    kind: LossKind::McpServer,
    effect: "Cline starts no MCP server from a repository.",
    remedy: "Each user adds the server in Cline, or installs the plugin with `fnd-gen install --target cline`.",
};

pub(super) fn place(project: &mut ProjectPlacement<'_>) {
    project.copy_folder("agents", ".cline/agents");
    // The agents are in place, and the other files serve only an install in the home folder.
    project.files.retain(|path, _| path.is_within("libexec") && path.name() != "fnd-cline-package.js");
    if project.files.contains_key("libexec/fnd-hook") {
        project.load_script(SCRIPT, ".cline/plugins");
    }
    project.forget_losses(LossKind::Component, "install");
    project.lose_servers(&NO_SERVERS, |_| true);
    project.lose_user_only_skills();
}
