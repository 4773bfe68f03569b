//! Lists the files of a source folder, without what git ignores, what the config excludes, and earlier output.
//! A symlink stands for what it points to, which must be part of the source too.

use std::collections::BTreeMap;
use std::ffi::OsStr;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use walkdir::{DirEntry, WalkDir};

use super::file::FINDER_FILE;
use super::ignore::GitIgnore;
use super::owned::OWNED_LIST;
use super::path::RelPath;
use crate::base::paths::{canonical, relative_text};
use crate::base::system;
use crate::generator::diagnostic::{Cost, Diagnostic};

const MAX_FILES: usize = 200_000;
/// The limit on files, folders and links together. Without it, links to empty folders could multiply without end.
const MAX_ENTRIES: usize = 4 * MAX_FILES;
const MAX_DEPTH: usize = 128;

/// What is left out of a source folder.
pub(crate) struct Filter<'a> {
    pub(crate) is_excluded: &'a dyn Fn(&RelPath) -> bool,
    /// What is not listed under its own path, although a symlink may lead to it.
    pub(crate) is_passed_over: &'a dyn Fn(&RelPath) -> bool,
    /// Whether the folder is a copy of a commit. Git tracked each of its files, so no ignore rule applies.
    pub(crate) is_from_commit: bool,
}

/// The result of listing a source folder.
#[derive(Default)]
pub(crate) struct Listing {
    /// Each file's path in the source, with its real path on disk.
    pub(crate) files: Vec<(RelPath, PathBuf)>,
    pub(crate) findings: Findings,
}

/// What a listing has met besides the files. All paths lead from the source's folder.
#[derive(Clone, Default)]
pub(crate) struct Findings {
    /// Each symlink that stays within the source, with its target.
    pub(crate) links: BTreeMap<RelPath, RelPath>,
    /// The files that a `.gitignore` rules out where there is no repository to say whether they were committed.
    pub(crate) ignored_without_repository: Vec<RelPath>,
    /// The entries that are left out because of a mistake. One that no plugin contains is of no interest.
    pub(crate) mistakes: Vec<Diagnostic>,
    /// Why nothing is listed, if the folder is past the limit.
    pub(crate) refusal: Option<Diagnostic>,
}

impl Findings {
    /// Where `path` leads once the symlinks on the way are followed.
    pub(crate) fn real_path(&self, path: &RelPath) -> RelPath {
        for start in [path.as_str()].into_iter().chain(path.folders()) {
            if let Some(target) = self.links.get(start) {
                return target.join(path.as_str()[start.len()..].trim_start_matches('/'));
            }
        }
        path.clone()
    }
}

/// Lists the files below the canonical `source_root` that neither git nor the `filter` rules out.
pub(crate) fn list_source(source_root: &Path, filter: &Filter<'_>) -> Result<Listing> {
    let mut walk = Walk {
        source_root,
        filter,
        git: GitIgnore::open(source_root).context("cannot read git's ignore rules")?,
        inner_repositories: Vec::new(),
        output_folders: Vec::new(),
        entries_seen: 0,
        files: Vec::new(),
        findings: Findings::default(),
    };
    let no_links_yet = [];
    walk.list_folder(source_root, &RelPath::default(), &no_links_yet)?;
    if walk.is_past_limit() {
        let refusal = Diagnostic::error("limit", "the source has more than 200,000 files")
            .fix("name a smaller folder with `source`, or leave folders out with `exclude`");
        return Ok(Listing { files: Vec::new(), findings: Findings { refusal: Some(refusal), ..Findings::default() } });
    }
    walk.files.retain(|(path, _)| !walk.output_folders.iter().any(|out| path.is_within(out.as_str())));
    Ok(Listing { files: walk.files, findings: walk.findings })
}

/// The rules of a listing, and what it has found so far.
struct Walk<'a> {
    source_root: &'a Path,
    filter: &'a Filter<'a>,
    git: GitIgnore,
    /// The repositories inside the source, such as submodules, each with its folder on disk.
    inner_repositories: Vec<(PathBuf, GitIgnore)>,
    /// Folders that an earlier build wrote to. They are never source.
    output_folders: Vec<RelPath>,
    entries_seen: usize,
    files: Vec<(RelPath, PathBuf)>,
    findings: Findings,
}

impl Walk<'_> {
    /// Lists all below a folder, which is at `real_path` on disk and at `folder` in the source.
    /// `links` are the symlinks that were followed to get here.
    fn list_folder(&mut self, real_path: &Path, folder: &RelPath, links: &[PathBuf]) -> Result<()> {
        // Git's entries come before the others of their folder, as they decide about those.
        let mut entries = WalkDir::new(real_path).min_depth(1).sort_by_key(|entry| !is_gits_entry(entry)).into_iter();
        while let Some(entry) = entries.next() {
            let entry = entry?;
            self.entries_seen += 1;
            if self.is_past_limit() {
                break;
            }
            let from_folder = system::strip_folder(entry.path(), real_path);
            let path = folder.join(&system::with_slashes(&from_folder.to_string_lossy()));
            self.note_special_file(&entry, &path)?;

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

    /// Takes note of a `.gitignore`, of an inner repository, and of a list of owned files, which shows that its folder
    /// is a build's output.
    fn note_special_file(&mut self, entry: &DirEntry, path: &RelPath) -> Result<()> {
        match path.name() {
            ".gitignore" => self.git.note_gitignore(),
            ".git" if path.as_str() != ".git" => {
                let folder = canonical(entry.path().with_file_name(""))?;
                let rules = GitIgnore::open(&folder).with_context(|| format!("cannot read the repository {path}"))?;
                self.inner_repositories.push((folder, rules));
            }
            OWNED_LIST if entry.depth() > 1 => self.output_folders.push(path.parent()),
            _ => {}
        }
        Ok(())
    }

    /// Whether neither the config nor git rules the entry out. What only git rules out may be reported.
    fn is_included(&mut self, entry: &DirEntry, path: &RelPath) -> bool {
        let is_filtered_out = (self.filter.is_excluded)(path) || (self.filter.is_passed_over)(path);
        if path.name() == FINDER_FILE || path.name() == ".git" || is_filtered_out {
            return false;
        }
        if !self.is_ignored_by_git(entry.path(), entry.file_type().is_dir()) {
            return true;
        }
        if is_component(entry, path) {
            let warning = Diagnostic::warning("not-loaded", "git ignores this component, so it is not built");
            self.record(path, warning.fix("take it out of .gitignore, or `exclude` it"));
        }
        if !self.git.has_repository() && self.inner_repository_of(entry.path()).is_none() {
            self.findings.ignored_without_repository.extend(files_at(entry, path));
        }
        false
    }

    /// An inner repository decides about the files that it tracks or ignores. The outer rules hold for its other files.
    fn is_ignored_by_git(&self, real_path: &Path, is_folder: bool) -> bool {
        if self.filter.is_from_commit {
            return false;
        }
        if let Some((folder, inner)) = self.inner_repository_of(real_path) {
            let path = text_below(real_path, folder);
            if inner.tracks(&path, is_folder) {
                return false;
            }
            if inner.ignores(&path, is_folder) {
                return true;
            }
        }
        self.git.ignores(&text_below(real_path, self.source_root), is_folder)
    }

    /// The nearest of the inner repositories that hold a path on disk.
    fn inner_repository_of(&self, real_path: &Path) -> Option<&(PathBuf, GitIgnore)> {
        let mut nearest_first = self.inner_repositories.iter().rev();
        nearest_first.find(|(folder, rules)| rules.has_repository() && real_path.starts_with(folder))
    }

    /// Returns whether the entry's name is UTF-8 and its depth is allowed, and records an error if not.
    fn check_limits(&mut self, entry: &DirEntry, path: &RelPath, raw_path: &OsStr, links: &[PathBuf]) -> bool {
        if raw_path.to_str().is_none() {
            self.record(path, Diagnostic::error("file-name", "the name is not UTF-8").fix("rename it"));
            return false;
        }
        if entry.depth() + links.len() > MAX_DEPTH && entry.path().is_dir() {
            self.record(path, Diagnostic::error("limit", "folders nest more than 128 deep").fix("flatten them"));
            return false;
        }
        true
    }

    /// Lists what the symlink `link` points to, under the link's own `path`.
    fn follow_link(&mut self, link: &Path, path: RelPath, earlier_links: &[PathBuf]) -> Result<()> {
        let fix = "replace the link with the real file, or leave it out with `exclude`";
        let Ok(target) = canonical(link) else {
            let error = Diagnostic::error("symlink", "the symlink points to nothing, so it cannot ship");
            self.record(&path, error.costs(Cost::Nothing).fix(fix));
            return Ok(());
        };
        let Some(target_in_source) = self.path_in_source(&target) else {
            self.record(&path, Diagnostic::error("path-escapes", "the symlink leaves the source").fix(fix));
            return Ok(());
        };
        self.findings.links.insert(path.clone(), target_in_source);

        let is_loop = link.starts_with(&target) || earlier_links.iter().any(|earlier| earlier.starts_with(&target));
        if is_loop {
            self.record(&path, Diagnostic::error("symlink", "the symlink points to a folder that holds it").fix(fix));
        } else if target.is_dir() {
            let mut links = earlier_links.to_vec();
            links.push(link.to_owned());
            self.list_folder(&target, &path, &links)?;
        } else if target.is_file() {
            self.files.push((path, target));
        }
        Ok(())
    }

    /// The path in the source of a symlink's canonical target. `None` if it lies outside the source, or if the config
    /// or git rules it out.
    fn path_in_source(&self, target: &Path) -> Option<RelPath> {
        let path = RelPath::of(&relative_text(target, self.source_root)?);
        if path.is_root() {
            return Some(path);
        }
        let is_excluded = self.filter.is_excluded;
        let is_ruled_out = path.as_str().split('/').any(|name| name == ".git")
            || is_excluded(&path)
            || path.folders().any(|folder| is_excluded(&RelPath::of(folder)))
            || self.is_ignored_by_git(target, target.is_dir());
        if is_ruled_out { None } else { Some(path) }
    }

    /// Records why the entry at `path` is left out.
    fn record(&mut self, path: &RelPath, mistake: Diagnostic) {
        self.findings.mistakes.push(mistake.file(path.as_str()));
    }
}

fn is_gits_entry(entry: &DirEntry) -> bool {
    // Taking the name out of the path would slow the walk. A name that only ends like one of these does no harm.
    let path = entry.path().as_os_str().as_encoded_bytes();
    path.ends_with(b".gitignore") || path.ends_with(b".git")
}

/// The entry at `path` if it is a file, or else the files below it. A folder that fnd-gen wrote counts as empty.
fn files_at(entry: &DirEntry, path: &RelPath) -> Vec<RelPath> {
    if entry.path().join(OWNED_LIST).exists() {
        return Vec::new();
    }
    let below = WalkDir::new(entry.path()).follow_root_links(false).into_iter().take(MAX_FILES).flatten();
    let files = below.filter(|found| !found.file_type().is_dir() && found.file_name() != FINDER_FILE);
    files.map(|file| path.join(&text_below(file.path(), entry.path()))).collect()
}

/// Whether a host would load the entry: it holds MCP servers, hooks, a manifest or a skill.
fn is_component(entry: &DirEntry, path: &RelPath) -> bool {
    if [".mcp.json", "hooks.json", ".claude-plugin"].contains(&path.name()) {
        return true;
    }
    entry.path().join("SKILL.md").exists() && path.parent().name() == "skills"
}

/// Spells a path that starts with `folder` from there, with `/` between its names.
fn text_below(path: &Path, folder: &Path) -> String {
    system::with_slashes(&system::strip_folder(path, folder).to_string_lossy()).into_owned()
}
