//! `--only`: takes the other kinds of component out of a source, before it is built.

use serde_json::Value;

use super::entries::parse_json;
use crate::base::paths::slashed;
use crate::generator::model::{CATALOG, Kind, MANIFEST, Plugin};
use crate::generator::source::Project;
use crate::generator::source::config::{ComponentKind, PluginConfig};
use crate::generator::tree::{self, File, RelPath, Tree};

/// `plugins` are the models of the whole source, and `files` are the source's files.
pub(super) fn keep_only(kinds: &[ComponentKind], plugins: &[&Plugin], project: &mut Project, files: &mut Tree) {
    for kind in ComponentKind::ALL.into_iter().filter(|kind| !kinds.contains(kind)) {
        for plugin in plugins {
            let folder = project.root.join(&plugin.origin);
            let folder = RelPath::of(&slashed(folder.strip_prefix(&project.source).unwrap_or(&folder)));
            for path in files_of(kind, plugin).iter().filter(|path| path.as_str() != MANIFEST) {
                files.remove(&folder.join(path.as_str()));
                files.remove(&folder.join(&format!("{path}.hbs")));
            }
            edit_json(files, &folder.join(MANIFEST), |manifest| remove_keys(manifest, kind));
        }
        edit_json(files, &RelPath::of(CATALOG), |catalog| {
            for entry in catalog["plugins"].as_array_mut().into_iter().flatten() {
                remove_keys(entry, kind);
            }
        });
        for settings in project.config.plugins.values_mut() {
            forget_settings(settings, kind);
        }
    }
}

/// The files that declare a kind. Those in its default folder count too, since they load once the manifest names no others.
fn files_of(kind: ComponentKind, plugin: &Plugin) -> Vec<RelPath> {
    let prompts =
        |kind: Kind| plugin.prompts.iter().filter(move |prompt| prompt.kind == kind).map(|prompt| prompt.path.clone());
    let ending_in = |folder: &str, ending: &'static str| {
        let paths = tree::below(&plugin.files, &RelPath::of(folder)).map(|found| found.path.clone());
        paths.filter(move |path| path.name().ends_with(ending))
    };
    let mut paths = Vec::new();
    match kind {
        ComponentKind::Skills => paths.extend(prompts(Kind::Skill).chain(ending_in("skills", "SKILL.md"))),
        ComponentKind::Commands => paths.extend(prompts(Kind::Command).chain(ending_in("commands", ".md"))),
        ComponentKind::Agents => {
            paths.extend(plugin.agents.iter().map(|agent| agent.path.clone()).chain(ending_in("agents", ".md")))
        }
        ComponentKind::Hooks => {
            paths.extend(["hooks/hooks.json", "monitors/monitors.json"].map(RelPath::of));
            paths.extend(plugin.hooks.handlers.iter().map(|handler| handler.declared_in.clone()));
            paths.extend(plugin.hooks.module_declarations.iter().cloned());
            paths.extend(plugin.session_prose.iter().map(|prose| prose.path.clone()));
        }
        ComponentKind::Mcp => {
            paths.extend([".mcp.json", ".lsp.json"].map(RelPath::of));
            paths.extend(
                plugin.servers.iter().map(|server| server.declared_in.clone()).chain(plugin.bundles.iter().cloned()),
            );
        }
    }
    paths
}

/// Whatever else starts by itself goes with the hooks, or with the servers.
fn remove_keys(manifest: &mut Value, kind: ComponentKind) {
    let keys: &[&str] = match kind {
        ComponentKind::Skills => &["skills"],
        ComponentKind::Commands => &["commands"],
        ComponentKind::Agents => &["agents"],
        ComponentKind::Hooks => &["hooks", "monitors"],
        ComponentKind::Mcp => &["mcpServers", "lspServers", "channels"],
    };
    if let Some(members) = manifest.as_object_mut() {
        members.retain(|key, _| !keys.contains(&key.as_str()));
    }
}

fn forget_settings(settings: &mut PluginConfig, kind: ComponentKind) {
    match kind {
        ComponentKind::Skills | ComponentKind::Commands => {}
        ComponentKind::Agents => settings.agents.clear(),
        ComponentKind::Hooks => {
            settings.hooks = Default::default();
            settings.own_hooks = Default::default();
        }
        ComponentKind::Mcp => {
            settings.mcp.clear();
            settings.mcp_priority.clear();
        }
    }
}

fn edit_json(files: &mut Tree, path: &RelPath, change: impl FnOnce(&mut Value)) {
    let Some(old) = files.get(path).and_then(|file| parse_json(&file.bytes)) else { return };
    let mut new = old.clone();
    change(&mut new);
    if new != old {
        files.insert(path.clone(), File::new(format!("{new:#}\n")));
    }
}
