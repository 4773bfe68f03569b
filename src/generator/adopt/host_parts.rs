//! Takes over what an author wrote by hand for each host: a manifest's keys, and a hook file or an adapter.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use anyhow::Result;
use serde::Serialize;
use serde_json::{Value, json};

use super::notes::{Note, Notes};
use crate::generator::model::{Object, Plugin, slug};
use crate::generator::plan::{Plan, plugin_folder};
use crate::generator::source::file_references::{files_at, references_in_value};
use crate::generator::source::packaging::{ManifestFormat, packaging};
use crate::generator::tree::{self, File, RelPath};
use crate::protocol::Host;

const SCRIPT_ENDINGS: [&str; 3] = [".js", ".mjs", ".ts"];

/// The settings under `[plugins.NAME]` that keep one plugin as each host's users know it.
#[derive(Default, Serialize)]
pub(super) struct HostParts {
    /// The plugin's name, written as a TOML key.
    key: String,
    unprefixed_skills: Vec<Host>,
    own_hooks: BTreeMap<Host, RelPath>,
    #[serde(skip)]
    manifests: BTreeMap<Host, Object>,
    /// `manifests` as sections of the config. Their keys may be tables to any depth, so a serializer writes them.
    manifest_tables: String,
    /// The hosts for which the author has written something.
    #[serde(skip)]
    pub(super) hosts: BTreeSet<Host>,
    /// The folders that only such a host loads.
    #[serde(skip)]
    loaded_folders: Vec<RelPath>,
    #[serde(skip)]
    pub(super) notes: Notes,
}

impl HostParts {
    pub(super) fn of(plugin: &Plugin, plan: &Plan) -> Result<Self> {
        let mut parts = Self { key: toml_edit::Key::new(&plugin.name).to_string(), ..Self::default() };
        for host in Host::translated() {
            parts.add_host(host, plugin, plan);
        }
        if !parts.manifests.is_empty() {
            let config = json!({"plugins": {&plugin.name: {"manifest": parts.manifests}}});
            parts.manifest_tables = toml_edit::ser::to_string_pretty(&config)?.trim_end().to_owned();
        }
        Ok(parts)
    }

    pub(super) fn has_settings(&self) -> bool {
        !self.unprefixed_skills.is_empty() || !self.own_hooks.is_empty() || !self.manifests.is_empty()
    }

    /// The files and folders that these settings name. `existing` has the paths of the plugin's files.
    pub(super) fn named_paths(&self, existing: &BTreeSet<RelPath>) -> Vec<RelPath> {
        let mut paths: Vec<RelPath> = self.own_hooks.values().chain(&self.loaded_folders).cloned().collect();
        for members in self.manifests.values() {
            paths.extend(references_in_value(&members.clone().into(), existing));
        }
        paths
    }

    fn add_host(&mut self, host: Host, plugin: &Plugin, plan: &Plan) {
        let manifest = HandWritten::find(host, plugin);
        let own_hooks = find_own_hooks(host, plugin, manifest.as_ref());
        if manifest.is_none() && own_hooks.is_none() {
            return;
        }
        self.hosts.insert(host);
        if !packaging(host).prefixes_skills && !plugin.prompts.is_empty() {
            self.unprefixed_skills.push(host);
        }
        if let Some(path) = own_hooks {
            let detail = format!("runs on {} in place of your Claude Code hooks", host.title());
            self.notes.taken_over.push(Note::new(plugin.display_path(&path), detail));
            self.own_hooks.insert(host, path);
        }
        if let Some(manifest) = manifest {
            let generated = plan.output.get(&plugin_folder(host, plugin).join(&manifest.format.file));
            let keys = manifest.sort_keys(&generated.and_then(json_object).unwrap_or_default());
            self.note_manifest(&manifest, &keys);
            self.loaded_folders.extend(manifest.format.loaded_folders.iter().map(|folder| RelPath::of(folder)));
            if !keys.kept.is_empty() {
                self.manifests.insert(host, keys.kept);
            }
        }
    }

    fn note_manifest(&mut self, manifest: &HandWritten<'_>, keys: &SortedKeys) {
        let file = manifest.plugin.display_path(&manifest.path);
        let title = manifest.host.title();
        if !keys.kept.is_empty() {
            let names: Vec<&str> = keys.kept.keys().map(String::as_str).collect();
            self.notes.taken_over.push(Note::new(&file, format!("{} for {title}", names.join(", "))));
        }
        if !keys.lost.is_empty() && !manifest.format.is_shared {
            let detail = format!("the generated manifest for {title} differs in {}", keys.lost.join(", "));
            self.notes.left.push(Note::new(file, detail));
        } else if manifest.format.is_loaded_from_root {
            let detail = format!("{title} loads it for users who do not install what `dist` publishes");
            self.notes.left.push(Note::new(file, detail));
        } else {
            self.notes.can_be_deleted.push(Note::new(file, format!("the build writes one for {title}")));
        }
    }
}

/// A manifest that the author wrote for one host.
struct HandWritten<'a> {
    host: Host,
    plugin: &'a Plugin,
    format: &'static ManifestFormat,
    path: RelPath,
    members: Object,
}

/// What becomes of a hand-written manifest's keys. One that the generated manifest covers is in neither list.
#[derive(Default)]
struct SortedKeys {
    kept: Object,
    lost: Vec<String>,
}

impl<'a> HandWritten<'a> {
    fn find(host: Host, plugin: &'a Plugin) -> Option<Self> {
        let format = packaging(host).manifest.as_ref()?;
        let is_for_host = |file: &&File| file.text().is_ok_and(|text| text.contains(&format.recognised_by));
        for path in format.hand_written.iter().map(|path| RelPath::of(path)) {
            let Some(mut members) = plugin.files.get(&path).filter(is_for_host).and_then(json_object) else { continue };
            for (key, file) in &format.default_files {
                if plugin.files.contains_key(file.as_str()) {
                    members.entry(key).or_insert(file.as_str().into());
                }
            }
            return Some(Self { host, plugin, format, path, members });
        }
        None
    }

    /// `generated` is the manifest that a build writes while the config has no keys for it.
    fn sort_keys(&self, generated: &Object) -> SortedKeys {
        let mut keys = SortedKeys::default();
        for (key, value) in &self.members {
            // A key that the source's manifest has too is not repeated, so that it is maintained in one place.
            let comes_from_source = self.plugin.fields.get(key) == Some(value) && generated.get(key) == Some(value);
            if value.is_null() || comes_from_source {
                continue;
            }
            if self.format.keys.get(key).is_some_and(|kind| kind.accepts(value)) {
                keys.kept.insert(key.clone(), without_nulls(value));
            } else if !self.is_covered(key, value) {
                keys.lost.push(format!("`{key}`"));
            }
        }
        keys
    }

    /// Whether the generated manifest does the same as a key that an author cannot set.
    fn is_covered(&self, key: &str, value: &Value) -> bool {
        match (key, value) {
            ("$schema" | "version", _) => true,
            ("name", Value::String(name)) => *name == slug(&self.plugin.name),
            ("mcpServers", Value::Object(servers)) => {
                servers.keys().all(|name| self.plugin.servers.iter().any(|server| server.name == *name))
            }
            (_, Value::Object(members)) => members.is_empty() && self.plugin.hooks.handlers.is_empty(),
            (_, Value::Array(items)) => items.iter().all(|item| self.is_covered(key, item)),
            (_, Value::String(path)) => RelPath::parse(path).is_some_and(|path| self.is_built_from(&path)),
            _ => false,
        }
    }

    /// Whether the file or folder holds parts of the Claude Code plugin, or is the hook file that is kept.
    fn is_built_from(&self, path: &RelPath) -> bool {
        let parts = self.plugin.component_paths().chain(&self.plugin.hook_and_server_files).cloned().collect();
        !files_at(&parts, path).is_empty() || self.named_hook_file().as_ref() == Some(path)
    }

    /// The file that this manifest names for the hooks.
    fn named_hook_file(&self) -> Option<RelPath> {
        let pointer = packaging(self.host).own_hooks.as_ref()?.named_by.as_deref()?;
        let path = RelPath::parse(Value::from(self.members.clone()).pointer(pointer)?.as_str()?)?;
        self.plugin.files.contains_key(&path).then_some(path)
    }
}

/// The hook file or the adapter that the author wrote for the host. Claude Code's own hook file does not count.
fn find_own_hooks(host: Host, plugin: &Plugin, manifest: Option<&HandWritten<'_>>) -> Option<RelPath> {
    if let Some(named) = manifest.and_then(HandWritten::named_hook_file) {
        return (!plugin.hook_and_server_files.contains(&named)).then_some(named);
    }
    let mut scripts = Vec::new();
    for folder in &packaging(host).own_hooks.as_ref()?.folders {
        let files = tree::below(&plugin.files, &RelPath::of(folder)).filter(|found| !found.from_folder.contains('/'));
        scripts.extend(files.map(|found| found.path).filter(|path| is_adapter_script(path)));
    }
    // Among several scripts, some serve only the repository's own developers.
    let namesake = scripts.iter().find(|path| path.name().starts_with(&slug(&plugin.name)));
    namesake.or(scripts.first()).map(|path| (*path).clone())
}

fn is_adapter_script(path: &RelPath) -> bool {
    SCRIPT_ENDINGS.iter().any(|ending| path.name().ends_with(ending))
}

fn json_object(file: &File) -> Option<Object> {
    serde_json::from_str(file.text().ok()?).ok()
}

/// TOML has no null.
fn without_nulls(value: &Value) -> Value {
    match value {
        Value::Array(items) => items.iter().filter(|item| !item.is_null()).map(without_nulls).collect(),
        Value::Object(members) => {
            let present = members.iter().filter(|(_, member)| !member.is_null());
            present.map(|(key, member)| (key.clone(), without_nulls(member))).collect()
        }
        other => other.clone(),
    }
}

/// Whether the file is where an author writes a manifest for one host alone.
pub(super) fn is_host_manifest(path: &RelPath) -> bool {
    let formats = Host::all().filter_map(|host| packaging(host).manifest.as_ref()).filter(|format| !format.is_shared);
    formats.flat_map(|format| &format.hand_written).any(|name| Path::new(path.as_str()).ends_with(name))
}
