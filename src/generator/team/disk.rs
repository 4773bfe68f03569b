//! Compares what a repository should have with what it has. Nothing is written here.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use super::lock_file::LockFile;
use super::shared_json::{self, JsonEntry, add_entries, remove_entries};
use super::shared_text::with_block;
use super::wanted::Wanted;
use crate::base::hash::sha256;
use crate::base::paths::canonical;
use crate::base::text::BYTE_ORDER_MARK;
use crate::generator::diagnostic::Diagnostic;
use crate::generator::install::Entry;
use crate::generator::source::config::LOCK_FILE;
use crate::generator::tree::{Change, ChangeKind, File, RelPath};
use crate::protocol::policy::PROJECT_SUPPORT_FOLDER;

pub(super) const SHARED_PROSE: &str = "AGENTS.md";

/// The repository as it is, with the lock file that says which parts are ours.
pub(super) struct Disk<'a> {
    pub(super) root: &'a Path,
    pub(super) lock: &'a LockFile,
}

/// The changes that bring the repository up to date, and the lock file that goes with them.
#[derive(Default)]
pub(super) struct Comparison {
    pub(super) changes: Vec<Change>,
    pub(super) lock: LockFile,
    pub(super) diagnostics: Vec<Diagnostic>,
}

impl Disk<'_> {
    /// The text of a file without our entries and our block. It is `None` if none of the file is the team's.
    pub(super) fn teams_text(&self, path: &str) -> Result<Option<String>> {
        let Some(text) = self.text(path)? else { return Ok(None) };
        if self.lock.files.contains(path) {
            return Ok(None);
        }
        if let Some(record) = self.lock.entries.get(path) {
            return remove_entries(&text, record).with_context(|| format!("cannot read {path}"));
        }
        let rest = with_block(path, &text, "").with_context(|| format!("cannot read {path}"))?;
        Ok((!rest.is_empty() || !self.lock.created_for_blocks.contains(path)).then_some(rest))
    }

    /// With `may_overwrite`, a file of the team's that is in the way is replaced.
    pub(super) fn compare(&self, wanted: &Wanted, may_overwrite: bool) -> Result<Comparison> {
        let mut result = Comparison::default();
        let whole_files: BTreeSet<&str> =
            self.lock.files.iter().map(String::as_str).chain(wanted.files.keys().map(RelPath::as_str)).collect();
        for path in whole_files.iter().filter(|path| !wanted.blocks.contains_key(**path)) {
            self.compare_whole_file(path, wanted.files.get(*path), may_overwrite, &mut result)?;
        }
        for path in BTreeSet::from_iter(self.lock.entries.keys().chain(wanted.entries.keys())) {
            let entries = wanted.entries.get(path).map_or(&[][..], Vec::as_slice);
            self.compare_entries(path, entries, &mut result).with_context(|| format!("cannot update {path}"))?;
        }
        for path in BTreeSet::from_iter(self.lock.blocks.iter().chain(wanted.blocks.keys())) {
            if !wanted.files.contains_key(path.as_str()) {
                let content = wanted.blocks.get(path).map_or("", String::as_str);
                self.compare_block(path, content, &mut result).with_context(|| format!("cannot update {path}"))?;
            }
        }
        result.lock.prose_copy = wanted.files.get(SHARED_PROSE).map(|copy| prose_hash(&copy.bytes));
        if !may_overwrite {
            result.diagnostics.extend(self.edited_prose_copy_error());
            result.diagnostics.extend(self.lost_lock_file_error());
        }
        Ok(result)
    }

    fn compare_whole_file(
        &self,
        path: &str,
        wanted: Option<&File>,
        may_overwrite: bool,
        result: &mut Comparison,
    ) -> Result<()> {
        let Some(on_disk) = self.checked_path(path, result) else { return Ok(()) };
        if wanted.is_some() {
            result.lock.files.insert(path.to_owned());
        }
        let kind = match (Entry::read(&on_disk)?, wanted) {
            (None, None) => return Ok(()),
            (None, Some(_)) => ChangeKind::Missing,
            (Some(_), None) => ChangeKind::Orphan,
            (Some(Entry::File(found)), Some(wanted)) if has_same_content(path, &found, wanted) => {
                if found.executable == wanted.executable {
                    return Ok(());
                }
                ChangeKind::Mode
            }
            (Some(_), Some(_)) => ChangeKind::Changed,
        };
        let is_teams = !self.lock.files.contains(path) && self.teams_text(path).map_or(true, |text| text.is_some());
        if kind == ChangeKind::Changed && is_teams && !may_overwrite {
            let error =
                Diagnostic::error("not-ours", "a generated file belongs here, and fnd-gen did not write this one");
            result.diagnostics.push(error.file(path).fix("move it away, or let `--force` replace it"));
        } else {
            result.changes.push(Change { kind, path: on_disk, wanted: wanted.cloned() });
        }
        Ok(())
    }

    fn compare_entries(&self, path: &str, entries: &[JsonEntry], result: &mut Comparison) -> Result<()> {
        let teams_text = self.teams_text(path)?;
        if entries.is_empty() {
            return self.record_edit(path, teams_text, result);
        }
        let new = add_entries(teams_text.as_deref(), entries)?;
        for key in BTreeSet::from_iter(&new.taken_keys) {
            let warning = Diagnostic::warning(
                "name-clash",
                format!("`{key}` is set to something else here, and is left as it is"),
            );
            result.diagnostics.push(warning.file(path).fix("remove it, so that fnd-gen can keep it in step"));
        }
        // A formatter, or the host itself, may have laid the file out anew.
        let says_the_same = self
            .text(path)?
            .is_some_and(|old| shared_json::value_of(&old).ok() == shared_json::value_of(&new.text).ok());
        if new.record != Default::default() {
            result.lock.entries.insert(path.to_owned(), new.record);
        }
        if says_the_same { Ok(()) } else { self.record_edit(path, Some(new.text), result) }
    }

    fn compare_block(&self, path: &str, content: &str, result: &mut Comparison) -> Result<()> {
        let teams_text = self.teams_text(path)?;
        if content.is_empty() {
            return self.record_edit(path, teams_text, result);
        }
        result.lock.blocks.insert(path.to_owned());
        if teams_text.is_none() {
            result.lock.created_for_blocks.insert(path.to_owned());
        }
        let old = if self.lock.files.contains(path) { None } else { self.text(path)? };
        let new = with_block(path, &old.unwrap_or_default(), content)?;
        if path.ends_with(".toml") {
            new.parse::<toml_edit::DocumentMut>().context("it would be no valid TOML with fnd-gen's block")?;
        }
        self.record_edit(path, Some(new), result)
    }

    /// Adds the change that gives a shared file this text, or that removes it.
    fn record_edit(&self, path: &str, new: Option<String>, result: &mut Comparison) -> Result<()> {
        let old = self.text(path)?;
        if old == new {
            return Ok(());
        }
        let Some(on_disk) = self.checked_path(path, result) else { return Ok(()) };
        if on_disk.is_symlink() {
            result.diagnostics.push(link_error(path));
            return Ok(());
        }
        let kind = match (&old, &new) {
            (None, _) => ChangeKind::Missing,
            (_, None) => ChangeKind::Orphan,
            _ => ChangeKind::Changed,
        };
        let had_mark = fs::read_to_string(&on_disk).is_ok_and(|text| text.starts_with(BYTE_ORDER_MARK));
        let wanted = new.map(|text| File::new(if had_mark { format!("{BYTE_ORDER_MARK}{text}") } else { text }));
        result.changes.push(Change { kind, path: on_disk, wanted });
        Ok(())
    }

    /// The place of a file that may be written. The lock file and the links are the repository's, so neither may lead
    /// anywhere but to a host's own files.
    fn checked_path(&self, path: &str, result: &mut Comparison) -> Option<PathBuf> {
        let is_hosts = |path: &RelPath| {
            (path.as_str().starts_with('.') || path.name().ends_with(".md"))
                && !path.as_str().split('/').any(|name| name == ".git")
        };
        let Some(relative) = RelPath::parse(path).filter(|parsed| parsed.as_str() == path && is_hosts(parsed)) else {
            let error = Diagnostic::error("path-escapes", format!("`{path}` is no file that fnd-gen writes"));
            result.diagnostics.push(error.file(LOCK_FILE).fix("restore this file from git"));
            return None;
        };
        if let Some(link) = relative.folders().find(|folder| self.root.join(folder).is_symlink()) {
            result.diagnostics.push(link_error(link));
            return None;
        }
        Some(relative.under(self.root))
    }

    fn edited_prose_copy_error(&self) -> Option<Diagnostic> {
        let found = prose_hash(&fs::read(self.root.join(SHARED_PROSE)).ok()?);
        if found == *self.lock.prose_copy.as_ref()? {
            return None;
        }
        let error =
            Diagnostic::error("not-ours", "this file is a copy of CLAUDE.md, and was edited").file(SHARED_PROSE);
        Some(error.fix("move your change to CLAUDE.md, and run `fnd-gen build --force`"))
    }

    /// Without the lock file, our entries in the shared files would pass for the team's, and would stay for ever.
    fn lost_lock_file_error(&self) -> Option<Diagnostic> {
        let was_written = self.root.join(PROJECT_SUPPORT_FOLDER).join(".gitattributes").exists();
        if !was_written || self.root.join(LOCK_FILE).exists() {
            return None;
        }
        let error = Diagnostic::error("lock", "this file is missing, and only it says which entries are fnd-gen's");
        Some(error.file(LOCK_FILE).fix("restore it from git; with `--force`, the entries count as yours from now on"))
    }

    /// Where a path of the repository leads through any links. It is `None` if nothing is there.
    pub(super) fn real_path(&self, path: &str) -> Option<PathBuf> {
        canonical(self.root.join(path)).ok()
    }

    fn text(&self, path: &str) -> Result<Option<String>> {
        let file = self.root.join(path);
        if !file.is_file() {
            return Ok(None);
        }
        let text = fs::read_to_string(file).with_context(|| format!("cannot read {path}"))?;
        Ok(Some(text.trim_start_matches(BYTE_ORDER_MARK).to_owned()))
    }
}

/// A checkout may have converted the line ends of any text, except in our own folder.
fn has_same_content(path: &str, found: &File, wanted: &File) -> bool {
    if found.bytes == wanted.bytes {
        return true;
    }
    let with_plain_line_ends = |file: &File| file.text().ok().map(|text| text.replace("\r\n", "\n"));
    !RelPath::of(path).is_within(PROJECT_SUPPORT_FOLDER)
        && with_plain_line_ends(found).is_some_and(|text| Some(text) == with_plain_line_ends(wanted))
}

/// A checkout may have converted the line ends.
fn prose_hash(bytes: &[u8]) -> String {
    sha256(String::from_utf8_lossy(bytes).replace("\r\n", "\n").as_bytes())
}

fn link_error(link: &str) -> Diagnostic {
    let error = Diagnostic::error("symlink", "fnd-gen writes here, and never through a link");
    error.file(link).fix("remove the link, or put the real file or folder in its place")
}
