//! Finds the files of a plugin's function-hook modules. Such a module is JavaScript or TypeScript that only Claude Code
//! loads, so the builds for other hosts leave its files out.

use std::collections::BTreeSet;

use regex_lite::Regex;

use crate::generator::model::Plugin;
use crate::generator::tree::{File, RelPath, Tree};

const SCRIPT_ENDINGS: [&str; 8] = [".ts", ".tsx", ".d.ts", ".js", ".jsx", ".mjs", ".mts", ".cjs"];
/// A script that imports this is a module's test.
const TESTING_LIBRARY: &str = "claude-code/testing";
/// Any string in quotes that starts with `./` or `../` is taken for an import.
const RELATIVE_IMPORT: &str = r#"["'](\.\.?/[^"'\n]+)["']"#;
/// An interactive `claude --plugin-dir` writes its type declarations here, in the plugin that it loads.
const HOST_TYPES_FOLDER: &str = ".claude-plugin/types/";

/// The modules' entry points, types and tests, and every file that they import. A file is left out of the result if a
/// script outside the modules, or a hook's command, also needs it.
pub(super) fn files_only_modules_need(plugin: &Plugin, files: &Tree) -> BTreeSet<RelPath> {
    if plugin.hooks.module_entry_points.is_empty() {
        return BTreeSet::new();
    }
    let module_files = with_imports(starting_files(plugin, files), files);
    let handler_text = text_of_handlers(plugin);
    let mut other_scripts = Vec::new();
    for path in files.keys().filter(|path| is_script(path)) {
        if !module_files.contains(path) || handler_text.contains(path.as_str()) {
            other_scripts.push(path.clone());
        }
    }
    let needed_elsewhere = with_imports(other_scripts, files);
    module_files.difference(&needed_elsewhere).cloned().collect()
}

/// The modules' entry points, types and tests.
fn starting_files(plugin: &Plugin, files: &Tree) -> Vec<RelPath> {
    let mut paths = plugin.hooks.module_entry_points.clone();
    paths.extend(plugin.text("types").and_then(RelPath::parse));
    for (path, file) in files {
        if is_script(path) && mentions(file, TESTING_LIBRARY) {
            paths.push(path.clone());
        }
    }
    paths
}

/// All values of all handlers as one text, in which to look for the paths that commands name.
fn text_of_handlers(plugin: &Plugin) -> String {
    let values = plugin.hooks.handlers.iter().flat_map(|handler| handler.fields.values());
    values.map(ToString::to_string).collect()
}

/// The text files among the paths in `to_visit`, and every file that they import, directly or not.
fn with_imports(mut to_visit: Vec<RelPath>, files: &Tree) -> BTreeSet<RelPath> {
    let mut found = BTreeSet::new();
    let Ok(import_pattern) = Regex::new(RELATIVE_IMPORT) else { return found };
    while let Some(path) = to_visit.pop() {
        let Some(text) = files.get(&path).and_then(|file| file.text().ok()) else { continue };
        let is_new = found.insert(path.clone());
        if is_new {
            for import in import_pattern.captures_iter(text) {
                to_visit.extend(import_candidates(&path, &import[1]));
            }
        }
    }
    found
}

/// The paths that an import may mean. `./a` may mean `a.ts` or `a/index.ts`, and `./a.js` may mean `a.ts`.
fn import_candidates(importer: &RelPath, written: &str) -> Vec<RelPath> {
    let mut names = vec![written.to_owned()];
    for ending in SCRIPT_ENDINGS {
        names.push(format!("{}{ending}", written.trim_end_matches(".js")));
        names.push(format!("{written}/index{ending}"));
    }
    let folder = importer.parent();
    names.iter().filter_map(|name| folder.resolve(name)).collect()
}

/// Whether Claude Code, and not the author, wrote a file. Claude Code writes type declarations, and a `tsconfig.json`
/// that points at them. `read_file` is called only for a `tsconfig.json`.
pub(crate) fn is_left_by_host(path: &str, read_file: impl FnOnce() -> Option<File>) -> bool {
    if path.contains(HOST_TYPES_FOLDER) {
        return true;
    }
    let is_tsconfig = path.rsplit('/').next() == Some("tsconfig.json");
    is_tsconfig && read_file().is_some_and(|file| mentions(&file, HOST_TYPES_FOLDER))
}

fn is_script(path: &RelPath) -> bool {
    SCRIPT_ENDINGS.iter().any(|ending| path.as_str().ends_with(ending))
}

fn mentions(file: &File, needle: &str) -> bool {
    file.text().is_ok_and(|text| text.contains(needle))
}
