//! The changelog's part in a bump: finds the plugin's changelog, and gives the release its heading and notes.

use std::collections::HashSet;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::Context;
use semver::Version;

use super::candidate::Candidate;
use super::changelog::{CHANGELOG, Changelog};
use super::date::today;
use super::draft::Draft;
use super::error::ReleaseError;
use super::history::{Baseline, History};
use crate::generator::diagnostic::Diagnostic;
use crate::generator::source::text_of;
use crate::generator::tree::File;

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
    pub(super) fn plan(candidate: &Candidate<'_>, version: &Version, tag: &str) -> Result<Self, ReleaseError> {
        let Some(path) = candidate.changelog() else {
            return Ok(Self { warning: shared_changelog_warning(candidate), ..Self::default() });
        };
        let file_name = candidate.project.display_path(&path);
        let text = read_changelog(&path, &file_name)?;
        let changelog = Changelog::parse(&text);
        if changelog.has_release(&version.to_string()) {
            let message = format!("the changelog has {version} already, so it is left as it is");
            let warning =
                Diagnostic::warning("release", message).file(file_name).fix("move any unreleased notes there");
            return Ok(Self { path: Some(path), edited: None, warning: Some(warning) });
        }

        let (draft, text) = draft_release(candidate, version, &text).map_err(|error| error.in_file(&file_name))?;
        let changelog = Changelog::parse(&text);
        let mut warning = None;
        if draft.is_empty() && !changelog.has_notes() {
            let message = format!("{version} has no notes, and no commit gives any");
            warning = Some(Diagnostic::warning("release", message).file(file_name).fix("write them under its heading"));
        }
        let edited = File::new(changelog.with_release(&version.to_string(), &today()?, tag, &draft));
        Ok(Self { path: Some(path), edited: Some(edited), warning })
    }
}

/// Returns the notes to add below the release's heading, and the changelog's `text` without any notes that were moved
/// into those.
fn draft_release(candidate: &Candidate<'_>, version: &Version, text: &str) -> Result<(String, String), ReleaseError> {
    let changelog = Changelog::parse(text);
    let is_stable = version.pre.is_empty();
    let candidates_notes = if is_stable { changelog.notes_of_candidates() } else { Vec::new() };
    let mut draft = Draft::new();

    if candidates_notes.is_empty() {
        if !changelog.has_notes() {
            let baseline = if is_stable { Baseline::StableRelease } else { Baseline::AnyRelease };
            add_commits_since(&mut draft, candidate, baseline)?;
        }
        return Ok((draft.text(), text.to_owned()));
    }

    // Users of stable versions skip the candidates, so a stable release repeats the candidates' notes.
    for notes in &candidates_notes {
        draft.add_section(notes);
    }
    let Some((own_notes, rest)) = changelog.take_notes() else {
        update_after_candidates(&mut draft, candidate)?;
        return Ok((draft.text(), text.to_owned()));
    };
    draft.add_section(&own_notes);
    Ok((draft.text(), rest))
}

/// Adds a note for each lasting change since the last release. Outside a repository there are none.
fn add_commits_since(draft: &mut Draft, candidate: &Candidate<'_>, baseline: Baseline) -> Result<(), ReleaseError> {
    let Some(history) = History::open(candidate.project)? else { return Ok(()) };
    for commit in candidate.unreleased(&history, baseline)?.lasting_changes() {
        draft.add_commit(commit);
    }
    Ok(())
}

/// Takes what was undone out of the candidates' notes, and adds the commits since the last candidate.
fn update_after_candidates(draft: &mut Draft, candidate: &Candidate<'_>) -> Result<(), ReleaseError> {
    let Some(history) = History::open(candidate.project)? else { return Ok(()) };
    let since_stable = candidate.unreleased(&history, Baseline::StableRelease)?.entries;
    let since_candidate = candidate.unreleased(&history, Baseline::AnyRelease)?.entries;
    let new_commits: HashSet<&String> = since_candidate.iter().map(|entry| &entry.commit).collect();
    for entry in &since_stable {
        if entry.is_undone {
            draft.remove_commit(&entry.message);
        } else if new_commits.contains(&entry.commit) {
            draft.add_commit(&entry.message);
        }
    }
    Ok(())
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
