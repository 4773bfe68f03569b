//! A bump that fails, or is killed, at each of its changes to a file.

use std::process::ExitStatus;

use super::{README_MARKER, marked};
use crate::support::{Repo, Saboteur, component, snapshot};

/// With stale output, so that the bump also has files to create and to remove.
fn project() -> Repo {
    let repo = marked().config(&format!("targets = ['claude']\n{README_MARKER}")).built();
    repo.remove("source-plugin/skills/a");
    repo.write("source-plugin/skills/b/SKILL.md", component("", "B"));
    repo
}

/// Calls `judge` after a bump that was hit at its first change, its second, and so on, until one is not hit.
fn at_each_change(variable: &str, judge: impl Fn(&Repo, ExitStatus) -> bool) {
    let saboteur = Saboteur::new();
    let hit = (1..).take_while(|at| {
        let repo = project();
        judge(&repo, saboteur.run(repo.command("bump minor -q"), *at, variable))
    });
    assert!(hit.count() > 25);
}

#[test]
fn a_failure_leaves_every_file_as_it_was() {
    let (before, done) = (snapshot(&project().root), project());
    done.run("bump minor").success();
    let (after, successes) = (snapshot(&done.root), std::cell::Cell::new(0));
    at_each_change("FAIL_BY_ERROR", |repo, status| {
        if status.success() {
            // What failed was tidying, which the next run does.
            repo.run("build").success();
        }
        assert!(snapshot(&repo.root) == *if status.success() { &after } else { &before });
        successes.set(if status.success() { successes.get() + 1 } else { 0 });
        successes.get() < 12
    });
}

#[test]
fn a_kill_is_finished_or_undone_by_the_next_run() {
    let done = project();
    done.run("bump minor").success();
    at_each_change("FAIL_BY_KILL", |repo, status| {
        if !status.success() {
            repo.run("check").code(1);
            repo.command("bump minor").output().unwrap();
        }
        assert!(snapshot(&repo.root) == snapshot(&done.root));
        !status.success()
    });
}

#[test]
fn recovery_spares_later_edits_and_other_folders() {
    let repo = marked();
    let journal = |path: &str| {
        format!(
            r#"{{"format": 1, "title": "demo 2.0.0", "done": false, "entries": [{{"path": "{path}", "existed": true, "written": "0"}}]}}"#
        )
    };
    repo.write(".fnd-gen-bump", journal("../outside"));
    repo.run("build").code(2).stderr_eq("error: [..] which is not the project's; [..]\n");
    repo.write(".fnd-gen-bump", journal("README.md"));
    repo.write(".fnd-gen-bump-0", "Earlier: demo v1.0.0");
    repo.run("build").code(2).stderr_eq("error: [..]README.md was edited after a run was stopped[..]\n");
    repo.remove("README.md");
    repo.run("build -q").success();
    assert_eq!(repo.read("README.md"), "Earlier: demo v1.0.0");
}
