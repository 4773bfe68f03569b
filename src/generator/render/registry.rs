//! Holds the built-in templates, a project's overrides of them and its partials, and turns Handlebars' errors into
//! diagnostics. An override is a file in the project's templates folder that has the name of a built-in template, and
//! replaces it. A partial is a block that other templates include.
//!
//! A built-in template gives its name up to an override, and a host's template also to its partial form. It then stays
//! in the registry as `NAME (built in)`.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::sync::Mutex;

use handlebars::{
    Context, Handlebars, RenderContext, RenderError, RenderErrorReason, Renderable, Template, TemplateError,
    TemplateErrorReason,
};

use super::built_in::{BuiltInTemplate, built_in_templates, host_templates, template_of_fields};
use super::helpers::{self, Reference};
use super::{conditions, includes};
use crate::generator::diagnostic::{Diagnostic, closest};
use crate::generator::model::display_path;
use crate::generator::source::text_of;
use crate::generator::translate::format::Format;
use crate::generator::tree::Tree;
use crate::protocol::Host;

/// Every template of a project, compiled.
pub(crate) struct Templates {
    purpose: Purpose,
    registry: Handlebars<'static>,
    /// The text of each template, by its name in `registry`.
    sources: BTreeMap<String, Source>,
}

/// What the rendered files are for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Purpose {
    Write,
    /// The files are only compared with those on disk, which were parsed when they were written. So the output of
    /// built-in templates is not parsed again.
    Compare,
}

/// A template before it is compiled.
struct Source {
    /// Its file, as diagnostics name it.
    shown_path: String,
    text: String,
    format: Format,
    /// Whether it comes from the project, and is not built in.
    is_from_project: bool,
}

impl Source {
    fn built_in(template: &BuiltInTemplate) -> Self {
        let shown_path = format!("{}.hbs (built in)", template.name);
        Self { shown_path, text: template.text.to_owned(), format: template.format, is_from_project: false }
    }

    fn from_project(shown_path: String, text: &str) -> Self {
        Self { shown_path, text: text.replace("\r\n", "\n"), format: Format::Text, is_from_project: true }
    }
}

impl Templates {
    /// `project_files` are the files of the project's templates folder. `shown_folder` is that folder's path as
    /// diagnostics name it.
    pub(crate) fn new(
        project_files: &Tree,
        shown_folder: &str,
        purpose: Purpose,
        diagnostics: &mut Vec<Diagnostic>,
    ) -> Self {
        let mut registry = Handlebars::new();
        registry.set_strict_mode(true);
        registry.register_escape_fn(handlebars::no_escape);
        helpers::register(&mut registry);

        let mut templates = Self { purpose, registry, sources: BTreeMap::new() };
        for template in built_in_templates() {
            templates.sources.insert(registry_name(template.name).to_owned(), Source::built_in(template));
        }
        templates.add_partial_forms();
        templates.add_project_files(project_files, shown_folder, diagnostics);
        templates.compile_all(diagnostics);
        templates
    }

    /// Whether the project has another text for the built-in template of this `name`.
    pub(crate) fn is_changed_by_project(&self, name: &str) -> bool {
        let Some(source) = self.sources.get(name).filter(|source| source.is_from_project) else { return false };
        !built_in_templates().any(|template| template.name == name && template.text == source.text)
    }

    /// The template's file, as diagnostics name it.
    pub(super) fn shown_path(&self, name: &str) -> &str {
        self.sources.get(name).map_or("", |source| &source.shown_path)
    }

    pub(super) fn format(&self, name: &str) -> Format {
        self.sources.get(name).map_or(Format::Text, |source| source.format)
    }

    pub(super) fn is_overridden(&self, name: &str) -> bool {
        self.sources.get(name).is_some_and(|source| source.is_from_project)
    }

    /// Whether the template's output must be proved to parse.
    pub(super) fn needs_parsing(&self, name: &str) -> bool {
        self.purpose == Purpose::Write || self.is_overridden(name)
    }

    /// Renders the project's override of this name, or else the built-in template.
    pub(super) fn render(&self, name: &str, context: &Context) -> Result<String, Diagnostic> {
        if self.is_overridden(name) {
            self.render_registered(name, context)
        } else {
            self.render_built_in(name, context)
        }
    }

    /// Renders the built-in template of this name, whether or not the project overrides it.
    pub(super) fn render_built_in(&self, name: &str, context: &Context) -> Result<String, Diagnostic> {
        let set_aside = set_aside_name(name);
        let registered_as = if self.sources.contains_key(&set_aside) { &set_aside } else { name };
        self.render_registered(registered_as, context)
    }

    /// Whether the template, or a partial that it includes, names a value of the view, as `agent.name` does for `agent`.
    pub(super) fn reads_view(&self, name: &str, view: &str) -> bool {
        let Some(text) = self.text(name) else { return false };
        includes::any_tag_contains(text, &format!("{view}."), &|partial| self.text(partial))
    }

    fn text(&self, name: &str) -> Option<&str> {
        Some(&self.sources.get(name)?.text)
    }

    fn render_registered(&self, name: &str, context: &Context) -> Result<String, Diagnostic> {
        // The text grows in a buffer that is used again, so that each file takes one allocation of the right size.
        thread_local!(static BUFFER: RefCell<Vec<u8>> = const { RefCell::new(Vec::new()) });
        BUFFER.with_borrow_mut(|buffer| {
            buffer.clear();
            let rendered = self.registry.render_with_context_to_write(name, context, &mut *buffer);
            // `explain` looks up the text of a registered template by itself.
            let text_not_needed = "";
            rendered.map_err(|error| self.explain(&error, self.shown_path(name), text_not_needed))?;
            // Handlebars writes only text.
            Ok(String::from_utf8(buffer.clone()).unwrap_or_default())
        })
    }

    /// Renders a template from the source, and tells which components its helpers named.
    pub(super) fn render_prose(
        &self,
        shown_path: &str,
        text: &str,
        context: &Context,
    ) -> Result<(String, Vec<Reference>), Diagnostic> {
        let source = Source::from_project(shown_path.to_owned(), text);
        let template = self.compile(shown_path, &source)?;
        conditions::check(&template, &source.text, &|name| conditions::is_in(context.data(), name))
            .map_err(|error| error.file(shown_path))?;

        let references = Mutex::new(Vec::new());
        let rendered = {
            let mut rendering = RenderContext::new(template.name.as_ref());
            helpers::register_references(&mut rendering, &references);
            template.renders(&self.registry, context, &mut rendering)
        };
        let rendered = rendered.map_err(|error| self.explain(&error, shown_path, &source.text))?;
        Ok((rendered, references.into_inner().unwrap_or_default()))
    }

    /// Adds the project's partials and overrides.
    fn add_project_files(&mut self, files: &Tree, shown_folder: &str, diagnostics: &mut Vec<Diagnostic>) {
        for (path, file) in files {
            let Some(stem) = path.as_str().strip_suffix(".hbs") else { continue };
            let shown_path = display_path(shown_folder, path.as_str());
            let name = if let Some(partial) = stem.strip_prefix("partials/") {
                partial.trim_end_matches(".md")
            } else if self.sources.contains_key(registry_name(stem)) {
                registry_name(stem)
            } else {
                diagnostics.push(overrides_nothing(stem).file(shown_path));
                continue;
            };
            match text_of(file, &shown_path) {
                Ok(text) => self.add_project_template(name, Source::from_project(shown_path, text)),
                Err(error) => diagnostics.push(error),
            }
        }
    }

    /// An override may include another host template as a partial. That template's view is then missing, so what is
    /// included is a form of it that prints `fields`.
    fn add_partial_forms(&mut self) {
        for template in host_templates() {
            if let Some(text) = template_of_fields(template.format) {
                self.replace(template.name, Source::built_in(&BuiltInTemplate { text, ..*template }));
            }
        }
    }

    /// An override takes the format of the built-in template that it replaces.
    fn add_project_template(&mut self, name: &str, source: Source) {
        let format = self.format(name);
        self.replace(name, Source { format, ..source });
    }

    /// Gives `name` to `source`. The first built-in template that had the name is set aside for `render_built_in`.
    fn replace(&mut self, name: &str, source: Source) {
        let replaced = self.sources.insert(name.to_owned(), source);
        if let Some(built_in) = replaced.filter(|replaced| !replaced.is_from_project) {
            self.sources.entry(set_aside_name(name)).or_insert(built_in);
        }
    }

    /// A broken template is reported once, and then renders nothing.
    fn compile_all(&mut self, diagnostics: &mut Vec<Diagnostic>) {
        for (name, source) in &self.sources {
            let template = match self.compile(name, source) {
                Ok(template) => template,
                Err(error) => {
                    diagnostics.push(error);
                    Template::default()
                }
            };
            self.registry.register_template(name, template);
        }
    }

    fn compile(&self, name: &str, source: &Source) -> Result<Template, Diagnostic> {
        if source.is_from_project {
            self.check_limits(source)?;
        }
        let template =
            Template::compile_with_name(&source.text, name.to_owned()).map_err(|error| syntax_error(&error, source))?;
        // A partial may test for a parameter that its caller leaves out, so an unknown name is allowed here. Only a
        // host's id used as a condition, as in `{{#if claude}}`, is surely a mistake.
        conditions::check(&template, &source.text, &|name| Host::from_id(name).is_none())
            .map_err(|error| error.file(&source.shown_path))?;
        Ok(template)
    }

    fn check_limits(&self, source: &Source) -> Result<(), Diagnostic> {
        let measured = includes::check(&source.text, &|partial| self.text(partial));
        measured.map_err(|cause| {
            Diagnostic::error("limit", cause)
                .file(&source.shown_path)
                .fix("flatten the template; a partial cannot include itself")
        })
    }

    /// Makes a diagnostic of a rendering error. It points into the registered template or partial that the error names.
    /// If the error names none, it points into `text`, the content of the file `shown_path`.
    fn explain(&self, error: &RenderError, shown_path: &str, text: &str) -> Diagnostic {
        let (shown_path, text) = match error.template_name.as_ref().and_then(|name| self.sources.get(name)) {
            Some(source) => (source.shown_path.as_str(), source.text.as_str()),
            None => (shown_path, text),
        };
        render_error(error.reason()).file(shown_path).position(
            text,
            error.line_no.unwrap_or(1),
            error.column_no.unwrap_or(1),
        )
    }
}

/// The model map is included as a partial, and the name of a partial has no `.md`.
fn registry_name(template: &str) -> &str {
    if template == "model-map.md" { "model-map" } else { template }
}

/// The name under which a built-in template stays in the registry once it has given its own up.
fn set_aside_name(name: &str) -> String {
    format!("{name} (built in)")
}

fn overrides_nothing(name: &str) -> Diagnostic {
    let fix = match closest(name, built_in_templates().map(|template| template.name)) {
        Some(meant) => format!("did you mean `{meant}.hbs`?"),
        None => "shared blocks go in `partials/`".to_owned(),
    };
    Diagnostic::warning("template", "no built-in template has this name, so it is not used").fix(fix)
}

fn syntax_error(error: &TemplateError, source: &Source) -> Diagnostic {
    let (line, column) = error.pos().unwrap_or((1, 1));
    let message = match error.reason() {
        TemplateErrorReason::InvalidSyntax(_) => "a block or a `{{` is not closed, or is not valid".to_owned(),
        reason => reason.to_string(),
    };
    Diagnostic::error("template", message)
        .file(&source.shown_path)
        .position(&source.text, line, column)
        .fix("close each block, and write a literal double brace as `\\{{`")
}

fn render_error(reason: &RenderErrorReason) -> Diagnostic {
    let (message, fix) = match reason {
        RenderErrorReason::MissingVariable(name) => {
            (format!("no value is named `{}`", name.as_deref().unwrap_or("")), "write a literal double brace as `\\{{`")
        }
        RenderErrorReason::PartialNotFound(name) => (
            format!("no partial is named `{name}`"),
            "add `partials/NAME.md.hbs` to the templates folder; inside the source, name that folder with `templates`",
        ),
        RenderErrorReason::HelperNotFound(_) => {
            (reason.to_string(), "the helpers are skill, agent, plugin_root, on, json, toml and yaml")
        }
        _ => (reason.to_string(), "correct the helper's arguments"),
    };
    Diagnostic::error("template", message).fix(fix)
}
