//! Reads a source folder into a tree.

use std::ffi::OsStr;
use std::io::Read;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use rayon::prelude::*;
use walkdir::WalkDir;

use super::ignore::GitIgnore;
use super::{File, OWNED_LIST, Overlay, RelPath, Tree};
use crate::generator::diagnostic::Diagnostic;

const MAX_FILES: usize = 200_000;
pub(crate) const MAX_FILE_BYTES: u64 = 256 << 20;
const MAX_DEPTH: usize = 128;

type Listing = Vec<(RelPath, PathBuf)>;

/// The files below the canonical `root` that neither git nor `excluded` rules out, each with its
/// real path: a symlink stands for what it points to. Diagnostics name files relative to `root`.
pub(crate) fn list_source(root: &Path, excluded: &dyn Fn(&RelPath) -> bool) -> Result<(Listing, Vec<Diagnostic>)> {
    let mut walk = Walk {
        root,
        excluded,
        git: GitIgnore::open(root).context("cannot read git's ignore rules")?,
        found: Vec::new(),
        outputs: Vec::new(),
        entries: 0,
        diagnostics: Vec::new(),
    };
    walk.folder(root, &RelPath::default(), &[])?;
    if walk.is_past_limit() {
        let refusal = Diagnostic::error("limit", "the source has more than 200,000 files")
            .fix("name a smaller folder with `source`, or leave folders out with `exclude`");
        return Ok((Vec::new(), vec![refusal]));
    }
    walk.found.retain(|(path, _)| !walk.outputs.iter().any(|out| path.is_within(out.as_str())));
    Ok((walk.found, walk.diagnostics))
}

/// Reads what `list_source` lists.
pub(crate) fn read_source(
    root: &Path,
    excluded: &dyn Fn(&RelPath) -> bool,
    overlay: &Overlay,
) -> Result<(Tree, Vec<Diagnostic>)> {
    let (found, mut diagnostics) = list_source(root, excluded)?;
    let files: Vec<_> = found
        .into_par_iter()
        .map(|(path, real)| {
            let mut file = read_file(&real).with_context(|| format!("cannot read {}", real.display()))?;
            file.iter_mut().zip(overlay.get(&real)).for_each(|(file, newer)| file.bytes = newer.bytes.clone());
            Ok((path, file))
        })
        .collect::<Result<_>>()?;
    let tree = files.into_iter().filter_map(|(path, file)| {
        if file.is_none() {
            let refusal = Diagnostic::error("limit", "the file is larger than 256 MB");
            diagnostics.push(refusal.file(path.as_str()).fix("leave it out with `exclude`"));
        }
        Some((path, file?))
    });
    Ok((tree.collect(), diagnostics))
}

/// `None` if the file is past the size limit.
pub(super) fn read_file(path: &Path) -> std::io::Result<Option<File>> {
    let file = std::fs::File::open(path)?;
    let metadata = file.metadata()?;
    if metadata.len() > MAX_FILE_BYTES {
        return Ok(None);
    }
    let mut bytes = Vec::with_capacity(metadata.len() as usize);
    file.take(metadata.len()).read_to_end(&mut bytes)?;
    Ok(Some(File { bytes: bytes.into(), executable: metadata.permissions().mode() & 0o100 != 0 }))
}

/// The rest of a path that starts with `folder`. `strip_prefix` parses both, which shows in a walk's time.
fn after<'a>(folder: &Path, path: &'a Path) -> &'a OsStr {
    let rest = &path.as_os_str().as_bytes()[folder.as_os_str().len()..];
    OsStr::from_bytes(rest.strip_prefix(b"/").unwrap_or(rest))
}

struct Walk<'a> {
    root: &'a Path,
    excluded: &'a dyn Fn(&RelPath) -> bool,
    git: GitIgnore,
    found: Listing,
    /// Folders that an earlier build wrote to. They are never source.
    outputs: Vec<RelPath>,
    /// Folders count too, or links to empty folders could multiply without end.
    entries: usize,
    diagnostics: Vec<Diagnostic>,
}

impl Walk<'_> {
    /// Lists the folder `real` as `at`. `links` are the symlinks that led here.
    fn folder(&mut self, real: &Path, at: &RelPath, links: &[PathBuf]) -> Result<()> {
        let rules_first = |entry: &walkdir::DirEntry| !entry.path().as_os_str().as_bytes().ends_with(b"/.gitignore");
        let mut entries = WalkDir::new(real).min_depth(1).sort_by_key(rules_first).into_iter();
        while let Some(entry) = entries.next() {
            let entry = entry?;
            self.entries += 1;
            if self.is_past_limit() {
                break;
            }
            let kind = entry.file_type();
            let tail = after(real, entry.path());
            let path = at.join(&tail.to_string_lossy());
            if path.name() == ".gitignore" {
                self.git.saw_rules();
            }
            let mut wanted = !(self.excluded)(&path);
            if wanted && self.is_left_out(entry.path(), kind.is_dir()) {
                wanted = false;
                let is_component = [".mcp.json", "hooks.json", ".claude-plugin"].contains(&path.name())
                    || entry.path().join("SKILL.md").exists() && path.parent().name() == "skills";
                let warning = Diagnostic::warning("not-loaded", "git ignores this component, so it is not built")
                    .file(path.as_str());
                self.diagnostics
                    .extend(is_component.then(|| warning.fix("take it out of .gitignore, or `exclude` it")));
            }
            if path.name() == OWNED_LIST && entry.depth() > 1 {
                self.outputs.push(path.parent());
            }
            if wanted && tail.to_str().is_none() {
                wanted = self.refuse("file-name", &path, "the name is not UTF-8", "rename it");
            }
            if wanted && entry.depth() + links.len() > MAX_DEPTH && entry.path().is_dir() {
                wanted = self.refuse("limit", &path, "folders nest more than 128 deep", "flatten them");
            }
            if kind.is_dir() && !wanted {
                entries.skip_current_dir();
            } else if wanted && kind.is_symlink() {
                self.link(entry.path(), path, links)?;
            } else if wanted && kind.is_file() {
                self.found.push((path, entry.into_path()));
            }
        }
        Ok(())
    }

    fn is_past_limit(&self) -> bool {
        self.found.len() > MAX_FILES || self.entries > 4 * MAX_FILES
    }

    fn is_left_out(&self, real: &Path, is_folder: bool) -> bool {
        let path = after(self.root, real).to_string_lossy();
        path.split('/').any(|part| part == ".git") || self.git.ignores(&path, is_folder)
    }

    fn link(&mut self, link: &Path, path: RelPath, links: &[PathBuf]) -> Result<()> {
        let fix = "replace the link with the real file, or leave it out with `exclude`";
        let Ok(target) = link.canonicalize() else {
            self.refuse("symlink", &path, "the symlink points to nothing", fix);
            return Ok(());
        };
        let inside = target.strip_prefix(self.root).ok().map(|tail| RelPath::of(&tail.to_string_lossy()));
        let is_source = inside.is_some_and(|inside| {
            let excluded = (self.excluded)(&inside) || inside.folders().any(|at| (self.excluded)(&RelPath::of(at)));
            inside.is_root() || !(excluded || self.is_left_out(&target, target.is_dir()))
        });
        if !is_source {
            self.refuse("path-escapes", &path, "the symlink leaves the source", fix);
        } else if link.starts_with(&target) || links.iter().any(|earlier| earlier.starts_with(&target)) {
            self.refuse("symlink", &path, "the symlink points to a folder that holds it", fix);
        } else if target.is_dir() {
            self.folder(&target, &path, &[links, &[link.to_owned()]].concat())?;
        } else if target.is_file() {
            self.found.push((path, target));
        }
        Ok(())
    }

    /// Records an error, and answers whether the entry is still wanted: never.
    fn refuse(&mut self, code: &'static str, path: &RelPath, message: &str, fix: &str) -> bool {
        self.diagnostics.push(Diagnostic::error(code, message).file(path.as_str()).fix(fix));
        false
    }
}
