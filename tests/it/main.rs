//! The one integration-test binary. Tests drive the programs as a user would.
#![expect(clippy::unwrap_used, reason = "a test's helpers may panic, like the test itself")]

mod agent_plugins;
mod architecture;
mod carried_over;
mod check;
mod checkouts;
mod compatibility;
mod corpus;
mod craft;
mod diagnostics;
mod doctor;
mod every_target;
mod faults;
mod foreign;
mod foundation;
mod from_source;
mod hooks;
mod hosts;
mod include;
mod init;
mod install;
mod layouts;
mod manual;
mod moving_in;
mod progress;
mod rails;
mod real;
mod release;
mod rig;
mod round_trips;
mod slim;
mod source;
mod stand_ins;
mod stress;
mod support;
mod surface;
mod team;
mod templates;
mod tools;
mod user;
mod watch;
mod windows;
mod workflow;

/// The hosts' drivers import the rig by this path. The library exports only its programs, so the source is shared.
#[path = "../../src/generator"]
#[expect(dead_code, reason = "the tests use a part of the rig")]
mod generator {
    pub(crate) mod rig;
}

/// The rig runs programs through this module.
#[path = "../../src/base"]
#[expect(dead_code, unused_imports, reason = "the rig uses a part of it")]
mod base {
    pub(crate) mod system;
}
