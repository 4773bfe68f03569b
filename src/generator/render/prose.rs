//! Renders the `*.md.hbs` files of a source. Their helpers write Claude Code's forms, such as `/plugin:skill`, which
//! are then translated like any other prose.

use super::context::{PluginView, Subject};
use super::helpers::Reference;
use super::registry::Templates;
use super::reports;
use crate::generator::diagnostic::{Diagnostic, suggestion};
use crate::generator::model::{Kind, Plugin, display_path};
use crate::generator::source::config::Config;
use crate::generator::source::{PluginSource, text_of};
use crate::generator::tree::{File, RelPath, Tree};
use crate::protocol::Host;

/// A source's templates as one host sees them.
pub(crate) struct Expanded {
    /// The rendered files, by their names without `.hbs`.
    pub(crate) files: Tree,
    /// The components that helpers named, each with the file that named it.
    references: Vec<(RelPath, Reference)>,
}

impl Templates {
    /// Renders the templates at `paths` for `host`. A template that fails is reported and left out.
    pub(crate) fn expand(
        &self,
        source: &PluginSource<'_>,
        paths: &[RelPath],
        host: Host,
        config: &Config,
        diagnostics: &mut Vec<Diagnostic>,
    ) -> Expanded {
        let mut expanded = Expanded { files: Tree::new(), references: Vec::new() };
        for path in paths {
            let Some(file) = source.files.get(path) else { continue };
            let plugin = PluginView { name: &source.name, version: source.version() };
            let subject = Subject::new(host, plugin, path.as_str());
            let no_body = String::new();
            let context = subject.context(reports::models(config).values, no_body);
            let shown_path = display_path(&source.origin, path.as_str());
            match text_of(file, &shown_path).and_then(|text| self.render_prose(&shown_path, text, &context)) {
                Ok((text, references)) => {
                    let rendered = File { executable: file.executable, ..File::new(text) };
                    expanded.files.insert(RelPath::of(path.as_str().trim_end_matches(".hbs")), rendered);
                    expanded.references.extend(references.into_iter().map(|reference| (path.clone(), reference)));
                }
                Err(error) => diagnostics.push(error),
            }
        }
        expanded
    }
}

impl Expanded {
    /// Reports each component that a helper names and the plugin does not have.
    pub(crate) fn check_references(
        &self,
        source: &PluginSource<'_>,
        plugin: &Plugin,
        diagnostics: &mut Vec<Diagnostic>,
    ) {
        for (path, Reference { kind, name }) in &self.references {
            let known = component_names(plugin, *kind);
            if known.contains(&name.as_str()) {
                continue;
            }
            let text = source.files.get(path).and_then(|file| file.text().ok()).unwrap_or("");
            let error = Diagnostic::error("template", format!("the plugin has no {} `{name}`", kind.noun()))
                .file(plugin.display_path(path))
                .find(text, &format!("\"{name}\""))
                .fix(suggestion(name, known, "name one of this plugin's own"));
            diagnostics.push(error);
        }
    }
}

/// The names that the helper for `kind` accepts. The `skill` helper takes commands too.
fn component_names(plugin: &Plugin, kind: Kind) -> Vec<&str> {
    match kind {
        Kind::Agent => plugin.agents.iter().map(|agent| agent.name.as_str()).collect(),
        _ => plugin.prompts.iter().map(|prompt| prompt.name.as_str()).collect(),
    }
}
