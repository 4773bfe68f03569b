//! A teammate clones a repository with project files, and starts their own host in it.

use serde_json::json;

use super::sealed;
use super::user::shell;
use crate::from_source::url_of;
use crate::rig::{ALL_DRIVERS, Driver, Transcript};
use crate::support::{FND_HOOK, Repo, checkout};
use crate::team::claude_repository;
use crate::user::User;

/// A repository with files of its own for Claude Code, a built-in hook, and the probe as an installed plugin.
fn teams_repository() -> Repo {
    let probe = Repo::empty();
    probe.copy_in(&checkout().join("tests/fixtures/probe"), ".");
    let probe = probe.in_git();
    let repo = claude_repository();
    repo.run("init --hook git-guard").success();
    repo.run(&format!("install {} --scope project --yes", url_of(&probe))).success();
    repo.commit("Set up every host");
    repo
}

/// A user with nothing installed, who has cloned the repository and told their host to trust it.
fn teammate(repo: &Repo) -> User {
    let mut user = User::with_real_hosts(Repo::empty());
    let project = user.machine.project.clone();
    user.output_of("git", &["pull", "--quiet", repo.root.to_str().unwrap(), "main"]);
    user.append("../home/.codex/config.toml", &format!("\n[projects.{}]\ntrust_level = \"trusted\"\n", json!(project)));
    user.set_variable("COPILOT_ALLOW_ALL", "true");
    user.machine.write_in_home(".pi/agent/trust.json", &json!({project.to_str().unwrap(): true}).to_string()).unwrap();
    user
}

fn get_fnd_hook(user: &mut User) {
    user.repo.link("bin/fnd-hook", FND_HOOK);
    let path = format!("{}:{}", user.repo.path("bin").display(), user.machine.variable("PATH").unwrap().display());
    user.set_variable("PATH", path);
}

/// Cline shows the model only the skills' names.
fn times_listed(session: &Transcript, driver: &dyn Driver, name: &str, description: &str) -> usize {
    session.opening_text().matches(if driver.program() == "cline" { name } else { description }).count()
}

fn works_in_a_fresh_clone(drivers: &[&dyn Driver]) {
    let repo = teams_repository();
    for &driver in drivers {
        let host = driver.program();
        let mut user = teammate(&repo);
        let session = user.session(driver, "go", Vec::new());
        let skills = if host == "codex" {
            [("deploy", "deploy/SKILL.md"), ("probe-hello", "probe-hello/SKILL.md")]
        } else {
            [("deploy", "Deploys the app"), ("probe-hello", "a test asks for a greeting")]
        };
        for (name, description) in skills {
            assert_eq!(times_listed(&session, driver, name, description), 1, "{name} on {host}: {}", session.output);
        }
        assert_eq!(session.opening_text().matches("The team's instructions").count(), 1, "{host}");
        if host == "kimi" {
            continue;
        }
        let told = format!("{}{}", session.main_text(), session.output);
        assert!(
            told.contains("npm install --global fnd-gen"),
            "{host} does not say how to get fnd-hook: {}",
            session.output
        );

        get_fnd_hook(&mut user);
        let steps = vec![
            shell("touch ran-forbidden"),
            shell("touch bypassed; git commit --allow-empty -m x --no-verify"),
            shell("touch allowed"),
        ];
        let text = user.session(driver, "go", steps).main_text();
        assert!(
            user.project_has("allowed") && !user.project_has("ran-forbidden") && !user.project_has("bypassed"),
            "{host}: {text}"
        );
        assert!(text.contains("git hooks with `--no-verify`") && !text.contains("npm install --global"), "{host}");
        assert_eq!(user.output_of("git", &["status", "--short", "--untracked-files=no"]), "", "{host}");
    }
}

// The hosts are shared between two tests, which run side by side.

#[test]
#[ignore = "real hosts"]
fn on_the_first_five_hosts() {
    sealed(|| works_in_a_fresh_clone(&ALL_DRIVERS[..5]));
}

#[test]
#[ignore = "real hosts"]
fn on_the_other_hosts() {
    sealed(|| works_in_a_fresh_clone(&ALL_DRIVERS[5..]));
}
