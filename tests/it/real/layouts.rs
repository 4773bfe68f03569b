//! On generated layouts, what fnd-gen takes to be loaded is what Claude Code lists. And prose reads the same everywhere.

use std::collections::BTreeSet;

use super::sealed;
use crate::layouts::{self, Layout};
use crate::rig::{Claude, Driver, OPENCODE};
use crate::support::{CATALOG, Repo, component};
use crate::user::User;

/// Installs every entry of the marketplace in `folder`, and returns the skills, commands and agents that a session lists.
fn listed_by_claude(user: &User, folder: &str) -> BTreeSet<String> {
    user.output_of("claude", &["plugin", "marketplace", "add", user.repo.path(folder).to_str().unwrap()]);
    for entry in user.repo.json(&format!("{folder}/{CATALOG}"))["plugins"].as_array().unwrap() {
        // The install of a broken plugin fails.
        let id = format!("{}@shop", entry["name"].as_str().unwrap());
        user.machine.run(user.machine.command("claude").args(["plugin", "install", &id])).unwrap();
    }
    let loaded = Claude.session_inventory(&user.machine, &user.session(&Claude, "Hello", Vec::new())).unwrap();
    user.output_of("claude", &["plugin", "marketplace", "remove", "shop"]);
    loaded.commands.into_iter().chain(loaded.agents).filter(|name| name.contains(':')).collect()
}

#[test]
#[ignore = "needs the real hosts"]
fn claude_lists_what_we_call_loaded() {
    sealed(|| {
        for Layout { repo, plugins } in layouts::generate(8) {
            let mut expected = BTreeSet::new();
            for plugin in plugins.iter().filter(|plugin| plugin.is_loaded) {
                expected.extend(
                    plugin.prompts.keys().chain(plugin.agents.keys()).map(|name| format!("{}:{name}", plugin.name)),
                );
            }
            let user = User::with_real_hosts(repo);
            assert_eq!(listed_by_claude(&user, "."), expected, "the source");
            user.json("build", 0);
            assert_eq!(listed_by_claude(&user, "generated"), expected, "the output");

            // OpenCode's registry names each component that fnd-gen has loaded, with hyphens for inner colons.
            let mut ours = BTreeSet::new();
            for plugin in plugins.iter().filter(|plugin| user.repo.has(&format!("generated/opencode/{}", plugin.name)))
            {
                let registry = user.repo.registry(&plugin.name);
                ours.extend(
                    ["commands", "agents"].iter().flat_map(|key| registry[key].as_object().unwrap().keys().cloned()),
                );
            }
            let with_hyphens = expected.iter().map(|name| name.replace(':', "-").replacen('-', ":", 1)).collect();
            assert_eq!(ours, with_hyphens);
        }
    });
}

#[test]
#[ignore = "needs the real hosts"]
fn escaped_dollars_and_defaults_read_the_same_on_claude_and_opencode() {
    sealed(|| {
        let body = r"BEGIN costs \$1; write \$ARGUMENTS and \$fruit for $fruit, in ${CLAUDE_PLUGIN_ROOT:-.} END";
        let read = "BEGIN costs $1; write $ARGUMENTS and $fruit for apple, in ${CLAUDE_PLUGIN_ROOT:-.} END";
        let user =
            User::with_install(Repo::plugin(&[("commands/go.md", &component("arguments: [fruit]", body))]), "claude");
        assert!(user.session(&Claude, "/demo:go apple pear", Vec::new()).opening_text().contains(read));
        user.install("opencode");
        let sent = user.session(&OPENCODE, "/demo:go apple pear", Vec::new()).opening_text();
        assert!(sent.contains(read), "{:?}", sent.split("BEGIN").nth(1).map(|rest| &rest[..200]));
    });
}
