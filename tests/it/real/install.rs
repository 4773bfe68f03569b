//! `install` and `uninstall`, with the hosts' real commands.

use std::collections::BTreeMap;

use serde_json::json;

use super::plugins::our_plugin;
use super::sealed;
use crate::rig::{ALL_DRIVERS, Codex, DRIVERS, Driver, OPENCODE};
use crate::support::{HOSTS, MANIFEST, Repo, checkout, component, snapshot};
use crate::user::{ALL_TARGETS, User, change_kinds, in_home};

/// The folders in the home folder that an install writes to itself.
const INSTALL_FOLDERS: [&str; 5] =
    [".local/share/fnd-gen", ".cursor", ".codex/agents", ".config/opencode/plugins", ".config/opencode/fnd-gen"];

/// The bytes and the executable bit of each file in those folders, by its path.
fn placed(user: &User) -> BTreeMap<String, (Vec<u8>, bool)> {
    let mut files = BTreeMap::new();
    for folder in INSTALL_FOLDERS.map(in_home) {
        if !user.repo.has(&folder) {
            continue;
        }
        for (path, file) in snapshot(&user.repo.path(&folder)) {
            files.insert(format!("{folder}/{path}"), file);
        }
    }
    files
}

#[test]
#[ignore = "real hosts"]
fn install_doctor_edit_update_and_uninstall_on_each_host() {
    sealed(|| {
        for host in HOSTS {
            let mut user = User::with_real_hosts(our_plugin());
            // The doctor looks for the servers' program on `PATH`.
            user.intercept("npx", "");
            installs(&user, host);
            updates_an_edited_skill(&user, host);
            uninstalls(&user, host);
        }
    });
}

fn installs(user: &User, host: &str) {
    let dry_run = user.json(&format!("install --target {host} --dry-run"), 0);
    assert!(!change_kinds(&dry_run).is_empty());
    assert!(placed(user).is_empty());

    let expected = match host {
        "cursor" => vec!["skip loaded"],
        "codex" => vec!["warn trust"],
        _ => vec![],
    };
    assert_eq!(user.findings(&format!("install --target {host}")), expected, "{host}");
    assert_eq!(user.findings(&format!("doctor --target {host}")), expected, "{host}");
    let plugin = format!("generated/{host}/fnd");
    assert!(snapshot(&user.repo.path(&plugin)) == snapshot(&checkout().join(&plugin)), "{host}");
}

fn updates_an_edited_skill(user: &User, host: &str) {
    let doctor = format!("doctor --target {host} --no-probe");
    user.append("source-plugin/skills/commit/SKILL.md.hbs", "EDITED\n");
    assert_eq!(user.findings(&doctor), ["fail output", "fail install", "skip loaded"], "{host}");

    let report = user.json(&format!("install --target {host}"), 0);
    assert_eq!(user.findings(&doctor), ["skip loaded"], "{host}");
    if host == "codex" {
        // The skill index in the policy changes too.
        assert_eq!(change_kinds(&report), ["update", "update"]);
        let cached = concat!(".codex/plugins/cache/fnd/fnd/", env!("CARGO_PKG_VERSION"), "/skills/commit/SKILL.md");
        assert!(user.repo.read(&in_home(cached)).contains("EDITED"));
    } else {
        assert_eq!(change_kinds(&report), ["update"], "{host}");
    }
}

fn uninstalls(user: &User, host: &str) {
    user.json(&format!("uninstall --target {host}"), 0);
    assert!(placed(user).is_empty() && !user.repo.has(&in_home(".cursor")));
    assert!(user.findings(&format!("doctor --target {host}")).contains(&"fail install".to_owned()));
    if ["claude", "codex"].contains(&host) {
        let marketplaces = user.output_of(host, &["plugin", "marketplace", "list", "--json"]);
        assert!(!marketplaces.contains("fnd-gen"), "{marketplaces}");
    }
}

/// A user's own config, with a comment and a trailing comma that a rewrite would lose.
const OPENCODE_CONFIG: &str = r#"{
  // mine
  "$schema": "https://opencode.ai/config.json",
  "mcp": {"mine": {"type": "local", "command": ["true"]},},
}
"#;

#[test]
#[ignore = "real hosts"]
fn the_users_config_is_never_clobbered() {
    sealed(|| {
        let user = User::with_real_hosts(Repo::probe());
        let codex_config = in_home(".codex/config.toml");
        let commented =
            format!("# mine\n{}\n[mcp_servers.mine] # kept\ncommand   = 'true'\n", user.repo.read(&codex_config));
        let own_files = [
            (codex_config.clone(), commented.as_str()),
            (in_home(".config/opencode/opencode.jsonc"), OPENCODE_CONFIG),
            (in_home(".cursor/mcp.json"), "{ \"mcpServers\": {} }"),
        ];
        for (path, text) in &own_files {
            user.repo.write(path, text);
        }
        let claude_settings = in_home(".claude/settings.json");
        user.repo.write(&claude_settings, r#"{"env": {"MINE": "1"}}"#);

        user.json(&format!("install {ALL_TARGETS}"), 0);
        assert!(!user.repo.read(&codex_config).contains("trusted_hash"), "trust is the user's to give");
        let files = placed(&user);
        let configs = [&codex_config, &claude_settings].map(|path| user.repo.read(path));
        assert!(change_kinds(&user.json(&format!("install {ALL_TARGETS}"), 0)).is_empty());
        assert!(placed(&user) == files);
        assert_eq!([&codex_config, &claude_settings].map(|path| user.repo.read(path)), configs);

        user.json("uninstall", 0);
        for (path, text) in &own_files {
            assert_eq!(user.repo.read(path), *text);
        }
        assert_eq!(user.repo.json(&claude_settings)["env"], json!({"MINE": "1"}));
    });
}

#[test]
#[ignore = "real hosts"]
fn two_plugins_with_the_same_names_install_and_leave_apart() {
    sealed(|| {
        let reviewer = component("", "Review with ${CLAUDE_PLUGIN_ROOT}/agents.");
        let repo = Repo::marketplace(&[("a/agents/reviewer.md", &reviewer), ("b/agents/reviewer.md", &reviewer)]);
        let user = User::with_real_hosts(repo);
        user.json(&format!("install {ALL_TARGETS}"), 0);
        let role = user.repo.toml(&in_home(".codex/agents/b/reviewer.toml"));
        assert_eq!(role["developer_instructions"], format!("Review with {}/agents.", user.plugin_root("codex", "b")));
        let agent = user.repo.read(&in_home(".cursor/plugins/local/b/agents/b-reviewer.md"));
        assert!(agent.contains(&user.plugin_root("cursor", "b")));

        user.json("uninstall --plugin a", 0);
        assert!(placed(&user).keys().all(|path| !path.contains("/a/") && !path.ends_with("/a.js")));
        assert!(user.findings(&format!("doctor {ALL_TARGETS} --plugin b")).iter().all(|row| !row.starts_with("fail")));
        assert_eq!(Codex.inventory(&user.machine).unwrap().plugins, ["b@shop"]);
        let mut agents = OPENCODE.inventory(&user.machine).unwrap().agents;
        agents.retain(|name| name.contains(':'));
        assert_eq!(agents, ["b:reviewer"]);
    });
}

#[test]
#[ignore = "real hosts"]
fn an_update_prunes_what_was_renamed() {
    sealed(|| {
        let user = User::with_real_hosts(Repo::probe());
        user.json(&format!("install {ALL_TARGETS}"), 0);
        user.repo.remove("source-plugin/skills/manual");
        user.repo.write(MANIFEST, r#"{"name": "probe", "version": "2.0.0"}"#);
        user.json(&format!("install {ALL_TARGETS}"), 0);
        assert!(placed(&user).keys().all(|path| !path.contains("manual")));
        user.repo.write(MANIFEST, r#"{"name": "renamed", "version": "2.0.0"}"#);
        user.json(&format!("install {ALL_TARGETS}"), 0);
        assert!(placed(&user).keys().all(|path| !path.contains("probe")));
        assert_eq!(Codex.inventory(&user.machine).unwrap().plugins, ["renamed@renamed"]);
    });
}

#[test]
#[ignore = "real hosts"]
fn what_is_the_users_needs_force() {
    sealed(|| {
        let user = User::with_real_hosts(Repo::probe());
        let file = in_home(".cursor/plugins/local/probe/lib/x.sh");
        let notes = in_home(".cursor/plugins/local/probe/NOTES.md");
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

        user.output_of("codex", &["plugin", "marketplace", "add", user.repo.path("generated").to_str().unwrap()]);
        let report = user.json("install --target codex --force", 1);
        assert!(report.to_string().contains("has a marketplace named `probe` already"));
    });
}

/// Has the next `codex plugin add` run a shell command and then fail, once `codex` sources the file `fail`.
fn fail_next_add(user: &User, command: &str) {
    user.repo.write(&in_home("fail"), format!("rm \"$HOME/fail\"; {command}; exit 1"));
}

#[test]
#[ignore = "real hosts"]
fn a_failure_part_way_rolls_back_and_a_kill_is_repaired() {
    sealed(|| {
        let mut user = User::with_real_hosts(Repo::probe());
        user.intercept("codex", r#"if [ "$1 $2" = "plugin add" ] && [ -e "$HOME/fail" ]; then . "$HOME/fail"; fi"#);
        fail_next_add(&user, "echo disk full >&2");
        let report = user.json(&format!("install {ALL_TARGETS}"), 2);
        assert!(report["error"].as_str().unwrap().ends_with("disk full; every change was undone"));
        assert!(placed(&user).is_empty() && !user.repo.read(&in_home(".claude/settings.json")).contains("probe"));

        user.json(&format!("install {ALL_TARGETS}"), 0);
        let installed = placed(&user);
        user.repo.remove("source-plugin/skills/manual");
        user.repo.write("source-plugin/lib/x.sh", "changed");
        fail_next_add(&user, ":");
        user.json(&format!("install {ALL_TARGETS}"), 2);
        assert!(placed(&user) == installed);

        fail_next_add(&user, "kill -KILL $PPID");
        assert_eq!(user.run(&format!("install {ALL_TARGETS}")).status, None);
        user.repo.write("source-plugin/lib/x.sh", "changed again");
        user.json(&format!("install {ALL_TARGETS}"), 0);
        user.json("uninstall", 0);
        assert!(placed(&user).is_empty());
    });
}

#[test]
#[ignore = "real hosts"]
fn the_hosts_own_folders_are_honoured_and_a_copy_holds_no_link() {
    sealed(|| {
        let mut user = User::with_real_hosts(Repo::probe());
        for variable in ["CLAUDE_CONFIG_DIR", "CODEX_HOME", "XDG_CONFIG_HOME", "XDG_DATA_HOME"] {
            user.set_variable(variable, user.repo.root.with_file_name(format!("it's {variable}")));
        }
        assert!(user.json("install", 2)["error"].as_str().unwrap().contains("`--yes`"));
        assert_eq!(user.findings("install --yes --copy"), ["warn trust"]);
        assert!(placed(&user).is_empty());
        assert!(user.repo.has("../it's CODEX_HOME/agents/probe/scout.toml"));
        assert!(user.repo.has("../it's CLAUDE_CONFIG_DIR/settings.json"));
        assert!(!user.repo.path("../it's XDG_CONFIG_HOME/opencode/plugins/probe.js").is_symlink());
        assert!(change_kinds(&user.json("install --target opencode", 0)).is_empty());
        user.repo.remove("source-plugin");
        assert!(!change_kinds(&user.json("uninstall --plugin probe", 0)).is_empty());
    });
}

#[test]
#[ignore = "real hosts"]
fn an_empty_folder_becomes_an_installed_plugin() {
    sealed(|| {
        let user = User::with_real_hosts(Repo::empty());
        for command in ["init", "build", "install --yes", "doctor"] {
            user.json(command, 0);
        }
        assert!(Codex.inventory(&user.machine).unwrap().skills.contains(&"work:hello".to_owned()));
    });
}

#[test]
#[ignore = "real hosts"]
fn a_marketplace_an_entry_and_a_file_can_change_shape() {
    sealed(|| {
        let mut user = User::with_real_hosts(Repo::marketplace(&[
            ("a/.claude-plugin/plugin.json", r#"{"name": "a"}"#),
            ("a/x/y", ""),
            ("b/x", ""),
        ]));
        let catalog = "source-plugin/.claude-plugin/marketplace.json";
        user.json("install --target claude,cursor", 0);
        // First an entry is renamed, and then the marketplace.
        for (old, new) in [(r#""name":"a""#, r#""name":"listed""#), ("shop", "store")] {
            user.replace_in(catalog, old, new);
            user.json("install --target claude,cursor --plugin a", 0);
        }
        let enabled = user.repo.json(&in_home(".claude/settings.json"))["enabledPlugins"].take();
        assert_eq!(enabled, json!({"listed@store": true, "b@store": true}));

        // A file becomes a folder, and then a file again.
        for file in ["b/x/y", "b/x"] {
            user.repo.remove("source-plugin/b/x");
            user.repo.write(&format!("source-plugin/{file}"), "");
            user.json("install --target cursor", 0);
        }
        user.repo.write("other/.claude-plugin/plugin.json", r#"{"name": "a"}"#);
        let report = user.json("-C other install --target cursor --force", 1);
        assert!(report.to_string().contains("from the marketplace `store`"));

        user.json("uninstall --target claude --plugin listed", 0);
        assert_eq!(user.repo.json(&in_home(".claude/settings.json"))["enabledPlugins"], json!({"b@store": true}));
        user.set_variable("PATH", "/nonexistent");
        assert_eq!(user.json("uninstall", 0)["diagnostics"][0]["code"], "no-host");
        assert!(placed(&user).is_empty() && !user.repo.has(&in_home(".cursor")));
    });
}

#[test]
#[ignore = "real hosts"]
fn uninstall_waits_for_a_host_command_that_outlived_a_killed_install() {
    sealed(|| {
        let mut user = User::with_real_hosts(Repo::probe());
        let outlive = r#"kill -KILL $PPID; sleep 2; codex "$@"; : > "$HOME/added"; exit"#;
        user.intercept("codex", &format!(r#"if [ "$1 $2" = "plugin add" ]; then {outlive}; fi"#));
        assert_eq!(user.run("install --target codex").status, None);
        user.json("uninstall", 0);
        assert!(user.repo.has(&in_home("added")));
        assert!(!user.repo.read(&in_home(".codex/config.toml")).contains("probe"));
    });
}

#[test]
#[ignore = "needs the real hosts"]
fn an_update_leaves_a_plugin_turned_off() {
    sealed(|| {
        let user = User::with_install(Repo::plugin(&[]), "codex");
        user.install("claude");
        user.output_of("claude", &["plugin", "disable", "demo@demo"]);
        let config = in_home(".codex/config.toml");
        user.replace_in(&config, "enabled = true", "enabled = false # mine");
        user.replace_in(crate::support::MANIFEST, "1.0.0", "1.1.0");
        user.install("codex");
        user.install("claude");
        assert!(user.repo.read(&config).contains("enabled = false # mine"));
        assert_eq!(user.repo.json(&in_home(".claude/settings.json"))["enabledPlugins"]["demo@demo"], false);
    });
}

#[test]
#[ignore = "needs the real hosts"]
fn opencode_loads_a_plugin_from_its_profile() {
    sealed(|| {
        let mut user = User::with_real_hosts(Repo::probe().built());
        user.set_variable("OPENCODE_CONFIG_DIR", user.repo.root.with_file_name("home/profile"));
        let printed = user.run("install --target opencode").stdout + &user.run("doctor --target opencode").stdout;
        assert!(printed.contains("PASS opencode loaded"), "{printed}");
        assert!(!user.repo.has(&in_home(".config/opencode/plugins")));
    });
}

#[test]
#[ignore = "real hosts"]
fn the_further_hosts_take_an_install_an_update_and_an_uninstall() {
    sealed(|| {
        for driver in &ALL_DRIVERS[DRIVERS.len()..] {
            let host = driver.program();
            let user = User::with_real_hosts(Repo::probe().config("[plugins.probe.hooks]\ngit-guard = {}"));
            let expected = if driver.has_inventory() { vec![] } else { vec!["skip loaded"] };
            assert_eq!(user.findings(&format!("install --target {host}")), expected, "{host}");

            user.append("source-plugin/agents/scout.md", "EDITED\n");
            let doctor = format!("doctor --target {host} --no-probe");
            assert_eq!(user.findings(&doctor), ["fail output", "fail install", "skip loaded"], "{host}");
            assert_eq!(user.findings(&format!("install --target {host}")), expected, "{host}");

            user.json(&format!("uninstall --target {host}"), 0);
            assert!(!user.session(*driver, "go", Vec::new()).opening_text().contains("asks for a greeting"), "{host}");
        }
    });
}
