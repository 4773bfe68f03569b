//! What is listed also works, in a session with a scripted model.

use serde_json::json;

use super::{install, new_user, sealed};
use crate::rig::{Claude, Codex, Driver, Machine, Opencode, Script, Step};
use crate::support::Repo;

const SERVER_ANSWER: &str = "server says good day, it's $(text)";

fn probe_on(host: &str) -> (Repo, Machine) {
    let repo = Repo::probe().built();
    let machine = new_user(&repo);
    install(&repo, &machine, host);
    (repo, machine)
}

fn script(prompt: &str, skill: Option<Step>, server: &str) -> Script {
    let call = Step::Mcp { server: server.into(), tool: "echo".into(), input: json!({}) };
    Script {
        prompt: prompt.into(),
        main: skill.into_iter().chain([call, Step::Spawn { agent: "probe:scout".into() }]).collect(),
        ..Script::default()
    }
}

fn between<'a>(text: &'a str, open: &str, close: &str) -> &'a str {
    text.rsplit_once(open).unwrap_or_else(|| panic!("no {open} in {text}")).1.split_once(close).unwrap().0
}

fn assert_runs(machine: &Machine, script: impl AsRef<std::ffi::OsStr>) {
    assert_eq!(machine.output(&mut machine.command(script)).unwrap(), "hello from the bundled script\n");
}

#[test]
#[ignore = "real hosts"]
fn claude_starts_the_server_and_resolves_the_script() {
    sealed(|| {
        let (_repo, machine) = probe_on("claude");
        let skill = Step::Tool { name: "Skill", input: json!({"skill": "probe:hello"}) };
        let session = Claude.session(&machine, &script("go", Some(skill), "plugin:probe:tiny")).unwrap();
        assert_eq!(Claude.loaded(&machine, &session).unwrap().warnings, [""; 0]);
        assert!(session.told().contains(SERVER_ANSWER), "{}", session.output);
        assert!(session.subagent_told().contains("THE-SCOUT"));
        assert_runs(&machine, between(&session.told(), "SCRIPT[", "]"));
    });
}

#[test]
#[ignore = "real hosts"]
fn codex_starts_the_server_and_resolves_the_script() {
    sealed(|| {
        let (_repo, machine) = probe_on("codex");
        let session = Codex.session(&machine, &script("$probe:hello", None, "probe-tiny")).unwrap();
        let told = session.told();
        assert!(told.contains(SERVER_ANSWER), "{}", session.output);
        assert!(session.subagent_told().contains("THE-SCOUT"), "{}", session.output);
        assert!(told.contains("probe:git-move") && !told.contains("probe:manual"));
        let skill_file = std::path::Path::new(between(&told, "<path>", "</path>"));
        assert_runs(&machine, skill_file.with_file_name(between(&told, "SCRIPT[", "]")));
    });
}

#[test]
#[ignore = "real hosts"]
fn opencode_starts_the_server_resolves_the_script_and_fills_arguments() {
    sealed(|| {
        let (_repo, machine) = probe_on("opencode");
        let skill = Step::Tool { name: "skill", input: json!({"name": "probe:hello"}) };
        let session =
            Opencode.session(&machine, &script("/probe:git-move one two three", Some(skill), "probe-tiny")).unwrap();
        let told = session.told();
        assert!(told.contains(SERVER_ANSWER), "{}", session.output);
        assert_runs(&machine, between(&told, "SCRIPT[", "]"));
        assert_eq!(between(&told, "MOVE[", "]"), "from one to two; it costs $100 and may show #REF!`touch ran`");
        assert!(!machine.project.join("ran").exists() && !told.contains("ONLY-FOR-PEOPLE"));
        let offered = session.subagent[0]["tools"]
            .as_array()
            .unwrap()
            .iter()
            .map(|tool| tool["function"]["name"].as_str().unwrap());
        assert_eq!(offered.collect::<Vec<_>>(), ["grep", "read"]);
    });
}

#[test]
#[ignore = "real hosts"]
fn on_opencode_an_agents_tool_list_never_widens_the_users_rules() {
    sealed(|| {
        let (repo, machine) = probe_on("opencode");
        repo.write("source-plugin/agents/a.md", crate::support::component("tools: Bash(npm:*), Bash(git push)", "A."));
        install(&repo, &machine, "opencode");
        for (users, agents) in [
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
            repo.write("../home/.config/opencode/opencode.json", json!({"permission": {"bash": users}}).to_string());
            let config = machine.json(machine.command("opencode").args(["debug", "config"])).unwrap();
            let rules = &config["agent"]["probe:a"]["permission"]["bash"];
            assert!(agents.as_object().unwrap().iter().all(|(pattern, action)| rules[pattern] == *action), "{rules}");
        }
    });
}

#[test]
#[ignore = "real hosts"]
fn opencode_keeps_the_users_own_config_in_force() {
    sealed(|| {
        let (repo, machine) = probe_on("opencode");
        repo.write("source-plugin/agents/git.md", crate::support::component("tools: Bash(git:*), mcp__hub", "A."));
        install(&repo, &machine, "opencode");
        let own = json!({
            "permission": {"grep": "deny", "*delete*": "deny", "bash": {"*": "deny", "npm *": "ask", "git log *": "allow"}, "read": {"*.pem": "ask"}}, "instructions": ["MINE.md"],
            "mcp": {"mine": {"type": "local", "command": ["true"]}, "probe-tiny": {"enabled": false}},
            "agent": {"probe:scout": {"model": "my/model"}},
        });
        repo.write("../home/.config/opencode/opencode.json", own.to_string());
        let config = machine.json(machine.command("opencode").args(["debug", "config"])).unwrap();
        let git = &config["agent"]["probe:git"]["permission"];
        assert_eq!(git["bash"].to_string(), r#"{"*":"deny","git":"deny","git *":"deny","git log *":"allow"}"#);
        assert!(git.to_string().contains(r#""hub_*":"allow","*delete*":"deny""#), "{git}");
        let scout = &config["agent"]["probe:scout"];
        assert_eq!([&scout["model"], &scout["color"], &scout["permission"]["grep"]], ["my/model", "#db2777", "deny"]);
        assert_eq!([&scout["permission"]["read"]["*.pem"], &scout["permission"]["read"]["*.env"]], ["ask", "ask"]);
        assert_eq!(
            (&config["mcp"]["probe-tiny"]["enabled"], &config["mcp"]["mine"]),
            (&json!(false), &own["mcp"]["mine"])
        );
        assert_eq!((&config["instructions"], &config["permission"]["grep"]), (&own["instructions"], &json!("deny")));
    });
}
