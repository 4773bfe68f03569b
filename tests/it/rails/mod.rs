//! The `fnd-rails` plugin as it is built, with its hooks and its verbs. What one event can show is in its scenarios.

mod board;
mod code_map;
mod journal;
mod notes;
mod outside_checks;
mod presence;
mod stored;

use std::io::Write;
use std::process::{Child, Command, Stdio};

use serde_json::{Value, json};

use crate::rig::json::{all_text, items};
use crate::support::{FND_HOOK, FND_TOOLS, Repo, checkout};
use crate::tools::transcript::{Transcript, run};

/// A repository with these files, committed on `main`.
pub(crate) fn repository(files: &[(&str, &str)]) -> Repo {
    let repo = Repo::empty();
    files.iter().for_each(|(path, text)| repo.write(path, text));
    repo.in_git()
}

impl Repo {
    pub(crate) fn tools(&self, arguments: &[&str]) -> Transcript {
        run(self.program(FND_TOOLS).args(arguments))
    }

    /// What a verb prints with `--json`. Spaces divide the arguments.
    #[track_caller]
    pub(crate) fn answer(&self, arguments: &str) -> Value {
        let output = self.program(FND_TOOLS).args(arguments.split(' ')).arg("--json").output().unwrap();
        serde_json::from_slice(&output.stdout).unwrap_or_else(|_| panic!("{output:?}"))
    }

    /// The files below the state folder whose paths hold `part`.
    fn state_files(&self, part: &str) -> Vec<String> {
        let paths = crate::support::snapshot(&self.path("../home/.local/state")).into_keys();
        paths.filter(|path| path.contains(part)).map(|path| format!("../home/.local/state/{path}")).collect()
    }
}

/// A session of Claude Code. Each event returns all that the hooks say, as text.
struct Session<'a> {
    repo: &'a Repo,
    id: &'a str,
    plugins: &'a [&'a str],
    variables: Vec<(&'a str, String)>,
}

impl<'a> Session<'a> {
    fn new(repo: &'a Repo, id: &'a str) -> Self {
        Self { repo, id, plugins: &["fnd-rails"], variables: Vec::new() }
    }

    fn started(repo: &'a Repo, id: &'a str) -> Self {
        let session = Self::new(repo, id);
        session.start();
        session
    }

    fn with(mut self, name: &'a str, value: impl ToString) -> Self {
        self.variables.push((name, value.to_string()));
        self
    }

    fn start(&self) -> String {
        self.send("SessionStart", json!({"source": "startup"}))
    }

    fn prompt(&self, text: &str) -> String {
        self.send("UserPromptSubmit", json!({"prompt": text}))
    }

    fn stop(&self) -> String {
        self.send("Stop", json!({"stop_hook_active": false, "last_assistant_message": "Done."}))
    }

    fn before(&self, tool: &str, input: Value) -> String {
        self.send("PreToolUse", json!({"tool_name": tool, "tool_input": input}))
    }

    fn after(&self, tool: &str, input: Value, response: Value) -> String {
        self.send("PostToolUse", json!({"tool_name": tool, "tool_input": input, "tool_response": response}))
    }

    /// The hooks only read the command.
    fn before_shell(&self, command: &str) -> String {
        self.before("Bash", json!({"command": command}))
    }

    fn ran(&self, command: &str, output: &str) -> String {
        self.after("Bash", json!({"command": command}), json!({"stdout": output, "stderr": ""}))
    }

    fn failed(&self, command: &str, output: &str) -> String {
        let error = format!("Exit code 1\n{output}");
        self.send(
            "PostToolUseFailure",
            json!({"tool_name": "Bash", "tool_input": {"command": command}, "error": error}),
        )
    }

    /// Writes a file, and returns what the hooks said before that.
    fn write(&self, path: &str, content: &str) -> String {
        let input = json!({"file_path": self.repo.path(path), "content": content});
        let said = self.before("Write", input.clone());
        self.repo.write(path, content);
        self.after("Write", input, json!({}));
        said
    }

    /// All handlers run side by side, as in the host.
    fn send(&self, event: &str, payload: Value) -> String {
        let handlers = self.plugins.iter().flat_map(|plugin| self.handlers(plugin, event));
        let running: Vec<_> = handlers.map(|handler| self.spawn(handler, event, &payload)).collect();
        running.into_iter().map(text_of).collect()
    }

    /// The plugin's own wiring for an event, without the handlers that are for MCP tools alone.
    fn handlers(&self, plugin: &str, event: &str) -> Vec<Command> {
        let root = checkout().join("generated/claude").join(plugin);
        let wiring: Value = serde_json::from_slice(&std::fs::read(root.join("hooks/hooks.json")).unwrap()).unwrap();
        let groups = items(&wiring["hooks"][event]).filter(|group| !group["matcher"].to_string().starts_with("\"^mcp"));
        let handlers = groups.map(|group| {
            let mut shell = self.repo.program("/bin/sh");
            shell.arg("-c").arg(group["hooks"][0]["command"].as_str().unwrap());
            shell.env("CLAUDE_PLUGIN_ROOT", &root).env("CLAUDE_PROJECT_DIR", &self.repo.root);
            shell.env("FND_HOOK_BIN", FND_HOOK).envs(self.variables.clone());
            shell
        });
        handlers.collect()
    }

    fn hook(&self, event: &str) -> Command {
        self.handlers("fnd-rails", event).remove(0)
    }

    fn spawn(&self, mut hook: Command, event: &str, members: &Value) -> Child {
        let mut payload = members.clone();
        payload["session_id"] = json!(self.id);
        payload["hook_event_name"] = json!(event);
        payload["cwd"] = json!(self.repo.root);
        payload["transcript_path"] = json!(self.repo.path(&format!("../home/{}.jsonl", self.id)));
        let mut child = hook.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
        child.stdin.take().unwrap().write_all(payload.to_string().as_bytes()).ok();
        child
    }

    /// Gives the session a transcript in which the model has used this many tokens.
    fn spend(&self, tokens: u64) {
        let usage = json!({"input_tokens": tokens, "output_tokens": 0});
        let line = json!({"type": "assistant", "message": {"model": "claude-opus-5-6", "usage": usage}});
        self.repo.write(&format!("../home/{}.jsonl", self.id), format!("{line}\n"));
    }
}

fn text_of(hook: Child) -> String {
    let output = hook.wait_with_output().unwrap();
    let reply = serde_json::from_slice(&output.stdout).unwrap_or_default();
    all_text(&reply) + &String::from_utf8_lossy(&output.stderr)
}

#[track_caller]
pub(crate) fn assert_has(text: &str, parts: &[&str]) {
    for part in parts {
        assert!(text.contains(part), "`{part}` is not in: {text}");
    }
}

#[track_caller]
pub(crate) fn assert_lacks(text: &str, part: &str) {
    assert!(!text.contains(part), "`{part}` is in: {text}");
}

/// Waits for what a hook has started in the background.
#[track_caller]
fn eventually(has_happened: impl Fn() -> bool) {
    for _ in 0..600 {
        if has_happened() {
            return;
        }
        std::thread::sleep(std::time::Duration::from_millis(50));
    }
    panic!("it never happened");
}
