//! Mistakes in the source: all found in one run, each with its place.

use snapbox::str;

use crate::support::{MANIFEST, Repo, component};

fn hook(matcher: &str, command: &str) -> String {
    serde_json::json!({"hooks": {"PreToolUse": [{"matcher": matcher, "hooks": [{"type": "command", "command": command}]}]}}).to_string()
}

#[test]
fn every_error_is_reported_in_one_run_and_nothing_is_written() {
    let repo = Repo::plugin(&[
        ("agents/a.md", &component("name: twin", "A.")),
        ("agents/b.md", &component("name: twin", "B.")),
        ("agents/broken.md", "---\ndescription: \"unclosed\ntools: Read\n---\n"),
        ("agents/open.md", "---\ntools: Read\nNo closing line."),
        ("hooks/hooks.json", &hook("Bash(", "sh \"${CLAUDE_PLUGIN_ROOT}/../x.sh\"")),
        (".mcp.json", "{\"a\": {\"args\": []},\n\"b\": {\"command\": \"${CLAUDE_PLUGIN_ROOT}/gone\"}}"),
        (".lsp.json", "{\n\"a\": {},\n}"),
    ]);
    let found: Vec<_> = repo.diagnostics().iter().map(|found| found.replace("error ", "")).collect();
    let expected = [
        "duplicate-name agents/b.md:3",
        "frontmatter agents/broken.md:2",
        "frontmatter agents/open.md:1",
        "json .lsp.json:3",
        "matcher hooks/hooks.json:1",
        "mcp .mcp.json:1",
        "missing-file .mcp.json:2",
        "path-escapes hooks/hooks.json:1",
        "warning description agents/open.md:1",
    ];
    assert_eq!(found, expected);
    repo.run("build").code(1).stdout_eq("");
    assert!(!repo.has("generated"));
}

#[test]
fn what_hosts_drop_silently_is_a_warning() {
    let repo = Repo::plugin(&[
        ("agents/a.md", &component("disallowed-tools: Write\npermissionMode: plan\ntools: read", "A.")),
        ("skills/cut/SKILL.md", "---\ndescription: fixes bug #12\n---\nRun ${CLAUDE_PLUGIN_ROOT}/gone.sh"),
        ("skills/late/SKILL.md", "<!-- banner -->\n---\ndescription: x\n---\n"),
        ("skills/long/SKILL.md", &format!("---\ndescription: {}\n---\n", "word ".repeat(300))),
        ("skills/lower/skill.md", ""),
        (
            "hooks/hooks.json",
            &hook(
                "^(?!Read)",
                "\"${CLAUDE_PLUGIN_ROOT}/hooks/plain.sh\"; sh \"${CLAUDE_PLUGIN_ROOT}/hooks/dos.sh\" > \"${CLAUDE_PLUGIN_ROOT}/out.txt\"",
            ),
        ),
        ("hooks/plain.sh", "#!/bin/sh\n"),
        ("hooks/dos.sh", "#!/bin/sh\r\n"),
        (".mcp.json", r#"{"s": {"command": "x", "env": {"API_KEY": "abcdefgh12345678"}}}"#),
    ]);
    repo.write(MANIFEST, "{\"name\": \"demo\",\n\"mcpservers\": {}}");
    let expected = [
        "description skills/cut/SKILL.md:2",
        "description skills/late/SKILL.md:1",
        "description skills/long/SKILL.md:2",
        "frontmatter skills/late/SKILL.md:1",
        "ignored-key agents/a.md:4",
        "missing-reference skills/cut/SKILL.md:4",
        "not-loaded skills/lower/skill.md",
        "script hooks/hooks.json:1",
        "script hooks/hooks.json:1",
        "secret .mcp.json:1",
        "tool-list agents/a.md:5",
        "unknown-key .claude-plugin/plugin.json:2",
        "unknown-key agents/a.md:3",
    ];
    assert_eq!(repo.diagnostics(), expected.map(|found| format!("warning {found}")));
    assert!(!repo.report("build").to_string().contains("abcdefgh"));
}

#[test]
fn a_working_hook_is_no_error_and_a_dead_one_is_a_warning() {
    let found = |matcher: &str, command: &str| {
        let hooks = hook(matcher, &command.replace("ROOT", "${CLAUDE_PLUGIN_ROOT}"));
        Repo::plugin(&[("hooks/hooks.json", &hooks), ("srv/ok.js", ""), ("hooks/README.md", "---\nnot: [yaml\n---")])
            .diagnostics()
    };
    for fine in [
        "sh -c \"cd ROOT/srv && node ok.js\"",
        "node \"ROOT/srv/ok\" # was ROOT/old.py",
        "[ -f \"ROOT/x.sh\" ] && . \"ROOT/x.sh\"",
    ] {
        assert_eq!(found("Bash", fine), [""; 0], "{fine}");
    }
    for doubtful in ["touch \"ROOT/.installed\"", "\"ROOT/.venv/bin/python\"", "node ./srv/ok.js"] {
        assert!(matches!(&found("Bash", doubtful)[..], [only] if only.starts_with("warning")), "{doubtful}");
    }
    for dead in ["bash", "Bash(git:*)", "mcp__server"] {
        assert_eq!(found(dead, "true"), ["warning matcher hooks/hooks.json:1"], "{dead}");
    }
}

#[test]
fn repeats_are_grouped_and_github_gets_each() {
    let text = component("descripton: x", "A.");
    let repo = Repo::plugin(&[("agents/a.md", &text), ("agents/b,c.md", &text)]);
    repo.run("build --github --target claude").success().stderr_eq(str![[r#"
warning[unknown-key]: hosts ignore the key `descripton`
 --> source-plugin/agents/a.md:3:1
  |
3 | descripton: x
  | ^^^^^^^^^^
  |
  = fix: did you mean `description`?
  = note: 1 more like it (`--verbose` shows them):
          source-plugin/agents/b,c.md:3


"#]]).stdout_eq(str![[r#"
::warning file=source-plugin/agents/a.md,line=3,col=1,title=unknown-key::hosts ignore the key `descripton`%0Afix: did you mean `description`?
::warning file=source-plugin/agents/b%2Cc.md,line=3,col=1,title=unknown-key::hosts ignore the key `descripton`%0Afix: did you mean `description`?
generated: 1 plugin for claude; wrote [..] files, removed 0

"#]]);
}

#[test]
fn the_config_must_name_things_that_exist() {
    let repo = Repo::probe().config("[plugins.probe.agents.scuot]\n[plugins.nope]");
    assert_eq!(repo.diagnostics(), ["error config fnd-gen.toml:1", "error config fnd-gen.toml:2"]);
    assert_eq!(repo.config("outt = \"x\"").diagnostics(), ["error config fnd-gen.toml:1"]);
}

#[test]
fn names_and_versions_cannot_carry_a_path() {
    let repo = Repo::plugin(&[]);
    repo.write(MANIFEST, r#"{"name": "../../up", "version": "../1"}"#);
    assert_eq!(
        repo.diagnostics(),
        ["error manifest .claude-plugin/plugin.json:1", "error version .claude-plugin/plugin.json:1"]
    );
}

#[test]
fn the_output_folder_cannot_be_the_source() {
    let repo = Repo::probe();
    for out in [".", "..", "source-plugin", "source-plugin/skills", "source-plugin/.mcp.json"] {
        assert_eq!(repo.report(&format!("build --out {out}"))["diagnostics"][0]["code"], "output-folder", "{out}");
    }
    assert_eq!(Repo::empty().diagnostics(), ["error no-plugin ."]);
}

#[test]
fn bad_usage_exits_2() {
    let repo = Repo::probe().config("targets = [\"claude\"]");
    repo.run("build --target vim").code(2);
    repo.run("-C nowhere build").code(2);
    repo.run("build --target codex").code(2).stderr_eq("error: `codex` is not among the `targets` in fnd-gen.toml\n");
}

#[test]
fn a_mistake_in_the_config_is_told_in_the_words_of_toml() {
    for (config, message, fix) in [
        ("targets = 'codex'", "expected a list", "write `['codex']`"),
        ("hosts = ['codex']", "unknown key `hosts`", "`targets`"),
        ("[markers]\nfile = 'a'", "found a table", "write `[[markers]]`"),
        ("plugins.demo.hooks.rules.default = false", "a word in quotes", "\"off\""),
        ("root-catalogs = 'true'", "a boolean", "without quotes"),
        ("out = “built”", "curly quote", "straight"),
        ("out = '~/built'", "home folder", "from this file's folder"),
        (r"exclude = ['docs\*.md']", "backslash", "`/`"),
        (r#"source = "plugins\new""#, "backslash", "`/`"),
        (r#"source = "plugins\demo""#, "escape", "`/`"),
    ] {
        let found = &Repo::plugin(&[]).config(config).report("build")["diagnostics"][0];
        let has = |key: &str, text| found[key].as_str().is_some_and(|own| own.contains(text));
        assert!(has("message", message) && has("fix", fix), "{config}: {found}");
    }
}
