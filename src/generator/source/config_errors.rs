//! Mistakes in `fnd-gen.toml`, in the words of someone who writes TOML.

use super::Project;
use super::config::CONFIG_FILE;
use crate::generator::diagnostic::{Diagnostic, closest, suggestion};
use crate::generator::model::{Convention, Plugin};
use crate::protocol::Host;

const SEE_SCHEMA: &str = "`fnd-gen schema` lists every key and its type";
/// The parser's words, and ours.
const WORDS: [(&str, &str); 9] = [
    ("max recursion depth met", "it nests past the limit of 80 levels"),
    ("unknown field", "unknown key"),
    ("unknown variant", "unknown value"),
    ("missing field", "missing key"),
    ("invalid type: map", "found a table"),
    ("invalid type: sequence", "found a list"),
    ("invalid type:", "found the"),
    ("expected a sequence", "expected a list"),
    ("wanted string or table", "expected a word in quotes"),
];

pub(super) fn unreadable(text: &str, error: &toml_edit::de::Error) -> Diagnostic {
    let message =
        WORDS.iter().fold(error.message().trim().to_owned(), |message, (theirs, ours)| message.replace(theirs, ours));
    let span = error.span().unwrap_or_default();
    let typed = text.get(span.clone()).unwrap_or("");
    // The parser quotes the unknown name first, and then each known one.
    let mut names = message.split('`').skip(1).step_by(2);
    let fix = match names.next().filter(|_| message.starts_with("unknown")) {
        Some("hooks") => "hooks go under `[plugins.NAME.hooks]`".to_owned(),
        Some("hosts") if message.contains("`targets`") => "did you mean `targets`?".to_owned(),
        Some("targets") if message.contains("`hosts`") => "did you mean `hosts`?".to_owned(),
        Some(unknown) if message.starts_with("unknown value") => suggestion(unknown, names, "write one of those"),
        Some(unknown) => suggestion(unknown, names, SEE_SCHEMA),
        None if message.ends_with("expected a list") && !typed.starts_with('{') => format!("write `[{typed}]`"),
        None if message.ends_with("expected a boolean") => "write `true` or `false`, without quotes".to_owned(),
        None if typed == "false" && message.ends_with("in quotes") => "write `\"off\"`".to_owned(),
        None if typed == "true" && message.ends_with("in quotes") => "write `\"on\"`".to_owned(),
        None if message.contains("must be quoted") => "put it in straight double quotes".to_owned(),
        None if message.contains("backslash") => "separate folders with `/`".to_owned(),
        None if text.as_bytes()[..span.start].ends_with(b"\\") => {
            "separate folders with `/`; other text with a backslash goes in single quotes".to_owned()
        }
        None if message.contains("`~`") => "write the path from this file's folder".to_owned(),
        None => SEE_SCHEMA.to_owned(),
    };
    let error = Diagnostic::error("config", message).file(CONFIG_FILE).span(text, span).fix(fix);
    if toml_edit::Document::parse(text).is_ok() { error } else { error.or_lookalike(text) }
}

/// Checks the config's names against the plugins that exist.
pub(crate) fn check_config(project: &Project, plugins: &[&Plugin], diagnostics: &mut Vec<Diagnostic>) {
    let mut unmatched = Vec::new();
    let mut require = |noun: &str, name: &str, known: Vec<&str>| {
        if !known.contains(&name) {
            let only = known.first().copied().filter(|_| known.len() == 1);
            let fix =
                closest(name, known).or(only).map_or("remove the setting, or correct the name".to_owned(), |meant| {
                    format!("did you mean `{meant}`?")
                });
            diagnostics.push(project.config_error(name, format!("the source has no {noun} `{name}`")).fix(fix));
        }
    };
    for plugin in plugins {
        let profiles = || project.config.plugin(&plugin.name).profiles.iter().map(|profile| profile.name.as_str());
        let is_unsent = |prose: &&Convention| {
            let hooks = &project.config.plugin(&plugin.name).hooks;
            hooks.conventions.is_none()
                && prose.hosts.iter().any(|host| host.is_native() && project.targets().contains(host))
        };
        if let Some(prose) = plugin.conventions.iter().find(is_unsent) {
            let warning = Diagnostic::warning("config", only_from_a_hook());
            let fix = format!("add `conventions = {{}}` under `[plugins.{}.hooks]` in fnd-gen.toml", plugin.name);
            unmatched.push(warning.file(plugin.shown(&prose.path)).fix(fix));
        }
        for prose in &plugin.conventions {
            if let Some(unknown) = prose.profile.as_deref().filter(|wanted| profiles().all(|name| name != *wanted)) {
                let fix = format!("describe it under `[[plugins.{}.profiles]]` in fnd-gen.toml", plugin.name);
                let warning =
                    Diagnostic::warning("config", format!("no profile is named `{unknown}`, so no project matches it"));
                unmatched.push(warning.file(plugin.shown(&prose.path)).fix(fix));
            }
        }
    }
    for (name, settings) in &project.config.plugins {
        require("plugin", name, plugins.iter().map(|plugin| plugin.name.as_str()).collect());
        let Some(plugin) = plugins.iter().find(|plugin| plugin.name == *name) else { continue };
        for agent in settings.agents.keys() {
            require("agent", agent, plugin.agents.iter().map(|agent| agent.name.as_str()).collect());
        }
        for server in settings.mcp.keys().chain(&settings.mcp_priority) {
            require("server", server, plugin.servers.iter().map(|server| server.name.as_str()).collect());
        }
    }
    diagnostics.extend(unmatched);
}

/// Names the hosts on which no file can carry session prose.
fn only_from_a_hook() -> String {
    let hosts = Host::all().filter(|host| host.facts().prose.files_reach.is_empty());
    let titles: Vec<_> = hosts.map(Host::title).collect();
    format!("{} get session prose only from a hook", titles.join(" and "))
}
