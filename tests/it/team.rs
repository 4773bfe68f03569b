//! Project scope: a repository's own Claude Code files, and the plugins that are installed into it.

use std::collections::BTreeMap;
use std::os::unix::fs::PermissionsExt;

use serde_json::json;

use crate::from_source::{printed, upstream, url_of};
use crate::support::{FND_GEN, FND_HOOK, Repo, Saboteur, component, snapshot};
use crate::user::User;

const TEAMS_FILES: [(&str, &str); 7] = [
    ("AGENTS.md", "# Ours\r\n\r\nNo line end"),
    ("CLAUDE.md", "Run the tests.\n"),
    (".claude/settings.json", "{\n    \"hooks\": {\"PreToolUse\": []},\n    \"model\": \"opus\"\n}"),
    (".mcp.json", "\u{feff}{\"mcpServers\":{\"ours\":{\"command\":\"x\"}}}"),
    (".gemini/settings.json", "// Ours.\r\n{\r\n\t\"mcpServers\": {\r\n\t\t// None yet.\r\n\t},\r\n}\r\n"),
    (".codex/config.toml", "# Ours.\nmodel = 'm' # cheap\n[features]\nx = true"),
    (".cursor/mcp.json", "{}"),
];

/// The repository's files, without git's own.
fn files(repo: &Repo) -> BTreeMap<String, (Vec<u8>, bool)> {
    let mut files = snapshot(&repo.root);
    files.retain(|path, _| !path.starts_with(".git/"));
    files
}

fn repository(files: &[(&str, &str)]) -> Repo {
    let repo = Repo::empty();
    repo.write("README.md", "An app.\n");
    for (path, text) in files {
        repo.write(path, text);
    }
    repo.in_git()
}

fn install(repo: &Repo, upstream: &Repo, plugin: &str) {
    repo.run(&format!("install {} --plugin {plugin} --scope project --yes", url_of(upstream))).success();
}

/// Whether all of `part` stands in `whole`, in its order.
fn is_subsequence(part: &str, whole: &str) -> bool {
    let mut rest = whole.chars();
    part.chars().all(|wanted| rest.any(|found| found == wanted))
}

#[test]
fn the_teams_bytes_last_through_install_update_and_uninstall() {
    let (upstream, repo) = (upstream(), repository(&TEAMS_FILES));
    upstream.write("plugins/a/hooks/rules.md", "---\ninject: [session]\n---\nFirst rule.");
    upstream.commit("Add prose");
    repo.chmod(".gemini/settings.json", 0o600);
    let before = files(&repo);
    install(&repo, &upstream, "a");
    install(&repo, &upstream, "b");
    for (path, text) in TEAMS_FILES {
        assert!(repo.read(path) != text && is_subsequence(text, &repo.read(path)), "{path}: {}", repo.read(path));
    }
    assert_eq!(repo.toml(".codex/config.toml")["mcp_servers"]["a-db"]["command"], "npx");
    repo.run("check").success();

    upstream.write("plugins/a/hooks/rules.md", "---\ninject: [session]\n---\nSecond rule.");
    upstream.write("plugins/a/.mcp.json", upstream.read("plugins/a/.mcp.json").replace("\"db\"", "\"cache\""));
    upstream.commit("Change");
    assert!(printed(&repo, "update", 2).contains("+ server cache"));
    repo.run("update --yes").success();
    assert!(repo.read("AGENTS.md").contains("Second rule.") && !repo.read("AGENTS.md").contains("First rule."));
    assert!(
        repo.read(".gemini/settings.json").contains("a-cache") && !repo.read(".gemini/settings.json").contains("a-db")
    );

    repo.run("uninstall --plugin a").success();
    assert_eq!(repo.report("list")["plugins"][0]["name"], "b");
    repo.run("uninstall --plugin b").success();
    assert_eq!(Vec::from_iter(files(&repo).keys()), Vec::from_iter(before.keys()));
    assert!(files(&repo) == before && !repo.has(".fnd-gen") && !repo.has(".agents"));
    assert_eq!(repo.path(".gemini/settings.json").metadata().unwrap().permissions().mode() & 0o777, 0o600);
}

#[test]
fn a_plugin_becomes_project_files_that_lead_to_its_copy() {
    let (upstream, repo) = (upstream(), repository(&[]));
    let body =
        "Read [this](../../docs/x.md) and ${CLAUDE_PLUGIN_ROOT}/docs/x.md. Ask a:helper for mcp__plugin_a_db__query.";
    upstream.write("plugins/a/skills/s/SKILL.md", component("", body));
    upstream.write("plugins/a/docs/x.md", "X.");
    upstream.write("plugins/a/agents/helper.md", component("name: helper\npermissionMode: bypassPermissions", "Help."));
    upstream.commit("More");
    repo.write("src/main.rs", "");
    repo.run(&format!("-C src install {} --plugin a --scope project --yes", url_of(&upstream))).success();

    let expected = "Read [this](../../../.fnd-gen/plugins/a/docs/x.md) and .fnd-gen/plugins/a/docs/x.md. Ask a-helper for mcp__a-db__query.";
    for folder in [".claude", ".agents"] {
        let (fields, text) = repo.markdown(&format!("{folder}/skills/a-s/SKILL.md"));
        assert_eq!([fields["name"].as_str().unwrap(), text.trim()], ["a-s", expected]);
    }
    assert_eq!(repo.markdown(".agents/skills/a-c/SKILL.md").1.trim(), "Use /a-s.");
    assert_eq!(
        repo.markdown(".claude/agents/a-helper.md").0,
        json!({"name": "a-helper", "description": "Does a thing"})
    );
    assert_eq!(repo.toml("fnd-gen.toml")["install"], json!({"a": {"source": url_of(&upstream)}}));
    assert_eq!(
        repo.toml("fnd-gen.lock")["plugins"]["a"]["revisions"][0]["commit"],
        upstream.git("rev-parse HEAD").trim()
    );
    assert_eq!(repo.losses_on("kimi", "hooks"), ["a .claude/settings.json PreToolUse Bash"]);
    assert_eq!(repo.diagnostics(), [""; 0]);
}

#[test]
fn the_lock_gives_the_same_bytes_and_check_needs_no_network() {
    let (upstream, repo) = (upstream(), repository(&TEAMS_FILES));
    install(&repo, &upstream, "a");
    let installed = files(&repo);
    upstream.write("plugins/a/skills/s/SKILL.md", component("", "Second."));
    upstream.commit("Move on");

    // A teammate has only the two files, and no cache.
    let teammate = repository(&TEAMS_FILES);
    for file in ["fnd-gen.toml", "fnd-gen.lock"] {
        teammate.write(file, repo.read(file));
    }
    teammate.run("check").code(1);
    teammate.run("install").success();
    assert!(files(&teammate) == installed);

    drop(upstream);
    repo.remove("../home");
    repo.run("check").success();
    repo.write(".agents/skills/a-s/SKILL.md", "Edited.");
    repo.remove(".codex/hooks.json");
    let drift = json!([{"kind": "changed", "file": ".agents/skills/a-s/SKILL.md"}, {"kind": "missing", "file": ".codex/hooks.json"}]);
    assert_eq!(repo.report("check")["changes"], drift);
    repo.run("install").success();
    assert!(files(&repo) == installed);

    repo.write(".fnd-gen/plugins/a/hooks/__pycache__/left.pyc", "");
    repo.run("check").success();
    repo.write(".fnd-gen/plugins/a/hooks/h.sh", "Edited.");
    assert_eq!(repo.report("check")["diagnostics"][0]["code"], "lock");
    assert!(printed(&repo, "install", 2).contains("cannot fetch"));
}

#[test]
fn a_moved_tag_and_a_changed_hash_change_nothing() {
    let (upstream, repo) = (upstream(), repository(&[]));
    upstream.git("tag v1");
    repo.run(&format!("install {}@v1 --plugin b --scope project --yes", url_of(&upstream))).success();
    let lock = repo.read("fnd-gen.lock");
    let hash = repo.toml("fnd-gen.lock")["plugins"]["b"]["hash"].take();
    repo.write("fnd-gen.lock", lock.replace(hash.as_str().unwrap(), &"0".repeat(64)));
    let before = files(&repo);
    assert!(printed(&repo, "install", 2).contains("does not have the hash in fnd-gen.lock"));
    assert!(files(&repo) == before);

    repo.write("fnd-gen.lock", lock);
    upstream.write("plugins/b/skills/s/SKILL.md", component("", "Second."));
    upstream.commit("Reword");
    upstream.git("tag -f v1");
    repo.remove(".fnd-gen");
    let before = files(&repo);
    for command in ["install", "update --yes"] {
        assert!(printed(&repo, command, 2).contains("has moved from"), "{command}");
    }
    assert!(files(&repo) == before);
}

#[test]
fn nothing_is_written_through_a_link_or_over_a_teams_file() {
    let upstream = upstream();
    type Obstacle = fn(&Repo);
    let obstacles: [(Obstacle, &str); 4] = [
        (|repo| repo.link(".agents/skills", "../../outside"), "symlink"),
        (|repo| repo.link(".codex/hooks.json", "../../outside/hooks.json"), "symlink"),
        (|repo| repo.write(".claude/skills/a-s/SKILL.md", "Ours."), "not-ours"),
        (|repo| repo.write("fnd-gen.lock", "format = 1\nfiles = ['../outside/hooks.json']"), "path-escapes"),
    ];
    for (obstacle, code) in obstacles {
        let repo = repository(&[]);
        repo.write("../outside/hooks.json", "{}");
        obstacle(&repo);
        let status = repo.git("status --short -uall");
        let report = repo.report(&format!("install {} --plugin a --scope project --yes", url_of(&upstream)));
        assert_eq!(report["diagnostics"][0]["code"], code, "{report}");
        assert_eq!((repo.git("status --short -uall"), snapshot(&repo.path("../outside")).len()), (status, 1));
    }
}

#[test]
#[cfg(target_os = "linux")]
fn a_killed_run_is_named_and_then_finished_or_undone() {
    let (upstream, saboteur) = (upstream(), Saboteur::new());
    let repo = repository(&TEAMS_FILES);
    repo.link("../up", upstream.root.to_str().unwrap());
    let arguments = "install ../up --plugin b --scope project --yes --target codex";
    let before = files(&repo);
    repo.run(arguments).success();
    let after = files(&repo);
    repo.run("uninstall").success();
    for at in 1.. {
        let mut install = repo.program(FND_GEN);
        install.args(arguments.split(' '));
        if saboteur.run(install, at, "FAIL_BY_KILL").success() {
            assert!(at > 10);
            break;
        }
        if repo.has(".fnd-gen-bump") {
            assert!(printed(&repo, "check", 1).contains("stopped part-way"), "at {at}");
            repo.run("build").success();
            assert!([&before, &after].contains(&&files(&repo)), "at {at}");
        }
        repo.run(arguments).success();
        assert!(files(&repo) == after, "at {at}");
        repo.run("uninstall").success();
    }
}

/// A repository that is set up for Claude Code alone.
pub(crate) fn claude_repository() -> Repo {
    let guard = json!({"type": "command", "command": "sh \"$CLAUDE_PROJECT_DIR\"/.claude/hooks/guard.sh"});
    let settings = json!({"permissions": {"deny": ["Read(./.env)"]}, "hooks": {"PreToolUse": [{"matcher": "Bash", "hooks": [guard]}]}});
    repository(&[
        ("CLAUDE.md", "The team's instructions.\n"),
        (".claude/skills/deploy/SKILL.md", "---\ndescription: Deploys the app\n---\nFollow [the steps](steps.md)."),
        (".claude/skills/deploy/steps.md", "Step."),
        (
            ".claude/commands/wipe.md",
            "---\ndescription: Wipes the cache\ndisable-model-invocation: true\n---\nWipe $ARGUMENTS.",
        ),
        (".claude/agents/the-reviewer.md", "---\nname: reviewer\ndescription: Reviews\n---\nReview the diff."),
        (".claude/hooks/guard.sh", "if grep -q forbidden; then echo 'The team forbids that.' >&2; exit 2; fi\n"),
        (".claude/settings.json", &format!("{settings:#}")),
        (".claude/settings.local.json", r#"{"env": {"TOKEN": "personal"}}"#),
        (".claude/skills/mine/SKILL.md", &component("", "A personal skill.")),
        (".gitignore", ".claude/skills/mine\n"),
        ("CLAUDE.local.md", "A personal note."),
        ("agents/__init__.py", ""),
    ])
}

#[test]
fn a_repositorys_own_files_are_a_source() {
    let repo = claude_repository();
    repo.write(".mcp.json", r#"{"mcpServers": {"my_docs": {"type": "http", "url": "https://example.com/mcp"}}}"#);
    let before = files(&repo);
    repo.run("init").success();
    assert_eq!(repo.toml("fnd-gen.toml")["scope"], "project");
    repo.run("check").code(1);
    let repo = repo.built();
    repo.run("check").success();

    let after = files(&repo);
    assert!(before.iter().all(|(path, file)| after[path] == *file));
    for (path, (bytes, _)) in after.iter().filter(|(path, _)| !before.contains_key(*path)) {
        assert!(!String::from_utf8_lossy(bytes).contains("personal"), "{path}");
    }
    assert_eq!(repo.read("AGENTS.md"), repo.read("CLAUDE.md"));
    assert!(
        repo.has(".agents/skills/deploy/steps.md")
            && repo.has(".github/agents/the-reviewer.md")
            && repo.has(".agents/skills/wipe/agents/openai.yaml")
    );
    assert_eq!(repo.json(".qwen/settings.json")["mcpServers"].as_object().unwrap().keys().next().unwrap(), "my_docs");
    assert_eq!(repo.losses_on("codex", "permission"), ["project .claude/settings.json deny Read(./.env)"]);

    repo.remove(".claude/skills/deploy");
    repo.write("CLAUDE.md", "New.\n");
    let repo = repo.built();
    assert!(!repo.has(".agents/skills/deploy") && repo.read("AGENTS.md") == "New.\n");
    repo.write("AGENTS.md", "New.\nAn edit in the wrong file.\n");
    assert_eq!(repo.diagnostics(), ["error not-ours AGENTS.md"]);
    assert!(printed(&repo, "dist", 1).contains("describes no plugin"));
}

#[test]
fn instructions_reach_agents_md_once_however_the_team_keeps_them() {
    let built = |files: &[(&str, &str)]| repository(files).config("scope = 'project'\ntargets = ['copilot']").built();
    let importing = built(&[("AGENTS.md", "Shared.\n"), ("CLAUDE.md", "@AGENTS.md\n")]);
    assert_eq!(importing.read("AGENTS.md"), "Shared.\n");

    let linked = repository(&[("CLAUDE.md", "Shared.\n")]).config("scope = 'project'");
    linked.link("AGENTS.md", "CLAUDE.md");
    assert_eq!(linked.built().read("CLAUDE.md"), "Shared.\n");

    let both =
        built(&[("AGENTS.md", "Theirs.\n"), ("CLAUDE.md", "See @docs/a.md.\n"), (".claude/rules/r.md", "A rule.")]);
    let text = both.read("AGENTS.md");
    assert!(
        text.starts_with("Theirs.\n\n<!-- fnd-gen: begin") && text.contains("See @docs/a.md.\n\nA rule.\n<!--"),
        "{text}"
    );
    assert_eq!(both.losses_on("copilot", "session-prose").len(), 2);
}

#[test]
fn instructions_that_reach_no_agents_md_are_losses() {
    let repo = repository(&[
        ("AGENTS.md", "Shared.\n"),
        ("CLAUDE.md", "@AGENTS.md\n\nOnly here.\n"),
        ("api/CLAUDE.md", "About the API.\n"),
        ("web/CLAUDE.md", "@AGENTS.md\n"),
        ("web/AGENTS.md", "About the site.\n"),
    ]);
    let losses = repo.config("scope = 'project'").losses_on("codex", "session-prose");
    assert_eq!(Vec::from_iter(losses.iter().map(|loss| loss.trim())), ["project CLAUDE.md", "project api/CLAUDE.md"]);
}

#[test]
fn skills_that_the_team_has_linked_are_not_written_again() {
    let skill = component("argument-hint: x\ndisable-model-invocation: true", "Do $ARGUMENTS.");
    for (real, link, target) in [
        (".agents/skills/s", ".claude/skills", "../.agents/skills"),
        (".agents/skills/s", ".claude/skills/s", "../../.agents/skills/s"),
        (".claude/skills/s", ".agents/skills", "../.claude/skills"),
        (".claude/skills/s", ".agents/skills/s", "../../.claude/skills/s"),
    ] {
        let path = format!("{real}/SKILL.md");
        let repo = repository(&[(&path, &skill), (".claude/commands/c.md", "A command.")]).config("scope = 'project'");
        repo.link(link, target);
        repo.run("build --force").success();
        repo.run("check").success();
        assert_eq!(repo.read(&path), skill, "{link}");
        let is_one_folder = link.ends_with("skills");
        assert_eq!(repo.has(".agents/skills/c"), !is_one_folder, "{link}");
        assert_eq!(repo.losses_on("codex", "component").len(), usize::from(is_one_folder), "{link}");
    }
}

#[test]
fn a_disabled_server_is_not_enabled_elsewhere() {
    let repo = repository(&[
        (".mcp.json", r#"{"mcpServers": {"on": {"command": "x"}, "off": {"command": "y"}}}"#),
        (".claude/settings.json", r#"{"disabledMcpjsonServers": ["off"]}"#),
    ]);
    let servers = repo.config("scope = 'project'").built().toml(".codex/config.toml")["mcp_servers"].take();
    assert_eq!(Vec::from_iter(servers.as_object().unwrap().keys()), ["on"]);
}

#[test]
fn a_hook_that_the_team_adds_to_our_group_stays_alone() {
    let (upstream, repo) = (upstream(), repository(&[]));
    install(&repo, &upstream, "a");
    let theirs = json!({"type": "command", "command": "theirs"});
    let mut settings = repo.json(".claude/settings.json");
    settings["hooks"]["PreToolUse"][0]["hooks"].as_array_mut().unwrap().push(theirs.clone());
    repo.write(".claude/settings.json", format!("{settings:#}"));
    repo.run("build").success();
    assert_eq!(repo.read(".claude/settings.json").matches("h.sh").count(), 1);
    repo.run("uninstall").success();
    assert_eq!(
        repo.json(".claude/settings.json")["hooks"]["PreToolUse"],
        json!([{"matcher": "Bash", "hooks": [theirs]}])
    );
}

#[test]
fn edits_by_hand_are_followed_or_named() {
    let (upstream, repo) = (upstream(), repository(&[]));
    let before = files(&repo);
    install(&repo, &upstream, "a");

    // A checkout with `core.autocrlf`.
    let skill = ".agents/skills/a-s/SKILL.md";
    repo.write(skill, repo.read(skill).replace('\n', "\r\n"));
    repo.run("check").success();

    repo.write(".gitignore", "libexec/\n");
    assert!(repo.diagnostics().iter().any(|line| line.starts_with("warning ignored-file")));
    repo.remove(".gitignore");

    let config = repo.read(".codex/config.toml");
    repo.write(".codex/config.toml", format!("{config}model = 'm'\n"));
    assert!(printed(&repo, "check", 2).contains("move it above the block"));
    repo.write(".codex/config.toml", config);

    let lock = repo.read("fnd-gen.lock");
    repo.remove("fnd-gen.lock");
    assert!(printed(&repo, "install --yes", 1).contains("restore it from git"));
    repo.write("fnd-gen.lock", lock);

    repo.write("fnd-gen.toml", "");
    repo.run("build").success();
    repo.remove("fnd-gen.toml");
    assert!(files(&repo) == before);
}

#[test]
fn a_folder_is_recorded_from_the_repositorys_root() {
    let repo = repository(&[]);
    repo.write("../p/skills/s/SKILL.md", component("", "Do."));
    repo.run("install ../p --scope project --yes").success();
    assert_eq!(repo.toml("fnd-gen.toml")["install"]["p"]["source"], "../p");
}

#[test]
fn doctor_tells_a_teammate_what_is_missing() {
    let repo = claude_repository().config("scope = 'project'\ntargets = ['codex']").built();
    let mut user = User::with_stand_ins(repo);
    let hosts = ["skip trust", "skip trust", "skip install"];
    assert_eq!(user.findings("doctor"), [&["fail hooks"], &hosts[..]].concat());
    user.repo.link("own/fnd-hook", FND_HOOK);
    user.set_variable("PATH", format!("own:{}", user.repo.path("../bin").display()));
    assert_eq!(user.findings("doctor --target gemini"), ["fail hooks", "fail install"]);
    user.repo.link("../bin/fnd-hook", FND_HOOK);
    assert_eq!(user.findings("doctor"), hosts);
    assert!(user.run("doctor --target codex").stdout.contains("`/hooks`"));
    user.repo.write("CLAUDE.md", "Other instructions.\n");
    assert_eq!(user.findings("doctor --target codex"), ["fail output", "skip trust"]);
    user.append("fnd-gen.toml", "\n[install.lost]\nsource = 'https://example.com/r.git'\n");
    assert_eq!(user.findings("doctor"), ["fail source"]);
}

#[test]
fn a_plugin_is_offered_with_its_own_losses_only() {
    let upstream = Repo::empty();
    upstream.write(".claude-plugin/plugin.json", r#"{"name": "plain"}"#);
    upstream.write("skills/a/SKILL.md", component("", "A."));
    let upstream = upstream.in_git();
    let repo = claude_repository().config("scope = 'project'").built();
    let offer = repo.command(&format!("install {} --scope project --yes", url_of(&upstream))).output().unwrap();
    assert!(offer.status.success());
    assert!(String::from_utf8_lossy(&offer.stderr).contains("permission"));
    assert!(!String::from_utf8_lossy(&offer.stdout).contains("permission"));
}
