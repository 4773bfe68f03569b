//! Loads one plugin into the model.

use std::collections::{HashMap, HashSet};

use super::frontmatter::Markdown;
use super::json::{JsonFile, Node};
use super::layout::{Layout, declared_path, skills_of_others};
use super::{PluginSource, bundled, components, hooks, lints, mcp};
use crate::generator::diagnostic::{Diagnostic, closest};
use crate::generator::model::{Kind, MANIFEST, Plugin, shown};
use crate::generator::tree::{self, File, RelPath, Tree};

/// Keys of a command in the manifest, with the frontmatter keys that they stand for.
const COMMAND_KEYS: [(&str, &str); 4] = [
    ("description", "description"),
    ("argumentHint", "argument-hint"),
    ("allowedTools", "allowed-tools"),
    ("model", "model"),
];

/// `rendered` holds the source's templates as one host sees them, by their names without `.hbs`.
pub(crate) fn load_plugin(source: &PluginSource<'_>, rendered: &Tree, diagnostics: &mut Vec<Diagnostic>) -> Plugin {
    let mut files = source.files.clone();
    files.retain(|path, file| !super::is_left_by_host(path.as_str(), || Some(file.clone())));
    for (path, file) in rendered {
        files.remove(format!("{path}.hbs").as_str());
        if files.insert(path.clone(), file.clone()).is_some() {
            let error =
                Diagnostic::error("duplicate-name", format!("`{}.hbs` renders to this file's name", path.name()));
            diagnostics.push(error.file(shown(&source.origin, path.as_str())).fix("keep one of the two"));
        }
    }
    let plugin = Plugin {
        name: source.name.clone(),
        listed_as: source.listed_as().to_owned(),
        origin: source.origin.clone(),
        fields: source.fields.clone(),
        ..Plugin::default()
    };
    let mut loader = Loader { source, files: &files, rendered, plugin, diagnostics };
    loader.markdown_components();
    loader.wiring("mcpServers", ".mcp.json", mcp::read);
    loader.wiring("hooks", "hooks/hooks.json", hooks::read);
    loader.wiring("lspServers", ".lsp.json", |loader, node, _| {
        loader
            .plugin
            .language_servers
            .extend(node.members().into_iter().map(|(name, server)| (name.to_owned(), server.value.clone())));
    });
    let mut plugin = loader.plugin;
    plugin.rules = tree::below(&files, &RelPath::of("rules"))
        .filter(|(_, tail, _)| tail.ends_with(".mdc"))
        .map(|(path, ..)| path.clone())
        .collect();
    let is_script = |path: &RelPath| {
        [".sh", ".py", ".js", ".mjs", ".cjs", ".ts"].iter().any(|ending| path.as_str().ends_with(ending))
    };
    if files.iter().any(|(path, file)| {
        (file.executable || is_script(path)) && memchr::memmem::find(&file.bytes, b".claude-plugin").is_some()
    }) {
        plugin.named_files.insert(RelPath::of(MANIFEST));
    }
    plugin.hooks.module_files = super::module::own_files(&plugin, &files);
    skills_of_others(source, &plugin, &files).iter().for_each(|path| drop(files.remove(path)));
    plugin.files = files;
    plugin
}

pub(super) struct Loader<'a> {
    pub(super) source: &'a PluginSource<'a>,
    pub(super) files: &'a Tree,
    rendered: &'a Tree,
    pub(super) plugin: Plugin,
    pub(super) diagnostics: &'a mut Vec<Diagnostic>,
}

impl<'a> Loader<'a> {
    fn markdown_components(&mut self) {
        let layout = Layout::of(self.source, self.files, self.diagnostics);
        for path in &layout.skills {
            let Some(file) = self.markdown(path) else { continue };
            let folder = path.parent();
            let name = file.string("name").filter(|_| folder.is_root() || layout.self_named.contains(path));
            let name =
                name.unwrap_or_else(|| if folder.is_root() { &self.plugin.name } else { folder.name() }.to_owned());
            self.plugin.prompts.push(components::prompt(Kind::Skill, name, path, file, self.diagnostics));
        }
        for command in &layout.commands {
            let Some(file) = self.markdown(&command.path) else { continue };
            let name = [&command.prefix, components::stem(&command.path)].concat();
            self.plugin.prompts.push(components::prompt(Kind::Command, name, &command.path, file, self.diagnostics));
        }
        for (name, node, path) in &layout.named_commands {
            self.named_command(name, node, path.as_ref());
        }
        for agent in &layout.agents {
            let Some(file) = self.markdown(&agent.path) else { continue };
            self.plugin.agents.push(components::agent(&agent.prefix, &agent.path, file, self.diagnostics));
        }
        for (path, tail, file) in tree::below(self.files, &RelPath::of("hooks")) {
            if tail.ends_with(".md") && !tail.contains('/') && asks_to_be_injected(file) {
                let prose = self.markdown(path).and_then(|file| components::convention(path, file, self.diagnostics));
                self.plugin.conventions.extend(prose);
            }
        }
        let components = layout.paths();
        let is_prose = |path: &RelPath| self.plugin.conventions.iter().any(|prose| prose.path == *path);
        self.plugin.references =
            self.rendered.keys().filter(|path| !components.contains(path) && !is_prose(path)).cloned().collect();
        self.check_names();
        lints::unloaded_files(self.source, self.files, &components, self.diagnostics);
    }

    fn named_command(&mut self, name: &str, node: &Node<'_>, path: Option<&RelPath>) {
        let (manifest, content) = (RelPath::of(MANIFEST), File::new(node.text("content").unwrap_or("")));
        let file = match path {
            Some(path) => self.markdown(path),
            None => Markdown::parse(&content, self.plugin.shown(&manifest))
                .map_err(|error| self.diagnostics.push(error))
                .ok(),
        };
        let Some(mut file) = file else { return };
        file.fields.extend(
            COMMAND_KEYS.iter().filter_map(|(from, to)| Some(((*to).to_owned(), node.value.get(from)?.clone()))),
        );
        self.plugin.prompts.push(components::prompt(
            Kind::Command,
            name.to_owned(),
            path.unwrap_or(&manifest),
            file,
            self.diagnostics,
        ));
    }

    fn shown(&self, path: &RelPath) -> String {
        self.plugin.shown(path) + if self.rendered.contains_key(path) { ".hbs" } else { "" }
    }

    fn markdown(&mut self, path: &RelPath) -> Option<Markdown<'a>> {
        let file = Markdown::parse(self.files.get(path)?, self.shown(path))
            .map_err(|error| self.diagnostics.push(error))
            .ok()?;
        self.plugin.named_files.extend(bundled::check_prose(&file, path, self.files, self.diagnostics));
        Some(file)
    }

    fn check_names(&mut self) {
        let prompts = self.plugin.prompts.iter().map(|prompt| (prompt.kind, &prompt.name, &prompt.path));
        let agents = self.plugin.agents.iter().map(|agent| (Kind::Agent, &agent.name, &agent.path));
        let mut seen = HashMap::new();
        for (kind, name, path) in prompts.chain(agents) {
            let found = if let Some(first) = seen.insert((kind, name), path) {
                Diagnostic::error("duplicate-name", format!("`{first}` already defines the {} `{name}`", kind.noun()))
            } else if let Some(skill) = seen.get(&(Kind::Skill, name)).filter(|_| kind == Kind::Command) {
                Diagnostic::warning(
                    "name-clash",
                    format!("on Claude Code this command hides the skill `{skill}`; elsewhere it is `{name}-command`"),
                )
            } else {
                continue;
            };
            let text = self.files.get(path).and_then(|file| file.text().ok()).unwrap_or("");
            let found = found.file(self.shown(path)).find(text, "name:");
            self.diagnostics.push(found.fix("rename one of them"));
        }
        // Left in, a duplicate would be reported again for each host.
        let mut seen = HashSet::new();
        self.plugin.prompts.retain(|prompt| seen.insert((prompt.kind, prompt.name.clone())));
        self.plugin.agents.retain(|agent| seen.insert((Kind::Agent, agent.name.clone())));
    }

    /// Hands `read` the default file, then each file and inline map that the manifest gives under `key`.
    fn wiring(&mut self, key: &str, default: &str, read: fn(&mut Self, &Node<'_>, &RelPath)) {
        let (maps, paths): (Vec<_>, Vec<_>) =
            self.source.declared(key).into_iter().partition(|node| node.value.is_object());
        let (remote, paths): (Vec<_>, Vec<_>) =
            paths.into_iter().partition(|node| node.value.as_str().is_some_and(|path| path.starts_with("https://")));
        self.plugin.bundles.extend(remote.iter().map(|_| RelPath::of(MANIFEST)));
        let mut files = vec![RelPath::of(default)];
        files.extend(paths.iter().filter_map(|node| declared_path(node, self.files, self.diagnostics)));
        for path in files {
            let Some(file) = self.files.get(&path).filter(|_| !self.plugin.wiring.contains(&path)) else { continue };
            let shown = self.plugin.shown(&path);
            if [".mcpb", ".dxt"].iter().any(|ending| path.as_str().ends_with(ending)) {
                self.plugin.bundles.push(path);
                continue;
            }
            if file.has_bom() {
                let warning = Diagnostic::warning(
                    "bom",
                    "Claude Code loads nothing from this file, because it starts with a byte order mark",
                );
                self.diagnostics.push(warning.file(&shown).fix("save it as UTF-8 without a BOM"));
            }
            match JsonFile::parse(file, shown) {
                Ok(json) => read(self, &json.root(), &path),
                Err(error) => self.diagnostics.push(error),
            }
            self.plugin.wiring.push(path);
        }
        for map in maps {
            read(self, &map, &RelPath::of(MANIFEST));
        }
    }
}

/// Any other Markdown among the hooks is only a file, whatever its frontmatter holds.
fn asks_to_be_injected(file: &File) -> bool {
    let text = String::from_utf8_lossy(&file.bytes).replace(['\0', '\u{feff}', '\u{fffd}'], "");
    let mended = super::frontmatter::missed_opening(&text).map(|(_, mended)| mended);
    let text = mended.as_deref().unwrap_or(text.trim_start());
    let mut keys = text
        .split(['\r', '\n'])
        .skip(1)
        .take_while(|line| line.trim_end() != "---")
        .filter_map(|line| line.split_once(':'));
    text.starts_with("---") && keys.any(|(key, _)| closest(key, ["inject"]).is_some())
}
