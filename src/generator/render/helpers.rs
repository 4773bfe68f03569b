//! The helpers that templates may call.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::fmt::Write;
use std::sync::Mutex;

use anyhow::{Result, anyhow, bail};
use handlebars::{
    Context, Handlebars, Helper, HelperDef, PathAndJson, RenderContext, RenderError, RenderErrorReason, ScopedJson,
};
use serde::Serialize;
use serde_json::Value;
use toml_edit::ser::ValueSerializer;
use toml_writer::{TomlStringBuilder, TomlWrite};

use crate::generator::model::{Kind, Object};
use crate::generator::source::yaml;
use crate::protocol::{Host, PLUGIN_ROOT};

/// Adds the helpers that every template has. Think twice before adding a helper: its name would hide any parameter of
/// the same name in an author's partial.
pub(super) fn register(registry: &mut Handlebars<'_>) {
    registry.register_helper("json", Box::new(Function(json_helper)));
    registry.register_helper("yaml", Box::new(Function(yaml_helper)));
    registry.register_helper("toml", Box::new(Function(toml_helper)));
    registry.register_helper("plugin_root", Box::new(Function(plugin_root_helper)));
    registry.register_helper("on", Box::new(Function(on_helper)));
}

/// Adds `skill` and `agent` for one rendering. They note each name in `references`, so that it can be checked later.
pub(super) fn register_references<'a>(rendering: &mut RenderContext<'_, 'a>, references: &'a Mutex<Vec<Reference>>) {
    for kind in [Kind::Skill, Kind::Agent] {
        let helper = Function(move |call: &Call<'_>| reference_helper(call, kind, references));
        rendering.register_local_helper(kind.noun(), Box::new(helper));
    }
}

/// A component that a helper named.
pub(super) struct Reference {
    pub(super) kind: Kind,
    pub(super) name: String,
}

fn json_helper(call: &Call<'_>) -> Result<Value> {
    Ok(serde_json::to_string_pretty(&call.value_to_print()?)?.into())
}

fn yaml_helper(call: &Call<'_>) -> Result<Value> {
    let text = yaml::write(&*call.value_to_print()?).map_err(|message| anyhow!(message))?;
    Ok(without_final_newline(text).into())
}

/// Prints a table as its `key = value` lines, and anything else as what stands after the `=`.
fn toml_helper(call: &Call<'_>) -> Result<Value> {
    let text = match &*call.value_to_print()? {
        Value::Object(table) => without_final_newline(toml_table(table)?),
        Value::Null => bail!("TOML has no null"),
        value => toml_value(value)?,
    };
    Ok(text.into())
}

fn plugin_root_helper(_: &Call<'_>) -> Result<Value> {
    Ok(PLUGIN_ROOT.into())
}

/// Tells whether the file is rendered for one of the hosts whose ids are the arguments, as in `(on "claude")`.
fn on_helper(call: &Call<'_>) -> Result<Value> {
    for id in &call.arguments {
        if id.as_str().and_then(Host::from_id).is_none() {
            bail!("{id} is not a host: the hosts are {}", quoted_host_ids());
        }
    }
    let host_id = &call.context["host"]["id"];
    Ok(call.arguments.contains(&host_id).into())
}

/// Prints Claude Code's name for a skill or an agent of the plugin.
fn reference_helper(call: &Call<'_>, kind: Kind, references: &Mutex<Vec<Reference>>) -> Result<Value> {
    let Some(name) = call.only_argument()?.as_str() else { bail!("the name must be in double quotes") };
    references.lock().map_err(|error| anyhow!("{error}"))?.push(Reference { kind, name: name.to_owned() });
    let sigil = if kind == Kind::Skill { "/" } else { "" };
    let plugin = call.context["plugin"]["name"].as_str().unwrap_or("");
    Ok(format!("{sigil}{plugin}:{name}").into())
}

fn toml_table(table: &Object) -> Result<String> {
    let mut members: Vec<_> = table.iter().collect();
    // Tables and lists of tables go last: in TOML, a plain key after a table's header would belong to that table.
    members.sort_by_key(|(_, value)| value.is_object() || value[0].is_object());
    let mut text = String::new();
    for (key, value) in members {
        if let Some(literal) = toml_prose(value)? {
            text.key(key.as_str())?;
            writeln!(text, " = {literal}")?;
        } else {
            text += &toml_edit::ser::to_string_pretty(&BTreeMap::from([(key, value)]))?;
        }
    }
    Ok(text)
}

fn toml_value(value: &Value) -> Result<String> {
    match toml_prose(value)? {
        Some(literal) => Ok(literal),
        None => Ok(value.serialize(ValueSerializer::new())?.to_string()),
    }
}

/// Writes text of several lines as a TOML literal string, which needs no escapes and so reads as it was typed. It
/// returns `None` for any other value, and for text that a literal string cannot hold.
fn toml_prose(value: &Value) -> Result<Option<String>> {
    let Some(prose) = value.as_str().filter(|text| text.contains('\n')) else { return Ok(None) };
    let Some(literal) = TomlStringBuilder::new(prose).as_ml_literal() else { return Ok(None) };
    let mut text = String::new();
    text.value(literal)?;
    Ok(Some(text))
}

fn without_final_newline(mut text: String) -> String {
    text.truncate(text.trim_end_matches('\n').len());
    text
}

/// Lists the hosts' ids as `"a", "b" and "c"`.
fn quoted_host_ids() -> String {
    let mut ids: Vec<_> = Host::all().map(|host| format!("\"{host}\"")).collect();
    let last = ids.pop().unwrap_or_default();
    format!("{} and {last}", ids.join(", "))
}

/// One use of a helper in a template.
struct Call<'a> {
    arguments: Vec<&'a Value>,
    /// The `key=value` arguments. They are ignored in a call that also has positional `arguments`.
    named: Vec<(&'a str, &'a Value)>,
    context: &'a Value,
}

impl<'a> Call<'a> {
    fn only_argument(&self) -> Result<&'a Value> {
        match self.arguments[..] {
            [argument] => Ok(argument),
            _ => bail!("the helper takes one argument"),
        }
    }

    /// What a serializing helper prints: its one argument, or its named arguments as a table.
    fn value_to_print(&self) -> Result<Cow<'a, Value>> {
        if self.named.is_empty() {
            return self.only_argument().map(Cow::Borrowed);
        }
        Ok(Cow::Owned(self.named.iter().map(|(key, value)| (*key, Value::clone(value))).collect()))
    }
}

/// Makes a Handlebars helper of a function.
struct Function<F>(F);

impl<F: Fn(&Call<'_>) -> Result<Value>> HelperDef for Function<F> {
    fn call_inner<'reg: 'rc, 'rc>(
        &self,
        helper: &Helper<'rc>,
        _: &'reg Handlebars<'reg>,
        context: &'rc Context,
        _: &mut RenderContext<'reg, 'rc>,
    ) -> Result<ScopedJson<'rc>, RenderError> {
        let mut call = Call { arguments: Vec::new(), named: Vec::new(), context: context.data() };
        for argument in helper.params() {
            call.arguments.push(value_of(argument)?);
        }
        if call.arguments.is_empty() {
            for (key, argument) in helper.hash() {
                call.named.push((key, value_of(argument)?));
            }
        }
        let result = (self.0)(&call).map_err(|error| RenderErrorReason::Other(error.to_string()))?;
        Ok(ScopedJson::Derived(result))
    }
}

/// Handlebars hands a helper null for an unknown name, even in strict mode. Here that is an error.
fn value_of<'a>(argument: &'a PathAndJson<'_>) -> Result<&'a Value, RenderError> {
    if argument.is_value_missing() {
        return Err(RenderError::strict_error(argument.relative_path()));
    }
    Ok(argument.value())
}
