//! What a smoke run is given, for all its hosts and plugins.

use std::ffi::OsString;

use crate::generator::install::Programs;
use crate::generator::plan::Plan;
use crate::generator::source::Project;

/// One run of `fnd-gen smoke`.
pub(crate) struct Smoke<'a> {
    pub(crate) project: &'a Project,
    pub(crate) plan: &'a Plan,
    /// The value of `PATH`, which is the one thing that is taken from the user's environment.
    pub(crate) search_path: OsString,
    /// The native programs that are installed with the plugins.
    pub(crate) programs: &'a Programs,
    /// Whether to also start the MCP servers that do not ship with the plugin. They may use the network.
    pub(crate) starts_remote_servers: bool,
    /// Whether to also replay each of the plugin's scenarios on the real host.
    pub(crate) replays_scenarios: bool,
    /// Is called with a line of text before each slow step.
    pub(crate) progress: &'a (dyn Fn(&str) + Sync),
}
