//! Imports in Go. Each names a package, which is a folder of the nearest module.

use serde_json::Value;
use tree_sitter::Node;

use super::files::Files;
use super::syntax::{field_text, find_imports, unquoted};
use crate::tools::slashed_paths::{folder_of, follow};

pub(super) fn imports(text: &str) -> Vec<String> {
    find_imports(text, &tree_sitter_go::LANGUAGE.into(), |line| line.starts_with("import"), visit)
}

fn visit(node: Node<'_>, text: &str, imports: &mut Vec<String>) {
    if node.kind() == "import_spec" {
        imports.push(unquoted(field_text(node, "path", text)));
    }
}

pub(super) fn resolve(files: &Files<'_>, path: &str, import: &str) -> Option<String> {
    let go_mod = files.nearest(path, &["go.mod"])?;
    let module = files.config(&go_mod, module_name);
    let package = import.strip_prefix(module.as_str()?).filter(|rest| rest.is_empty() || rest.starts_with('/'))?;
    Some(format!("{}/", follow(folder_of(&go_mod), package)?))
}

fn module_name(go_mod: &str) -> Option<Value> {
    let name = go_mod.lines().find_map(|line| line.strip_prefix("module"))?.split_whitespace().next()?;
    Some(unquoted(name).into())
}
