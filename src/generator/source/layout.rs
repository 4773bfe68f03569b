//! Which files of a plugin are components, by Claude Code's default folders and the manifest's paths.

use std::collections::BTreeSet;

use super::PluginSource;
use super::json::Node;
use crate::generator::diagnostic::Diagnostic;
use crate::generator::model::Plugin;
use crate::generator::tree::{self, RelPath, Tree};

const SKILL_FILE: &str = "SKILL.md";

#[derive(Default)]
pub(super) struct Layout<'a> {
    pub(super) skills: BTreeSet<RelPath>,
    /// Skills that a path leads straight to. Their frontmatter names them, and not their folder.
    pub(super) self_named: BTreeSet<RelPath>,
    pub(super) commands: Vec<Located>,
    /// Commands that the manifest defines by name, each with its file if it has one.
    pub(super) named_commands: Vec<(&'a str, Node<'a>, Option<RelPath>)>,
    pub(super) agents: Vec<Located>,
}

/// A command's or agent's file, and the subfolders that join its name, as in `git:`.
pub(super) struct Located {
    pub(super) path: RelPath,
    pub(super) prefix: String,
}

impl<'a> Layout<'a> {
    pub(super) fn of(source: &'a PluginSource<'_>, files: &Tree, diagnostics: &mut Vec<Diagnostic>) -> Self {
        let mut layout = Self::default();
        let declared = source.declared("skills");
        let default = (!names_its_skills(source)).then(|| RelPath::of("skills"));
        for folder in declared.iter().filter_map(|node| declared_path(node, files, diagnostics)).chain(default) {
            layout.skills.extend(skills_in(files, &folder));
            layout.self_named.extend((folder.parent().as_str() != "skills").then(|| folder.join(SKILL_FILE)));
        }
        let has_skills = source.fields.contains_key("skills") || tree::is_folder(files, &RelPath::of("skills"));
        if !has_skills && files.contains_key(SKILL_FILE) {
            layout.skills.insert(RelPath::of(SKILL_FILE));
        }

        // The manifest's paths replace a default folder; a catalog entry's add to it.
        let default_for = |key: &str| {
            source.manifest.as_ref().is_none_or(|file| file.root().get(key).is_none()).then(|| RelPath::of(key))
        };
        let (maps, paths): (Vec<_>, Vec<_>) =
            source.declared("commands").into_iter().partition(|node| node.value.is_object());
        let default = default_for("commands");
        let mut places: Vec<_> =
            paths.iter().filter_map(|node| declared_path(node, files, diagnostics)).chain(default).collect();
        for (name, node) in maps.iter().flat_map(Node::members) {
            match node.get("source").map(|path| declared_path(&path, files, diagnostics)) {
                Some(Some(path)) if files.contains_key(&path) => layout.named_commands.push((name, node, Some(path))),
                Some(folder) => places.extend(folder),
                None if node.text("content").is_some() => layout.named_commands.push((name, node, None)),
                None => diagnostics.push(
                    node.error("manifest", "the command has no `source` or `content`").fix("give it one of the two"),
                ),
            }
        }
        layout.commands = markdown_in(files, &places);
        // A command folder with a SKILL.md is one skill, and its other files are only files.
        layout.skills.extend(
            layout.commands.iter().filter(|command| command.path.name() == SKILL_FILE).map(|skill| skill.path.clone()),
        );
        let homes: BTreeSet<_> = layout.skills.iter().map(RelPath::parent).collect();
        layout.commands.retain(|command| !command.path.folders().any(|folder| homes.contains(folder)));

        let declared = source.declared("agents");
        let mut places = Vec::from_iter(default_for("agents"));
        for node in &declared {
            let path = declared_path(node, files, diagnostics);
            if path.as_ref().is_some_and(|path| !files.contains_key(path)) {
                let warning = node.warning("manifest", "Claude Code refuses a plugin whose `agents` names a folder");
                diagnostics.push(
                    warning.fix(
                        "list the agent files, or remove the key to use `agents/`; the other hosts get the agents",
                    ),
                );
            }
            places.extend(path);
        }
        layout.agents = markdown_in(files, &places);
        layout
    }

    pub(super) fn paths(&self) -> BTreeSet<&RelPath> {
        let named = self.named_commands.iter().filter_map(|(.., path)| path.as_ref());
        self.commands.iter().chain(&self.agents).map(|located| &located.path).chain(&self.skills).chain(named).collect()
    }
}

/// Entries that share the marketplace's root each take only the skills they name.
fn names_its_skills(source: &PluginSource<'_>) -> bool {
    source.folder.is_root() && source.entry.as_ref().is_some_and(|entry| entry.get("skills").is_some())
}

/// The other entries' skills. In the output the plugin has a folder of its own, where Claude Code would load them too.
pub(super) fn skills_of_others(source: &PluginSource<'_>, plugin: &Plugin, files: &Tree) -> Vec<RelPath> {
    let mut skills = if names_its_skills(source) { skills_in(files, &RelPath::of("skills")) } else { Vec::new() };
    let own: BTreeSet<_> = plugin.prompts.iter().map(|prompt| &prompt.path).chain(&plugin.named_files).collect();
    skills.retain(|path| !own.contains(path));
    skills
}

/// Other `.hbs` files are a plugin's own assets.
pub(super) fn templates(source: &PluginSource<'_>) -> Vec<RelPath> {
    let candidates: Vec<_> = source.files.iter().filter(|(path, _)| path.as_str().ends_with(".md.hbs")).collect();
    if candidates.is_empty() {
        return Vec::new();
    }
    let rendered = |path: &RelPath| RelPath::of(path.as_str().trim_end_matches(".hbs"));
    let mut files = source.files.clone();
    files.extend(candidates.iter().map(|(path, file)| (rendered(path), (*file).clone())));
    let layout = Layout::of(source, &files, &mut Vec::new());
    let components = layout.paths();
    let homes = layout.skills.iter().map(RelPath::parent).chain([RelPath::default()]);
    let references: BTreeSet<_> = homes.map(|home| home.join("references")).collect();
    let is_rendered = |path: &RelPath| {
        components.contains(&rendered(path))
            || path.parent().as_str() == "hooks"
            || path.folders().any(|folder| references.contains(folder))
    };
    candidates.into_iter().map(|(path, _)| path.clone()).filter(is_rendered).collect()
}

/// The file or folder that a manifest names, or `None` after reporting why there is none.
pub(super) fn declared_path(node: &Node<'_>, files: &Tree, diagnostics: &mut Vec<Diagnostic>) -> Option<RelPath> {
    let Some(written) = node.value.as_str() else {
        diagnostics.push(node.error("manifest", "a path is expected here").fix(r#"write a path such as "./folder""#));
        return None;
    };
    let Some(path) = RelPath::parse(written) else {
        diagnostics.push(
            node.error("path-escapes", format!("`{written}` leaves the plugin")).fix("move the files into the plugin"),
        );
        return None;
    };
    if !tree::exists(files, &path) {
        let fix = "correct the path, with `/` between folders; a git-ignored or excluded file is not source";
        diagnostics.push(node.error("missing-file", format!("the plugin has no `{written}`")).fix(fix));
        return None;
    }
    if !written.starts_with("./") {
        diagnostics.push(
            node.warning("manifest", "Claude Code refuses a path that does not start with `./`")
                .fix(format!("write `./{path}`")),
        );
    }
    Some(path)
}

/// The folder's own skill, or those one level below it.
fn skills_in(files: &Tree, folder: &RelPath) -> Vec<RelPath> {
    let own = if folder.name() == SKILL_FILE { folder.clone() } else { folder.join(SKILL_FILE) };
    if files.contains_key(&own) {
        return vec![own];
    }
    let is_skill = |tail: &str| tail.split_once('/').is_some_and(|(_, rest)| rest == SKILL_FILE);
    tree::below(files, folder).filter(|(_, tail, _)| is_skill(tail)).map(|(path, ..)| path.clone()).collect()
}

fn markdown_in(files: &Tree, places: &[RelPath]) -> Vec<Located> {
    let mut seen = BTreeSet::new();
    let mut found = Vec::new();
    for place in places {
        let own = files.get_key_value(place).map(|(path, _)| (path, path.name()));
        for (path, tail) in own.into_iter().chain(tree::below(files, place).map(|(path, tail, _)| (path, tail))) {
            let is_markdown = tail.rsplit_once('.').is_some_and(|(_, ending)| ending.eq_ignore_ascii_case("md"));
            // `._name.md` is macOS's note on `name.md`, left by an archive.
            if is_markdown && !path.name().starts_with("._") && seen.insert(path) {
                found.push(Located {
                    path: path.clone(),
                    prefix: tail[..tail.len() - path.name().len()].replace('/', ":"),
                });
            }
        }
    }
    found
}
