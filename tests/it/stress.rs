//! Runs that are stopped, crowded or starved, and input at the edge. Nothing panics or loses a user's file.

use std::process::{Command, Stdio};

use serde_json::json;

use crate::support::{FND_GEN, FND_HOOK, FND_TOOLS, MANIFEST, Repo, Saboteur, component, snapshot};

const MARKER: &str = "targets = ['cursor', 'opencode']\n[[markers]]\nfile = 'README.md'\npattern = 'demo v{version}'";
const INSTALL: &str = "install --target cursor,opencode --copy";

/// Built, with a marker in a file of the user's, and another such file in the home folder.
fn project() -> Repo {
    let repo = Repo::plugin(&[("skills/a/SKILL.md", &component("", "A"))]).config(MARKER);
    repo.write("README.md", "This is demo v1.0.0.\n");
    repo.write("../home/.cursor/mcp.json", "{}");
    repo.built()
}

/// Finds no host, whatever is installed.
fn without_hosts(repo: &Repo, arguments: &str) -> Command {
    let mut command = repo.command(arguments);
    command.env("PATH", repo.path("nowhere")).stdout(Stdio::null()).stderr(Stdio::null());
    command
}

/// False if the run made fewer changes, and so came to its end.
fn kills(saboteur: &Saboteur, repo: &Repo, arguments: &str, at: usize) -> bool {
    saboteur.run(without_hosts(repo, arguments), at, "FAIL_BY_KILL").code().is_none()
}

#[test]
#[cfg_attr(not(target_os = "linux"), ignore = "needs LD_PRELOAD")]
fn a_build_killed_at_any_change_is_finished_by_the_next() {
    let stale = || {
        let repo = project();
        repo.remove("source-plugin/skills/a");
        repo.write("source-plugin/skills/b/SKILL.md", component("", "B"));
        repo.write("README.md", "This is demo v0.9.0.\n");
        repo.write("generated/cursor/demo/NOTES.md", "mine");
        repo
    };
    let (saboteur, done) = (Saboteur::new(), snapshot(&stale().built().root));
    let hit = (1..).take_while(|at| {
        let repo = stale();
        let killed = kills(&saboteur, &repo, "build", *at);
        assert!(snapshot(&repo.built().root) == done, "killed at {at}");
        killed
    });
    assert!(hit.count() > 10);
}

#[test]
#[cfg_attr(not(target_os = "linux"), ignore = "needs LD_PRELOAD")]
fn uninstall_leaves_nothing_of_a_killed_install_update_or_uninstall() {
    let saboteur = Saboteur::new();
    for (earlier, run) in [("build", INSTALL), (INSTALL, INSTALL), (INSTALL, "uninstall")] {
        let hit = (1..).step_by(3).take_while(|at| {
            let repo = project();
            assert!(without_hosts(&repo, earlier).status().unwrap().success());
            repo.remove("source-plugin/skills/a");
            repo.write("source-plugin/skills/b/SKILL.md", component("", "B"));
            let repo = repo.built();
            let killed = kills(&saboteur, &repo, run, *at);
            assert!(without_hosts(&repo, "uninstall").status().unwrap().success(), "{run} killed at {at}");
            let left: Vec<_> = snapshot(&repo.path("../home")).into_keys().collect();
            assert_eq!(left, [".cursor/mcp.json"], "{run} killed at {at}");
            killed
        });
        assert!(hit.count() > 5, "{run}");
    }
}

#[test]
#[cfg_attr(not(target_os = "linux"), ignore = "needs LD_PRELOAD")]
fn an_install_settles_a_bump_that_was_killed() {
    let saboteur = Saboteur::new();
    let hit = (1..).step_by(3).take_while(|at| {
        let repo = project();
        let killed = kills(&saboteur, &repo, "bump minor", *at);
        assert!(without_hosts(&repo, INSTALL).status().unwrap().success(), "killed at {at}");
        let installed = snapshot(&repo.path("../home"));
        assert_eq!(installed.keys().find(|path| path.contains(".fnd-gen-")), None, "killed at {at}");
        repo.run("check").success();
        killed
    });
    assert!(hit.count() > 5);
}

#[test]
fn an_install_beside_a_bump_does_not_put_the_old_version_back() {
    let repo = project();
    for patch in 1..=10 {
        let runs = ["bump patch", INSTALL, "build"].map(|run| without_hosts(&repo, run).spawn().unwrap());
        assert_eq!(runs.map(|mut run| run.wait().unwrap().code()), [Some(0); 3]);
        assert_eq!(repo.read("README.md"), format!("This is demo v1.0.{patch}.\n"));
        repo.run("check").success();
    }
}

#[test]
fn a_write_that_finds_no_room_leaves_no_half_file() {
    let without_room = |repo: &Repo, arguments: &str| {
        let before = snapshot(&repo.root);
        let mut shell = Command::new("/bin/sh");
        shell.args(["-c", "trap '' XFSZ; ulimit -f 0; exec \"$@\"", "sh", FND_GEN]).args(arguments.split(' '));
        let ran = shell.current_dir(&repo.root).env_clear().output().unwrap();
        assert_eq!(ran.status.code(), Some(2), "{arguments}");
        assert!(snapshot(&repo.root) == before, "{arguments}");
    };
    let repo = project();
    without_room(&repo, "bump minor");
    repo.write("README.md", "This is demo v0.9.0.\n");
    without_room(&repo, "build");
    without_room(&Repo::empty(), "init demo");
}

#[test]
fn a_reader_that_has_gone_away_is_no_failure() {
    let repo = project();
    repo.write("a.json", "[1, 2]");
    let programs: [(&str, &[&str]); 3] = [
        (FND_GEN, &["--help", "init", "build -v", "check --json", "schema", "completions zsh", "bump patch"]),
        (FND_HOOK, &["--help", "slim a.json --stats", "adf from-md README.md", "scorecard", "env list"]),
        (FND_TOOLS, &["--help", "qa-stores list"]),
    ];
    for (program, runs) in programs {
        for arguments in runs {
            let (reader, writer) = std::io::pipe().unwrap();
            drop(reader);
            let mut run = Command::new(program);
            run.args(arguments.split(' ')).current_dir(&repo.root).env_clear().env("HOME", repo.path("../home"));
            let status = run.stdin(Stdio::null()).stdout(writer.try_clone().unwrap()).stderr(writer).status();
            assert_eq!(status.unwrap().code(), Some(0), "{program} {arguments}");
        }
    }
}

#[test]
fn folders_nest_up_to_the_limit() {
    let nested = |depth: usize| Repo::plugin(&[(&format!("{}f", "d/".repeat(depth)), "")]);
    nested(128).run("build --dry-run").success();
    let found = nested(129).diagnostics();
    assert!(found.iter().any(|found| found.starts_with("error limit d/d/")), "{found:?}");
}

#[test]
fn a_chain_of_links_counts_as_nesting() {
    let repo = Repo::plugin(&[("d130/f", "")]);
    (0..130).for_each(|at| repo.link(&format!("source-plugin/d{at}/l"), &format!("../d{}", at + 1)));
    assert!(repo.diagnostics().iter().any(|found| found.starts_with("error limit d0/l/l/")));
}

#[test]
fn white_space_in_a_tag_does_not_lift_the_limits_on_templates() {
    let templates = [
        "{{\n#if true}}".repeat(129) + &"{{/if}}".repeat(129),
        format!("{{{{#if false}}}}{}{{{{/if}}}}", "{{else\tif false}}".repeat(129)),
        "{{\t#*inline \"a\"}}{{> b}}{{/inline}}{{\t#*inline \"b\"}}{{> a}}{{/inline}}{{> a}}".to_owned(),
    ];
    for template in templates {
        let repo = Repo::plugin(&[("references/a.md.hbs", &template)]);
        repo.run("build").code(1);
        assert_eq!(repo.diagnostics(), ["error limit references/a.md.hbs"]);
    }
}

#[test]
fn utf_16_without_a_byte_order_mark_is_named() {
    let repo = Repo::plugin(&[]);
    let bytes: Vec<_> = component("tools: Read", "Look.").encode_utf16().flat_map(u16::to_le_bytes).collect();
    repo.write("source-plugin/agents/a.md", bytes);
    assert_eq!(repo.diagnostics(), ["error encoding agents/a.md:1"]);
}

#[test]
fn session_prose_is_never_dropped_in_silence() {
    let prose = "---\ninject: [session]\n---\nBe brief.\n";
    for text in [prose.replace('\n', "\r"), format!("\n{prose}")] {
        let found = Repo::plugin(&[("hooks/style.md", &text)]).diagnostics();
        assert!(found.iter().any(|found| found.contains("hooks/style.md")), "{text:?}: {found:?}");
    }
}

#[test]
fn an_unreadable_manifest_does_not_put_the_config_in_the_wrong() {
    let repo = Repo::plugin(&[]).config("[plugins.demo.hooks]\ngit-guard = {}");
    repo.write(MANIFEST, r#"{"name": "demo",}"#);
    assert_eq!(repo.diagnostics(), ["error json .claude-plugin/plugin.json:1"]);
}

#[test]
fn names_stay_text_and_inside_the_output() {
    for name in ["a\"b'c", "$(echo a)`echo b`", "a\nb", "../../../../../out", "*/ ${x} \\", "a: #b"] {
        let agent = format!("---\nname: {0}\ndescription: {0}\n---\nA", json!(name));
        let servers = json!({"mcpServers": {name: {"command": "true"}}}).to_string();
        let repo = Repo::plugin(&[("agents/a.md", &agent), (".mcp.json", &servers)]);
        let commands = json!({name: {"content": "C", "description": name}});
        repo.write(MANIFEST, json!({"name": "demo", "description": name, "commands": commands}).to_string());
        let repo = repo.built();
        for path in snapshot(repo.root.parent().unwrap()).keys() {
            assert!(path.starts_with("work/generated/") || path.starts_with("work/source-plugin/"), "{path}");
            let path = path.strip_prefix("work/").unwrap();
            if path.ends_with(".json") {
                assert!(repo.json(path).is_object(), "{path}");
            } else if path.ends_with(".toml") {
                assert_eq!(repo.toml(path)["description"], name, "{path}");
            }
        }
        assert!(repo.registry("demo").is_object());
        repo.run("check").success();
    }
}

#[test]
fn what_only_looks_right_is_named() {
    let skill = "skills/a/SKILL.md";
    for (path, text, cause) in [
        (skill, component("disable-model-invocation: “true”", "A"), "neither true nor false"),
        (skill, component("metadata:\n\u{a0}\u{a0}a: b\n\u{a0}\u{a0}c", "A"), "no-break"),
        (skill, component("model:\u{a0}opus", "A"), "no-break"),
        ("agents/a.md", component("", "A").replacen("---", "—", 1), "first line"),
        ("hooks/a.md", "----\ninject: session\n---\nA".into(), "first line"),
        ("hooks/a.md", "<!-- note -->\n---\ninject: session\n---\nA".into(), "first line"),
        (".mcp.json", "{\n\u{a0}\"mcpServers\": {}}".into(), "no-break"),
        (".mcp.json", "{“mcpServers”: {}}".into(), "curly quote"),
        (".mcp.json", r#"{"s": {"command": "${CLAUDE_PLUGIN_ROT}/s"}}"#.into(), "mean `CLAUDE_PLUGIN_ROOT`"),
        ("hooks/a.md", "---\ninject: session\n---\nA".into(), "conventions = {}"),
        ("../fnd-gen.toml", "out\u{a0}= 'built'".into(), "no-break"),
    ] {
        let found = Repo::plugin(&[(path, &text)]).report("build --dry-run")["diagnostics"].to_string();
        assert!(found.contains(cause), "{text:?}: {found}");
    }
    for line in ["FND_CTX_MONITOR: 0", "fnd_ctx_monitor=0", "export FND-CTX-MONITOR=0"] {
        let repo = Repo::empty();
        repo.write(".claude/fnd.env", format!("# FND_LEAN is for later\n{line}\n"));
        assert!(repo.hook_output(&["env", "list"], "").contains("ignores line 2"), "{line}");
    }
}

#[test]
fn yaml_in_brackets_nests_no_deeper_than_in_blocks() {
    let nested = |depth| component(&format!("metadata: {}{}", "[".repeat(depth), "]".repeat(depth)), "A");
    let found = |depth| Repo::plugin(&[("skills/a/SKILL.md", &nested(depth))]).diagnostics();
    assert_eq!(found(127), [""; 0]);
    assert_eq!([found(128), found(100_000)].concat(), ["error limit skills/a/SKILL.md:3"; 2]);
}
