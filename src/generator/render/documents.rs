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
        let mut file = self.render_file(content.template, subject.context(content.values, body))?;
        if let Some(source_file) = plugin.files.get(&source) {
            // This only saves memory: the content stays the same.
            file = file.made_from(source_file);
        }
        Ok((path, file))
    }

    /// Renders a file that belongs to no plugin, such as a catalog or a report.
    pub(crate) fn project_file(&self, content: Content) -> Result<File, Diagnostic> {
        let no_body = String::new();
        self.render_file(content.template, Subject::default().context(content.values, no_body))
    }

    /// Renders a file that belongs to no plugin, from a template that reads only `fields`.
    pub(crate) fn standalone(&self, template: &'static str, fields: Object) -> Result<File, Diagnostic> {
        self.project_file(Content::named(template, FIELDS, &fields))
    }

    fn render_file(&self, template: &str, mut context: Context) -> Result<File, Diagnostic> {
        let format = self.format(template);
        if self.is_overridden(template) && context.data().get(FIELDS).is_none() {
            context.data_mut()[FIELDS] = self.fields_for_override(template, &context)?.into();
        }
        let text = finish::tidy(format, self.render(template, &context)?);
        if self.needs_parsing(template) {
            finish::check(format, &text).map_err(|cause| self.does_not_parse(template, &cause))?;
        }
        Ok(File { executable: format == Format::Executable, ..File::new(text) })
    }

    /// An override may print `fields`, which is the data of the file that the built-in template would have written.
    fn fields_for_override(&self, template: &str, context: &Context) -> Result<Object, Diagnostic> {
        let text = self.render_overridden(template, context)?;
        finish::read_data(self.format(template), &text).map_err(|cause| self.does_not_parse(template, &cause))
    }

    fn does_not_parse(&self, template: &str, cause: &str) -> Diagnostic {
        Diagnostic::error("template", format!("the template's output does not parse: {cause}"))
            .file(self.shown_path(template))
            .fix("write values through the `json`, `toml` and `yaml` helpers")
    }
}
