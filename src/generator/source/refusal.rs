//! The reasons for which a project cannot be built at all. They are found before any of its source is read.

use std::path::Path;

use super::config::CONFIG_FILE;
use super::output_folder::holds_authors_files;
use super::project::{Project, SIGNS_OF_A_PLUGIN};
use super::project_folder::{ADOPT_PROJECT_FOLDER, PROJECT_FOLDER};
use crate::generator::diagnostic::{CODES, Diagnostic, suggestion};
use crate::generator::tree::JOURNAL;

impl Project {
    /// The first reason why this project cannot be built, if there is one.
    pub(crate) fn refusal(&self) -> Option<Diagnostic> {
        if self.source_in_memory.is_some() {
            return None;
        }
        builds_no_plugin(self)
            .or_else(|| unfinished_bump(self))
            .or_else(|| tag_without_version(self))
            .or_else(|| unknown_lint(self))
            .or_else(|| missing_plugin(self))
            .or_else(|| unsafe_output_folder(self))
            .or_else(|| catalogs_pointing_outside(self))
            .or_else(|| empty_targets(self))
    }

    /// The reason why nothing can be installed from this project, if there is one.
    pub(crate) fn refusal_of_source(&self) -> Option<Diagnostic> {
        missing_plugin(self).map(|error| error.fix("name a Claude Code plugin or marketplace"))
    }
}

fn builds_no_plugin(project: &Project) -> Option<Diagnostic> {
    if !project.is_for_team() {
        return None;
    }
    let error = Diagnostic::error("no-plugin", "this config sets up a repository, and describes no plugin");
    Some(
        error
            .file(CONFIG_FILE)
            .fix("only `build`, `check`, `doctor`, `install`, `update`, `list` and `uninstall` work here"),
    )
}

fn unfinished_bump(project: &Project) -> Option<Diagnostic> {
    // `fnd-gen bump` keeps a journal file while it writes, and removes the journal when it is done.
    if !project.root.join(JOURNAL).exists() {
        return None;
    }
    let error = Diagnostic::error("release", "a bump was stopped part-way").file(JOURNAL);
    Some(error.fix("run `fnd-gen build`, which finishes or undoes it"))
}

fn tag_without_version(project: &Project) -> Option<Diagnostic> {
    // No tag pattern holds a NUL, so a NUL in the tag proves that the pattern uses the version.
    let trial_version = "\0";
    let any_plugin = "";
    if project.config.release.tag(any_plugin, trial_version).contains(trial_version) {
        return None;
    }
    Some(project.config_error("tag", "a tag must hold the version".into()).fix("write `{version}` in `tag`"))
}

fn unknown_lint(project: &Project) -> Option<Diagnostic> {
    let code = project.config.lints.keys().find(|code| !CODES.contains(&code.as_str()))?;
    let fix = suggestion(code, CODES, "write the code that stands in brackets after `error` or `warning`");
    Some(project.config_error(code, format!("no diagnostic has the code `{code}`")).fix(fix))
}

fn missing_plugin(project: &Project) -> Option<Diagnostic> {
    if project.has_plugin() {
        return None;
    }
    if project.has_components_in_project_folder() {
        let error = Diagnostic::error("no-plugin", "this folder has components for one project, and is no plugin");
        return Some(error.file(project.display_path(&project.source.join(PROJECT_FOLDER))).fix(ADOPT_PROJECT_FOLDER));
    }
    let message = if project.source.is_dir() {
        "no plugin or marketplace is in this folder"
    } else {
        "the source folder does not exist"
    };
    let error = Diagnostic::error("no-plugin", message).file(project.shown_folder(&project.source));
    Some(error.fix("run `fnd-gen init`, or name the source with `--source`"))
}

/// Refuses an output folder in which a build could replace or remove files that no build wrote.
fn unsafe_output_folder(project: &Project) -> Option<Diagnostic> {
    let out = &project.out;
    let message = if project.source.starts_with(out) || project.root.starts_with(out) {
        "the output folder holds the source or the project"
    } else if out.is_file() {
        "the output folder is a file"
    } else if out.iter().any(|name| name == ".git") {
        "the output folder is git's own"
    } else if is_part_of_source(out, &project.source) {
        "the output folder is part of the source"
    } else {
        return None;
    };
    let error = Diagnostic::error("output-folder", message).file(project.shown_folder(out));
    Some(error.fix("choose another folder with `out` or `--out`"))
}

/// Whether `out` lies in a component folder of the source, such as `skills/`, or is a folder of the source that holds
/// the author's files. Any other folder in the source may be the output folder.
fn is_part_of_source(out: &Path, source: &Path) -> bool {
    if !out.starts_with(source) {
        return false;
    }
    let is_among_components = SIGNS_OF_A_PLUGIN.iter().any(|sign| out.starts_with(source.join(sign)));
    is_among_components || holds_authors_files(out)
}

/// With `root-catalogs`, catalogs in the project's root point at the output folder, which must then be in the project.
fn catalogs_pointing_outside(project: &Project) -> Option<Diagnostic> {
    if !project.config.root_catalogs || project.out.starts_with(&project.root) {
        return None;
    }
    let error = project.config_error("root-catalogs", "catalogs cannot point outside the project".into());
    Some(error.fix("keep `out` inside the project, or turn `root-catalogs` off"))
}

fn empty_targets(project: &Project) -> Option<Diagnostic> {
    if !project.targets().is_empty() {
        return None;
    }
    Some(project.config_error("targets", "`targets` is empty".into()).fix("name a host, or remove the key"))
}
