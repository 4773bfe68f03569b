//! `conventions`: sends the plugin's session prose, with its root and the project's profile.

use crate::project::profile;
use crate::protocol::Host;
use crate::protocol::event::Phase;
use crate::protocol::policy::{Audience, Prose};
use crate::protocol::reply::Reply;
use crate::runtime::call::Call;

pub(super) fn run(call: &Call<'_>) -> Reply {
    // A resumed conversation has the prose in its history already.
    let is_resumed = call.event.cause == "resume";
    // The host's own copy of the plugin sends the prose, so a copy that it imported must not.
    let is_second_copy = call.imported && call.host.codec().has_own_copy(&call.policy.plugin);
    if is_resumed || is_second_copy {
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
    let is_built_in_reader = [call.host, Host::native()].iter().any(|host| host.facts().agents.readers.contains(name));
    !is_built_in_reader && !call.policy.readers.contains(name) && own.is_none_or(|agent| agent.tool_policy.edits())
}
