//! `fnd-rails` on the real hosts: a session is killed in mid-task, and the next one, on another host, knows of it.

use super::plugins::ours_alone;
use super::sealed;
use super::user::shell;
use crate::rig::{Claude, Codex, Driver, OPENCODE, Script, Step};
use crate::user::{User, in_home};

/// Kills the host's process group, which has no chance to say goodbye. A host may start a command in a group of its own,
/// and in a sandbox, so the command only asks for this, by making a file.
fn kill_when_asked(user: &User) {
    while !user.project_has("kill-now") {
        std::thread::sleep(std::time::Duration::from_millis(50));
    }
    let group = user.repo.read("group");
    assert!(user.repo.program("kill").args(["-KILL", "--", &format!("-{}", group.trim())]).status().unwrap().success());
}

fn hands_over(killed: &dyn Driver, next: &dyn Driver) {
    let mut user = User::with_real_hosts(ours_alone("fnd-rails"));
    user.install(killed.program());
    user.install(next.program());
    user.intercept(killed.program(), "echo $$ >\"${0%/*}/../group\"");
    user.repo.write(&in_home("project/Makefile"), "test:\n\t@echo 'FAIL rounds half up'; exit 1\n");
    let path = user.machine.project.join("total.js").to_str().unwrap().to_owned();
    let steps = vec![Step::Write { path, content: "1".into() }, shell("make test"), shell("touch kill-now; sleep 5")];
    std::thread::scope(|scope| {
        scope.spawn(|| kill_when_asked(&user));
        // A killed session may count as one that failed.
        killed.run_session(&user.machine, &Script::new("Round the cart's total", steps)).ok();
        // The other thread must end even if the session never came that far.
        user.repo.write(&in_home("project/kill-now"), "");
    });
    let first_request = user.session(next, "go", Vec::new()).opening_text();
    for fact in ["Round the cart's total", "total.js", "`make test`", "FAIL rounds half up", "may be half done"] {
        assert!(first_request.contains(fact), "no `{fact}` in: {:?}", first_request.split_once("The last session"));
    }
}

#[test]
#[ignore = "real hosts"]
fn from_claude_to_codex() {
    sealed(|| hands_over(&Claude, &Codex));
}

#[test]
#[ignore = "real hosts"]
fn from_codex_to_opencode() {
    sealed(|| hands_over(&Codex, &OPENCODE));
}

#[test]
#[ignore = "real hosts"]
fn from_opencode_to_claude() {
    sealed(|| hands_over(&OPENCODE, &Claude));
}
