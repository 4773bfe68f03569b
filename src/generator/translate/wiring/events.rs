//! Which of a host's events must call `fnd-hook`, for which tools, and with what timeout.
//!
//! One handler serves all of a plugin's hooks on an event, so their needs are merged.

use std::collections::{BTreeMap, BTreeSet};

use crate::protocol::Host;
use crate::protocol::event::Phase;
use crate::protocol::facts::ToolNames;
use crate::protocol::policy::{Audience, BROWSER_TOOLS, Builtin, Handler, Policy, Tools};

/// Ample for the built-in hooks, which take milliseconds. It is also the margin over an author's own timeout.
const BUILT_IN_SECONDS: u64 = 10;

/// One handler in the host's hook file.
pub(crate) struct WiredHook {
    /// The host's name for the event.
    pub(crate) event: &'static str,
    pub(crate) phase: Phase,
    /// A regular expression for the host's names of tools. Without one, the handler runs for every tool.
    pub(crate) matcher: Option<String>,
    /// The alternatives of `matcher`, each without a `|` of its own.
    pub(crate) tool_patterns: Vec<String>,
    /// The handler's number within its event, from 0. Some hosts cap the text that one handler may send, so a session's
    /// start can have several handlers. Every other event has one.
    pub(crate) part: usize,
    pub(crate) timeout_seconds: u64,
}

/// Collects what a plugin's hooks need of each event of a host.
pub(super) struct NeededEvents {
    host: Host,
    needs: BTreeMap<HostEvent, Need>,
}

/// An event of the host: `name` is the host's word for it, and `phase` is what `fnd-hook` is told.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct HostEvent {
    phase: Phase,
    name: &'static str,
}

/// What the hooks on one event need together.
#[derive(Default)]
struct Need {
    tools: BTreeSet<Tools>,
    /// The longest that `fnd-hook` may wait for one of the author's hooks.
    wait_seconds: u64,
}

impl NeededEvents {
    pub(super) fn new(host: Host) -> Self {
        Self { host, needs: BTreeMap::new() }
    }

    pub(super) fn add_built_in_hooks(&mut self, policy: &Policy) {
        for &hook in policy.hooks.keys() {
            for &(phase, tools) in hook.needs() {
                if has_work(policy, hook, phase) {
                    let no_extra_wait = 0;
                    self.add(phase, tools, no_extra_wait);
                }
            }
        }
    }

    /// Adds an author's hook whose matcher can match these classes of tools.
    pub(super) fn add_author_hook(&mut self, handler: &Handler, classes: &[Tools]) {
        let wait_seconds = if handler.background { 0 } else { handler.seconds.ceil() as u64 };
        for &tools in classes {
            self.add(handler.phase, tools, wait_seconds);
        }
    }

    fn add(&mut self, phase: Phase, tools: Tools, wait_seconds: u64) {
        for event in events_reporting(self.host, phase) {
            let need = self.needs.entry(event).or_default();
            need.tools.insert(tools);
            need.wait_seconds = need.wait_seconds.max(wait_seconds);
        }
        // On such a host, a hook's context is sent with the tool's result.
        if phase == Phase::BeforeTool && self.host.facts().hooks.takes_context_only_after_tool {
            let no_extra_wait = 0;
            self.add(Phase::AfterTool, tools, no_extra_wait);
            self.add(Phase::ToolFailure, tools, no_extra_wait);
        }
    }

    /// Adds the events on which the host can say that the hooks are off, unless the plugin has no hook at all.
    pub(super) fn add_always_wired(&mut self) {
        if self.needs.is_empty() {
            return;
        }
        for &phase in &self.host.facts().hooks.always_wired {
            let no_extra_wait = 0;
            self.add(phase, Tools::All, no_extra_wait);
        }
    }

    /// Returns one handler for each event, except that a session's start gets `session_start_parts` of them.
    pub(super) fn into_wired_hooks(self, session_start_parts: usize) -> Vec<WiredHook> {
        let mut wired_hooks = Vec::new();
        for (event, need) in self.needs {
            let parts = if event.phase == Phase::SessionStart { session_start_parts } else { 1 };
            for part in 0..parts {
                wired_hooks.push(WiredHook {
                    event: event.name,
                    phase: event.phase,
                    matcher: matcher(&self.host.facts().tools, &need.tools),
                    tool_patterns: tool_patterns(&self.host.facts().tools, &need.tools),
                    part,
                    timeout_seconds: need.wait_seconds.saturating_add(BUILT_IN_SECONDS),
                });
            }
        }
        wired_hooks
    }
}

/// The events by which the host reports `phase`. There are none if it has no such phase.
pub(super) fn events_reporting(host: Host, phase: Phase) -> Vec<HostEvent> {
    let facts = &host.facts().hooks;
    let mut phases = vec![phase];
    if phase == Phase::ToolFailure && facts.reports_failure_after_tool {
        phases.push(Phase::AfterTool);
    }
    phases.into_iter().filter_map(|phase| Some(HostEvent { phase, name: facts.events.get(&phase)? })).collect()
}

/// Whether the plugin gives a built-in hook anything to do in `phase`. A subagent's start matters only if some prose is
/// for subagents, and `skill-index` needs tool calls only if it watches a work item.
fn has_work(policy: &Policy, hook: Builtin, phase: Phase) -> bool {
    match (hook, phase) {
        (_, Phase::SubagentStart) => policy.prose.iter().any(|prose| prose.audience != [Audience::Session]),
        (Builtin::SkillIndex, Phase::BeforeTool) => {
            policy.skill_index.as_ref().is_some_and(|index| index.watch.is_some())
        }
        _ => true,
    }
}

/// The matcher for these classes of tools. A handler for all tools needs none.
fn matcher(names: &ToolNames, classes: &BTreeSet<Tools>) -> Option<String> {
    if classes.contains(&Tools::All) {
        return None;
    }
    let patterns: Vec<_> = classes.iter().map(|class| tool_pattern(names, *class)).collect();
    Some(format!("^({})$", patterns.join("|")))
}

fn tool_patterns(names: &ToolNames, classes: &BTreeSet<Tools>) -> Vec<String> {
    let mut patterns = Vec::new();
    for &class in classes {
        match class {
            Tools::All => return Vec::new(),
            Tools::Browser => patterns.extend(BROWSER_TOOLS.iter().map(|tool| format!("{}{tool}", names.mcp_prefix))),
            _ => patterns.extend(tool_pattern(names, class).split('|').map(str::to_owned)),
        }
    }
    patterns
}

/// A regular expression for the host's names of a class of tools.
fn tool_pattern(names: &ToolNames, class: Tools) -> String {
    match class {
        Tools::Shell => names.shell.clone(),
        Tools::Edit => names.edit.clone(),
        Tools::Read => names.read.clone(),
        Tools::Search => names.search.clone(),
        Tools::Spawn => names.spawn.clone(),
        Tools::Browser => format!("{}({})", names.mcp_prefix, BROWSER_TOOLS.join("|")),
        Tools::Mcp | Tools::All => names.mcp.clone(),
    }
}
