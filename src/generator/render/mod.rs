//! Lays documents out through Handlebars, and proves that each still parses.

mod conditions;
mod helpers;
mod includes;
mod registry;
mod reports;

use serde::Serialize;
use serde_json::Value;

pub(crate) use registry::{BuiltInTemplate, HOST_TEMPLATES, Purpose, Templates, embed_templates};
pub(crate) use reports::{models, portability};

use crate::generator::diagnostic::{Diagnostic, suggestion};
use crate::generator::model::{Object, Plugin, shown};
use crate::generator::source::config::Config;
use crate::generator::source::{PluginSource, text_of, yaml};
use crate::generator::translate::Document;
use crate::generator::tree::{File, RelPath, Tree};
use crate::protocol::Host;

/// What every template sees.
#[derive(Default, Serialize)]
struct Context<'a> {
    host: Option<HostName>,
    plugin: Option<PluginName<'a>>,
    /// The file that the document is made from, relative to the plugin.
    source: &'a str,
    #[serde(skip)]
    fields: Object,
    #[serde(skip)]
    body: String,
}

#[derive(Serialize)]
struct HostName {
    id: &'static str,
    title: &'static str,
}

#[derive(Serialize)]
struct PluginName<'a> {
    name: &'a str,
    version: Option<&'a str>,
}

impl<'a> Context<'a> {
    fn of(host: Host, name: &'a str, version: Option<&'a str>) -> Self {
        Self {
            host: Some(HostName { id: host.id(), title: host.title() }),
            plugin: Some(PluginName { name, version }),
            ..Self::default()
        }
    }

    /// The two large members are moved, not copied.
    fn into_handlebars(self) -> handlebars::Context {
        let mut value = serde_json::to_value(&self).unwrap_or_default();
        (value["fields"], value["body"]) = (self.fields.into(), self.body.into());
        value.into()
    }
}

/// A source's templates as one host sees them.
pub(crate) struct Expanded {
    /// By their names without `.hbs`.
    pub(crate) files: Tree,
    /// The components that helpers named, each with the file that named it.
    pub(crate) references: Vec<(RelPath, helpers::Reference)>,
}

impl Templates {
    pub(crate) fn document(
        &self,
        host: Host,
        plugin: &Plugin,
        document: Document,
    ) -> Result<(RelPath, File), Diagnostic> {
        let Document { path, template, source, fields, body } = document;
        let context =
            Context { source: source.as_str(), fields, body, ..Context::of(host, &plugin.name, plugin.version()) };
        let executable = template == "libexec/fnd-hook";
        let file = File { executable, ..self.structured(template, context)? };
        Ok(match plugin.files.get(&source) {
            Some(source) => (path, file.made_from(source)),
            None => (path, file),
        })
    }

    /// Renders a file that belongs to no plugin.
    pub(crate) fn standalone(&self, template: &str, fields: Object) -> Result<File, Diagnostic> {
        self.structured(template, Context { fields, ..Context::default() })
    }

    fn structured(&self, template: &str, context: Context<'_>) -> Result<File, Diagnostic> {
        let has_frontmatter = context.fields.contains_key("description");
        let bytes = self.render(template, &context.into_handlebars())?;
        if !self.needs_parsing(template) {
            return Ok(File::new(bytes));
        }
        // Handlebars writes only text.
        let text = std::str::from_utf8(&bytes).unwrap_or_default();
        let parsed = match template.rsplit('.').next() {
            Some("json") => {
                serde_json::from_str::<serde::de::IgnoredAny>(text).map(drop).map_err(|error| error.to_string())
            }
            Some("toml") => toml_edit::Document::parse(text).map(drop).map_err(|error| error.message().to_owned()),
            Some("yaml" | "yml") => strict_yaml(text),
            Some("md" | "mdc") if has_frontmatter => yaml::split_frontmatter(text)
                .ok_or("frontmatter must start on line 1".to_owned())
                .and_then(|(head, _)| strict_yaml(head)),
            _ => Ok(()),
        };
        parsed.map(|()| File::new(bytes)).map_err(|cause| {
            Diagnostic::error("template", format!("the template's output does not parse: {cause}"))
                .file(self.shown(template))
                .fix("write values through the `json`, `toml` and `yaml` helpers")
        })
    }

    /// Renders the `*.md.hbs` files at `paths`. Helpers write Claude Code's forms, which are then
    /// translated like any other prose.
    pub(crate) fn expand(
        &self,
        source: &PluginSource<'_>,
        paths: &[RelPath],
        host: Host,
        config: &Config,
        diagnostics: &mut Vec<Diagnostic>,
    ) -> Expanded {
        let mut expanded = Expanded { files: Tree::new(), references: Vec::new() };
        for (path, file) in paths.iter().filter_map(|path| source.files.get_key_value(path)) {
            let context = Context {
                source: path.as_str(),
                fields: models(config),
                ..Context::of(host, &source.name, source.version())
            };
            let shown = shown(&source.origin, path.as_str());
            match text_of(file, &shown).and_then(|text| self.render_source(&shown, text, &context.into_handlebars())) {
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
        for (path, reference) in &self.references {
            let known = reference.candidates(plugin);
            if !known.contains(&reference.name.as_str()) {
                let text = source.files.get(path).and_then(|file| file.text().ok()).unwrap_or("");
                let error = Diagnostic::error(
                    "template",
                    format!("the plugin has no {} `{}`", reference.kind.noun(), reference.name),
                );
                let fix = suggestion(&reference.name, known, "name one of this plugin's own");
                diagnostics
                    .push(error.file(plugin.shown(path)).find(text, &format!("\"{}\"", reference.name)).fix(fix));
            }
        }
    }
}

fn strict_yaml(text: &str) -> Result<(), String> {
    match yaml::read_strictly(text) {
        Ok(Value::Object(_)) => Ok(()),
        Ok(_) => Err("it is not a map".to_owned()),
        Err(error) => Err(error.message),
    }
}
