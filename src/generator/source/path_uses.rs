//! Finds the components and manifests that the plugin's own prose and scripts look for by their paths.
//!
//! Translation moves a component, or replaces it. One that is looked for must stay at its old path too. A spare copy
//! does no harm, so the search errs on the side of finding one.

use std::collections::BTreeSet;

use memchr::memmem;

use super::layout::SKILL_FILE;
use super::scripts::is_script;
use crate::generator::model::{CATALOG, Kind, MANIFEST, Plugin};
use crate::generator::tree::{File, RelPath, Tree};

/// Prose, and the data files in which a script may look paths up.
const TEXT_ENDINGS: [&str; 7] = [".md", ".json", ".yaml", ".yml", ".toml", ".txt", ".csv"];
/// Besides letters and digits, a path in prose is made of these. The last six stand in wildcards and placeholders.
const PATH_PUNCTUATION: &[u8] = b"-_./@*{}<>$";
/// Bounds the search for a path's start, which keeps it linear in a text that is one endless word.
const MAX_PATH_BYTES: usize = 512;

/// The plugin's components, manifest and files of hooks and servers that must stay where they are.
pub(super) fn files_looked_for(plugin: &Plugin, files: &Tree) -> BTreeSet<RelPath> {
    let components: BTreeSet<&RelPath> = plugin.component_paths().filter(|path| path.as_str() != MANIFEST).collect();
    let mut found = components_inside_skills(plugin, &components);
    for (path, file) in files {
        if is_script(path, file) || plugin.hook_and_server_files.contains(path) {
            found.extend(named_by_code(&file.bytes, plugin, &components));
        } else if path.as_str() == MANIFEST {
            // The manifest lists components without reading them, so only its hooks count.
            found.extend(named_by_code(inline_hooks(plugin).as_bytes(), plugin, &components));
        } else if TEXT_ENDINGS.iter().any(|ending| path.name().ends_with(ending)) && !only_lists_components(path) {
            found.extend(named_by_prose(path, file, &components));
        }
    }
    found
}

/// Those of `skills` to which one of the plugin's skills or commands has a relative link.
pub(super) fn skills_linked_by_prompts<'a>(plugin: &Plugin, skills: &'a [RelPath]) -> BTreeSet<&'a RelPath> {
    let candidates: BTreeSet<&RelPath> = skills.iter().collect();
    let mut linked = BTreeSet::new();
    if candidates.is_empty() {
        return linked;
    }
    for prompt in &plugin.prompts {
        let targets = markdown_paths(&prompt.body).filter_map(|written| prompt.path.parent().resolve(written));
        linked.extend(targets.filter_map(|target| candidates.get(&target).copied()));
    }
    linked
}

/// The components in the folder of another skill. They are files of that skill too.
fn components_inside_skills(plugin: &Plugin, components: &BTreeSet<&RelPath>) -> BTreeSet<RelPath> {
    let skills = plugin.prompts.iter().filter(|prompt| prompt.kind == Kind::Skill);
    let skill_folders: BTreeSet<RelPath> = skills.map(|skill| skill.path.parent()).collect();
    let mut inside = BTreeSet::new();
    for &path in components {
        let own_folders = if path.name() == SKILL_FILE { 1 } else { 0 };
        if path.folders().skip(own_folders).any(|folder| skill_folders.contains(folder)) {
            inside.insert(path.clone());
        }
    }
    inside
}

/// Whether the file lists the components without reading them: the README, the changelog, or a host's manifest.
fn only_lists_components(path: &RelPath) -> bool {
    let is_for_people = ["README", "CHANGELOG"].iter().any(|name| path.as_str().starts_with(name));
    is_for_people || ["plugin.json", "marketplace.json"].contains(&path.name())
}

fn inline_hooks(plugin: &Plugin) -> String {
    plugin.fields.get("hooks").map(ToString::to_string).unwrap_or_default()
}

/// The files that a script or a command may read. Code builds paths from pieces, so the name of a component's top
/// folder, such as `skills`, is enough.
fn named_by_code(code: &[u8], plugin: &Plugin, components: &BTreeSet<&RelPath>) -> Vec<RelPath> {
    let mut clues: BTreeSet<&str> = components.iter().map(|path| path.top_name()).chain([SKILL_FILE]).collect();
    clues.retain(|clue| contains(code, clue));
    let mut named = Vec::new();
    for &path in components {
        if clues.contains(path.top_name()) || clues.contains(path.name()) {
            named.push(path.clone());
        }
    }
    if contains(code, ".claude-plugin") {
        named.push(RelPath::of(MANIFEST));
        if contains(code, "marketplace.json") {
            named.push(RelPath::of(CATALOG));
        }
    }
    named.extend(plugin.hook_and_server_files.iter().filter(|path| names_in_plugins_folder(code, path)).cloned());
    named
}

/// A project has files such as `.mcp.json` too. So such a path counts only after the plugin's root, or in code that
/// changes into that folder.
fn names_in_plugins_folder(code: &[u8], path: &RelPath) -> bool {
    if !contains(code, path.as_str()) {
        return false;
    }
    let is_after_root = ["PLUGIN_ROOT}/", "PLUGIN_ROOT/"].iter().any(|root| contains(code, &format!("{root}{path}")));
    let mut lines = code.split(|byte| *byte == b'\n');
    is_after_root || lines.any(|line| contains(line, "cd ") && contains(line, "PLUGIN_ROOT"))
}

/// The components that the text file at `path` names, other than itself.
fn named_by_prose(path: &RelPath, file: &File, components: &BTreeSet<&RelPath>) -> Vec<RelPath> {
    let mut named = Vec::new();
    for written in markdown_paths(file.text().unwrap_or("")) {
        if let Some(folder) = folder_before_placeholder(written) {
            named.extend(components.iter().filter(|component| component.top_name() == folder).copied());
            continue;
        }
        // The path may lead from this file's folder, or any end of it may lead from the plugin's root.
        let ends = written.match_indices('/').map(|(slash, _)| &written[slash + 1..]).chain([written]);
        let targets =
            ends.filter(|end| end.contains('/')).filter_map(RelPath::parse).chain(path.parent().resolve(written));
        named.extend(targets.filter_map(|target| components.get(&target).copied()));
    }
    named.into_iter().filter(|component| *component != path).cloned().collect()
}

/// For a path with a wildcard or a placeholder, such as `skills/<name>/SKILL.md`, the folder before that part.
fn folder_before_placeholder(written: &str) -> Option<&str> {
    let names: Vec<&str> = written.split('/').collect();
    let pair = names.windows(2).rfind(|pair| pair[1].contains(['*', '{', '<', '$']))?;
    Some(pair[0])
}

/// Each word of `text` that ends in `.md`.
fn markdown_paths(text: &str) -> impl Iterator<Item = &str> {
    memmem::find_iter(text.as_bytes(), b".md").filter_map(|dot| {
        let before = text.as_bytes()[..dot].iter().rev().take(MAX_PATH_BYTES);
        let length = before.take_while(|byte| is_path_byte(**byte)).count();
        text.get(dot - length..dot + ".md".len())
    })
}

fn is_path_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || !byte.is_ascii() || PATH_PUNCTUATION.contains(&byte)
}

fn contains(code: &[u8], word: &str) -> bool {
    memmem::find(code, word.as_bytes()).is_some()
}
