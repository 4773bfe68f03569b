//! Claude Code's tool lists: the vocabulary in which every host's restrictions are stated.

use serde::{Deserialize, Serialize};

/// The tools that change files.
pub(crate) const EDIT_TOOLS: [&str; 4] = ["Edit", "Write", "MultiEdit", "NotebookEdit"];
/// The tools that read and search files.
const READ_TOOLS: [&str; 3] = ["Read", "Grep", "Glob"];
/// An author who denies both of these means to forbid every change to files, even if the other edit tools go unnamed.
const MAIN_EDIT_TOOLS: [&str; 2] = ["Edit", "Write"];
/// The subagent tool, under its present and its former name.
pub(crate) const AGENT_TOOLS: [&str; 2] = ["Agent", "Task"];

/// One entry of a tool list: `Read`, `Bash(git add:*)` or `mcp__server__tool`.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct ToolRule {
    pub(crate) tool: String,
    /// The text between the brackets, which narrows the rule to some uses of the tool.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) scope: Option<String>,
}

impl ToolRule {
    /// Reads a list of rules. Commas and white space set them apart, except inside brackets: `Agent(a, b)` is one rule.
    pub(crate) fn parse_list(text: &str) -> Vec<Self> {
        let mut open_brackets = 0_usize;
        let entries = text.split(|c: char| {
            match c {
                '(' => open_brackets += 1,
                ')' => open_brackets = open_brackets.saturating_sub(1),
                _ => {}
            }
            open_brackets == 0 && (c == ',' || c.is_whitespace())
        });
        entries.filter(|entry| !entry.is_empty()).map(Self::parse).collect()
    }

    fn parse(entry: &str) -> Self {
        let (tool, scope) = entry.split_once('(').unwrap_or((entry, ""));
        let scope = match scope.strip_suffix(')').unwrap_or(scope).trim() {
            "" | "*" => None,
            scope => Some(scope.to_owned()),
        };
        Self { tool: tool.to_owned(), scope }
    }

    /// The server and tool of an MCP rule. The tool is `*` when the rule names a whole server.
    pub(crate) fn mcp(&self) -> Option<(&str, &str)> {
        let name = self.tool.strip_prefix("mcp__")?;
        Some(name.split_once("__").unwrap_or((name, "*")))
    }

    /// The scope as wildcard patterns: `git add:*` covers `git add` and `git add *`. The scope of `Agent(a, b)` is a
    /// list of names, and gives `a` and `b`.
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
    /// Whether the agent may use every tool.
    pub(crate) fn is_open(&self) -> bool {
        self.allow.is_none() && self.deny.is_empty()
    }

    /// Whether the agent has the tool at all. As in Claude Code, a denial with a scope, such as `Bash(rm *)`, removes
    /// the whole tool.
    pub(crate) fn has(&self, tool: &str) -> bool {
        let is_allowed = self.allow.as_ref().is_none_or(|rules| rules.iter().any(|rule| rule.tool == tool));
        let is_denied = self.deny.iter().any(|rule| rule.tool == tool);
        is_allowed && !is_denied
    }

    pub(crate) fn has_any(&self, tools: &[&str]) -> bool {
        tools.iter().any(|tool| self.has(tool))
    }

    /// Whether the agent can read or search files.
    pub(crate) fn may_read_files(&self) -> bool {
        self.has_any(&READ_TOOLS)
    }

    /// Whether the agent can change files.
    pub(crate) fn may_edit_files(&self) -> bool {
        if self.allow.is_some() { self.has_any(&EDIT_TOOLS) } else { self.has_any(&MAIN_EDIT_TOOLS) }
    }
}
