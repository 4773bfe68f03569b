//! The code that `smoke` and `doctor` drive the hosts with. The library does not export it, so it is compiled here too.

#[path = "../../src/hosts/claude/driver.rs"]
mod claude;
#[path = "../../src/hosts/codex/driver.rs"]
pub(crate) mod codex;
#[path = "../../src/hosts/opencode/driver.rs"]
mod opencode;

use std::ffi::OsString;
use std::path::Path;

use anyhow::Result;
use serde_json::Value;

pub(crate) use self::claude::Claude;
pub(crate) use self::codex::Codex;
pub(crate) use self::opencode::Opencode;
use crate::generator::rig::json::members;
pub(crate) use crate::generator::rig::*;

/// The driver of each host that can run headless.
pub(crate) const DRIVERS: [&dyn Driver; 3] = [&Claude, &Codex, &Opencode];

/// Makes `home` a new user's, ready for each host and with their online traffic switched off.
pub(crate) fn scratch_user(home: &Path, path: OsString) -> Result<Machine> {
    let mut machine = Machine::scratch(home, path)?;
    for driver in DRIVERS {
        driver.prepare_home(&mut machine, home)?;
        for (name, value) in members(&facts_of(driver)?["offline"]) {
            machine.set_variable(name, value.as_str().unwrap_or(""));
        }
    }
    Ok(machine)
}

/// Reads the `host.toml` of the host that `driver` runs.
pub(crate) fn facts_of(driver: &dyn Driver) -> Result<Value> {
    let path = format!("{}/src/hosts/{}/host.toml", env!("CARGO_MANIFEST_DIR"), driver.program());
    Ok(toml_edit::de::from_str(&std::fs::read_to_string(path)?)?)
}
