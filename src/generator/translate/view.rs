//! Views: what a translation has decided about one file, as typed values for the template that spells the file out.

use serde::Serialize;
use serde_json::Value;

use crate::generator::model::Object;
use crate::protocol::policy::Policy;

/// The template variable that holds all of a file's data. An author's override of a built-in template can always read
/// it, whatever the view's `NAME` is.
pub(crate) const FIELDS: &str = "fields";

/// The values of one template. Authors' overrides read them, so renaming a view's `NAME` or one of its fields breaks
/// their templates.
pub(crate) trait View: Serialize {
    /// The template's path in `templates/`, without `.hbs`.
    const TEMPLATE: &'static str;
    /// What the template calls the view, such as `agent` in `{{toml agent.name}}`.
    const NAME: &'static str;
}

/// A view of any type, serialized and ready for its template.
#[derive(Debug)]
pub(crate) struct Content {
    pub(crate) template: &'static str,
    /// What the template sees besides `host`, `plugin`, `source` and `body`.
    pub(crate) values: Object,
}

impl Content {
    pub(crate) fn of<V: View>(view: &V) -> Self {
        Self::named(V::TEMPLATE, V::NAME, view)
    }

    /// The content of a template that sees `value` under `name`.
    pub(crate) fn named(template: &'static str, name: &str, value: &impl Serialize) -> Self {
        Self { template, values: Object::new() }.and(name, value)
    }

    /// Lets the template see one more value.
    pub(crate) fn and(mut self, name: &str, value: &impl Serialize) -> Self {
        self.values.insert(name.to_owned(), serde_json::to_value(value).unwrap_or_default());
        self
    }
}

/// The view of a launcher: the shell script in a plugin that finds and starts `fnd-hook` or `fnd-tools`.
#[derive(Clone, Serialize)]
pub(crate) struct Launcher {
    pub(crate) program: &'static str,
    /// The environment variable by which a user can name the program's path.
    pub(crate) variable: String,
}

impl View for Launcher {
    const TEMPLATE: &'static str = "libexec/fnd-hook";
    const NAME: &'static str = FIELDS;
}

/// The view of a launcher for Windows, which is a script for `cmd`.
#[derive(Serialize)]
pub(crate) struct WindowsLauncher(pub(crate) Launcher);

impl View for WindowsLauncher {
    const TEMPLATE: &'static str = "libexec/fnd-hook.cmd";
    const NAME: &'static str = FIELDS;
}

impl View for Policy {
    const TEMPLATE: &'static str = "libexec/fnd-policy.json";
    const NAME: &'static str = FIELDS;
}

/// The members of a struct or map, without those that are null. Any other value has no members.
pub(crate) fn present_members(value: impl Serialize) -> Object {
    let Ok(Value::Object(mut members)) = serde_json::to_value(value) else { return Object::new() };
    members.retain(|_, member| !member.is_null());
    members
}
