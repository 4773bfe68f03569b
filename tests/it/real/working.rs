//! What is listed also works, in a session with a scripted model.

use std::ffi::OsStr;
use std::path::Path;

use serde_json::{Value, json};

use super::sealed;
use crate::rig::{Claude, Codex, Driver, OPENCODE, Step};
use crate::support::{Repo, component};
use crate::user::{User, in_home};

const SERVER_ANSWER: &str = "server says good day, it's $(text)";

fn with_probe_in(host: &str) -> User {
    User::with_install(Repo::probe().built(), host)
}

/// Calls the probe's server, by the host's name for it.
fn call_server(server: &str) -> Step {
    Step::Mcp { server: server.into(), tool: "echo".into(), input: json!({}) }
}

fn spawn_scout() -> Step {
    Step::Spawn { agent: "probe:scout".into() }
}

/// What stands between the last `open` and the `close` after it.
fn between<'a>(text: &'a str, open: &str, close: &str) -> &'a str {
    let (_, after_open) = text.rsplit_once(open).unwrap_or_else(|| panic!("no {open} in {text}"));
    let (inside, _) = after_open.split_once(close).unwrap();
    inside
}

fn assert_is_bundled_script(user: &User, path: impl AsRef<OsStr>) {
    let stdout = user.machine.output(&mut user.machine.command(path)).unwrap();
    assert_eq!(stdout, "hello from the bundled script\n");
}

/// Gives the user this config, and returns what OpenCode makes of it together with the plugin.
fn opencode_config_with(user: &User, own_config: &Value) -> Value {
    user.repo.write(&in_home(".config/opencode/opencode.json"), own_config.to_string());
    user.machine.json(user.machine.command("opencode").args(["debug", "config"])).unwrap()
}

#[test]
#[ignore = "real hosts"]
fn claude_starts_the_server_and_resolves_the_script() {
    sealed(|| {
        let user = with_probe_in("claude");
        let skill = Step::Tool { name: "Skill", input: json!({"skill": "probe:hello"}) };
        let session = user.session(&Claude, "go", vec![skill, call_server("plugin:probe:tiny"), spawn_scout()]);
        assert_eq!(Claude.session_inventory(&user.machine, &session).unwrap().warnings, [""; 0]);
        assert!(session.main_text().contains(SERVER_ANSWER), "{}", session.output);
        assert!(session.subagent_text().contains("THE-SCOUT"));
        assert_is_bundled_script(&user, between(&session.main_text(), "SCRIPT[", "]"));
    });
}

#[test]
#[ignore = "real hosts"]
fn codex_starts_the_server_and_resolves_the_script() {
    sealed(|| {
        let user = with_probe_in("codex");
        let session = user.session(&Codex, "$probe:hello", vec![call_server("probe-tiny"), spawn_scout()]);
        let text = session.main_text();
        assert!(text.contains(SERVER_ANSWER), "{}", session.output);
        assert!(session.subagent_text().contains("THE-SCOUT"), "{}", session.output);
        assert!(text.contains("probe:git-move") && !text.contains("probe:manual"));
        let skill_file = Path::new(between(&text, "<path>", "</path>"));
        assert_is_bundled_script(&user, skill_file.with_file_name(between(&text, "SCRIPT[", "]")));
    });
}

#[test]
#[ignore = "real hosts"]
fn opencode_starts_the_server_resolves_the_script_and_fills_arguments() {
    sealed(|| {
        let user = with_probe_in("opencode");
        let skill = Step::Tool { name: "skill", input: json!({"name": "probe:hello"}) };
        let steps = vec![skill, call_server("probe-tiny"), spawn_scout()];
        let session = user.session(&OPENCODE, "/probe:git-move one two three", steps);
        let text = session.main_text();
        assert!(text.contains(SERVER_ANSWER), "{}", session.output);
        assert_is_bundled_script(&user, between(&text, "SCRIPT[", "]"));
        assert_eq!(between(&text, "MOVE[", "]"), "from one to two; it costs $100 and may show #REF!`touch ran`");
        assert!(!user.project_has("ran") && !text.contains("ONLY-FOR-PEOPLE"));
        let tools = session.subagent[0]["tools"].as_array().unwrap();
        let offered: Vec<_> = tools.iter().map(|tool| &tool["function"]["name"]).collect();
        assert_eq!(offered, ["grep", "read"]);
    });
}

#[test]
#[ignore = "real hosts"]
fn on_opencode_an_agents_tool_list_never_widens_the_users_rules() {
    sealed(|| {
        let user = with_probe_in("opencode");
        user.repo.write("source-plugin/agents/a.md", component("tools: Bash(npm:*), Bash(git push)", "A."));
        user.install("opencode");
        for (users_rules, expected) in [
            (
                json!({"npm publish *": "allow", "*": "ask"}),
                json!({"git push": "ask", "npm *": "ask", "npm publish *": null}),
            ),
            (json!({"*": "ask", "npm ?": "allow", "npm * *": "allow"}), json!({"npm *": "ask"})),
            (json!({"git push *": "deny"}), json!({"git push": "deny", "npm *": "allow"})),
            (
                json!({"*": "deny", "npm run *": "allow", "* --force": "ask"}),
                json!({"npm run *": "ask", "npm *": "deny"}),
            ),
        ] {
            let config = opencode_config_with(&user, &json!({"permission": {"bash": users_rules}}));
            let agents_rules = &config["agent"]["probe:a"]["permission"]["bash"];
            for (pattern, action) in expected.as_object().unwrap() {
                assert_eq!(agents_rules[pattern], *action, "{pattern} in {agents_rules}");
            }
        }
    });
}

#[test]
#[ignore = "real hosts"]
fn opencode_keeps_the_users_own_config_in_force() {
    sealed(|| {
        let user = with_probe_in("opencode");
        user.repo.write("source-plugin/agents/git.md", component("tools: Bash(git:*), mcp__hub", "A."));
        user.install("opencode");
        let own = json!({
            "permission": {
                "grep": "deny",
                "*delete*": "deny",
                "bash": {"*": "deny", "npm *": "ask", "git log *": "allow"},
                "read": {"*.pem": "ask"},
            },
            "instructions": ["MINE.md"],
            "mcp": {"mine": {"type": "local", "command": ["true"]}, "probe-tiny": {"enabled": false}},
            "agent": {"probe:scout": {"model": "my/model"}},
        });
        let config = opencode_config_with(&user, &own);

        let git = &config["agent"]["probe:git"]["permission"];
        assert_eq!(git["bash"].to_string(), r#"{"*":"deny","git":"deny","git *":"deny","git log *":"allow"}"#);
        assert!(git.to_string().contains(r#""hub_*":"allow","*delete*":"deny""#), "{git}");

        let scout = &config["agent"]["probe:scout"];
        assert_eq!(scout["model"], "my/model");
        assert_eq!(scout["color"], "#db2777");
        assert_eq!(scout["permission"]["grep"], "deny");
        assert_eq!(scout["permission"]["read"]["*.pem"], "ask");
        assert_eq!(scout["permission"]["read"]["*.env"], "ask");

        assert_eq!(config["mcp"]["probe-tiny"]["enabled"], false);
        assert_eq!(config["mcp"]["mine"], own["mcp"]["mine"]);
        assert_eq!(config["instructions"], own["instructions"]);
        assert_eq!(config["permission"]["grep"], "deny");
    });
}
