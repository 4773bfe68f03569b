//! Reads skills, commands, agents and session prose from their Markdown.

use serde::de::DeserializeOwned;

use super::frontmatter::{MAX_NAMED_KEYS, Markdown};
use super::lints;
use crate::generator::diagnostic::{Diagnostic, suggestion};
use crate::generator::model::{Agent, Convention, Kind, Prompt};
use crate::generator::tree::RelPath;
use crate::protocol::Host;
use crate::protocol::policy::is_switch_name;
use crate::protocol::tools::ToolPolicy;

#[rustfmt::skip]
const PROMPT_KEYS: [&str; 20] = [
    "name", "description", "when_to_use", "allowed-tools", "disallowed-tools", "model", "effort", "arguments",
    "argument-hint", "hooks", "context", "agent", "disable-model-invocation", "user-invocable", "shell", "paths",
    "license", "compatibility", "metadata", "version",
];
#[rustfmt::skip]
const AGENT_KEYS: [&str; 17] = [
    "name", "description", "tools", "disallowedTools", "model", "effort", "maxTurns", "skills", "color", "memory",
    "background", "isolation", "omitClaudeMd", "initialPrompt", "mcpServers", "permissionMode", "hooks",
];
const PROSE_KEYS: [&str; 4] = ["inject", "switch", "profile", "hosts"];
const EFFORTS: [&str; 5] = ["low", "medium", "high", "xhigh", "max"];

pub(super) fn prompt(
    kind: Kind,
    name: String,
    path: &RelPath,
    file: Markdown<'_>,
    diagnostics: &mut Vec<Diagnostic>,
) -> Prompt {
    file.misspelt_keys(&PROMPT_KEYS, diagnostics);
    let parts: Vec<_> = ["description", "when_to_use"].iter().filter_map(|key| file.string(key)).collect();
    let description =
        if parts.is_empty() { first_line(&file.body).unwrap_or(&name).to_owned() } else { parts.join(" - ") };
    lints::frontmatter(&file, diagnostics);
    lints::prompt(&file, kind, &description, diagnostics);
    Prompt {
        kind,
        name,
        path: path.clone(),
        description,
        // Claude Code does not show the model what has no description.
        model_invocable: !parts.is_empty() && file.flag("disable-model-invocation") != Some(true),
        user_invocable: file.flag("user-invocable") != Some(false),
        argument_hint: file.string("argument-hint"),
        grants: file.rules("allowed-tools").unwrap_or_default(),
        arguments: file.words("arguments"),
        fields: file.fields,
        body: file.body,
    }
}

pub(super) fn agent(prefix: &str, path: &RelPath, file: Markdown<'_>, diagnostics: &mut Vec<Diagnostic>) -> Agent {
    file.misspelt_keys(&AGENT_KEYS, diagnostics);
    let name = [prefix, &file.string("name").unwrap_or_else(|| stem(path).to_owned())].concat();
    let tool_policy = ToolPolicy {
        allow: file.rules("tools").filter(|rules| rules.iter().all(|rule| rule.tool != "*")),
        deny: file.rules("disallowedTools").unwrap_or_default(),
    };
    lints::frontmatter(&file, diagnostics);
    lints::agent(&file, &tool_policy, diagnostics);
    let (effort, unknown) = match file.string("effort") {
        Some(effort) if !EFFORTS.contains(&effort.as_str()) => (None, Some(effort)),
        effort => (effort, None),
    };
    if let Some(effort) = unknown {
        let warning = Diagnostic::warning(
            "ignored-key",
            format!("`{effort}` is not an effort level, so other hosts do not get it"),
        );
        diagnostics.push(file.at("effort", warning.fix(format!("use one of {}", EFFORTS.join(", ")))));
    }
    Agent {
        description: file.string("description").unwrap_or_else(|| first_line(&file.body).unwrap_or(&name).to_owned()),
        name,
        path: path.clone(),
        tool_policy,
        model: file.string("model").filter(|model| model != "inherit"),
        effort,
        color: file.string("color"),
        skills: file.words("skills"),
        fields: file.fields,
        body: file.body,
    }
}

/// `None` for a file that does not ask to be injected.
pub(super) fn convention(path: &RelPath, file: Markdown<'_>, diagnostics: &mut Vec<Diagnostic>) -> Option<Convention> {
    if !file.fields.contains_key("inject") {
        file.misspelt_keys(&["inject"], diagnostics);
        lints::frontmatter(&file, diagnostics);
        return None;
    }
    for key in file
        .fields
        .keys()
        .filter(|key| !PROSE_KEYS.contains(&key.as_str()) && *key != "description")
        .take(MAX_NAMED_KEYS)
    {
        let fix = suggestion(key, PROSE_KEYS, &format!("the keys are {}", PROSE_KEYS.join(", ")));
        diagnostics
            .push(file.at(key, Diagnostic::error("frontmatter", format!("session prose has no key `{key}`")).fix(fix)));
    }
    let switch = file.string("switch");
    if switch.as_deref().is_some_and(|name| !is_switch_name(name)) {
        diagnostics.push(
            file.at(
                "switch",
                Diagnostic::error("frontmatter", "this is not a switch's name")
                    .fix("write `FND_` and capitals, as in `FND_LEAN`"),
            ),
        );
    }
    Some(Convention {
        name: stem(path).to_owned(),
        path: path.clone(),
        audience: choices(&file, "inject", diagnostics),
        switch,
        profile: file.string("profile"),
        hosts: if file.fields.contains_key("hosts") {
            choices(&file, "hosts", diagnostics)
        } else {
            Host::all().collect()
        },
        body: file.body,
    })
}

fn choices<T: DeserializeOwned>(file: &Markdown<'_>, key: &str, diagnostics: &mut Vec<Diagnostic>) -> Vec<T> {
    serde_json::from_value(file.words(key).into()).unwrap_or_else(|error| {
        diagnostics.push(file.at(
            key,
            Diagnostic::error("frontmatter", error.to_string()).fix("use one of those values, or a list of them"),
        ));
        Vec::new()
    })
}

pub(super) fn stem(path: &RelPath) -> &str {
    path.name().strip_suffix(".md").unwrap_or(path.name())
}

/// What Claude Code shows people for a component with no description.
fn first_line(body: &str) -> Option<&str> {
    let line = body.lines().map(|line| line.trim_start_matches('#').trim()).find(|line| !line.is_empty())?;
    Some(line.char_indices().nth(100).map_or(line, |(end, _)| &line[..end]))
}
