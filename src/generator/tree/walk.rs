//! Lists the files of a source folder, without what git ignores, what the config excludes, and earlier output.
//! A symlink stands for what it points to, which must be part of the source too.

use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use walkdir::{DirEntry, WalkDir};

use super::ignore::GitIgnore;
use super::owned::OWNED_LIST;
use super::path::RelPath;
use crate::generator::diagnostic::Diagnostic;

const MAX_FILES: usize = 200_000;
/// The limit on files, folders and links together. Without it, links to empty folders could multiply without end.
const MAX_ENTRIES: usize = 4 * MAX_FILES;
const MAX_DEPTH: usize = 128;

/// Each file's path in the source, with its real path on disk.
type Listing = Vec<(RelPath, PathBuf)>;

/// Lists the files below the canonical `source_root` that neither git nor `excluded` rules out.
/// The diagnostics name files relative to `source_root`.
pub(crate) fn list_source(
    source_root: &Path,
    excluded: &dyn Fn(&RelPath) -> bool,
) -> Result<(Listing, Vec<Diagnostic>)> {
    let mut walk = Walk {
        source_root,
        excluded,
        git: GitIgnore::open(source_root).context("cannot read git's ignore rules")?,
        files: Vec::new(),
        output_folders: Vec::new(),
        entries_seen: 0,
        diagnostics: Vec::new(),
    };
    let no_links_yet = [];
    walk.list_folder(source_root, &RelPath::default(), &no_links_yet)?;
    if walk.is_past_limit() {
        let refusal = Diagnostic::error("limit", "the source has more than 200,000 files")
            .fix("name a smaller folder with `source`, or leave folders out with `exclude`");
        return Ok((Vec::new(), vec![refusal]));
    }
    walk.files.retain(|(path, _)| !walk.output_folders.iter().any(|out| path.is_within(out.as_str())));
    Ok((walk.files, walk.diagnostics))
}

/// The rules of a listing, and what it has found so far.
struct Walk<'a> {
    source_root: &'a Path,
    excluded: &'a dyn Fn(&RelPath) -> bool,
    git: GitIgnore,
    files: Listing,
    /// Folders that an earlier build wrote to. They are never source.
    output_folders: Vec<RelPath>,
    entries_seen: usize,
    diagnostics: Vec<Diagnostic>,
}

impl Walk<'_> {
    /// Lists all below a folder, which is at `real_path` on disk and at `folder` in the source.
    /// `links` are the symlinks that were followed to get here.
    fn list_folder(&mut self, real_path: &Path, folder: &RelPath, links: &[PathBuf]) -> Result<()> {
        // A `.gitignore` comes before the other entries of its folder, as it applies to them.
        let mut entries = WalkDir::new(real_path).min_depth(1).sort_by_key(|entry| !is_gitignore(entry)).into_iter();
        while let Some(entry) = entries.next() {
            let entry = entry?;
            self.entries_seen += 1;
            if self.is_past_limit() {
                break;
            }
            let from_folder = strip_folder(entry.path(), real_path);
            let path = folder.join(&from_folder.to_string_lossy());
            self.note_special_file(&entry, &path);

            let is_wanted = self.is_included(&entry, &path) && self.check_limits(&entry, &path, from_folder, links);
            let file_type = entry.file_type();
            if !is_wanted {
                if file_type.is_dir() {
                    entries.skip_current_dir();
                }
            } else if file_type.is_symlink() {
                self.follow_link(entry.path(), path, links)?;
            } else if file_type.is_file() {
                self.files.push((path, entry.into_path()));
            }
        }
        Ok(())
    }

    fn is_past_limit(&self) -> bool {
        self.files.len() > MAX_FILES || self.entries_seen > MAX_ENTRIES
    }

    /// Takes note of a `.gitignore`, and of a list of owned files, which shows that its folder is a build's output.
    fn note_special_file(&mut self, entry: &DirEntry, path: &RelPath) {
        if path.name() == ".gitignore" {
            self.git.note_gitignore();
        }
        let is_in_subfolder = entry.depth() > 1;
        if path.name() == OWNED_LIST && is_in_subfolder {
            self.output_folders.push(path.parent());
        }
    }

    /// Whether neither the config nor git rules the entry out. A component that only git rules out gets a warning.
    fn is_included(&mut self, entry: &DirEntry, path: &RelPath) -> bool {
        if (self.excluded)(path) {
            return false;
        }
        if !self.is_ignored_by_git(entry.path(), entry.file_type().is_dir()) {
            return true;
        }
        if is_component(entry, path) {
            let warning = Diagnostic::warning("not-loaded", "git ignores this component, so it is not built");
            self.diagnostics.push(warning.file(path.as_str()).fix("take it out of .gitignore, or `exclude` it"));
        }
        false
    }

    /// Anything in a `.git` folder counts as ignored too.
    fn is_ignored_by_git(&self, real_path: &Path, is_folder: bool) -> bool {
        let path = strip_folder(real_path, self.source_root).to_string_lossy();
        if path.split('/').any(|part| part == ".git") {
            return true;
        }
        if is_folder { self.git.ignores_folder(&path) } else { self.git.ignores_file(&path) }
    }

    /// Returns whether the entry's name is UTF-8 and its depth is allowed, and records an error if not.
    fn check_limits(&mut self, entry: &DirEntry, path: &RelPath, raw_path: &OsStr, links: &[PathBuf]) -> bool {
        if raw_path.to_str().is_none() {
            self.refuse("file-name", path, "the name is not UTF-8", "rename it");
            return false;
        }
        if entry.depth() + links.len() > MAX_DEPTH && entry.path().is_dir() {
            self.refuse("limit", path, "folders nest more than 128 deep", "flatten them");
            return false;
        }
        true
    }

    /// Lists what the symlink `link` points to, under the link's own `path`.
    fn follow_link(&mut self, link: &Path, path: RelPath, earlier_links: &[PathBuf]) -> Result<()> {
        let fix = "replace the link with the real file, or leave it out with `exclude`";
        let Ok(target) = link.canonicalize() else {
            self.refuse("symlink", &path, "the symlink points to nothing", fix);
            return Ok(());
        };
        let is_loop = link.starts_with(&target) || earlier_links.iter().any(|earlier| earlier.starts_with(&target));
        if !self.is_part_of_source(&target) {
            self.refuse("path-escapes", &path, "the symlink leaves the source", fix);
        } else if is_loop {
            self.refuse("symlink", &path, "the symlink points to a folder that holds it", fix);
        } else if target.is_dir() {
            let mut links = earlier_links.to_vec();
            links.push(link.to_owned());
            self.list_folder(&target, &path, &links)?;
        } else if target.is_file() {
            self.files.push((path, target));
        }
        Ok(())
    }

    /// Whether a symlink's canonical target lies in the source, and neither the config nor git rules it out.
    fn is_part_of_source(&self, target: &Path) -> bool {
        let Ok(from_root) = target.strip_prefix(self.source_root) else { return false };
        let path = RelPath::of(&from_root.to_string_lossy());
        if path.is_root() {
            return true;
        }
        let is_excluded = (self.excluded)(&path) || path.folders().any(|folder| (self.excluded)(&RelPath::of(folder)));
        !is_excluded && !self.is_ignored_by_git(target, target.is_dir())
    }

    /// Records an error about an entry that is left out.
    fn refuse(&mut self, code: &'static str, path: &RelPath, message: &str, fix: &str) {
        self.diagnostics.push(Diagnostic::error(code, message).file(path.as_str()).fix(fix));
    }
}

fn is_gitignore(entry: &DirEntry) -> bool {
    entry.path().as_os_str().as_bytes().ends_with(b"/.gitignore")
}

/// Whether a host would load the entry: it holds MCP servers, hooks, a manifest or a skill.
fn is_component(entry: &DirEntry, path: &RelPath) -> bool {
    if [".mcp.json", "hooks.json", ".claude-plugin"].contains(&path.name()) {
        return true;
    }
    entry.path().join("SKILL.md").exists() && path.parent().name() == "skills"
}

/// Returns the rest of a path that starts with `folder`. `Path::strip_prefix` would slow the walk measurably.
fn strip_folder<'a>(path: &'a Path, folder: &Path) -> &'a OsStr {
    let rest = &path.as_os_str().as_bytes()[folder.as_os_str().len()..];
    OsStr::from_bytes(rest.strip_prefix(b"/").unwrap_or(rest))
}
