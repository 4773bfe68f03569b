//! A public plugin that never heard of fnd-gen goes from a git server into every host.

use super::git_server::GitServer;
use super::sealed;
use crate::rig::ALL_DRIVERS;
use crate::support::{Repo, shared, snapshot};
use crate::user::User;

/// Its hook at a session's start sends the model a text.
const PLUGIN: &str = "explanatory-output-style";
const SCRIPT: &str = "plugins/explanatory-output-style/hooks-handlers/session-start.sh";

fn published_corpus() -> (Repo, GitServer) {
    let repo = Repo::empty();
    repo.copy_in(&shared().join("corpus/official"), ".");
    // Claude Code keeps the official marketplace's name for itself.
    let mut catalog = repo.json(".claude-plugin/marketplace.json");
    catalog["name"] = "corpus".into();
    repo.write(".claude-plugin/marketplace.json", catalog.to_string());
    let (repo, server) = (repo.in_git(), GitServer::start());
    server.receive(&repo);
    (repo, server)
}

fn assert_each_host_sends(user: &User, text: &str) {
    for driver in ALL_DRIVERS {
        let session = user.session(driver, "go", Vec::new());
        assert_eq!(session.main_text().matches(text).count(), 1, "{}: {}", driver.program(), session.output);
    }
}

#[test]
#[ignore = "real hosts"]
fn a_corpus_plugin_is_installed_and_updated_on_every_host() {
    sealed(|| {
        let (repo, server) = published_corpus();
        let user = User::with_real_hosts(Repo::empty());
        user.json(&format!("install {} --plugin {PLUGIN} --yes", server.url()), 0);
        assert_eq!(user.json("list", 0)["plugins"][0]["hosts"].as_array().unwrap().len(), ALL_DRIVERS.len());
        assert_each_host_sends(&user, "You are in 'explanatory' output style mode");

        // The version stays as it is, as it does in most commits.
        repo.write(SCRIPT, repo.read(SCRIPT).replace("You are in", "You are now in"));
        repo.commit("Reword");
        server.receive(&repo);
        user.json("update", 2);
        user.json("update --yes", 0);
        assert_each_host_sends(&user, "You are now in 'explanatory' output style mode");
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
            let is_marked_for_removal =
                path.starts_with(".claude/plugins/cache/") || path.starts_with(".claude/backups/");
            assert!(is_marked_for_removal || !String::from_utf8_lossy(&bytes).contains(PLUGIN), "{path}");
        }
    });
}
