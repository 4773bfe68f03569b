//! `install SOURCE`, `list`, `update` and `uninstall` for one person, into the hosts that need no command of their own.

use serde_json::{Value, json};

use crate::support::{CATALOG, FND_GEN, Repo, Saboteur, component, snapshot};

const TARGETS: &str = "--target gemini,copilot,opencode";
const IN_GEMINI: &str = "../home/.gemini/extensions";

/// Someone else's marketplace in git. Its plugin `a` has one of each component, and `b` has a skill.
pub(crate) fn upstream() -> Repo {
    let repo = Repo::empty();
    let entries = ["a", "b"].map(|name| json!({"name": name, "source": format!("./plugins/{name}")}));
    repo.write(CATALOG, json!({"name": "shop", "owner": {"name": "A"}, "plugins": entries}).to_string());
    for name in ["a", "b"] {
        repo.write(
            &format!("plugins/{name}/.claude-plugin/plugin.json"),
            json!({"name": name, "version": "1.0.0"}).to_string(),
        );
        repo.write(&format!("plugins/{name}/skills/s/SKILL.md"), component("", "First."));
    }
    repo.write("plugins/a/agents/helper.md", component("name: helper", "Help."));
    repo.write("plugins/a/commands/c.md", component("", "Use /a:s."));
    let hook = json!({"type": "command", "command": "sh ${CLAUDE_PLUGIN_ROOT}/hooks/h.sh"});
    repo.write(
        "plugins/a/hooks/hooks.json",
        json!({"hooks": {"PreToolUse": [{"matcher": "Bash", "hooks": [hook]}]}}).to_string(),
    );
    repo.write("plugins/a/hooks/h.sh", "touch \"$HOME/a hook ran\"\n");
    repo.write(
        "plugins/a/.mcp.json",
        json!({"mcpServers": {"db": {"command": "npx", "args": ["db-server"]}}}).to_string(),
    );
    repo.in_git()
}

pub(crate) fn url_of(repo: &Repo) -> String {
    format!("file://{}", repo.root.display()).replace(' ', "%20")
}

/// A folder that is no project, with an empty home beside it.
fn anywhere() -> Repo {
    let repo = Repo::empty();
    std::fs::create_dir(repo.path("../home")).unwrap();
    repo
}

/// All that a run prints, once it has ended with `status`.
#[track_caller]
pub(crate) fn printed(repo: &Repo, arguments: &str, status: i32) -> String {
    let run = repo.run(arguments).code(status);
    String::from_utf8([&run.get_output().stderr[..], &run.get_output().stdout].concat()).unwrap()
}

/// The files in the home folder, without the cache.
fn installed_files(user: &Repo) -> Vec<String> {
    snapshot(&user.path("../home")).into_keys().filter(|path| !path.starts_with(".cache/")).collect()
}

fn listed(user: &Repo) -> Vec<String> {
    let plugins = user.report("list")["plugins"].take();
    plugins
        .as_array()
        .unwrap()
        .iter()
        .map(|plugin| format!("{} {} {}", plugin["name"], plugin["version"], plugin["hosts"]).replace('"', ""))
        .collect()
}

#[test]
fn what_will_run_is_shown_and_nothing_happens_without_a_yes() {
    let (upstream, user) = (upstream(), anywhere());
    let shown = printed(&user, &format!("install {} --plugin a {TARGETS}", url_of(&upstream)), 2);
    for line in [
        "hook PreToolUse Bash: sh ${CLAUDE_PLUGIN_ROOT}/hooks/h.sh",
        "server db: npx db-server",
        "components that do not load (gemini)",
        "`--yes`",
    ] {
        assert!(shown.contains(line), "{line} in {shown}");
    }
    assert_eq!(installed_files(&user), [""; 0]);
}

#[test]
fn plugins_come_one_by_one_and_go_without_a_trace() {
    let (upstream, user) = (upstream(), anywhere());
    for name in ["a", "b", "a"] {
        user.run(&format!("install {} --plugin {name} --yes {TARGETS}", url_of(&upstream))).success();
    }
    assert_eq!(listed(&user), ["a 1.0.0 [opencode,copilot,gemini]", "b 1.0.0 [opencode,copilot,gemini]"]);
    assert_eq!(user.report("list")["plugins"][0]["commit"], upstream.git("rev-parse HEAD").trim());
    let catalog = installed_files(&user).into_iter().find(|path| path.ends_with(".plugin/marketplace.json")).unwrap();
    assert_eq!(user.json(&format!("../home/{catalog}"))["plugins"].as_array().unwrap().len(), 2);
    assert!(!user.has("../home/a hook ran") && snapshot(&user.root).is_empty());
    assert_eq!(user.report("update")["changes"], json!([]));

    user.run("uninstall --plugin a").success();
    assert_eq!(listed(&user).len(), 1);
    user.run("uninstall --plugin b").success();
    assert!(snapshot(&user.path("../home")).is_empty());
}

#[test]
fn an_update_asks_only_if_what_runs_has_changed() {
    let (upstream, user) = (upstream(), anywhere());
    user.run(&format!("install {} --plugin a --yes --target gemini", url_of(&upstream))).success();
    upstream.write("plugins/a/skills/s/SKILL.md", component("", "Second."));
    upstream.commit("Reword");
    assert!(printed(&user, "update", 0).contains("changed in a: skills/s/SKILL.md\n"));
    assert!(user.read(&format!("{IN_GEMINI}/a/skills/s/SKILL.md")).contains("Second."));

    upstream.write("plugins/a/hooks/h.sh", "echo other\n");
    upstream.commit("Change the script");
    assert!(printed(&user, "update", 2).contains("a script differs"));
    upstream.write("plugins/a/.mcp.json", upstream.read("plugins/a/.mcp.json").replace("db-server", "other\\u001b[2K"));
    upstream.commit("Change the server");
    assert!(printed(&user, "update", 2).contains("  - server db: npx db-server\n  + server db: npx other\\u{1b}[2K\n"));
    assert!(user.read(&format!("{IN_GEMINI}/a/hooks/h.sh")).contains("touch"));
    user.run("update --yes").success();
    assert_eq!(user.read(&format!("{IN_GEMINI}/a/hooks/h.sh")), "echo other\n");
}

#[test]
fn a_disabled_plugin_stays_disabled() {
    let (upstream, user) = (upstream(), anywhere());
    user.run(&format!("install {} --plugin b --yes --target copilot", url_of(&upstream))).success();
    let settings = "../home/.copilot/settings.json";
    user.write(settings, user.read(settings).replace("true", "false"));
    upstream.write("plugins/b/.claude-plugin/plugin.json", r#"{"name": "b", "version": "2.0.0"}"#);
    upstream.commit("Release");
    assert!(printed(&user, "update", 0).contains("b 1.0.0 ("));
    assert_eq!(listed(&user), ["b 2.0.0 [copilot]"]);
    assert_eq!(user.json(settings)["enabledPlugins"], json!({"b@shop": false}));
}

#[test]
fn only_the_chosen_kinds_are_installed_and_updated() {
    let (upstream, user) = (upstream(), anywhere());
    let report =
        user.report(&format!("install {} --plugin a --only agents,skills --yes --target gemini", url_of(&upstream)));
    assert_eq!(report["plugins"][0]["runs"], json!([]));
    upstream.write("plugins/a/commands/d.md", component("", "D."));
    upstream.commit("Add a command");
    user.run("update").success();
    let files: Vec<_> = snapshot(&user.path(&format!("{IN_GEMINI}/a"))).into_keys().collect();
    assert_eq!(files, ["agents/helper.md", "gemini-extension.json", "hooks/h.sh", "skills/s/SKILL.md"]);
    assert_eq!(user.json(&format!("{IN_GEMINI}/a/gemini-extension.json"))["mcpServers"], json!({}));
}

#[test]
fn a_folder_a_branch_and_a_commit_can_be_named() {
    let (upstream, user) = (upstream(), anywhere());
    let first = upstream.git("rev-parse HEAD");
    upstream.git("branch old/line");
    upstream.write("plugins/b/skills/s/SKILL.md", component("", "Second."));
    upstream.commit("Reword");
    upstream.write("plugins/b/skills/s/SKILL.md", component("", "Uncommitted."));
    user.link("up", upstream.root.to_str().unwrap());
    for (source, text) in [
        ("up", "Uncommitted"),
        ("up/plugins/b", "Uncommitted"),
        ("up@main", "Second"),
        ("up@old/line", "First"),
        (&format!("up@{}", first.trim()), "First"),
    ] {
        user.run(&format!("install {source} --plugin b --yes --target gemini")).success();
        assert!(user.read(&format!("{IN_GEMINI}/b/skills/s/SKILL.md")).contains(text), "{source}");
        user.run("uninstall --plugin b").success();
    }
    assert_eq!(upstream.git("status --short"), " M plugins/b/skills/s/SKILL.md\n");
}

#[test]
fn an_entry_in_another_repository_is_followed() {
    let (upstream, user) = (upstream(), anywhere());
    let source = json!({"source": "git-subdir", "url": url_of(&upstream), "path": "plugins/b", "ref": "main"});
    let entries = json!([{"name": "b", "source": source}, {"name": "p", "source": {"source": "npm", "package": "p"}}]);
    let index = Repo::empty();
    index.write(CATALOG, json!({"name": "index", "owner": {"name": "A"}, "plugins": entries}).to_string());
    let index = index.in_git();
    assert!(
        printed(&user, &format!("install {} --plugin p --yes --target gemini", url_of(&index)), 2)
            .contains("no git repository")
    );
    user.run(&format!("install {} --plugin b --yes --target gemini", url_of(&index))).success();
    upstream.write("plugins/b/skills/s/SKILL.md", component("", "Second."));
    upstream.commit("Reword");
    user.run("update").success();
    assert!(user.read(&format!("{IN_GEMINI}/b/skills/s/SKILL.md")).contains("Second."));
}

#[test]
fn the_sources_config_builds_its_plugin_and_writes_nothing() {
    let config = "out = '../escaped'\nroot-catalogs = true\n[[markers]]\nfile = 'README.md'\npattern = 'v{version}'\n[plugins.demo.hooks]\ngit-guard = {}";
    let upstream = Repo::plugin(&[("skills/s/SKILL.md.hbs", &component("", "For {{host.id}}."))]).config(config);
    upstream.write("README.md", "v0.0.1");
    let before = snapshot(upstream.root.parent().unwrap());
    let user = anywhere();
    user.link("up", upstream.root.to_str().unwrap());
    assert_eq!(
        user.report("install up --yes --target gemini")["plugins"][0]["runs"],
        json!(["hooks of fnd-hook: git-guard"])
    );
    assert!(user.read(&format!("{IN_GEMINI}/demo/skills/s/SKILL.md")).contains("For gemini."));
    assert!(snapshot(upstream.root.parent().unwrap()) == before);
}

#[test]
fn a_source_that_reaches_out_of_its_repository_is_refused() {
    let escapes: [fn(&Repo); 6] = [
        |repo| repo.link("plugins/b/skills/s/notes.md", "/etc/passwd"),
        |repo| repo.link("plugins/b/up", "../../.."),
        |repo| repo.write(CATALOG, repo.read(CATALOG).replace("./plugins/b", "../b")),
        |repo| repo.write("plugins/b/.claude-plugin/plugin.json", r#"{"name": "b", "skills": "../a/skills"}"#),
        |repo| repo.write("fnd-gen.toml", "source = '/etc'"),
        |repo| repo.write("fnd-gen.toml", "templates = '..'"),
    ];
    for escape in escapes {
        let (upstream, user) = (upstream(), anywhere());
        escape(&upstream);
        upstream.commit("Reach out");
        let report = user.report(&format!("install {} --plugin b --yes {TARGETS}", url_of(&upstream)));
        assert_eq!(
            [&report["diagnostics"][0]["severity"], &report["diagnostics"][0]["code"]],
            ["error", "path-escapes"],
            "{report}"
        );
        assert_eq!(installed_files(&user), [""; 0]);
    }
}

#[test]
fn a_link_within_the_repository_is_followed() {
    let (upstream, user) = (upstream(), anywhere());
    upstream.write("shared/notes.md", "Shared.");
    upstream.link("plugins/b/skills/s/notes.md", "../../../../shared/notes.md");
    upstream.commit("Share");
    user.run(&format!("install {} --plugin b --yes --target gemini", url_of(&upstream))).success();
    assert_eq!(user.read(&format!("{IN_GEMINI}/b/skills/s/notes.md")), "Shared.");
}

#[test]
fn a_moved_tag_and_a_remote_that_is_gone_change_nothing() {
    let (upstream, user) = (upstream(), anywhere());
    upstream.git("tag -a -m one v1");
    let install = format!("install {}@v1 --plugin b --yes --target gemini", url_of(&upstream));
    user.run(&install).success();
    let before = snapshot(&user.path(IN_GEMINI));
    upstream.write("plugins/b/skills/s/SKILL.md", component("", "Second."));
    upstream.commit("Reword");
    upstream.git("tag -f v1");
    for command in ["update --yes", &install] {
        assert!(printed(&user, command, 2).contains("the tag `v1` of file://"), "{command}");
    }
    assert!(printed(&user, &install.replace("@v1", "@v2"), 2).contains("cannot fetch `v2` from"));
    std::fs::rename(upstream.path(".git"), upstream.path("moved")).unwrap();
    assert!(printed(&user, "update --force", 2).contains("cannot fetch"));
    assert!(snapshot(&user.path(IN_GEMINI)) == before);

    std::fs::rename(upstream.path("moved"), upstream.path(".git")).unwrap();
    user.run("update --force").success();
    assert!(snapshot(&user.path(IN_GEMINI)) != before);
}

#[test]
fn another_source_of_the_same_name_does_not_replace_a_plugin() {
    let (first, second, user) = (upstream(), upstream(), anywhere());
    user.run(&format!("install {} --plugin b --yes --target gemini", url_of(&first))).success();
    assert!(
        printed(&user, &format!("install {} --plugin b --yes --target gemini", url_of(&second)), 1)
            .contains("`shop` was installed from")
    );
}

#[test]
#[cfg(target_os = "linux")]
fn a_killed_install_loads_nothing_and_is_named_and_mended() {
    let (upstream, saboteur) = (upstream(), Saboteur::new());
    let mut named_as_unfinished = 0;
    // With a URL, it is mostly git that is killed.
    for source in ["up".to_owned(), url_of(&upstream)] {
        let arguments = format!("install {source} --plugin b --yes --target gemini");
        for at in 1.. {
            let user = anywhere();
            user.link("up", upstream.root.to_str().unwrap());
            let mut install = user.program(FND_GEN);
            install.args(arguments.split(' '));
            if saboteur.run(install, at, "FAIL_BY_KILL").success() {
                break;
            }
            let is_loaded = user.has(&format!("{IN_GEMINI}/b/gemini-extension.json"));
            assert!(!is_loaded || user.has(&format!("{IN_GEMINI}/b/skills/s/SKILL.md")), "at {at}");
            named_as_unfinished += usize::from(user.report("list")["plugins"][0]["unfinished"] == true);
            user.run(&arguments).success();
            assert_eq!(user.report("list")["plugins"][0]["unfinished"], Value::Bool(false), "at {at}");
            user.run("uninstall --plugin b").success();
            assert_eq!(installed_files(&user), [""; 0], "at {at}");
        }
    }
    assert!(named_as_unfinished > 0);
}
