//! Loads one plugin into the model: first its Markdown components, and then its hooks and servers.

use memchr::memmem;

use super::hook_modules::{self, is_left_by_host};
use super::layout::skills_of_other_entries;
use super::loader::Loader;
use super::plugin_source::PluginSource;
use super::{component_files, wiring};
use crate::generator::diagnostic::Diagnostic;
use crate::generator::model::{MANIFEST, Plugin, display_path};
use crate::generator::tree::{self, File, RelPath, Tree};

const SCRIPT_ENDINGS: [&str; 6] = [".sh", ".py", ".js", ".mjs", ".cjs", ".ts"];

/// Loads a plugin. `rendered` holds the plugin's `*.md.hbs` templates as rendered for one host, each under its path
/// without `.hbs`.
pub(crate) fn load_plugin(source: &PluginSource<'_>, rendered: &Tree, diagnostics: &mut Vec<Diagnostic>) -> Plugin {
    let mut files = files_after_rendering(source, rendered, diagnostics);
    let plugin = Plugin {
        name: source.name.clone(),
        listed_as: source.listed_as().to_owned(),
        origin: source.origin.clone(),
        fields: source.fields.clone(),
        ..Plugin::default()
    };
    let mut loader = Loader { source, files: &files, rendered, plugin, diagnostics };
    component_files::read_all(&mut loader);
    wiring::read_all(&mut loader);

    let mut plugin = loader.plugin;
    plugin.rules = rule_files(&files);
    // A script may read the manifest as it runs, so the manifest counts as a file that is named by its path.
    if files.iter().any(|(path, file)| may_read_manifest(path, file)) {
        plugin.named_files.insert(RelPath::of(MANIFEST));
    }
    plugin.hooks.module_files = hook_modules::files_only_modules_need(&plugin, &files);
    for path in skills_of_other_entries(source, &plugin, &files) {
        files.remove(&path);
    }
    plugin.files = files;
    plugin
}

/// The author's files, with each template replaced by its rendered form. Files that Claude Code itself wrote into the
/// plugin's folder are left out.
fn files_after_rendering(source: &PluginSource<'_>, rendered: &Tree, diagnostics: &mut Vec<Diagnostic>) -> Tree {
    let mut files = source.files.clone();
    files.retain(|path, file| !is_left_by_host(path.as_str(), || Some(file.clone())));
    for (path, file) in rendered {
        files.remove(format!("{path}.hbs").as_str());
        let replaced = files.insert(path.clone(), file.clone());
        if replaced.is_some() {
            let message = format!("`{}.hbs` renders to this file's name", path.name());
            let error = Diagnostic::error("duplicate-name", message).fix("keep one of the two");
            diagnostics.push(error.file(display_path(&source.origin, path.as_str())));
        }
    }
    files
}

/// The `.mdc` files below `rules/`.
fn rule_files(files: &Tree) -> Vec<RelPath> {
    let paths = tree::below(files, &RelPath::of("rules")).map(|found| found.path);
    paths.filter(|path| path.name().ends_with(".mdc")).cloned().collect()
}

/// Whether the file is a program or a script whose text mentions `.claude-plugin`, the manifest's folder.
fn may_read_manifest(path: &RelPath, file: &File) -> bool {
    let can_run = file.executable || SCRIPT_ENDINGS.iter().any(|ending| path.as_str().ends_with(ending));
    can_run && memmem::find(&file.bytes, b".claude-plugin").is_some()
}
