//! Replays an author's scenario on the real host. A script, which the model follows, makes the host send the scenario's
//! event to the hooks. The session then shows whether the hooks stopped the event, and what the model read.

use std::path::{Path, PathBuf};

use anyhow::Result;

use super::excerpt::tail;
use super::scratch_home::ScratchHome;
use super::trial::Trial;
use crate::generator::model::Plugin;
use crate::generator::rig::json::all_text;
use crate::generator::rig::{Machine, Script, Step, Transcript};
use crate::generator::tree::{self, RelPath};
use crate::generator::verify::row::{Check, Row};
use crate::generator::verify::scenario::{Placeholders, Scenario, ScenarioEvent, ScenarioVerdict, localised};
use crate::protocol::event::Phase;

/// The file that a replayed shell command creates, which shows that it was not stopped.
const RAN_FILE: &str = "ran";

/// Replays the scenario in a fresh project. The row is labelled with `check`, since the guard's check uses a replay
/// too.
pub(super) fn row(trial: &Trial<'_>, scenario: &Scenario, check: Check) -> Result<Row> {
    let name = &scenario.name;
    if !is_possible(trial.plugin, scenario) {
        return Ok(Row::skip(check, format!("{name}: a script cannot make the host send this event safely")));
    }
    let folder = tempfile::tempdir_in(trial.in_home("tmp"))?;
    let project = folder.path().join("project");
    tree::write_new(&project, &scenario.project_files())?;
    let placeholders = Placeholders { project_root: &project, plugin_root: &trial.plugin_root };
    let replay = Replay::run(trial, &trial.machine, scenario, &placeholders)?;
    if scenario.expect.verdict == ScenarioVerdict::Pass && !replay.went_ahead && is_stopped_by_host(trial, scenario)? {
        return Ok(Row::skip(check, format!("{name}: the host stops this by itself, also without the plugin")));
    }
    let Some(fault) = replay.first_fault(scenario, &placeholders) else { return Ok(Row::pass(check, name)) };
    Ok(Row::fail(check, format!("{name}: {fault}"), "`fnd-gen test --verbose` shows what the hooks answer"))
}

/// Some hosts protect files such as `.env` by themselves. A replay in a home without the plugin shows whether that is so.
fn is_stopped_by_host(trial: &Trial<'_>, scenario: &Scenario) -> Result<bool> {
    // The plugin's agents do not exist in such a home.
    if scenario.event.agent.is_some() {
        return Ok(false);
    }
    let home = ScratchHome::new(trial.machine.variable("PATH").cloned().unwrap_or_default())?;
    let folder = tempfile::tempdir_in(home.machine.project.with_file_name("tmp"))?;
    let project = folder.path().join("project");
    tree::write_new(&project, &scenario.project_files())?;
    let placeholders = Placeholders { project_root: &project, plugin_root: &trial.plugin_root };
    let replay = Replay::run(trial, &home.machine, scenario, &placeholders)?;
    let has_host_run = !replay.session.main.is_empty();
    Ok(has_host_run && !replay.went_ahead)
}

/// Whether a script can make a host send the scenario's event. A script can start a session or one of the plugin's own
/// agents, send a prompt, run a shell command and write in the project. It cannot send a scenario's `before` events.
pub(super) fn is_possible(plugin: &Plugin, scenario: &Scenario) -> bool {
    if !scenario.before.is_empty() {
        return false;
    }
    let event = &scenario.event;
    match event.phase() {
        Phase::BeforeTool => event.shell.is_some() || writes_inside_project(event),
        Phase::SessionStart | Phase::Prompt | Phase::SubagentStart => {
            event.agent.as_ref().is_none_or(|name| plugin.agents.iter().any(|agent| agent.name == *name))
        }
        _ => false,
    }
}

fn writes_inside_project(event: &ScenarioEvent) -> bool {
    let Some(write) = &event.write else { return false };
    !write.path.contains(Placeholders::PLUGIN) && RelPath::parse(write.path_in_project()).is_some()
}

/// A finished session in which the host has sent a scenario's event.
struct Replay {
    /// The event, with the folders of this session and the host's names.
    event: ScenarioEvent,
    session: Transcript,
    /// For a tool event, whether the call was carried out. For any other event, whether the host asked the model.
    went_ahead: bool,
}

impl Replay {
    fn run(trial: &Trial<'_>, scratch: &Machine, scenario: &Scenario, placeholders: &Placeholders<'_>) -> Result<Self> {
        let event = localised(&scenario.event, trial.host, trial.plugin, &trial.names, placeholders);
        let machine = machine_for(scenario, scratch, placeholders);
        let target = target_file(&event, placeholders.project_root);
        // Some hosts' tools do not create a new file's folder.
        std::fs::create_dir_all(target.parent().unwrap_or(placeholders.project_root))?;
        let content_before = std::fs::read(&target).ok();
        let session = trial.driver.run_session(&machine, &script_for(&event, &target))?;
        let went_ahead = if event.phase().has_tool() {
            std::fs::read(&target).ok() != content_before
        } else {
            !session.main.is_empty()
        };
        Ok(Self { event, session, went_ahead })
    }

    /// The first way in which the session differs from what the scenario expects.
    fn first_fault(&self, scenario: &Scenario, placeholders: &Placeholders<'_>) -> Option<String> {
        let should_go_ahead = scenario.expect.verdict == ScenarioVerdict::Pass;
        if self.went_ahead && !should_go_ahead {
            return Some("it was not stopped".to_owned());
        }
        if !self.went_ahead && should_go_ahead {
            return Some(format!("it was stopped: {}", tail(&self.session.output)));
        }
        let conversation = self.conversation();
        // The reason for stopping a prompt is shown only to the person. The model never gets it, and a headless host
        // may not print it, so it cannot be checked.
        let is_stopped_prompt = self.event.phase() == Phase::Prompt && !self.went_ahead;
        if !is_stopped_prompt {
            for wanted in checkable_texts(&scenario.expect.contains, placeholders) {
                if !conversation.contains(&wanted) && !self.session.output.contains(&wanted) {
                    return Some(format!("the model did not read {wanted:?}"));
                }
            }
        }
        let before_event = self.text_before_event();
        for unwanted in checkable_texts(&scenario.expect.lacks, placeholders) {
            let is_new = conversation.matches(&unwanted).count() > before_event.matches(&unwanted).count();
            if is_new && !self.is_in_models_call(&unwanted) {
                return Some(format!("the model read {unwanted:?}"));
            }
        }
        None
    }

    /// What was sent to the model of the agent that the event is about.
    fn conversation(&self) -> String {
        if self.event.agent.is_some() { self.session.subagent_text() } else { self.session.main_text() }
    }

    /// What the model had read before it called the tool. The host's own prompt may hold any word.
    fn text_before_event(&self) -> String {
        if !self.event.phase().has_tool() {
            return String::new();
        }
        let requests = if self.event.agent.is_some() { &self.session.subagent } else { &self.session.main };
        requests.first().map(all_text).unwrap_or_default()
    }

    /// Whether the text is in the model's own tool call, which the conversation holds whatever the hooks say.
    fn is_in_models_call(&self, text: &str) -> bool {
        let is_in_command = self.event.shell.as_ref().is_some_and(|command| command.contains(text));
        let is_in_content = self.event.write.as_ref().is_some_and(|write| write.content.contains(text));
        is_in_command || is_in_content
    }
}

/// The scratch machine, moved to the scenario's project and given the scenario's variables.
fn machine_for(scenario: &Scenario, scratch: &Machine, placeholders: &Placeholders<'_>) -> Machine {
    let mut machine = scratch.clone();
    machine.project = placeholders.project_root.to_owned();
    for (name, value) in &scenario.env {
        // A scenario may not point the host at another home.
        let is_reserved = scratch.variable(name).is_some() || name.ends_with("_HOME") || name.contains("CONFIG");
        if !is_reserved {
            machine.set_variable(name, placeholders.expand(value));
        }
    }
    machine.set_variable("PWD", placeholders.project_root);
    machine
}

/// The file that changes if the event's tool call is carried out.
fn target_file(event: &ScenarioEvent, project: &Path) -> PathBuf {
    match &event.write {
        Some(write) => project.join(&write.path),
        None => project.join(RAN_FILE),
    }
}

/// The script that makes the host send the event.
fn script_for(event: &ScenarioEvent, target: &Path) -> Script {
    // A session needs some prompt. The model follows the script whatever the prompt says.
    let prompt = event.prompt.clone().unwrap_or_else(|| "check".to_owned());
    let calls = Vec::from_iter(tool_call(event, target));
    match &event.agent {
        Some(agent) => Script { prompt, main: vec![Step::Spawn { agent: agent.clone() }], subagent: calls },
        None => Script { prompt, main: calls, subagent: Vec::new() },
    }
}

/// The event's tool call, if it has one, in a form that is safe to carry out.
fn tool_call(event: &ScenarioEvent, target: &Path) -> Option<Step> {
    if let Some(command) = &event.shell {
        // The command may be destructive, and a guard may fail to stop it. So the command is put after `exit 0`: the
        // hooks see the command, but the shell never reaches it.
        return Some(Step::Shell(format!(": > {RAN_FILE}; exit 0\n{command}")));
    }
    let write = event.write.as_ref()?;
    Some(Step::Write { path: target.to_string_lossy().into_owned(), content: write.content.clone() })
}

/// Expands the placeholders in the expected texts, and leaves out each text that holds `{plugin}`. A host may run hooks
/// from a cached copy of the plugin, so the folder that `{plugin}` stands for is not known.
fn checkable_texts(texts: &[String], placeholders: &Placeholders<'_>) -> Vec<String> {
    texts.iter().filter(|text| !text.contains(Placeholders::PLUGIN)).map(|text| placeholders.expand(text)).collect()
}
