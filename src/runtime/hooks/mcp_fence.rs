//! `mcp-fence`: lets an agent call only the MCP tools that the plugin lists for it.
//!
//! The list has no servers' names, since those depend on who added the server. It also stays out of the model's
//! context, where a host would put an agent's own tool lists.

use crate::base::wildcard::wildcard;
use crate::protocol::event::Action;
use crate::runtime::call::Call;
use crate::runtime::verdicts::{Objection, rules};

pub(super) fn objection(call: &Call<'_>) -> Option<Objection> {
    let Action::Mcp { tool, .. } = call.action()? else { return None };
    let agent = call.policy.agents.get(&call.event.agent)?;
    let allowed = agent.mcp_tools.as_ref()?;
    if allowed.iter().any(|pattern| wildcard(&without_dashes(pattern), &without_dashes(tool))) {
        return None;
    }
    let may_call = if allowed.is_empty() { "no MCP tool".to_owned() } else { format!("only {}", allowed.join(", ")) };
    let deed = format!("comes from the agent `{}`, which may not call `{tool}`: it may call {may_call}", agent.name);
    Some(rules::AGENT_TOOLS.deny(deed))
}

/// Some hosts turn each `-` in a tool's name into `_`.
fn without_dashes(name: &str) -> String {
    name.replace('-', "_")
}
