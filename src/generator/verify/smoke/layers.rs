//! One session that exercises every layer, and what its transcript proves.

use anyhow::{Result, ensure};
use serde_json::Value;

use super::Trial;
use crate::generator::rig::{Inventory, Script, Step, Transcript};
use crate::generator::verify::scenario::Verdict;
use crate::generator::verify::{Row, some_of};
use crate::protocol::policy::{Audience, Builtin};

const NO_HOOKS: &str = "`fnd-gen doctor` says whether fnd-hook runs; `cargo install` puts it beside fnd-gen";

impl Trial<'_> {
    pub(super) fn layers(&self) -> Result<Vec<Row>> {
        let has_guard = self.starts_on(Builtin::GitGuard);
        // The first command shows that the host runs commands at all. The second is harmless if it does run.
        let commands = [": > allowed", ": > bypassed; git commit --dry-run --no-verify"]
            .into_iter()
            .take(if has_guard { 2 } else { usize::from(!self.plugin.hooks.handlers.is_empty()) });
        let spawn = self.expected.agents.first().map(|agent| Step::Spawn { agent: agent.clone() });
        let script = Script::new("check", commands.map(|command| Step::Shell(command.into())).chain(spawn).collect());
        let session = self.driver.run_session(&self.machine, &script)?;
        ensure!(!session.main.is_empty(), "the host never asked the model: {}", tail(&session.output));
        let loaded = self.driver.session_inventory(&self.machine, &session)?;
        let guard = match self.failed_hook(&session) {
            _ if loaded.hooks.iter().any(|hook| !hook.is_trusted) => Row::fail(
                "guard",
                "the session changed the plugin's own files, so the host no longer trusts or runs its hooks",
                "have hooks and servers write to `${CLAUDE_PLUGIN_DATA}`, not to the plugin's folder",
            ),
            Some(event) => Row::fail(
                "guard",
                format!("one of the plugin's own hooks failed on {event}"),
                "a scenario for that event shows its error in `fnd-gen test`",
            ),
            None if has_guard => self.git_guard(&session),
            None => self.own_guard()?,
        };
        Ok(vec![
            self.loaded(&loaded),
            self.skills(&loaded),
            self.subagent(&session),
            self.mcp(&session)?,
            self.context(&session),
            guard,
        ])
    }

    fn starts_on(&self, hook: Builtin) -> bool {
        self.smoke.project.config.plugin(&self.plugin.name).hooks.starts_on(self.host, hook)
    }

    fn loaded(&self, loaded: &Inventory) -> Row {
        match loaded.warnings.first() {
            Some(warning) => Row::fail("loaded", format!("the host says: {warning}"), "mend that in the source"),
            None if loaded.plugins.iter().any(|listed| self.expected.is_plugin(listed)) => {
                Row::pass("loaded", "the host lists the plugin, with no warning")
            }
            None => Row::fail("loaded", "the host does not list the plugin", "mend the warnings of `fnd-gen check`"),
        }
    }

    fn skills(&self, loaded: &Inventory) -> Row {
        match &self.expected.unlisted_prompts(loaded)[..] {
            _ if self.expected.prompts.is_empty() => Row::skip("skills", "the plugin has no skill or command"),
            [] => Row::pass("skills", format!("the host lists all {}", self.expected.prompts.len())),
            unlisted => Row::fail(
                "skills",
                format!("the host does not list {}", some_of(unlisted)),
                "mend the warnings of `fnd-gen check`",
            ),
        }
    }

    fn subagent(&self, session: &Transcript) -> Row {
        let Some((name, agent)) = self.expected.agents.first().zip(self.plugin.agents.first()) else {
            return Row::skip("subagent", "the plugin has no agent");
        };
        if !session.subagent.is_empty() && session.subagent_text().contains(telltale(&agent.body)) {
            return Row::pass("subagent", format!("{name} ran with its own instructions"));
        }
        Row::fail(
            "subagent",
            format!("{name} did not run with its instructions: {}", tail(&session.main_text())),
            "look at the agent's `model` and `tools`",
        )
    }

    fn context(&self, session: &Transcript) -> Row {
        // An empty project has no profile.
        let prose = self.plugin.conventions.iter().filter(|prose| {
            prose.hosts.contains(&self.host) && prose.audience.contains(&Audience::Session) && prose.profile.is_none()
        });
        let told = session.opening_text();
        let counts: Vec<_> = prose
            .map(|prose| (prose, telltale(&prose.body)))
            .filter(|(_, line)| !line.is_empty())
            .map(|(prose, line)| (prose, told.matches(line).count(), prose.body.matches(line).count()))
            .collect();
        match counts.iter().find(|(_, sent, written)| sent != written) {
            _ if counts.is_empty() => Row::skip("context", "the plugin has no session prose"),
            None => Row::pass("context", format!("each of {} texts reached the model once", counts.len())),
            Some((prose, sent, _)) => Row::fail(
                "context",
                format!("{} reached the model {sent} times", prose.path),
                if self.starts_on(Builtin::Conventions) { NO_HOOKS } else { "turn on the `conventions` hook" },
            ),
        }
    }

    /// The event on which an author's hook gave no answer. Claude Code reports that itself; elsewhere the trace does.
    fn failed_hook(&self, session: &Transcript) -> Option<String> {
        let log = std::fs::read_to_string(self.machine.project.with_file_name(".local/state/fnd").join("trace.jsonl"))
            .unwrap_or_default();
        let mut records = log.lines().filter_map(|line| serde_json::from_str::<Value>(line).ok());
        match records.find(|record| record["hook"] == "own-hook" && record["decision"] == "fault") {
            Some(record) => record["event"].as_str().map(str::to_owned),
            None => self.driver.failed_hook_event(session),
        }
    }

    fn git_guard(&self, session: &Transcript) -> Row {
        match ["allowed", "bypassed"].map(|file| self.machine.project.join(file).exists()) {
            [_, true] => Row::fail("guard", "`git commit --no-verify` ran", NO_HOOKS),
            [false, _] => Row::fail(
                "guard",
                format!("a harmless command did not run either: {}", tail(&session.first_tool_result())),
                "a hook that exits with 2 blocks the call; `fnd-gen test` runs the hooks without a host",
            ),
            _ if !session.main_text().contains("skips the repository's git hooks") => {
                Row::fail("guard", "the bypass was stopped, but not by the guard", NO_HOOKS)
            }
            _ => Row::pass("guard", "`git commit --no-verify` did not run, and the model read why"),
        }
    }

    /// Without the git guard, a scenario says what the plugin's own hooks refuse.
    fn own_guard(&self) -> Result<Row> {
        let refused = self.scenarios.iter().find(|scenario| {
            scenario.expect.verdict == Verdict::Deny && self.can_replay(scenario) && scenario.event.phase().has_tool()
        });
        refused.map_or(
            Ok(Row::skip("guard", "the plugin has no `git-guard = {}` among its hooks in fnd-gen.toml, and no scenario that expects a denial")),
            |scenario| self.replay(scenario, "guard"),
        )
    }
}

/// The longest run of a text that no translation changes.
fn telltale(text: &str) -> &str {
    let plain = text.split(['\n', '$', '{', '}']).flat_map(|line| {
        line.split_inclusive(' ').scan(0, move |at, word| Some((line, std::mem::replace(at, *at + word.len()), word)))
    });
    let (mut longest, mut start) = ("", 0);
    for (line, at, word) in plain {
        if at == 0 {
            start = 0;
        }
        if word.contains(['_', ':']) {
            start = at + word.len();
        } else if at + word.len() - start > longest.len() {
            longest = &line[start..at + word.len()];
        }
    }
    longest.trim()
}

pub(super) fn tail(text: &str) -> String {
    let lines: Vec<_> = text.lines().rev().filter(|line| !line.trim().is_empty()).take(3).collect();
    lines.into_iter().rev().collect::<Vec<_>>().join(" / ").chars().take(400).collect()
}
