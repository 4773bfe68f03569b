//! Plays a turn in Codex, with the sandbox and the approvals that a trusted project has by default.
//!
//! `codex exec` never asks for approval, so this is a client of `codex app-server`, as Codex's own terminal is.

use std::io::{BufRead, BufReader, Write};
use std::process::Stdio;

use serde_json::{Value, json};

use super::Seen;
use super::script::{Action, Turn, Why};
use super::shop::Shop;
use crate::rig::codex::{RESPONSES_API, trust_hooks, with_waits_for_subagents};
use crate::rig::json::{all_text, items};
use crate::rig::scripted_model::{ModelApi, serve};
use crate::rig::{ProcessGroup, ProgramOutput, Script, Step};
use crate::user::in_home;

/// The agents of a turn share one list of steps, in which this ends each one's share.
const AGENT_IS_DONE: &str = "done";

/// Shows that the sandbox is really on, and that an error which it causes names the setting.
pub(super) fn assert_sandbox_holds(shop: &Shop) {
    let trust = format!("\n[projects.{}]\ntrust_level = \"trusted\"\n", json!(shop.user.machine.project));
    shop.user.append(&in_home(".codex/config.toml"), &trust);
    trust_hooks(&shop.user.machine).unwrap();

    let set_store = format!("sh \"{}/libexec/fnd-tools\" qa-stores set shop", shop.plugin_root);
    let actions = ["git switch -c other".to_owned(), set_store].map(|command| Action::Run { command, why: Why::Local });
    let failures = play(shop, &Turn { skill: "qa-preflight", actions: actions.into() }).failures;
    assert_eq!(failures.len(), 2, "{failures:#?}");
    let names_the_remedy = |text: &String| text.contains(".config/fnd") && text.contains("writable_roots");
    assert!(failures.iter().any(names_the_remedy), "{failures:#?}");
}

pub(super) fn play(shop: &Shop, turn: &Turn) -> Seen {
    let mut script = Script::new(&format!("$fnd:{} TEA-7", turn.skill), Vec::new());
    for action in &turn.actions {
        script.main.push(step(shop, action));
        if let Action::Agent { actions, .. } = action {
            script.subagent.extend(actions.iter().map(|action| step(shop, action)));
            script.subagent.push(Step::Tool { name: AGENT_IS_DONE, input: Value::Null });
        }
    }
    let script = with_waits_for_subagents(&script);
    let mut seen = Seen::default();
    let session = serve(&ModelApi { reply, ..RESPONSES_API }, &script, |address| {
        seen = converse(shop, address, &script.prompt);
        Ok(ProgramOutput { status: Some(0), stdout: String::new(), stderr: String::new() })
    });
    let session = session.unwrap();
    assert_eq!((session.main.len(), session.subagent.len()), (script.main.len() + 1, script.subagent.len()));

    let inputs = session.main.iter().chain(&session.subagent).flat_map(|request| items(&request["input"]));
    let outputs = inputs.filter_map(|item| item.get("output")).map(all_text);
    seen.failures = outputs.filter(|output| is_failure(output)).collect();
    seen.failures.sort();
    seen.failures.dedup();
    seen
}

/// A command, a patch, an MCP call and a call about an agent each have a way of their own to say that they went well.
fn is_failure(output: &str) -> bool {
    let successes = ["Process exited with code 0", "Success. Updated", "Wall time:", "task_name", "timed_out"];
    let is_failed_command = output.contains("Chunk ID:") && !output.contains(successes[0]);
    is_failed_command || !successes.iter().any(|sign| output.contains(sign))
}

/// Runs one turn to its end, and approves whatever Codex asks about.
fn converse(shop: &Shop, model_address: &str, prompt: &str) -> Seen {
    let base_url = format!("model_providers.scripted.base_url=\"{model_address}/v1\"");
    let mut command = shop.user.machine.command("timeout");
    command.args(["180", "codex", "app-server", "-c", &base_url, "--enable", "multi_agent_v2"]);
    let leader = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
    let mut server = ProcessGroup { leader };
    let mut input = server.leader.stdin.take().unwrap();
    let mut send = |message: Value| writeln!(input, "{message}").unwrap();
    send(json!({"id": "hello", "method": "initialize", "params": {"clientInfo": {"name": "test", "version": "0"}}}));

    let mut seen = Seen::default();
    let mut thread = Value::Null;
    for line in BufReader::new(server.leader.stdout.take().unwrap()).lines() {
        let message: Value = serde_json::from_str(&line.unwrap()).unwrap();
        assert!(message.get("error").is_none(), "{message}");
        let is_request = message.get("id").is_some() && message.get("method").is_some();
        if is_request {
            seen.approvals.push(format!("{} {}", message["method"], message["params"]["command"]));
            send(json!({"id": message["id"], "result": {"decision": "accept", "action": "accept"}}));
        } else if message["id"] == "hello" {
            send(json!({"method": "initialized"}));
            send(json!({"id": "thread", "method": "thread/start", "params": {"cwd": shop.user.machine.project}}));
        } else if message["id"] == "thread" {
            thread = message["result"]["thread"]["id"].clone();
            let turn = json!({"threadId": thread, "input": [{"type": "text", "text": prompt}]});
            send(json!({"id": "turn", "method": "turn/start", "params": turn}));
        } else if message["method"] == "turn/completed" && message["params"]["threadId"] == thread {
            return seen;
        }
    }
    panic!("Codex ended before its turn did");
}

fn reply(step: Option<&Step>, number: usize) -> String {
    (RESPONSES_API.reply)(step.filter(|step| !matches!(step, Step::Tool { name: AGENT_IS_DONE, .. })), number)
}

fn step(shop: &Shop, action: &Action) -> Step {
    match action.clone() {
        Action::Run { command, why } => {
            let mut input = json!({"cmd": command, "login": false, "yield_time_ms": 30_000});
            if why != Why::Local {
                input["sandbox_permissions"] = "require_escalated".into();
                input["justification"] = "The skill says so".into();
            }
            Step::Tool { name: "exec_command", input }
        }
        Action::Read(path) => Step::Shell(format!("cat '{path}'")),
        Action::Save { path, text } | Action::Edit { path, text } => Step::Write { path, content: text },
        Action::Mcp { server, tool, input } => Step::Mcp { server: format!("fnd-{server}"), tool: tool.into(), input },
        Action::LoadSkill(name) => Step::Shell(format!("cat '{}/skills/{name}/SKILL.md'", shop.plugin_root)),
        Action::Agent { name, .. } => Step::Spawn { agent: format!("fnd:{name}") },
    }
}
