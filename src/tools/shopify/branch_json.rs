//! Brings a branch's templates and section groups to its preview theme, without losing what was set in the editor.
//!
//! A file that the theme lacks is uploaded. A file that the branch has changed, and that the theme holds in another
//! form, gets a warning. On request, the branch's changes are first merged into the theme's copy.

use std::path::Path;

use anyhow::Result;

use super::cli::{Cli, retry_if_throttled};
use super::read_back::differences;
use super::source::json::{banner_of, parse_theme_json};
use super::source::merge::merge;
use super::source::{ThemeFiles, is_editor_json};
use super::theme_folder::{IGNORE_FILE, copy_file};
use super::upload::{self, Code};
use crate::tools::branch;
use crate::tools::report::{row, yes_or_no};

/// What becomes of the branch's changes to a file that the theme holds already.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Changes {
    Merge,
    OnlyWarn,
}

/// The checkout's theme as it is now, and as it was where the branch began.
pub(super) struct BranchJson<'a> {
    theme_folder: &'a Path,
    now: ThemeFiles,
    at_fork: ThemeFiles,
}

/// What is to be done about one of the checkout's files.
struct Step<'a> {
    file: &'a str,
    /// The text to upload, if any.
    upload: Option<String>,
    /// Whether the theme's copy will still differ from the branch's, as it does if someone has used the editor.
    stays_different: bool,
    /// Whether the theme's copy had the branch's changes before.
    had_changes: bool,
}

impl<'a> BranchJson<'a> {
    pub(super) fn read(theme_folder: &'a Path) -> Result<Self> {
        let at_fork = match branch::fork_point(theme_folder)? {
            Some(commit) => ThemeFiles::at_commit(theme_folder, &commit)?,
            None => ThemeFiles::default(),
        };
        Ok(Self { theme_folder, now: ThemeFiles::on_disk(theme_folder)?, at_fork })
    }

    pub(super) fn is_empty(&self) -> bool {
        !self.now.iter().any(|(file, _)| is_editor_json(file))
    }

    /// Updates the theme `id`, whose present settings are in the folder `held`, and prints a line for each file.
    pub(super) fn bring_to(&self, cli: &Cli<'_>, id: u64, held: &Path, code: &Code, changes: Changes) -> Result<()> {
        let held = ThemeFiles::on_disk(held)?;
        let own_files = self.now.iter().filter(|(file, _)| is_editor_json(file));
        let steps: Vec<_> = own_files.filter_map(|(file, text)| self.step_for(file, text, &held, changes)).collect();
        let dropped = self.upload(cli, id, code, &steps)?;
        for step in &steps {
            let is_dropped = dropped.iter().any(|file| file == step.file);
            let is_uploaded = step.upload.is_some() && !is_dropped;
            if is_uploaded {
                row(&[("uploaded", step.file)]);
            }
            if is_dropped {
                row(&[("warn", "json_not_uploaded"), ("file", step.file)]);
            } else if step.stays_different {
                let has_changes = yes_or_no(step.had_changes || is_uploaded);
                row(&[("warn", "json_differs"), ("file", step.file), ("has_branch_changes", has_changes)]);
            }
        }
        Ok(())
    }

    /// `None` means that the theme has the file, and that the branch has nothing to add to it.
    fn step_for<'f>(&self, file: &'f str, text: &str, held: &ThemeFiles, changes: Changes) -> Option<Step<'f>> {
        let Some(held_text) = held.get(file) else {
            return Some(Step { file, upload: Some(text.to_owned()), stays_different: false, had_changes: false });
        };
        let text_at_fork = self.at_fork.get(file);
        if text_at_fork == Some(text) {
            return None;
        }
        let unmerged = Step { file, upload: None, stays_different: true, had_changes: false };
        let (Ok(ours), Ok(theirs)) = (parse_theme_json(text), parse_theme_json(held_text)) else {
            return Some(unmerged);
        };
        let base = text_at_fork.and_then(|text| parse_theme_json(text).ok());
        if base.as_ref() == Some(&ours) || differences(&ours, &theirs).is_empty() {
            return None;
        }
        let merged = merge(base.as_ref(), &ours, &theirs);
        let had_changes = differences(&merged, &theirs).is_empty();
        if had_changes || changes == Changes::OnlyWarn {
            return Some(Step { had_changes, ..unmerged });
        }
        let upload = Some(format!("{}{merged:#}\n", banner_of(held_text)));
        Some(Step { upload, stays_different: !differences(&ours, &merged).is_empty(), ..unmerged })
    }

    /// Uploads what the steps have, under the project's ignore rules. Returns the files that the theme has not taken.
    fn upload(&self, cli: &Cli<'_>, id: u64, code: &Code, steps: &[Step<'_>]) -> Result<Vec<String>> {
        if steps.iter().all(|step| step.upload.is_none()) {
            return Ok(Vec::new());
        }
        let scratch = tempfile::tempdir()?;
        for step in steps {
            let Some(text) = &step.upload else { continue };
            let path = scratch.path().join(step.file);
            std::fs::create_dir_all(path.with_file_name(""))?;
            std::fs::write(path, text)?;
        }
        let ignore_file = self.theme_folder.join(IGNORE_FILE);
        if ignore_file.is_file() {
            copy_file(&ignore_file, &scratch.path().join(IGNORE_FILE))?;
        }
        let mut flags = vec![format!("--theme={id}"), "--nodelete".to_owned()];
        flags.extend_from_slice(&code.ignore_flags);
        let pushed = retry_if_throttled(|| cli.push(scratch.path(), &flags))?;
        upload::read_back_settings(cli, scratch.path(), &pushed)
    }
}
