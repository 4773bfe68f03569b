//! Reports what lies in a plugin's folder and was not read. Such a file outside every plugin would never ship, so it
//! gets no message.

use crate::base::words::{count, list_at_most};
use crate::generator::diagnostic::Diagnostic;
use crate::generator::model::display_path;
use crate::generator::tree::{RelPath, SourceFiles};

/// How many of the ignored files the warning names.
const MAX_NAMED_FILES: usize = 3;

/// The diagnostics for the plugin in `folder` of the source. `origin` is the same folder as reports show it.
pub(super) fn report(source_files: &SourceFiles, folder: &RelPath, origin: &str) -> Vec<Diagnostic> {
    let mut diagnostics = Vec::new();
    for mistake in &source_files.findings.mistakes {
        if let Some(in_plugin) = RelPath::of(&mistake.file).below(folder) {
            diagnostics.push(mistake.clone().file(display_path(origin, in_plugin)));
        }
    }
    let ignored = &source_files.findings.ignored_without_repository;
    let ignored_in_plugin: Vec<&str> = ignored.iter().filter_map(|path| path.below(folder)).collect();
    if !ignored_in_plugin.is_empty() {
        diagnostics.push(ignored_files_warning(ignored_in_plugin).file(if origin.is_empty() { "." } else { origin }));
    }
    diagnostics
}

/// A download has no repository, so nothing says whether the author committed a file in spite of `.gitignore`.
fn ignored_files_warning(mut paths: Vec<&str>) -> Diagnostic {
    paths.sort_unstable();
    let names: Vec<String> = paths.iter().map(|path| format!("`{path}`")).collect();
    let message = format!(
        "`.gitignore` leaves out {}, and there is no repository to say what was committed: {}",
        count(paths.len(), "file"),
        list_at_most(MAX_NAMED_FILES, &names)
    );
    Diagnostic::warning("ignored-file", message)
        .fix("build from a git clone; or take what must ship out of .gitignore, and `exclude` the rest")
}
