//! Our plugin's scenarios, replayed on the real hosts. This takes long, so `scripts/real-hosts` runs it only if it is
//! given `--replays`.

use super::plugins::our_plugin;
use super::sealed;
use crate::rig::json::items;
use crate::rig::{ALL_DRIVERS, Driver};
use crate::user::User;

fn our_scenarios_hold_on(drivers: &[&dyn Driver]) {
    let mut user = User::with_real_hosts(our_plugin());
    // There are dozens of sessions, each with its own timeout.
    user.machine.timeout *= 15;
    for driver in drivers {
        let report = user.json(&format!("smoke --scenarios --target {}", driver.program()), 0);
        let replayed = items(&report["rows"]).filter(|row| row["check"] == "scenario" && row["state"] == "pass");
        assert!(replayed.count() >= 10, "{report:#}");
    }
}

// The hosts are shared between two tests, which run side by side.

#[test]
#[ignore = "real hosts"]
fn on_the_first_five_hosts() {
    sealed(|| our_scenarios_hold_on(&ALL_DRIVERS[..5]));
}

#[test]
#[ignore = "real hosts"]
fn on_the_other_hosts() {
    sealed(|| our_scenarios_hold_on(&ALL_DRIVERS[5..]));
}
