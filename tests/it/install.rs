//! `install` and `uninstall` on each host, with stand-ins for the hosts' programs. `real/install.rs` has the real ones.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use walkdir::WalkDir;

use crate::support::{ALL_HOSTS, HOSTS, MANIFEST, Repo, component, snapshot};
use crate::user::{ALL_TARGETS, User, change_kinds, in_home};

const NO_COMMANDS: [&str; 0] = [];

/// The plugin `demo`, with a skill, an agent and two plain files.
fn demo() -> Repo {
    Repo::plugin(&[
        ("skills/greet/SKILL.md", &component("", "Greet.")),
        ("agents/scout.md", &component("", "Read ${CLAUDE_PLUGIN_ROOT}/notes.")),
        ("notes/changed.txt", "old"),
        ("notes/removed.txt", "old"),
    ])
}

/// A user who is about to install `repo`, and has another author's plugin in every host already.
fn user_of(repo: Repo) -> User {
    let user = User::with_stand_ins(repo);
    user.repo.write("../other/.claude-plugin/plugin.json", r#"{"name": "other", "version": "3.0.0"}"#);
    user.json(&format!("-C ../other install {ALL_TARGETS}"), 0);
    user.take_plugin_commands();
    user
}

/// What a path in the home folder holds.
#[derive(PartialEq)]
enum Content {
    Folder,
    File(Vec<u8>),
    Link(PathBuf),
}

type Home = BTreeMap<PathBuf, Content>;

/// All that is in the home folder, with links and empty folders.
fn read_home(user: &User) -> Home {
    let mut home = Home::new();
    for entry in WalkDir::new(user.repo.path(&in_home(""))) {
        let path = entry.unwrap().into_path();
        let content = read_content(&path);
        home.insert(path, content);
    }
    home
}

fn read_content(path: &Path) -> Content {
    if path.is_symlink() {
        Content::Link(path.read_link().unwrap())
    } else if path.is_dir() {
        Content::Folder
    } else {
        Content::File(std::fs::read(path).unwrap())
    }
}

#[track_caller]
fn assert_home_is(user: &User, expected: &Home) {
    let found = read_home(user);
    let paths = found.keys().chain(expected.keys());
    let differing: Vec<_> = paths.filter(|path| found.get(*path) != expected.get(*path)).collect();
    assert!(differing.is_empty(), "these paths differ: {differing:#?}");
}

/// Every row of the doctor passes, apart from the question that Cursor cannot be asked.
#[track_caller]
fn assert_doctor_passes(user: &User, host: &str) {
    let expected = if host == "cursor" { vec!["skip loaded"] } else { Vec::new() };
    assert_eq!(user.findings(&format!("doctor --target {host}")), expected, "{host}");
}

/// Changes one file of the source, adds one and removes one.
fn edit_source(user: &User) {
    user.repo.write("source-plugin/notes/changed.txt", "new");
    user.repo.write("source-plugin/notes/added.txt", "new");
    user.repo.remove("source-plugin/notes/removed.txt");
}

/// The folder from which the host runs the plugin.
fn loaded_folder(user: &User, host: &str) -> String {
    if host == "codex" { in_home(".codex/plugins/cache/demo/demo/1.0.0") } else { user.plugin_root(host, "demo") }
}

/// The plugin commands that a host is given at each stage.
#[derive(Default)]
struct ExpectedCommands {
    install: &'static [&'static str],
    update: &'static [&'static str],
    uninstall: &'static [&'static str],
}

fn installs_updates_and_uninstalls(host: &str, commands: &ExpectedCommands) {
    let user = user_of(demo());
    let untouched = read_home(&user);
    installs(&user, host);
    assert_eq!(user.take_plugin_commands(), commands.install);

    installs_again_without_a_change(&user, host);
    assert_eq!(user.take_plugin_commands(), NO_COMMANDS);

    updates(&user, host);
    assert_eq!(user.take_plugin_commands(), commands.update);

    user.json(&format!("uninstall --target {host}"), 0);
    assert_eq!(user.take_plugin_commands(), commands.uninstall);
    assert_home_is(&user, &untouched);
    assert_eq!(user.findings(&format!("doctor --target {host}")), ["fail install"]);
}

fn installs(user: &User, host: &str) {
    let untouched = read_home(user);
    let dry_run = user.json(&format!("install --target {host} --dry-run"), 0);
    assert_home_is(user, &untouched);

    let report = user.json(&format!("install --target {host}"), 0);
    assert_eq!(report["changes"], dry_run["changes"]);
    assert!(change_kinds(&report).iter().all(|kind| *kind == "create"), "{report:#}");
    assert_eq!(user.repo.read(&format!("{}/notes/changed.txt", loaded_folder(user, host))), "old");
    assert_doctor_passes(user, host);
}

fn installs_again_without_a_change(user: &User, host: &str) {
    let installed = read_home(user);
    let output = user.run(&format!("install --target {host}"));
    assert_eq!(output.status, Some(0), "{}{}", output.stdout, output.stderr);
    assert!(output.stdout.starts_with(&format!("{host}: demo; nothing to change\n")), "{}", output.stdout);
    assert_home_is(user, &installed);
}

fn updates(user: &User, host: &str) {
    edit_source(user);
    assert!(user.findings(&format!("doctor --target {host}")).contains(&"fail install".to_owned()));

    let report = user.json(&format!("install --target {host}"), 0);
    assert_eq!(change_kinds(&report), ["create", "update", "remove"]);
    let notes = format!("{}/notes", loaded_folder(user, host));
    assert_eq!(user.repo.read(&format!("{notes}/added.txt")), "new");
    assert_eq!(user.repo.read(&format!("{notes}/changed.txt")), "new");
    assert!(!user.repo.has(&format!("{notes}/removed.txt")));
    assert_doctor_passes(user, host);
}

#[test]
fn on_claude() {
    let commands = ExpectedCommands {
        install: &["claude plugin marketplace add FOLDER", "claude plugin install demo@demo"],
        // Claude Code runs the plugin from the stage, so an edit needs no command.
        update: &[],
        uninstall: &["claude plugin uninstall --keep-data demo@demo", "claude plugin marketplace remove demo"],
    };
    installs_updates_and_uninstalls("claude", &commands);
}

#[test]
fn on_codex() {
    let commands = ExpectedCommands {
        install: &["codex plugin marketplace add FOLDER", "codex plugin add demo@demo"],
        update: &["codex plugin add demo@demo"],
        uninstall: &["codex plugin remove demo@demo", "codex plugin marketplace remove demo"],
    };
    installs_updates_and_uninstalls("codex", &commands);
}

#[test]
fn on_cursor() {
    installs_updates_and_uninstalls("cursor", &ExpectedCommands::default());
}

#[test]
fn on_opencode() {
    installs_updates_and_uninstalls("opencode", &ExpectedCommands::default());
}

#[test]
fn a_users_edit_is_replaced_or_removed_only_by_force() {
    for host in HOSTS {
        let user = user_of(demo());
        let untouched = read_home(&user);
        let install = format!("install --target {host}");
        user.json(&install, 0);
        let file = format!("{}/notes/changed.txt", user.plugin_root(host, "demo"));

        user.repo.write(&file, "mine");
        let edited = read_home(&user);
        edit_source(&user);
        let refusal = &user.json(&install, 1)["diagnostics"][0];
        assert_eq!(refusal["code"], "not-ours", "{host}");
        assert_eq!(refusal["file"], file);
        assert_home_is(&user, &edited);

        user.json(&format!("{install} --force"), 0);
        assert_eq!(user.repo.read(&file), "new");
        assert_doctor_passes(&user, host);

        user.repo.write(&file, "mine");
        user.json("uninstall", 1);
        assert_eq!(user.repo.read(&file), "mine");
        user.json("uninstall --force", 0);
        assert_home_is(&user, &untouched);
    }
}

#[test]
fn the_hook_program_comes_along_and_answers() {
    let user = user_of(demo().config("[plugins.demo.hooks]\ngit-guard = {}"));
    let untouched = read_home(&user);
    let report = user.json(&format!("install {ALL_TARGETS}"), 0);
    let hook_rows = report["rows"].as_array().unwrap().iter().filter(|row| row["check"] == "hooks");
    let states: Vec<_> = hook_rows.map(|row| &row["state"]).collect();
    assert_eq!(states, ["pass"; 4], "{report:#}");
    user.json("uninstall", 0);
    assert_home_is(&user, &untouched);
}

#[test]
fn a_new_version_reaches_the_hosts_own_records() {
    let user = user_of(demo());
    user.json("install --target claude,codex", 0);
    user.take_plugin_commands();
    user.replace_in(MANIFEST, "1.0.0", "2.0.0");
    user.json("install --target claude,codex", 0);
    assert_eq!(user.take_plugin_commands(), ["claude plugin update demo@demo", "codex plugin add demo@demo"]);
    assert_doctor_passes(&user, "claude");
    assert_doctor_passes(&user, "codex");
}

/// Runs a command during which a host's call fails, and checks that it leaves the home folder as it was.
#[track_caller]
fn assert_rolls_back(user: &User, arguments: &str, failing_call: &str) {
    let before = read_home(user);
    user.fail_next_call(failing_call);
    let report = user.json(arguments, 2);
    let error = report["error"].as_str().unwrap();
    assert!(error.ends_with("told to fail; every change was undone"), "{failing_call}: {error}");
    assert_home_is(user, &before);
}

#[test]
fn a_failed_install_is_undone_in_every_host() {
    let user = user_of(demo());
    for call in
        ["claude plugin marketplace add", "claude plugin install", "codex plugin marketplace add", "codex plugin add"]
    {
        assert_rolls_back(&user, &format!("install {ALL_TARGETS}"), call);
    }
}

#[test]
fn a_failed_update_or_uninstall_is_undone_in_every_host() {
    let user = user_of(demo());
    let install = format!("install {ALL_TARGETS}");
    user.json(&install, 0);
    edit_source(&user);
    user.replace_in(MANIFEST, "1.0.0", "2.0.0");
    assert_rolls_back(&user, &install, "claude plugin update");
    assert_rolls_back(&user, &install, "codex plugin add");
    assert_rolls_back(&user, "uninstall", "claude plugin marketplace remove");
    assert_rolls_back(&user, "uninstall", "codex plugin remove");
}

#[test]
fn a_marketplace_that_the_user_added_is_left_alone() {
    let user = user_of(demo().built());
    let output_folder = user.repo.path("generated");
    for host in ["claude", "codex"] {
        user.output_of(host, &["plugin", "marketplace", "add", output_folder.to_str().unwrap()]);
        let before = read_home(&user);
        let report = user.json(&format!("install --target {host} --force"), 1);
        assert!(report.to_string().contains("has a marketplace named `demo` already"), "{report:#}");
        assert_home_is(&user, &before);
    }
}

#[test]
fn without_the_hosts_program_install_refuses_and_uninstall_warns() {
    for host in ["claude", "codex"] {
        let user = User::with_stand_ins(demo());
        user.json(&format!("install --target {host}"), 0);
        let root = user.plugin_root(host, "demo");
        user.remove_stand_in(host);
        let report = user.json(&format!("install --target {host}"), 2);
        assert!(report["error"].as_str().unwrap().contains("is not on PATH"), "{report:#}");
        assert_eq!(user.json("uninstall", 0)["diagnostics"][0]["code"], "no-host");
        assert!(!user.repo.has(&root));
    }
}

#[test]
fn nothing_is_written_or_removed_through_the_users_link() {
    let user = User::with_stand_ins(Repo::probe());
    let link = in_home(".cursor/plugins/local/probe");
    let source = user.repo.path("source-plugin");
    let source_files = snapshot(&source);

    user.repo.link(&link, source.to_str().unwrap());
    user.json("install --target cursor", 1);
    user.json("install --target cursor --force", 0);
    assert!(!user.repo.path(&link).is_symlink());

    user.repo.remove(&link);
    user.repo.link(&link, source.to_str().unwrap());
    assert!(user.findings("doctor --target cursor").contains(&"fail install".to_owned()));
    user.json("uninstall --force", 0);
    assert!(snapshot(&source) == source_files);
    assert!(!user.repo.has(&link));
}

#[test]
fn the_stand_ins_refuse_what_they_do_not_know() {
    let user = User::with_stand_ins(Repo::empty());
    for host in ["claude", "codex", "opencode"] {
        let mut command = user.machine.command(host);
        let error = user.machine.output(command.args(["plugin", "list", "--json", "--new"])).unwrap_err();
        assert!(error.to_string().contains("does not know the call"), "{error}");
    }
}

#[test]
fn an_update_leaves_a_plugin_turned_off() {
    let user = User::with_stand_ins(Repo::plugin(&[("notes.md", "one")]));
    user.run("install --target codex");
    let config = in_home(".codex/config.toml");
    user.replace_in(&config, "enabled = true", "enabled = false");
    user.append("source-plugin/notes.md", " two");
    user.take_plugin_commands();
    user.run("install --target codex");
    assert_eq!(user.take_plugin_commands(), ["codex plugin add demo@demo"]);
    assert_eq!(user.repo.toml(&config)["plugins"]["demo@demo"]["enabled"], false);
}

#[test]
fn opencode_is_installed_into_the_profile_that_is_in_use() {
    let mut user = User::with_stand_ins(Repo::plugin(&[]).built());
    user.remove_stand_in("opencode");
    let profile = user.repo.root.with_file_name("home/profile");
    user.set_variable("OPENCODE_CONFIG_DIR", profile);
    user.json("install --target opencode", 0);
    assert!(user.repo.has(&in_home("profile/plugins/demo.js")) && !user.repo.has(&in_home(".config/opencode")));
    assert_eq!(user.findings("doctor --target opencode"), ["skip host"]);

    // OpenCode loads its usual folder under every profile.
    let installed = user.repo.path(&in_home("profile/plugins/demo.js")).read_link().unwrap();
    user.repo.link(&in_home(".config/opencode/plugins/demo.js"), installed.to_str().unwrap());
    assert!(user.findings("doctor --target opencode").contains(&"fail duplicates".to_owned()));
    user.json("uninstall --target opencode", 0);
    assert!(!user.repo.has(&in_home("profile/plugins/demo.js")));
}

#[test]
fn cursors_servers_get_the_real_home_folder_and_a_loss_for_what_stays_text() {
    let server = r#"{"s": {"command": "sh", "args": ["${HOME}/x", "${CLAUDE_PLUGIN_DATA}", "${CLAUDE_PROJECT_DIR}"]}}"#;
    let user = User::with_stand_ins(Repo::plugin(&[(".mcp.json", server)]));
    let losses = user.json("build", 0)["losses"].take();
    let is_said =
        |loss: &&serde_json::Value| loss["host"] == "cursor" && loss["effect"].to_string().contains("not a real path");
    assert_eq!(losses.as_array().unwrap().iter().filter(is_said).count(), 3);

    user.json("install --target cursor", 0);
    let installed = user.repo.json(&format!("{}/mcp.json", user.plugin_root("cursor", "demo")));
    let home = user.repo.root.with_file_name("home");
    let expected =
        serde_json::json!([home.join("x"), home.join(".local/share/fnd-gen/data/demo"), "${workspaceFolder}"]);
    assert_eq!(installed["mcpServers"]["demo-s"]["args"], expected);
}

#[test]
fn the_further_targets_install_update_and_leave_the_home_as_it_was() {
    for host in &ALL_HOSTS[HOSTS.len()..] {
        let user = User::with_stand_ins(demo());
        user.repo.write("../other/.claude-plugin/plugin.json", r#"{"name": "other", "version": "3.0.0"}"#);
        user.json(&format!("-C ../other install --target {host}"), 0);
        let before = read_home(&user);

        user.json(&format!("install --target {host}"), 0);
        edit_source(&user);
        user.json(&format!("install --target {host}"), 0);
        assert_eq!(change_kinds(&user.json(&format!("install --target {host}"), 0)), [""; 0], "{host}");
        let root = user.plugin_root(host, "demo");
        assert!(
            user.repo.has(&format!("{root}/notes/changed.txt")) && !user.repo.has(&format!("{root}/notes/removed.txt"))
        );
        assert_eq!(user.findings(&format!("doctor --no-probe --target {host}")), ["skip loaded"], "{host}");

        user.json(&format!("uninstall --target {host}"), 0);
        assert_home_is(&user, &before);
    }
}

#[test]
fn copilots_settings_keep_their_comments_and_a_disabled_plugin() {
    let user = User::with_stand_ins(demo());
    let (settings, mine) = (in_home(".copilot/settings.json"), "{\n  // mine\n  \"theme\": \"dark\",\n}\n");
    user.repo.write(&settings, mine);
    user.json("install --target copilot", 0);
    user.replace_in(&settings, "\"demo@demo\": true", "\"demo@demo\": false");
    edit_source(&user);
    user.json("install --target copilot", 0);
    assert!(user.repo.read(&settings).contains("\"demo@demo\": false"));
    user.json("uninstall --target copilot", 0);
    assert_eq!(user.repo.read(&settings), mine);
}

#[test]
fn a_hosts_list_that_does_not_parse_is_left_alone() {
    for (host, list) in [("copilot", ".copilot/settings.json"), ("kimi", ".kimi-code/plugins/installed.json")] {
        let user = User::with_stand_ins(demo());
        user.repo.write(&in_home(list), "{\"cut off\": ");
        let before = read_home(&user);
        let output = user.run(&format!("install --target {host}"));
        assert!(output.status != Some(0) && output.stderr.contains(list), "{}", output.stderr);
        assert_eq!(user.repo.read(&in_home(list)), "{\"cut off\": ");
        assert!(
            read_home(&user).keys().all(|path| before.contains_key(path) || path.is_dir() || path.ends_with("lock"))
        );
    }
}
