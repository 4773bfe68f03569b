//! The components that are written as Markdown: skills, commands, agents and session prose.
//!
//! Each `path` is that of the Markdown file, relative to the plugin's folder. Each `body` is the text below the
//! frontmatter.

use serde::Serialize;

use super::value::Object;
use crate::generator::tree::RelPath;
use crate::protocol::Host;
use crate::protocol::policy::Audience;
use crate::protocol::tools::{ToolPolicy, ToolRule};

/// The kinds of component that have a name.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Kind {
    Skill,
    Command,
    Agent,
    Server,
}

impl Kind {
    /// The word for this kind in a message.
    pub(crate) fn noun(self) -> &'static str {
        match self {
            Self::Skill => "skill",
            Self::Command => "command",
            Self::Agent => "agent",
            Self::Server => "server",
        }
    }
}

/// A skill or a command. Claude Code treats them alike, except that a skill has a folder.
#[derive(Debug)]
pub(crate) struct Prompt {
    pub(crate) kind: Kind,
    /// The name that follows `plugin:` in Claude Code.
    pub(crate) name: String,
    pub(crate) path: RelPath,
    pub(crate) description: String,
    /// Whether the model may start the prompt by itself.
    pub(crate) model_invocable: bool,
    /// Whether the user may start the prompt with `/plugin:name`.
    pub(crate) user_invocable: bool,
    pub(crate) argument_hint: Option<String>,
    /// The rules of `allowed-tools`: what the prompt may use without asking.
    pub(crate) grants: Vec<ToolRule>,
    /// Names for the positional arguments.
    pub(crate) arguments: Vec<String>,
    /// The whole frontmatter.
    pub(crate) fields: Object,
    pub(crate) body: String,
}

/// A subagent, to which the model can hand a task.
#[derive(Debug)]
pub(crate) struct Agent {
    /// The name that follows `plugin:` in Claude Code.
    pub(crate) name: String,
    pub(crate) path: RelPath,
    pub(crate) description: String,
    /// The tools that the agent may and may not use, from `tools` and `disallowedTools`.
    pub(crate) tool_policy: ToolPolicy,
    /// The agent's own model, or `None` if it inherits the session's.
    pub(crate) model: Option<String>,
    pub(crate) effort: Option<String>,
    pub(crate) color: Option<String>,
    /// Skills that are loaded before the agent starts.
    pub(crate) skills: Vec<String>,
    /// The whole frontmatter.
    pub(crate) fields: Object,
    pub(crate) body: String,
}

impl Agent {
    /// The frontmatter key to name in the report when a host cannot enforce the agent's tool lists.
    pub(crate) fn tool_policy_key(&self) -> &'static str {
        if self.tool_policy.allow.is_some() { "tools" } else { "disallowedTools" }
    }
}

/// Session prose: text that is added to the model's context when a session or a subagent starts. It comes from a
/// `hooks/*.md` file that has an `inject` key in its frontmatter.
#[derive(Debug)]
pub(crate) struct SessionProse {
    pub(crate) name: String,
    pub(crate) path: RelPath,
    /// The agents that get the prose, from the `inject` key.
    pub(crate) audience: Vec<Audience>,
    /// The switch, such as `FND_LEAN`, that decides whether the prose is sent.
    pub(crate) switch: Option<String>,
    /// Kinds of project that the config describes. If any is named, the prose is sent only in such projects.
    pub(crate) profiles: Vec<String>,
    /// The hosts on which the prose is sent.
    pub(crate) hosts: Vec<Host>,
    pub(crate) body: String,
}

impl SessionProse {
    /// Whether sending the prose depends on a switch or a profile, and so must be decided in each session.
    pub(crate) fn is_gated(&self) -> bool {
        self.switch.is_some() || !self.profiles.is_empty()
    }

    /// The frontmatter key to name in the report when a host may not honour the prose's switch or profile.
    pub(crate) fn gate_key(&self) -> &'static str {
        if self.switch.is_some() { "switch" } else { "profile" }
    }
}
