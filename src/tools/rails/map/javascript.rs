//! Imports in JavaScript and TypeScript: by a relative path, or through `paths` and `baseUrl` of a `tsconfig.json`.

use std::sync::Arc;

use serde_json::Value;
use tree_sitter::{Language, Node};

use super::files::Files;
use super::syntax::{field_text, find_imports, text_of, unquoted};
use crate::protocol::codec::items;
use crate::tools::slashed_paths::{folder_of, follow};

const ENDINGS: [&str; 10] = ["", ".ts", ".tsx", ".js", ".jsx", ".mjs", ".cjs", ".d.ts", ".json", ".vue"];
const INDEX_FILES: [&str; 4] = ["/index.ts", "/index.tsx", "/index.js", "/index.jsx"];
/// TypeScript has a source file imported by the name that it will have once it is compiled.
const SOURCES_OF_COMPILED: [(&str, &[&str]); 4] =
    [(".js", &[".ts", ".tsx", ".d.ts"]), (".jsx", &[".tsx"]), (".mjs", &[".mts"]), (".cjs", &[".cts"])];
const MAX_EXTENDED_CONFIGS: usize = 5;

pub(super) fn imports(text: &str, grammar: Language) -> Vec<String> {
    find_imports(text, &grammar, may_import, visit)
}

fn may_import(line: &str) -> bool {
    let is_comment = line.trim_start().starts_with("//") || line.trim_start().starts_with("* ");
    let has_source = line.contains("from") && line.contains(['"', '\'']);
    !is_comment && (has_source || line.contains("import") || line.contains("require("))
}

fn visit(node: Node<'_>, text: &str, imports: &mut Vec<String>) {
    let source = match node.kind() {
        "import_statement" | "export_statement" | "import_require_clause" => node.child_by_field_name("source"),
        "call_expression" if matches!(field_text(node, "function", text), "require" | "import") => {
            let arguments = node.child_by_field_name("arguments");
            arguments.and_then(|list| list.named_children(&mut list.walk()).find(|one| one.kind() != "comment"))
        }
        _ => None,
    };
    let literal = source.filter(|source| matches!(source.kind(), "string" | "template_string"));
    imports.extend(literal.map(|literal| unquoted(text_of(literal, text))));
}

pub(super) fn resolve(files: &Files<'_>, path: &str, import: &str) -> Option<String> {
    // A bundler takes a query, as in `./logo.svg?raw`.
    let import = import.split('?').next()?;
    if import.starts_with('.') {
        return file_named(files, &follow(folder_of(path), import)?);
    }
    let config = files.nearest(path, &["tsconfig.json", "jsconfig.json"])?;
    let base_url = compiler_option(files, &config, "baseUrl")
        .and_then(|(owner, json)| follow(folder_of(&owner), json["compilerOptions"]["baseUrl"].as_str()?));
    through_alias(files, &config, base_url.as_deref(), import)
        .or_else(|| file_named(files, &follow(&base_url?, import)?))
}

fn through_alias(files: &Files<'_>, config: &str, base_url: Option<&str>, import: &str) -> Option<String> {
    let (owner, json) = compiler_option(files, config, "paths")?;
    let base = base_url.unwrap_or(folder_of(&owner));
    let aliases = json["compilerOptions"]["paths"].as_object()?.iter();
    let matching = aliases.filter_map(|(pattern, targets)| Some((starred_part(pattern, import)?, targets)));
    // The most exact pattern wins.
    let (starred, targets) = matching.min_by_key(|(starred, _)| starred.len())?;
    items(targets).iter().find_map(|target| file_named(files, &follow(base, &target.as_str()?.replace('*', starred))?))
}

/// If `import` fits a pattern such as `@/*`, what the star stands for.
fn starred_part<'a>(pattern: &str, import: &'a str) -> Option<&'a str> {
    match pattern.split_once('*') {
        Some((start, end)) => import.strip_prefix(start)?.strip_suffix(end),
        None => (pattern == import).then_some(""),
    }
}

/// The path and the content of the config that sets an option: this one, or one that it extends.
fn compiler_option(files: &Files<'_>, config: &str, name: &str) -> Option<(String, Arc<Value>)> {
    let mut path = config.to_owned();
    for _ in 0..MAX_EXTENDED_CONFIGS {
        let json = files.config(&path, |text| jsonc_parser::parse_to_serde_value(text, &Default::default()).ok());
        if !json["compilerOptions"][name].is_null() {
            return Some((path, json));
        }
        path = files.with_ending(&follow(folder_of(&path), json["extends"].as_str()?)?, &["", ".json"])?;
    }
    None
}

fn file_named(files: &Files<'_>, name: &str) -> Option<String> {
    let mut compiled_forms = SOURCES_OF_COMPILED.iter();
    files
        .with_ending(name, &ENDINGS)
        .or_else(|| compiled_forms.find_map(|(ending, sources)| files.with_ending(name.strip_suffix(ending)?, sources)))
        .or_else(|| INDEX_FILES.iter().filter_map(|index| follow(name, index)).find(|path| files.has(path)))
}
