//! Kinds of fault that users of other converters report, each with its right result.

use serde_json::json;
use snapbox::str;

use crate::support::{HOSTS, Repo, component, snapshot};

#[test]
fn a_restriction_is_kept_or_named() {
    let repo = Repo::plugin(&[("agents/scout.md", &component("tools: Read, Grep", "Look."))]).built();
    assert_eq!(repo.markdown("generated/cursor/demo/agents/demo-scout.md").0["readonly"], true);
    let permission = &repo.registry("demo")["agents"]["demo:scout"]["config"]["permission"];
    assert_eq!(permission.to_string(), r#"{"*":"deny","read":"allow","grep":"allow"}"#);
    assert_eq!(repo.losses("agent-tools"), ["cursor agents/scout.md", "codex agents/scout.md"]);
}

#[test]
fn a_grant_is_never_widened() {
    let repo = Repo::plugin(&[("commands/push.md", &component("allowed-tools: Bash(git push:*)", "Push."))]).built();
    for host in &HOSTS[1..] {
        for (path, (bytes, _)) in snapshot(&repo.path(&format!("generated/{host}"))) {
            assert!(!String::from_utf8_lossy(&bytes).contains("git push") && !path.contains("hooks"), "{host} {path}");
        }
    }
    assert_eq!(
        repo.losses("allowed-tools"),
        ["cursor commands/push.md", "codex commands/push.md", "opencode commands/push.md"]
    );
}

#[test]
fn opencode_gets_only_values_that_it_accepts() {
    let repo = Repo::plugin(&[("agents/a.md", &component("color: pink\ntools: Read", "A."))]).built();
    let expected = json!({"description": "Does a thing", "mode": "subagent", "color": "#db2777", "permission": {"*": "deny", "read": "allow"}});
    assert_eq!(repo.registry("demo")["agents"]["demo:a"]["config"], expected);
}

#[test]
fn a_model_alias_reaches_only_the_hosts_that_map_it() {
    let agents = ["haiku", "inherit", "fable"]
        .map(|alias| (format!("agents/{alias}.md"), component(&format!("model: {alias}"), "A.")));
    let repo = Repo::plugin(&agents.each_ref().map(|(path, text)| (path.as_str(), text.as_str())))
        .config("[models.haiku]\ncodex = { model = \"gpt-6-luna\", effort = \"low\" }")
        .built();
    let mapped = repo.toml("generated/codex/demo/agents/haiku.toml");
    assert_eq!((&mapped["model"], &mapped["model_reasoning_effort"]), (&json!("gpt-6-luna"), &json!("low")));
    assert_eq!(repo.toml("generated/codex/demo/agents/fable.toml").get("model"), None);
    for alias in ["haiku", "inherit", "fable"] {
        assert_eq!(repo.markdown(&format!("generated/cursor/demo/agents/demo-{alias}.md")).0.get("model"), None);
        assert_eq!(repo.registry("demo")["agents"][format!("demo:{alias}")]["config"].get("model"), None);
    }
    let lost = [
        "cursor agents/fable.md",
        "cursor agents/haiku.md",
        "codex agents/fable.md",
        "opencode agents/fable.md",
        "opencode agents/haiku.md",
    ];
    assert_eq!(repo.losses("model"), lost);
}

#[test]
fn a_body_survives_toml() {
    let body = "\\d+\\.\\w C:\\new \"\"\" ''' \\";
    let repo = Repo::plugin(&[("agents/a.md", &component("", body))]).built();
    assert_eq!(repo.toml("generated/codex/demo/agents/a.toml")["developer_instructions"], body);
}

#[test]
fn an_override_is_type_checked() {
    let repo =
        Repo::plugin(&[("agents/a.md", &component("", "A."))]).config("[plugins.demo.agents.a.codex]\nblurb = \"x\"");
    repo.run("build").code(1).stderr_eq(str![[r#"
error[config]: unknown key `blurb`, expected one of `description`, `model`, `model_reasoning_effort`, `model_reasoning_summary`, `model_verbosity`, `features`
 --> fnd-gen.toml:2:1
  |
2 | blurb = "x"
  | ^^^^^
  |
  = fix: `fnd-gen schema` lists every key and its type

error: 1 error; nothing was changed

"#]]);
    for wrong in [
        "codex]\nmcp_servers = []",
        "codex]\nmodel = 5",
        "opencode]\nmodel = \"sonnet\"",
        "opencode]\ncolor = \"blue\"",
    ] {
        repo.write("fnd-gen.toml", format!("[plugins.demo.agents.a.{wrong}"));
        assert_eq!(repo.diagnostics(), ["error config fnd-gen.toml:2"], "{wrong}");
    }
}

#[test]
fn lenient_frontmatter_comes_out_strict() {
    let cases = [
        ("description: Use when: tests fail #12", "Use when: tests fail #12"),
        ("description: tests fail #12\nargument-hint: [file] [--fix]", "tests fail #12"),
        ("description: `cargo` helper", "`cargo` helper"),
        ("description: first\ndescription: second", "second"),
        ("description: >-\n  folded\n  text\nargument-hint: [a] [b]", "folded text"),
        ("description: no", "no"),
    ];
    for (frontmatter, description) in cases {
        let repo = Repo::plugin(&[("skills/s/SKILL.md", &format!("---\n{frontmatter}\n---\nBody"))]).built();
        for path in ["cursor/demo/skills/demo-s", "codex/demo/skills/s", "opencode/demo/skills/s"] {
            assert_eq!(repo.markdown(&format!("generated/{path}/SKILL.md")).0["description"], description, "{path}");
        }
    }
}

#[test]
fn tool_lists_split_outside_brackets_only() {
    let repo = Repo::marketplace(&[
        ("p/agents/a.md", &component("tools: []", "A.")),
        ("p/agents/b.md", &component("tools: [Read, Agent(p:a, p:b)]", "B.")),
        ("p/agents/lead.md", &component("tools: Read, Agent(p:a, p:b)", "Lead.")),
    ])
    .built();
    let agents = &repo.registry("p")["agents"];
    let expected = json!({"*": "deny", "read": "allow", "task": {"*": "deny", "p:a": "allow", "p:b": "allow"}});
    assert_eq!(agents["p:lead"]["config"]["permission"], expected);
    assert_eq!(agents["p:b"]["config"]["permission"], expected);
    assert_eq!(agents["p:a"]["config"]["permission"], json!({"*": "deny"}));
    assert_eq!(repo.toml("generated/codex/p/agents/a.toml")["features"], json!({"shell_tool": false}));
}

#[test]
fn prose_is_not_a_template() {
    let body = "{{ cart.total }} ${{ secrets.T }} {{{raw}}} {{#if}} \\{{x}} <b>&\n  indented\n";
    let text = component("", body);
    let repo = Repo::plugin(&[("skills/s/SKILL.md", &text), ("agents/a.md", &text), ("commands/c.md", &text)]).built();
    for host in HOSTS {
        let files = snapshot(&repo.path(&format!("generated/{host}")));
        let holders = files.values().filter(|(bytes, _)| String::from_utf8_lossy(bytes).contains(body));
        assert_eq!(holders.count(), 3, "{host}");
    }
}

#[test]
fn a_bare_mcp_file_is_translated_for_each_host() {
    let servers = r#"{"s":{"command":"node","args":["${CLAUDE_PLUGIN_ROOT}/srv.js"]}}"#;
    let repo = Repo::plugin(&[(".mcp.json", servers), ("srv.js", "")]).built();
    assert_eq!(
        repo.json("generated/cursor/demo/mcp.json")["mcpServers"]["demo-s"],
        json!({"command": "node", "args": ["${CURSOR_PLUGIN_ROOT}/srv.js"], "env": {"CLAUDE_PLUGIN_ROOT": "${CURSOR_PLUGIN_ROOT}"}})
    );
    let script = r#"export CLAUDE_PLUGIN_ROOT="$PWD" CLAUDE_PLUGIN_DATA="$HOME"/.local/share/fnd-gen/data/demo; exec node "$PWD"/srv.js"#;
    let codex = json!({"command": "sh", "args": ["-c", script], "cwd": "."});
    assert_eq!(repo.json("generated/codex/demo/mcp-codex.json")["mcpServers"]["demo-s"], codex);
    assert_eq!(repo.registry("demo")["mcp"]["demo-s"]["command"], json!(["node", [{"folder": "root"}, "/srv.js"]]));
}

#[test]
fn a_hook_keeps_its_files_and_cannot_lose_its_script() {
    let repo = Repo::probe().built();
    for host in HOSTS {
        let files = snapshot(&repo.path(&format!("generated/{host}/probe")));
        assert!(files["hooks/g.sh"].1 && files.contains_key("lib/x.sh"), "{host}");
    }
    repo.remove("source-plugin/hooks/g.sh");
    assert_eq!(repo.diagnostics(), ["error missing-file hooks/hooks.json:6"]);
}

#[test]
fn no_host_finds_another_hosts_wiring() {
    let repo = Repo::probe();
    repo.write("source-plugin/.codex-plugin/plugin.json", r#"{"name": "stale"}"#);
    let repo = repo.built();
    let wiring = ["hooks/hooks.json", ".mcp.json", ".claude-plugin", ".cursor-plugin", ".codex-plugin"];
    let found = |host: &str| {
        wiring.into_iter().filter(|path| repo.has(&format!("generated/{host}/probe/{path}"))).collect::<Vec<_>>()
    };
    assert_eq!(HOSTS.map(found), [&wiring[..3], &[".cursor-plugin"], &[".codex-plugin"], &[]]);
    assert_eq!(repo.json("generated/codex/probe/.codex-plugin/plugin.json")["name"], "probe");
}

#[test]
fn a_lost_mode_is_found_and_repaired() {
    let repo = Repo::probe().built();
    repo.chmod("generated/codex/probe/scripts/hello.sh", 0o644);
    repo.run("check").code(1).stdout_eq(str![[r#"
mode generated/codex/probe/scripts/hello.sh (should be executable)
1 file differs; run `fnd-gen build`

"#]]);
    assert!(snapshot(&repo.built().path("generated"))["codex/probe/scripts/hello.sh"].1);
}

#[test]
fn stale_output_goes_and_the_users_file_stays() {
    let repo = Repo::plugin(&[("agents/scout.md", &component("", "Look."))]).built();
    repo.remove("source-plugin/agents/scout.md");
    repo.write("generated/codex/demo/NOTES.md", "mine");
    repo.run("check --target codex --quiet").code(1).stdout_eq(str![[r#"
changed generated/PORTABILITY.md
orphan generated/codex/demo/agents/scout.toml
orphan generated/codex/demo/libexec/fnd-agents
3 files differ; run `fnd-gen build --target codex`

"#]]);
    assert_eq!(repo.diagnostics(), ["warning not-ours generated/codex/demo/NOTES.md"]);
    let repo = repo.built();
    assert!(!repo.has("generated/codex/demo/agents"));
    assert_eq!(repo.read("generated/codex/demo/NOTES.md"), "mine");
    repo.run("check").success();
}

#[test]
fn names_are_distinct_and_do_not_depend_on_other_plugins() {
    let reviewer = component("", "Review.");
    let both = Repo::marketplace(&[("a/agents/reviewer.md", &reviewer), ("b/agents/reviewer.md", &reviewer)]).built();
    let alone = Repo::marketplace(&[("b/agents/reviewer.md", &reviewer)]).built();
    for plugin in ["a", "b"] {
        assert_eq!(
            both.toml(&format!("generated/codex/{plugin}/agents/reviewer.toml"))["name"],
            format!("{plugin}:reviewer")
        );
        assert_eq!(
            both.markdown(&format!("generated/cursor/{plugin}/agents/{plugin}-reviewer.md")).0["name"],
            format!("{plugin}-reviewer")
        );
        assert!(both.registry(plugin)["agents"][format!("{plugin}:reviewer")].is_object());
    }
    for host in HOSTS {
        assert_eq!(
            snapshot(&both.path(&format!("generated/{host}/b"))),
            snapshot(&alone.path(&format!("generated/{host}/b")))
        );
    }
}
