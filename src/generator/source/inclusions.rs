//! The config's `include`, which lists what ships. Unlike a glob in `exclude`, each one starts at the source's root.

use std::path::PathBuf;

use anyhow::Result;
use globset::{GlobBuilder, GlobSet, GlobSetBuilder};

use super::project::Project;
use crate::generator::diagnostic::Diagnostic;
use crate::generator::tree::RelPath;

/// This holds the manifest and the catalog, without which there is no plugin.
const ALWAYS_INCLUDED: &str = ".claude-plugin";

/// What a host loads from a plugin's root with no text naming it.
#[rustfmt::skip]
pub(crate) const COMPONENT_ENTRIES: [&str; 13] = [
    "skills", "commands", "agents", "hooks", "rules", "bin", "output-styles", "workflows", "monitors", ".mcp.json",
    ".lsp.json", "settings.json", "SKILL.md",
];

pub(super) struct Inclusions {
    source: PathBuf,
    globs: GlobSet,
    /// Matches the folders on the way to what `globs` matches: `a` and `a/*` for `a/*/b`.
    folders_above: GlobSet,
}

impl Inclusions {
    /// Returns `None` if the config has no `include`. A bad pattern is reported and left out.
    pub(super) fn for_project(project: &Project, diagnostics: &mut Vec<Diagnostic>) -> Result<Option<Self>> {
        let Some(patterns) = &project.config.include else { return Ok(None) };
        let mut globs = GlobSetBuilder::new();
        let mut folders_above = GlobSetBuilder::new();
        for written in patterns.iter().map(|pattern| &**pattern).chain([ALWAYS_INCLUDED]) {
            let pattern = from_root(written);
            match GlobBuilder::new(pattern).literal_separator(true).build() {
                Ok(glob) => drop(globs.add(glob)),
                Err(cause) => {
                    let error = project.config_error(written, format!("bad glob: {}", cause.kind()));
                    diagnostics.push(error.fix("correct the pattern"));
                }
            }
            for (slash, _) in pattern.match_indices('/') {
                // A start that ends inside braces is no glob, so any folder may lead to a match.
                let start = GlobBuilder::new(&pattern[..slash]).literal_separator(true).build();
                folders_above.add(start.or_else(|_| GlobBuilder::new("**").build())?);
            }
        }
        Ok(Some(Self { source: project.source.clone(), globs: globs.build()?, folders_above: folders_above.build()? }))
    }

    /// Whether the path is included, or is a folder that may hold something that is.
    pub(super) fn lets_through(&self, path: &RelPath) -> bool {
        self.has(path) || (self.folders_above.is_match(path.as_str()) && path.under(&self.source).is_dir())
    }

    /// Whether a glob matches the path or a folder above it.
    pub(super) fn has(&self, path: &RelPath) -> bool {
        self.globs.is_match(path.as_str()) || path.folders().any(|folder| self.globs.is_match(folder))
    }
}

/// Spells a pattern from the source's root, with no slash at either end.
pub(super) fn from_root(written: &str) -> &str {
    match written.trim_start_matches("./").trim_matches('/') {
        "" | "." => "*",
        pattern => pattern,
    }
}
