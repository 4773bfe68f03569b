//! One plugin on its way to one host: what a translator reads, and where it writes documents and losses. A loss records
//! something that the plugin asks for and the host cannot do.

use serde::de::DeserializeOwned;

use super::names::Names;
use super::view::{Content, View};
use crate::generator::diagnostic::Diagnostic;
use crate::generator::model::{Kind, Loss, LossKind, Plugin};
use crate::generator::source::config::{Config, PluginConfig};
use crate::generator::tree::{RelPath, Tree};
use crate::protocol::Host;

/// As the `field` of a loss: the loss concerns the whole file, and not one key in it.
pub(crate) const WHOLE_FILE: &str = "";

/// A translation in progress. The first four fields are its input, and the others its result.
pub(crate) struct Output<'a> {
    pub(crate) host: Host,
    pub(crate) plugin: &'a Plugin,
    /// The host's names for the components of every plugin in the marketplace.
    pub(crate) names: &'a Names,
    pub(crate) config: &'a Config,
    /// The files that ship as they are. At first these are all of the plugin's.
    pub(crate) files: Tree,
    pub(crate) documents: Vec<Document>,
    pub(crate) copied_folders: Vec<CopiedFolder>,
    pub(crate) losses: Vec<Loss>,
    pub(crate) diagnostics: Vec<Diagnostic>,
}

/// A folder whose files the output has in two places.
pub(crate) struct CopiedFolder {
    pub(crate) original: RelPath,
    pub(crate) copy: RelPath,
}

/// A file that a template has yet to lay out.
#[derive(Debug)]
pub(crate) struct Document {
    /// Where the file goes, relative to the generated plugin's folder.
    pub(crate) path: RelPath,
    /// The source file, relative to the plugin's folder. The path is empty if no single file is the source, as for a
    /// manifest.
    pub(crate) source: RelPath,
    pub(crate) content: Content,
    /// The translated prose. It can be large, so it is kept out of `content`, where serializing would copy it.
    pub(crate) body: String,
}

/// Something that a host cannot do, with what that means for the plugin and what the author can do about it.
pub(crate) struct LossReason {
    pub(crate) kind: LossKind,
    pub(crate) effect: &'static str,
    pub(crate) remedy: &'static str,
}

impl LossReason {
    /// The loss that this reason causes at one place of a plugin.
    pub(crate) fn loss(&self, host: Host, plugin: &str, file: &str, field: &str) -> Loss {
        Loss {
            host,
            code: self.kind,
            effect: self.effect,
            remedy: self.remedy,
            plugin: plugin.to_owned(),
            file: file.to_owned(),
            field: field.to_owned(),
            accepted: false,
        }
    }
}

pub(crate) const FILE_REPLACED: LossReason = LossReason {
    kind: LossKind::File,
    effect: "A generated file has the same path and takes this file's place.",
    remedy: "Rename the file if the plugin needs it on this host; otherwise `exclude` it.",
};

impl<'a> Output<'a> {
    pub(crate) fn new(host: Host, plugin: &'a Plugin, names: &'a Names, config: &'a Config) -> Self {
        Self {
            host,
            plugin,
            names,
            config,
            files: plugin.files.clone(),
            documents: Vec::new(),
            copied_folders: Vec::new(),
            losses: Vec::new(),
            diagnostics: Vec::new(),
        }
    }

    /// The plugin's table in `fnd-gen.toml`.
    pub(crate) fn settings(&self) -> &'a PluginConfig {
        self.config.plugin(&self.plugin.name)
    }

    /// The table `[plugins.NAME.agents.AGENT.HOST]` of `fnd-gen.toml`, or the defaults if there is none. Each host has
    /// different keys there, so the calling translator supplies the struct to read them into.
    pub(crate) fn agent_settings<Settings: DeserializeOwned + Default>(&self, agent: &str) -> Settings {
        self.settings().agents.get(agent).and_then(|by_host| by_host.on(self.host)).unwrap_or_default()
    }

    /// The host's name for one of this plugin's components, such as `fnd-review` for `review`. It is empty for an
    /// unknown component, and on a host that keeps Claude Code's names.
    pub(crate) fn name(&self, kind: Kind, name: &str) -> &'a str {
        self.names.get(kind, &self.plugin.name, name).map_or("", |component| &component.full)
    }

    /// Like [`Self::name`], but without the plugin's name in front. The result is distinct within the plugin, and safe
    /// in a path.
    pub(crate) fn local_name(&self, kind: Kind, name: &str) -> &'a str {
        self.names.get(kind, &self.plugin.name, name).map_or("", |component| &component.local)
    }

    /// Records that the host cannot do what `field` of the plugin's `file` asks for. An empty `field` means the whole
    /// file.
    pub(crate) fn lose(&mut self, reason: &LossReason, file: &RelPath, field: &str) {
        self.losses.push(reason.loss(self.host, &self.plugin.name, file.as_str(), field));
    }

    /// Writes the translation of the component in the file `source`. Its template gets the prose as `body`.
    pub(crate) fn write_component(&mut self, path: RelPath, source: &RelPath, view: &impl View, body: String) {
        let replaces_a_file = self.files.remove(&path).is_some();
        if replaces_a_file && path != *source {
            self.lose(&FILE_REPLACED, &path, WHOLE_FILE);
        }
        self.documents.push(Document { path, source: source.clone(), content: Content::of(view), body });
    }

    /// Writes a file that has no prose and is made from the plugin as a whole, such as a manifest.
    pub(crate) fn write_file(&mut self, path: &str, view: &impl View) {
        let no_source_file = RelPath::default();
        let no_prose = String::new();
        self.write_component(RelPath::of(path), &no_source_file, view, no_prose);
    }
}
