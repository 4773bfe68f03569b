//! A plugin that was kept for several hosts by hand moves to fnd-gen.

use serde_json::{Value, json};
use snapbox::str;

use crate::support::{Repo, checkout, component, snapshot};
use crate::workflow::run_in_fresh_clone;

/// What the plugin in the fixture uses.
const USED: [&str; 10] = [
    "skills",
    "commands",
    "agents",
    "hooks",
    "references",
    "lib",
    ".opencode",
    "scripts/report.sh",
    "assets/logo.svg",
    "VERSION",
];

/// A repository whose root is a plugin, with manifests for five other hosts. `origin` is its public address.
pub(crate) fn established_plugin(origin: &str) -> Repo {
    let repo = Repo::empty();
    repo.copy_in(&checkout().join("tests/fixtures/established"), ".");
    let text = |kilobytes: usize| "A line of prose.\n".repeat(kilobytes * 60);
    repo.write("skills/sweep/checklist.md", text(150));
    repo.write("references/rules.md", text(150));
    repo.write("website/video.bin", text(2000));
    repo.write("docs/guide.md", text(500));
    let repo = repo.in_git();
    repo.git(&format!("remote add origin {origin}"));
    repo
}

fn moved_in(arguments: &str) -> Repo {
    let repo = established_plugin("git@example.com:o/tidy.git");
    repo.run(arguments).success();
    repo.built()
}

fn size_of(repo: &Repo, path: &str) -> usize {
    let entries = walkdir::WalkDir::new(repo.path(path)).into_iter().map(|entry| entry.unwrap().metadata().unwrap());
    entries.filter(|entry| entry.is_file()).map(|file| file.len() as usize).sum()
}

#[test]
fn init_says_what_it_did_and_changes_no_file() {
    let repo = established_plugin("git@example.com:o/tidy.git");
    let before = snapshot(&repo.root);
    repo.run("init").success().stdout_eq(str![[r#"
created fnd-gen.toml
taken over:
  .opencode, GEMINI.md, LICENSE, VERSION, agents, assets/logo.svg, commands, hooks, lib, package.json, references, scripts/report.sh, skills: these ship
  hooks/cursor.json: runs on Cursor in place of your Claude Code hooks
  .cursor-plugin/plugin.json: displayName, logo for Cursor
  .codex-plugin/plugin.json: interface for Codex CLI
  .opencode/plugins/tidy.js: runs on OpenCode in place of your Claude Code hooks
  package.json: name for OpenCode
  gemini-extension.json: contextFileName for Gemini CLI
  .kimi-plugin/plugin.json: interface for Kimi Code
  .claude-plugin/marketplace.json, .codex-plugin/plugin.json, .cursor-plugin/plugin.json, .kimi-plugin/plugin.json, README.md, VERSION, gemini-extension.json, lib/greeting.js, package-lock.json, package.json: `bump` moves the version in these
can be deleted once your users install what `dist` publishes:
  .codex-plugin/plugin.json: the build writes one for Codex CLI
left as it is:
  CHANGELOG.md, README.md, docs, package-lock.json, tests, website: these do not ship, as no reference to them was found
  .cursor-plugin/plugin.json: Cursor loads it for users who do not install what `dist` publishes
  package.json: OpenCode loads it for users who do not install what `dist` publishes
  gemini-extension.json: Gemini CLI loads it for users who do not install what `dist` publishes
  .kimi-plugin/plugin.json: Kimi Code loads it for users who do not install what `dist` publishes
  website/package.json: these hold the same version; add a marker if it is the plugin's
next: `fnd-gen build`

"#]]);
    repo.remove("fnd-gen.toml");
    assert!(snapshot(&repo.root) == before);
}

#[test]
fn each_host_gets_little_more_than_the_plugin_uses() {
    let repo = moved_in("init --target all --hook git-guard");
    assert_eq!(repo.diagnostics(), [""; 0]);
    let used: usize = USED.iter().map(|path| size_of(&repo, path)).sum();
    for host in crate::support::ALL_HOSTS {
        let shipped = size_of(&repo, &format!("generated/{host}/tidy"));
        assert!(shipped * 10 <= used * 12 && shipped * 10 >= used * 9, "{host}: {shipped} for {used}");
    }
    for path in USED {
        assert!(repo.has(&format!("generated/claude/tidy/{path}")), "{path}");
    }
}

#[test]
fn what_was_written_for_a_host_is_kept() {
    let repo = moved_in("init");
    let codex = repo.json("generated/codex/tidy/.codex-plugin/plugin.json");
    assert_eq!([&codex["interface"]["brandColor"], &codex["interface"]["logo"]], ["#22AA77", "./assets/logo.svg"]);
    assert_eq!(repo.json("generated/gemini/tidy/gemini-extension.json")["contextFileName"], json!(["GEMINI.md"]));
    assert_eq!(
        repo.json("generated/cursor/tidy/hooks/hooks-cursor.json")["hooks"],
        json!({"sessionStart": [{"command": "./hooks/greet.sh cursor"}]})
    );
    assert!(repo.read("generated/opencode/tidy/plugin.js").contains(r#"from "./.opencode/plugins/tidy.js""#));
    for host in ["cursor", "opencode", "gemini", "kimi"] {
        assert_eq!(repo.markdown(&format!("generated/{host}/tidy/skills/sweep/SKILL.md")).0["name"], "sweep", "{host}");
    }

    let output = snapshot(&repo.path("generated"));
    repo.remove(".codex-plugin");
    repo.run("check").success();
    assert!(snapshot(&repo.path("generated")) == output);
}

#[test]
fn a_key_that_cannot_be_kept_is_named() {
    let repo = established_plugin("https://example.com/o/tidy.git");
    repo.write(".codex-plugin/plugin.json", r#"{"name": "tidy", "skills": "./for-codex", "novel": true}"#);
    repo.write("for-codex/sweep/SKILL.md", component("", "Another sweep."));
    let report = repo.report("init");
    assert_eq!(report["can_be_deleted"], json!([]));
    let note = json!({
        "files": [".codex-plugin/plugin.json"],
        "detail": "the generated manifest for Codex CLI differs in `skills`, `novel`"
    });
    assert!(report["left"].as_array().unwrap().contains(&note), "{report:#}");
}

#[test]
fn a_bump_leaves_the_old_version_only_in_what_is_not_the_plugins() {
    let repo = moved_in("init --release");
    repo.commit("Move in");
    assert_eq!(repo.report("bump 1.1.0 --tag")["diagnostics"], json!([]));
    let changelog = repo.read("CHANGELOG.md");
    assert_eq!(
        changelog.lines().filter(|line| line.starts_with("- ")).collect::<Vec<_>>(),
        ["- Move in", "- The first release."]
    );
    let with_old_version = repo.git("grep -l -F 1.0.0");
    assert_eq!(with_old_version, "CHANGELOG.md\nwebsite/package.json\n");
    repo.run("check --release").success();
}

#[test]
fn an_origin_that_users_cannot_reach_is_named() {
    let repo = established_plugin("../remote.git");
    assert!(repo.report("init --release")["left"].to_string().contains("it has no `[release]`"));
}

#[test]
fn the_marketplaces_keep_their_names_and_point_at_the_branch() {
    let repo = moved_in("init --release");
    let on_branch =
        |path| json!({"source": "git-subdir", "url": "https://example.com/o/tidy.git", "path": path, "ref": "dist"});
    for (catalog, path) in
        [(".claude-plugin/marketplace.json", "claude/tidy"), (".agents/plugins/marketplace.json", "codex/tidy")]
    {
        let mut expected: Value = serde_json::from_str(&repo.git(&format!("show HEAD:{catalog}"))).unwrap();
        expected["plugins"][0]["source"] = on_branch(path);
        assert_eq!(repo.json(catalog), expected);
    }
    assert!(repo.read("README.md").contains("codex plugin add tidy@tidy-for-codex\n"));
    repo.run("check").success();
}

#[test]
fn the_workflows_pass_with_the_output_committed_or_ignored() {
    for ignored in ["", "/generated\n"] {
        let repo = established_plugin("https://example.com/o/tidy.git");
        repo.write(".gitignore", ignored);
        repo.run("init --ci --release --target all").success();
        repo.run("build").success();
        repo.commit("Move in");
        repo.run("bump minor --tag").success();
        assert_eq!(repo.git("ls-files generated").is_empty(), !ignored.is_empty());
        run_in_fresh_clone(&repo.root, "fnd-gen.yml").unwrap();
        run_in_fresh_clone(&repo.root, "release.yml").unwrap();
        assert_eq!(repo.git("show dist--gemini-tidy:VERSION"), "1.1.0\n");
        assert_eq!(repo.git("show dist--opencode-tidy-v1.1.0:VERSION"), "1.1.0\n");

        // The description stands in a catalog that the build writes.
        let manifest = ".claude-plugin/plugin.json";
        repo.write(manifest, repo.read(manifest).replace("Keeps a", "Leaves a"));
        repo.commit("Forget to build");
        let failure = run_in_fresh_clone(&repo.root, "fnd-gen.yml").err().unwrap();
        assert!(String::from_utf8(failure.stdout).unwrap().contains(".plugin/marketplace.json"));
    }
}

#[test]
fn npm_gets_a_package_that_it_need_not_build_and_cannot_thin_out() {
    let repo = moved_in("init");
    repo.write("skills/sweep/.gitignore", "*.log\n");
    repo.run("build").success();
    repo.run("dist").success();
    let package = repo.json("dist/opencode/tidy/package.json");
    assert_eq!([&package["name"], &package["exports"]["./server"]], ["@tidy/plugin", "./plugin.js"]);
    assert_eq!([&package["files"], &package["scripts"]], [&Value::Null, &json!({"test": "node tests/sweep.js"})]);
    assert!(
        repo.has("dist/codex/tidy/skills/sweep/.gitignore") && !repo.has("dist/opencode/tidy/skills/sweep/.gitignore")
    );
}

#[test]
fn each_plugin_of_a_marketplace_gets_its_own_settings() {
    let repo = Repo::empty();
    let entries = ["a", "b"].map(|name| json!({"name": name, "source": format!("./plugins/{name}")}));
    repo.write(
        ".claude-plugin/marketplace.json",
        json!({"name": "m", "owner": {"name": "A"}, "plugins": entries}).to_string(),
    );
    for name in ["a", "b"] {
        repo.write(&format!("plugins/{name}/skills/s/SKILL.md"), component("", "S."));
        repo.write(
            &format!("plugins/{name}/.claude-plugin/plugin.json"),
            json!({"name": name, "version": "2.0.0"}).to_string(),
        );
        let for_cursor = json!({"name": name, "version": "2.0.0", "publisher": name});
        repo.write(&format!("plugins/{name}/.cursor-plugin/plugin.json"), for_cursor.to_string());
    }
    repo.run("init").success();
    repo.run("build").success();
    repo.run("bump minor --plugin b").success();
    let version = |name: &str| repo.json(&format!("plugins/{name}/.cursor-plugin/plugin.json"))["version"].take();
    assert_eq!([version("a"), version("b")], ["2.0.0", "2.1.0"]);
    assert_eq!(repo.toml("fnd-gen.toml")["plugins"]["a"]["manifest"], json!({"cursor": {"publisher": "a"}}));
}

#[test]
fn mistakes_in_the_settings_for_a_host_are_explained() {
    let error_for = |settings: &str| {
        let repo =
            Repo::plugin(&[("skills/s/SKILL.md", &component("", "S."))]).config(&format!("[plugins.demo]\n{settings}"));
        let error = repo.diagnostic("config");
        format!("{}; {}", error["message"].as_str().unwrap(), error["fix"].as_str().unwrap())
    };
    assert_eq!(
        error_for("manifest.cursor.lgo = 'a'"),
        "`lgo` cannot be set in the manifest for Cursor; did you mean `logo`?"
    );
    assert_eq!(
        error_for("manifest.cursor.tags = 'a'"),
        "Cursor takes no such value for `tags`; write a list of strings"
    );
    assert!(error_for("own-hooks.cursor = 'gone.json'").starts_with("the plugin has no file `gone.json`"));
    assert!(error_for("unprefixed-skills = ['codex']").starts_with("Codex CLI itself puts the plugin's name"));
}

#[test]
fn markers_go_where_the_version_is_the_plugins() {
    let repo = established_plugin("https://example.com/o/tidy.git");
    let moved = [
        ("qwen-extension.json", r#"{"name": "tidy", "version": "0.9.0"}"#),
        ("server.json", r#"{"version": "1.0.0", "packages": [{"version": "1.0.0"}]}"#),
        ("pyproject.toml", "[project]\nname = 'tidy-py'\nversion = '1.0.0'\n"),
        ("uv.lock", "[[package]]\nname = 'tidy-py'\nversion = '1.0.0'\n"),
    ];
    let kept = [
        ("skills/sweep/template/package.json", r#"{"name": "tidy-app", "version": "1.0.0"}"#),
        ("skills/sweep/example.md", "Tidy writes `version: 1.0.0`."),
        ("poetry.lock", "[[package]]\nname = 'other'\nversion = '1.0.0'\n"),
    ];
    for (path, text) in moved.iter().chain(&kept) {
        repo.write(path, text);
    }
    repo.run("init").success();
    repo.run("bump minor").success();
    for (path, text) in moved {
        assert_eq!(repo.read(path), text.replace("1.0.0", "1.1.0").replace("0.9.0", "1.1.0"));
    }
    for (path, text) in kept {
        assert_eq!(repo.read(path), text);
    }
}

#[test]
fn a_context_file_and_another_release_workflow_stay_in_use() {
    let repo = established_plugin("https://example.com/o/tidy.git");
    repo.write("qwen-extension.json", r#"{"name": "tidy"}"#);
    repo.write("QWEN.md", "Offer to sweep.");
    repo.write(".github/workflows/release.yml", "name: publish to npm");
    assert_eq!(repo.report("init --release")["created"][1], ".github/workflows/fnd-gen-release.yml");
    assert!(repo.built().has("generated/qwen/tidy/QWEN.md"));
}
