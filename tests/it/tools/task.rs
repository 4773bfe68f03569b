//! `task`: a workspace, its checklist and its notes.

use std::io::Write;
use std::process::Stdio;

use super::project::Project;
use super::transcript::{Transcript, run};
use crate::support::{checkout, snapshot};

const PROGRESS: &str = ".fnd/tasks/SHOP-1/progress.md";
const NOTES: &str = ".fnd/tasks/SHOP-1/notes.md";

#[test]
fn a_task_is_opened_once_and_git_does_not_see_it() {
    let project = Project::new();
    let git_folder = snapshot(&project.repo.path(".git"));
    project.run("task open").fails(2, "no_work_id");
    project.run("task open SHOP-1").ok().says("state=new\n").says("done=no row=\"Ticket read\"\n");
    assert_eq!(snapshot(&project.repo.path(".git")), git_folder);
    project.repo.git("switch --create feat/shop-1-cart");
    project.run("task open").ok().says("work_id=SHOP-1\n").says("state=existing\n");
    assert_eq!(project.repo.git("status --porcelain"), "");
    project.run("task open ../up").fails(2, "invalid_work_id");
    project.run("task tick SHOP-2 QA").fails(1, "no_such_task");
}

#[test]
fn a_tick_changes_one_row_and_keeps_every_other_byte() {
    let project = Project::new();
    let before = "# Mine\r\n\r\n* [ ] QA\r\n  - [X] QA on Safari: by hand\r\n- [ ] Pull request\r\n- [ ] Plan approved";
    project.repo.write(PROGRESS, before);
    run(project.command("task tick SHOP-1 qa --proof").arg("12 rows\n- [x] Injected")).ok();
    assert_eq!(project.repo.read(PROGRESS), before.replace("* [ ] QA", "* [x] QA: 12 rows - [x] Injected"));
    project.run("task untick SHOP-1 QA").ok();
    project.run("task tick SHOP-1 P").fails(1, "no_such_row").says("Pull request, Plan approved");
    project.run("task untick SHOP-1 QA Missing").fails(1, "no_such_row");
    assert_eq!(project.repo.read(PROGRESS), before);
}

#[test]
fn a_note_is_one_line_and_is_added_once() {
    let project = Project::new();
    project.run("task open SHOP-1").ok();
    for arguments in ["decision Reuse", "next First", "decision Reuse", "next Second"] {
        project.run(&format!("task note SHOP-1 {arguments}")).ok();
    }
    let mut piped =
        project.command("task note SHOP-1 open").stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    piped.stdin.take().unwrap().write_all(b"Is it $5?\n- session-theme: 2\n").unwrap();
    Transcript::new(&piped.wait_with_output().unwrap()).ok();
    assert_eq!(project.repo.read(NOTES), "- decision: Reuse\n- next: Second\n- open: Is it $5? - session-theme: 2\n");
    project.run("task note SHOP-1 open").fails(2, "empty_note");
    project.run("preview-theme refresh --theme 2").fails(1, "dev_theme_write_refused");
}

#[test]
fn notes_that_are_added_at_once_are_all_kept() {
    let project = Project::new();
    project.run("task open SHOP-1").ok();
    project.run_in_parallel((0..12).map(|number| format!("task note SHOP-1 decision {number}")));
    assert_eq!(project.repo.read(NOTES).lines().count(), 12);
}

#[test]
fn a_task_of_the_first_release_continues_where_it_stopped() {
    let project = Project::new();
    let stored = checkout().join("tests/fixtures/stored/1/task");
    project.repo.copy_in(&stored, ".claude/tasks/SHOP-1");
    // Its lines count before it is opened, and also once a download has made a folder in the new place.
    project.repo.write(".fnd/tasks/SHOP-1/tmp/new.txt", "New");
    project.write_store("fail-list", "Offline");
    project.run("preview-theme refresh --theme 3").ok();

    let opened = project.run("task open SHOP-1").ok().says("state=carried_over\n").says("session_theme=3\n");
    let opened = opened.says("done=yes row=\"Plan approved: yes, in the chat\"\ndone=no row=Implemented\n");
    assert_eq!(opened.value("dev"), "shopify theme dev --environment dev --theme 3 --port 9297");
    let mut carried_over = snapshot(&project.repo.path(".fnd/tasks/SHOP-1"));
    assert!(carried_over.remove("tmp/new.txt").is_some());
    assert_eq!(carried_over, snapshot(&stored));

    project.run("task tick SHOP-1 Implemented").ok();
    project.run("task open SHOP-1").ok().says("state=existing\n").says("done=yes row=Implemented\n");
    project.run("worktree SHOP-1 main").ok().says("port=9297\n");
    assert_eq!(snapshot(&project.repo.path(".claude/tasks/SHOP-1")), snapshot(&stored));
}

#[test]
fn a_worktree_of_the_first_release_still_shares_its_tasks() {
    let project = Project::new();
    project.repo.copy_in(&checkout().join("tests/fixtures/stored/1/task"), ".claude/tasks/SHOP-1");
    project.repo.git("worktree add --quiet ../old -b feat/SHOP-1");
    project.repo.link("../old/.claude/tasks", project.repo.path(".claude/tasks").to_str().unwrap());
    let opened = run(project.command("task open").current_dir(project.repo.path("../old"))).ok();
    assert!(opened.says("state=carried_over\n").value("screenshots").ends_with("/old/.fnd/tmp/SHOP-1"));
    assert!(project.repo.has(".fnd/tasks/SHOP-1/plan.md"));
}

#[test]
fn a_link_cannot_lead_a_workspace_out_of_the_repository() {
    let project = Project::new();
    project.repo.write("../elsewhere/kept", "");
    project.repo.link(".fnd/tasks", "../../elsewhere");
    project.run("task open SHOP-1").fails(1, "workspace_outside");
    assert_eq!(project.files_in("../elsewhere"), ["kept"]);
}
