//! The hook runtime, through the generated wiring.

mod authors;
mod built_in;
mod checkpoints;
pub(crate) mod economy;
mod faults;
mod guard_rules;
mod guards;
mod installed;
mod module;
pub(crate) mod powershell;
mod rails;
mod scenarios;
pub(crate) mod shell_slim;
mod shells;
pub(crate) mod shop;
mod spellings;
mod switches;
mod wiring;

use std::io::Write;
use std::process::{Command, Stdio};

use serde_json::{Value, json};

pub(crate) use self::guard_rules::trust_in_terminal;
use crate::support::{FND_HOOK, Repo, checkout};

const GUARDS: &str = "[plugins.demo.hooks]\ngit-guard = {}\nattribution-guard = {}";

struct Answer {
    status: Option<i32>,
    /// Null for an empty reply, and a string for the plain text of a refusal by status.
    json: Value,
}

impl Answer {
    fn denies(&self) -> bool {
        let refuses_by_status = self.status == Some(2) && self.json.is_string();
        refuses_by_status
            || self.json["hookSpecificOutput"]["permissionDecision"] == "deny"
            || self.json["permission"] == "deny"
    }

    fn context(&self) -> &str {
        self.json["hookSpecificOutput"]["additionalContext"]
            .as_str()
            .or(self.json["additional_context"].as_str())
            .unwrap_or("")
    }
}

impl Repo {
    fn wiring(&self, host: &str) -> Value {
        let file = if host == "claude" { "hooks.json".to_owned() } else { format!("hooks-{host}.json") };
        self.json(&format!("generated/{host}/demo/hooks/{file}"))["hooks"].take()
    }

    /// A handler of the wiring, ready to run as its host would run it.
    fn handler(&self, host: &str, event: &str, index: usize) -> Command {
        let group = &self.wiring(host)[event][index];
        let mut shell = Command::new("/bin/sh");
        shell.arg("-c").arg(group["command"].as_str().or(group["hooks"][0]["command"].as_str()).unwrap());
        shell.env_clear().env("PATH", "/usr/bin:/bin").env("HOME", self.path("../home")).env("FND_HOOK_BIN", FND_HOOK);
        shell.envs(
            ["CLAUDE_PLUGIN_ROOT", "PLUGIN_ROOT", "CURSOR_PLUGIN_ROOT"]
                .map(|name| (name, self.path(&format!("generated/{host}/demo")))),
        );
        shell.current_dir(&self.root);
        shell
    }

    /// A captured payload, moved to this project, with some members replaced.
    fn payload(&self, name: &str, changes: Value) -> String {
        let text = std::fs::read_to_string(checkout().join(format!("tests/fixtures/payloads/{name}.json"))).unwrap();
        let mut payload: Value =
            serde_json::from_str(&text.replace("/home/dev/project", self.root.to_str().unwrap())).unwrap();
        changes.as_object().into_iter().flatten().for_each(|(key, value)| payload[key] = value.clone());
        payload.to_string()
    }

    fn shell_call(&self, host: &str, command: &str) -> (Command, String) {
        let (event, name) = match host {
            "claude" => ("PreToolUse", "claude/PreToolUse.bash"),
            "codex" => ("PreToolUse", "codex/pre-tool-use.bash"),
            _ => ("preToolUse", "cursor/preToolUse.shell.input"),
        };
        (self.handler(host, event, 0), self.payload(name, json!({"tool_input": {"command": command}})))
    }

    /// Runs the scenarios in `text`, and returns the runs that did not pass.
    fn failures(&self, text: &str, flags: &str) -> Vec<String> {
        self.write("source-plugin/all.scenario.toml", text);
        let report = self.report(format!("test {flags}").trim());
        let results = report["rows"].as_array().unwrap_or_else(|| panic!("{report:#}"));
        assert!(results.iter().any(|run| run["state"] != "skip"));
        results
            .iter()
            .filter(|run| run["state"] == "fail")
            .map(|run| format!("{} {} {}", run["host"], run["name"], run["detail"]))
            .collect()
    }
}

fn answer(handler: &mut Command, payload: impl AsRef<[u8]>) -> Answer {
    let mut child = handler.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
    // A broken program does not read its input.
    child.stdin.take().unwrap().write_all(payload.as_ref()).ok();
    let output = child.wait_with_output().unwrap();
    let json = match serde_json::from_slice(&output.stdout) {
        _ if output.stdout.is_empty() => Value::Null,
        Err(_) if output.status.code() == Some(2) => String::from_utf8(output.stdout).unwrap().into(),
        parsed => parsed.unwrap(),
    };
    Answer { status: output.status.code(), json }
}
