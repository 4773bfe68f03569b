//! `conventions`: sends the plugin's session prose, with its root and the project's profile.

use crate::project::profile;
use crate::protocol::event::Phase;
use crate::protocol::policy::{Audience, Prose};
use crate::protocol::reply::Reply;
use crate::runtime::call::Call;

/// The hosts' own subagents that write no code.
const READERS: [&str; 6] = ["Explore", "Plan", "claude-code-guide", "explorer", "explore", "plan"];

pub(super) fn run(call: &Call<'_>) -> Reply {
    // A resumed conversation has the prose in its history already.
    if call.event.cause == "resume" || call.imported && has_cursor_copy(&call.policy.plugin) {
        return Reply::default();
    }
    let at_start = call.event.phase == Phase::SessionStart;
    let audience: &[_] = match at_start {
        true => &[Audience::Session],
        false if writes_code(call) => &[Audience::Subagents, Audience::CodeSubagents],
        false => &[Audience::Subagents],
    };
    let profile = profile::detect(&call.policy.profiles, call.project, call.switches.profile());
    let applies = |prose: &&Prose| {
        prose.audience.iter().any(|reader| audience.contains(reader))
            && (!at_start || prose.part == call.part)
            && prose.switch.as_ref().is_none_or(|switch| call.switches.is_on(switch, true))
            && prose.profile.as_ref().is_none_or(|wanted| Some(wanted) == profile.as_ref())
    };
    let mut header = format!("Plugin root of {}: {}", call.policy.plugin, call.root.display());
    if !call.policy.profiles.is_empty() {
        header.push_str(&format!("\nProject profile: {}", profile.as_deref().unwrap_or("none")));
    }
    let texts = call.policy.prose.iter().filter(applies).map(|prose| call.fill(&prose.text));
    Reply { context: (call.part == 0).then_some(header).into_iter().chain(texts).collect(), ..Reply::default() }
}

fn writes_code(call: &Call<'_>) -> bool {
    let own = call.policy.agents.get(&call.event.agent);
    let name = own.map_or(&call.event.agent, |agent| &agent.name);
    !READERS.contains(&name.as_str())
        && !call.policy.readers.contains(name)
        && own.is_none_or(|agent| agent.fence.edits())
}

/// Cursor's own copy of the plugin sends the prose, so the copy imported from Claude Code must not.
fn has_cursor_copy(plugin: &str) -> bool {
    let plugins = std::env::home_dir().unwrap_or_default().join(".cursor/plugins");
    let marketplaces = plugins.join("cache").read_dir().into_iter().flatten().flatten().map(|entry| entry.path());
    marketplaces.chain([plugins.join("local")]).any(|folder| folder.join(plugin).is_dir())
}
