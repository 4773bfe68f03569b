//! Loads a project's templates, and makes a model of each plugin as each host sees it.

use anyhow::Result;

use crate::base::paths::relative_text;
use crate::generator::diagnostic::Diagnostic;
use crate::generator::model::{CATALOG, Catalog, Object, Plugin};
use crate::generator::render::{Purpose, Templates};
use crate::generator::source::{self, PluginSource, Project};
use crate::generator::tree::Tree;
use crate::generator::tree::{has_crlf, with_lf};
use crate::protocol::Host;

/// A plugin as each host sees it. Only `*.md.hbs` files can differ by host, so a plugin with none has one model.
pub(crate) struct Loaded {
    /// It is never empty.
    models: Vec<(Host, Plugin)>,
}

impl Loaded {
    pub(super) fn name(&self) -> &str {
        let (_, plugin) = &self.models[0];
        &plugin.name
    }

    /// The model of the plugin that was made for `host`. If none was, the first model serves.
    pub(crate) fn for_host(&self, host: Host) -> &Plugin {
        let for_host = self.models.iter().find(|(made_for, _)| *made_for == host);
        let (_, plugin) = for_host.unwrap_or(&self.models[0]);
        plugin
    }
}

/// Loads one plugin for `hosts`, and returns it with the mistakes that were found in it. There is no plugin if a mistake
/// costs all of it.
pub(super) fn plugin(
    source: &PluginSource<'_>,
    hosts: &[Host],
    project: &Project,
    templates: &Templates,
) -> (Option<Loaded>, Vec<Diagnostic>) {
    let prose_templates = source.templates();
    let hosts = if prose_templates.is_empty() { &hosts[..1] } else { hosts };
    let mut models = Vec::new();
    let mut diagnostics = Vec::new();
    for &host in hosts {
        let mut mistakes = Vec::new();
        let expanded = templates.expand(source, &prose_templates, host, &project.config, &mut mistakes);
        let mut plugin = source::load_plugin(project, source, &expanded.files, &mut mistakes);
        // A template that failed leaves its skill or agent out of the model. Checking references would then report each
        // mention of that component as another error.
        let all_rendered = expanded.files.len() == prose_templates.len();
        if all_rendered {
            expanded.check_references(source, &plugin, &mut mistakes);
        }
        let Some(omissions) = source.settle(project, mistakes, &mut diagnostics) else { return (None, diagnostics) };
        plugin.omissions.extend(omissions);
        models.push((host, plugin));
    }
    (Some(Loaded { models }), diagnostics)
}

/// The built-in templates together with the project's own.
pub(super) fn templates(project: &Project, purpose: Purpose, diagnostics: &mut Vec<Diagnostic>) -> Result<Templates> {
    let origin = project.templates.as_ref().map(|folder| project.display_path(folder)).unwrap_or_default();
    let own_files = project.read_templates(diagnostics)?;
    Ok(Templates::new(&own_files, &origin, purpose, diagnostics))
}

/// `edits` are the user's files in which this build updates a version. Such a file may also be part of a plugin. The
/// plugin then gets the updated content now, so that no second build is needed.
pub(super) fn apply_stamps(project: &Project, edits: &Tree, plugins: &mut [PluginSource<'_>]) {
    for (path, edited) in edits {
        let on_disk = path.under(&project.root);
        for plugin in plugins.iter_mut() {
            let folder = plugin.folder.under(&project.source);
            let Some(in_plugin) = relative_text(&on_disk, &folder) else { continue };
            if let Some(file) = plugin.files.get_mut(in_plugin.as_str()) {
                // The edit keeps the line ends of the disk, and the plugin's file has those that git stores.
                let keeps_crlf = has_crlf(&file.bytes);
                file.bytes = if keeps_crlf { edited.bytes.clone() } else { with_lf(&edited.bytes).into_owned().into() };
            }
        }
    }
}

/// Does the same for the source's catalog, which may state a version of its own.
pub(super) fn apply_stamps_to_catalog(project: &Project, edits: &Tree, catalog: &mut Catalog) {
    let Some(edited) = edits.get(project.display_path(&project.source.join(CATALOG)).as_str()) else { return };
    let members: Object = edited.text().ok().and_then(|text| serde_json::from_str(text).ok()).unwrap_or_default();
    catalog.fields.extend(members.into_iter().filter(|(key, _)| key == "version" || key == "metadata"));
}
