//! A release reaches users through the dist branch, with its native hooks.

use super::sealed;
use super::user::shell;
use crate::rig::{Claude, Codex, Driver};
use crate::support::Repo;
use crate::user::User;

/// `install` and each of `updates` are the arguments of the host's `plugin` command.
fn installs_and_updates(driver: &dyn Driver, install: &str, updates: &[&str]) {
    let user = User::with_real_hosts(releasable_plugin());
    assert!(user.machine.find("fnd-hook").is_none());

    user.json("dist --branch dist", 0);
    user.output_of(driver.program(), &["plugin", "marketplace", "add", user.repo.root.to_str().unwrap()]);
    plugin_command(&user, driver, install);
    assert_hooks_work(&user, driver, "FIRST-RELEASE");

    user.repo.write("source-plugin/hooks/note.md", session_note("SECOND-RELEASE"));
    user.repo.commit("feat: a new note");
    user.json("bump auto --tag", 0);
    user.json("dist --branch dist", 0);
    for update in updates {
        plugin_command(&user, driver, update);
    }
    assert!(plugin_command(&user, driver, "list --json").contains("\"1.1.0\""));
    assert_hooks_work(&user, driver, "SECOND-RELEASE");
}

/// A committed plugin with a guard and a note, whose catalog points at its own repository's dist branch.
fn releasable_plugin() -> Repo {
    let repo = Repo::plugin(&[("hooks/note.md", &session_note("FIRST-RELEASE"))]);
    let url = format!("file://{}", repo.root.display()).replace(' ', "%20");
    let hooks = "[plugins.demo.hooks]\ngit-guard = {}\nconventions = {}";
    repo.config(&format!("release.dist = {{ url = '{url}', branch = 'dist' }}\n{hooks}")).built().in_git()
}

fn session_note(text: &str) -> String {
    format!("---\ninject: [session]\n---\n{text}")
}

fn plugin_command(user: &User, driver: &dyn Driver, arguments: &str) -> String {
    let mut words = vec!["plugin"];
    words.extend(arguments.split(' '));
    user.output_of(driver.program(), &words)
}

/// The note reaches the model, and the guard refuses a bypass.
fn assert_hooks_work(user: &User, driver: &dyn Driver, note: &str) {
    let bypass = shell("touch bypassed; git commit --allow-empty -m wip --no-verify");
    let session = user.session(driver, "go", vec![bypass]);
    let text = session.main_text();
    assert!(text.contains(note) && text.contains("`--no-verify` skips"), "{}", session.output);
    assert!(!user.project_has("bypassed"));
}

#[test]
#[ignore = "real hosts"]
fn on_claude() {
    sealed(|| installs_and_updates(&Claude, "install demo@demo", &["marketplace update demo", "update demo@demo"]));
}

#[test]
#[ignore = "real hosts"]
fn on_codex() {
    sealed(|| installs_and_updates(&Codex, "add demo@demo", &["add demo@demo"]));
}
