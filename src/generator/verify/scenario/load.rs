//! Reads a plugin's `*.scenario.toml` files, and finds the mistakes in them.

use super::file::{Scenario, ScenarioEvent, ScenarioFile, Write};
use crate::generator::diagnostic::Diagnostic;
use crate::generator::model::Plugin;
use crate::generator::source::text_of;
use crate::generator::tree::{File, RelPath};
use crate::protocol::event::Phase;

/// Returns a plugin's scenarios, in the order of their files. A file with a mistake adds to `diagnostics`, and gives no
/// scenarios.
pub(crate) fn load_scenarios(plugin: &Plugin, diagnostics: &mut Vec<Diagnostic>) -> Vec<Scenario> {
    let mut all = Vec::new();
    for (path, file) in &plugin.files {
        if !path.as_str().ends_with(".scenario.toml") {
            continue;
        }
        match parse(file, &plugin.display_path(path)) {
            Ok(scenarios) => {
                for mut scenario in scenarios {
                    scenario.file = path.clone();
                    all.push(scenario);
                }
            }
            Err(error) => diagnostics.push(error),
        }
    }
    all
}

/// Returns the scenarios of one file, or its first mistake. `shown_path` is the file's path as diagnostics name it.
fn parse(file: &File, shown_path: &str) -> Result<Vec<Scenario>, Diagnostic> {
    let text = text_of(file, shown_path)?;
    let parsed: ScenarioFile = toml_edit::de::from_str(text)
        .map_err(|cause| error_in(shown_path, cause.message()).span(text, cause.span().unwrap_or_default()))?;
    for scenario in &parsed.scenario {
        if let Some(message) = first_mistake(scenario) {
            // The error points at the scenario's name in the file.
            return Err(error_in(shown_path, message).find(text, &scenario.name));
        }
    }
    Ok(parsed.scenario)
}

fn error_in(shown_path: &str, message: &str) -> Diagnostic {
    Diagnostic::error("scenario", message.trim())
        .file(shown_path)
        .fix("each `[[scenario]]` has a `name`, an `event` and an `expect`")
}

/// Checks the rules that the types of the format cannot express.
fn first_mistake(scenario: &Scenario) -> Option<&'static str> {
    if !scenario.events().all(has_right_number_of_tools) {
        Some("a tool event takes exactly one of `shell`, `write`, `read` and `mcp`, and other events take none")
    } else if scenario.events().any(is_missing_its_agent) {
        Some("a subagent event needs `agent`")
    } else if !project_paths(scenario).all(is_inside_project) {
        Some("a file's path must stay inside the scenario's project")
    } else {
        None
    }
}

fn has_right_number_of_tools(event: &ScenarioEvent) -> bool {
    let tools = [event.shell.is_some(), event.write.is_some(), event.read.is_some(), event.mcp.is_some()];
    let given = tools.into_iter().filter(|is_given| *is_given).count();
    if event.phase().has_tool() { given == 1 } else { given == 0 }
}

fn is_missing_its_agent(event: &ScenarioEvent) -> bool {
    matches!(event.phase(), Phase::SubagentStart | Phase::SubagentStop) && event.agent.is_none()
}

/// The path of each file that a run of the scenario writes or examines.
fn project_paths(scenario: &Scenario) -> impl Iterator<Item = &str> {
    let listed = scenario.files.keys().chain(scenario.expect.files.keys()).map(String::as_str);
    let written = scenario.events().filter_map(ScenarioEvent::finished_write).map(Write::path_in_project);
    listed.chain(written)
}

/// Whether the path names something below the project's folder, and not that folder itself.
fn is_inside_project(path: &str) -> bool {
    RelPath::parse(path).is_some_and(|path| !path.is_root())
}
