//! The code that `smoke` and `doctor` drive the hosts with. The library does not export it, so it is compiled here too.

/// The drivers keep their places, since one may import another.
#[path = "../../src/hosts"]
mod hosts {
    pub(crate) mod claude {
        pub(crate) mod driver;
    }
    pub(crate) mod cline {
        pub(crate) mod driver;
    }
    pub(crate) mod codex {
        pub(crate) mod driver;
    }
    pub(crate) mod copilot {
        pub(crate) mod driver;
    }
    pub(crate) mod gemini {
        pub(crate) mod driver;
    }
    pub(crate) mod kilo {
        pub(crate) mod driver;
    }
    pub(crate) mod kimi {
        pub(crate) mod driver;
    }
    pub(crate) mod opencode {
        pub(crate) mod driver;
    }
    pub(crate) mod pi {
        pub(crate) mod driver;
    }
    pub(crate) mod qwen {
        pub(crate) mod driver;
    }
}

use std::ffi::OsString;
use std::path::Path;

use anyhow::Result;
use serde_json::Value;

pub(crate) use self::hosts::claude::driver::{self as claude, Claude};
pub(crate) use self::hosts::cline::driver::Cline;
pub(crate) use self::hosts::codex::driver::{self as codex, Codex};
pub(crate) use self::hosts::copilot::driver::Copilot;
pub(crate) use self::hosts::gemini::driver::Gemini;
pub(crate) use self::hosts::kilo::driver::KILO;
pub(crate) use self::hosts::kimi::driver::Kimi;
pub(crate) use self::hosts::opencode::driver::OPENCODE;
pub(crate) use self::hosts::pi::driver::Pi;
pub(crate) use self::hosts::qwen::driver::Qwen;
use crate::generator::rig::json::members;
pub(crate) use crate::generator::rig::*;

/// The driver of each host that can run headless.
pub(crate) const ALL_DRIVERS: [&dyn Driver; 10] =
    [&Claude, &Codex, &OPENCODE, &Copilot, &Gemini, &Qwen, &KILO, &Pi, &Kimi, &Cline];

/// The drivers of the default targets.
pub(crate) const DRIVERS: [&dyn Driver; 3] = [&Claude, &Codex, &OPENCODE];

/// Makes `home` a new user's, ready for each host and with their online traffic switched off.
pub(crate) fn scratch_user(home: &Path, path: OsString) -> Result<Machine> {
    let mut machine = Machine::scratch(home, path)?;
    for driver in ALL_DRIVERS {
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
