//! The real-host suite. `scripts/real-hosts` installs the pinned hosts and runs it.

mod doctor;
mod economy;
mod foundation;
mod hooks;
mod install;
mod loading;
mod module;
mod rails;
mod release;
mod smoke;
mod user;
mod working;

use std::process::Command;

use crate::rig::Machine;
use crate::support::{FND_GEN, Repo, checkout};

const SEALED: &str = "FND_TEST_SEALED";

/// Runs the calling test again in a network namespace that has only loopback, and `test` there.
pub(crate) fn sealed(test: impl FnOnce()) {
    if std::env::var_os(SEALED).is_some() {
        let interfaces = std::fs::read_to_string("/proc/net/route").unwrap();
        assert!(interfaces.lines().count() <= 1, "the network is not loopback only");
        return test();
    }
    let name = std::thread::current().name().unwrap().to_owned();
    let mut unshare = Command::new("unshare");
    unshare.args((!rustix::process::geteuid().is_root()).then_some("--map-root-user"));
    unshare.args(["--net", "sh", "-c", "PATH=$PATH:/usr/sbin ip link set lo up && exec \"$@\"", "sealed"]);
    let ran = unshare
        .arg(std::env::current_exe().unwrap())
        .args(["--exact", "--ignored", &name])
        .env(SEALED, "1")
        .output()
        .unwrap();
    let said = String::from_utf8_lossy(&ran.stdout) + String::from_utf8_lossy(&ran.stderr);
    assert!(ran.status.success() && said.contains("1 passed"), "{said}");
}

/// A new user beside the project, who has the pinned hosts and no other client.
fn new_user(repo: &Repo) -> Machine {
    assert!(std::env::var_os(SEALED).is_some(), "hosts run only inside `sealed`");
    let hosts = std::env::var("FND_TEST_HOSTS").expect("FND_TEST_HOSTS is not set; run scripts/real-hosts");
    crate::rig::scratch_user(&repo.root.with_file_name("home"), format!("{hosts}:/usr/bin:/bin").into()).unwrap()
}

/// A copy of this project's own plugin, as it is committed.
fn ours() -> Repo {
    let repo = Repo::copy_of(&checkout().join("source-plugin"));
    repo.copy_in(&checkout().join("templates"), "templates");
    repo.copy_in(&checkout().join("generated"), "generated");
    for marked in ["README.md", "Cargo.toml", "Cargo.lock"] {
        repo.write(marked, std::fs::read(checkout().join(marked)).unwrap());
    }
    repo.config(&std::fs::read_to_string(checkout().join("fnd-gen.toml")).unwrap())
}

fn install(repo: &Repo, machine: &Machine, host: &str) {
    let ran =
        machine.run(machine.command(FND_GEN).args(["install", "--target", host]).current_dir(&repo.root)).unwrap();
    assert!(ran.stdout.contains(&format!("PASS {host:<8} install")), "{}{}", ran.stdout, ran.stderr);
}
