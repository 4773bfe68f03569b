//! What a project has, and has had, for a page to cite. Every path starts at the checkout's root.

use std::collections::{HashMap, HashSet};
use std::path::Path;

use anyhow::Result;
use serde_json::Value;

use crate::project::checkout;
use crate::tools::craft::project_file;
use crate::tools::git::{git, is_ignored, listed_files};

/// How far back git is asked for the files that are gone.
const MAX_COMMITS: &str = "--max-count=2000";
/// A tutorial has its reader run these in the reader's own project.
const USUAL_SCRIPTS: [&str; 7] = ["dev", "start", "build", "test", "lint", "typecheck", "deploy"];

pub(super) struct Project<'a> {
    pub(super) root: &'a Path,
    pub(super) files: Vec<String>,
    /// Each file and folder, by every tail of its path: `src/a.rs` is also here as `a.rs`.
    tails: HashSet<String>,
    paths: HashSet<String>,
    /// Each path that is gone, with the one that it was renamed to, if any.
    gone: HashMap<String, Option<String>>,
    /// For `npm`, `make` and `just`, the names that they can run, if the project uses them and the names can be listed.
    scripts: HashMap<&'static str, HashSet<String>>,
}

impl<'a> Project<'a> {
    pub(super) fn read(root: &'a Path) -> Result<Self> {
        let files = project_file::all(root)?;
        let paths: HashSet<_> = files.iter().flat_map(|file| with_its_folders(file)).map(str::to_owned).collect();
        let tails = paths.iter().flat_map(|path| tails_of(path)).map(str::to_owned).collect();
        let mut gone = gone_files(root)?;
        let folders: Vec<_> = gone.keys().flat_map(|file| with_its_folders(file)).map(str::to_owned).collect();
        for folder in folders {
            gone.entry(folder).or_default();
        }
        gone.retain(|path, _| !paths.contains(path));
        Ok(Self { root, scripts: scripts_in(root, &files), files, tails, paths, gone })
    }

    pub(super) fn has(&self, path: &str) -> bool {
        path.is_empty() || self.paths.contains(path)
    }

    /// Whether some file or folder ends so.
    pub(super) fn has_tail(&self, tail: &str) -> bool {
        self.tails.contains(tail)
    }

    /// Whether a build may make it, or it lies behind a link or in a submodule, where git lists nothing.
    pub(super) fn may_have_unlisted(&self, path: &str) -> bool {
        let is_below_a_file =
            with_its_folders(path).any(|above| self.files.binary_search_by(|file| (**file).cmp(above)).is_ok());
        is_below_a_file || is_ignored(self.root, path) || is_ignored(self.root, &format!("{path}/"))
    }

    /// If the project has had this path, what it is called now.
    pub(super) fn had(&self, path: &str) -> Option<Option<&str>> {
        self.gone.get(path).map(|new_name| new_name.as_deref().filter(|new_name| self.has(new_name)))
    }

    /// The same for a file that a page calls by the end of its path.
    pub(super) fn had_tail(&self, tail: &str) -> Option<Option<&str>> {
        self.had(self.gone.keys().filter(|path| tails_of(path).any(|end| end == tail)).min()?)
    }

    pub(super) fn lacks_script(&self, runner: &str, name: &str) -> bool {
        let was_once_defined = || {
            let search = ["log", "-1", "--format=%h", &format!("-S\"{name}\":"), "--", "*package.json"];
            git(self.root, &search).is_ok_and(|commit| !commit.is_empty())
        };
        let is_missing = self.scripts.get(runner).is_some_and(|names| !names.contains(name));
        is_missing && (runner != "npm" || !USUAL_SCRIPTS.contains(&name) || was_once_defined())
    }
}

fn with_its_folders(path: &str) -> impl Iterator<Item = &str> {
    path.match_indices('/').map(|(slash, _)| &path[..slash]).chain([path])
}

fn tails_of(path: &str) -> impl Iterator<Item = &str> {
    path.match_indices('/').map(|(slash, _)| &path[slash + 1..]).chain([path])
}

fn gone_files(root: &Path) -> Result<HashMap<String, Option<String>>> {
    let flags = ["--name-status", "-z", "--find-renames", "--diff-filter=DR"];
    // Both fail before the first commit, when nothing can be gone.
    let uncommitted = git(root, &[&["diff", "HEAD"], &flags[..]].concat()).unwrap_or_default();
    let committed = git(root, &[&["log", "--format=", "--no-show-signature", MAX_COMMITS], &flags[..]].concat())
        .unwrap_or_default();
    let mut gone = HashMap::new();
    let mut fields = uncommitted.split('\0').chain(committed.split('\0')).filter(|field| !field.is_empty());
    while let Some(status) = fields.next()
        && let Some(path) = fields.next()
    {
        let new_name = if status.trim().starts_with('R') { fields.next() } else { None };
        gone.entry(path.to_owned()).or_insert(new_name.map(str::to_owned));
    }
    for path in listed_files(root, &["--deleted"])? {
        gone.entry(path).or_default();
    }
    Ok(gone)
}

/// A page seldom says in which folder to run a script, so those of all the project's manifests count.
fn scripts_in(root: &Path, files: &[String]) -> HashMap<&'static str, HashSet<String>> {
    let mut scripts: HashMap<_, HashSet<_>> = HashMap::new();
    let mut open_ended = Vec::new();
    for path in files {
        let runner = match path.rsplit('/').next().unwrap_or(path) {
            "package.json" => "npm",
            "Makefile" | "makefile" | "GNUmakefile" => "make",
            "justfile" | "Justfile" | ".justfile" => "just",
            _ => continue,
        };
        let text = checkout::read(root, &root.join(path)).unwrap_or_default();
        let names = scripts.entry(runner).or_default();
        if runner == "npm" {
            let package: Value = serde_json::from_str(&text).unwrap_or_default();
            names.extend(package["scripts"].as_object().into_iter().flatten().map(|(name, _)| name.clone()));
            continue;
        }
        let rules =
            text.lines().filter(|line| !line.starts_with([' ', '\t', '#'])).filter_map(|line| line.split_once(':'));
        names.extend(
            rules
                .flat_map(|(targets, _)| targets.split_whitespace())
                .map(|name| name.trim_start_matches('@').to_owned()),
        );
        let has_more = |line: &str| {
            ["include ", "-include ", "import ", "mod ", "%:", "$("].iter().any(|start| line.starts_with(start))
        };
        if text.lines().any(has_more) {
            open_ended.push(runner);
        }
    }
    scripts.retain(|runner, _| !open_ended.contains(runner));
    scripts
}
