//! Cursor loads real folders from `plugins/local`, and skips links that lead out of it.

use std::path::{Path, PathBuf};

use anyhow::Result;

use super::{Installer, Placed, Rival, entries, installer, read_json};
use crate::generator::install::{Receipt, Site, folder};
use crate::generator::model::{Plugin, slug};
use crate::generator::rig::Machine;
use crate::generator::source::yaml::split_frontmatter;
use crate::generator::tree::{File, Tree};
use crate::protocol::Host;
use crate::protocol::PLUGIN_ROOT;

pub(super) struct Cursor;

impl Installer for Cursor {
    fn home(&self, machine: &Machine) -> Result<PathBuf> {
        Ok(folder(machine, "HOME", "")?.join(".cursor"))
    }

    fn place(&self, site: &Site<'_>, plugin: &Plugin, mut files: Tree, _: &Receipt) -> Result<Placed> {
        let root = site.home.join("plugins/local").join(slug(&plugin.name));
        // Cursor fills in nothing in an agent or a rule. Frontmatter is left alone: a path could break its YAML.
        for (_, file) in files.iter_mut().filter(|(path, _)| path.is_within("agents") || path.is_within("rules")) {
            if let Some((text, (_, body))) = file
                .text()
                .ok()
                .and_then(|text| Some((text, split_frontmatter(text)?)))
                .filter(|(_, (_, body))| body.contains(PLUGIN_ROOT))
            {
                *file = File::new(
                    [&text[..text.len() - body.len()], &body.replace(PLUGIN_ROOT, &root.to_string_lossy())].concat(),
                );
            }
        }
        Ok(Placed { root, files, outside: Vec::new() })
    }

    fn next_step(&self) -> &'static str {
        "restart Cursor, or run Developer: Reload Window"
    }

    fn is_present(&self, site: &Site<'_>) -> bool {
        ["cursor", "cursor-agent"].iter().any(|program| site.machine.find(program).is_some()) || site.home.is_dir()
    }

    fn doubles(&self, site: &Site<'_>, plugin: &Plugin, _: &Path) -> Vec<Rival> {
        let cached = entries(&site.home.join("plugins/cache"))
            .map(|marketplace| marketplace.join(slug(&plugin.name)))
            .filter(|folder| folder.is_dir());
        let mut rivals: Vec<_> = cached
            .map(|folder| {
                Rival::new(
                    format!("the marketplace copy {} wins over the local one", folder.display()),
                    "uninstall it in Cursor",
                )
            })
            .collect();
        let claude_home = installer(Host::Claude).home(site.machine).unwrap_or_default();
        rivals.extend(super::claude::enabled_copies(&claude_home, &plugin.name).into_iter().map(|id| Rival {
            is_certain: false,
            ..Rival::new(
                format!("Cursor also imports {id} from Claude Code, unless that is turned off"),
                "turn off third-party plugins in Cursor's settings, or uninstall one copy",
            )
        }));
        rivals
    }

    fn clashes(&self, site: &Site<'_>, root: &Path) -> Vec<Rival> {
        let manifest = read_json(&root.join(".cursor-plugin/plugin.json"));
        let listed = |kind: &'static str| {
            manifest[kind]
                .as_array()
                .into_iter()
                .flatten()
                .filter_map(move |path| Some((kind, path.as_str()?.rsplit('/').next()?)))
        };
        let own = ["skills", "agents", "commands"]
            .into_iter()
            .flat_map(listed)
            .map(|(kind, name)| site.home.join(kind).join(name));
        own.filter(|path| path.exists())
            .map(|path| {
                Rival::new(format!("{} has the name of one of the plugin's", path.display()), "rename or remove yours")
            })
            .collect()
    }
}
