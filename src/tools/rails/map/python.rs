//! Imports in Python. Each is kept as a dotted name, such as `shop.cart.total` or `..cart`, whose end may be no module.

use tree_sitter::Node;

use super::files::Files;
use super::syntax::{field_text, find_imports, text_of};
use crate::tools::slashed_paths::folders_above;

pub(super) fn imports(text: &str) -> Vec<String> {
    find_imports(text, &tree_sitter_python::LANGUAGE.into(), |line| line.contains("import"), visit)
}

fn visit(node: Node<'_>, text: &str, imports: &mut Vec<String>) {
    if !matches!(node.kind(), "import_statement" | "import_from_statement") {
        return;
    }
    let module = field_text(node, "module_name", text);
    let separator = if module.is_empty() || module.ends_with('.') { "" } else { "." };
    let count_before = imports.len();
    for name in node.children_by_field_name("name", &mut node.walk()) {
        let without_alias = name.child_by_field_name("name").unwrap_or(name);
        imports.push(format!("{module}{separator}{}", text_of(without_alias, text)));
    }
    let imports_everything = imports.len() == count_before;
    if imports_everything {
        imports.push(format!("{module}{separator}*"));
    }
}

pub(super) fn resolve(files: &Files<'_>, path: &str, import: &str) -> Option<String> {
    let name = import.trim_start_matches('.');
    let relative_path = name.replace('.', "/");
    if let Some(levels_up) = (import.len() - name.len()).checked_sub(1) {
        let package = folders_above(path).nth(levels_up)?;
        return module_in(files, package, &relative_path).or_else(|| files.with_ending(package, &["__init__.py"]));
    }
    // Python looks beside a script, and where the project is installed from. It never looks inside a package.
    let mut outside_packages = folders_above(path).filter(|folder| !files.has(&format!("{folder}__init__.py")));
    outside_packages.find_map(|folder| {
        module_in(files, folder, &relative_path).or_else(|| module_in(files, &format!("{folder}src/"), &relative_path))
    })
}

/// The module of that path or, if the last part is something in a module, of the path without it.
fn module_in(files: &Files<'_>, folder: &str, relative_path: &str) -> Option<String> {
    let module = |name: &str| files.with_ending(&format!("{folder}{name}"), &[".py", "/__init__.py"]);
    module(relative_path).or_else(|| module(relative_path.rsplit_once('/')?.0))
}
