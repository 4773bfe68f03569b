//! Where Kimi Code finds a repository's files, as measured at 2.1.0.

use crate::generator::model::LossKind;
use crate::generator::model::Transport;
use crate::generator::team::ProjectPlacement;
use crate::generator::translate::output::LossReason;

const NO_HOOKS: LossReason = LossReason {
    kind: LossKind::Hooks,
    effect: "Kimi runs no hook from a repository.",
    remedy: "Each user installs the plugin with `fnd-gen install --target kimi`.",
};
const VARIABLE_IN_URL: LossReason = LossReason {
    kind: LossKind::McpServer,
    effect: "Kimi reads .mcp.json too. For a URL that starts with a variable, it drops every server of the repository.",
    remedy: "Write the URL out.",
};

pub(super) fn place(project: &mut ProjectPlacement<'_>) {
    project.lose_hooks(&NO_HOOKS);
    project.copy_folder("agents", ".kimi-code/agents");
    // Kimi also reads the repository's `.mcp.json`, but fills in no variable there. So each server is repeated in
    // `.kimi-code/mcp.json`, where an entry of the same name wins.
    let manifest = project.json(".kimi-plugin/plugin.json");
    project.add_servers(".kimi-code/mcp.json", &manifest["mcpServers"]);
    // That does not help if a URL in `.mcp.json` starts with a variable.
    project.lose_servers(
        &VARIABLE_IN_URL,
        |server| matches!(&server.transport, Transport::Http { url, .. } if url.starts_with('$')),
    );
}
