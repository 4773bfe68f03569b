//! What must survive translation, or be named: files that are looked for, links, the author's own manifests, and the
//! meaning of prose.

use serde_json::json;

use crate::support::{HOSTS, Repo, component};

const P_MANIFEST: &str = "p/.claude-plugin/plugin.json";
const CURSOR_MANIFEST: &str = "generated/cursor/p/.cursor-plugin/plugin.json";
const CODEX_MANIFEST: &str = "generated/codex/p/.codex-plugin/plugin.json";

fn plugin_with(files: &[(&str, &str)]) -> Repo {
    Repo::foreign(&[], files)
}

#[test]
fn a_command_or_agent_inside_a_skill_reaches_every_host_and_stays_there() {
    for (key, declared) in [
        ("commands", json!("./skills/a/commands")),
        ("commands", json!(["./skills/a/commands/go.md"])),
        ("agents", json!(["./skills/a/commands/go.md"])),
    ] {
        let manifest = json!({"name": "p", key: declared}).to_string();
        let repo = plugin_with(&[(P_MANIFEST, &manifest), ("p/skills/a/commands/go.md", &component("", "GO"))]).built();
        assert!(repo.registry("p")[key].get("p:go").is_some(), "{manifest}");
        assert_eq!(repo.json(CURSOR_MANIFEST)[key], json!([format!("./{key}/p-go.md")]));
        assert!(repo.has("generated/codex/p/skills/go/SKILL.md") || repo.has("generated/codex/p/agents/go.toml"));
        assert!(HOSTS.iter().all(|host| repo.has(&format!("generated/{host}/p/skills/a/commands/go.md"))));
        assert!(repo.has("generated/cursor/p/skills/p-a/commands/go.md"));
    }
}

#[test]
fn a_skill_that_is_read_by_its_path_stays_there_and_is_listed_once() {
    let inline_hook = json!({"type": "command", "command": "cat \"$CLAUDE_PLUGIN_ROOT\"/skills/*/SKILL.md"});
    for (path, text) in [
        ("p/hooks/start.sh", "cat \"$CLAUDE_PLUGIN_ROOT/skills/a/SKILL.md\"".to_owned()),
        ("p/hooks/start.py", "open(os.path.join(root, 'skills', name, 'SKILL.md'))".to_owned()),
        ("p/hooks/start", "#!/bin/sh\ncat \"$(dirname \"$0\")/../skills/a/\"*".to_owned()),
        ("p/hooks/hooks.json", json!({"hooks": {"SessionStart": [{"hooks": [inline_hook]}]}}).to_string()),
        ("p/docs/notes/n.md", "See [a](../../skills/a/SKILL.md).".to_owned()),
        ("p/agents/b.md", component("", "Read `${CLAUDE_PLUGIN_ROOT}/skills/a/SKILL.md`")),
        ("p/agents/b.md", component("", "Read `${CLAUDE_PLUGIN_ROOT}/skills/<name>/SKILL.md`")),
    ] {
        let repo = plugin_with(&[(path, &text)]).built();
        for host in HOSTS {
            assert!(repo.read(&format!("generated/{host}/p/skills/a/SKILL.md")).contains("TEXT OF A"), "{text}");
        }
        assert_eq!(repo.json(CURSOR_MANIFEST)["skills"], json!(["./skills/p-a"]));
    }
    let unread = plugin_with(&[("p/README.md", "[a](skills/a/SKILL.md)")]).built();
    assert!(!unread.has("generated/cursor/p/skills/a/SKILL.md"));
}

#[test]
fn a_file_that_cannot_stay_where_it_is_looked_for_is_a_loss() {
    let script = ("p/run.sh", "jq . \"${CLAUDE_PLUGIN_ROOT}/.mcp.json\"");
    let repo = plugin_with(&[script, ("p/.mcp.json", r#"{"db": {"command": "db"}}"#)]);
    assert_eq!(repo.losses_on("codex", "file"), ["p .mcp.json"]);

    let entry = json!({"name": "q", "source": "./", "skills": ["./skills/x"]});
    let skills =
        [("skills/x/SKILL.md", &*component("", "See ../y/SKILL.md")), ("skills/y/SKILL.md", &component("", "Y"))];
    assert_eq!(Repo::foreign(&[entry], &skills).losses_on("claude", "file"), ["q skills/y/SKILL.md"]);
}

#[test]
fn relative_links_follow_a_component_that_moves() {
    let body = "[n](../NOTES.md#top), `../NOTES.md`, [o](other.md), [s](<../my notes.md>), [x](../gone.md)\n```\ncat ../NOTES.md\n```";
    let repo = plugin_with(&[
        ("p/commands/go.md", &component("", body)),
        ("p/commands/other.md", &component("", "[n]: ../NOTES.md")),
        ("p/commands/git/sync.md", &component("", "[n](../../NOTES.md)")),
        ("p/agents/deep/b.md", &component("", "[n](../../NOTES.md)")),
        ("p/NOTES.md", ""),
        ("p/my notes.md", ""),
    ])
    .built();
    assert_eq!(
        repo.markdown("generated/codex/p/skills/go/SKILL.md").1,
        "[n](../../NOTES.md#top), `../../NOTES.md`, [o](../../commands/other.md), [s](<../../my notes.md>), [x](../gone.md)\n```\ncat ../NOTES.md\n```"
    );
    assert!(repo.has("generated/codex/p/commands/other.md"));
    assert_eq!(repo.markdown("generated/codex/p/skills/other/SKILL.md").1, "[n]: ../../NOTES.md");
    assert_eq!(repo.markdown("generated/cursor/p/commands/p-go.md").1, body);
    for moved_up in
        ["cursor/p/commands/p-git-sync.md", "opencode/p/commands/git-sync.md", "cursor/p/agents/p-deep-b.md"]
    {
        assert!(repo.read(&format!("generated/{moved_up}")).ends_with("[n](../NOTES.md)"), "{moved_up}");
    }
}

#[test]
fn the_authors_own_manifests_keep_their_keys_or_a_loss_names_them() {
    let cursor = json!({"name": "p", "version": "0.1.0", "logo": "logo.svg", "displayName": "P!", "skills": "./skills/", "mascot": 1});
    let interface = json!({"displayName": "P!", "logo": "./.codex-plugin/logo.svg", "brandColor": "#112233", "defaultPrompt": ["Hi"]});
    let codex = json!({"name": "p", "apps": "./.app.json", "mcpServers": "./own.json", "interface": interface});
    let repo = plugin_with(&[
        ("p/.cursor-plugin/plugin.json", &format!("\u{feff}{cursor}")),
        ("p/.codex-plugin/plugin.json", &codex.to_string()),
        ("p/.codex-plugin/logo.svg", "<svg/>"),
    ])
    .built();
    let expected =
        json!({"name": "p", "version": "1.0.0", "skills": ["./skills/p-a"], "logo": "logo.svg", "displayName": "P!"});
    assert_eq!(repo.json(CURSOR_MANIFEST), expected);
    assert_eq!(repo.losses_on("cursor", "file"), ["p .cursor-plugin/plugin.json version, mascot"]);

    let manifest = repo.json(CODEX_MANIFEST);
    assert_eq!((&manifest["interface"], &manifest["apps"]), (&interface, &codex["apps"]));
    assert!(repo.has("generated/codex/p/.codex-plugin/logo.svg"));
    assert_eq!(repo.losses_on("codex", "file"), ["p .codex-plugin/plugin.json mcpServers"]);
    assert!(!repo.has("generated/claude/p/.cursor-plugin/plugin.json"));

    let repo = plugin_with(&[("p/.cursor-plugin/plugin.json", "{"), (".agents/plugins/marketplace.json", "{}")]);
    assert_eq!(repo.losses_on("cursor", "file"), ["p .cursor-plugin/plugin.json"]);
    assert_eq!(repo.losses_on("codex", "file"), ["shop .agents/plugins/marketplace.json"]);
}

#[test]
fn a_plain_file_in_the_place_of_a_generated_one_is_a_loss() {
    for path in ["p/skills/go", "p/skills/go/SKILL.md/x"] {
        let repo = plugin_with(&[("p/commands/go.md", &component("", "GO")), (path, "mine")]).built();
        assert_eq!(repo.losses_on("codex", "file"), [path.replacen('/', " ", 1)]);
        assert!(repo.read("generated/codex/p/skills/go/SKILL.md").contains("GO"));
    }
}

#[test]
fn without_a_repository_one_warning_counts_what_gitignore_leaves_out() {
    let ignored = ["p/dist/main.js", "p/dist/lib/a.js", "p/dist/lib/b.js", "p/data.log", "site/dist/x.js"];
    let repo = plugin_with(&[&ignored.map(|path| (path, ""))[..], &[(".gitignore", "dist/\n*.log")]].concat());
    assert_eq!(repo.diagnostics(), ["warning ignored-file p"]);
    let message = repo.diagnostic("ignored-file")["message"].as_str().unwrap().to_owned();
    assert!(message.contains("4 files") && message.contains("`data.log`, `dist/lib/a.js`"), "{message}");

    let repo = repo.in_git();
    repo.git("add --force p/dist/main.js");
    assert_eq!(
        repo.report("check")["diagnostics"]
            .as_array()
            .unwrap()
            .iter()
            .filter(|found| found["code"] == "ignored-file")
            .count(),
        0
    );
    assert!(repo.built().has("generated/claude/p/dist/main.js"));
}

#[test]
fn a_plugin_at_the_root_is_told_what_else_it_would_ship() {
    let repo = Repo::empty();
    repo.write(".claude-plugin/plugin.json", r#"{"name": "p"}"#);
    repo.write("skills/a/SKILL.md", component("", "Run ${CLAUDE_PLUGIN_ROOT}/models/big.bin"));
    repo.write("models/big.bin", vec![0; 2_000_000]);
    repo.write("README.md", "See docs/");
    assert_eq!(repo.diagnostics(), [""; 0]);

    repo.write("site/demo.mp4", vec![0; 3_000_000]);
    repo.write("film [1].mov", vec![0; 1_000_000]);
    (0..60).for_each(|number| repo.write(&format!("tests/{number}.txt"), "x"));
    let warning = repo.diagnostic("size");
    assert!(warning["message"].as_str().unwrap().contains("6.0 MB in 66 files"), "{warning}");
    let exclude = warning["fix"].as_str().unwrap().split('`').nth(1).unwrap();
    assert_eq!(exclude, r#"exclude = ["/site", "/film [[]1[]].mov", "/tests"]"#);
    let repo = repo.config(exclude).built();
    assert_eq!(repo.diagnostics(), [""; 0]);
    assert!(!repo.has("generated/claude/p/film [1].mov"));
}

#[test]
fn finders_files_never_ship_and_never_fail_a_command() {
    let repo = Repo::plugin(&[("skills/a/SKILL.md", &component("", "A")), ("skills/a/.DS_Store", "x")]).built();
    assert!(!repo.has("generated/claude/demo/skills/a/.DS_Store"));
    repo.remove("source-plugin/skills/a/.DS_Store");
    repo.write(".gitignore", "/dist");
    let repo = repo.in_git();
    repo.run("dist").success();
    for path in [".DS_Store", "generated/.DS_Store", "generated/codex/demo/.DS_Store", "dist/.DS_Store"] {
        repo.write(path, "x");
    }
    repo.run("check").success().stderr_eq("");
    repo.run("dist").success();
    repo.run("bump patch --tag").success();
    assert!(!repo.git("ls-files").contains(".DS_Store"));
}

#[test]
fn names_that_differ_only_by_case_are_both_named() {
    for [first, second, other] in [
        ["skills/a/Notes.md", "skills/a/notes.md", "skills/a/notes.md"],
        ["docs/ä.md", "docs/Ä.md", "docs/Ä.md"],
        ["LIB", "lib/a.js", "lib"],
    ] {
        let repo = plugin_with(&[(&format!("p/{first}"), "1"), (&format!("p/{second}"), "2")]);
        // A disk that ignores case cannot hold the example.
        assert_eq!(repo.read(&format!("p/{first}")), "1", "this test needs a disk that tells case apart");
        let message = repo.diagnostic("case-clash")["message"].to_string();
        assert!(message.contains(&format!("`{first}`")) && message.contains(&format!("`{other}`")), "{message}");
    }
    let repo = plugin_with(&[("p/Docs/a.md", "1"), ("p/docs/b.md", "2")]);
    assert!(repo.diagnostic("case-clash")["message"].to_string().contains("`docs` and `Docs`"));
}

/// The expected texts are what Claude Code 2.1.358 sends its model.
#[test]
fn an_escaped_dollar_is_text_and_causes_no_note() {
    for (written, read) in [
        (r"It costs \$1; write \$ARGUMENTS as it is.", "It costs $1; write $ARGUMENTS as it is."),
        (r"\$ARGUMENTS[0] and \$10.50", "$ARGUMENTS[0] and $10.50"),
        (r"echo \$HOME \$", r"echo \$HOME \$"),
    ] {
        let repo = plugin_with(&[
            ("p/commands/go.md", &component("", written)),
            ("p/skills/a/SKILL.md", &component("", written)),
        ])
        .built();
        for path in ["cursor/p/commands/p-go.md", "codex/p/skills/go/SKILL.md", "opencode/p/skills/a/SKILL.md"] {
            assert_eq!(repo.markdown(&format!("generated/{path}")).1, read, "{path}");
        }
    }
}

#[test]
fn a_placeholder_with_a_default_stays_as_written_as_in_claude_code() {
    let body =
        "${CLAUDE_PLUGIN_ROOT:-.}/x ${CLAUDE_PLUGIN_DATA:-/tmp} ${CLAUDE_PROJECT_DIR:-.} ${CLAUDE_SESSION_ID:-n}";
    let repo =
        plugin_with(&[("p/skills/a/SKILL.md", &component("", body)), ("p/agents/b.md", &component("", body))]).built();
    for path in ["cursor/p/skills/p-a/SKILL.md", "codex/p/skills/a/SKILL.md", "cursor/p/agents/p-b.md"] {
        assert_eq!(repo.markdown(&format!("generated/{path}")).1, body, "{path}");
    }
    assert_eq!([repo.losses("placeholder"), repo.losses("plugin-root")], [[""; 0]; 2]);
}

#[test]
fn a_servers_startup_time_reaches_codex() {
    let servers = json!({"slow": {"command": "s", "startup_timeout_sec": 120}, "far": {"type": "http", "url": "http://x"}, "db": {"command": "d"}});
    let config = "[plugins.demo.mcp.far]\ncodex.startup_timeout_sec = 90\ncursor.startup_timeout_sec = 90";
    let repo = Repo::plugin(&[(".mcp.json", &servers.to_string())]).config(config).built();
    let built = repo.json("generated/codex/demo/mcp-codex.json")["mcpServers"].take();
    let seconds = ["slow", "far", "db"].map(|name| built[format!("demo-{name}")].get("startup_timeout_sec").cloned());
    assert_eq!(seconds, [Some(json!(120)), Some(json!(90)), None]);
    assert_eq!(repo.losses_on("cursor", "mcp-server"), ["demo .mcp.json far.startup_timeout_sec"]);
}

#[test]
fn cursor_gets_the_key_that_restricts_an_agent_and_losses_for_those_it_drops() {
    let reader = component("tools: Read, Grep\nmodel: opus\nbackground: true", "A");
    let config = "models.opus.cursor.model = \"big\"\n[plugins.demo.agents]\nb.cursor.readonly = true\nc.cursor.readonly = false";
    let others = [("agents/b.md", &*component("", "B")), ("agents/c.md", &component("tools: Read", "C"))];
    let repo = Repo::plugin(&[("agents/a.md", &reader), others[0], others[1]]).config(config).built();
    let keys = |name: &str| {
        let frontmatter = repo.markdown(&format!("generated/cursor/demo/agents/demo-{name}.md")).0;
        json!([frontmatter["readonly"], frontmatter["permissionMode"]])
    };
    assert_eq!(
        [keys("a"), keys("b"), keys("c")],
        [json!([true, "readonly"]), json!([true, "readonly"]), json!([false, null])]
    );
    assert_eq!(repo.losses_on("cursor", "model"), ["demo agents/a.md model"]);
    assert_eq!(repo.losses_on("cursor", "field"), ["demo agents/a.md background"]);
}

#[test]
fn cursor_starts_no_server_that_claude_does_not() {
    let stray = ("p/mcp.json", r#"{"mcpServers": {"stray": {"command": "x"}}}"#);
    let own_manifest = ("p/.cursor-plugin/plugin.json", r#"{"name": "p", "mcpServers": {"stray": {"command": "x"}}}"#);
    for files in [&[stray][..], &[stray, own_manifest], &[stray, ("p/.mcp.json", r#"{"db": {"command": "db"}}"#)]] {
        let repo = plugin_with(files).built();
        let output = crate::support::snapshot(&repo.path("generated/cursor"));
        assert!(output.values().all(|(bytes, _)| !String::from_utf8_lossy(bytes).contains("stray")));
        assert!(repo.losses_on("cursor", "file").contains(&"p mcp.json".to_owned()));
    }
}

#[test]
fn a_component_that_is_looked_up_by_an_argument_or_in_a_data_file_stays_at_its_path() {
    for (path, text, kept) in [
        ("p/commands/help.md", component("", "Read `${CLAUDE_PLUGIN_ROOT}/commands/$ARGUMENTS.md`"), "commands/go.md"),
        ("p/index.json", r#"["agents/b.md"]"#.to_owned(), "agents/b.md"),
        ("p/data/index.yaml", "first: skills/a/SKILL.md".to_owned(), "skills/a/SKILL.md"),
    ] {
        let other = component("", "TEXT");
        let repo = plugin_with(&[(path, &text), ("p/commands/go.md", &other), ("p/agents/b.md", &other)]).built();
        assert!(HOSTS.iter().all(|host| repo.has(&format!("generated/{host}/p/{kept}"))), "{path}");
    }
}

#[test]
fn a_catalog_that_a_script_reads_ships_and_a_server_file_is_a_loss() {
    let repo = Repo::empty();
    repo.write(".claude-plugin/plugin.json", r#"{"name": "p"}"#);
    repo.write(
        crate::support::CATALOG,
        r#"{"name": "m", "owner": {"name": "Dev"}, "plugins": [{"name": "p", "source": "./"}]}"#,
    );
    repo.write(".mcp.json", r#"{"db": {"command": "db"}}"#);
    repo.write("run.sh", "cd \"$CLAUDE_PLUGIN_ROOT\"\ncat .claude-plugin/marketplace.json .mcp.json");
    let repo = repo.built();
    assert!(HOSTS.iter().all(|host| repo.has(&format!("generated/{host}/p/.claude-plugin/marketplace.json"))));
    assert_eq!(repo.losses_on("codex", "file").len(), 1);
}

#[test]
fn a_server_that_reads_the_roots_variable_itself_gets_it() {
    for arguments in [json!(["-c", "exec \"$CLAUDE_PLUGIN_ROOT/s\""]), json!(["-e", "process.env.CLAUDE_PLUGIN_ROOT"])]
    {
        let servers = json!({"s": {"command": "sh", "args": arguments}}).to_string();
        let repo = plugin_with(&[("p/.mcp.json", &servers), ("p/s", "")]).built();
        assert!(repo.json("generated/cursor/p/mcp.json")["mcpServers"]["p-s"]["env"]["CLAUDE_PLUGIN_ROOT"].is_string());
        let on_codex = &repo.json("generated/codex/p/mcp-codex.json")["mcpServers"]["p-s"];
        assert!(
            on_codex["cwd"] == "." && on_codex["args"][1].as_str().unwrap().starts_with("export CLAUDE_PLUGIN_ROOT=")
        );
    }
}

#[test]
fn links_that_do_not_survive_the_copy_get_a_warning() {
    let repo = plugin_with(&[("p/lib/cli.js", "require('./util.js')"), ("p/lib/notes.txt", "")]);
    repo.link("p/tools/run", "../lib/cli.js");
    repo.link("p/tools/notes.txt", "../lib/notes.txt");
    repo.link("p/lib/alias.js", "cli.js");
    assert_eq!(repo.diagnostics(), ["warning symlink p/tools/run"]);

    let repo =
        plugin_with(&[("p/skills/b/SKILL.md", &component("", "[x](../../../shared/x.md)")), ("shared/x.md", "")]);
    assert!(repo.diagnostic("missing-reference")["message"].as_str().unwrap().contains("leaves the plugin"));
}

#[test]
fn an_entry_that_is_a_link_to_the_root_loses_nothing() {
    let repo = Repo::empty();
    repo.write(".claude-plugin/plugin.json", r#"{"name": "p"}"#);
    let entry = json!({"name": "p", "source": "./plugins/p"});
    repo.write(crate::support::CATALOG, json!({"name": "m", "owner": {"name": "Dev"}, "plugins": [entry]}).to_string());
    repo.write("skills/a/SKILL.md", component("", "A"));
    repo.link("plugins/p", "..");
    assert!(repo.diagnostics().is_empty() && repo.losses("mistake").is_empty());
}

#[test]
fn a_plugins_own_generated_folder_ships_and_the_output_goes_beside_it() {
    let repo = Repo::empty();
    repo.write(".claude-plugin/plugin.json", r#"{"name": "p"}"#);
    repo.write("generated/data.json", "{}");
    let repo = repo.built();
    assert!(repo.has("fnd-generated/codex/p/generated/data.json") && !repo.has("generated/codex"));
    repo.run("check").success();
}
