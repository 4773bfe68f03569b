//! What the generator and the hook runtime agree on.
//!
//! In a hook call, the host's `codec` turns the host's payload into an `event`, and the hooks' `reply` into the host's
//! format. The `policy` is the generator's instructions to the runtime, and `host` and `facts` say what is known of
//! each host.
#![cfg_attr(not(feature = "generator"), expect(dead_code, reason = "parts of it serve the generator alone"))]

mod builtin;
pub(crate) mod codec;
pub(crate) mod event;
pub(crate) mod facts;
pub(crate) mod fault;
mod host;
pub(crate) mod matcher;
pub(crate) mod plugin_root;
pub(crate) mod policy;
pub(crate) mod reply;
pub(crate) mod sandbox;
mod toml_format;
pub(crate) mod tools;

pub(crate) use host::{Host, HostDefinition, register_hosts};
pub(crate) use toml_format::{TomlFormat, parse_toml};

/// Claude Code's placeholder for the folder of an installed plugin.
pub(crate) const PLUGIN_ROOT: &str = "${CLAUDE_PLUGIN_ROOT}";
