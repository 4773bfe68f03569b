//! The changelog's part in a bump: finds the plugin's changelog, and gives the release its heading and notes.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::Context;

use super::candidate::Candidate;
use super::changelog::{CHANGELOG, Changelog, draft_notes};
use super::date::today;
use super::error::ReleaseError;
use super::history::History;
use crate::generator::diagnostic::Diagnostic;
use crate::generator::source::text_of;
use crate::generator::tree::File;

const CHANGELOG_NAMES: [&str; 3] = [CHANGELOG, "Changelog.md", "changelog.md"];

/// What a bump does about the changelog.
#[derive(Default)]
pub(super) struct ChangelogUpdate {
    /// The real path of the plugin's changelog, if it has one.
    pub(super) path: Option<PathBuf>,
    /// The changelog's new content, unless it stays as it is.
    pub(super) edited: Option<File>,
    pub(super) warning: Option<Diagnostic>,
}

impl ChangelogUpdate {
    /// Adds the release to the plugin's changelog. Where nobody has written notes, they are drafted from commits.
    pub(super) fn plan(candidate: &Candidate<'_>, version: &str, tag: &str) -> Result<Self, ReleaseError> {
        let Some(path) = find_changelog(candidate) else {
            return Ok(Self { warning: shared_changelog_warning(candidate), ..Self::default() });
        };
        let file_name = candidate.project.display_path(&path);
        let text = read_changelog(&path, &file_name)?;
        let changelog = Changelog::parse(&text);
        if changelog.has_release(version) {
            let message = format!("the changelog has {version} already, so it is left as it is");
            let warning =
                Diagnostic::warning("release", message).file(file_name).fix("move any unreleased notes there");
            return Ok(Self { path: Some(path), edited: None, warning: Some(warning) });
        }

        let mut draft = String::new();
        let mut warning = None;
        if !changelog.has_notes() {
            draft = draft_from_history(candidate).map_err(|error| error.in_file(&file_name))?;
            if draft.is_empty() {
                let message = format!("{version} has no notes, and no commit gives any");
                warning =
                    Some(Diagnostic::warning("release", message).file(file_name).fix("write them under its heading"));
            }
        }
        let edited = File::new(changelog.with_release(version, &today()?, tag, &draft));
        Ok(Self { path: Some(path), edited: Some(edited), warning })
    }
}

/// Looks in the plugin's folder first. One changelog cannot hold the versions of several plugins, so a changelog in the
/// project's root counts only if the source has no other plugin.
fn find_changelog(candidate: &Candidate<'_>) -> Option<PathBuf> {
    let in_plugin_folder = changelog_in(&candidate.folder());
    if in_plugin_folder.is_none() && candidate.is_only_plugin {
        changelog_in(&candidate.project.root)
    } else {
        in_plugin_folder
    }
}

fn changelog_in(folder: &Path) -> Option<PathBuf> {
    CHANGELOG_NAMES.iter().find_map(|name| folder.join(name).canonicalize().ok())
}

/// Warns if the project has a changelog at its root, which the bump leaves alone.
fn shared_changelog_warning(candidate: &Candidate<'_>) -> Option<Diagnostic> {
    if !candidate.project.root.join(CHANGELOG).exists() {
        return None;
    }
    let warning = Diagnostic::warning("release", "this changelog is shared by several plugins, so it is left as it is");
    Some(warning.file(CHANGELOG).fix("give each plugin a CHANGELOG.md in its folder"))
}

/// Reads the changelog with its byte order mark, so that the edited changelog keeps the mark.
fn read_changelog(path: &Path, file_name: &str) -> Result<String, ReleaseError> {
    let file = File::new(fs::read(path).with_context(|| format!("cannot read {file_name}"))?);
    let text = text_of(&file, file_name)?;
    if text.contains('\r') && !text.contains('\n') {
        let error = Diagnostic::error("encoding", "the lines end in CR alone");
        return Err(error.file(file_name).fix("save the file with LF or CRLF line ends").into());
    }
    let byte_order_mark = if file.has_bom() { "\u{feff}" } else { "" };
    Ok(format!("{byte_order_mark}{text}"))
}

/// Drafts notes from the commits since the last release. Outside a repository the draft is empty.
fn draft_from_history(candidate: &Candidate<'_>) -> Result<String, ReleaseError> {
    let Some(history) = History::open(candidate.project) else { return Ok(String::new()) };
    Ok(draft_notes(&candidate.unreleased(&history)?.commits))
}
