//! `conventions`: sends the plugin's session prose, which is the text that an agent is to read as it starts.
//!
//! A header names the plugin's folder and the project's profile: the kind of project, among those that the plugin
//! defines. Long prose is spread over several runs of this hook, called handlers, which `call.part` numbers from 0.

use crate::project::profile;
use crate::protocol::event::Phase;
use crate::protocol::policy::{Audience, Prose};
use crate::protocol::reply::Reply;
use crate::runtime::call::Call;

pub(super) fn run(call: &Call<'_>) -> Reply {
    // A resumed conversation has the prose in its history already.
    let is_resumed = call.event.cause == "resume";
    // A host may have its own copy of the plugin and also import Claude Code's. Only its own copy sends the prose.
    let is_second_copy = call.imported && call.host.codec().has_own_copy(&call.policy.plugin);
    if is_resumed || is_second_copy {
        return Reply::default();
    }
    let audiences = audiences(call);
    let profile = profile::detect(&call.policy.profiles, call.project, call.switches.profile());

    let mut reply = Reply::default();
    if call.part == 0 {
        reply.context.push(header(call, profile.as_deref()));
    }
    for prose in &call.policy.prose {
        if is_to_be_sent(call, prose, audiences, profile.as_deref()) {
            reply.context.push(call.fill_placeholders(&prose.text));
        }
    }
    reply
}

/// The audiences that the starting agent belongs to.
fn audiences(call: &Call<'_>) -> &'static [Audience] {
    if call.event.phase == Phase::SessionStart {
        &[Audience::Session]
    } else if subagent_writes_code(call) {
        &[Audience::Subagents, Audience::CodeSubagents]
    } else {
        &[Audience::Subagents]
    }
}

/// A subagent is taken to write code, unless a host or the plugin lists it as a reader, or its tools cannot edit.
fn subagent_writes_code(call: &Call<'_>) -> bool {
    let plugin_agent = call.policy.agents.get(&call.event.agent);
    let name = plugin_agent.map_or(&call.event.agent, |agent| &agent.name);
    let is_built_in_reader = call.host.with_default_targets().any(|host| host.facts().agents.readers.contains(name));
    let is_listed_reader = call.policy.readers.contains(name);
    let may_edit = plugin_agent.is_none_or(|agent| agent.tool_policy().may_edit_files());
    may_edit && !is_built_in_reader && !is_listed_reader
}

/// The lines that name the plugin's folder and, if the plugin defines profiles, the project's profile.
fn header(call: &Call<'_>, profile: Option<&str>) -> String {
    let mut header = format!("Plugin root of {}: {}", call.policy.plugin, call.plugin_root.display());
    if !call.policy.profiles.is_empty() {
        header += &format!("\nProject profile: {}", profile.unwrap_or("none"));
    }
    header
}

/// Whether a piece of prose is for this agent, this handler and this kind of project, and is switched on.
fn is_to_be_sent(call: &Call<'_>, prose: &Prose, audiences: &[Audience], profile: Option<&str>) -> bool {
    let is_for_agent = prose.audience.iter().any(|audience| audiences.contains(audience));
    let is_for_handler = call.event.phase != Phase::SessionStart || prose.part == call.part;
    let is_for_project = prose.is_for_profile(profile);
    if !is_for_agent || !is_for_handler || !is_for_project {
        return false;
    }
    let on_by_default = true;
    prose.switch.as_ref().is_none_or(|switch| call.switches.is_on(switch, on_by_default))
}
