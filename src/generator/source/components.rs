//! Turns one parsed Markdown file into the model's skill, command, agent or session prose.

use serde::de::DeserializeOwned;

use super::frontmatter::{MAX_REPORTED_KEYS, Markdown};
use super::known_keys::{AGENT_KEYS, PROMPT_KEYS};
use super::lints;
use crate::generator::diagnostic::{Diagnostic, suggestion};
use crate::generator::model::{Agent, Kind, Prompt, SessionProse};
use crate::generator::tree::RelPath;
use crate::protocol::Host;
use crate::protocol::policy::is_switch_name;
use crate::protocol::tools::ToolPolicy;

/// The keys of session prose. `description` is accepted too, and is not used.
const PROSE_KEYS: [&str; 4] = ["inject", "switch", "profile", "hosts"];
const EFFORTS: [&str; 5] = ["low", "medium", "high", "xhigh", "max"];
/// A description that is taken from the body is cut to this many characters.
const MAX_FALLBACK_DESCRIPTION: usize = 100;

/// Reads a skill or a command.
pub(super) fn read_prompt(
    kind: Kind,
    name: String,
    path: &RelPath,
    file: Markdown<'_>,
    diagnostics: &mut Vec<Diagnostic>,
) -> Prompt {
    file.warn_of_misspelt_keys(&PROMPT_KEYS, diagnostics);
    let description_parts: Vec<String> =
        ["description", "when_to_use"].iter().filter_map(|key| file.string(key)).collect();
    let has_description = !description_parts.is_empty();
    let description =
        if has_description { description_parts.join(" - ") } else { fallback_description(&file.body, &name) };
    lints::check_frontmatter(&file, diagnostics);
    lints::check_prompt(&file, kind, &description, diagnostics);
    Prompt {
        kind,
        name,
        path: path.clone(),
        description,
        // Claude Code hides a skill or command from the model unless its frontmatter describes it.
        model_invocable: has_description && file.flag("disable-model-invocation") != Some(true),
        user_invocable: file.flag("user-invocable") != Some(false),
        argument_hint: file.string("argument-hint"),
        grants: file.rules("allowed-tools").unwrap_or_default(),
        arguments: file.words("arguments"),
        fields: file.fields,
        body: file.body,
    }
}

/// Reads an agent. `prefix` comes from its subfolders and starts its name: `git:` for `agents/git/review.md`.
pub(super) fn read_agent(prefix: &str, path: &RelPath, file: Markdown<'_>, diagnostics: &mut Vec<Diagnostic>) -> Agent {
    file.warn_of_misspelt_keys(&AGENT_KEYS, diagnostics);
    let base_name = file.string("name").unwrap_or_else(|| stem(path).to_owned());
    let name = format!("{prefix}{base_name}");
    let tool_policy = read_tool_policy(&file);
    lints::check_frontmatter(&file, diagnostics);
    lints::check_agent(&file, &tool_policy, diagnostics);
    Agent {
        description: file.string("description").unwrap_or_else(|| fallback_description(&file.body, &name)),
        name,
        path: path.clone(),
        tool_policy,
        model: file.string("model").filter(|model| model != "inherit"),
        effort: read_effort(&file, diagnostics),
        color: file.string("color"),
        skills: file.words("skills"),
        fields: file.fields,
        body: file.body,
    }
}

/// Reads an agent's tool lists. A `*` in `tools` allows everything, as having no list does.
fn read_tool_policy(file: &Markdown<'_>) -> ToolPolicy {
    ToolPolicy {
        allow: file.rules("tools").filter(|rules| rules.iter().all(|rule| rule.tool != "*")),
        deny: file.rules("disallowedTools").unwrap_or_default(),
    }
}

/// Reads an agent's effort level. An unknown one is reported and left out.
fn read_effort(file: &Markdown<'_>, diagnostics: &mut Vec<Diagnostic>) -> Option<String> {
    let effort = file.string("effort")?;
    if EFFORTS.contains(&effort.as_str()) {
        return Some(effort);
    }
    let message = format!("`{effort}` is not an effort level, so other hosts do not get it");
    let warning = Diagnostic::warning("ignored-key", message).fix(format!("use one of {}", EFFORTS.join(", ")));
    diagnostics.push(file.at("effort", warning));
    None
}

/// Reads session prose: a `hooks/*.md` file whose `inject` key says which agents get its text as they start.
///
/// Returns `None` for a file with no `inject` key, after warning of any typo or misplaced `---` that hides the key.
pub(super) fn read_injected_text(
    path: &RelPath,
    file: Markdown<'_>,
    diagnostics: &mut Vec<Diagnostic>,
) -> Option<SessionProse> {
    if !file.fields.contains_key("inject") {
        file.warn_of_misspelt_keys(&["inject"], diagnostics);
        lints::check_frontmatter(&file, diagnostics);
        return None;
    }
    refuse_unknown_prose_keys(&file, diagnostics);
    let switch = read_switch(&file, diagnostics);
    let audience = read_choices(&file, "inject", diagnostics);
    let hosts = if file.fields.contains_key("hosts") {
        read_choices(&file, "hosts", diagnostics)
    } else {
        Host::all().collect()
    };
    Some(SessionProse {
        name: stem(path).to_owned(),
        path: path.clone(),
        audience,
        switch,
        profiles: file.strings("profile"),
        hosts,
        body: file.body,
    })
}

fn refuse_unknown_prose_keys(file: &Markdown<'_>, diagnostics: &mut Vec<Diagnostic>) {
    let unknown_keys = file.fields.keys().filter(|key| !PROSE_KEYS.contains(&key.as_str()) && *key != "description");
    for key in unknown_keys.take(MAX_REPORTED_KEYS) {
        let error = Diagnostic::error("frontmatter", format!("session prose has no key `{key}`"));
        let fix = suggestion(key, PROSE_KEYS, &format!("the keys are {}", PROSE_KEYS.join(", ")));
        diagnostics.push(file.at(key, error.fix(fix)));
    }
}

/// Reads the name of the switch, such as `FND_LEAN`, by which a user turns the prose on or off.
fn read_switch(file: &Markdown<'_>, diagnostics: &mut Vec<Diagnostic>) -> Option<String> {
    let switch = file.string("switch")?;
    if !is_switch_name(&switch) {
        let error = Diagnostic::error("frontmatter", "this is not a switch's name");
        diagnostics.push(file.at("switch", error.fix("write `FND_` and capitals, as in `FND_LEAN`")));
    }
    Some(switch)
}

/// Reads a key whose words must each name a `T`. If any word does not, it reports an error and returns an empty list.
fn read_choices<T: DeserializeOwned>(file: &Markdown<'_>, key: &str, diagnostics: &mut Vec<Diagnostic>) -> Vec<T> {
    match serde_json::from_value(file.words(key).into()) {
        Ok(choices) => choices,
        Err(cause) => {
            let error = Diagnostic::error("frontmatter", cause.to_string());
            diagnostics.push(file.at(key, error.fix("use one of those values, or a list of them")));
            Vec::new()
        }
    }
}

/// The file's name without `.md`.
pub(super) fn stem(path: &RelPath) -> &str {
    path.name().strip_suffix(".md").unwrap_or(path.name())
}

/// What Claude Code shows people for a component with no description: the body's first line, else the name.
fn fallback_description(body: &str, name: &str) -> String {
    let mut lines = body.lines().map(|line| line.trim_start_matches('#').trim());
    match lines.find(|line| !line.is_empty()) {
        Some(line) => line.chars().take(MAX_FALLBACK_DESCRIPTION).collect(),
        None => name.to_owned(),
    }
}
