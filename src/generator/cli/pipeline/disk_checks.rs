//! The mistakes that show only on the disk: files that fnd-gen did not write, and output that git ignores.

use std::fs;
use std::path::Path;

use crate::base::paths::relative_text;
use crate::base::text::shell_quote;
use crate::generator::diagnostic::Diagnostic;
use crate::generator::source::{Project, is_left_by_host};
use crate::generator::tree::{ChangeKind, Changes, File, git_misses_modes, ignored_output};

/// Git is asked about at most this many files, since asking about a file takes longer than building it.
const MAX_IGNORE_LOOKUPS: usize = 200;

/// Returns an error for each file that is in the build's way, and warnings for the other mistakes.
pub(super) fn diagnose(project: &Project, changes: &Changes) -> Vec<Diagnostic> {
    let mut diagnostics = Vec::new();
    for conflict in &changes.conflicts {
        diagnostics.push(conflict_error(project, &conflict.path));
    }
    for path in &changes.foreign {
        if !was_written_by_host(path) {
            diagnostics.push(foreign_file_warning(project, path));
        }
    }
    for path in new_files_that_git_ignores(project, changes) {
        diagnostics.push(ignored_file_warning(project, &path));
    }
    diagnostics.extend(new_programs_warning(project, changes));
    diagnostics
}

/// Where the disk has no execute bit, git must be told which new files are programs.
fn new_programs_warning(project: &Project, changes: &Changes) -> Option<Diagnostic> {
    let new_files = changes.files.iter().filter(|change| change.kind == ChangeKind::Missing);
    let programs = new_files.filter(|change| change.wanted.as_ref().is_some_and(|file| file.executable));
    let paths: Vec<_> = programs.map(|change| shell_quote(&project.display_path(&change.path))).collect();
    if paths.is_empty() || !git_misses_modes(&project.root) {
        return None;
    }
    let warning = Diagnostic::warning("output-folder", "git cannot see here that some new files are executable");
    Some(warning.file(project.display_path(&project.out)).fix(format!("run `git add --chmod=+x {}`", paths.join(" "))))
}

/// Whether the file is one that a host leaves in a plugin's folder when it loads the plugin.
fn was_written_by_host(path: &Path) -> bool {
    is_left_by_host(&path.to_string_lossy(), || fs::read(path).ok().map(File::new))
}

/// Returns the files that the build adds and git ignores, by their paths within the output folder.
///
/// This happens to a source file that was added with `git add --force`: its copy in the output is ignored again.
fn new_files_that_git_ignores(project: &Project, changes: &Changes) -> Vec<String> {
    let new_files = changes.files.iter().filter(|change| change.kind == ChangeKind::Missing);
    let mut paths: Vec<_> = new_files.filter_map(|change| relative_text(&change.path, &project.out)).collect();
    if paths.is_empty() {
        return Vec::new();
    }
    // Markdown files are seldom ignored. They are sorted last, so that the limit drops them first.
    paths.sort_by_key(|path| path.ends_with(".md"));
    paths.truncate(MAX_IGNORE_LOOKUPS);
    ignored_output(&project.out, &Vec::from_iter(paths.iter().map(String::as_str)))
}

fn conflict_error(project: &Project, path: &Path) -> Diagnostic {
    let fix = if path.starts_with(&project.out) {
        "move it away, or let `fnd-gen build --force` replace it"
    } else {
        "if you wrote this catalog, name its host in `hosts` under `[own-catalogs]`; otherwise remove it"
    };
    let error = Diagnostic::error("not-ours", "a generated file belongs here, and fnd-gen did not write this one");
    error.file(project.display_path(path)).fix(fix)
}

fn foreign_file_warning(project: &Project, path: &Path) -> Diagnostic {
    Diagnostic::warning("not-ours", "fnd-gen did not write this file, and keeps it")
        .file(project.display_path(path))
        .fix("move it into the source, or out of the output folder")
}

fn ignored_file_warning(project: &Project, path_in_output: &str) -> Diagnostic {
    Diagnostic::warning("output-folder", "git ignores this generated file, so a clone would lack it")
        .file(project.display_path(&project.out.join(path_in_output)))
        .fix(format!("add `!/{}/**` at the end of .gitignore", project.display_path(&project.out)))
}
