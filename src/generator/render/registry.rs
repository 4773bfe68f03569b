//! The built-in templates, a project's overrides of them, and its partials.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::sync::{Arc, Mutex};

use handlebars::{Context, Handlebars, RenderError, RenderErrorReason, Template};

use super::helpers::{self, Reference};
use super::{conditions, includes};
use crate::generator::diagnostic::{Diagnostic, closest};
use crate::generator::model::shown;
use crate::generator::per_host::PerHost;
use crate::generator::source::text_of;
use crate::generator::tree::Tree;
use crate::protocol::Host;

/// A template that is part of the program.
pub(crate) struct BuiltInTemplate {
    /// Its path in `templates/`, without `.hbs`. An author overrides it by this name.
    pub(crate) name: &'static str,
    pub(crate) text: &'static str,
}

/// Embeds the named files of `templates/`.
macro_rules! embed_templates {
    ($($name:literal),* $(,)?) => {
        &[$($crate::generator::BuiltInTemplate {
            name: $name,
            text: include_str!(concat!(env!("CARGO_MANIFEST_DIR"), "/templates/", $name, ".hbs")),
        }),*]
    };
}
pub(crate) use embed_templates;

pub(crate) static HOST_TEMPLATES: PerHost<&[BuiltInTemplate]> = PerHost::new();

/// The templates that belong to no host.
const SHARED_TEMPLATES: &[BuiltInTemplate] = embed_templates![
    "MODELS.md",
    "PORTABILITY.md",
    "model-map.md",
    "init/env.yml",
    "init/fnd-gen.toml",
    "init/release.yml",
    "init/skill.md",
    "init/workflow.yml",
    "libexec/fnd-hook",
    "libexec/fnd-policy.json",
];

fn built_in_templates() -> impl Iterator<Item = &'static BuiltInTemplate> {
    SHARED_TEMPLATES.iter().chain(Host::all().flat_map(|host| HOST_TEMPLATES.get(host)))
}

/// What the rendered files are for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Purpose {
    Write,
    /// Only to be compared with files that were parsed when they were written, so the output of
    /// built-in templates is not parsed again.
    Compare,
}

pub(crate) struct Templates {
    purpose: Purpose,
    /// The project's own templates.
    own: Vec<String>,
    registry: Handlebars<'static>,
    /// Each template's file, as diagnostics name it, and its text.
    sources: BTreeMap<String, (String, String)>,
}

impl Templates {
    /// `overrides` is the project's templates folder, which diagnostics call `origin`.
    pub(crate) fn new(overrides: &Tree, origin: &str, purpose: Purpose, diagnostics: &mut Vec<Diagnostic>) -> Self {
        let key = |name: &str| if name == "model-map.md" { "model-map".to_owned() } else { name.to_owned() };
        let built_in = built_in_templates()
            .map(|BuiltInTemplate { name, text }| (key(name), (format!("{name}.hbs (built in)"), (*text).to_owned())));
        let mut sources: BTreeMap<_, _> = built_in.collect();
        let mut own = Vec::new();
        for (path, file) in overrides {
            let Some(name) = path.as_str().strip_suffix(".hbs") else { continue };
            let shown = shown(origin, path.as_str());
            let name = match name.strip_prefix("partials/") {
                Some(partial) => partial.trim_end_matches(".md").to_owned(),
                None if sources.contains_key(&key(name)) => key(name),
                None => {
                    let meant = closest(name, built_in_templates().map(|template| template.name));
                    let fix = meant.map_or("shared blocks go in `partials/`".to_owned(), |meant| {
                        format!("did you mean `{meant}.hbs`?")
                    });
                    diagnostics.push(
                        Diagnostic::warning("template", "no built-in template has this name, so it is not used")
                            .file(shown)
                            .fix(fix),
                    );
                    continue;
                }
            };
            match text_of(file, &shown) {
                Ok(text) => drop(sources.insert(name.clone(), (shown, text.replace("\r\n", "\n")))),
                Err(error) => diagnostics.push(error),
            }
            own.push(name);
        }
        let mut registry = Handlebars::new();
        registry.set_strict_mode(true);
        registry.register_escape_fn(handlebars::no_escape);
        helpers::register(&mut registry);
        let mut templates = Self { purpose, own, registry, sources };
        for (name, (shown, text)) in &templates.sources {
            // A broken template is reported once, and then renders nothing.
            let compiled = templates
                .compile(name, shown, text, templates.own.contains(name))
                .map_err(|error| diagnostics.push(error));
            templates.registry.register_template(name, compiled.unwrap_or_default());
        }
        templates
    }

    fn compile(&self, name: &str, shown: &str, text: &str, is_own: bool) -> Result<Template, Diagnostic> {
        if is_own {
            includes::check(text, &|name| self.sources.get(name).map(|(_, text)| text.as_str())).map_err(|cause| {
                Diagnostic::error("limit", cause)
                    .file(shown)
                    .fix("flatten the template; a partial cannot include itself")
            })?;
        }
        let template = Template::compile_with_name(text, name.to_owned()).map_err(|error| {
            let (line, column) = error.pos().unwrap_or((1, 1));
            let message = match error.reason() {
                handlebars::TemplateErrorReason::InvalidSyntax(_) => {
                    "a block or a `{{` is not closed, or is not valid".to_owned()
                }
                reason => reason.to_string(),
            };
            Diagnostic::error("template", message)
                .file(shown)
                .position(text, line, column)
                .fix("close each block, and write a literal double brace as `\\{{`")
        })?;
        // A partial may test for a parameter that its caller leaves out.
        conditions::check(&template, text, &|name| Host::from_id(name).is_none()).map_err(|error| error.file(shown))?;
        Ok(template)
    }

    pub(super) fn shown(&self, name: &str) -> &str {
        self.sources.get(name).map_or("", |(shown, _)| shown)
    }

    pub(super) fn needs_parsing(&self, name: &str) -> bool {
        self.purpose == Purpose::Write || self.own.iter().any(|own| own == name)
    }

    /// The result is held until the build ends, so it gets no spare room.
    pub(super) fn render(&self, name: &str, context: &Context) -> Result<Vec<u8>, Diagnostic> {
        thread_local!(static BUFFER: RefCell<Vec<u8>> = const { RefCell::new(Vec::new()) });
        BUFFER.with_borrow_mut(|buffer| {
            buffer.clear();
            let rendered = self.registry.render_with_context_to_write(name, context, &mut *buffer);
            rendered.map(|()| buffer.clone()).map_err(|error| self.explain(&error, self.shown(name), ""))
        })
    }

    /// Renders a template from the source, and tells which components its helpers named.
    pub(super) fn render_source(
        &self,
        shown: &str,
        text: &str,
        context: &Context,
    ) -> Result<(String, Vec<Reference>), Diagnostic> {
        let text = text.replace("\r\n", "\n");
        let template = self.compile(shown, shown, &text, true)?;
        conditions::check(&template, &text, &|name| conditions::is_in(context.data(), name))
            .map_err(|error| error.file(shown))?;
        let references = Arc::new(Mutex::new(Vec::new()));
        let mut registry = self.registry.clone();
        helpers::register_references(&mut registry, &references);
        registry.register_template(shown, template);
        let rendered =
            registry.render_with_context(shown, context).map_err(|error| self.explain(&error, shown, &text))?;
        Ok((rendered, references.lock().map(|named| named.clone()).unwrap_or_default()))
    }

    fn explain(&self, error: &RenderError, shown: &str, text: &str) -> Diagnostic {
        let inner = error.template_name.as_ref().and_then(|name| self.sources.get(name));
        let (shown, text) = inner.map_or((shown, text), |(shown, text)| (shown, text));
        let (message, fix) = match error.reason() {
            RenderErrorReason::MissingVariable(name) => (
                format!("no value is named `{}`", name.as_deref().unwrap_or("")),
                "write a literal double brace as `\\{{`",
            ),
            RenderErrorReason::PartialNotFound(name) => (
                format!("no partial is named `{name}`"),
                "add `partials/NAME.md.hbs` to the templates folder; inside the source, name that folder with `templates`",
            ),
            reason @ RenderErrorReason::HelperNotFound(_) => {
                (reason.to_string(), "the helpers are skill, agent, plugin_root, on, json, toml and yaml")
            }
            reason => (reason.to_string(), "correct the helper's arguments"),
        };
        Diagnostic::error("template", message)
            .file(shown)
            .position(text, error.line_no.unwrap_or(1), error.column_no.unwrap_or(1))
            .fix(fix)
    }
}
