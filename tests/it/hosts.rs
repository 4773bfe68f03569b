//! What each host's output holds.

use serde_json::json;
use snapbox::{assert_data_eq, str};

use crate::support::{MANIFEST, Repo, component};

#[test]
fn only_exact_references_are_rewritten() {
    let body = "/demo:go, demo:scout. demo:other http://x/demo:go my-demo:scout mcp__plugin_demo_my-db__query ${HOME}";
    let repo = Repo::plugin(&[
        ("skills/go/SKILL.md", &component("", body)),
        ("agents/scout.md", &component("", "Look.")),
        (".mcp.json", r#"{"my-db": {"command": "db"}}"#),
    ])
    .built();
    let rest = "demo:other http://x/demo:go my-demo:scout";
    let body = |folder: &str| repo.markdown(&format!("generated/{folder}/SKILL.md")).1;
    assert_eq!(
        body("cursor/demo/skills/demo-go"),
        format!("/demo-go, demo-scout. {rest} mcp__plugin_demo_my-db__query ${{HOME}}")
    );
    assert_eq!(body("codex/demo/skills/go"), format!("$demo:go, demo:scout. {rest} mcp__demo_my_db__query ${{HOME}}"));
    assert_eq!(body("opencode/demo/skills/go"), format!("/demo:go, demo:scout. {rest} demo-my-db_query ${{HOME}}"));
}

#[test]
fn a_moved_cursor_skill_still_reaches_every_file() {
    let body = "${CLAUDE_PLUGIN_ROOT}/skills/a/run.sh ${CLAUDE_SKILL_DIR}/run.sh run.sh ../b/SKILL.md ../b/notes.md";
    let files = [
        ("skills/a/SKILL.md", &*component("", body)),
        ("skills/a/run.sh", ""),
        ("skills/b/SKILL.md", &component("", "B.")),
        ("skills/b/notes.md", ""),
    ];
    let repo = Repo::plugin(&files).built();
    for folder in ["generated/cursor/demo/skills/demo-a", "generated/codex/demo/skills/a"] {
        let (_, body) = repo.markdown(&format!("{folder}/SKILL.md"));
        let paths: Vec<_> = body.lines().last().unwrap().split(' ').collect();
        assert!(
            paths.len() == 5 && paths.iter().all(|path| repo.path(folder).join(path).is_file()),
            "{folder}: {paths:?}"
        );
    }
}

#[test]
fn who_may_invoke_and_arguments_carry_over() {
    let repo = Repo::probe().built();
    assert_eq!(
        repo.markdown("generated/cursor/probe/skills/probe-manual/SKILL.md").0["disable-model-invocation"],
        true
    );
    assert!(
        repo.read("generated/codex/probe/skills/manual/agents/openai.yaml")
            .contains("allow_implicit_invocation: false")
    );
    assert!(!repo.has("generated/codex/probe/skills/hello/agents"));
    assert_eq!(repo.registry("probe")["skills"]["probe:manual"]["hidden"], true);
    assert_data_eq!(
        repo.read("generated/codex/probe/skills/git-move/SKILL.md"),
        str![[r#"
---
name: git-move
description: Moves a branch
---
> `$0` stands for the user's first argument, if one was given, `$1` for the second, and so on.
> Arguments: [from] [to]

MOVE[from $0 to $1; it costs $100 and may show #REF!`touch ran`]

"#]]
    );
}

#[test]
fn agent_settings_and_overrides_are_translated() {
    let agent = component(
        "model: opus\neffort: high\nmaxTurns: 9\ndisallowedTools: Edit, Write, mcp__plugin_demo_db__drop, mcp__mine",
        "A.",
    );
    let repo = Repo::plugin(&[("agents/a.md", &agent), (".mcp.json", r#"{"db": {"command": "db"}}"#)])
        .config(concat!(
            "[models.opus]\ncursor = { model = \"big\" }\nopencode = { model = \"p/big\", effort = \"low\" }\n",
            "[plugins.demo.agents.a]\ncodex = { model = \"own\", model_verbosity = \"low\" }\nopencode = { temperature = 0.5 }",
        ))
        .built();
    let cursor = json!({"name": "demo-a", "description": "Does a thing", "model": "big[effort=high]", "readonly": true, "permissionMode": "readonly"});
    assert_eq!(repo.markdown("generated/cursor/demo/agents/demo-a.md").0, cursor);
    let codex = repo.toml("generated/codex/demo/agents/a.toml");
    assert_eq!([&codex["model"], &codex["model_reasoning_effort"], &codex["model_verbosity"]], ["own", "high", "low"]);
    let opencode = json!({
        "description": "Does a thing", "mode": "subagent", "model": "p/big", "variant": "high", "steps": 9, "temperature": 0.5,
        "permission": {"edit": "deny", "demo-db_drop": "deny", "mine_*": "deny"},
    });
    assert_eq!(repo.registry("demo")["agents"]["demo:a"]["config"], opencode);
    assert_eq!(repo.losses("model"), ["cursor agents/a.md"]);
    assert!(
        repo.read("generated/MODELS.md").contains("| `opus` | `big` | the session's model | `p/big`, effort `low` |")
    );
}

#[test]
fn remote_servers_name_variables_and_never_hold_their_values() {
    let headers =
        json!({"Authorization": "Bearer ${TOKEN}", "X-Key": "${KEY:-}", "X-Plain": "v", "X-Mixed": "id=${ID}"});
    let servers = json!({"web": {"type": "http", "url": "https://example.com/mcp", "headers": headers}, "old": {"type": "sse", "url": "https://example.com/sse"}});
    let repo = Repo::plugin(&[(".mcp.json", &servers.to_string())]);
    assert!(repo.command("build").env("TOKEN", "hunter2").output().unwrap().status.success());
    assert!(
        crate::support::snapshot(&repo.path("generated"))
            .values()
            .all(|(bytes, _)| !String::from_utf8_lossy(bytes).contains("hunter2"))
    );
    let codex = json!({"url": "https://example.com/mcp", "http_headers": {"X-Plain": "v"}, "env_http_headers": {"X-Key": "KEY"}, "bearer_token_env_var": "TOKEN"});
    assert_eq!(repo.json("generated/codex/demo/mcp-codex.json")["mcpServers"]["demo-web"], codex);
    assert_eq!(
        repo.json("generated/cursor/demo/.cursor-plugin/plugin.json")["variables"]["required"],
        json!(["TOKEN", "ID"])
    );
    assert_eq!(repo.losses("mcp-variable").iter().filter(|loss| loss.starts_with("codex")).count(), 1);
    assert_eq!(repo.losses("mcp-server"), ["codex .mcp.json"]);

    let repo = repo
        .config("[plugins.demo.mcp]\nold.codex.url = \"https://example.com/new\"\nweb.cursor.enabled = false")
        .built();
    assert!(repo.losses("mcp-server").is_empty());
    assert_eq!(
        repo.json("generated/cursor/demo/mcp.json")["mcpServers"],
        json!({"demo-old": {"url": "https://example.com/sse"}})
    );
}

#[test]
fn options_become_defaults_or_variables_and_a_sensitive_default_is_never_used() {
    let repo = Repo::plugin(&[("skills/s/SKILL.md", &component("", "${user_config.site} ${user_config.token}"))]);
    let manifest = json!({
        "name": "demo", "outputStyles": "./skills", "lspServers": {"c": {"command": "clangd", "extensionToLanguage": {".c": "c"}}},
        "userConfig": {"site": {"default": "shop"}, "token": {"default": "hunter2", "sensitive": true}},
        "mcpServers": {"s": {"command": "run", "env": {"T": "${user_config.token}"}}},
    });
    repo.write(MANIFEST, manifest.to_string());
    let repo = repo.built();
    assert!(
        repo.markdown("generated/codex/demo/skills/s/SKILL.md")
            .1
            .ends_with("variable `DEMO_TOKEN`.\n\nshop ${user_config.token}")
    );
    assert_eq!(
        repo.registry("demo")["mcp"]["demo-s"]["environment"]["T"],
        json!([{"env": "DEMO_TOKEN", "default": ""}])
    );
    assert_eq!(repo.registry("demo")["lsp"]["demo-c"]["extensions"], json!([".c"]));
    assert_eq!((repo.losses("user-config").len(), repo.losses("component").len()), (6, 6));
}

#[test]
fn session_prose_becomes_rules_and_instructions() {
    let repo = Repo::plugin(&[
        ("hooks/style.md", "---\ninject: session\n---\nBe brief.\n"),
        ("hooks/gated.md", "---\ninject: session\nswitch: FND_X\nhosts: [cursor]\n---\nGated.\n"),
        ("hooks/README.md", "Only a file."),
        ("rules/own.mdc", "---\nglobs: *.css\n---\nOwn.\n"),
    ])
    .built();
    assert_eq!(
        repo.read("generated/cursor/demo/rules/demo-style.mdc"),
        "---\ndescription: demo-style\nalwaysApply: true\n---\nBe brief.\n"
    );
    let rules = json!(["./rules/own.mdc", "./rules/demo-gated.mdc", "./rules/demo-style.mdc"]);
    assert_eq!(repo.json("generated/cursor/demo/.cursor-plugin/plugin.json")["rules"], rules);
    assert_eq!(repo.registry("demo")["instructions"], json!([{"file": "instructions/style.md", "fill": false}]));
    assert_eq!(
        repo.losses("session-prose"),
        ["claude hooks/style.md", "cursor hooks/gated.md", "codex hooks/style.md", "opencode hooks/style.md"]
    );
}

#[test]
fn names_that_would_meet_are_told_apart() {
    let text = component("", "Text.");
    let repo = Repo::marketplace(&[
        ("a/skills/b-c/SKILL.md", &text),
        ("a-b/skills/c/SKILL.md", &text),
        ("a-b/commands/c.md", &text),
    ])
    .built();
    let listed = |plugin: &str, key: &str| {
        repo.json(&format!("generated/cursor/{plugin}/.cursor-plugin/plugin.json"))[key][0].clone()
    };
    assert_ne!(listed("a", "skills"), listed("a-b", "skills"));
    assert_eq!(listed("a-b", "commands"), "./commands/a-b-c-command.md");
    assert_eq!(repo.diagnostics().iter().filter(|found| found.starts_with("warning name-clash")).count(), 3);
}

#[test]
fn inline_shell_runs_unasked_only_where_a_grant_covers_it() {
    let command = |body: &str| component("allowed-tools: Bash(git status:*)", body);
    let repo = Repo::plugin(&[
        ("commands/a.md", &command("!`git status -s`")),
        ("commands/b.md", &command("!`git status` !`touch x`")),
    ])
    .built();
    let commands = &repo.registry("demo")["commands"];
    assert_eq!([commands["demo:a"].get("shell"), commands["demo:b"].get("shell")], [Some(&json!(true)), None]);
}

#[test]
fn a_component_that_prose_reads_by_path_stays_there() {
    let skill = component("", "Read ${CLAUDE_PLUGIN_ROOT}/agents/a.md and ${CLAUDE_PLUGIN_ROOT}/commands/c.md");
    let repo = Repo::plugin(&[
        ("skills/s/SKILL.md", &skill),
        ("agents/a.md", &component("", "A.")),
        ("commands/c.md", &component("", "C.")),
    ])
    .built();
    assert!(crate::support::HOSTS.iter().all(|host| repo.has(&format!("generated/{host}/demo/agents/a.md"))));
    assert!(crate::support::HOSTS.iter().all(|host| repo.has(&format!("generated/{host}/demo/commands/c.md"))));
    assert_eq!(repo.json("generated/codex/demo/.codex-plugin/plugin.json")["commands"], json!([]));
    assert_eq!(repo.losses("file"), [""; 0]);
}

#[test]
fn unaccepted_losses_can_fail_the_build() {
    let policy = "targets = [\"cursor\"]\n[losses]\nunaccepted = \"fail\"\n";
    let repo = Repo::plugin(&[("agents/a.md", &component("color: red", "A."))]).config(policy);
    assert_eq!(repo.diagnostics(), ["error loss agents/a.md"]);
    let repo = repo.config(&format!("{policy}accept = [{{ code = \"color\", host = \"codex\" }}]"));
    assert_eq!(repo.diagnostics(), ["error loss agents/a.md"]);
    let repo = repo.config(&format!("{policy}accept = [{{ code = \"color\", file = \"agents\" }}]")).built();
    assert!(repo.read("generated/PORTABILITY.md").contains("| `demo` | `agents/a.md` | `color` | yes |"));
}

#[test]
fn codex_gets_one_folder_of_skills_unless_that_holds_more() {
    let skill = component("", "Text.");
    let repo = Repo::plugin(&[("skills/a/SKILL.md", &skill), ("commands/b.md", &skill)]).built();
    let manifest = "generated/codex/demo/.codex-plugin/plugin.json";
    assert_eq!(repo.json(manifest)["skills"], json!(["./skills"]));
    repo.write("source-plugin/skills/shared/notes.md", "Notes.");
    assert_eq!(repo.built().json(manifest)["skills"], json!(["./skills/a", "./skills/b"]));
}
