//! What a Shopify theme's Liquid and JSON files render. Each is kept as a path in the theme, such as `snippets/a.liquid`.
//!
//! No grammar for Liquid is published as a crate. Its tags do not nest, so they are simply split out of the text.

use serde_json::Value;

use super::files::Files;
use crate::tools::slashed_paths::{folder_of, folders_above};

const THEME_FOLDERS: [&str; 5] = ["sections/", "snippets/", "blocks/", "layout/", "templates/"];
/// The tags whose content is not Liquid.
const INERT_TAGS: [&str; 3] = ["comment", "raw", "doc"];

/// The folder that holds the theme of which this is a file.
pub(super) fn theme_root(path: &str) -> Option<&str> {
    let is_theme_folder = |folder: &&str| THEME_FOLDERS.contains(&&folder[folder_of(folder).len()..]);
    folders_above(path).find(is_theme_folder).map(folder_of)
}

pub(super) fn imports(text: &str) -> Vec<String> {
    let mut imports = Vec::new();
    let mut inert_until = None;
    for piece in text.split("{%") {
        let (tag, output) = piece.split_once("%}").unwrap_or(("", piece));
        for statement in statements_in(tag) {
            let name = statement.split(|c: char| !c.is_alphanumeric() && c != '_').next().unwrap_or("");
            match inert_until {
                Some(opening) if name.strip_prefix("end") == Some(opening) => inert_until = None,
                Some(_) => {}
                None if INERT_TAGS.contains(&name) => inert_until = Some(name),
                None => imports.extend(rendered_by(name, statement).into_iter().chain(assets_in(statement))),
            }
        }
        if inert_until.is_none() {
            imports.extend(assets_in(output));
        }
    }
    imports
}

/// A `liquid` tag has a statement on each line. Any other tag is one statement.
fn statements_in(tag: &str) -> Vec<&str> {
    let tag = tag.trim_matches('-').trim();
    match tag.strip_prefix("liquid") {
        Some(lines) => lines.lines().map(str::trim).collect(),
        None => vec![tag],
    }
}

fn rendered_by(tag_name: &str, statement: &str) -> Option<String> {
    let arguments = &statement[tag_name.len()..];
    let (folder, name_and_rest, ending) = match tag_name {
        "render" | "include" => ("snippets", arguments, "liquid"),
        "section" => ("sections", arguments, "liquid"),
        "sections" => ("sections", arguments, "json"),
        "layout" => ("layout", arguments, "liquid"),
        "content_for" => ("blocks", arguments.split_once("type:")?.1, "liquid"),
        _ => return None,
    };
    let name = name_and_rest.trim_start().strip_prefix(['\'', '"'])?.split(['\'', '"']).next()?;
    Some(format!("{folder}/{name}.{ending}"))
}

/// The files in expressions such as `'cart.js' | asset_url`.
fn assets_in(text: &str) -> impl Iterator<Item = String> {
    text.match_indices("asset_").filter_map(|(filter, _)| {
        let quoted = text[..filter].trim_end().strip_suffix('|')?.trim_end().strip_suffix(['\'', '"'])?;
        Some(format!("assets/{}", quoted.rsplit(['\'', '"']).next()?))
    })
}

/// The sections of a template or a section group, and the blocks in them.
pub(super) fn imports_of_json(text: &str) -> Vec<String> {
    let template: Value = jsonc_parser::parse_to_serde_value(text, &Default::default()).unwrap_or_default();
    let mut imports = Vec::new();
    let mut pending = vec![("sections", &template)];
    while let Some((kind, owner)) = pending.pop() {
        for part in owner[kind].as_object().into_iter().flat_map(|parts| parts.values()) {
            imports.extend(part["type"].as_str().map(|name| format!("{kind}/{name}.liquid")));
            pending.push(("blocks", part));
        }
    }
    imports
}

pub(super) fn resolve(files: &Files<'_>, path: &str, import: &str) -> Option<String> {
    files.with_ending(theme_root(path)?, &[import])
}
