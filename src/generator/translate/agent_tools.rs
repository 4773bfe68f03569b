//! Puts an agent's `tools` and `disallowedTools` into a host's names, and reports where the agent then has more or
//! less than its author gave it.

use serde::Serialize;

use super::output::{LossReason, Output};
use crate::base::words::list_at_most;
use crate::generator::model::{Agent, LossKind};
use crate::protocol::tools::ToolRule;

const NO_SUCH_TOOL: LossReason = LossReason {
    kind: LossKind::AgentTools,
    effect: "The host cannot give these tools to an agent that has a tool list, so the agent goes without.",
    remedy: "None is needed unless the agent relies on them.",
};
const WHOLE_TOOL: LossReason = LossReason {
    kind: LossKind::AgentTools,
    effect: "The host cannot allow a part of a tool, so the agent gets the whole tool.",
    remedy: "State the limit in the agent's text. Where the `agent-fence` hook runs, it enforces the limit.",
};
const STAYS_ALLOWED: LossReason = LossReason {
    kind: LossKind::AgentTools,
    effect: "The host cannot take these tools from the agent, so it keeps them.",
    remedy: "List what the agent may use under `tools`. Where the `agent-fence` hook runs, it refuses shell, file and \
        MCP calls that the lists forbid.",
};
const ONE_EDIT_TOOL: LossReason = LossReason {
    kind: LossKind::AgentTools,
    effect: "The host has one tool for editing and writing, so an agent that may do one can do both.",
    remedy: "State the limit in the agent's text.",
};

/// Spells an MCP rule for a host, from the host's name for the server and the rule's tool. Either may be `*`, and the
/// tool may be a pattern. The result is `None` if the host's list cannot say this.
pub(crate) type McpSpelling = fn(&str, &str) -> Option<String>;

/// A host's words for the tools in an agent's lists.
pub(crate) struct ToolVocabulary {
    /// The host's tools for each tool of Claude Code.
    pub(crate) tools: &'static [(&'static str, &'static [&'static str])],
    pub(crate) allow_mcp: McpSpelling,
    /// How its list of denied tools spells an MCP rule. It is `None` for a host that has no such list.
    pub(crate) deny_list: Option<McpSpelling>,
}

impl ToolVocabulary {
    fn host_tools(&self, claude_tool: &str) -> &'static [&'static str] {
        self.tools.iter().find(|(name, _)| *name == claude_tool).map_or(&[], |(_, host_tools)| host_tools)
    }
}

/// An agent's tool lists in a host's words.
#[derive(Default, Serialize)]
pub(crate) struct ToolLists {
    /// `None` allows every tool, and an empty list allows none.
    pub(crate) allowed: Option<Vec<String>>,
    /// It is empty for a host that has no such list.
    pub(crate) denied: Vec<String>,
}

impl Output<'_> {
    pub(crate) fn tool_lists(&mut self, agent: &Agent, vocabulary: &ToolVocabulary) -> ToolLists {
        let policy = &agent.tool_policy;
        let allowed = policy.allow.as_ref().map(|rules| self.allowed_tools(agent, rules, vocabulary));
        let denied = self.denied_tools(agent, vocabulary);

        let shares_edit_tool =
            vocabulary.host_tools("Edit").iter().any(|tool| vocabulary.host_tools("Write").contains(tool));
        if shares_edit_tool && policy.has("Edit") != policy.has("Write") {
            self.lose(&ONE_EDIT_TOOL, &agent.path, agent.tool_policy_key());
        }
        ToolLists { allowed, denied }
    }

    fn allowed_tools(&mut self, agent: &Agent, rules: &[ToolRule], vocabulary: &ToolVocabulary) -> Vec<String> {
        let mut allowed = Vec::new();
        let mut missing = Vec::new();
        let mut widened = Vec::new();
        let is_allowed_whole = |tool: &str| rules.iter().any(|rule| rule.tool == tool && rule.scope.is_none());
        for rule in rules.iter().filter(|rule| agent.tool_policy.has(&rule.tool)) {
            let host_tools = self.spell(rule, vocabulary, vocabulary.allow_mcp);
            if host_tools.is_empty() {
                missing.push(rule.to_string());
            } else if rule.scope.is_some() && !is_allowed_whole(&rule.tool) {
                widened.push(rule.to_string());
            }
            add_new(&mut allowed, host_tools);
        }
        // The agent is asked to load its skills itself, so it needs the tool for that.
        if !agent.skills.is_empty() {
            add_new(&mut allowed, vocabulary.host_tools("Skill").iter().map(|tool| (*tool).to_owned()));
        }
        self.lose_rules(&NO_SUCH_TOOL, agent, &missing);
        self.lose_rules(&WHOLE_TOOL, agent, &widened);
        allowed
    }

    fn denied_tools(&mut self, agent: &Agent, vocabulary: &ToolVocabulary) -> Vec<String> {
        let policy = &agent.tool_policy;
        let may_have_mcp = policy.allow.as_ref().is_none_or(|rules| rules.iter().any(|rule| rule.mcp().is_some()));
        let mut denied = Vec::new();
        let mut kept = Vec::new();
        for rule in &policy.deny {
            let needs_denying = match rule.mcp() {
                // An allowed server or pattern may cover the denied tool.
                Some(_) => may_have_mcp,
                // An allow list leaves the tool out already, and a tool that the host lacks needs no denial.
                None => policy.allow.is_none() && !vocabulary.host_tools(&rule.tool).is_empty(),
            };
            if !needs_denying {
                continue;
            }
            let host_tools = match vocabulary.deny_list {
                Some(mcp_spelling) => self.spell(rule, vocabulary, mcp_spelling),
                None => Vec::new(),
            };
            if host_tools.is_empty() {
                kept.push(rule.to_string());
            }
            add_new(&mut denied, host_tools);
        }
        // A host may have one tool for all edits. If the agent keeps `Edit` or `Write`, that tool must stay allowed,
        // even though another way to edit is denied.
        for edit_tool in ["Edit", "Write"].into_iter().filter(|tool| policy.has(tool)) {
            denied.retain(|tool| !vocabulary.host_tools(edit_tool).contains(&tool.as_str()));
        }
        self.lose_rules(&STAYS_ALLOWED, agent, &kept);
        denied
    }

    /// The host's words for a rule. There are none if it has no such tool, or cannot say this of an MCP tool.
    fn spell(&self, rule: &ToolRule, vocabulary: &ToolVocabulary, mcp: McpSpelling) -> Vec<String> {
        match rule.mcp() {
            Some((server, tool)) => Vec::from_iter(mcp(self.names.server(server), tool)),
            None => vocabulary.host_tools(&rule.tool).iter().map(|tool| (*tool).to_owned()).collect(),
        }
    }

    fn lose_rules(&mut self, reason: &LossReason, agent: &Agent, rules: &[String]) {
        const MAX_NAMED_RULES: usize = 8;
        if !rules.is_empty() {
            self.lose(reason, &agent.path, &list_at_most(MAX_NAMED_RULES, rules));
        }
    }
}

fn add_new(list: &mut Vec<String>, tools: impl IntoIterator<Item = String>) {
    for tool in tools {
        if !list.contains(&tool) {
            list.push(tool);
        }
    }
}
