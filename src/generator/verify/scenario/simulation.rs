//! Fires an event at a plugin's hooks as a host would: picks the hooks from the wiring, runs them, and has the stand-in
//! read their replies. The wiring is the hook configuration that was generated for the host. The stand-in imitates how
//! the host writes payloads and reads replies.

use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::Result;
use serde_json::Value;

use super::file::{ScenarioEvent, ScenarioVerdict};
use super::stand_in::{HookCommand, Launch, Payload, Reading, StandIn, Start, Wiring, null_fault, stand_in};
use crate::base::system;
use crate::base::wildcard::wildcard;
use crate::base::words::error_line;
use crate::generator::rig::{Machine, ProgramOutput};
use crate::generator::tree::stdin_file;
use crate::generator::verify::hook_notes::{self, CANNOT_RUN_STATUSES};
use crate::protocol::event::{Dialect, Phase};
use crate::protocol::fault::HookFault;
use crate::protocol::matcher::Matcher;
use crate::protocol::tools::ToolRule;
use crate::protocol::{Host, PLUGIN_ROOT};

/// The timeout of a hook that states none.
const DEFAULT_TIMEOUT_SECONDS: f64 = 600.0;

/// The shell of Windows that takes its command line unquoted.
const CMD: &str = "cmd";

/// The exit status with which a hook refuses.
pub(crate) const REFUSAL_STATUS: i32 = 2;

/// A host that has loaded one plugin.
pub(crate) struct SimulatedHost {
    pub(super) host: Host,
    pub(super) plugin_root: PathBuf,
    stand_in: &'static dyn StandIn,
    wiring: Wiring,
}

/// What the host would make of all its hooks' replies to one event.
#[derive(Default)]
pub(super) struct Response {
    pub(super) hooks_run: usize,
    pub(super) verdict: ScenarioVerdict,
    /// Every text for the model or the person.
    pub(super) texts: Vec<String>,
    /// A line for each hook that the host would report as failed, and for each reply that it would discard.
    pub(super) faults: Vec<String>,
    /// Whether a hook ended with a status that is neither 0 nor 2. Hosts go on as if it had passed.
    pub(super) has_crashed: bool,
}

impl SimulatedHost {
    pub(crate) fn load(host: Host, plugin_root: &Path) -> Result<Self> {
        let stand_in = stand_in(host);
        Ok(Self { host, plugin_root: plugin_root.to_owned(), stand_in, wiring: stand_in.read_wiring(plugin_root)? })
    }

    /// The prose that reaches the model from files in this phase, with no hook.
    pub(super) fn prose_from_files(&self, phase: Phase) -> &[String] {
        match phase {
            Phase::SessionStart => &self.wiring.session_prose,
            Phase::SubagentStart => &self.wiring.subagent_prose,
            _ => &[],
        }
    }

    /// Returns the hooks' response to the event, or `None` if the host has no such event. On a host that takes context
    /// only after a tool call, a call that may go ahead is followed by its result, which brings the context.
    pub(super) fn fire(&self, event: &ScenarioEvent, machine: &Machine) -> Result<Option<Response>> {
        let Some(mut response) = self.run_hooks(event, machine)? else { return Ok(None) };
        let call_goes_ahead = event.phase() == Phase::BeforeTool && response.verdict == ScenarioVerdict::Pass;
        if call_goes_ahead
            && self.host.facts().hooks.takes_context_only_after_tool
            && let Some(after_call) = self.run_hooks(&event.after_call(), machine)?
        {
            response.texts.extend(after_call.texts);
        }
        Ok(Some(response))
    }

    /// Runs each hook that is wired for the event.
    fn run_hooks(&self, event: &ScenarioEvent, machine: &Machine) -> Result<Option<Response>> {
        let Some(payload) = self.stand_in.compose(event, &machine.project) else { return Ok(None) };
        let mut machine = self.with_variables(machine);
        let mut response = Response::default();
        for hook in self.hooks().iter().filter(|hook| applies_to(hook, &payload)) {
            let seconds = hook.timeout_seconds.unwrap_or(DEFAULT_TIMEOUT_SECONDS);
            machine.timeout = Duration::try_from_secs_f64(seconds).unwrap_or(Duration::MAX);
            // A hook may change the session's state, so it runs once, in the host's usual way.
            let Some(start) = self.ways_to_start(hook, &payload, &machine).into_iter().next() else { continue };
            response.hooks_run += 1;
            match run(&start, &machine) {
                Ok(output) => self.add_answer(&mut response, &output, event.phase()),
                Err(error) => response.faults.push(format!("{error:#}")),
            }
        }
        Ok(Some(response))
    }

    /// Every hook in the wiring whose reply the host waits for.
    pub(crate) fn hooks(&self) -> &[HookCommand] {
        &self.wiring.hooks
    }

    /// The `machine` with the variables that the host sets for the plugin's hooks.
    pub(crate) fn with_variables(&self, machine: &Machine) -> Machine {
        let mut machine = machine.clone();
        for (name, value) in self.stand_in.variables(&self.plugin_root, &machine.project.clone()) {
            machine.set_variable(name, value);
        }
        machine
    }

    /// Each way in which the host may start the hook for this payload.
    pub(crate) fn ways_to_start(&self, hook: &HookCommand, payload: &Payload, machine: &Machine) -> Vec<Start> {
        let stdin = payload.body.to_string();
        match &hook.launch {
            Launch::Shell(command) if system::IS_WINDOWS => vec![self.start_on_windows(command, stdin, machine)],
            Launch::Shell(command) => {
                let users_shell = machine.variable("SHELL").and_then(|shell| shell.to_str()).unwrap_or("/bin/sh");
                self.stand_in.ways_to_start(command, &stdin, users_shell)
            }
            Launch::Program(words) => {
                let words = words
                    .iter()
                    .map(|word| word.replace(PLUGIN_ROOT, &self.plugin_root.to_string_lossy()))
                    .map(|word| word.replace("${CLAUDE_PROJECT_DIR}", &machine.project.to_string_lossy()));
                vec![Start { words: words.collect(), stdin, description: "without a shell".to_owned() }]
            }
        }
    }

    fn start_on_windows(&self, command: &str, stdin: String, machine: &Machine) -> Start {
        let git_bash = system::bash().to_string_lossy().into_owned();
        let powershell = if machine.find("pwsh").is_some() { "pwsh" } else { "powershell" };
        let (shell, words) = match self.host.facts().windows.hook_shell {
            Dialect::Posix => ("Git Bash", vec![&git_bash, "-c", command]),
            Dialect::Powershell => {
                ("PowerShell", vec![powershell, "-NoProfile", "-NonInteractive", "-Command", command])
            }
            Dialect::Cmd => (CMD, vec![CMD, command]),
        };
        Start { words: words.into_iter().map(str::to_owned).collect(), stdin, description: format!("under {shell}") }
    }

    /// Adds one hook's answer to the response.
    fn add_answer(&self, response: &mut Response, output: &ProgramOutput, phase: Phase) {
        // The reply is null if the hook printed no JSON object.
        let reply = self.stand_in.parse_output(&output.stdout);
        let reading = self.stand_in.read_reply(phase, &reply);
        if let Some(fault) = fault_of(output, &reply, &reading) {
            response.faults.push(fault.to_owned());
        }
        // Of all the hooks' verdicts, the strictest wins.
        response.verdict = response.verdict.max(self.verdict_of(output, &reading, phase));
        let crash_status = crash_status(output, &reading);
        if crash_status.is_some() || hook_notes::says_hook_crashed(&output.stdout, phase) {
            response.has_crashed = true;
        }

        response.texts.extend(reading.texts);
        // In these phases, a hook may print plain text for the model in place of JSON.
        let takes_plain_text = matches!(phase, Phase::SessionStart | Phase::Prompt);
        if reply.is_null() && takes_plain_text {
            response.texts.push(output.stdout.clone());
        }
        if let Some(status) = crash_status {
            response.texts.push(format!("{} {status}. {}", HookFault::ExitStatus.mark(), error_line(&output.stderr)));
        }
        if output.status != Some(0) {
            response.texts.push(output.stderr.clone());
        }
    }

    /// What the host would decide from one hook's answer.
    fn verdict_of(&self, output: &ProgramOutput, reading: &Reading, phase: Phase) -> ScenarioVerdict {
        let refuses_by_status = output.status == Some(REFUSAL_STATUS) && self.stand_in.blocks_on_status_2();
        if (reading.refuses || refuses_by_status) && self.stand_in.can_block(phase) {
            ScenarioVerdict::Deny
        } else if reading.asks {
            ScenarioVerdict::Ask
        } else {
            ScenarioVerdict::Pass
        }
    }
}

/// Runs a hook to its end.
pub(crate) fn run(start: &Start, machine: &Machine) -> Result<ProgramOutput> {
    let stdin = stdin_file(start.stdin.as_bytes())?;
    match &start.words[..] {
        [shell, line] if shell == CMD => machine.run(machine.prepare(system::cmd_running(line)).stdin(stdin)),
        words => machine.run(machine.command(&words[0]).args(&words[1..]).stdin(stdin)),
    }
}

/// Why a hook's answer does not count, if it does not. A hook that gave no answer must not be taken for a pass.
fn fault_of(output: &ProgramOutput, reply: &Value, reading: &Reading) -> Option<&'static str> {
    let could_not_start = output.status.is_some_and(|status| CANNOT_RUN_STATUSES.contains(&status));
    if could_not_start || hook_notes::says_hook_did_not_run(&output.stdout) {
        return Some("a hook could not run");
    }
    // A refusal by status needs no reply.
    if output.status == Some(REFUSAL_STATUS) && reply.is_null() {
        return None;
    }
    null_fault(reply).or(reading.fault)
}

/// The hook's exit status, if it means neither success nor a refusal.
fn crash_status(output: &ProgramOutput, reading: &Reading) -> Option<i32> {
    let status = output.status?;
    let is_answer = status == 0 || status == REFUSAL_STATUS || reading.refuses;
    if is_answer { None } else { Some(status) }
}

/// Whether the host would run `hook` for this payload.
pub(crate) fn applies_to(hook: &HookCommand, payload: &Payload) -> bool {
    if hook.event != payload.event {
        return false;
    }
    let matches_subject = payload.subject.is_empty()
        || Matcher::parse(&hook.matcher).is_ok_and(|matcher| matcher.matches(&payload.subject));
    matches_subject && hook.condition.as_ref().is_none_or(|condition| meets_condition(condition, &payload.body))
}

/// Whether the payload meets the `if` key of a Claude Code hook. Only simple rules are understood, such as `Bash(git
/// *)`.
fn meets_condition(condition: &str, payload: &Value) -> bool {
    let input = &payload["tool_input"];
    let subject = input["command"].as_str().or(input["file_path"].as_str()).unwrap_or("");
    for rule in ToolRule::parse_list(condition) {
        // A rule for `Edit` also covers the other tools that change files.
        let is_for_tool = payload["tool_name"] == rule.tool || rule.tool == "Edit";
        if is_for_tool && rule.patterns().iter().any(|pattern| matches_a_part(pattern, subject)) {
            return true;
        }
    }
    false
}

/// Whether the pattern matches a part of a command line or a path. The parts of `cd a && git push` include `git push`,
/// and those of `/a/b.md` include `a/b.md` and `b.md`.
fn matches_a_part(pattern: &str, subject: &str) -> bool {
    let commands = subject.split(['&', '|', ';', '\n']).map(str::trim);
    let path_endings = subject.match_indices('/').map(|(slash, _)| &subject[slash + 1..]);
    commands.chain(path_endings).any(|part| wildcard(pattern, part))
}
