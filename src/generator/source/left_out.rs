//! Warns where `include` leaves out something that the plugin needs: a file that a shipped one refers to, or a
//! component. What `exclude` or git leaves out is left out on purpose, and gets no warning.

use std::collections::BTreeSet;

use anyhow::Result;

use super::file_references::{files_at, references_in, references_in_value};
use super::inclusions::{COMPONENT_ENTRIES, from_root};
use super::plugin_source::PluginSource;
use super::project::Project;
use crate::generator::diagnostic::Diagnostic;
use crate::generator::model::display_path;
use crate::generator::tree::{File, RelPath};
use crate::protocol::Host;

impl Project {
    pub(crate) fn left_out_warnings(&self, plugins: &[PluginSource<'_>]) -> Result<Vec<Diagnostic>> {
        if self.config.include.is_none() || self.source_in_memory.is_some() {
            return Ok(Vec::new());
        }
        let source_files = self.list_without_include()?;
        let mut warnings = self.patterns_without_match(&source_files);
        for plugin in plugins {
            let existing = source_files.iter().filter_map(|path| path.below(&plugin.folder)).map(RelPath::of).collect();
            let check = PluginCheck { project: self, plugin, existing };
            warnings.extend(check.components());
            warnings.extend(plugin.files.iter().flat_map(|(path, file)| check.references_of(path, file)));
            warnings.extend(check.manifest_keys());
        }
        Ok(warnings)
    }

    /// A plain path in `include` that names nothing is a typo, or is left from a file that has moved.
    fn patterns_without_match(&self, source_files: &BTreeSet<RelPath>) -> Vec<Diagnostic> {
        let mut warnings = Vec::new();
        for written in self.config.include.iter().flatten() {
            let is_plain = !from_root(written).contains(['*', '?', '[', '{']);
            if is_plain && files_at(source_files, &RelPath::of(from_root(written))).is_empty() {
                let place = self.config_error(written, String::new());
                let warning = Diagnostic::warning("left-out", format!("the source has no `{}`", &**written));
                warnings
                    .push(Diagnostic { place: place.place, ..warning.file(place.file).fix("correct or remove it") });
            }
        }
        warnings
    }
}

struct PluginCheck<'a> {
    project: &'a Project,
    plugin: &'a PluginSource<'a>,
    /// The files in the plugin's folder, whether they are included or not.
    existing: BTreeSet<RelPath>,
}

impl PluginCheck<'_> {
    fn components(&self) -> Vec<Diagnostic> {
        let mut warnings = Vec::new();
        for entry in COMPONENT_ENTRIES.map(RelPath::of).iter().filter(|entry| self.is_left_out(entry)) {
            let warning = Diagnostic::warning("left-out", format!("hosts load `{entry}`, and `include` leaves it out"));
            warnings.push(warning.file(display_path(&self.plugin.origin, entry.as_str())).fix(self.fix(entry)));
        }
        warnings
    }

    /// Each target gets one warning for each file that refers to it.
    fn references_of(&self, path: &RelPath, file: &File) -> Vec<Diagnostic> {
        let mut reported = BTreeSet::new();
        let mut warnings = Vec::new();
        for reference in references_in(path, file, &self.existing) {
            if self.is_left_out(&reference.target) && reported.insert(reference.target.clone()) {
                let warning = self.warning(&format!("`{path}`"), &reference.target);
                let shown_path = display_path(&self.plugin.origin, path.as_str());
                warnings.push(warning.file(shown_path).span(file.text().unwrap_or(""), reference.span));
            }
        }
        warnings
    }

    /// The keys that the config adds to a manifest may name files too, such as a logo.
    fn manifest_keys(&self) -> Vec<Diagnostic> {
        let settings = self.project.config.plugin(&self.plugin.name);
        let mut warnings = Vec::new();
        for host in Host::translated() {
            let Some(members) = settings.manifest.on(host) else { continue };
            for target in references_in_value(&members.clone().into(), &self.existing) {
                if self.is_left_out(&target) {
                    let warning = self.warning(&format!("the manifest for {}", host.title()), &target);
                    warnings.push(warning.file(super::config::CONFIG_FILE));
                }
            }
        }
        warnings
    }

    /// A folder counts as left out only if nothing in it ships. Otherwise the author has chosen among its files.
    fn is_left_out(&self, path: &RelPath) -> bool {
        let files = files_at(&self.existing, path);
        !files.is_empty() && !files.iter().any(|file| self.plugin.files.contains_key(*file))
    }

    fn warning(&self, subject: &str, target: &RelPath) -> Diagnostic {
        Diagnostic::warning("left-out", format!("{subject} refers to `{target}`, which `include` leaves out"))
            .fix(self.fix(target))
    }

    fn fix(&self, target: &RelPath) -> String {
        let in_source = self.plugin.folder.join(target.as_str());
        format!(
            "add \"{in_source}\" to `include` in fnd-gen.toml, or \"/{in_source}\" to `exclude` if it is not needed"
        )
    }
}
