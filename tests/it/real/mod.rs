//! The real-host suite. `scripts/real-hosts` installs the pinned hosts and runs it.
//!
//! Every test is ignored by default, and runs inside `sealed`. `user` and `plugins` hold what the tests share.

mod authors;
mod chain;
mod doctor;
mod economy;
mod every_tool;
mod first_request;
mod foundation;
mod from_source;
mod git_server;
mod guard_rules;
mod handover;
mod hooks;
mod imports;
mod install;
mod kilo;
mod layouts;
mod listing;
mod loading;
mod module;
mod npm;
mod our_install;
mod plugins;
mod publishing;
mod rails;
mod replays;
mod shell_slim;
mod smoke;
mod team;
mod user;
mod working;

use std::process::Command;

/// Set in the run that is inside the network namespace.
const SEALED_VARIABLE: &str = "FND_TEST_SEALED";

/// Runs `test` in a network namespace that has only loopback. To get there, the calling test is started again.
pub(crate) fn sealed(test: impl FnOnce()) {
    if !is_sealed() {
        run_current_test_sealed();
        return;
    }
    // With loopback alone, the table has only its heading.
    let routes = std::fs::read_to_string("/proc/net/route").unwrap();
    assert!(routes.lines().count() <= 1, "the network is not loopback only");
    test();
}

fn is_sealed() -> bool {
    std::env::var_os(SEALED_VARIABLE).is_some()
}

fn run_current_test_sealed() {
    // The test harness names each thread after its test.
    let test_name = std::thread::current().name().unwrap().to_owned();
    let mut unshare = Command::new("unshare");
    if !rustix::process::geteuid().is_root() {
        unshare.arg("--map-root-user");
    }
    unshare.args(["--net", "sh", "-c", "PATH=$PATH:/usr/sbin ip link set lo up && exec \"$@\"", "sealed"]);
    unshare.arg(std::env::current_exe().unwrap()).args(["--exact", "--ignored", &test_name]);
    let output = unshare.env(SEALED_VARIABLE, "1").output().unwrap();
    let printed = String::from_utf8_lossy(&output.stdout) + String::from_utf8_lossy(&output.stderr);
    assert!(output.status.success() && printed.contains("1 passed"), "{printed}");
}
