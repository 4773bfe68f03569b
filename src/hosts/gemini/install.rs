//! Installs into Gemini CLI, which loads each folder in `extensions`. Its own command is not used, since that sends
//! usage statistics even if the user has turned them off.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use toml_edit::DocumentMut;

use super::translate::{CONTEXT_FOLDER, MANIFEST_FILE};
use crate::generator::install::host_files::namesakes;
use crate::generator::install::plugin_root::fill_in_folders;
use crate::generator::install::{
    Conflict, InstallLocation, Installer, Marketplace, Placement, Receipt, host_settings_file,
};
use crate::generator::model::{Plugin, slug};
use crate::generator::tree::{File, Tree};
use crate::protocol::PLUGIN_ROOT;

pub(super) struct Gemini;

impl Installer for Gemini {
    fn place(
        &self,
        location: &InstallLocation<'_>,
        plugin: &Plugin,
        mut files: Tree,
        _: &Receipt,
    ) -> Result<Placement> {
        let plugin_root = extension_folder(location, plugin);
        // Gemini fills in the extension's folder only in skills and agents.
        fill_in_folders(&mut files, &[CONTEXT_FOLDER], PLUGIN_ROOT, &plugin_root);
        for (path, file) in &mut files {
            if path.is_within("commands") && path.name().ends_with(".toml") {
                *file = with_plugin_root(file, &plugin_root).with_context(|| format!("cannot read {path}"))?;
            }
        }
        Ok(Placement { plugin_root, files, outside: Vec::new() })
    }

    fn marketplace(&self) -> Option<&dyn Marketplace> {
        None
    }

    fn other_copies(&self, location: &InstallLocation<'_>, plugin: &Plugin) -> Vec<Conflict> {
        other_extensions(location, plugin, MANIFEST_FILE)
    }

    fn setting_that_disables_hooks(&self, location: &InstallLocation<'_>, _: &Path) -> Option<&'static str> {
        let are_disabled =
            host_settings_file::read(&location.home.join("settings.json"))["hooksConfig"]["enabled"] == false;
        are_disabled.then_some("`hooksConfig.enabled` in settings.json")
    }
}

/// The folder from which the host loads the installed plugin.
pub(in crate::hosts) fn extension_folder(location: &InstallLocation<'_>, plugin: &Plugin) -> PathBuf {
    location.home.join("extensions").join(slug(&plugin.name))
}

/// The extensions in other folders whose `manifest` has the plugin's name.
pub(in crate::hosts) fn other_extensions(
    location: &InstallLocation<'_>,
    plugin: &Plugin,
    manifest: &str,
) -> Vec<Conflict> {
    let ours = extension_folder(location, plugin);
    let copies = namesakes(&location.home.join("extensions"), manifest, &slug(&plugin.name), &ours);
    copies.into_iter().map(Conflict::other_copy).collect()
}

/// Replaces `${CLAUDE_PLUGIN_ROOT}` in a command's prompt. The result is written as a TOML value, so a quote in the path
/// cannot break the file.
fn with_plugin_root(command: &File, plugin_root: &Path) -> Result<File> {
    let mut document: DocumentMut = command.text()?.parse()?;
    let prompt = document.get("prompt").and_then(|item| item.as_str()).unwrap_or("");
    if prompt.contains(PLUGIN_ROOT) {
        document["prompt"] = toml_edit::value(prompt.replace(PLUGIN_ROOT, &plugin_root.to_string_lossy()));
    }
    Ok(File::new(document.to_string()))
}
