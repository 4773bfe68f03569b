//! Cursor loads real folders from `plugins/local`, and skips links that lead out of it.

use std::path::Path;

use anyhow::Result;

use crate::generator::install::installer::{Conflict, Installer, Placed, entries, read_json};
use crate::generator::install::{InstallLocation, Receipt, host_home};
use crate::generator::model::{Plugin, slug};
use crate::generator::source::yaml::split_frontmatter;
use crate::generator::tree::{File, Tree};
use crate::protocol::{Host, PLUGIN_ROOT};

pub(super) struct Cursor;

impl Installer for Cursor {
    fn place(&self, location: &InstallLocation<'_>, plugin: &Plugin, mut files: Tree, _: &Receipt) -> Result<Placed> {
        let root = location.home.join("plugins/local").join(slug(&plugin.name));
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

    fn is_present(&self, location: &InstallLocation<'_>) -> bool {
        ["cursor", "cursor-agent"].iter().any(|program| location.machine.find(program).is_some())
            || location.home.is_dir()
    }

    fn other_copies(&self, location: &InstallLocation<'_>, plugin: &Plugin, _: &Path) -> Vec<Conflict> {
        let cached = entries(&location.home.join("plugins/cache"))
            .map(|marketplace| marketplace.join(slug(&plugin.name)))
            .filter(|folder| folder.is_dir());
        let mut conflicts: Vec<_> = cached
            .map(|folder| {
                Conflict::new(
                    format!("the marketplace copy {} wins over the local one", folder.display()),
                    "uninstall it in Cursor",
                )
            })
            .collect();
        let claude_home = host_home(location.machine, Host::native()).unwrap_or_default();
        conflicts.extend(crate::hosts::claude::install::enabled_copies(&claude_home, &plugin.name).into_iter().map(
            |id| Conflict {
                is_certain: false,
                ..Conflict::new(
                    format!("Cursor also imports {id} from Claude Code, unless that is turned off"),
                    "turn off third-party plugins in Cursor's settings, or uninstall one copy",
                )
            },
        ));
        conflicts
    }

    fn name_clashes(&self, location: &InstallLocation<'_>, root: &Path) -> Vec<Conflict> {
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
            .map(|(kind, name)| location.home.join(kind).join(name));
        own.filter(|path| path.exists())
            .map(|path| {
                Conflict::new(
                    format!("{} has the name of one of the plugin's", path.display()),
                    "rename or remove yours",
                )
            })
            .collect()
    }
}
