//! The values that a template sees.

use serde::Serialize;

use crate::generator::model::Object;
use crate::protocol::Host;

/// What a file is made from and for. Catalogs and reports have neither a host nor a plugin.
#[derive(Default, Serialize)]
pub(super) struct Subject<'a> {
    host: Option<HostView>,
    plugin: Option<PluginView<'a>>,
    /// The path of the source file, relative to the plugin's folder. It is empty if no single file is the source.
    source: &'a str,
}

#[derive(Serialize)]
struct HostView {
    id: &'static str,
    title: &'static str,
}

#[derive(Serialize)]
pub(super) struct PluginView<'a> {
    pub(super) name: &'a str,
    pub(super) version: Option<&'a str>,
}

impl<'a> Subject<'a> {
    pub(super) fn new(host: Host, plugin: PluginView<'a>, source: &'a str) -> Self {
        Self { host: Some(HostView { id: host.id(), title: host.title() }), plugin: Some(plugin), source }
    }

    /// The whole context: the subject, a template's own `values`, and the prose as `body`. `values` and `body` can be
    /// large, so they are moved and not copied.
    pub(super) fn context(&self, values: Object, body: String) -> handlebars::Context {
        let mut context = serde_json::to_value(self).unwrap_or_default();
        for (name, value) in values {
            context[name] = value;
        }
        context["body"] = body.into();
        context.into()
    }
}
