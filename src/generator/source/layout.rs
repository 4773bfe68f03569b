//! Which files of a plugin are components, by Claude Code's default folders and the manifest's paths.
//!
//! Only paths count here. No component's file is opened.

use std::collections::{BTreeMap, BTreeSet};

use super::json::Node;
use super::plugin_source::PluginSource;
use crate::generator::diagnostic::{Cost, Diagnostic};
use crate::generator::model::Plugin;
use crate::generator::tree::{self, FileBelow, RelPath, Tree};

pub(super) const SKILL_FILE: &str = "SKILL.md";
const SKILLS_FOLDER: &str = "skills";

/// The files of a plugin's skills, commands and agents.
#[derive(Default)]
pub(super) struct Layout<'a> {
    pub(super) skills: BTreeSet<RelPath>,
    /// Skills whose own folder is a declared path, such as `./extra/review`, and is not directly in `skills/`. Such a
    /// skill takes its name from its frontmatter, and not from its folder.
    pub(super) self_named_skills: BTreeSet<RelPath>,
    /// For a skill that was found among the commands, the start of its name: `git:` for `commands/git/push/SKILL.md`.
    pub(super) skill_prefixes: BTreeMap<RelPath, String>,
    pub(super) commands: Vec<ComponentFile>,
    pub(super) named_commands: Vec<NamedCommand<'a>>,
    pub(super) agents: Vec<ComponentFile>,
}

/// A command's or an agent's file.
pub(super) struct ComponentFile {
    pub(super) path: RelPath,
    /// The start of the component's name, which comes from its subfolders: `git:` for `commands/git/push.md`.
    pub(super) prefix: String,
}

/// A command that the manifest defines under a name.
pub(super) struct NamedCommand<'a> {
    pub(super) name: &'a str,
    pub(super) definition: Node<'a>,
    /// The command's file, or `None` if the definition holds its `content`.
    pub(super) path: Option<RelPath>,
}

impl<'a> Layout<'a> {
    pub(super) fn find(source: &'a PluginSource<'_>, files: &Tree, diagnostics: &mut Vec<Diagnostic>) -> Self {
        let mut layout = Self::default();
        layout.find_skills(source, files, diagnostics);
        layout.find_commands(source, files, diagnostics);
        layout.find_agents(source, files, diagnostics);
        layout
    }

    /// The files of all components.
    pub(super) fn paths(&self) -> BTreeSet<&RelPath> {
        let commands = self.commands.iter().map(|command| &command.path);
        let named_commands = self.named_commands.iter().filter_map(|command| command.path.as_ref());
        let agents = self.agents.iter().map(|agent| &agent.path);
        self.skills.iter().chain(commands).chain(named_commands).chain(agents).collect()
    }

    fn find_skills(&mut self, source: &PluginSource<'_>, files: &Tree, diagnostics: &mut Vec<Diagnostic>) {
        let mut folders = Vec::new();
        for node in source.declared("skills") {
            folders.extend(declared_path(&node, files, diagnostics));
        }
        if !takes_only_named_skills(source) {
            folders.push(RelPath::of(SKILLS_FOLDER));
        }
        for folder in folders {
            self.skills.extend(skills_in(files, &folder));
            if folder.parent().as_str() != SKILLS_FOLDER {
                self.self_named_skills.insert(folder.join(SKILL_FILE));
            }
        }
        // With no `skills` key and no `skills/` folder, a `SKILL.md` in the plugin's root is the plugin's only skill.
        let has_skills = source.fields.contains_key("skills") || tree::is_folder(files, &RelPath::of(SKILLS_FOLDER));
        if !has_skills && files.contains_key(SKILL_FILE) {
            self.skills.insert(RelPath::of(SKILL_FILE));
        }
    }

    /// Finds the commands. The manifest's `commands` key holds paths, or maps from a command's name to its definition.
    fn find_commands(&mut self, source: &'a PluginSource<'_>, files: &Tree, diagnostics: &mut Vec<Diagnostic>) {
        let declared = source.declared("commands");
        let mut search_paths = Vec::new();
        for node in declared.iter().filter(|node| !node.value.is_object()) {
            search_paths.extend(declared_path(node, files, diagnostics));
        }
        search_paths.extend(default_folder(source, "commands"));
        for (name, definition) in declared.iter().flat_map(Node::members) {
            if let Some(source_node) = definition.get("source") {
                let Some(path) = declared_path(&source_node, files, diagnostics) else { continue };
                if files.contains_key(&path) {
                    self.named_commands.push(NamedCommand { name, definition, path: Some(path) });
                } else {
                    // The definition's `source` is a folder of commands.
                    search_paths.push(path);
                }
            } else if definition.text("content").is_some() {
                self.named_commands.push(NamedCommand { name, definition, path: None });
            } else {
                let error = definition.error("manifest", "the command has no `source` or `content`");
                diagnostics.push(error.costs(Cost::Plugin).fix("give it one of the two"));
            }
        }
        let mut commands = Vec::new();
        for search_path in &search_paths {
            commands.extend(self.separate_skills_from_commands(markdown_at(files, search_path)));
        }
        self.commands = without_repeats(commands);
    }

    /// Adds the skills among the Markdown that was `found` at one search path, and returns the commands. There, a folder
    /// with a SKILL.md is one skill, and nothing below it is a command. A skill's folder above the search path does not
    /// count, so `./skills/a/commands` holds commands.
    fn separate_skills_from_commands(&mut self, found: Vec<ComponentFile>) -> Vec<ComponentFile> {
        let skill_files = found.iter().filter(|file| file.path.name() == SKILL_FILE);
        let skill_folders: BTreeSet<RelPath> = skill_files.map(|file| file.path.parent()).collect();
        let mut commands = Vec::new();
        for file in found {
            let skills_around = file.path.folders().filter(|folder| skill_folders.contains(*folder)).count();
            let is_skill_file = file.path.name() == SKILL_FILE;
            if is_skill_file && skills_around <= 1 {
                self.add_skill_among_commands(file);
            } else if skills_around == 0 {
                commands.push(file);
            }
        }
        commands
    }

    fn add_skill_among_commands(&mut self, skill: ComponentFile) {
        if self.skills.insert(skill.path.clone()) {
            // The prefix ends in the skill's own folder, which becomes its name.
            let own_folder = format!("{}:", skill.path.parent().name());
            let prefix = skill.prefix.strip_suffix(&own_folder).unwrap_or("");
            self.skill_prefixes.insert(skill.path, prefix.to_owned());
        }
    }

    fn find_agents(&mut self, source: &PluginSource<'_>, files: &Tree, diagnostics: &mut Vec<Diagnostic>) {
        let mut search_paths = Vec::from_iter(default_folder(source, "agents"));
        for node in source.declared("agents") {
            let Some(path) = declared_path(&node, files, diagnostics) else { continue };
            if !files.contains_key(&path) {
                let warning = node.warning("manifest", "Claude Code refuses a plugin whose `agents` names a folder");
                let fix = "list the agent files, or remove the key to use `agents/`; the other hosts get the agents";
                diagnostics.push(warning.fix(fix));
            }
            search_paths.push(path);
        }
        self.agents = without_repeats(search_paths.iter().flat_map(|path| markdown_at(files, path)));
    }
}

/// The default folder for `key`, such as `agents/` for `agents`. `None` if the manifest has that key, because the
/// manifest's paths replace the default folder. A catalog entry's paths do not replace it.
fn default_folder(source: &PluginSource<'_>, key: &str) -> Option<RelPath> {
    let is_replaced = source.manifest.as_ref().is_some_and(|manifest| manifest.root().get(key).is_some());
    if is_replaced { None } else { Some(RelPath::of(key)) }
}

/// Whether the plugin's folder is the marketplace's root, and its catalog entry lists `skills`. Several such entries
/// may share one `skills/` folder, and each gets only the skills that it lists.
fn takes_only_named_skills(source: &PluginSource<'_>) -> bool {
    source.folder.is_root() && source.entry.as_ref().is_some_and(|entry| entry.get("skills").is_some())
}

/// The `SKILL.md` files in a shared `skills/` folder that belong to other catalog entries. In the output the plugin has
/// a folder of its own, from which Claude Code would load every skill. So these files must be left out.
pub(super) fn skills_of_other_entries(source: &PluginSource<'_>, plugin: &Plugin, files: &Tree) -> Vec<RelPath> {
    if !takes_only_named_skills(source) {
        return Vec::new();
    }
    let used_by_plugin: BTreeSet<&RelPath> = plugin.component_paths().chain(&plugin.named_files).collect();
    let mut skills = skills_in(files, &RelPath::of(SKILLS_FOLDER));
    skills.retain(|path| !used_by_plugin.contains(path));
    skills
}

/// The file or folder that a manifest names, or `None` after reporting why there is none.
pub(super) fn declared_path(node: &Node<'_>, files: &Tree, diagnostics: &mut Vec<Diagnostic>) -> Option<RelPath> {
    let Some(written) = node.value.as_str() else {
        let error = node.error("manifest", "a path is expected here").costs(Cost::Plugin);
        diagnostics.push(error.fix(r#"write a path such as "./folder""#));
        return None;
    };
    let Some(path) = RelPath::parse(written) else {
        let error = node.error("path-escapes", format!("`{written}` leaves the plugin"));
        diagnostics.push(error.fix("move the files into the plugin"));
        return None;
    };
    if !tree::exists(files, &path) {
        let fix = "correct the path, with `/` between folders; a git-ignored or excluded file is not source";
        diagnostics.push(node.error("missing-file", format!("the plugin has no `{written}`")).fix(fix));
        return None;
    }
    if !written.starts_with("./") {
        let warning = node.warning("manifest", "Claude Code refuses a path that does not start with `./`");
        diagnostics.push(warning.fix(format!("write `./{path}`")));
    }
    Some(path)
}

/// The `SKILL.md` files at `place`. If `place` is a `SKILL.md` or a folder that has one, that is the only skill.
/// Otherwise the skills are the files `place/*/SKILL.md`.
fn skills_in(files: &Tree, place: &RelPath) -> Vec<RelPath> {
    let single_skill = if place.name() == SKILL_FILE { place.clone() } else { place.join(SKILL_FILE) };
    if files.contains_key(&single_skill) {
        return vec![single_skill];
    }
    let mut skills = Vec::new();
    for FileBelow { path, from_folder: path_in_place, .. } in tree::below(files, place) {
        if let Some((_folder, SKILL_FILE)) = path_in_place.split_once('/') {
            skills.push(path.clone());
        }
    }
    skills
}

/// The Markdown file at `search_path`, or those below it at any depth if it is a folder.
fn markdown_at(files: &Tree, search_path: &RelPath) -> Vec<ComponentFile> {
    let file_itself = files.get_key_value(search_path).map(|(path, _file)| (path, path.name()));
    let files_below = tree::below(files, search_path).map(|found| (found.path, found.from_folder));
    let mut found = Vec::new();
    for (path, relative_path) in file_itself.into_iter().chain(files_below) {
        if is_markdown(path.name()) {
            let subfolders = relative_path.strip_suffix(path.name()).unwrap_or("");
            found.push(ComponentFile { path: path.clone(), prefix: subfolders.replace('/', ":") });
        }
    }
    found
}

/// Keeps the first mention of each file, since search paths may overlap.
fn without_repeats(found: impl IntoIterator<Item = ComponentFile>) -> Vec<ComponentFile> {
    let mut seen = BTreeSet::new();
    found.into_iter().filter(|file| seen.insert(file.path.clone())).collect()
}

fn is_markdown(name: &str) -> bool {
    // Archives made on macOS hold a metadata file `._name.md` beside `name.md`.
    let is_macos_metadata = name.starts_with("._");
    !is_macos_metadata && name.rsplit_once('.').is_some_and(|(_, ending)| ending.eq_ignore_ascii_case("md"))
}
