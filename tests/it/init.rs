//! `init`, `schema` and `completions`.

use snapbox::str;

use crate::support::{Repo, checkout, component, snapshot};

#[test]
fn a_release_workflow_for_an_existing_config_comes_with_the_keys_that_it_lacks() {
    let repo = Repo::plugin(&[]).config("targets = ['claude']");
    let report = repo.report("init --release");
    assert!(report["left"][0]["detail"].as_str().unwrap().contains("[release]"), "{report}");
    let repo = repo.config("release.dist = { url = 'https://example.com/r.git', branch = 'dist' }");
    assert_eq!(repo.report("init --release")["left"], serde_json::json!([]));
}

#[test]
fn a_new_plugin_builds_without_a_warning() {
    let repo = Repo::empty();
    repo.run("init my-tools --ci").success().stdout_eq(str![[r#"
created fnd-gen.toml
created source-plugin/.claude-plugin/plugin.json
created source-plugin/skills/hello/SKILL.md
created .github/workflows/fnd-gen.yml
on GitHub, set the repository variable FND_GEN_REPOSITORY [..]
if there is no such release yet, [..]
next: `fnd-gen build`

"#]]);
    assert!(repo.diagnostics().is_empty());
    assert!(repo.built().has("generated/codex/my-tools/skills/hello/SKILL.md"));
}

#[test]
fn adopting_adds_only_what_is_missing() {
    let repo = Repo::empty();
    repo.write("agents/a.md", component("", "A."));
    assert_eq!(repo.report("init")["created"], serde_json::json!(["fnd-gen.toml", ".claude-plugin/plugin.json"]));
    assert_eq!(repo.toml("fnd-gen.toml")["source"], ".");
    let before = snapshot(&repo.root);
    repo.run("init other").code(2);
    repo.run("init").success().stdout_eq("nothing to add; next: `fnd-gen build`\n");
    repo.run("init ../Up").code(2);
    assert_eq!(snapshot(&repo.root), before);
}

#[test]
fn workflows_are_no_part_of_a_plugin_at_the_root() {
    let repo = Repo::empty();
    repo.write("agents/a.md", component("", "A."));
    repo.run("init demo --ci --release").success();
    let repo = repo.built();
    assert!(repo.has("generated/claude/demo/agents") && !repo.has("generated/claude/demo/.github"));
}

#[test]
fn adopting_can_turn_hooks_on_in_every_plugin() {
    let repo = Repo::marketplace(&[("a/agents/a.md", &component("", "A.")), ("b.c/agents/b.md", &component("", "B."))]);
    repo.run("init --hook git-gard").code(2).stderr_eq("[..]did you mean `git-guard`?\n...");
    repo.run("init --hook git-guard,secret-guard,git-guard").success();
    let hooks = serde_json::json!({"hooks": {"git-guard": {}, "secret-guard": {}}});
    assert_eq!(repo.toml("fnd-gen.toml")["plugins"], serde_json::json!({"a": hooks, "b.c": hooks}));
    repo.run("init --hook git-guard").success();
    repo.run("init --hook rules").code(2);
    assert!(repo.built().has("generated/codex/b.c/libexec/fnd-hook"));
}

#[test]
fn the_committed_schema_is_current_and_judges_configs() {
    let schema = Repo::empty().command("schema").output().unwrap().stdout;
    assert!(
        schema == std::fs::read(checkout().join("docs/fnd-gen.schema.json")).unwrap(),
        "run `fnd-gen schema > docs/fnd-gen.schema.json`"
    );
    let schema = serde_json::from_slice(&schema).unwrap();
    let ours = toml_edit::de::from_str(&std::fs::read_to_string(checkout().join("fnd-gen.toml")).unwrap()).unwrap();
    assert!(jsonschema::is_valid(&schema, &ours));
    assert!(!jsonschema::is_valid(&schema, &serde_json::json!({"targets": ["vim"]})));
}

#[test]
fn completions_know_the_flags() {
    let script = Repo::empty().command("completions bash").output().unwrap().stdout;
    assert!(String::from_utf8(script).unwrap().contains("--dry-run"));
}

#[test]
fn in_a_subfolder_the_workflows_go_to_the_repositorys_top() {
    let repo = Repo::empty().in_git();
    repo.run("-C pkgs/my init --ci --release").success();
    for name in ["fnd-gen", "release"] {
        let workflow = repo.read(&format!(".github/workflows/{name}-pkgs-my.yml"));
        assert!(workflow.contains("    defaults:\n      run:\n        working-directory: \"pkgs/my\"\n"), "{workflow}");
    }
    assert!(!repo.has("pkgs/my/.github"));
    repo.run("-C ${{github.token}} init --ci").code(2);
}
