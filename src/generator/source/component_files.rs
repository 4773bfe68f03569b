//! Loads a plugin's Markdown: its skills, commands, agents and session prose.
//!
//! `layout.rs` finds the files. This module parses each file and works out the component's name, and `components.rs`
//! builds the model's value. Session prose is a `hooks/*.md` file whose text is injected as a session or subagent
//! starts.

use std::collections::{BTreeSet, HashMap, HashSet};

use super::components::{read_agent, read_injected_text, read_prompt, stem};
use super::frontmatter::{Markdown, MissedOpening};
use super::layout::{Layout, NamedCommand};
use super::loader::Loader;
use super::{prose_paths, stray_files, yaml};
use crate::generator::diagnostic::{Diagnostic, closest};
use crate::generator::model::{Kind, MANIFEST};
use crate::generator::tree::{self, File, FileBelow, RelPath};

/// Keys of a command in the manifest, with the frontmatter keys that they stand for.
const COMMAND_KEYS: [(&str, &str); 4] = [
    ("description", "description"),
    ("argumentHint", "argument-hint"),
    ("allowedTools", "allowed-tools"),
    ("model", "model"),
];

/// Adds every Markdown component to the plugin.
pub(super) fn read_all(loader: &mut Loader<'_>) {
    let layout = Layout::find(loader.source, loader.files, loader.diagnostics);
    read_skills(loader, &layout);
    read_commands(loader, &layout);
    read_agents(loader, &layout);
    read_session_prose(loader);

    let components = layout.paths();
    loader.plugin.references = references(loader, &components);
    remove_duplicates(loader);
    warn_of_hidden_skills(loader);
    stray_files::check(loader.source, loader.files, &components, loader.diagnostics);
}

fn read_skills(loader: &mut Loader<'_>, layout: &Layout<'_>) {
    for path in &layout.skills {
        let Some(file) = open_markdown(loader, path) else { continue };
        let folder = path.parent();
        let name = if folder.is_root() {
            file.string("name").unwrap_or_else(|| loader.plugin.name.clone())
        } else if layout.self_named_skills.contains(path) {
            file.string("name").unwrap_or_else(|| folder.name().to_owned())
        } else {
            let prefix = layout.skill_prefixes.get(path).map_or("", String::as_str);
            format!("{prefix}{}", folder.name())
        };
        loader.plugin.prompts.push(read_prompt(Kind::Skill, name, path, file, loader.diagnostics));
    }
}

fn read_commands(loader: &mut Loader<'_>, layout: &Layout<'_>) {
    for command in &layout.commands {
        let Some(file) = open_markdown(loader, &command.path) else { continue };
        let name = format!("{}{}", command.prefix, stem(&command.path));
        loader.plugin.prompts.push(read_prompt(Kind::Command, name, &command.path, file, loader.diagnostics));
    }
    for command in &layout.named_commands {
        read_named_command(loader, command);
    }
}

/// Reads a command that the manifest defines. The definition's keys override the frontmatter's.
fn read_named_command(loader: &mut Loader<'_>, command: &NamedCommand<'_>) {
    let manifest_path = RelPath::of(MANIFEST);
    let inline_content = File::new(command.definition.text("content").unwrap_or(""));
    let file = match &command.path {
        Some(path) => open_markdown(loader, path),
        None => Markdown::parse(&inline_content, loader.plugin.display_path(&manifest_path), loader.diagnostics),
    };
    let Some(mut file) = file else { return };
    for (manifest_key, frontmatter_key) in COMMAND_KEYS {
        if let Some(value) = command.definition.value.get(manifest_key) {
            file.fields.insert(frontmatter_key.to_owned(), value.clone());
        }
    }
    // A command with inline `content` has no file of its own, so its path is the manifest's.
    let path = command.path.as_ref().unwrap_or(&manifest_path);
    loader.plugin.prompts.push(read_prompt(Kind::Command, command.name.to_owned(), path, file, loader.diagnostics));
}

fn read_agents(loader: &mut Loader<'_>, layout: &Layout<'_>) {
    for agent in &layout.agents {
        let Some(file) = open_markdown(loader, &agent.path) else { continue };
        loader.plugin.agents.push(read_agent(&agent.prefix, &agent.path, file, loader.diagnostics));
    }
}

/// Reads the files `hooks/*.md` that have an `inject` key. Any other Markdown in `hooks/` is an ordinary file.
fn read_session_prose(loader: &mut Loader<'_>) {
    for FileBelow { path, from_folder: path_in_hooks, file } in tree::below(loader.files, &RelPath::of("hooks")) {
        let is_candidate = path_in_hooks.ends_with(".md") && !path_in_hooks.contains('/');
        if !is_candidate || !asks_to_be_injected(file) {
            continue;
        }
        let Some(file) = open_markdown(loader, path) else { continue };
        loader.plugin.session_prose.extend(read_injected_text(path, file, loader.diagnostics));
    }
}

/// Whether the frontmatter seems to have an `inject` key. The test tolerates a wrong encoding, a misplaced opening
/// `---` and a typo in the key, so that such a file goes on to be parsed and its mistake is reported.
fn asks_to_be_injected(file: &File) -> bool {
    let decoded = String::from_utf8_lossy(&file.bytes).replace(['\0', '\u{feff}', char::REPLACEMENT_CHARACTER], "");
    let missed_opening = MissedOpening::find(&decoded);
    let text = match &missed_opening {
        Some(missed) => missed.corrected_text.as_str(),
        None => decoded.trim_start(),
    };
    if !text.starts_with(yaml::DELIMITER) {
        return false;
    }
    let frontmatter_lines = text.split(['\r', '\n']).skip(1).take_while(|line| !yaml::is_delimiter(line));
    let mut keys = frontmatter_lines.filter_map(|line| line.split_once(':')).map(|(key, _value)| key);
    keys.any(|key| closest(key, ["inject"]).is_some())
}

/// Parses a component's file, and notes the bundled files that its prose names.
fn open_markdown<'a>(loader: &mut Loader<'a>, path: &RelPath) -> Option<Markdown<'a>> {
    let file = Markdown::parse(loader.files.get(path)?, loader.display_path(path), loader.diagnostics)?;
    let named_files = prose_paths::check(&file, path, loader.files, loader.diagnostics);
    loader.plugin.named_files.extend(named_files);
    Some(file)
}

/// The rendered files that are neither components nor session prose.
fn references(loader: &Loader<'_>, components: &BTreeSet<&RelPath>) -> Vec<RelPath> {
    let session_prose: BTreeSet<&RelPath> = loader.plugin.session_prose.iter().map(|prose| &prose.path).collect();
    loader.rendered.keys().filter(|path| !components.contains(path) && !session_prose.contains(path)).cloned().collect()
}

/// Reports two components with the same kind and name, and keeps the one that Claude Code loads: a skill in `skills/`
/// before any other, and otherwise the first.
fn remove_duplicates(loader: &mut Loader<'_>) {
    let mut prompts: Vec<_> = loader.plugin.prompts.iter().collect();
    prompts.sort_by_key(|prompt| prompt.kind != Kind::Skill || !prompt.path.is_within("skills"));
    let prompts = prompts.into_iter().map(|prompt| (prompt.kind, &prompt.name, &prompt.path));
    let agents = loader.plugin.agents.iter().map(|agent| (Kind::Agent, &agent.name, &agent.path));

    let mut winners: HashMap<(Kind, String), RelPath> = HashMap::new();
    for (kind, name, path) in prompts.chain(agents) {
        let winner = winners.entry((kind, name.clone())).or_insert_with(|| path.clone());
        if winner != path {
            let error =
                Diagnostic::error("duplicate-name", format!("`{winner}` already defines the {} `{name}`", kind.noun()));
            let error = at_name(loader, path, error);
            loader.diagnostics.push(error.fix("rename one of them"));
        }
    }
    // Each winner is taken out of the set as it is met, so that a file which is declared twice is kept once.
    let mut winners: HashSet<_> = winners.into_iter().collect();
    loader.plugin.prompts.retain(|prompt| winners.remove(&((prompt.kind, prompt.name.clone()), prompt.path.clone())));
    loader.plugin.agents.retain(|agent| winners.remove(&((Kind::Agent, agent.name.clone()), agent.path.clone())));
}

/// Warns of each command that has a skill's name.
fn warn_of_hidden_skills(loader: &mut Loader<'_>) {
    let (skills, commands): (Vec<_>, Vec<_>) =
        loader.plugin.prompts.iter().partition(|prompt| prompt.kind == Kind::Skill);
    let skill_paths: HashMap<&String, &RelPath> = skills.iter().map(|skill| (&skill.name, &skill.path)).collect();
    for command in commands {
        let name = &command.name;
        let Some(skill) = skill_paths.get(name) else { continue };
        let message =
            format!("on Claude Code this command hides the skill `{skill}`; elsewhere it is `{name}-command`");
        // A command is named by its file, so the warning points at no line.
        let warning = Diagnostic::warning("name-clash", message).file(loader.display_path(&command.path));
        loader.diagnostics.push(warning.fix("rename one of them"));
    }
}

/// Points a diagnostic at the `name` key in a component's frontmatter, or at the whole file if it has no such key.
fn at_name(loader: &Loader<'_>, path: &RelPath, diagnostic: Diagnostic) -> Diagnostic {
    let diagnostic = diagnostic.file(loader.display_path(path));
    let text = loader.files.get(path).and_then(|file| file.text().ok()).unwrap_or("");
    let Some((_head, body)) = yaml::split_frontmatter(text) else { return diagnostic };
    let above_body = &text[..text.len() - body.len()];
    match above_body.find("\nname:") {
        Some(newline) => diagnostic.span(text, newline + 1..newline + 1 + "name".len()),
        None => diagnostic,
    }
}
