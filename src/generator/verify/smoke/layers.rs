//! Runs one session that exercises every layer of a plugin, and says what its transcript proves.
//!
//! A layer is one of the checks in [`LAYERS`]. A trial is the plugin installed in one host in a scratch home.

use anyhow::{Result, ensure};

use super::excerpt::{longest_unchanged_phrase, tail};
use super::guard::{self, HOOK_PROGRAM_ADVICE};
use super::servers;
use super::trial::Trial;
use crate::generator::model::SessionProse;
use crate::generator::rig::{Inventory, Script, Step, Transcript};
use crate::generator::verify::row::{Check, Row, some_of};
use crate::protocol::Host;
use crate::protocol::policy::{Audience, Builtin};

/// The layers that a smoke run proves, in the order of their rows.
pub(crate) const LAYERS: [Check; 6] =
    [Check::Loaded, Check::Skills, Check::Subagent, Check::Mcp, Check::Context, Check::Guard];

const MEND_WARNINGS: &str = "mend the warnings of `fnd-gen check`";

/// Runs the session, and returns a row for each of `LAYERS`.
pub(super) fn rows(trial: &Trial<'_>) -> Result<Vec<Row>> {
    let session = trial.driver.run_session(&trial.machine, &script(trial))?;
    // `main` and `subagent` hold the requests that the main agent and the subagents sent to the model.
    ensure!(!session.main.is_empty(), "the host never asked the model: {}", tail(&session.output));
    let loaded = trial.driver.session_inventory(&trial.machine, &session)?;
    // The guard's row is made first. It looks at the files that the session has left, and `servers::row` starts more
    // programs, which could change those files.
    let guard_row = guard::row(trial, &session, &loaded)?;
    Ok(vec![
        loaded_row(trial, &loaded),
        skills_row(trial, &loaded),
        subagent_row(trial, &session),
        servers::row(trial, &session)?,
        context_row(trial, &session),
        guard_row,
    ])
}

/// What the model does in the session: it tries the hooks, and then starts the plugin's first agent.
fn script(trial: &Trial<'_>) -> Script {
    let mut steps = guard::steps(trial);
    if let Some(agent) = trial.expected.agents.first() {
        steps.push(Step::Spawn { agent: agent.clone() });
    }
    // The model follows the steps whatever the user's prompt says.
    let any_prompt = "check";
    Script::new(any_prompt, steps)
}

/// Says whether the host lists the plugin, with no warning.
fn loaded_row(trial: &Trial<'_>, loaded: &Inventory) -> Row {
    if let Some(warning) = loaded.warnings.first() {
        Row::fail(Check::Loaded, format!("the host says: {warning}"), "mend that in the source")
    } else if trial.expected.is_listed(loaded) {
        Row::pass(Check::Loaded, "the host lists the plugin, with no warning")
    } else {
        Row::fail(Check::Loaded, "the host does not list the plugin", MEND_WARNINGS)
    }
}

/// Says whether the host lists each skill and command.
fn skills_row(trial: &Trial<'_>, loaded: &Inventory) -> Row {
    let skills_and_commands = &trial.expected.prompts;
    if skills_and_commands.is_empty() {
        return Row::skip(Check::Skills, "the plugin has no skill or command");
    }
    let unlisted = trial.expected.unlisted_prompts(loaded);
    if unlisted.is_empty() {
        return Row::pass(Check::Skills, format!("the host lists all {}", skills_and_commands.len()));
    }
    Row::fail(Check::Skills, format!("the host does not list {}", some_of(&unlisted)), MEND_WARNINGS)
}

/// Says whether the plugin's first agent ran with its own instructions.
fn subagent_row(trial: &Trial<'_>, session: &Transcript) -> Row {
    let (Some(name), Some(agent)) = (trial.expected.agents.first(), trial.plugin.agents.first()) else {
        return Row::skip(Check::Subagent, "the plugin has no agent");
    };
    let has_run = !session.subagent.is_empty();
    if has_run && session.subagent_text().contains(longest_unchanged_phrase(&agent.body)) {
        return Row::pass(Check::Subagent, format!("{name} ran with its own instructions"));
    }
    let detail = format!("{name} did not run with its instructions: {}", tail(&session.main_text()));
    Row::fail(Check::Subagent, detail, "look at the agent's `model` and `tools`")
}

/// Says whether each text of the session prose reached the model exactly once. The session prose, which a `Plugin`
/// calls its `conventions`, is what the plugin adds to the start of a session.
fn context_row(trial: &Trial<'_>, session: &Transcript) -> Row {
    let opening = session.opening_text();
    let mut texts_found = 0;
    for prose in trial.plugin.session_prose.iter().filter(|prose| is_sent_at_start(prose, trial.host)) {
        let phrase = longest_unchanged_phrase(&prose.body);
        if phrase.is_empty() {
            continue;
        }
        let times_sent = opening.matches(phrase).count();
        // A phrase may occur more than once in the text itself.
        let times_written = prose.body.matches(phrase).count();
        if times_sent != times_written {
            let detail = format!("{} reached the model {times_sent} times", prose.path);
            return Row::fail(Check::Context, detail, context_advice(trial));
        }
        texts_found += 1;
    }
    if texts_found == 0 {
        return Row::skip(Check::Context, "the plugin has no session prose");
    }
    Row::pass(Check::Context, format!("each of {texts_found} texts reached the model once"))
}

/// Whether the prose should open a session in the scratch project. Prose with a `profile` is only for one kind of
/// project, and the empty scratch project is of no such kind.
fn is_sent_at_start(prose: &SessionProse, host: Host) -> bool {
    prose.hosts.contains(&host) && prose.audience.contains(&Audience::Session) && prose.profiles.is_empty()
}

/// The fix for session prose that did not arrive once.
fn context_advice(trial: &Trial<'_>) -> &'static str {
    if trial.has_builtin(Builtin::Conventions) { HOOK_PROGRAM_ADVICE } else { "turn on the `conventions` hook" }
}
