//! `use` and `mod` in Rust. Each is kept as a path such as `crate::cart::Total`, and names the deepest module in it.

use tree_sitter::Node;

use super::files::Files;
use super::syntax::{field_text, find_imports, text_of};
use crate::protocol::parse_toml;
use crate::tools::slashed_paths::{folder_of, folders_above};

const CRATE_ROOTS: [&str; 2] = ["lib.rs", "main.rs"];
/// The files whose modules lie beside them, and not in a folder of their name.
const FOLDER_OWNERS: [&str; 3] = ["mod.rs", "lib.rs", "main.rs"];

pub(super) fn imports(text: &str) -> Vec<String> {
    find_imports(text, &tree_sitter_rust::LANGUAGE.into(), may_import, visit)
}

fn may_import(line: &str) -> bool {
    let is_comment = line.trim_start().starts_with("//");
    !is_comment && (line.contains("use ") || (line.contains("mod ") && line.contains(';')))
}

fn visit(node: Node<'_>, text: &str, imports: &mut Vec<String>) {
    let paths = match (node.kind(), node.child_by_field_name("argument")) {
        ("use_declaration", Some(tree)) => paths_in(tree, text),
        ("mod_item", _) if node.child_by_field_name("body").is_none() => {
            vec![format!("self::{}", field_text(node, "name", text))]
        }
        _ => return,
    };
    let around = std::iter::successors(node.parent(), Node::parent).filter(|outer| outer.kind() == "mod_item");
    let mut inline_modules: Vec<_> = around.map(|module| field_text(module, "name", text)).collect();
    inline_modules.reverse();
    for path in paths {
        // Inside `mod tests { … }`, `super` is this file.
        let is_relative = !inline_modules.is_empty() && (path.starts_with("self") || path.starts_with("super"));
        imports.push(if is_relative { format!("self::{}::{path}", inline_modules.join("::")) } else { path });
    }
}

/// Spreads `a::{b, c::d as e}` into `a::b` and `a::c::d`.
fn paths_in(tree: Node<'_>, text: &str) -> Vec<String> {
    let mut paths = Vec::new();
    let mut pending = vec![(String::new(), tree)];
    while let Some((start, node)) = pending.pop() {
        match (node.kind(), node.child_by_field_name("list")) {
            ("scoped_use_list", Some(list)) => {
                pending.push((format!("{start}{}::", field_text(node, "path", text)), list))
            }
            ("use_list", _) => pending.extend(node.named_children(&mut node.walk()).map(|one| (start.clone(), one))),
            ("use_as_clause", _) => paths.push(format!("{start}{}", field_text(node, "path", text))),
            ("line_comment" | "block_comment", _) => {}
            _ => paths.push(format!("{start}{}", text_of(node, text))),
        }
    }
    paths
}

pub(super) fn resolve(files: &Files<'_>, path: &str, import: &str) -> Option<String> {
    let names: Vec<_> = import.split("::").map(|name| name.trim().trim_start_matches("r#")).collect();
    let own_folder = folder_for_modules_of(path);
    let (mut folder, names) = match names[..] {
        ["crate", ref rest @ ..] => (folder_of(&files.nearest(path, &CRATE_ROOTS)?).to_owned(), rest),
        ["self" | "super", ..] => (own_folder, &names[..]),
        [first, ..] if file_of_module(files, &format!("{own_folder}{first}/")).is_some() => (own_folder, &names[..]),
        [first, ref rest @ ..] => (folder_of_crate(files, path, first)?, rest),
        [] => return None,
    };
    let mut folders = vec![folder.clone()];
    for name in names.iter().filter(|name| **name != "self") {
        folder = if *name == "super" { folder_of(&folder).to_owned() } else { format!("{folder}{name}/") };
        folders.push(folder.clone());
    }
    folders.iter().rev().find_map(|folder| file_of_module(files, folder))
}

/// The folder in which the modules that a file declares lie: `src/cart/` for `src/cart.rs` and for `src/cart/mod.rs`.
fn folder_for_modules_of(path: &str) -> String {
    let folder = folder_of(path);
    // Each file in these folders is a crate of its own.
    let is_crate_root = ["tests/", "examples/", "benches/", "src/bin/"].iter().any(|name| {
        folder
            .strip_suffix(name)
            .is_some_and(|above| above.is_empty() || (above.ends_with('/') && !above.contains("src/")))
    });
    if is_crate_root || FOLDER_OWNERS.contains(&&path[folder.len()..]) {
        return folder.to_owned();
    }
    format!("{}/", path.trim_end_matches(".rs"))
}

fn file_of_module(files: &Files<'_>, folder: &str) -> Option<String> {
    files.with_ending(folder.trim_end_matches('/'), &[".rs"]).or_else(|| files.with_ending(folder, &FOLDER_OWNERS))
}

/// The source of the file's own package, or of one in a nearby folder that is named after it.
fn folder_of_crate(files: &Files<'_>, path: &str, name: &str) -> Option<String> {
    if matches!(name, "std" | "core" | "alloc") {
        return None;
    }
    let manifest = files.nearest(path, &["Cargo.toml"])?;
    let own_name = files.config(&manifest, |text| parse_toml(text).ok())["package"]["name"].as_str().map(str::to_owned);
    if own_name.is_some_and(|own| own.replace('-', "_") == name) {
        return Some(format!("{}src/", folder_of(&manifest)));
    }
    let spellings = [name.to_owned(), name.replace('_', "-")];
    let mut nearby =
        folders_above(&manifest).flat_map(|above| spellings.iter().map(move |name| format!("{above}{name}/src/")));
    nearby.find(|source| files.has(&format!("{source}lib.rs")))
}
