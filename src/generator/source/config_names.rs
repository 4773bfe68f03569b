//! Checks `fnd-gen.toml` and the loaded plugins against each other.
//!
//! Each plugin, agent and server that the config names must exist. The config must also provide the hook and the
//! profiles (kinds of project) that a plugin's session prose needs.

use super::config::PluginConfig;
use super::hand_written;
use super::project::Project;
use crate::generator::diagnostic::{Cost, Diagnostic, closest, did_you_mean};
use crate::generator::model::{Catalog, EntryOutcome, Plugin, SessionProse};
use crate::protocol::Host;

/// Reports settings for what the source does not have, and session prose that lacks its settings. The config may also
/// name a plugin that the `catalog` lists and the build leaves out.
pub(crate) fn check_config(
    project: &Project,
    catalog: &Catalog,
    plugins: &[&Plugin],
    diagnostics: &mut Vec<Diagnostic>,
) {
    let mut plugin_names: Vec<&str> = plugins.iter().map(|plugin| plugin.name.as_str()).collect();
    let left_out = catalog.entries().filter(|(_, outcome)| **outcome == EntryOutcome::LeftOut);
    plugin_names.extend(left_out.filter_map(|(entry, _)| entry["name"].as_str()));
    for (name, settings) in &project.config.plugins {
        diagnostics.extend(unknown_name(project, "plugin", name, &plugin_names));
        if let Some(plugin) = plugins.iter().find(|plugin| plugin.name == *name) {
            check_component_names(project, plugin, settings, diagnostics);
            diagnostics.extend(hand_written::check(project, plugin));
        }
    }
    for plugin in plugins {
        diagnostics.extend(prose_without_hook(project, plugin));
        check_profile_names(project, plugin, diagnostics);
    }
}

/// Checks that the plugin has each agent and server that its settings name.
fn check_component_names(
    project: &Project,
    plugin: &Plugin,
    settings: &PluginConfig,
    diagnostics: &mut Vec<Diagnostic>,
) {
    let agents: Vec<&str> = plugin.agents.iter().map(|agent| agent.name.as_str()).collect();
    let fenced_agents = settings.hooks.mcp_fence.iter().flat_map(|fence| fence.agents.keys());
    for name in settings.agents.keys().chain(fenced_agents) {
        diagnostics.extend(unknown_name(project, "agent", name, &agents));
    }
    let servers: Vec<&str> = plugin.servers.iter().map(|server| server.name.as_str()).collect();
    for name in settings.mcp.keys().chain(&settings.mcp_priority) {
        diagnostics.extend(unknown_name(project, "server", name, &servers));
    }
}

/// The error for a `name` in the config that is not among the `known` names. `noun` is a word such as `agent`.
fn unknown_name(project: &Project, noun: &str, name: &str, known: &[&str]) -> Option<Diagnostic> {
    if known.contains(&name) {
        return None;
    }
    let meant = match known {
        [only] => Some(*only),
        _ => closest(name, known.iter().copied()),
    };
    let fix = match meant {
        Some(meant) => did_you_mean(meant),
        None => "remove the setting, or correct the name".to_owned(),
    };
    Some(project.config_error(name, format!("the source has no {noun} `{name}`")).costs(Cost::Nothing).fix(fix))
}

/// The warning for a plugin that has session prose for Claude Code, if the config lacks the `conventions` hook that
/// would send it. For the other hosts, translation reports the missing hook as a loss.
fn prose_without_hook(project: &Project, plugin: &Plugin) -> Option<Diagnostic> {
    if project.config.plugin(&plugin.name).hooks.conventions.is_some() {
        return None;
    }
    let prose = plugin.session_prose.iter().find(|prose| is_built_for_native_host(project, prose))?;
    // `files_reach` is empty for a host on which a plugin cannot supply files that the model always reads.
    let hosts_with_hooks = Host::all().filter(|host| !host.facts().hooks.events.is_empty());
    let hosts_needing_hook = hosts_with_hooks.filter(|host| host.facts().prose.files_reach.is_empty());
    let titles: Vec<&str> = hosts_needing_hook.map(Host::title).collect();
    let message = format!("{} get session prose only from a hook", titles.join(" and "));
    let fix = format!("add `conventions = {{}}` under `[plugins.{}.hooks]` in fnd-gen.toml", plugin.name);
    Some(Diagnostic::warning("config", message).file(plugin.display_path(&prose.path)).fix(fix))
}

fn is_built_for_native_host(project: &Project, prose: &SessionProse) -> bool {
    prose.hosts.iter().any(|host| host.is_native() && project.targets().contains(host))
}

/// Checks that the config describes each profile that the plugin's session prose names.
fn check_profile_names(project: &Project, plugin: &Plugin, diagnostics: &mut Vec<Diagnostic>) {
    let profiles = &project.config.plugin(&plugin.name).profiles;
    for prose in &plugin.session_prose {
        for name in &prose.profiles {
            if profiles.iter().any(|profile| profile.name == *name) {
                continue;
            }
            let message = format!("no profile is named `{name}`, so no project matches it");
            let fix = format!("describe it under `[[plugins.{}.profiles]]` in fnd-gen.toml", plugin.name);
            diagnostics.push(Diagnostic::warning("config", message).file(plugin.display_path(&prose.path)).fix(fix));
        }
    }
}
