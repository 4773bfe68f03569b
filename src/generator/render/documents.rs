//! Renders generated files, each from its values and a template. The template is built in, unless the project has an
//! override: a template of the same name that replaces it.

use handlebars::Context;

use super::context::{PluginView, Subject};
use super::finish;
use super::registry::Templates;
use crate::generator::diagnostic::Diagnostic;
use crate::generator::model::{Object, Plugin};
use crate::generator::translate::Document;
use crate::generator::translate::format::Format;
use crate::generator::translate::view::{Content, FIELDS};
use crate::generator::tree::{File, RelPath};
use crate::protocol::Host;

impl Templates {
    /// Renders one of a plugin's files, and returns it with its path in the plugin.
    pub(crate) fn document(
        &self,
        host: Host,
        plugin: &Plugin,
        document: Document,
    ) -> Result<(RelPath, File), Diagnostic> {
        let Document { path, source, content, body } = document;
        let subject = Subject::new(host, PluginView { name: &plugin.name, version: plugin.version() }, source.as_str());
        let mut file = self.render_file(content, &subject, body)?;
        if let Some(source_file) = plugin.files.get(&source) {
            // This only saves memory: the content stays the same.
            file = file.sharing_suffix_with(source_file);
        }
        Ok((path, file))
    }

    /// Renders a file that belongs to no plugin, such as a catalog or a report.
    pub(crate) fn project_file(&self, content: Content) -> Result<File, Diagnostic> {
        let no_body = String::new();
        self.render_file(content, &Subject::default(), no_body)
    }

    /// Renders a file that belongs to no plugin, from a template that reads only `fields`.
    pub(crate) fn standalone(&self, template: &'static str, fields: Object) -> Result<File, Diagnostic> {
        self.project_file(Content::named(template, FIELDS, &fields))
    }

    fn render_file(&self, content: Content, subject: &Subject<'_>, body: String) -> Result<File, Diagnostic> {
        let template = content.template;
        let format = self.format(template);
        let text = if self.is_overridden(template) {
            self.render_override(content, subject, body)?
        } else {
            finish::tidy(format, self.render(template, &subject.context(content.values, body))?)
        };
        if self.needs_parsing(template) {
            finish::check(format, &text).map_err(|cause| self.does_not_parse(template, &cause))?;
        }
        Ok(File { executable: format == Format::Executable, ..File::new(text) })
    }

    /// An override always has `fields`. It has a view only if it reads a value of it. Otherwise a view such as `agent`
    /// would pass for the optional parameter of that name in one of the author's partials.
    fn render_override(&self, content: Content, subject: &Subject<'_>, body: String) -> Result<String, Diagnostic> {
        let template = content.template;
        let views: Vec<String> = content.values.keys().filter(|name| *name != FIELDS).cloned().collect();
        let mut context = subject.context(content.values, body);
        if context.data().get(FIELDS).is_none() {
            context.data_mut()[FIELDS] = self.fields_for_override(template, &context)?.into();
        }
        if views.iter().any(|view| self.reads_view(template, view)) {
            return Ok(finish::tidy(self.format(template), self.render(template, &context)?));
        }
        if let Some(values) = context.data_mut().as_object_mut() {
            values.retain(|name, _| !views.contains(name));
        }
        self.render(template, &context)
    }

    /// An override may print `fields`, which is the data of the file that the built-in template would have written.
    fn fields_for_override(&self, template: &str, context: &Context) -> Result<Object, Diagnostic> {
        let text = self.render_built_in(template, context)?;
        finish::read_data(self.format(template), &text).map_err(|cause| self.does_not_parse(template, &cause))
    }

    fn does_not_parse(&self, template: &str, cause: &str) -> Diagnostic {
        Diagnostic::error("template", format!("the template's output does not parse: {cause}"))
            .file(self.shown_path(template))
            .fix("write values through the `json`, `toml` and `yaml` helpers")
    }
}
