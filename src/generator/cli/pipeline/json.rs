//! The shape of a build's result in `--json`.

use serde::Serialize;

use crate::generator::diagnostic::Diagnostic;
use crate::generator::model::Loss;
use crate::generator::source::Project;
use crate::generator::tree::{Change, ChangeKind};

/// What `build` and `check` print, and what every command prints when errors in the user's files stop it.
#[derive(Serialize)]
pub(crate) struct BuildReport<'a> {
    pub(crate) ok: bool,
    pub(crate) diagnostics: &'a [Diagnostic],
    pub(crate) losses: &'a [Loss],
    pub(crate) changes: Vec<ReportedChange>,
}

/// One file that differs from a fresh build.
#[derive(Serialize)]
pub(crate) struct ReportedChange {
    kind: ChangeKind,
    /// The file's path, relative to the project.
    file: String,
}

impl ReportedChange {
    pub(crate) fn new(project: &Project, change: &Change) -> Self {
        Self { kind: change.kind, file: project.display_path(&change.path) }
    }
}
