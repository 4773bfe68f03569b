//! All that is known of each host, one folder a host, and the two lists that name them.
//!
//! No code outside this folder knows a host by its name. docs/adding-a-host.md walks through a new one.

mod agent_plugins;
mod claude;
mod cline;
mod codex;
mod copilot;
mod cursor;
mod gemini;
mod kilo;
mod kimi;
mod opencode;
mod pi;
mod qwen;
#[cfg(test)]
#[cfg(feature = "generator")]
mod tests;

#[cfg(feature = "generator")]
use crate::generator::HostSupport;
use crate::protocol::HostDefinition;

/// The hosts that `fnd-hook` answers. Claude Code must come first, because a plugin's source is in its format.
pub(crate) const RUNTIME: &[HostDefinition] = &[
    claude::HOST,
    cursor::HOST,
    codex::HOST,
    opencode::HOST,
    copilot::HOST,
    gemini::HOST,
    qwen::HOST,
    kilo::HOST,
    pi::HOST,
    kimi::HOST,
    cline::HOST,
    agent_plugins::HOST,
];

/// The hosts that `fnd-gen` builds for, in the same order.
#[cfg(feature = "generator")]
pub(crate) const GENERATOR: &[HostSupport] = &[
    claude::SUPPORT,
    cursor::SUPPORT,
    codex::SUPPORT,
    opencode::SUPPORT,
    copilot::SUPPORT,
    gemini::SUPPORT,
    qwen::SUPPORT,
    kilo::SUPPORT,
    pi::SUPPORT,
    kimi::SUPPORT,
    cline::SUPPORT,
    agent_plugins::SUPPORT,
];
