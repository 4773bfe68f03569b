//! The files that `init` creates, each from a template of `templates/init/`.

use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow};
use serde::Serialize;
use serde_json::{Map, Value};

use crate::generator::render::{Purpose, Templates};
use crate::generator::source::Project;
use crate::generator::tree::Tree;

/// A file that `init` creates if it is missing.
pub(super) struct StarterFile {
    path: PathBuf,
    template: &'static str,
    /// What the template sees as `fields`.
    fields: Map<String, Value>,
}

impl StarterFile {
    pub(super) fn new(path: PathBuf, template: &'static str, fields: &impl Serialize) -> Result<Self> {
        let fields = serde_json::to_value(fields)?.as_object().cloned().unwrap_or_default();
        Ok(Self { path, template, fields })
    }
}

/// Renders and writes the files that do not exist yet, and returns their paths as reports show them.
pub(super) fn create_missing(files: Vec<StarterFile>, project: &Project) -> Result<Vec<String>> {
    let no_overrides = Tree::new();
    let no_overrides_folder = "";
    let mut ignored_diagnostics = Vec::new();
    let templates = Templates::new(&no_overrides, no_overrides_folder, Purpose::Write, &mut ignored_diagnostics);
    let mut created = Vec::new();
    for StarterFile { path, template, fields } in files {
        let exists = path.symlink_metadata().is_ok();
        if exists {
            continue;
        }
        let file = templates.standalone(template, fields).map_err(|error| anyhow!(error.message))?;
        create_file(&path, &file.bytes).with_context(|| format!("cannot write {}", path.display()))?;
        created.push(project.display_path(&path));
    }
    Ok(created)
}

/// Writes a new file. The next run would keep a half-written file, so a write that fails removes the file.
fn create_file(path: &Path, bytes: &[u8]) -> io::Result<()> {
    fs::create_dir_all(path.parent().unwrap_or(path))?;
    let written = fs::File::create_new(path)?.write_all(bytes);
    if written.is_err() {
        fs::remove_file(path).ok();
    }
    written
}
