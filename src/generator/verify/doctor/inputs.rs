//! What the doctor is asked to examine. Each of its checks reads this.

use crate::generator::model::Plugin;
use crate::generator::plan::Plan;
use crate::generator::rig::Machine;
use crate::generator::source::Project;
use crate::protocol::Host;

/// One examination of a project's plugins on a machine.
pub(crate) struct Doctor<'a> {
    pub(crate) project: &'a Project,
    pub(crate) plan: &'a Plan,
    pub(crate) machine: &'a Machine,
    pub(crate) hosts: &'a [Host],
    /// The names of the plugins to examine. If there are none, all plugins are meant.
    pub(crate) plugins: &'a [String],
    /// Whether a missing install is a failure. It is after `install`, and when the user names the hosts with
    /// `--target`.
    pub(crate) expects_install: bool,
    /// Whether the hosts may be started, to ask what they have loaded.
    pub(crate) may_start_hosts: bool,
}

impl Doctor<'_> {
    /// The plugins to examine, as `host` sees them.
    pub(super) fn selected_plugins(&self, host: Host) -> Vec<&Plugin> {
        self.plan.selected_plugins(host, self.plugins)
    }
}
