//! `worktree`: what a new worktree gets, and what its removal leaves.

use std::collections::BTreeSet;

use super::project::{CONFIG, CONFIG_FILE, Project};

#[test]
fn a_worktree_has_its_own_branch_and_config_and_shares_the_workspace() {
    let project = Project::new();
    let repo = &project.repo;
    repo.write(".env", "A=1\n");
    project.run("preview-theme pin --theme 3").ok();
    let made = project.run("worktree SHOP-1 main").ok().says("branch=feat/SHOP-1\n").says("toml_unpinned=yes\n");
    assert_eq!(made.value("worktree"), repo.root.with_file_name("work-SHOP-1").to_str().unwrap());
    assert_eq!(repo.read("../work-SHOP-1/shopify.theme.toml"), CONFIG);
    assert!(repo.read(CONFIG_FILE).contains("theme = \"3\""));
    repo.write("../work-SHOP-1/.fnd/tasks/SHOP-1/plan.md", "Plan");
    assert_eq!(repo.read(".fnd/tasks/SHOP-1/plan.md"), "Plan");
    repo.write(".env", "A=2\n");
    assert_eq!(repo.read("../work-SHOP-1/.env"), "A=1\n");
    assert_eq!(repo.git("status --porcelain"), "");
    assert_eq!(repo.git("-C ../work-SHOP-1 status --porcelain"), "");
}

#[test]
fn a_second_run_keeps_the_port_and_what_was_edited() {
    let project = Project::new();
    let port = project.run("worktree SHOP-1 main").ok().says("reused=no\n").value("port");
    project.repo.write("../work-SHOP-1/shopify.theme.toml", "# Mine\n");
    assert_eq!(project.run("worktree SHOP-1 main").ok().says("reused=yes\n").value("port"), port);
    assert_eq!(project.repo.read("../work-SHOP-1/shopify.theme.toml"), "# Mine\n");
    assert_eq!(project.repo.read(".fnd/tasks/SHOP-1/notes.md"), format!("- dev-port: {port}\n"));
}

#[test]
fn parallel_runs_get_different_ports() {
    let runs = Project::new().run_in_parallel((1..=6).map(|number| format!("worktree SHOP-{number} main")));
    let ports: BTreeSet<_> = runs.iter().map(|run| run.value("port")).collect();
    assert_eq!(ports.len(), 6);
}

#[test]
fn a_dirty_worktree_is_removed_only_by_force() {
    let project = Project::new();
    project.run("worktree SHOP-1 main").ok();
    project.repo.write("../work-SHOP-1/new.txt", "Work");
    project.run("worktree SHOP-1 --remove").fails(1, "worktree_dirty");
    assert!(project.repo.has("../work-SHOP-1/new.txt"));
    project.run("worktree SHOP-1 --remove --force").ok();
    assert!(!project.repo.has("../work-SHOP-1"));
}

#[test]
fn removal_leaves_the_branch_and_the_workspace() {
    let project = Project::new();
    project.run("worktree SHOP-1 main").ok();
    project.run("worktree SHOP-1 --remove").ok();
    assert!(!project.repo.has("../work-SHOP-1"));
    assert!(project.repo.has(".fnd/tasks/SHOP-1/notes.md"));
    assert_eq!(project.repo.git("branch --list feat/*").trim(), "feat/SHOP-1");
    project.run("worktree SHOP-1 --remove").fails(1, "no_worktree");
}

#[test]
fn a_bad_id_a_missing_base_and_a_taken_path_make_nothing() {
    let project = Project::new();
    project.run("worktree ../out main").fails(2, "invalid_work_id");
    project.run("worktree SHOP-1").fails(1, "base_not_found");
    project.repo.write("../work-SHOP-2/theirs.txt", "");
    project.run("worktree SHOP-2 main").fails(1, "path_exists");
    assert_eq!(project.repo.git("branch"), "* main\n");
}
