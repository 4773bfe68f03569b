//! The steps that every host but Claude Code shares: carrying over plain files, skills, models and MCP servers.

use std::borrow::Cow;
use std::collections::HashSet;

use serde::Serialize;
use serde_json::Value;

use super::losses;
use super::output::{CopiedFolder, FILE_REPLACED, Output, WHOLE_FILE};
use super::own_manifest::manifest_and_catalog_of;
use crate::generator::model::{Agent, Kind, Object, Prompt, Server, Transport, as_text};
use crate::generator::source::file_references::references_in_value;
use crate::generator::source::overrides::ServerOverride;
use crate::generator::tree::{self, FileBelow, RelPath};
use crate::protocol::Host;

/// The frontmatter that the Agent Skills standard allows.
#[derive(Serialize)]
pub(crate) struct StandardSkill<'a> {
    name: &'a str,
    pub(super) description: Cow<'a, str>,
    license: Option<&'a str>,
    pub(super) compatibility: Option<&'a str>,
    /// The standard allows only text as a value here.
    metadata: Option<Object>,
}

/// A model and a reasoning effort, in the host's words. With `None`, the session's model or effort applies.
#[derive(Default)]
pub(crate) struct ModelChoice<'a> {
    pub(crate) model: Option<&'a str>,
    pub(crate) effort: Option<&'a str>,
}

impl<'a> ModelChoice<'a> {
    /// The choice for an agent whose model is named in the author's settings. The `[models]` table of `fnd-gen.toml` is
    /// then not used.
    pub(crate) fn effort_only(agent: &'a Agent) -> Self {
        Self { model: None, effort: agent.effort.as_deref() }
    }
}

impl<'a> Output<'a> {
    /// Keeps every file that the host can take as it is, and drops those that are translated.
    pub(crate) fn keep_plain_files(&mut self) {
        self.drop_manifests_of(Host::all());
        self.drop_translated_files();
        self.restore_named_files();
        self.drop_portable_manifest();
        self.rewrite_references();
    }

    /// Drops any manifests and catalogs that the source has for `hosts`, since generated ones replace them.
    pub(crate) fn drop_manifests_of(&mut self, hosts: impl Iterator<Item = Host>) {
        for path in hosts.flat_map(manifest_and_catalog_of) {
            if !self.plugin.named_files.contains(&path) {
                self.files.remove(&path);
            }
        }
    }

    fn drop_translated_files(&mut self) {
        let plugin = self.plugin;
        for path in plugin.component_paths().chain(&plugin.hook_and_server_files).chain(&plugin.hooks.module_files) {
            self.files.remove(path);
        }
    }

    /// Puts back each dropped file that prose or a script looks for, so that its path still works. The translator must
    /// keep its host from loading such a command or agent beside the translation. A config of hooks or servers is not put
    /// back, since hosts load those unasked. Skills are left to `restore_named_skills`.
    fn restore_named_files(&mut self) {
        let plugin = self.plugin;
        for path in &plugin.named_files {
            let Some(file) = plugin.files.get(path) else { continue };
            if plugin.hook_and_server_files.contains(path) {
                self.lose(&losses::NAMED_FILE, path, WHOLE_FILE);
            } else if path.name() != "SKILL.md" {
                self.files.entry(path.clone()).or_insert_with(|| file.clone());
            }
        }
    }

    /// Puts back the `SKILL.md` of each skill that has moved, if prose or a script looks for it. Call it once the skills
    /// are written, and only for a host that loads no skill but those in its manifest.
    pub(crate) fn restore_named_skills(&mut self) {
        let plugin = self.plugin;
        let written: HashSet<&RelPath> = self.documents.iter().map(|document| &document.path).collect();
        for path in plugin.named_files.iter().filter(|path| path.name() == "SKILL.md" && !written.contains(path)) {
            if let Some(file) = plugin.files.get(path) {
                self.files.entry(path.clone()).or_insert_with(|| file.clone());
            }
        }
    }

    /// Leaves out each plain file that the host would load by itself, although Claude Code does not. Call it once the
    /// components are written.
    pub(crate) fn drop_files_that_would_load(&mut self, would_load: impl Fn(&RelPath) -> bool) {
        let mut strays: Vec<RelPath> = self.files.keys().filter(|path| would_load(path)).cloned().collect();
        // The author wants a file loaded if the config adds it to the manifest.
        if let Some(members) = self.settings().manifest.on(self.host) {
            let wanted = references_in_value(&members.clone().into(), &strays.iter().cloned().collect());
            strays.retain(|path| !wanted.contains(path));
        }
        for path in strays {
            self.files.remove(&path);
            self.lose(&losses::STRAY_FILE, &path, WHOLE_FILE);
        }
    }

    /// Drops a manifest of the Agent Plugins standard at the plugin's root.
    fn drop_portable_manifest(&mut self) {
        let path = RelPath::of("plugin.json");
        let text = self.files.get(&path).and_then(|file| file.text().ok());
        if text.is_some_and(|text| text.contains("agent-plugins.org/schemas")) {
            self.files.remove(&path);
            self.lose(&losses::PORTABLE_MANIFEST, &path, WHOLE_FILE);
        }
    }

    /// Gives a skill that moves to `folder` a copy of its files. The originals stay, since scripts and other skills may
    /// reach them by their old paths.
    pub(crate) fn copy_skill_files(&mut self, prompt: &Prompt, folder: &RelPath) {
        let old_folder = prompt.path.parent();
        if prompt.kind != Kind::Skill || old_folder == *folder {
            return;
        }
        let mut copies = Vec::new();
        for FileBelow { path, from_folder: path_in_skill, .. } in tree::below(&self.plugin.files, &old_folder) {
            if let Some(file) = self.files.get(path) {
                copies.push((folder.join(path_in_skill), file.clone()));
            }
        }
        self.copied_folders.push(CopiedFolder { original: old_folder, copy: folder.clone() });
        for (path, copy) in copies {
            let replaced = self.files.insert(path.clone(), copy.clone());
            if replaced.is_some_and(|file| file != copy) {
                self.lose(&FILE_REPLACED, &path, WHOLE_FILE);
            }
        }
    }

    /// The standard frontmatter of a skill, or of a command that becomes one. The host knows it as `name`.
    pub(crate) fn standard_skill(&self, prompt: &'a Prompt, name: &'a str) -> StandardSkill<'a> {
        StandardSkill {
            name,
            description: self.with_host_names(&prompt.description),
            license: prompt.fields.get("license").and_then(Value::as_str),
            compatibility: prompt.fields.get("compatibility").and_then(Value::as_str),
            metadata: prompt.fields.get("metadata").and_then(Value::as_object).map(with_text_values),
        }
    }

    /// Looks up a Claude Code model, such as `opus`, in the `[models]` table of `fnd-gen.toml`. If the table has no
    /// model for this host, that is recorded as a loss of `file`.
    pub(crate) fn mapped_model(&mut self, alias: Option<&str>, file: &RelPath) -> ModelChoice<'a> {
        let Some(alias) = alias.filter(|alias| *alias != "inherit") else { return ModelChoice::default() };
        let Some((model, effort)) = self.config.models.get(alias).and_then(|row| row.on(self.host)) else {
            self.lose(&losses::MODEL, file, &format!("model: {alias}"));
            return ModelChoice::default();
        };
        ModelChoice { model: Some(model), effort }
    }

    /// An agent's model and effort. An effort in its frontmatter wins over the effort in `[models]`.
    pub(crate) fn agent_model(&mut self, agent: &'a Agent) -> ModelChoice<'a> {
        let mapped = self.mapped_model(agent.model.as_deref(), &agent.path);
        ModelChoice { model: mapped.model, effort: agent.effort.as_deref().or(mapped.effort) }
    }

    /// The MCP servers that this host gets, with the author's overrides applied. A WebSocket server is left out, as a
    /// loss.
    pub(crate) fn servers(&mut self) -> Vec<Server> {
        let mut servers = Vec::new();
        for original in &self.plugin.servers {
            if self.is_server_turned_off(original) {
                continue;
            }
            let mut server = original.clone();
            if let Some(patch) = self.server_override(original) {
                server.transport = patched(server.transport, patch);
                self.override_startup_time(&mut server, patch);
            }
            for key in &server.claude_keys {
                self.lose(&losses::SERVER_KEY, &server.declared_in, &format!("{}.{key}", server.name));
            }
            if matches!(server.transport, Transport::WebSocket) {
                self.lose(&losses::WEBSOCKET, &server.declared_in, &server.name);
            } else {
                servers.push(server);
            }
        }
        servers
    }

    /// Whether the author leaves the server out on this host.
    pub(crate) fn is_server_turned_off(&self, server: &Server) -> bool {
        self.server_override(server).is_some_and(|patch| patch.enabled == Some(false))
    }

    fn server_override(&self, server: &Server) -> Option<&'a ServerOverride> {
        self.settings().mcp.get(&server.name)?.on(self.host)
    }

    fn override_startup_time(&mut self, server: &mut Server, patch: &ServerOverride) {
        let Some(seconds) = patch.startup_timeout_sec else { return };
        server.startup_seconds = Some(seconds.get().into());
        if !self.host.facts().plugins.takes_server_startup_time {
            self.lose(&losses::SERVER_KEY, &server.declared_in, &format!("{}.startup_timeout_sec", server.name));
        }
    }
}

/// Lets the author's `setting` for one key of an agent replace the value that was `translated` from its frontmatter.
///
/// The caller writes all remaining settings after the translated keys. So a setting that is used here is taken out, or
/// its key would be written twice. If `translated` is `None`, the setting stays and the result is `None`.
pub(crate) fn overridden<T>(translated: Option<T>, setting: &mut Option<impl Into<T>>) -> Option<T> {
    let translated = translated?;
    Some(setting.take().map_or(translated, Into::into))
}

fn with_text_values(map: &Object) -> Object {
    map.iter().map(|(key, value)| (key.clone(), as_text(value).into())).collect()
}

/// Applies the author's override to a server's transport.
fn patched(transport: Transport, patch: &ServerOverride) -> Transport {
    let mut transport = with_patched_target(transport, patch);
    match &mut transport {
        Transport::Stdio { args, env, .. } => {
            if let Some(new_args) = &patch.args {
                args.clone_from(new_args);
            }
            if let Some(new_env) = &patch.env {
                *env = new_env.clone().into_iter().collect();
            }
        }
        Transport::Http { headers, .. } => {
            if let Some(new_headers) = &patch.headers {
                *headers = new_headers.clone().into_iter().collect();
            }
        }
        Transport::WebSocket => {}
    }
    transport
}

/// An override with a `url` makes the server remote. Otherwise, an override with a `command` makes it local. A server
/// that stays remote keeps its headers, and a server that stays local keeps its `args` and `env`.
fn with_patched_target(transport: Transport, patch: &ServerOverride) -> Transport {
    if let Some(url) = patch.url.clone() {
        return match transport {
            Transport::Http { headers, .. } => Transport::Http { url, headers, sse: false },
            _ => Transport::Http { url, headers: Vec::new(), sse: false },
        };
    }
    if let Some(command) = patch.command.clone() {
        return match transport {
            Transport::Stdio { args, env, .. } => Transport::Stdio { command, args, env },
            _ => Transport::Stdio { command, args: Vec::new(), env: Vec::new() },
        };
    }
    transport
}
