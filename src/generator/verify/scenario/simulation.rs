//! Fires an event at a plugin's hooks as a host would: picks the hooks from the generated wiring, runs them, and has
//! the host's stand-in read their replies.

use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::Result;
use serde_json::Value;

use super::file::{Event, Verdict};
use super::stand_in::{HookCommand, Launch, Payload, StandIn, Wiring, null_fault, stand_in};
use crate::base::words::gist;
use crate::generator::rig::{Machine, ProgramOutput};
use crate::generator::tree::stdin_file;
use crate::protocol::event::Phase;
use crate::protocol::matcher::Matcher;
use crate::protocol::{Host, PLUGIN_ROOT};

/// For a hook that states no timeout.
const DEFAULT_TIMEOUT_SECONDS: f64 = 600.0;

/// How `fnd-hook` and the wiring say that a hook gave no answer. That must not count as a pass.
const DID_NOT_RUN: [&str; 6] = [
    "fnd-hook skipped",
    "fnd-hook could not run",
    "it could not be started",
    "it was stopped after",
    "failed: exit status 126",
    "failed: exit status 127",
];

/// A scenario that expects these words expects a crash.
pub(super) const CRASH: &str = "exit status";

/// What the host would make of its hooks' replies.
#[derive(Default)]
pub(crate) struct Heard {
    pub(crate) handlers: usize,
    pub(crate) verdict: Verdict,
    /// Every text for the model or the person.
    pub(crate) text: Vec<String>,
    /// What the host would report as a failed hook, or discard.
    pub(crate) faults: Vec<String>,
    /// Whether a hook ended with a status that is neither 0 nor 2. Hosts go on as if it had passed.
    pub(crate) has_crashed: bool,
}

/// A host that has loaded one plugin.
pub(super) struct SimulatedHost {
    pub(super) host: Host,
    /// The plugin's folder.
    pub(super) root: PathBuf,
    stand_in: &'static dyn StandIn,
    wiring: Wiring,
}

impl SimulatedHost {
    pub(super) fn load(host: Host, root: &Path) -> Result<Self> {
        let stand_in = stand_in(host);
        Ok(Self { host, root: root.to_owned(), stand_in, wiring: stand_in.read_wiring(root)? })
    }

    /// The prose that reaches the model from files in this phase, with no hook.
    pub(super) fn always_read(&self, phase: Phase) -> &[String] {
        match phase {
            Phase::SessionStart => &self.wiring.session_prose,
            Phase::SubagentStart => &self.wiring.subagent_prose,
            _ => &[],
        }
    }

    /// `None` if the host has no such event.
    pub(super) fn fire(&self, event: &Event, project: &Path, env: &[(String, PathBuf)]) -> Result<Option<Heard>> {
        let Some(payload) = self.stand_in.compose(event, project) else { return Ok(None) };
        let mut machine = Machine { env: Vec::new(), project: project.to_owned(), timeout: Duration::ZERO };
        for (name, value) in env {
            machine.set_variable(name, value);
        }
        for (name, value) in self.stand_in.variables(&self.root, project) {
            machine.set_variable(name, value);
        }
        let mut heard = Heard::default();
        for hook in self.wiring.hooks.iter().filter(|hook| is_for(hook, &payload)) {
            let seconds = hook.timeout_seconds.unwrap_or(DEFAULT_TIMEOUT_SECONDS);
            machine.timeout = Duration::try_from_secs_f64(seconds).unwrap_or(Duration::MAX);
            let words = self.command_line(hook, project);
            let stdin = stdin_file(payload.body.to_string().as_bytes())?;
            heard.handlers += 1;
            match machine.run(machine.command(&words[0]).args(&words[1..]).stdin(stdin)) {
                Ok(ran) => self.hear(&mut heard, &ran, event.phase()),
                Err(error) => heard.faults.push(format!("{error:#}")),
            }
        }
        Ok(Some(heard))
    }

    fn command_line(&self, hook: &HookCommand, project: &Path) -> Vec<String> {
        match &hook.launch {
            Launch::Shell(command) => vec!["/bin/sh".to_owned(), "-c".to_owned(), command.clone()],
            Launch::Program(words) => words
                .iter()
                .map(|word| word.replace(PLUGIN_ROOT, &self.root.to_string_lossy()))
                .map(|word| word.replace("${CLAUDE_PROJECT_DIR}", &project.to_string_lossy()))
                .collect(),
        }
    }

    /// Adds one hook's answer to what was heard.
    fn hear(&self, heard: &mut Heard, ran: &ProgramOutput, phase: Phase) {
        let reply = serde_json::from_str::<Value>(&ran.stdout).ok().filter(Value::is_object).unwrap_or_default();
        let reading = self.stand_in.read_reply(phase, &reply);
        if matches!(ran.status, Some(126 | 127)) || DID_NOT_RUN.iter().any(|sign| ran.stdout.contains(sign)) {
            heard.faults.push("a hook could not run".to_owned());
        } else if let Some(fault) = null_fault(&reply).or(reading.fault) {
            heard.faults.push(fault.to_owned());
        }
        let refuses = reading.refuses || ran.status == Some(2) && self.stand_in.blocks_on_status_2();
        if refuses && self.stand_in.can_block(phase) {
            heard.verdict = Verdict::Deny;
        } else if reading.asks {
            heard.verdict = heard.verdict.max(Verdict::Ask);
        }
        heard.text.extend(reading.texts);
        if reply.is_null() && matches!(phase, Phase::SessionStart | Phase::Prompt) {
            heard.text.push(ran.stdout.clone());
        }
        let crash = ran.status.filter(|status| ![0, 2].contains(status) && !reading.refuses);
        let relayed = [format!("A {} hook of ", phase.claude_name()), format!("failed: {CRASH}")];
        heard.has_crashed |= crash.is_some() || relayed.iter().all(|words| ran.stdout.contains(words));
        heard.text.extend(crash.map(|status| format!("{CRASH} {status}. {}", gist(&ran.stderr))));
        if ran.status != Some(0) {
            heard.text.push(ran.stderr.clone());
        }
    }
}

/// Whether the host would run `hook` for this payload.
fn is_for(hook: &HookCommand, payload: &Payload) -> bool {
    if hook.event != payload.event {
        return false;
    }
    let matches_subject = payload.subject.is_empty()
        || Matcher::parse(&hook.matcher).is_ok_and(|matcher| matcher.matches(&payload.subject));
    matches_subject && hook.condition.as_ref().is_none_or(|rule| meets_condition(rule, &payload.body))
}

/// Claude Code's `if`, for the simple rules that it is used with.
fn meets_condition(rule: &str, payload: &Value) -> bool {
    let input = &payload["tool_input"];
    let subject = input["command"].as_str().or(input["file_path"].as_str()).unwrap_or("");
    let parts = || {
        subject
            .split(['&', '|', ';', '\n'])
            .map(str::trim)
            .chain(subject.match_indices('/').map(|(at, _)| &subject[at + 1..]))
    };
    let matches = |pattern: &String| parts().any(|part| crate::base::wildcard::wildcard(pattern, part));
    crate::protocol::tools::ToolRule::parse_list(rule)
        .iter()
        .any(|rule| (payload["tool_name"] == rule.tool || rule.tool == "Edit") && rule.patterns().iter().any(matches))
}
