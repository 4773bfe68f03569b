//! `fnd-gen`: reads a source tree and renders it for each host.
//!
//! The modules form layers, listed in docs/ARCHITECTURE.md. A layer that needs something of a host defines a trait,
//! such as `Translator`. `registry` gives the layer every host's implementation of that trait.

mod adopt;
mod cli;
pub(crate) mod diagnostic;
mod fetch;
pub(crate) mod install;
pub(crate) mod model;
mod per_host;
pub(crate) mod plan;
mod registry;
mod release;
mod render;
pub(crate) mod rig;
pub(crate) mod source;
mod stamp;
pub(crate) mod team;
pub(crate) mod translate;
pub(crate) mod tree;
pub(crate) mod verify;

use std::ffi::OsString;
use std::process::ExitCode;

pub(crate) use registry::HostSupport;
pub(crate) use render::{BuiltInTemplate, embed_templates};
#[cfg(fuzzing)]
pub(crate) use source::fuzz_frontmatter;
pub(crate) use source::host_settings::SettingsFormat;

/// Runs the command line for the given hosts.
pub(crate) fn main(hosts: &[HostSupport], arguments: impl IntoIterator<Item = OsString>) -> ExitCode {
    registry::register(hosts);
    cli::main(arguments)
}
