//! The plugin that a bump is about, and what has happened to it since its last release.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use semver::Version;

use super::changelog::{CHANGELOG, Changelog};
use super::error::{ReleaseError, refusal};
use super::history::{Baseline, History, Release, TAG_PLACEHOLDER};
use super::message::CommitMessage;
use super::undone::Entry;
use crate::base::paths::canonical;
use crate::generator::diagnostic::{Diagnostic, unknown_plugin};
use crate::generator::model::MANIFEST;
use crate::generator::source::config::CONFIG_FILE;
use crate::generator::source::{PluginSource, Project};
use crate::generator::stamp::VERSION_SLOT;
use crate::protocol::Host;

const CHANGELOG_NAMES: [&str; 3] = [CHANGELOG, "Changelog.md", "changelog.md"];

/// The plugin that is about to be released.
pub(super) struct Candidate<'a> {
    pub(super) project: &'a Project,
    pub(super) plugin: &'a PluginSource<'a>,
    /// Whether the source has no other plugin.
    pub(super) is_only_plugin: bool,
}

/// A plugin's last release, if it has one, and its commits since.
pub(super) struct Unreleased {
    pub(super) last_release: Option<Release>,
    pub(super) entries: Vec<Entry>,
}

impl Unreleased {
    /// The changes that have not been undone.
    pub(super) fn lasting_changes(&self) -> Vec<&CommitMessage> {
        self.entries.iter().filter(|entry| !entry.is_undone).map(|entry| &entry.message).collect()
    }
}

impl<'a> Candidate<'a> {
    /// Chooses the plugin of this `name`. A source with one plugin needs no name.
    pub(super) fn choose(
        project: &'a Project,
        plugins: &'a [PluginSource<'a>],
        name: Option<&str>,
    ) -> Result<Self, ReleaseError> {
        let plugin = find_plugin(plugins, name)?;
        let is_only_plugin = plugins.len() == 1;
        let any_version = "";
        let sample_tag = project.config.release.tag(TAG_PLACEHOLDER, any_version);
        let tags_name_the_plugin = sample_tag.contains(TAG_PLACEHOLDER);
        if !is_only_plugin && !tags_name_the_plugin {
            let error = refusal("several plugins would share one series of tags", "write `{plugin}` in `tag`");
            return Err(error.file(CONFIG_FILE).into());
        }
        Ok(Self { project, plugin, is_only_plugin })
    }

    /// Returns the plugin's folder in the source.
    pub(super) fn folder(&self) -> PathBuf {
        self.plugin.folder.under(&self.project.source)
    }

    /// Returns the version that the plugin states, if it is a semantic one.
    pub(super) fn current_version(&self) -> Option<Version> {
        Version::parse(self.plugin.version()?).ok()
    }

    /// Looks in the plugin's folder first. One changelog cannot hold the versions of several plugins, so a changelog in
    /// the project's root counts only if the source has no other plugin.
    pub(super) fn changelog(&self) -> Option<PathBuf> {
        let in_plugin_folder = changelog_in(&self.folder());
        if in_plugin_folder.is_none() && self.is_only_plugin {
            changelog_in(&self.project.root)
        } else {
            in_plugin_folder
        }
    }

    fn is_in_changelog(&self, version: &Version) -> bool {
        let text = self.changelog().and_then(|path| fs::read_to_string(path).ok());
        text.is_some_and(|text| Changelog::parse(&text).has_release(&version.to_string()))
    }

    /// Finds the plugin's last release, and the commits that have changed it since.
    pub(super) fn unreleased(&self, history: &History<'_>, baseline: Baseline) -> Result<Unreleased, ReleaseError> {
        let last_release = self.last_release(history, baseline)?;
        if last_release.is_none() {
            history.refuse_if_shallow("the last release's tag and the commits since")?;
        }
        // An edit of the config changes a plugin's output and not its source, so commits to the output count too.
        let mut folders: Vec<_> =
            Host::all().map(|host| self.project.out.join(host.id()).join(&self.plugin.name)).collect();
        folders.push(self.folder());
        let entries = history.entries_since(last_release.as_ref(), &folders)?;
        Ok(Unreleased { last_release, entries })
    }

    /// Finds the last tagged release or, if a later version was committed without a tag, the commit that set it.
    fn last_release(&self, history: &History<'_>, baseline: Baseline) -> Result<Option<Release>, ReleaseError> {
        let tagged = history.last_release(&self.plugin.name, baseline)?;
        let Some(current) = self.current_version() else { return Ok(tagged) };
        if tagged.as_ref().is_some_and(|release| release.version >= current) {
            return Ok(tagged);
        }
        if self.is_only_plugin && history.last_release(&self.plugin.name, Baseline::AnyRelease)?.is_none() {
            refuse_tag_in_other_form(history, &current.to_string())?;
        }
        let untagged =
            history.untagged_release(&self.folder().join(MANIFEST), baseline, |first| self.is_in_changelog(first))?;
        let is_later = untagged.as_ref().is_some_and(|untagged| {
            untagged.version <= current && tagged.as_ref().is_none_or(|tagged| tagged.version < untagged.version)
        });
        Ok(if is_later { untagged } else { tagged })
    }
}

fn changelog_in(folder: &Path) -> Option<PathBuf> {
    CHANGELOG_NAMES.iter().find_map(|name| canonical(folder.join(name)).ok())
}

fn find_plugin<'a, 'b>(plugins: &'a [PluginSource<'b>], name: Option<&str>) -> Result<&'a PluginSource<'b>> {
    match (name, plugins) {
        (None, [only]) => Ok(only),
        (None, _) => bail!("the source has {} plugins; name one with `--plugin`", plugins.len()),
        (Some(name), _) => {
            let known: Vec<_> = plugins.iter().map(|plugin| (plugin.name.as_str(), plugin.listed_as())).collect();
            plugins.iter().find(|plugin| plugin.name == name).with_context(|| unknown_plugin(name, &known))
        }
    }
}

/// For a plugin with no tag in the configured form: refuses if its version is tagged as `v1.2.0` or `1.2.0` instead.
fn refuse_tag_in_other_form(history: &History<'_>, version: &str) -> Result<(), Diagnostic> {
    let Some(tag) = history.tag_in_common_form(version) else { return Ok(()) };
    let form = tag.replace(version, VERSION_SLOT);
    Err(refusal(
        format!("the tag {tag} is not in the form of a release's, so older commits would count again"),
        format!("write `tag = \"{form}\"` under `[release]` in fnd-gen.toml"),
    ))
}
