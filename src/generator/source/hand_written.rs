//! Checks the settings by which an author keeps hand-written parts for one host: `manifest`, `own-hooks` and
//! `unprefixed-skills` under `[plugins.NAME]`.

use super::packaging::packaging;
use super::project::Project;
use crate::generator::diagnostic::{Diagnostic, suggestion};
use crate::generator::model::{Object, Plugin};
use crate::generator::tree::RelPath;
use crate::protocol::Host;

pub(super) fn check(project: &Project, plugin: &Plugin) -> Vec<Diagnostic> {
    let settings = project.config.plugin(&plugin.name);
    let mut diagnostics = Vec::new();
    for host in Host::all() {
        if let Some(members) = settings.manifest.on(host) {
            diagnostics.extend(manifest_errors(project, host, members));
        }
        if let Some(path) = settings.own_hooks.on(host) {
            diagnostics.extend(own_hooks_error(project, plugin, host, path));
        }
        if settings.unprefixed_skills.contains(&host) && packaging(host).prefixes_skills {
            let message = format!("{} itself puts the plugin's name before a skill's", host.title());
            let error = project.config_error("unprefixed-skills", message);
            diagnostics.push(error.fix(format!("take `{host}` out of the list")));
        }
    }
    diagnostics
}

/// A host may refuse a whole plugin for one key of its manifest.
fn manifest_errors(project: &Project, host: Host, members: &Object) -> Vec<Diagnostic> {
    let title = host.title();
    let Some(manifest) = &packaging(host).manifest else {
        return vec![project.config_error("manifest", format!("{title} has no manifest")).fix("remove the table")];
    };
    let mut errors = Vec::new();
    for (key, value) in members {
        let Some(kind) = manifest.keys.get(key) else {
            let known: Vec<&str> = manifest.keys.keys().map(String::as_str).collect();
            let fix = suggestion(key, known.iter().copied(), &format!("you can set {}", known.join(", ")));
            errors
                .push(project.config_error(key, format!("`{key}` cannot be set in the manifest for {title}")).fix(fix));
            continue;
        };
        if !kind.accepts(value) {
            let error = project.config_error(key, format!("{title} takes no such value for `{key}`"));
            errors.push(error.fix(format!("write {}", kind.description())));
        }
    }
    errors
}

fn own_hooks_error(project: &Project, plugin: &Plugin, host: Host, path: &str) -> Option<Diagnostic> {
    let Some(format) = &packaging(host).own_hooks else {
        let error = project.config_error(path, format!("{} cannot be given hooks of your own writing", host.title()));
        return Some(error.fix("remove the key; your Claude Code hooks run there"));
    };
    let Some(file) = RelPath::parse(path).and_then(|path| plugin.files.get(&path)) else {
        let error = project.config_error(path, format!("the plugin has no file `{path}`"));
        return Some(error.fix("give its path from the plugin's folder, and add it to `include` if you have that"));
    };
    let content = file.text().ok().and_then(|text| serde_json::from_str::<Object>(text).ok());
    let has_hooks = content.is_some_and(|members| members.get("hooks").is_some_and(|hooks| hooks.is_object()));
    if format.merged_into.is_some() && !has_hooks {
        let error = project.config_error(path, format!("`{path}` is no JSON object with a table `hooks`"));
        return Some(error.fix("correct the file"));
    }
    None
}
