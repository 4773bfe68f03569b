//! Builds a project again as it was at a release, from a copy of that commit in a scratch folder.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow};

use super::history::{History, Release};
use crate::base::system;
use crate::generator::plan::Plan;
use crate::generator::render::Purpose;
use crate::generator::source::config::CONFIG_FILE;
use crate::generator::source::{Locations, Project};
use crate::generator::tree::{self, File, RelPath, Tree};

pub(super) fn plan_at(history: &History<'_>, release: &Release) -> Result<Plan> {
    let scratch = tempfile::tempdir()?;
    // The copy keeps the work tree's name, since a plugin without a manifest is named after its folder.
    let copy = scratch.path().join(history.work_tree.file_name().unwrap_or_default());
    copy_inputs(history, release, &copy).with_context(|| format!("cannot read the release {}", release.tag))?;

    let locations = Locations {
        directory: path_in_copy(history, &copy, &history.project.root),
        source: Some(path_in_copy(history, &copy, &history.project.source)),
        out: None,
    };
    fs::create_dir_all(&locations.directory)?;
    let mut released = Project::open(&locations)?
        .map_err(|mistake| anyhow!("{CONFIG_FILE} at the tag {}: {}", release.tag, mistake.message))?;
    released.is_from_commit = true;
    // The copy may lack the files that the config's `[[markers]]` name, and each missing one would be an error.
    released.config.markers.clear();
    Plan::of(&released, Purpose::Compare)
}

/// Maps a path in the work tree to the same place in `copy`. A path outside the work tree gives `copy`.
fn path_in_copy(history: &History<'_>, copy: &Path, path: &Path) -> PathBuf {
    copy.join(history.git_path(path).unwrap_or_default())
}

/// Writes the source, the config and the templates of a release into the folder `copy`.
fn copy_inputs(history: &History<'_>, release: &Release, copy: &Path) -> Result<()> {
    let project = history.project;
    let config = project.root.join(CONFIG_FILE);
    let inputs = [&project.source, &config].into_iter().chain(&project.templates);
    let paths: Vec<String> = inputs.filter_map(|input| history.git_path(input)).collect();
    let paths: Vec<&str> = paths.iter().map(String::as_str).collect();
    let stored_files = history.repo.files_at(&release.commit, &paths)?;

    let mut files = Tree::new();
    let mut links = Tree::new();
    for (stored, content) in stored_files.iter().zip(history.repo.contents(&stored_files)?) {
        let path = RelPath::parse(&stored.path).with_context(|| format!("`{}` leaves the repository", stored.path))?;
        let tree = if stored.is_symlink() { &mut links } else { &mut files };
        tree.insert(path, File { executable: stored.is_executable(), ..File::new(content) });
    }
    tree::write_new(copy, &files)?;
    // All folders are made before any link, so that nothing is ever written through a link.
    for path in links.keys() {
        fs::create_dir_all(path.parent().under(copy))?;
    }
    for (path, target) in &links {
        system::link(Path::new(target.text()?), &path.under(copy))?;
    }
    Ok(())
}
