//! Stands in for a host: picks the handlers from the generated wiring, runs them, and reads their
//! replies by the host's own rules.

use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result};
use serde_json::Value;

use super::file::{Event, Verdict};
use super::payload::{Payload, compose};
use crate::base::words::gist;
use crate::generator::model::as_text;
use crate::generator::rig::{Machine, Ran};
use crate::generator::source::yaml::split_frontmatter;
use crate::generator::tree::stdin_file;
use crate::protocol::event::Phase;
use crate::protocol::matcher::Matcher;
use crate::protocol::policy::LAUNCHER;
use crate::protocol::{Host, PLUGIN_ROOT};

/// Codex discards a reply that has any other key.
const CODEX_KEYS: [&str; 9] = [
    "decision",
    "reason",
    "systemMessage",
    "hookSpecificOutput",
    "hookEventName",
    "permissionDecision",
    "permissionDecisionReason",
    "updatedInput",
    "additionalContext",
];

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

/// A plugin's wiring, as it is on disk.
pub(crate) struct Wiring {
    pub(crate) host: Host,
    pub(crate) root: PathBuf,
    /// The manifest, or OpenCode's registry.
    manifest: Value,
    /// Maps from an event's name to its handlers.
    tables: Vec<Value>,
}

impl Wiring {
    pub(crate) fn read(host: Host, root: &Path) -> Result<Self> {
        let read = |path: &str| -> Result<Value> {
            let text = std::fs::read_to_string(root.join(path)).with_context(|| format!("cannot read {path}"))?;
            let json = if path == "plugin.js" {
                registry(&text)
            } else {
                serde_json::from_str(text.trim_start_matches('\u{feff}')).ok()
            };
            json.with_context(|| format!("cannot parse {path}"))
        };
        let manifest = match host {
            Host::Opencode => read("plugin.js")?,
            // A plugin that its catalog entry defines has no manifest.
            Host::Claude if !root.join(".claude-plugin/plugin.json").exists() => Value::Null,
            _ => read(&format!(".{host}-plugin/plugin.json"))?,
        };
        let mut declared = manifest["hooks"].as_array().cloned().unwrap_or_else(|| vec![manifest["hooks"].clone()]);
        if host == Host::Claude && root.join("hooks/hooks.json").exists() {
            declared.retain(|path| path != "./hooks/hooks.json");
            declared.push("hooks/hooks.json".into());
        }
        let table = |declared: Value| {
            Ok(declared.as_str().map(read).transpose()?.unwrap_or(declared))
                .map(|file| file.get("hooks").or(file.get("events")).cloned().unwrap_or(file))
        };
        Ok(Self {
            host,
            root: root.to_owned(),
            tables: declared.into_iter().map(table).collect::<Result<_>>()?,
            manifest,
        })
    }

    pub(crate) fn can_ask(&self) -> bool {
        self.host == Host::Claude
    }

    /// The prose that reaches the model from files, with no hook.
    pub(crate) fn always_read(&self, phase: Phase) -> Vec<String> {
        let listed = |key: &str| self.manifest[key].as_array().into_iter().flatten();
        let read = |path: &Value| std::fs::read_to_string(self.root.join(path.as_str()?)).ok();
        let rules = listed("rules").filter(|_| phase == Phase::SessionStart).filter_map(read);
        let applied =
            rules.filter(|rule| split_frontmatter(rule).is_some_and(|(head, _)| head.contains("alwaysApply: true")));
        let instructions = listed("instructions").filter_map(|entry| read(&entry["file"]));
        applied.chain(instructions.map(|text| text.replace(PLUGIN_ROOT, &self.root.to_string_lossy()))).collect()
    }

    /// `None` if the host has no such event.
    pub(crate) fn fire(&self, event: &Event, project: &Path, env: &[(String, PathBuf)]) -> Result<Option<Heard>> {
        let Some(payload) = compose(self.host, event, project) else { return Ok(None) };
        let roots: &[&str] = match self.host {
            Host::Claude => &["CLAUDE_PLUGIN_ROOT"],
            Host::Cursor => &["CURSOR_PLUGIN_ROOT", "CLAUDE_PLUGIN_ROOT"],
            Host::Codex => &["PLUGIN_ROOT", "CLAUDE_PLUGIN_ROOT"],
            Host::Opencode => &[],
        };
        let mut env: Vec<_> = env.iter().map(|(name, value)| (name.into(), value.into())).collect();
        env.extend(roots.iter().map(|name| (name.into(), self.root.clone().into())));
        if self.host == Host::Claude {
            env.extend([
                ("CLAUDE_PROJECT_DIR".into(), project.into()),
                ("CLAUDE_PLUGIN_DATA".into(), project.with_file_name("tmp").into()),
            ]);
        }
        let mut machine = Machine { env, project: project.to_owned(), timeout: Duration::ZERO };
        let mut heard = Heard::default();
        for handler in self.handlers(&payload) {
            let words = self.command_line(handler, &payload, project);
            let stdin = stdin_file(payload.body.to_string().as_bytes())?;
            machine.timeout =
                Duration::try_from_secs_f64(handler["timeout"].as_f64().unwrap_or(600.0)).unwrap_or(Duration::MAX);
            heard.handlers += 1;
            match machine.run(machine.command(&words[0]).args(&words[1..]).stdin(stdin)) {
                Ok(ran) => self.hear(&mut heard, &ran, event.phase()),
                Err(error) => heard.faults.push(format!("{error:#}")),
            }
        }
        Ok(Some(heard))
    }

    fn handlers<'a>(&'a self, payload: &'a Payload) -> impl Iterator<Item = &'a Value> {
        let each = |value: &'a Value| value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice);
        let matches = |group: &&Value| {
            payload.subject.is_empty()
                || Matcher::parse(group["matcher"].as_str().unwrap_or(""))
                    .is_ok_and(|matcher| matcher.matches(&payload.subject))
        };
        let groups = self.tables.iter().filter_map(|table| table.get(payload.event)).flat_map(each).filter(matches);
        let meets = |handler: &&Value| handler["if"].as_str().is_none_or(|rule| meets_condition(rule, &payload.body));
        groups
            .flat_map(move |group| each(group.get("hooks").unwrap_or(group)))
            .filter(|handler| handler.get("type").is_none_or(|kind| kind == "command") && handler["async"] != true)
            .filter(meets)
    }

    fn command_line(&self, handler: &Value, payload: &Payload, project: &Path) -> Vec<String> {
        let root = self.root.to_string_lossy();
        let fill = |word: &Value| {
            word.as_str()
                .unwrap_or("")
                .replace(PLUGIN_ROOT, &root)
                .replace("${CLAUDE_PROJECT_DIR}", &project.to_string_lossy())
        };
        match (handler["command"].as_str(), handler["args"].as_array()) {
            (Some(_), Some(arguments)) => [&handler["command"]].into_iter().chain(arguments).map(fill).collect(),
            (Some(command), None) => ["/bin/sh", "-c", command].map(str::to_owned).into(),
            // As OpenCode's adapter calls the launcher.
            (None, _) => {
                ["/bin/sh", &format!("{root}/{LAUNCHER}"), "run", "opencode", payload.event].map(str::to_owned).into()
            }
        }
    }

    fn hear(&self, heard: &mut Heard, ran: &Ran, phase: Phase) {
        let json = serde_json::from_str::<Value>(&ran.stdout).ok().filter(Value::is_object);
        let reply = json.clone().unwrap_or_default();
        let (specific, can_block) = (
            &reply["hookSpecificOutput"],
            matches!(phase, Phase::BeforeTool | Phase::Prompt)
                || phase.is_stop()
                || phase == Phase::Compaction && self.host == Host::Claude,
        );
        let denies = match self.host {
            Host::Claude | Host::Codex => {
                specific["permissionDecision"] == "deny"
                    || reply["decision"] == "block"
                    || phase == Phase::Prompt && reply["continue"] == false
            }
            Host::Cursor => {
                reply["permission"] == "deny" || reply["continue"] == false || reply["followup_message"].is_string()
            }
            Host::Opencode => reply["deny"].is_string(),
        };
        let members = || [&reply, specific].into_iter().filter_map(Value::as_object).flatten();
        let fault = match self.host {
            _ if matches!(ran.status, Some(126 | 127)) || DID_NOT_RUN.iter().any(|sign| ran.stdout.contains(sign)) => {
                Some("a hook could not run")
            }
            _ if members().any(|(_, value)| value.is_null()) => Some("the host discards a reply that holds a null"),
            _ if specific.is_object() && specific["hookEventName"] != phase.claude_name() => {
                Some("the host discards a reply without the right `hookEventName`")
            }
            Host::Codex if members().any(|(key, _)| !CODEX_KEYS.contains(&key.as_str())) => {
                Some("Codex discards a reply with an unknown key")
            }
            Host::Cursor if phase == Phase::BeforeTool && reply.get("permission").is_none() => {
                Some("Cursor may block when a hook gives no verdict")
            }
            _ => None,
        };
        heard.faults.extend(fault.map(str::to_owned));
        if can_block && (denies || ran.status == Some(2) && self.host != Host::Opencode) {
            heard.verdict = Verdict::Deny;
        } else if specific["permissionDecision"] == "ask" && self.can_ask() {
            heard.verdict = heard.verdict.max(Verdict::Ask);
        }
        let is_text = |key: &str| {
            !["hookSpecificOutput", "hookEventName", "permission", "permissionDecision", "decision", "continue"]
                .contains(&key)
        };
        heard.text.extend(members().filter(|(key, _)| is_text(key)).map(|(_, value)| as_text(value)));
        heard.text.extend(
            (json.is_none() && matches!(phase, Phase::SessionStart | Phase::Prompt)).then(|| ran.stdout.clone()),
        );
        let crash = ran.status.filter(|status| ![0, 2].contains(status) && !denies);
        let relayed = [format!("A {} hook of ", phase.claude_name()), format!("failed: {CRASH}")];
        heard.has_crashed |= crash.is_some() || relayed.iter().all(|words| ran.stdout.contains(words));
        heard.text.extend(crash.map(|status| format!("{CRASH} {status}. {}", gist(&ran.stderr))));
        heard.text.extend((ran.status != Some(0)).then(|| ran.stderr.clone()));
    }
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

/// The registry in a `plugin.js`.
pub(crate) fn registry(script: &str) -> Option<Value> {
    serde_json::Deserializer::from_str(script.split_once("\nconst plugin = ")?.1).into_iter().next()?.ok()
}
