//! Loads one plugin into the model: first its Markdown components, and then its hooks and servers.

use super::hook_modules::{self, is_left_by_host};
use super::layout::skills_of_other_entries;
use super::loader::Loader;
use super::plugin_source::PluginSource;
use super::project::Project;
use super::{bulk, component_files, path_uses, project_folder, wiring};
use crate::generator::diagnostic::Diagnostic;
use crate::generator::model::{Omission, OmissionCause, Plugin, display_path};
use crate::generator::tree::{self, RelPath, Tree};

/// Loads a plugin. `rendered` holds the plugin's `*.md.hbs` templates as rendered for one host, each under its path
/// without `.hbs`.
pub(crate) fn load_plugin(
    project: &Project,
    source: &PluginSource<'_>,
    rendered: &Tree,
    diagnostics: &mut Vec<Diagnostic>,
) -> Plugin {
    let mut files = files_after_rendering(source, rendered, diagnostics);
    let plugin = Plugin {
        name: source.name.clone(),
        listed_as: source.listed_as().to_owned(),
        origin: source.origin.clone(),
        fields: source.fields.clone(),
        omissions: source.omissions.clone(),
        unprefixed_on: project.config.plugin(&source.name).unprefixed_skills.clone(),
        ..Plugin::default()
    };
    let mut loader = Loader { source, files: &files, rendered, plugin, diagnostics };
    component_files::read_all(&mut loader);
    wiring::read_all(&mut loader);

    let mut plugin = loader.plugin;
    plugin.rules = rule_files(&files);
    plugin.hooks.module_files = hook_modules::files_only_modules_need(&plugin, &files);
    remove_skills_of_other_entries(source, &mut plugin, &mut files);
    plugin.named_files.extend(path_uses::files_looked_for(&plugin, &files));

    diagnostics.extend(project_folder::check(&plugin, &files));
    let ships_whole_repository =
        source.folder.is_root() && !project.has_dedicated_source() && project.config.include.is_none();
    if ships_whole_repository && project.source_in_memory.is_none() {
        diagnostics.extend(bulk::check(&plugin, &files));
    }
    plugin.files = files;
    plugin
}

/// Removes the skills that the plugin must not load, and records those that its files name as omissions.
fn remove_skills_of_other_entries(source: &PluginSource<'_>, plugin: &mut Plugin, files: &mut Tree) {
    let skills = skills_of_other_entries(source, plugin, files);
    for skill in &skills {
        files.remove(skill);
    }
    for skill in path_uses::skills_linked_by_prompts(plugin, &skills) {
        let cause = OmissionCause::SkillOfOtherEntry;
        plugin.omissions.push(Omission { cause, file: skill.to_string(), field: String::new() });
    }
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
