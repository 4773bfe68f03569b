//! Plays a turn in Claude Code with no allowed tool. A hook of the user's logs each request for approval, and says yes.

use serde_json::{Value, json};

use super::Seen;
use super::script::{Action, Turn};
use super::shop::Shop;
use crate::rig::claude::MESSAGES_API;
use crate::rig::json::{all_text, items, lines};
use crate::rig::scripted_model::{ModelApi, serve};
use crate::rig::{Script, Step};
use crate::user::in_home;

/// The agents of a turn share one list of steps, in which this ends each one's share.
const AGENT_IS_DONE: &str = "done";
const APPROVE: &str = r#"cat >>"$HOME/approvals"; echo >>"$HOME/approvals"
echo '{"hookSpecificOutput": {"hookEventName": "PermissionRequest", "decision": {"behavior": "allow"}}}'"#;

pub(super) fn play(shop: &Shop, turn: &Turn) -> Seen {
    let mut script = Script::new(&format!("/fnd:{} TEA-7", turn.skill), Vec::new());
    for action in &turn.actions {
        script.main.push(step(action));
        if let Action::Agent { actions, .. } = action {
            script.subagent.extend(actions.iter().map(step));
            script.subagent.push(Step::Tool { name: AGENT_IS_DONE, input: Value::Null });
        }
    }
    shop.user.repo.write(&in_home("approvals"), "");
    let settings = json!({"hooks": {"PermissionRequest": [{"hooks": [{"type": "command", "command": APPROVE}]}]}});
    let machine = &shop.user.machine;
    let session = serve(&ModelApi { reply, ..MESSAGES_API }, &script, |address| {
        let mut claude = machine.command("claude");
        claude.args(["-p", &script.prompt, "--permission-mode", "manual", "--settings", &settings.to_string()]);
        machine.run(claude.env("ANTHROPIC_BASE_URL", address).env("ANTHROPIC_API_KEY", "scripted-model"))
    });
    let session = session.unwrap();
    assert_eq!((session.main.len(), session.subagent.len()), (script.main.len() + 1, script.subagent.len()));

    let log = shop.read_home("approvals");
    let approvals =
        lines(&log).map(|request| all_text(&json!([request["tool_name"], request["tool_input"]]))).collect();
    let messages = session.main.iter().chain(&session.subagent).flat_map(|request| items(&request["messages"]));
    let results = messages.flat_map(|message| items(&message["content"]));
    let mut failures: Vec<_> = results.filter(|result| result["is_error"] == true).map(all_text).collect();
    failures.sort();
    failures.dedup();
    Seen { approvals, failures }
}

fn reply(step: Option<&Step>, number: usize) -> String {
    (MESSAGES_API.reply)(step.filter(|step| !matches!(step, Step::Tool { name: AGENT_IS_DONE, .. })), number)
}

fn step(action: &Action) -> Step {
    match action.clone() {
        Action::Run { command, .. } => Step::Shell(command),
        Action::Read(path) => Step::Tool { name: "Read", input: json!({"file_path": path}) },
        Action::Save { path, text } | Action::Edit { path, text } => Step::Write { path, content: text },
        Action::Mcp { server, tool, input } => {
            Step::Mcp { server: format!("plugin:fnd:{server}"), tool: tool.into(), input }
        }
        Action::LoadSkill(name) => Step::Tool { name: "Skill", input: json!({"skill": format!("fnd:{name}")}) },
        Action::Agent { name, .. } => Step::Spawn { agent: format!("fnd:{name}") },
    }
}
