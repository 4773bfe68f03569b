//! Sources as people really have them.

use serde_json::json;

use crate::support::{HOSTS, MANIFEST, Repo, component, snapshot};

fn keys(map: &serde_json::Value) -> Vec<&str> {
    map.as_object().unwrap().keys().map(String::as_str).collect()
}

#[test]
fn a_plugin_at_the_repository_root_leaves_out_what_is_not_source() {
    let repo = Repo::empty().config("exclude = [\"*.psd\", \"docs/private/\"]\nroot-catalogs = true");
    repo.git("init --quiet");
    repo.write(".claude-plugin/plugin.json", r#"{"name": "top"}"#);
    repo.write(".gitignore", "*.log\nbuild/\n");
    for path in ["art/a.psd", "docs/private/a.md", "x.log", "build/x", "build/kept", "templates/codex/agent.toml.hbs"] {
        repo.write(path, "{{broken");
    }
    repo.write("agents/a.md", component("", "A."));
    repo.git("add --force build/kept");
    let repo = repo.built();
    let shipped: Vec<_> = snapshot(&repo.path("generated/claude/top")).into_keys().collect();
    assert_eq!(
        shipped,
        [".claude-plugin/plugin.json", ".gitignore", "agents/a.md", "build/kept", "templates/codex/agent.toml.hbs"]
    );
    assert_eq!(repo.json(".claude-plugin/marketplace.json")["plugins"][0]["source"], "./generated/claude/top");
    repo.run("check").success();
}

#[test]
fn gitignore_counts_before_git_init() {
    let repo = Repo::plugin(&[(".gitignore", ".env\n"), ("sub/.env", "TOKEN=1"), ("sub/kept", "")]).built();
    assert!(repo.has("generated/claude/demo/sub/kept") && !repo.has("generated/claude/demo/sub/.env"));
}

#[test]
fn a_plugin_without_a_manifest_gets_one_and_no_version() {
    let repo = Repo::empty();
    repo.write("commands/go.md", "# Go somewhere\n\nGo.");
    assert_eq!(repo.diagnostics(), ["warning no-manifest .claude-plugin/plugin.json"]);
    let repo = repo.built();
    assert_eq!(repo.json("generated/claude/work/.claude-plugin/plugin.json"), json!({"name": "work"}));
    assert_eq!(repo.json("generated/codex/work/.codex-plugin/plugin.json").get("version"), None);
    assert_eq!(repo.markdown("generated/codex/work/skills/go/SKILL.md").0["description"], "Go somewhere");
}

#[test]
fn manifest_paths_add_skills_and_replace_commands_and_agents() {
    let text = component("", "Text.");
    let files = [
        "skills/a/SKILL.md",
        "extra/b/SKILL.md",
        "commands/unused.md",
        "cmd/git/sync.md",
        "agents/unused.md",
        "team/lead.md",
        "f.md",
    ];
    let repo = Repo::plugin(&files.map(|path| (path, text.as_str())));
    let manifest = json!({
        "name": "demo", "skills": "./extra/", "agents": ["./team/lead.md"],
        "commands": ["./cmd", {"inline": {"content": "Hi."}, "filed": {"source": "./f.md", "argumentHint": "[x]"}}],
        "mcpServers": {"s": {"command": "inline"}},
    });
    repo.write(MANIFEST, manifest.to_string());
    repo.write("source-plugin/.mcp.json", r#"{"mcpServers": {"s": {"command": "file"}, "t": {"command": "file"}}}"#);
    let repo = repo.built();
    let registry = repo.registry("demo");
    assert_eq!(keys(&registry["commands"]), ["demo:b", "demo:a", "demo:git-sync", "demo:inline", "demo:filed"]);
    assert_eq!(keys(&registry["agents"]), ["demo:lead"]);
    assert_eq!(
        (&registry["mcp"]["demo-s"]["command"][0], &registry["mcp"]["demo-t"]["command"][0]),
        (&json!("inline"), &json!("file"))
    );
    assert_eq!(
        repo.json("generated/cursor/demo/.cursor-plugin/plugin.json")["agents"],
        json!(["./agents/demo-lead.md"])
    );
}

#[test]
fn a_skill_is_named_by_its_folder_and_an_agent_by_its_frontmatter() {
    let text = component("name: Other Name", "Text.");
    let registry =
        Repo::plugin(&[("skills/folder/SKILL.md", &text), ("agents/sub/file.md", &text)]).built().registry("demo");
    assert_eq!(
        (keys(&registry["skills"]), keys(&registry["agents"])),
        (vec!["demo:folder"], vec!["demo:sub-other-name"])
    );
}

#[test]
fn a_skill_may_be_the_plugin_itself() {
    let repo = Repo::plugin(&[("SKILL.md", &component("name: solo", "See notes.md")), ("notes.md", "Notes")]).built();
    assert_eq!(repo.json("generated/codex/demo/.codex-plugin/plugin.json")["skills"], json!(["./skills/solo"]));
    assert!(
        repo.has("generated/codex/demo/skills/solo/notes.md")
            && repo.has("generated/cursor/demo/skills/demo-solo/notes.md")
    );
}

#[test]
fn entries_that_share_the_root_take_only_their_own_skills() {
    let repo = Repo::empty();
    let entry =
        |name: &str| json!({"name": name, "source": "./", "strict": false, "skills": [format!("./skills/{name}")]});
    let remote = json!({"name": "far", "source": {"source": "github", "repo": "o/r"}});
    repo.write(
        ".claude-plugin/marketplace.json",
        json!({"name": "m", "owner": {"name": "A"}, "plugins": [entry("a"), remote, entry("b")]}).to_string(),
    );
    repo.write("skills/a/SKILL.md", component("", "A."));
    repo.write("skills/b/SKILL.md", component("", "B."));
    let repo = repo.built();
    assert_eq!(keys(&repo.registry("b")["skills"]), ["b:b"]);
    assert!(repo.has("generated/claude/a/skills/a/SKILL.md") && !repo.has("generated/claude/a/skills/b/SKILL.md"));
    assert!(!repo.has("generated/claude/a/.claude-plugin/plugin.json"), "Claude Code would refuse the plugin");
    let listed = repo.json("generated/.claude-plugin/marketplace.json");
    assert_eq!((&listed["plugins"][1], &listed["plugins"][2]["source"]), (&remote, &json!("./claude/b")));
    assert_eq!(repo.losses("remote-plugin").len(), 3);
}

#[test]
fn bom_and_crlf_give_the_same_translation_and_claude_keeps_the_bytes() {
    let (clean, windows) =
        (Repo::probe().config("exclude = []\n").built(), Repo::probe().config("\u{feff}exclude = []\r\n"));
    for path in snapshot(&windows.path("source-plugin")).into_keys().filter(|path| !path.ends_with(".sh")) {
        let path = format!("source-plugin/{path}");
        windows.write(&path, format!("\u{feff}{}", windows.read(&path).replace('\n', "\r\n")));
    }
    assert_eq!(windows.diagnostics(), ["warning bom .mcp.json", "warning bom hooks/hooks.json"]);
    let windows = windows.built();
    assert_eq!(snapshot(&windows.path("generated/claude/probe")), snapshot(&windows.path("source-plugin")));
    for host in &HOSTS[1..] {
        assert_eq!(
            snapshot(&windows.path(&format!("generated/{host}"))),
            snapshot(&clean.path(&format!("generated/{host}")))
        );
    }
}

#[test]
fn other_encodings_are_named() {
    let repo = Repo::plugin(&[]);
    repo.write("source-plugin/agents/latin.md", b"---\ndescription: caf\xe9\n---\n");
    repo.write(MANIFEST, b"\xff\xfe{\0}\0");
    assert_eq!(repo.diagnostics(), ["error encoding .claude-plugin/plugin.json:1", "error encoding agents/latin.md:2"]);
}

#[test]
fn binaries_links_and_odd_names_ship() {
    let repo = Repo::plugin(&[
        ("skills/größe prüfen/SKILL.md", &component("", "Text.")),
        ("lib/real.sh", "real"),
        ("# odd\n\"name", ""),
    ]);
    repo.write("source-plugin/assets/é a.png", [0xff, 0, 0xfe, 13, 10]);
    repo.link("source-plugin/alias.sh", "lib/real.sh");
    repo.link("source-plugin/more", "lib");
    let repo = repo.built();
    for host in HOSTS {
        let files = snapshot(&repo.path(&format!("generated/{host}/demo")));
        assert_eq!(files["assets/é a.png"].0, [0xff, 0, 0xfe, 13, 10]);
        assert_eq!((&files["alias.sh"].0, &files["more/real.sh"].0), (&b"real".to_vec(), &b"real".to_vec()));
        assert!(!repo.path(&format!("generated/{host}/demo/alias.sh")).is_symlink());
    }
    assert!(keys(&repo.registry("demo")["skills"])[0].starts_with("demo:gr-e-pr-fen-"));
    repo.remove("source-plugin/# odd\n\"name");
    assert!(!repo.built().has("generated/claude/demo/# odd\n\"name"));
}

#[test]
fn links_that_leave_loop_or_dangle_are_errors() {
    let repo = Repo::plugin(&[(".gitignore", ".env"), (".env", "secret")]);
    repo.write("outside.txt", "");
    for (link, target) in [
        ("out", "../outside.txt"),
        ("hidden", ".env"),
        ("gone", "nothing"),
        ("a/up", ".."),
        ("b/c", "../c"),
        ("c/b", "../b"),
    ] {
        repo.link(&format!("source-plugin/{link}"), target);
    }
    let expected =
        ["path-escapes hidden", "path-escapes out", "symlink a/up", "symlink b/c/b", "symlink c/b/c", "symlink gone"];
    assert_eq!(repo.in_git().diagnostics(), expected.map(|found| format!("error {found}")));
}

#[test]
fn input_past_a_limit_is_refused() {
    let bomb: String = (1..30).map(|level| format!("k{level}: &a{level} [*a{0}, *a{0}, *a{0}]\n", level - 1)).collect();
    let repo = Repo::plugin(&[
        ("agents/big.md", &component(&format!("x: {}", "y".repeat(1 << 20)), "")),
        ("agents/bomb.md", &format!("---\nk0: &a0 [x]\n{bomb}---\n")),
        (".mcp.json", &format!("{{\"a\": {}{}}}", "[".repeat(200), "]".repeat(200))),
        ("references/deep.md.hbs", &"{{#if host}}".repeat(200)),
    ]);
    std::fs::File::create(repo.path("source-plugin/huge")).unwrap().set_len((256 << 20) + 1).unwrap();
    let found: Vec<_> = repo.diagnostics().iter().map(|found| found.split(':').next().unwrap().to_owned()).collect();
    let expected =
        ["json .mcp.json", "limit agents/big.md", "limit agents/bomb.md", "limit huge", "limit references/deep.md.hbs"];
    assert_eq!(found, expected.map(|found| format!("error {found}")));
}

#[test]
fn a_visiting_source_does_not_get_the_projects_plugin_settings() {
    let repo = Repo::probe().config("source = \"source-plugin\"\n[plugins.probe]\nmcp-priority = [\"tiny\"]");
    repo.write("elsewhere/.claude-plugin/plugin.json", r#"{"name": "visitor"}"#);
    repo.run("build --source elsewhere --out other").success();
    assert!(repo.has("other/claude/visitor") && !repo.has("generated"));
    repo.run("-C source-plugin/skills build").success();
    assert!(repo.has("generated/cursor/probe/mcp.pruned.json"));
}

/// A marketplace of the one plugin `p`, whose entry has these keys.
fn listed_with(mut entry: serde_json::Value, files: &[(&str, &str)]) -> Repo {
    let repo = Repo::empty();
    (entry["name"], entry["source"]) = ("p".into(), "./p".into());
    let catalog = json!({"name": "m", "owner": {"name": "A"}, "plugins": [entry]});
    repo.write("source-plugin/.claude-plugin/marketplace.json", catalog.to_string());
    files.iter().for_each(|(path, text)| repo.write(&format!("source-plugin/p/{path}"), text));
    repo
}

#[test]
fn an_entrys_hooks_replace_the_plugins_of_that_event_and_never_a_guard() {
    let on = |word: &str| json!([{"hooks": [{"type": "command", "command": format!("echo {word}")}]}]);
    let file = json!({"hooks": {"PreToolUse": on("replaced"), "Stop": on("kept")}}).to_string();
    let (hooks, manifest) = (("hooks/hooks.json", &*file), (".claude-plugin/plugin.json", r#"{"name": "p"}"#));
    for (files, keeps_other_events) in [(&[hooks, manifest][..], true), (&[hooks], false)] {
        let repo = listed_with(json!({"hooks": {"PreToolUse": on("listed")}}), files).built();
        let policy = repo.read("generated/opencode/p/libexec/fnd-policy.json");
        assert_eq!(["listed", "kept", "replaced"].map(|word| policy.contains(word)), [true, keeps_other_events, false]);
        assert_eq!(repo.has("generated/claude/p/.claude-plugin"), keeps_other_events);
        assert_eq!(repo.diagnostics()[0], "warning hooks .claude-plugin/marketplace.json:1");
    }
    for (event, strict, is_refused) in [("PreToolUse", true, true), ("Stop", false, true), ("Stop", true, false)] {
        let repo = listed_with(json!({"hooks": {event: on("listed")}, "strict": strict}), &[("README.md", "")]);
        let found = repo.config("[plugins.p.hooks]\ngit-guard = {}").diagnostics();
        assert_eq!(found == ["error hooks p/hooks/hooks.json"], is_refused, "{event} {strict} {found:?}");
    }
}

#[test]
fn a_declaration_that_claude_does_not_load_is_warned_of() {
    let (server, skill) = (json!({"s": {"command": "true"}}), component("", "A."));
    for (entry, mut manifest) in [
        (json!({"mcpServers": server}), json!({})),
        (json!({"hooks": "./h.json"}), json!({})),
        (json!({"strict": false, "skills": ["./x"]}), json!({})),
        (json!({}), json!({"mcpServers": {"mcpServers": server}})),
        (json!({}), json!({"hooks": {"hooks": {}}})),
        (json!({}), json!({"skills": ["./x/SKILL.md"]})),
    ] {
        manifest["name"] = "p".into();
        let manifest = manifest.to_string();
        let files =
            [(".claude-plugin/plugin.json", &*manifest), ("h.json", r#"{"hooks": {}}"#), ("x/SKILL.md", &skill)];
        let found = listed_with(entry.clone(), &files).diagnostics();
        assert!(found.len() == 1 && found[0].starts_with("warning manifest"), "{entry} {manifest} {found:?}");
    }
}

#[test]
fn an_entry_with_servers_stays_the_plugins_only_manifest() {
    let repo = listed_with(json!({"mcpServers": {"s": {"command": "true"}}}), &[("README.md", "")]).built();
    assert!(repo.has("generated/claude/p/README.md") && !repo.has("generated/claude/p/.claude-plugin"));
    assert_eq!(keys(&repo.registry("p")["mcp"]), ["p-s"]);
}
