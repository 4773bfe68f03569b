//! `install` and `uninstall`.

use std::collections::BTreeMap;

use serde_json::{Value, json};

use super::user::User;
use super::{ours, sealed};
use crate::rig::{Codex, Driver, Opencode};
use crate::support::{HOSTS, Repo, checkout, component, snapshot};

const ALL: &str = "--target claude,cursor,codex,opencode";

/// Everything in the home folder that an install may place.
fn placed(user: &User) -> BTreeMap<String, (Vec<u8>, bool)> {
    let folders =
        [".local/share/fnd-gen", ".cursor", ".codex/agents", ".config/opencode/plugins", ".config/opencode/fnd-gen"]
            .map(User::home);
    let existing = folders.into_iter().filter(|folder| user.repo.has(folder));
    existing
        .flat_map(|folder| {
            snapshot(&user.repo.path(&folder)).into_iter().map(move |(path, file)| (format!("{folder}/{path}"), file))
        })
        .collect()
}

fn kinds(report: &Value) -> Vec<&str> {
    report["changes"].as_array().unwrap().iter().map(|change| change["kind"].as_str().unwrap()).collect()
}

#[test]
#[ignore = "real hosts"]
fn install_doctor_edit_update_and_uninstall_on_each_host() {
    sealed(|| {
        for host in HOSTS {
            let mut user = User::of(ours());
            user.fake("npx", "");
            let (install, doctor) = (format!("install --target {host}"), format!("doctor --target {host}"));
            let fine = match host {
                "cursor" => vec!["skip loaded"],
                "codex" => vec!["warn trust"],
                _ => vec![],
            };
            assert!(!kinds(&user.json(&format!("{install} --dry-run"), 0)).is_empty() && placed(&user).is_empty());
            assert_eq!(user.findings(&install), fine, "{host}");
            assert_eq!(user.findings(&doctor), fine, "{host}");
            assert!(snapshot(&user.repo.path("generated")) == snapshot(&checkout().join("generated")));

            let skill = "source-plugin/skills/commit/SKILL.md.hbs";
            user.repo.write(skill, user.repo.read(skill) + "EDITED\n");
            assert_eq!(
                user.findings(&format!("{doctor} --no-probe")),
                ["fail output", "fail install", "skip loaded"],
                "{host}"
            );
            // On Codex, the skill index in the policy changes too.
            assert_eq!(kinds(&user.json(&install, 0)), ["update"].repeat(1 + usize::from(host == "codex")), "{host}");
            assert_eq!(user.findings(&format!("{doctor} --no-probe")), ["skip loaded"], "{host}");
            assert!(
                host != "codex"
                    || user
                        .repo
                        .read(&User::home(concat!(
                            ".codex/plugins/cache/fnd/fnd/",
                            env!("CARGO_PKG_VERSION"),
                            "/skills/commit/SKILL.md"
                        )))
                        .contains("EDITED")
            );

            user.json(&format!("uninstall --target {host}"), 0);
            assert!(placed(&user).is_empty() && !user.repo.has(&User::home(".cursor")));
            assert!(user.findings(&doctor).contains(&"fail install".to_owned()));
            if ["claude", "codex"].contains(&host) {
                let listed = user
                    .machine
                    .output(user.machine.command(host).args(["plugin", "marketplace", "list", "--json"]))
                    .unwrap();
                assert!(!listed.contains("fnd-gen"), "{listed}");
            }
        }
    });
}

#[test]
#[ignore = "real hosts"]
fn the_users_config_is_never_clobbered() {
    sealed(|| {
        let user = User::of(Repo::probe());
        let codex = format!(
            "# mine\n{}\n[mcp_servers.mine] # kept\ncommand   = 'true'\n",
            user.repo.read(&User::home(".codex/config.toml"))
        );
        let opencode = "{\n  // mine\n  \"$schema\": \"https://opencode.ai/config.json\",\n  \"mcp\": {\"mine\": {\"type\": \"local\", \"command\": [\"true\"]},},\n}\n";
        let own = [
            (".codex/config.toml", codex.as_str()),
            (".config/opencode/opencode.jsonc", opencode),
            (".cursor/mcp.json", "{ \"mcpServers\": {} }"),
        ];
        own.iter().for_each(|(path, text)| user.repo.write(&User::home(path), text));
        let settings = User::home(".claude/settings.json");
        user.repo.write(&settings, r#"{"env": {"MINE": "1"}}"#);
        user.json(&format!("install {ALL}"), 0);
        assert!(
            !user.repo.read(&User::home(".codex/config.toml")).contains("trusted_hash"),
            "trust is the user's to give"
        );
        let state = || (placed(&user), user.repo.read(&User::home(".codex/config.toml")), user.repo.read(&settings));
        let first = state();
        assert!(kinds(&user.json(&format!("install {ALL}"), 0)).is_empty() && state() == first);
        user.json("uninstall", 0);
        own.iter().for_each(|(path, text)| assert_eq!(user.repo.read(&User::home(path)), *text));
        assert_eq!(user.repo.json(&settings)["env"], json!({"MINE": "1"}));
    });
}

#[test]
#[ignore = "real hosts"]
fn two_plugins_with_the_same_names_install_and_leave_apart() {
    sealed(|| {
        let reviewer = component("", "Review with ${CLAUDE_PLUGIN_ROOT}/agents.");
        let user =
            User::of(Repo::marketplace(&[("a/agents/reviewer.md", &reviewer), ("b/agents/reviewer.md", &reviewer)]));
        user.json(&format!("install {ALL}"), 0);
        let role = user.repo.toml(&User::home(".codex/agents/b/reviewer.toml"));
        assert_eq!(role["developer_instructions"], format!("Review with {}/agents.", user.root("codex", "b")));
        assert!(
            user.repo
                .read(&User::home(".cursor/plugins/local/b/agents/b-reviewer.md"))
                .contains(&user.root("cursor", "b"))
        );
        user.json("uninstall --plugin a", 0);
        assert!(placed(&user).keys().all(|path| !path.contains("/a/") && !path.ends_with("/a.js")));
        assert!(user.findings(&format!("doctor {ALL} --plugin b")).iter().all(|row| !row.starts_with("fail")));
        assert_eq!(Codex.inventory(&user.machine).unwrap().plugins, ["b@shop"]);
        assert!(
            Opencode
                .inventory(&user.machine)
                .unwrap()
                .agents
                .iter()
                .filter(|name| name.contains(':'))
                .eq(["b:reviewer"])
        );
    });
}

#[test]
#[ignore = "real hosts"]
fn an_update_prunes_what_was_renamed() {
    sealed(|| {
        let user = User::of(Repo::probe());
        user.json(&format!("install {ALL}"), 0);
        user.repo.remove("source-plugin/skills/manual");
        user.repo.write(crate::support::MANIFEST, r#"{"name": "probe", "version": "2.0.0"}"#);
        user.json(&format!("install {ALL}"), 0);
        assert!(placed(&user).keys().all(|path| !path.contains("manual")));
        user.repo.write(crate::support::MANIFEST, r#"{"name": "renamed", "version": "2.0.0"}"#);
        user.json(&format!("install {ALL}"), 0);
        assert!(placed(&user).keys().all(|path| !path.contains("probe")));
        assert_eq!(Codex.inventory(&user.machine).unwrap().plugins, ["renamed@renamed"]);
    });
}

#[test]
#[ignore = "real hosts"]
fn what_is_the_users_needs_force() {
    sealed(|| {
        let user = User::of(Repo::probe());
        let (file, notes) =
            (User::home(".cursor/plugins/local/probe/lib/x.sh"), User::home(".cursor/plugins/local/probe/NOTES.md"));
        user.repo.write(&file, "mine");
        assert_eq!(user.json("install --target cursor,opencode", 1)["diagnostics"][0]["code"], "not-ours");
        assert_eq!(placed(&user).len(), 1, "no host was touched");
        user.json("install --target cursor --force", 0);
        user.repo.write(&file, "edited");
        user.repo.write(&notes, "mine");
        user.json("install --target cursor", 1);
        user.json("uninstall", 1);
        assert_eq!(user.repo.read(&file), "edited");
        user.json("uninstall --force", 0);
        assert!(placed(&user).into_keys().eq([notes]));

        user.machine
            .output(
                user.machine.command("codex").args(["plugin", "marketplace", "add"]).arg(user.repo.path("generated")),
            )
            .unwrap();
        assert!(
            user.json("install --target codex --force", 1)
                .to_string()
                .contains("has a marketplace named `probe` already")
        );
    });
}

#[test]
#[ignore = "real hosts"]
fn a_failure_part_way_rolls_back_and_a_kill_is_repaired() {
    sealed(|| {
        let mut user = User::of(Repo::probe());
        user.fake("codex", r#"if [ "$1 $2" = "plugin add" ] && [ -e "$HOME/fail" ]; then . "$HOME/fail"; fi"#);
        let fail_once = |how: &str| user.repo.write(&User::home("fail"), format!("rm \"$HOME/fail\"; {how}; exit 1"));
        fail_once("echo disk full >&2");
        assert!(
            user.json(&format!("install {ALL}"), 2)["error"]
                .as_str()
                .unwrap()
                .ends_with("disk full; every change was undone")
        );
        assert!(placed(&user).is_empty() && !user.repo.read(&User::home(".claude/settings.json")).contains("probe"));

        user.json(&format!("install {ALL}"), 0);
        let installed = placed(&user);
        user.repo.remove("source-plugin/skills/manual");
        user.repo.write("source-plugin/lib/x.sh", "changed");
        fail_once(":");
        user.json(&format!("install {ALL}"), 2);
        assert!(placed(&user) == installed);

        fail_once("kill -KILL $PPID");
        assert_eq!(user.run(&format!("install {ALL}")).status, None);
        user.repo.write("source-plugin/lib/x.sh", "changed again");
        user.json(&format!("install {ALL}"), 0);
        user.json("uninstall", 0);
        assert!(placed(&user).is_empty());
    });
}

#[test]
#[ignore = "real hosts"]
fn the_hosts_own_folders_are_honoured_and_a_copy_holds_no_link() {
    sealed(|| {
        let mut user = User::of(Repo::probe());
        for variable in ["CLAUDE_CONFIG_DIR", "CODEX_HOME", "XDG_CONFIG_HOME", "XDG_DATA_HOME"] {
            user.set(variable, user.repo.root.with_file_name(format!("it's {variable}")));
        }
        assert!(user.json("install", 2)["error"].as_str().unwrap().contains("`--yes`"));
        assert_eq!(user.findings("install --yes --copy"), ["warn trust"]);
        assert!(
            placed(&user).is_empty()
                && user.repo.has("../it's CODEX_HOME/agents/probe/scout.toml")
                && user.repo.has("../it's CLAUDE_CONFIG_DIR/settings.json")
        );
        assert!(!user.repo.path("../it's XDG_CONFIG_HOME/opencode/plugins/probe.js").is_symlink());
        assert!(kinds(&user.json("install --target opencode", 0)).is_empty());
        user.repo.remove("source-plugin");
        assert!(!kinds(&user.json("uninstall --plugin probe", 0)).is_empty());
    });
}

#[test]
#[ignore = "real hosts"]
fn an_empty_folder_becomes_an_installed_plugin() {
    sealed(|| {
        let user = User::of(Repo::empty());
        for command in ["init", "build", "install --yes", "doctor"] {
            user.json(command, 0);
        }
        assert!(Codex.inventory(&user.machine).unwrap().skills.contains(&"work:hello".to_owned()));
    });
}

#[test]
#[ignore = "real hosts"]
fn nothing_is_written_or_removed_through_the_users_link() {
    sealed(|| {
        let user = User::of(Repo::probe());
        let (link, source) = (User::home(".cursor/plugins/local/probe"), snapshot(&user.repo.path("source-plugin")));
        let point_at_source = || user.repo.link(&link, user.repo.path("source-plugin").to_str().unwrap());
        point_at_source();
        user.json("install --target cursor", 1);
        user.json("install --target cursor --force", 0);
        assert!(!user.repo.path(&link).is_symlink());
        user.repo.remove(&link);
        point_at_source();
        assert!(user.findings("doctor --target cursor").contains(&"fail install".to_owned()));
        user.json("uninstall --force", 0);
        assert!(snapshot(&user.repo.path("source-plugin")) == source && !user.repo.has(&link));
    });
}

#[test]
#[ignore = "real hosts"]
fn a_marketplace_an_entry_and_a_file_can_change_shape() {
    sealed(|| {
        let mut user = User::of(Repo::marketplace(&[
            ("a/.claude-plugin/plugin.json", r#"{"name": "a"}"#),
            ("a/x/y", ""),
            ("b/x", ""),
        ]));
        let catalog = "source-plugin/.claude-plugin/marketplace.json";
        user.json("install --target claude,cursor", 0);
        for (from, to) in [(r#""name":"a""#, r#""name":"listed""#), ("shop", "store")] {
            user.repo.write(catalog, user.repo.read(catalog).replace(from, to));
            user.json("install --target claude,cursor --plugin a", 0);
        }
        let enabled = user.repo.json(&User::home(".claude/settings.json"))["enabledPlugins"].take();
        assert_eq!(enabled, json!({"listed@store": true, "b@store": true}));
        for (gone, new) in [("b/x", "b/x/y"), ("b/x", "b/x")] {
            user.repo.remove(&format!("source-plugin/{gone}"));
            user.repo.write(&format!("source-plugin/{new}"), "");
            user.json("install --target cursor", 0);
        }
        user.repo.write("other/.claude-plugin/plugin.json", r#"{"name": "a"}"#);
        assert!(
            user.json("-C other install --target cursor --force", 1)
                .to_string()
                .contains("from the marketplace `store`")
        );
        user.json("uninstall --target claude --plugin listed", 0);
        assert_eq!(user.repo.json(&User::home(".claude/settings.json"))["enabledPlugins"], json!({"b@store": true}));
        user.set("PATH", "/nonexistent");
        assert_eq!(user.json("uninstall", 0)["diagnostics"][0]["code"], "no-host");
        assert!(placed(&user).is_empty() && !user.repo.has(&User::home(".cursor")));
    });
}

#[test]
#[ignore = "real hosts"]
fn uninstall_waits_for_a_host_command_that_outlived_a_killed_install() {
    sealed(|| {
        let mut user = User::of(Repo::probe());
        let outlive = r#"kill -KILL $PPID; sleep 2; codex "$@"; : > "$HOME/added"; exit"#;
        user.fake("codex", &format!(r#"if [ "$1 $2" = "plugin add" ]; then {outlive}; fi"#));
        assert_eq!(user.run("install --target codex").status, None);
        user.json("uninstall", 0);
        assert!(user.repo.has(&User::home("added")));
        assert!(!user.repo.read(&User::home(".codex/config.toml")).contains("probe"));
    });
}
