//! A version under a key of a TOML or JSON file.

use std::ops::Range;

use jsonc_parser::ast;
use jsonc_parser::common::Ranged;
use jsonc_parser::cst::{CstObject, CstRootNode};
use regex_lite::Regex;
use toml_edit::{Item, TableLike};

use super::spliced;
use crate::generator::diagnostic::Diagnostic;
use crate::generator::source::text_of;
use crate::generator::tree::File;

enum Step<'a> {
    Key(&'a str),
    /// The elements of a list whose key has this value.
    Having(&'a str, &'a str),
}

/// Sets every string that `key` leads to, as in `package[name=demo].version`. None is an error.
pub(crate) fn set_key(file: &File, shown: &str, key: &str, version: &str) -> Result<File, Diagnostic> {
    let error = |message: String, fix: &str| Diagnostic::error("marker", message).file(shown).fix(fix);
    let text = text_of(file, shown)?;
    let steps = steps(key).ok_or_else(|| {
        error(format!("`{key}` is not a marker's key"), "write it as `package.version` or `package[name=demo].version`")
    })?;
    let mut spans = Vec::new();
    let parsed = if shown.ends_with(".json") || shown.ends_with(".jsonc") || text.trim_start().starts_with('{') {
        jsonc_parser::parse_to_ast(text, &Default::default(), &Default::default())
            .map(|parsed| parsed.value.iter().for_each(|root| in_json(root, &steps, &mut spans)))
            .map_err(|cause| format!("the file is not JSON: {cause}"))
    } else {
        toml_edit::Document::parse(text)
            .map(|parsed| in_toml(parsed.as_table(), &steps, &mut spans))
            .map_err(|cause| format!("the file is not TOML: {}", cause.message()))
    };
    parsed.map_err(|message| error(message, "correct the file, or mark it with a `pattern`"))?;
    if spans.is_empty() {
        return Err(error(
            format!("the file has no string at `{key}`"),
            "add it, or correct the marker in fnd-gen.toml",
        ));
    }
    let unquoted = |span: Range<usize>| {
        let quotes =
            if span.len() >= 6 && ["\"\"\"", "'''"].contains(&text.get(span.start..span.start + 3).unwrap_or("")) {
                3
            } else {
                1
            };
        span.start + quotes..span.end - quotes
    };
    Ok(spliced(file, text, &spans.into_iter().map(unquoted).collect::<Vec<_>>(), version))
}

/// Gives a manifest, or a catalog's `entry`, its first version, after its name.
pub(crate) fn add_version(file: &File, entry: Option<&str>, version: &str) -> Option<File> {
    let text = file.text().ok()?;
    let root = CstRootNode::parse(text, &Default::default()).ok()?;
    let mut manifest = root.object_value()?;
    if let Some(entry) = entry {
        let name = |object: &CstObject| object.get("name")?.value()?.as_string_lit()?.decoded_value().ok();
        let mut entries = manifest.array_value("plugins")?.elements().into_iter().filter_map(|node| node.as_object());
        manifest = entries.find(|object| name(object).as_deref() == Some(entry))?;
    }
    match manifest.get("version") {
        Some(null) => null.set_value(version.into()),
        None => drop(manifest.insert(manifest.get("name")?.property_index() + 1, "version", version.into())),
    }
    Some(spliced(file, text, std::slice::from_ref(&(0..text.len())), &root.to_string()))
}

fn steps(key: &str) -> Option<Vec<Step<'_>>> {
    let step = Regex::new(r#"^(?:\.?"([^"]*)"|\.?([^.\[\]"]+)|\[([^=\]]+)=([^\]]*)\])"#).ok()?;
    let (mut rest, mut steps) = (key, Vec::new());
    while !rest.is_empty() {
        let found = step.captures(rest)?;
        let part = |group| found.get(group).map(|part| part.as_str());
        steps.push(match part(1).or(part(2).map(str::trim)) {
            Some(name) => Step::Key(name),
            None => Step::Having(part(3)?.trim(), part(4)?.trim().trim_matches(['"', '\''])),
        });
        rest = &rest[part(0)?.len()..];
    }
    Some(steps)
}

fn in_json(value: &ast::Value<'_>, steps: &[Step<'_>], spans: &mut Vec<Range<usize>>) {
    match steps {
        [] => spans.extend(value.as_string_lit().map(|text| text.start()..text.end())),
        [Step::Key(name), rest @ ..] => {
            let members = value.as_object().into_iter().flat_map(|object| &object.properties);
            members
                .filter(|member| member.name.as_str() == *name)
                .for_each(|member| in_json(&member.value, rest, spans));
        }
        [Step::Having(name, wanted), rest @ ..] => {
            let matches = |element: &&ast::Value<'_>| {
                element.as_object().and_then(|object| object.get_string(name)).is_some_and(|own| own.value == *wanted)
            };
            let elements = value.as_array().into_iter().flat_map(|list| &list.elements);
            elements.filter(matches).for_each(|element| in_json(element, rest, spans));
        }
    }
}

fn in_toml(table: &dyn TableLike, steps: &[Step<'_>], spans: &mut Vec<Range<usize>>) {
    let [Step::Key(name), rest @ ..] = steps else { return };
    let Some(item) = table.get(name) else { return };
    match rest {
        [] => spans.extend(item.span().filter(|_| item.is_str())),
        [Step::Key(_), ..] => item.as_table_like().into_iter().for_each(|table| in_toml(table, rest, spans)),
        [Step::Having(name, wanted), rest @ ..] => {
            let headed = item.as_array_of_tables().into_iter().flatten().map(|table| table as &dyn TableLike);
            let inline = item.as_array().into_iter().flatten().filter_map(|value| Some(value.as_inline_table()? as _));
            headed
                .chain(inline)
                .filter(|table| table.get(name).and_then(Item::as_str) == Some(wanted))
                .for_each(|table| in_toml(table, rest, spans));
        }
    }
}
