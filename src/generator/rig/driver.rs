//! What a host that can run headless implements, so that `doctor` and `smoke` can ask it and run it.

use std::path::Path;

use anyhow::Result;

use super::machine::Machine;
use super::script::Script;
use super::transcript::Transcript;

/// Runs one host without a terminal or an account.
///
/// `doctor` calls `inventory` and `models` on the user's own machine, so those must change nothing. The methods about
/// sessions run only in a scratch home.
pub(crate) trait Driver: Sync {
    /// The name of the host's program on `PATH`.
    fn program(&self) -> &'static str;

    /// Whether the host can say what it has loaded without starting a session. If not, `inventory` is never called.
    fn has_inventory(&self) -> bool {
        true
    }

    /// Asks the host what it has loaded. No model is asked, and no server is started.
    fn inventory(&self, machine: &Machine) -> Result<Inventory>;

    /// The kinds of component that `inventory` can name. A component of another kind is not expected in an inventory.
    fn inventory_kinds(&self) -> &'static [ComponentKind];

    /// The ids that an agent's `model` may have. A host that cannot list its models returns none.
    fn models(&self, _machine: &Machine) -> Result<Vec<String>> {
        Ok(Vec::new())
    }

    /// Readies a scratch home for the host, before it first runs there.
    fn prepare_home(&self, _machine: &mut Machine, _home: &Path) -> Result<()> {
        Ok(())
    }

    /// Runs one session to its end, with a model that follows `script`.
    fn run_session(&self, machine: &Machine, script: &Script) -> Result<Transcript>;

    /// What the host loaded for a session. Some hosts report more during a session than `inventory` can learn.
    fn session_inventory(&self, machine: &Machine, _session: &Transcript) -> Result<Inventory> {
        self.inventory(machine)
    }

    /// Those of `servers` that did not answer the host's handshake. No tool is called, since a tool may change things.
    fn unconnected_servers(
        &self,
        machine: &Machine,
        session: &Transcript,
        servers: &[String],
    ) -> Result<Vec<UnconnectedServer>>;

    /// The event on which a hook failed in the session. It is `None` if no hook failed, and always for a host that does
    /// not run an author's hooks itself and report their failures.
    fn failed_hook_event(&self, _session: &Transcript) -> Option<String> {
        None
    }
}

/// What a host says that it has loaded, by the host's own names.
#[derive(Debug, Default)]
pub(crate) struct Inventory {
    pub(crate) plugins: Vec<String>,
    pub(crate) skills: Vec<String>,
    pub(crate) commands: Vec<String>,
    pub(crate) agents: Vec<String>,
    /// MCP servers.
    pub(crate) servers: Vec<String>,
    /// Only a host that asks the user to trust hooks lists them.
    pub(crate) hooks: Vec<LoadedHook>,
    pub(crate) warnings: Vec<String>,
}

/// A plugin's hook, which runs only once the user trusts it.
#[derive(Debug)]
pub(crate) struct LoadedHook {
    pub(crate) plugin: String,
    pub(crate) is_trusted: bool,
}

/// A kind of component that a host may be able to list.
#[derive(PartialEq, Eq)]
pub(crate) enum ComponentKind {
    /// Skills and commands.
    Prompts,
    Agents,
    Servers,
}

/// An MCP server that did not answer the host's handshake.
pub(crate) struct UnconnectedServer {
    pub(crate) name: String,
    /// The host's explanation, which may be empty.
    pub(crate) reason: String,
}

impl UnconnectedServer {
    /// Those of `servers` that have no tool among the `offered` ones. `tool_prefix` gives the start of the names of a
    /// server's tools.
    pub(crate) fn without_tools(offered: &[String], servers: &[String], tool_prefix: fn(&str) -> String) -> Vec<Self> {
        let mut unconnected = Vec::new();
        for name in servers {
            let prefix = tool_prefix(name);
            if !offered.iter().any(|tool| tool.starts_with(&prefix)) {
                let reason = "none of its tools was offered to the model".to_owned();
                unconnected.push(Self { name: name.clone(), reason });
            }
        }
        unconnected
    }
}
