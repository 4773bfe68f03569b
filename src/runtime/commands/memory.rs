//! `fnd-hook memory init`, which gives a project the files of its `.handoff` memory.

use std::fs::{self, File};
use std::io::{self, ErrorKind, Write};
use std::path::Path;

use anyhow::{Context, Result, ensure};

use crate::base::paths;
use crate::project::checkout;
use crate::runtime::hooks::memory::{FOLDER, VERSION};

/// The name and the text of a file in `templates/handoff/`.
macro_rules! template {
    ($name:literal) => {
        ($name, include_str!(concat!("../../../templates/handoff/", $name)))
    };
}

/// Adds the files that are missing, and changes none that exists.
pub(super) fn run() -> Result<String> {
    let here = std::env::current_dir()?;
    let project_root = checkout::nearest_with(&here, FOLDER).unwrap_or(checkout::root_of(&here));
    let version = format!("{VERSION}\n");
    let files = [
        template!("STATUS.md"),
        template!("RULES.md"),
        template!("BOOT.md"),
        template!("MAP.md"),
        template!("CHANGELOG.md"),
        template!("SENTINELS"),
        template!("context/TECH_STACK.md"),
        template!("context/PRODUCT.md"),
        ("VERSION", version.as_str()),
        ("tasks/inbox/.gitkeep", ""),
        ("tasks/now/.gitkeep", ""),
        ("tasks/done/.gitkeep", ""),
    ];
    let mut created = Vec::new();
    for (name, text) in files {
        if create_if_missing(project_root, name, text)? {
            created.push(format!("created {FOLDER}/{name}"));
        }
    }
    if created.is_empty() {
        return Ok(format!("{FOLDER} has every file already"));
    }
    Ok(created.join("\n"))
}

/// Writes the file `name` in the `.handoff` folder of `project_root`. It returns `false` if the file is there already.
fn create_if_missing(project_root: &Path, name: &str, text: &str) -> Result<bool> {
    let path = project_root.join(FOLDER).join(name);
    let folder = path.parent().unwrap_or(project_root);
    ensure!(paths::relative_within(project_root, folder).is_some(), "{} leads out of the project", folder.display());
    match write_new_file(folder, &path, text) {
        Ok(()) => Ok(true),
        // The same error comes if a file stands where the folder should be.
        Err(error) if error.kind() == ErrorKind::AlreadyExists && folder.is_dir() => Ok(false),
        Err(error) => Err(error).with_context(|| format!("cannot write {}", path.display())),
    }
}

fn write_new_file(folder: &Path, path: &Path, text: &str) -> io::Result<()> {
    fs::create_dir_all(folder)?;
    File::create_new(path)?.write_all(text.as_bytes())
}
