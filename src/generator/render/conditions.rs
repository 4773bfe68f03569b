//! Handlebars takes an unknown name in a condition for false, even in strict mode. That would drop
//! the passage on every host, without a word.

use handlebars::Template;
use handlebars::template::TemplateElement;
use serde_json::Value;

use crate::generator::diagnostic::{Diagnostic, closest};
use crate::protocol::Host;

/// Refuses the first `if` or `unless` on a name that is not known.
pub(super) fn check(template: &Template, text: &str, is_known: &dyn Fn(&str) -> bool) -> Result<(), Diagnostic> {
    let Some(name) = first_unknown(template, is_known) else { return Ok(()) };
    let fix = match closest(name.rsplit('.').next().unwrap_or(name), Host::ALL.map(Host::id)) {
        Some(host) => format!("write `(on \"{host}\")`"),
        None => "for a passage of one host, write `(on \"codex\")`".to_owned(),
    };
    let tags = ["if", "unless"].map(|block| format!("{block} {name}"));
    let tag = tags.iter().find(|tag| text.contains(*tag)).map_or(name, String::as_str);
    Err(Diagnostic::error("template", format!("no value is named `{name}`")).find(text, tag).fix(fix))
}

/// A path with `this`, `@`, `../` or brackets is left to Handlebars.
pub(super) fn is_in(context: &Value, name: &str) -> bool {
    name.starts_with("this")
        || name.contains(['@', '/', '['])
        || context.pointer(&format!("/{}", name.replace('.', "/"))).is_some()
}

/// Other blocks are not entered, since names mean something else in them.
fn first_unknown<'a>(template: &'a Template, is_known: &dyn Fn(&str) -> bool) -> Option<&'a str> {
    template.elements.iter().find_map(|element| match element {
        TemplateElement::HelperBlock(block) if matches!(block.name.as_name(), Some("if" | "unless")) => {
            let mut branches = [&block.template, &block.inverse].into_iter().flatten();
            let name = block.params.first().and_then(|condition| condition.as_name());
            name.filter(|name| !is_known(name)).or_else(|| branches.find_map(|branch| first_unknown(branch, is_known)))
        }
        _ => None,
    })
}
