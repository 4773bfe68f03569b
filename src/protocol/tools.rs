//! Claude Code's tool lists: the vocabulary in which every host's restrictions are stated.

use serde::{Deserialize, Serialize};

/// The tools that change files.
pub(crate) const EDIT_TOOLS: [&str; 4] = ["Edit", "Write", "MultiEdit", "NotebookEdit"];
/// The tools that look at files.
pub(crate) const READ_TOOLS: [&str; 5] = ["Read", "Grep", "Glob", "LS", "NotebookRead"];
/// The subagent tool, under its present and its former name.
pub(crate) const AGENT_TOOLS: [&str; 2] = ["Agent", "Task"];

/// One entry of a tool list: `Read`, `Bash(git add:*)` or `mcp__server__tool`.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct ToolRule {
    pub(crate) tool: String,
    /// The text between the brackets.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) scope: Option<String>,
}

impl ToolRule {
    /// Splits at commas and white space, except inside brackets: `Agent(a, b)` is one rule.
    pub(crate) fn parse_list(text: &str) -> Vec<Self> {
        let mut depth = 0_usize;
        text.split(|c: char| {
            match c {
                '(' => depth += 1,
                ')' => depth = depth.saturating_sub(1),
                _ => {}
            }
            depth == 0 && (c == ',' || c.is_whitespace())
        })
        .filter(|entry| !entry.is_empty())
        .map(Self::parse)
        .collect()
    }

    fn parse(entry: &str) -> Self {
        let (tool, scope) = entry.split_once('(').unwrap_or((entry, ""));
        let scope = scope.strip_suffix(')').unwrap_or(scope).trim();
        Self { tool: tool.to_owned(), scope: (!matches!(scope, "" | "*")).then(|| scope.to_owned()) }
    }

    /// The server and tool of an MCP rule. The tool is `*` when the rule names a whole server.
    pub(crate) fn mcp(&self) -> Option<(&str, &str)> {
        let name = self.tool.strip_prefix("mcp__")?;
        Some(name.split_once("__").unwrap_or((name, "*")))
    }

    /// The scope as wildcard patterns: `git add:*` covers `git add` and `git add *`.
    pub(crate) fn patterns(&self) -> Vec<String> {
        let Some(scope) = &self.scope else {
            return vec!["*".to_owned()];
        };
        if AGENT_TOOLS.contains(&self.tool.as_str()) {
            return scope.split(',').map(|name| name.trim().to_owned()).collect();
        }
        match scope.strip_suffix(":*").or_else(|| scope.strip_suffix(" *")) {
            Some(prefix) => vec![prefix.to_owned(), format!("{prefix} *")],
            None => vec![scope.clone()],
        }
    }
}

impl std::fmt::Display for ToolRule {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match &self.scope {
            Some(scope) => write!(f, "{}({scope})", self.tool),
            None => f.write_str(&self.tool),
        }
    }
}

/// An agent's `tools` and `disallowedTools`.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct ToolPolicy {
    /// `None` allows every tool; an empty list allows none.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) allow: Option<Vec<ToolRule>>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(crate) deny: Vec<ToolRule>,
}

impl ToolPolicy {
    pub(crate) fn is_open(&self) -> bool {
        self.allow.is_none() && self.deny.is_empty()
    }

    /// Whether the agent has the tool at all. As in Claude Code, a scoped denial takes the whole tool.
    pub(crate) fn has(&self, tool: &str) -> bool {
        let allowed = self.allow.as_ref().is_none_or(|rules| rules.iter().any(|rule| rule.tool == tool));
        allowed && !self.deny.iter().any(|rule| rule.tool == tool)
    }

    pub(crate) fn has_any(&self, tools: &[&str]) -> bool {
        tools.iter().any(|tool| self.has(tool))
    }

    /// Whether the agent can change files. A deny list need only name `Edit` and `Write` to say no.
    pub(crate) fn edits(&self) -> bool {
        self.has_any(if self.allow.is_some() { &EDIT_TOOLS } else { &EDIT_TOOLS[..2] })
    }
}
