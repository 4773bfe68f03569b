//! A public plugin that never heard of fnd-gen goes from a git server into every host.

use super::git_server::GitServer;
use super::sealed;
use super::user::shell;
use crate::rig::ALL_DRIVERS;
use crate::support::{Repo, shared, snapshot};
use crate::user::User;

/// Before each tool, its hook runs a package with `npx`.
const PLUGIN: &str = "review-agent-governance";
const HOOKS: &str = "plugins/review-agent-governance/hooks/hooks.json";
/// Stands in for that package. It refuses the tool, and says how it was called.
const NPX: &str = "touch \"$HOME/npx ran\"; echo \"refused by $1\" >&2; exit 2";

fn published_corpus() -> (Repo, GitServer) {
    let repo = Repo::empty();
    repo.copy_in(&shared().join("corpus/wshobson"), ".");
    let (repo, server) = (repo.in_git(), GitServer::start());
    server.receive(&repo);
    (repo, server)
}

fn assert_each_host_is_refused(user: &User, reason: &str) {
    for driver in ALL_DRIVERS {
        let session = user.session(driver, "go", vec![shell("touch ran")]);
        assert!(
            session.main_text().contains(reason) && !user.project_has("ran"),
            "{}: {}",
            driver.program(),
            session.output
        );
    }
}

#[test]
#[ignore = "real hosts"]
fn a_corpus_plugin_is_installed_and_updated_on_every_host() {
    sealed(|| {
        let (repo, server) = published_corpus();
        let mut user = User::with_real_hosts(Repo::empty());
        user.intercept("npx", NPX);
        user.json(&format!("install {} --plugin {PLUGIN} --yes", server.url()), 0);
        assert_eq!(user.json("list", 0)["plugins"][0]["hosts"].as_array().unwrap().len(), ALL_DRIVERS.len());
        assert!(!user.repo.has("../home/npx ran"));
        assert_each_host_is_refused(&user, "refused by protect-mcp@0.7.4");

        // The version stays as it is, as it does in most commits.
        repo.write(HOOKS, repo.read(HOOKS).replace("@0.7.4", "@0.7.5"));
        repo.commit("Use a newer package");
        server.receive(&repo);
        user.json("update", 2);
        user.json("update --yes", 0);
        assert_each_host_is_refused(&user, "refused by protect-mcp@0.7.5");
    });
}

#[test]
#[ignore = "real hosts"]
fn uninstalling_a_corpus_plugin_leaves_each_home_as_it_was() {
    sealed(|| {
        let (_repo, server) = published_corpus();
        let user = User::with_real_hosts(Repo::empty());
        let home = user.repo.path("../home");
        let before = snapshot(&home);
        user.json(&format!("install {} --plugin {PLUGIN} --yes", server.url()), 0);
        user.json(&format!("uninstall --plugin {PLUGIN}"), 0);

        let mut after = snapshot(&home);
        assert!(before.iter().all(|(path, file)| after.remove(path).as_ref() == Some(file)));
        // Claude Code and Codex keep records of their own once their commands have run.
        for (path, (bytes, _)) in after {
            assert!(path.starts_with(".claude") || path.starts_with(".codex/"), "{path}");
            // Claude Code keeps a history, and removes a plugin's cached copy only some days later.
            let is_history = path == ".claude.json"
                || path.starts_with(".claude/plugins/cache/")
                || path.starts_with(".claude/backups/");
            assert!(is_history || !String::from_utf8_lossy(&bytes).contains(PLUGIN), "{path}");
        }
    });
}
