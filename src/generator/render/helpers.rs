//! The helpers that templates may call.

use std::collections::BTreeMap;
use std::fmt::Write;
use std::sync::{Arc, Mutex};

use anyhow::Context as _;
use handlebars::{Context, Handlebars, Helper, HelperDef, RenderContext, RenderError, RenderErrorReason, ScopedJson};
use serde_json::Value;
use toml_writer::{TomlStringBuilder, TomlWrite};

use crate::generator::model::{Kind, Plugin};
use crate::generator::source::yaml;
use crate::protocol::Host;
use crate::protocol::PLUGIN_ROOT;

/// A component that a helper named.
#[derive(Clone)]
pub(crate) struct Reference {
    pub(super) kind: Kind,
    pub(super) name: String,
}

impl Reference {
    pub(super) fn candidates<'a>(&self, plugin: &'a Plugin) -> Vec<&'a str> {
        match self.kind {
            Kind::Agent => plugin.agents.iter().map(|agent| agent.name.as_str()).collect(),
            _ => plugin.prompts.iter().map(|prompt| prompt.name.as_str()).collect(),
        }
    }
}

pub(super) fn register(registry: &mut Handlebars<'_>) {
    add(registry, "json", |arguments, _| {
        serde_json::to_string_pretty(only(arguments)?).map(Value::from).map_err(|error| error.to_string())
    });
    add(registry, "yaml", |arguments, _| yaml::write(only(arguments)?).map(without_final_newline));
    add(registry, "toml", |arguments, _| {
        toml(only(arguments)?).map(without_final_newline).map_err(|error| error.to_string())
    });
    add(registry, "plugin_root", |_, _| Ok(PLUGIN_ROOT.into()));
    add(registry, "on", |arguments, context| {
        match arguments.iter().find(|id| id.as_str().and_then(Host::from_id).is_none()) {
            Some(unknown) => Err(format!("{unknown} is not a host: the hosts are {}", quoted_host_ids())),
            None => Ok(arguments.contains(&&context["host"]["id"]).into()),
        }
    });
}

/// Adds `skill` and `agent`, which note each name in `named` so that it can be checked later.
pub(super) fn register_references(registry: &mut Handlebars<'_>, named: &Arc<Mutex<Vec<Reference>>>) {
    for (kind, sigil) in [(Kind::Skill, "/"), (Kind::Agent, "")] {
        let named = Arc::clone(named);
        add(registry, kind.noun(), move |arguments, context| {
            let name = only(arguments)?.as_str().ok_or("the name must be in double quotes")?;
            named.lock().map_err(|error| error.to_string())?.push(Reference { kind, name: name.to_owned() });
            Ok(format!("{sigil}{}:{name}", context["plugin"]["name"].as_str().unwrap_or("")).into())
        });
    }
}

/// Prose is written as a literal string where it can be: that needs no escapes, so it reads and diffs as it was typed.
fn toml(value: &Value) -> anyhow::Result<String> {
    let mut members: Vec<_> = value.as_object().context("the helper takes a table")?.iter().collect();
    // A key after a table would belong to that table.
    members.sort_by_key(|(_, value)| value.is_object() || value[0].is_object());
    let mut text = String::new();
    for (key, value) in members {
        let prose = value.as_str().filter(|prose| prose.contains('\n'));
        match prose.and_then(|prose| TomlStringBuilder::new(prose).as_ml_literal()) {
            Some(literal) => text
                .key(key.as_str())
                .and_then(|()| text.write_str(" = "))
                .and_then(|()| text.value(literal))
                .and_then(|()| text.newline())?,
            None => text += &toml_edit::ser::to_string_pretty(&BTreeMap::from([(key, value)]))?,
        }
    }
    Ok(text)
}

fn only<'a>(arguments: &[&'a Value]) -> Result<&'a Value, String> {
    match arguments {
        [argument] => Ok(argument),
        _ => Err("the helper takes one argument".to_owned()),
    }
}

fn without_final_newline(mut text: String) -> Value {
    text.truncate(text.trim_end_matches('\n').len());
    text.into()
}

fn add(
    registry: &mut Handlebars<'_>,
    name: &str,
    function: impl Fn(&[&Value], &Value) -> Result<Value, String> + Send + Sync + 'static,
) {
    registry.register_helper(name, Box::new(Function(function)));
}

/// A helper as a function of its arguments and the template's context.
struct Function<F>(F);

impl<F: Fn(&[&Value], &Value) -> Result<Value, String>> HelperDef for Function<F> {
    fn call_inner<'reg: 'rc, 'rc>(
        &self,
        helper: &Helper<'rc>,
        _: &'reg Handlebars<'reg>,
        context: &'rc Context,
        _: &mut RenderContext<'reg, 'rc>,
    ) -> Result<ScopedJson<'rc>, RenderError> {
        if let Some(missing) = helper.params().iter().find(|argument| argument.is_value_missing()) {
            return Err(RenderError::strict_error(missing.relative_path()));
        }
        let arguments: Vec<_> = helper.params().iter().map(|argument| argument.value()).collect();
        Ok(ScopedJson::Derived((self.0)(&arguments, context.data()).map_err(RenderErrorReason::Other)?))
    }
}

/// `"a", "b" and "c"`.
fn quoted_host_ids() -> String {
    let mut ids: Vec<_> = Host::all().map(|host| format!("\"{host}\"")).collect();
    let last = ids.pop().unwrap_or_default();
    format!("{} and {last}", ids.join(", "))
}
