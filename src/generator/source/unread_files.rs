//! Reports what lies in a plugin's folder and was not read as it is. Such a file outside every plugin would never
//! ship, so it gets no message.

use super::scripts::is_script;
use crate::base::words::{count, list_at_most};
use crate::generator::diagnostic::Diagnostic;
use crate::generator::model::display_path;
use crate::generator::tree::{RelPath, SourceFiles};

/// How many of the ignored files the warning names.
const MAX_NAMED_FILES: usize = 3;

/// The diagnostics for the plugin in `folder` of the source. `origin` is the same folder as reports show it, and
/// `listed_path` is the path by which a catalog leads there, which may be a link to a folder that holds the link.
pub(super) fn report(
    source_files: &SourceFiles,
    folder: &RelPath,
    origin: &str,
    listed_path: Option<RelPath>,
) -> Vec<Diagnostic> {
    let mut diagnostics = Vec::new();
    for mistake in &source_files.findings.mistakes {
        let path = RelPath::of(&mistake.file);
        if let Some(in_plugin) = path.below(folder)
            && listed_path.as_ref() != Some(&path)
        {
            diagnostics.push(mistake.clone().file(display_path(origin, in_plugin)));
        }
    }
    for (link, target) in &source_files.findings.links {
        if let Some(in_plugin) = link.below(folder)
            && link.parent() != target.parent()
            && source_files.tree.get(link).is_some_and(|file| is_script(target, file))
        {
            diagnostics.push(linked_script_warning().file(display_path(origin, in_plugin)));
        }
    }
    let ignored = &source_files.findings.ignored_without_repository;
    let ignored_in_plugin: Vec<&str> = ignored.iter().filter_map(|path| path.below(folder)).collect();
    if !ignored_in_plugin.is_empty() {
        diagnostics.push(ignored_files_warning(ignored_in_plugin).file(if origin.is_empty() { "." } else { origin }));
    }
    diagnostics
}

/// Node and Python look for a script's imports beside its real path, and a shell script may do so with `readlink`.
fn linked_script_warning() -> Diagnostic {
    let message = "this link ships as a copy of the script, which then does not find the files beside the original";
    Diagnostic::warning("symlink", message)
        .fix("if it needs them, replace the link with a script that runs the original")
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
