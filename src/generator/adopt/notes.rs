//! What `init` tells an author about the files that it has looked at.

use serde::Serialize;

/// The fields are keys of `init --json`.
#[derive(Default, Serialize)]
pub(crate) struct Notes {
    pub(crate) taken_over: Vec<Note>,
    /// The files that nothing needs once users install what `dist` publishes.
    pub(crate) can_be_deleted: Vec<Note>,
    pub(crate) left: Vec<Note>,
}

#[derive(Serialize)]
pub(crate) struct Note {
    /// The paths that the note is about, from the project's root.
    pub(crate) files: Vec<String>,
    pub(crate) detail: String,
}

impl Note {
    pub(crate) fn new(file: impl Into<String>, detail: impl Into<String>) -> Self {
        Self { files: vec![file.into()], detail: detail.into() }
    }

    /// One note for several files, or none if there are no files.
    pub(super) fn for_all(files: Vec<String>, detail: &str) -> Option<Self> {
        (!files.is_empty()).then(|| Self { files, detail: detail.to_owned() })
    }
}

impl Notes {
    pub(super) fn append(&mut self, other: &mut Self) {
        self.taken_over.append(&mut other.taken_over);
        self.can_be_deleted.append(&mut other.can_be_deleted);
        self.left.append(&mut other.left);
    }
}
