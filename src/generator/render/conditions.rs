//! Handlebars takes a condition that can never hold for false, even in strict mode. That would drop
//! the passage on every host, without a word.

use handlebars::Template;
use handlebars::template::{Parameter, TemplateElement};
use serde_json::Value;

use crate::generator::diagnostic::{Diagnostic, closest};
use crate::protocol::Host;

/// Refuses the first `if` or `unless` on a name that is not known, or on a host that does not exist.
pub(super) fn check(template: &Template, text: &str, is_known: &dyn Fn(&str) -> bool) -> Result<(), Diagnostic> {
    let Some((word, message)) = first_mistake(template, is_known) else { return Ok(()) };
    let host = closest(word.rsplit('.').next().unwrap_or(word), Host::all().map(Host::id)).unwrap_or("HOST");
    let error =
        Diagnostic::error("template", message).fix(format!("for a passage of one host, write `(on \"{host}\")`"));
    let is_in_a_tag = |at: &usize| text[..*at].rfind("{{") > text[..*at].rfind("}}");
    let at = text.match_indices(word).map(|(at, _)| at).take(100).find(is_in_a_tag).unwrap_or(0);
    Err(error.span(text, at..at + word.len()))
}

/// A path with `this`, `@`, `../` or brackets is left to Handlebars.
pub(super) fn is_in(context: &Value, name: &str) -> bool {
    name.starts_with("this")
        || name.contains(['@', '/', '['])
        || context.pointer(&format!("/{}", name.replace('.', "/"))).is_some()
}

/// Other blocks are not entered, since names mean something else in them.
fn first_mistake<'a>(template: &'a Template, is_known: &dyn Fn(&str) -> bool) -> Option<(&'a str, String)> {
    template.elements.iter().find_map(|element| match element {
        TemplateElement::HelperBlock(block) if matches!(block.name.as_name(), Some("if" | "unless")) => {
            let mut branches = [&block.template, &block.inverse].into_iter().flatten();
            among(&block.params, is_known).or_else(|| branches.find_map(|branch| first_mistake(branch, is_known)))
        }
        _ => None,
    })
}

fn among<'a>(arguments: &'a [Parameter], is_known: &dyn Fn(&str) -> bool) -> Option<(&'a str, String)> {
    arguments.iter().find_map(|argument| match argument {
        Parameter::Subexpression(inner) => {
            let arguments = inner.params()?;
            among(arguments, is_known)
                .or_else(|| never_equal(arguments).filter(|_| ["eq", "ne"].contains(&inner.name())))
        }
        _ => {
            argument.as_name().filter(|name| !is_known(name)).map(|name| (name, format!("no value is named `{name}`")))
        }
    })
}

fn never_equal(compared: &[Parameter]) -> Option<(&str, String)> {
    let ([Parameter::Literal(Value::String(text)), value] | [value, Parameter::Literal(Value::String(text))]) =
        compared
    else {
        return None;
    };
    match value.as_name()? {
        "host" => Some(("host", "`host` is no text; its name is `host.id`".to_owned())),
        "host.id" if Host::from_id(text).is_none() => Some((text, format!("no host has the id `{text}`"))),
        _ => None,
    }
}
