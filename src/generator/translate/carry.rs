//! The steps that every host but Claude Code shares.

use serde_json::{Value, json};

use super::losses;
use super::output::{Output, object};
use crate::generator::model::{Agent, Kind, Object, Prompt, Server, Transport, as_text};
use crate::generator::source::overrides::ServerOverride;
use crate::generator::tree::{self, RelPath};
use crate::protocol::Host;

impl<'a> Output<'a> {
    /// Keeps every file that the host can take as it is, and drops those that are translated.
    pub(crate) fn keep_plain_files(&mut self) {
        let plugin = self.plugin;
        self.drop_manifests_of(Host::all());
        let components =
            plugin.prompts.iter().map(|prompt| &prompt.path).chain(plugin.agents.iter().map(|agent| &agent.path));
        for path in components.chain(&plugin.wiring).chain(&plugin.hooks.module_files) {
            self.files.remove(path);
        }
        // A file that is read by its path stays, beside its translation. No host takes it for its own.
        for (path, file) in plugin.named_files.iter().filter_map(|path| plugin.files.get_key_value(path)) {
            if self.files.contains_key(path) || path.name() == "SKILL.md" {
                continue;
            } else if path.is_within("commands") || plugin.wiring.contains(path) {
                self.lose(&losses::NAMED_FILE, path, "");
            } else {
                self.files.insert(path.clone(), file.clone());
            }
        }
        let portable = RelPath::of("plugin.json");
        if self
            .files
            .get(&portable)
            .is_some_and(|file| file.text().is_ok_and(|text| text.contains("agent-plugins.org/schemas")))
        {
            self.files.remove(&portable);
            self.lose(&losses::PORTABLE_MANIFEST, &portable, "");
        }
        self.rewrite_references();
    }

    /// Drops the source's own manifests for `hosts`: they give way to ours.
    pub(crate) fn drop_manifests_of(&mut self, hosts: impl Iterator<Item = Host>) {
        let folders: Vec<_> = hosts.filter_map(|host| host.facts().plugins.manifest_folder.as_deref()).collect();
        self.files.retain(|path, _| !folders.iter().any(|folder| path.is_within(folder)));
    }

    /// Gives a skill that moves to `folder` a copy of its files. The originals stay, since scripts
    /// and other skills may reach them by their old paths.
    pub(crate) fn copy_skill_files(&mut self, prompt: &Prompt, folder: &RelPath) {
        let home = prompt.path.parent();
        if prompt.kind != Kind::Skill || home == *folder {
            return;
        }
        let shipped = tree::below(&self.plugin.files, &home)
            .filter_map(|(path, tail, _)| Some((folder.join(tail), self.files.get(path)?.clone())));
        let copies: Vec<_> = shipped.collect();
        self.files.extend(copies);
    }

    /// The frontmatter that the Agent Skills standard allows.
    pub(crate) fn skill_fields(&self, prompt: &Prompt, name: &str) -> Object {
        let text = |key: &str| prompt.fields.get(key).filter(|value| value.is_string());
        let metadata = prompt
            .fields
            .get("metadata")
            .and_then(Value::as_object)
            .map(|map| map.iter().map(|(key, value)| (key.clone(), as_text(value).into())).collect::<Object>());
        object(json!({
            "name": name,
            "description": self.rename(&prompt.description),
            "license": text("license"),
            "compatibility": text("compatibility"),
            "metadata": metadata,
        }))
    }

    /// The host's id for a Claude Code model, with the row's effort. An alias with no row is a loss.
    pub(crate) fn model(&mut self, alias: Option<&str>, file: &RelPath) -> Option<(&'a str, Option<&'a str>)> {
        let alias = alias.filter(|alias| *alias != "inherit")?;
        let model = self.config.models.get(alias).and_then(|row| row.on(self.host));
        if model.is_none() {
            self.lose(&losses::MODEL, file, &format!("model: {alias}"));
        }
        model
    }

    /// An agent's model and effort. Its own effort beats the model map's, and an override beats both.
    pub(crate) fn agent_model(&mut self, agent: &'a Agent, overrides: &Object) -> (Option<&'a str>, Option<&'a str>) {
        let mapped =
            if overrides.contains_key("model") { None } else { self.model(agent.model.as_deref(), &agent.path) };
        (mapped.map(|(model, _)| model), agent.effort.as_deref().or(mapped.and_then(|(_, effort)| effort)))
    }

    /// The servers with this host's overrides applied.
    pub(crate) fn servers(&mut self) -> Vec<Server> {
        let mut servers = Vec::new();
        for server in &self.plugin.servers {
            let patch = self.settings().mcp.get(&server.name).and_then(|overrides| overrides.on(self.host));
            if patch.is_some_and(|patch| patch.enabled == Some(false)) {
                continue;
            }
            for key in &server.claude_keys {
                self.lose(&losses::SERVER_KEY, &server.declared_in, &format!("{}.{key}", server.name));
            }
            let transport = patch.map_or_else(|| server.transport.clone(), |patch| patched(&server.transport, patch));
            if matches!(transport, Transport::WebSocket) {
                self.lose(&losses::WEBSOCKET, &server.declared_in, &server.name);
            } else {
                servers.push(Server { transport, ..server.clone() });
            }
        }
        servers
    }
}

fn patched(transport: &Transport, patch: &ServerOverride) -> Transport {
    let mut transport = match (transport.clone(), patch.url.clone(), patch.command.clone()) {
        (Transport::Http { headers, .. }, Some(url), _) => Transport::Http { url, headers, sse: false },
        (_, Some(url), _) => Transport::Http { url, headers: Vec::new(), sse: false },
        (Transport::Stdio { args, env, .. }, None, Some(command)) => Transport::Stdio { command, args, env },
        (_, None, Some(command)) => Transport::Stdio { command, args: Vec::new(), env: Vec::new() },
        (transport, None, None) => transport,
    };
    match &mut transport {
        Transport::Stdio { args, env, .. } => {
            *args = patch.args.clone().unwrap_or(std::mem::take(args));
            *env = patch.env.clone().map_or(std::mem::take(env), Vec::from_iter);
        }
        Transport::Http { headers, .. } => {
            *headers = patch.headers.clone().map_or(std::mem::take(headers), Vec::from_iter)
        }
        Transport::WebSocket => {}
    }
    transport
}
