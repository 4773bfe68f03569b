//! One plugin on its way to one host.

use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::Value;

use super::Names;
use crate::generator::diagnostic::Diagnostic;
use crate::generator::model::{Kind, Loss, LossKind, Object, Plugin};
use crate::generator::source::config::{Config, PluginConfig};
use crate::generator::tree::{RelPath, Tree};
use crate::protocol::Host;

pub(crate) struct Output<'a> {
    pub(crate) host: Host,
    pub(crate) plugin: &'a Plugin,
    pub(crate) names: &'a Names,
    pub(crate) config: &'a Config,
    /// Files that ship as they are.
    pub(crate) files: Tree,
    pub(crate) documents: Vec<Document>,
    pub(crate) losses: Vec<Loss>,
    pub(crate) diagnostics: Vec<Diagnostic>,
}

/// A file that a template has yet to lay out.
#[derive(Debug)]
pub(crate) struct Document {
    pub(crate) path: RelPath,
    pub(crate) template: &'static str,
    /// The file that it is made from, relative to the plugin.
    pub(crate) source: RelPath,
    /// The structured part, for a serializer.
    pub(crate) fields: Object,
    pub(crate) body: String,
}

/// A kind of loss: its code, effect and remedy.
pub(crate) struct LossReason {
    pub(crate) kind: LossKind,
    pub(crate) effect: &'static str,
    pub(crate) remedy: &'static str,
}

impl LossReason {
    pub(crate) fn loss(&self, host: Host, plugin: &str, file: &str, field: &str) -> Loss {
        let (plugin, file, field) = (plugin.to_owned(), file.to_owned(), field.to_owned());
        Loss { host, code: self.kind, effect: self.effect, remedy: self.remedy, plugin, file, field, accepted: false }
    }
}

const FILE_REPLACED: LossReason = LossReason {
    kind: LossKind::File,
    effect: "A generated file has the same path and takes this file's place.",
    remedy: "Rename the file if the plugin needs it on this host; otherwise `exclude` it.",
};

impl<'a> Output<'a> {
    pub(crate) fn of(host: Host, plugin: &'a Plugin, names: &'a Names, config: &'a Config) -> Self {
        let mut out = Self {
            host,
            plugin,
            names,
            config,
            files: plugin.files.clone(),
            documents: Vec::new(),
            losses: Vec::new(),
            diagnostics: Vec::new(),
        };
        super::translator(host).plugin(&mut out);
        out
    }

    pub(crate) fn settings(&self) -> &'a PluginConfig {
        self.config.plugin(&self.plugin.name)
    }

    /// The author's settings for an agent on this host, as the type that the host names in its `HostSettings`.
    pub(crate) fn agent_settings<Settings: DeserializeOwned>(&self, agent: &str) -> Option<Settings> {
        self.settings().agents.get(agent)?.on(self.host)
    }

    /// The host's name for one of this plugin's components.
    pub(crate) fn name(&self, kind: Kind, name: &str) -> &'a str {
        self.names.of(kind, &self.plugin.name, name).map_or("", |named| &named.full)
    }

    /// The same without the plugin's name: distinct within the plugin, and safe in a path.
    pub(crate) fn local_name(&self, kind: Kind, name: &str) -> &'a str {
        self.names.of(kind, &self.plugin.name, name).map_or("", |named| &named.local)
    }

    pub(crate) fn lose(&mut self, reason: &LossReason, file: &RelPath, field: &str) {
        self.losses.push(reason.loss(self.host, &self.plugin.name, file.as_str(), field));
    }

    pub(crate) fn write(
        &mut self,
        path: RelPath,
        template: &'static str,
        source: &RelPath,
        fields: impl Serialize,
        body: String,
    ) {
        if self.files.remove(&path).is_some() && path != *source {
            self.lose(&FILE_REPLACED, &path, "");
        }
        self.documents.push(Document { path, template, source: source.clone(), fields: object(fields), body });
    }

    /// Writes a document that has no prose and comes from the plugin as a whole.
    pub(crate) fn write_data(&mut self, path: &str, template: &'static str, fields: impl Serialize) {
        self.write(RelPath::of(path), template, &RelPath::default(), fields, String::new());
    }
}

/// The members of a struct or map, without the absent ones: hosts refuse `null`.
pub(crate) fn object(fields: impl Serialize) -> Object {
    match serde_json::to_value(fields) {
        Ok(Value::Object(mut fields)) => {
            fields.retain(|_, value| !value.is_null());
            fields
        }
        _ => Object::new(),
    }
}
