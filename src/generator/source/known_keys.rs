//! The frontmatter keys that Claude Code knows.

/// The keys of a skill or a command.
#[rustfmt::skip]
pub(super) const PROMPT_KEYS: [&str; 20] = [
    "name", "description", "when_to_use", "allowed-tools", "disallowed-tools", "model", "effort", "arguments",
    "argument-hint", "hooks", "context", "agent", "disable-model-invocation", "user-invocable", "shell", "paths",
    "license", "compatibility", "metadata", "version",
];

/// The keys of an agent.
#[rustfmt::skip]
pub(super) const AGENT_KEYS: [&str; 17] = [
    "name", "description", "tools", "disallowedTools", "model", "effort", "maxTurns", "skills", "color", "memory",
    "background", "isolation", "omitClaudeMd", "initialPrompt", "mcpServers", "permissionMode", "hooks",
];
