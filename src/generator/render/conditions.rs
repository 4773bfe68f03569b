//! Finds template conditions that can never hold, such as `{{#if misspelled}}`. Even in strict mode Handlebars takes
//! such a condition for false, and would silently drop the passage on every host.

use handlebars::Template;
use handlebars::template::{Parameter, TemplateElement};
use serde_json::Value;

use crate::generator::diagnostic::{Diagnostic, closest};
use crate::protocol::Host;

/// How many occurrences of a word are looked at, to find the one inside a tag.
const MAX_OCCURRENCES: usize = 100;

/// Tells whether a name may be used in a condition.
type IsKnown<'a> = &'a dyn Fn(&str) -> bool;

/// A condition that can never hold.
struct Mistake<'a> {
    /// The word of the template that the diagnostic points at.
    word: &'a str,
    message: String,
}

/// Refuses the first `if` or `unless` on a name that is not known, or on a host that does not exist.
pub(super) fn check(template: &Template, text: &str, is_known: IsKnown<'_>) -> Result<(), Diagnostic> {
    let Some(Mistake { word, message }) = mistake_in_template(template, is_known) else { return Ok(()) };
    let last_segment = word.rsplit('.').next().unwrap_or(word);
    let meant_host = closest(last_segment, Host::all().map(Host::id)).unwrap_or("HOST");
    let start = offset_in_a_tag(text, word).unwrap_or(0);
    Err(Diagnostic::error("template", message)
        .fix(format!("for a passage of one host, write `(on \"{meant_host}\")`"))
        .span(text, start..start + word.len()))
}

/// Whether the context has a value of this name. A path with `this`, `@`, `../` or brackets cannot be looked up here,
/// and counts as present.
pub(super) fn is_in(context: &Value, name: &str) -> bool {
    let is_special_path = name.starts_with("this") || name.contains(['@', '/', '[']);
    is_special_path || context.pointer(&format!("/{}", name.replace('.', "/"))).is_some()
}

/// Looks only into `if` and `unless`, since names mean something else inside other blocks.
fn mistake_in_template<'a>(template: &'a Template, is_known: IsKnown<'_>) -> Option<Mistake<'a>> {
    template.elements.iter().find_map(|element| mistake_in_element(element, is_known))
}

fn mistake_in_element<'a>(element: &'a TemplateElement, is_known: IsKnown<'_>) -> Option<Mistake<'a>> {
    let TemplateElement::HelperBlock(block) = element else { return None };
    if !matches!(block.name.as_name(), Some("if" | "unless")) {
        return None;
    }
    mistake_in_arguments(&block.params, is_known)
        .or_else(|| mistake_in_template(block.template.as_ref()?, is_known))
        .or_else(|| mistake_in_template(block.inverse.as_ref()?, is_known))
}

fn mistake_in_arguments<'a>(arguments: &'a [Parameter], is_known: IsKnown<'_>) -> Option<Mistake<'a>> {
    arguments.iter().find_map(|argument| mistake_in_argument(argument, is_known))
}

fn mistake_in_argument<'a>(argument: &'a Parameter, is_known: IsKnown<'_>) -> Option<Mistake<'a>> {
    let Parameter::Subexpression(call) = argument else {
        let name = argument.as_name().filter(|name| !is_known(name))?;
        return Some(Mistake { word: name, message: format!("no value is named `{name}`") });
    };
    let arguments = call.params()?;
    if let Some(mistake) = mistake_in_arguments(arguments, is_known) {
        return Some(mistake);
    }
    if matches!(call.name(), "eq" | "ne") { mistake_in_comparison(arguments) } else { None }
}

/// Finds a comparison of the host with a text that it can never equal.
fn mistake_in_comparison(arguments: &[Parameter]) -> Option<Mistake<'_>> {
    let (text, compared) = match arguments {
        [Parameter::Literal(Value::String(text)), compared] => (text, compared),
        [compared, Parameter::Literal(Value::String(text))] => (text, compared),
        _ => return None,
    };
    match compared.as_name()? {
        "host" => Some(Mistake { word: "host", message: "`host` is no text; its name is `host.id`".to_owned() }),
        "host.id" if Host::from_id(text).is_none() => {
            Some(Mistake { word: text, message: format!("no host has the id `{text}`") })
        }
        _ => None,
    }
}

/// Where `word` first stands between `{{` and `}}`.
fn offset_in_a_tag(text: &str, word: &str) -> Option<usize> {
    for (offset, _) in text.match_indices(word).take(MAX_OCCURRENCES) {
        let before = &text[..offset];
        // `None` sorts before any offset, so this also holds if no `}}` came before.
        let is_tag_open = before.rfind("{{") > before.rfind("}}");
        if is_tag_open {
            return Some(offset);
        }
    }
    None
}
