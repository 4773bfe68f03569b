//! Sources that never heard of fnd-gen, where a mistake costs only its own part, and the levels of `[lints]`.

use serde_json::{Value, json};

use crate::support::{CATALOG, HOSTS, Repo, component};

const Q_MANIFEST: &str = "q/.claude-plugin/plugin.json";

fn with_q(files: &[(&str, &str)]) -> Repo {
    Repo::foreign(&[json!({"name": "q", "source": "./q"})], files)
}

fn hooks(event: &str, handler: Value) -> String {
    json!({"hooks": {event: [{"hooks": [handler]}]}}).to_string()
}

fn entry_names(repo: &Repo, catalog: &str) -> Vec<String> {
    let catalog = repo.json(&format!("generated/{catalog}"));
    catalog["plugins"].as_array().unwrap().iter().map(|entry| entry["name"].as_str().unwrap().to_owned()).collect()
}

/// The source builds with this warning. With a config it is an error, which `[lints]` lowers again.
#[track_caller]
fn assert_only_authors_are_stopped(repo: &Repo, code: &str) {
    assert_eq!(repo.diagnostic(code)["severity"], "warning");
    repo.run("build").success();
    repo.run("check").success();
    repo.write("fnd-gen.toml", "");
    assert_eq!(repo.diagnostic(code)["severity"], "error");
    repo.run("build").code(1);
    repo.write("fnd-gen.toml", format!("[lints]\n{code} = \"warn\""));
    assert_eq!(repo.diagnostic(code)["severity"], "warning");
    repo.run("check").success();
    repo.remove("fnd-gen.toml");
}

#[test]
fn a_plugin_that_claude_does_not_load_is_left_out_and_named() {
    let skill = component("", "Q");
    let broken = |path, text: &str| with_q(&[("q/skills/s/SKILL.md", &skill), (path, text)]);
    let empty_submodule = with_q(&[]);
    std::fs::create_dir(empty_submodule.path("q")).unwrap();
    assert!(empty_submodule.diagnostic("missing-file")["fix"].as_str().unwrap().contains("submodule"));
    for (repo, code) in [
        (with_q(&[]), "missing-file"),
        (empty_submodule, "missing-file"),
        (broken("q/hooks/hooks.json", r#"{"hooks": [{"event": "Stop", "command": "true"}]}"#), "hooks"),
        (broken("q/hooks/hooks.json", &hooks("PreToolUse", json!({"type": "command"}))), "hooks"),
        (broken(Q_MANIFEST, r#"{"name": "q",}"#), "json"),
        (broken(Q_MANIFEST, r#"{"name": "q", "version": 1}"#), "version"),
        (Repo::foreign(&[json!({"name": "q", "source": "../q"})], &[]), "path-escapes"),
        (Repo::foreign(&[json!({"name": "q"})], &[]), "manifest"),
    ] {
        assert_only_authors_are_stopped(&repo, code);
        for host in HOSTS {
            assert_eq!(repo.losses_on(host, "mistake"), [format!("q {CATALOG}")], "{code}");
            assert!(repo.has(&format!("generated/{host}/p")) && !repo.has(&format!("generated/{host}/q")));
        }
        assert_eq!(entry_names(&repo, CATALOG), ["p"]);
    }
}

#[test]
fn a_plugin_that_claude_loads_in_spite_of_a_mistake_is_built() {
    for (path, text, code, is_a_loss) in [
        (Q_MANIFEST, r#"{"name": "q", "author": "Dev"}"#, "manifest", false),
        (Q_MANIFEST, r#"{"name": "q", "license": ["MIT"]}"#, "manifest", false),
        (Q_MANIFEST, r#"{"name": "q", "version": "1.0 beta/2"}"#, "version", true),
        (Q_MANIFEST, r#"{"name": "q", "commands": "./gone"}"#, "missing-file", true),
        ("q/hooks/hooks.json", &hooks("Stop", json!({"type": "command"})), "hooks", true),
        ("q/.mcp.json", "{ // servers", "json", true),
    ] {
        let repo = with_q(&[("q/skills/s/SKILL.md", &component("", "Q")), (path, text)]);
        assert_only_authors_are_stopped(&repo, code);
        assert!(repo.has("generated/cursor/q/skills/q-s/SKILL.md"), "{text}");
        assert_eq!(repo.read(&format!("generated/claude/{path}")), text);
        assert_eq!(repo.losses_on("codex", "mistake").len(), usize::from(is_a_loss), "{text}");
    }
    let repo = with_q(&[(Q_MANIFEST, r#"{"name": "q", "author": "Dev"}"#)]).built();
    assert_eq!(repo.json("generated/cursor/q/.cursor-plugin/plugin.json")["author"], json!({"name": "Dev"}));
}

#[test]
fn frontmatter_that_is_not_yaml_gives_other_hosts_the_keys_that_were_meant() {
    let example = "description: Use it for sums. Examples:\n\n<example>\nuser: \"Add these\"\n</example>";
    for head in [
        format!("name: adder\n{example}\ntools: Read"),
        "name: other\ndescription: \"Use it for sums\ntools:\n  - Read".to_owned(),
        "description: Use it for sums\n\tand more: a\n b: c\ntools: [Read".to_owned(),
    ] {
        let text = format!("---\n{head}\n---\nAdd the numbers.\n");
        let repo = Repo::foreign(&[], &[("p/agents/adder.md", &text)]);
        assert_only_authors_are_stopped(&repo, "frontmatter");
        assert!(repo.diagnostic("frontmatter")["message"].as_str().unwrap().contains("drops every key"));
        assert_eq!(repo.read("generated/claude/p/agents/adder.md"), text);
        let agent = &repo.registry("p")["agents"]["p:adder"]["config"];
        assert!(agent["description"].as_str().unwrap().starts_with("Use it for sums"), "{agent}");
        assert_eq!(agent["permission"], json!({"*": "deny", "read": "allow"}), "{head}");
    }
}

#[test]
fn a_component_that_cannot_be_read_whole_is_a_loss() {
    let utf16: Vec<u8> = component("", "B").encode_utf16().flat_map(u16::to_le_bytes).collect();
    for (bytes, is_delivered) in [
        (&b"---\ntools: Read\nNo closing line."[..], true),
        (&b"---\ndescription: caf\xe9\n---\nB"[..], true),
        (&utf16[..], false),
    ] {
        let repo = Repo::foreign(&[], &[]);
        repo.write("p/agents/b.md", bytes);
        let losses = repo.losses_on("opencode", "mistake");
        assert!(matches!(&losses[..], [only] if only.starts_with("p agents/b.md")), "{losses:?}");
        assert_eq!(repo.built().registry("p")["agents"].get("p:b").is_some(), is_delivered);
    }
}

#[test]
fn of_two_components_with_one_name_the_one_that_claude_loads_is_kept() {
    let manifest = r#"{"name": "p", "skills": "./more"}"#;
    let repo =
        Repo::foreign(&[], &[("p/.claude-plugin/plugin.json", manifest), ("p/more/a/SKILL.md", &component("", "B"))]);
    assert_only_authors_are_stopped(&repo, "duplicate-name");
    assert_eq!(repo.registry("p")["skills"]["p:a"]["folder"], "skills/a");
    assert_eq!(repo.losses_on("cursor", "mistake"), ["p more/a/SKILL.md"]);
}

#[test]
fn a_bad_link_matters_only_inside_a_plugin() {
    let repo = Repo::foreign(&[], &[]).config("");
    for (link, target) in [("docs/LICENSE", "gone"), ("docs/self", "self"), ("docs/up", ".."), ("docs/out", "/etc")] {
        repo.link(link, target);
    }
    assert_eq!(repo.diagnostics(), [""; 0]);
    for (target, code) in
        [("gone", "symlink"), ("LICENSE", "symlink"), ("..", "symlink"), ("/etc/passwd", "path-escapes")]
    {
        let repo = Repo::foreign(&[], &[]);
        repo.link("p/LICENSE", target);
        assert_only_authors_are_stopped(&repo, code);
        assert!(!repo.has("generated/claude/p/LICENSE"));
    }
}

#[test]
fn a_hook_or_server_whose_script_is_absent_is_kept() {
    let hook =
        hooks("SessionStart", json!({"type": "command", "command": "sh \"${CLAUDE_PLUGIN_ROOT}/hello.sh\" || true"}));
    let exec_hook = hooks("Stop", json!({"type": "command", "command": "${CLAUDE_PLUGIN_ROOT}/hello.sh", "args": []}));
    let server = json!({"s": {"command": "sh", "args": ["${CLAUDE_PLUGIN_ROOT}/dist/hello.sh"]}}).to_string();
    for (path, text, translated) in [
        ("p/hooks/hooks.json", hook, "libexec/fnd-policy.json"),
        ("p/hooks/hooks.json", exec_hook, "libexec/fnd-policy.json"),
        ("p/.mcp.json", server, "mcp.json"),
    ] {
        let repo = Repo::foreign(&[], &[(path, &text)]);
        assert_only_authors_are_stopped(&repo, "missing-file");
        assert!(repo.read(&format!("generated/cursor/p/{translated}")).contains("hello.sh"));
    }
}

#[test]
fn an_unusable_server_is_left_out_alone() {
    for mail in [json!({"type": "http", "url": ""}), json!({"args": []}), json!({"command": "m", "env": {"PORT": 1}})] {
        let text = json!({"mcpServers": {"mail": mail, "db": {"command": "db"}}}).to_string();
        let repo = Repo::foreign(&[], &[("p/.mcp.json", &text)]);
        assert_only_authors_are_stopped(&repo, "mcp");
        assert_eq!(repo.read("generated/claude/p/.mcp.json"), text);
        assert_eq!(repo.losses_on("claude", "mcp-server"), [""; 0]);
        for host in &HOSTS[1..] {
            assert_eq!(repo.losses_on(host, "mcp-server"), ["p .mcp.json mail"]);
        }
        assert_eq!(Vec::from_iter(repo.registry("p")["mcp"].as_object().unwrap().keys()), ["p-db"]);
    }
}

#[test]
fn entries_that_share_a_folder_list_one_plugin() {
    for source in ["./p", "./p/", "./linked"] {
        let repo = Repo::foreign(&[json!({"name": "old-p", "source": source, "version": "1.0.0"})], &[]).config("");
        repo.link("linked", "p");
        assert_eq!(repo.diagnostics(), [""; 0], "{source}");
        repo.run("bump minor").success();
        assert_eq!(repo.json(CATALOG)["plugins"][1]["version"], "1.1.0");
        let entries = repo.json(&format!("generated/{CATALOG}"))["plugins"].take();
        assert_eq!([&entries[0]["source"], &entries[1]["source"]], ["./claude/p"; 2]);
        assert_eq!(entry_names(&repo, CATALOG), ["p", "old-p"]);
        assert_eq!(entry_names(&repo, ".cursor-plugin/marketplace.json"), ["p"]);
    }
}

#[test]
fn two_different_plugins_with_one_name_are_both_built() {
    let repo = with_q(&[(Q_MANIFEST, r#"{"name": "p"}"#), ("q/skills/s/SKILL.md", &component("", "Q"))]);
    assert_only_authors_are_stopped(&repo, "duplicate-name");
    assert!(repo.has("generated/cursor/p/skills/p-a") && repo.has("generated/cursor/q/skills/q-s"));

    let repo = Repo::foreign(&[json!({"name": "p", "source": "./q"})], &[("q/skills/s/SKILL.md", &component("", "Q"))]);
    assert_eq!(repo.losses_on("claude", "mistake"), [format!("p {CATALOG}")]);
}

#[test]
fn a_stale_entry_version_fails_only_an_authors_check_and_says_why() {
    let repo = Repo::foreign(&[], &[]);
    let entry = json!({"name": "p", "source": "./p", "version": "0.9.0"});
    repo.write(CATALOG, json!({"name": "shop", "owner": {"name": "A"}, "plugins": [entry]}).to_string());
    let repo = repo.built().in_git();
    repo.git("tag p--v1.0.0");
    repo.run("check").success().stdout_eq("generated is up to date\n");
    assert_eq!(repo.report("check")["diagnostics"][0]["code"], "stamp");

    let failure = "...\nerror[stamp]: the source states two versions of one plugin\n...\nerror: 1 error\n";
    repo.run("check --release").code(1).stderr_eq(failure);
    let repo = repo.config("");
    repo.run("check").code(1).stderr_eq(failure);
    repo.config("lints.stamp = \"warn\"").run("check").success();
}

#[test]
fn a_catalog_that_lists_its_own_repository_builds_it() {
    for (source, folder) in [
        (json!({"source": "github", "repo": "dev/p"}), ""),
        (json!({"source": "url", "url": "https://example.com/p.git"}), ""),
        (json!({"source": "git-subdir", "url": "dev/p", "path": "plugins/p"}), "plugins/p/"),
    ] {
        let repo = Repo::empty();
        let other = json!({"name": "far", "source": {"source": "github", "repo": "dev/far"}});
        let entries = json!([{"name": "p", "source": source}, other]);
        repo.write(CATALOG, json!({"name": "shop", "owner": {"name": "A"}, "plugins": entries}).to_string());
        assert_eq!(repo.diagnostics(), ["error no-plugin ."]);

        repo.write(&format!("{folder}.claude-plugin/plugin.json"), r#"{"name": "p"}"#);
        repo.write(&format!("{folder}skills/a/SKILL.md"), component("", "A"));
        assert_eq!(repo.diagnostics(), [""; 0]);
        assert_eq!(repo.losses_on("codex", "remote-plugin"), [format!("far {CATALOG} source")]);
        assert_eq!(repo.built().json(&format!("generated/{CATALOG}"))["plugins"][0]["source"], "./claude/p");
    }
}

#[test]
fn a_build_whose_only_plugin_is_left_out_fails() {
    let repo = Repo::foreign(&[], &[("p/.claude-plugin/plugin.json", "{")]);
    assert_eq!(repo.diagnostics(), ["error no-plugin .", "warning json p/.claude-plugin/plugin.json:1"]);
}

#[test]
fn lints_set_the_level_of_any_code() {
    let repo = Repo::plugin(&[("agents/a.md", &component("colour: red", "A"))]);
    let with = |lints: &str| {
        repo.write("fnd-gen.toml", format!("[lints]\n{lints}"));
        repo.diagnostics()
    };
    assert_eq!(with("unknown-key = \"error\""), ["error unknown-key agents/a.md:3"]);
    assert_eq!(with("unknown-key = \"allow\""), [""; 0]);
    assert_eq!(with("unknown-keys = \"allow\""), ["error config fnd-gen.toml:2"]);
    assert_eq!(with("unknown-key = \"loud\""), ["error config fnd-gen.toml:2"]);

    // A mistake that leaves nothing to build, or that would destroy a file, cannot be lowered.
    repo.write("generated/PORTABILITY.md", "mine");
    assert_eq!(with("unknown-key = \"allow\"\nnot-ours = \"allow\""), ["error not-ours generated/PORTABILITY.md"]);
}

#[test]
fn an_allowed_mistake_is_still_a_loss() {
    let repo = with_q(&[]).config("lints.missing-file = \"allow\"\n[plugins.q]");
    assert_eq!(repo.diagnostics(), [""; 0]);
    assert_eq!(repo.losses_on("claude", "mistake"), [format!("q {CATALOG}")]);
}

#[test]
fn components_in_the_projects_own_folder_are_pointed_out() {
    for path in [".claude/skills/a/SKILL.md", ".claude/commands/go.md", ".claude/agents/b.md"] {
        let repo = Repo::empty();
        repo.write(path, component("", "A"));
        assert_eq!(repo.diagnostics(), ["error no-plugin .claude"]);
        repo.run("build --dry-run --source .claude").success();

        repo.write(".claude-plugin/plugin.json", r#"{"name": "p"}"#);
        assert_eq!(repo.diagnostics(), ["warning not-loaded .claude"]);
        repo.remove(".claude-plugin");
        let warning = &repo.report("init p")["diagnostics"][0];
        assert!(warning["file"] == ".claude" && warning["fix"].as_str().unwrap().contains("scope = \"project\""));
    }
}

#[test]
fn warnings_are_true_and_in_their_place() {
    for command in
        ["sh \"${CLAUDE_PLUGIN_ROOT}/run.sh\" scripts/a.sh", "node \"$CLAUDE_PLUGIN_ROOT/run.sh\" -x ./scripts/a.sh"]
    {
        let hook = hooks("Stop", json!({"type": "command", "command": command}));
        let repo = Repo::foreign(&[], &[("p/hooks/hooks.json", &hook), ("p/run.sh", ""), ("p/scripts/a.sh", "")]);
        assert_eq!(repo.diagnostics(), [""; 0], "{command}");
    }
    for (link, target) in [("other/p", "../p"), ("other/.claude-plugin", "../p/.claude-plugin")] {
        let repo = Repo::foreign(&[], &[]);
        repo.link(link, target);
        assert_eq!(repo.diagnostics(), [""; 0], "{link}");
    }
    let repo = Repo::foreign(&[], &[("p/commands/a.md", &component("", "Ask for the name: any will do\nname: x"))]);
    assert_eq!(repo.diagnostics(), ["warning name-clash p/commands/a.md"]);
}
