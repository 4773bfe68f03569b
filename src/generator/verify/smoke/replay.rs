//! Replays an author's scenario on the real host.

use anyhow::Result;

use super::Trial;
use crate::generator::rig::{Script, Step};
use crate::generator::tree::{self, RelPath};
use crate::generator::verify::Row;
use crate::generator::verify::scenario::{Scenario, Verdict, localised, setup};
use crate::protocol::event::Phase;

/// A scenario's command may be destructive, and a guard may fail. The hooks see all of it; the shell leaves before it.
const INERT: &str = ": > ran; exit 0\n";

impl Trial<'_> {
    /// A script can make a host start a session, take a prompt, run a shell command and write in the project.
    pub(super) fn can_replay(&self, scenario: &Scenario) -> bool {
        let event = &scenario.event;
        let writes_inside = event.write.as_ref().is_some_and(|write| {
            !write.path.contains("{plugin}") && RelPath::parse(write.path.trim_start_matches("{project}/")).is_some()
        });
        match event.phase() {
            _ if !scenario.before.is_empty() => false,
            Phase::BeforeTool => event.shell.is_some() || writes_inside,
            phase => {
                matches!(phase, Phase::SessionStart | Phase::Prompt | Phase::SubagentStart)
                    && event.agent.as_ref().is_none_or(|agent| self.plugin.agents.iter().any(|own| own.name == *agent))
            }
        }
    }

    pub(super) fn replay(&self, scenario: &Scenario, check: &'static str) -> Result<Row> {
        if !self.can_replay(scenario) {
            return Ok(Row::skip(
                check,
                format!("{}: a script cannot make the host send this event safely", scenario.name),
            ));
        }
        let folder = tempfile::tempdir_in(self.machine.project.with_file_name("tmp"))?;
        let mut machine = self.machine.clone();
        machine.project = folder.path().join("project");
        tree::write_new(&machine.project, &setup(scenario))?;
        let fill = |text: &str| {
            text.replace("{project}", &machine.project.to_string_lossy())
                .replace("{plugin}", &self.root.to_string_lossy())
        };
        let event = localised(&scenario.event, self.host, self.plugin, &self.names, &fill);
        // A scenario may not point the host at another home.
        let env = scenario.env.iter().filter(|(name, _)| {
            machine.variable(name).is_none() && !name.ends_with("_HOME") && !name.contains("CONFIG")
        });
        let env: Vec<_> = env
            .map(|(name, value)| (name.into(), fill(value).into()))
            .chain([("PWD".into(), machine.project.clone().into())])
            .collect();
        let target =
            event.write.as_ref().map_or(machine.project.join("ran"), |write| machine.project.join(&write.path));
        let call = match (&event.shell, &event.write) {
            (Some(command), _) => Some(Step::Shell(format!("{INERT}{command}"))),
            (_, Some(write)) => {
                Some(Step::Write { path: target.to_string_lossy().into_owned(), content: write.content.clone() })
            }
            _ => None,
        };
        let (main, subagent) = match &event.agent {
            Some(agent) => (vec![Step::Spawn { agent: agent.clone() }], Vec::from_iter(call)),
            None => (Vec::from_iter(call), Vec::new()),
        };
        let before = std::fs::read(&target).ok();
        let mut seeded = machine.clone();
        seeded.env.extend(env);
        let session = self.driver.run_session(
            &seeded,
            &Script { prompt: event.prompt.clone().unwrap_or_else(|| "check".into()), main, subagent },
        )?;
        let went_on =
            if event.phase().has_tool() { std::fs::read(&target).ok() != before } else { !session.main.is_empty() };
        let told = if event.agent.is_some() { session.subagent_text() } else { session.main_text() };
        // A host may run hooks from its cache, so the plugin's folder may not be the installed one.
        let texts = |texts: &[String]| {
            texts.iter().filter(|text| !text.contains("{plugin}")).map(|text| fill(text)).collect::<Vec<_>>()
        };
        let fault = if went_on != (scenario.expect.verdict == Verdict::Pass) {
            Some(if went_on {
                "it was not stopped".to_owned()
            } else {
                format!("it was stopped: {}", super::layers::tail(&session.output))
            })
        } else {
            // What is for the person only is not in the model's request, and a headless host may not print it.
            let is_checkable = event.phase() != Phase::Prompt || went_on;
            // The conversation holds the model's own call, whatever the hooks say.
            let own = [event.shell.as_ref(), event.write.as_ref().map(|write| &write.content)];
            let lacking = texts(&scenario.expect.contains)
                .into_iter()
                .find(|text| is_checkable && !told.contains(text) && !session.output.contains(text));
            lacking.map(|text| format!("the model did not read {text:?}")).or_else(|| {
                texts(&scenario.expect.lacks)
                    .into_iter()
                    .find(|text| told.contains(text) && !own.iter().flatten().any(|own| own.contains(text)))
                    .map(|text| format!("the model read {text:?}"))
            })
        };
        Ok(match fault {
            None => Row::pass(check, scenario.name.as_str()),
            Some(fault) => Row::fail(
                check,
                format!("{}: {fault}", scenario.name),
                "`fnd-gen test --verbose` shows what the hooks answer",
            ),
        })
    }
}
