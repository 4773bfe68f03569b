//! Shows the guards a shell command that no host has sent, for `explain` and for the examples of a rule.

use std::env;
use std::path::PathBuf;

use anyhow::{Context, Result};
use serde_json::Value;

use crate::protocol::Host;
use crate::protocol::event::{Action, Event, Phase, ToolCall};
use crate::protocol::policy::POLICY_VARIABLE;
use crate::protocol::policy::{Builtin, Policy};
use crate::runtime::call::Call;
use crate::runtime::input::read_policy;
use crate::state::switches::Switches;

/// Hands `inspect` the call that a host would make before running `command` in the current folder.
pub(super) fn with_call<T>(command: &str, inspect: impl FnOnce(&Call<'_>) -> T) -> Result<T> {
    let cwd = env::current_dir().context("cannot find the current folder")?;
    let (policy, plugin_root) = policy()?;
    let action = Action::Shell { command: command.to_owned() };
    let tool = ToolCall::new(String::new(), action, Value::Null, Value::Null);
    let event = Event { phase: Phase::BeforeTool, cwd: cwd.clone(), tool: Some(tool), ..Event::default() };
    let switches = Switches::new(&cwd);
    Ok(inspect(&Call::new(Host::native(), &event, &policy, &plugin_root, &cwd, &switches)))
}

/// Through a plugin's launcher, that plugin's guards count. Otherwise every guard does.
fn policy() -> Result<(Policy, PathBuf)> {
    if env::var_os(POLICY_VARIABLE).is_some() {
        return read_policy();
    }
    let guards = Builtin::ALL.iter().filter(|hook| hook.is_guard());
    let is_on_by_default = true;
    let hooks = guards.map(|guard| (*guard, is_on_by_default)).collect();
    Ok((Policy { hooks, ..Policy::default() }, PathBuf::new()))
}
