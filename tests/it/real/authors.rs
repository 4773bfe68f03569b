//! An author's hooks around a slash command and a continued turn.

use std::io::{BufRead, BufReader};
use std::process::Stdio;
use std::time::Duration;

use serde_json::{Value, json};

use super::sealed;
use crate::rig::chat_completions::{self, completion};
use crate::rig::scripted_model::{self, ModelApi, chat_requester};
use crate::rig::{Codex, Driver, KILO, OPENCODE, Pi, Qwen, Script};
use crate::support::{Repo, component};
use crate::user::{User, in_home};

fn plugin_with_hook(event: &str, command: &str) -> Repo {
    let hooks = json!({"hooks": {event: [{"hooks": [{"type": "command", "command": command}]}]}});
    let deploy = component("", "Ship to $ARGUMENTS.");
    Repo::plugin(&[("hooks/hooks.json", &hooks.to_string()), ("commands/deploy.md", &deploy)])
}

#[test]
#[ignore = "real hosts"]
fn a_prompt_hook_sees_a_command_as_claude_code_spells_it() {
    let hosts: [(&dyn Driver, &str); 5] = [
        (&Codex, "$demo:deploy prod"),
        (&OPENCODE, "/demo:deploy prod"),
        (&KILO, "/demo:deploy prod"),
        (&Qwen, "/demo:deploy prod"),
        (&Pi, "/skill:demo-deploy prod"),
    ];
    sealed(|| {
        for (driver, typed) in hosts {
            let user = User::with_install(plugin_with_hook("UserPromptSubmit", "cat > seen.json"), driver.program());
            assert!(user.session(driver, typed, Vec::new()).main_text().contains("Ship to"));
            assert_eq!(user.repo.json(&in_home("project/seen.json"))["prompt"], "/demo:deploy prod", "{typed}");
        }
    });
}

/// Two models, of which the agent is set to the first. The variant `high` shows in a request as `reasoning_effort`.
fn config_with_two_models(address: &str) -> Value {
    let provider = json!({
        "npm": "@ai-sdk/openai-compatible",
        "options": {"baseURL": format!("{address}/v1"), "apiKey": "scripted-model"},
        "models": {"one": {}, "two": {"reasoning": true, "variants": {"high": {"reasoningEffort": "high"}}}},
    });
    json!({
        "model": "scripted/one",
        "provider": {"scripted": provider},
        "enabled_providers": ["scripted"],
        "agent": {"build": {"model": "scripted/one"}},
    })
}

/// `opencode run` exits before a hook can send the model back, so this one talks to `opencode serve`.
#[test]
#[ignore = "real hosts"]
fn a_turn_that_a_hook_continues_on_opencode_keeps_its_model_and_variant() {
    const API: ModelApi = ModelApi {
        route: chat_completions::ROUTE,
        requester: chat_requester,
        reply: |_step, number| completion(None, number),
    };
    const SERVER: &str = "http://127.0.0.1:4096";
    let block_once = "if [ -e stopped ]; then touch finished; else touch stopped; echo GO-ON >&2; exit 2; fi";
    sealed(|| {
        let user = User::with_install(plugin_with_hook("Stop", block_once), "opencode");
        let session = scripted_model::serve(&API, &Script::new("go", Vec::new()), |address| {
            let mut serve = user.machine.command("opencode");
            serve.args(["serve", "--port", "4096"]).stdout(Stdio::piped());
            let mut server =
                serve.env(OPENCODE.config_variable, config_with_two_models(address).to_string()).spawn()?;
            let mut lines = BufReader::new(server.stdout.take().unwrap()).lines();
            lines.find(|line| line.as_ref().is_ok_and(|line| line.contains(SERVER)));

            let mut run = user.machine.command("opencode");
            run.args([
                "run",
                "--attach",
                SERVER,
                "--title",
                "check",
                "--model",
                "scripted/two",
                "--variant",
                "high",
                "go",
            ]);
            let printed = user.machine.run(&mut run);
            for _ in 0..600 {
                if user.project_has("finished") {
                    break;
                }
                std::thread::sleep(Duration::from_millis(100));
            }
            server.kill()?;
            server.wait()?;
            printed
        });
        let session = session.unwrap();
        assert!(session.main_text().contains("GO-ON"), "{}", session.output);
        let choices: Vec<_> =
            session.main.iter().map(|request| [&request["model"], &request["reasoning_effort"]]).collect();
        assert_eq!(choices, [["two", "high"], ["two", "high"]]);
    });
}
