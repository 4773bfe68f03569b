//! The GitHub workflows that `init --ci` and `init --release` add.

use anyhow::{Result, ensure};
use serde::Serialize;

use super::starter_file::StarterFile;
use crate::base::paths::slashed;
use crate::generator::model::slug;
use crate::generator::source::Project;
use crate::generator::tree::OWNED_LIST;

/// The GitHub repository from which workflows download `fnd-gen`. It is set only when a release is compiled.
pub(super) const REPOSITORY: Option<&str> = option_env!("FND_GEN_REPOSITORY");
pub(super) const WORKFLOWS_FOLDER: &str = ".github/workflows/";

#[derive(Clone, Copy)]
pub(super) enum Workflow {
    Check,
    Release,
}

impl Workflow {
    pub(super) fn file(self, project: &Project) -> Result<StarterFile> {
        // GitHub runs only the workflows at the root of a checkout, which several projects may share. So a project in
        // the subfolder `tools/a` gets `fnd-gen-tools-a.yml`.
        let checkout_root =
            project.root.ancestors().find(|folder| folder.join(".git").exists()).unwrap_or(&project.root);
        let folder = slashed(project.root.strip_prefix(checkout_root)?);
        ensure!(!folder.contains("${{"), "GitHub would evaluate the `${{{{` in `{folder}`");
        let suffix = if folder.is_empty() { String::new() } else { format!("-{}", slug(&folder)) };

        let list_of_built_files = project.display_path(&project.out.join(OWNED_LIST));
        ensure!(!list_of_built_files.contains("${{"), "GitHub would evaluate the `${{{{` in the output folder's name");

        let any_plugin = "*";
        let any_version = "*";
        let fields = WorkflowFields {
            folder: &folder,
            list_of_built_files,
            version: env!("CARGO_PKG_VERSION"),
            repository: REPOSITORY,
            tags: project.config.release.tag(any_plugin, any_version),
        };
        let (name, template) = match self {
            Self::Check => ("fnd-gen", "init/workflow.yml"),
            Self::Release => ("release", "init/release.yml"),
        };
        let mut path = checkout_root.join(format!("{WORKFLOWS_FOLDER}{name}{suffix}.yml"));
        // Many repositories have a `release.yml` that does something else.
        if std::fs::read_to_string(&path).is_ok_and(|workflow| !workflow.contains("fnd-gen")) {
            path.set_file_name(format!("fnd-gen-{name}{suffix}.yml"));
        }
        StarterFile::new(path, template, &fields)
    }
}

/// The fields of both workflows' templates.
#[derive(Serialize)]
struct WorkflowFields<'a> {
    /// The project's path from the root of its checkout. It is empty if the project is at that root.
    folder: &'a str,
    /// Every build writes this file, so git ignores it exactly if the output is not committed.
    list_of_built_files: String,
    /// The version of `fnd-gen` that the workflow downloads.
    version: &'a str,
    repository: Option<&'a str>,
    /// A glob that matches every release tag.
    tags: String,
}
