//! `fnd-hook lessons`, which checks the links between a project's lessons and writes their index.
//!
//! Warnings make the command fail only if it writes no index: with `--check`, or when a lesson cannot be read.

use anyhow::{Result, bail};

use super::finding::Finding;
use super::flags::take_flag;
use crate::project::lessons::LessonFolder;

pub(super) fn run(arguments: &[&str]) -> Result<String> {
    let here = std::env::current_dir()?;
    let mut arguments = arguments.to_vec();
    let is_check = take_flag(&mut arguments, "--check");
    let path = match arguments[..] {
        [] => LessonFolder::default_path(&here),
        [folder] if !folder.starts_with('-') => here.join(folder),
        _ => bail!("usage: fnd-hook lessons [FOLDER] [--check]"),
    };

    let lessons = LessonFolder::read(path)?;
    let warnings = lessons.warnings();
    let mut report: String = warnings.iter().map(|warning| format!("{warning}\n")).collect();
    report += &format!("{} lessons, {} warnings", lessons.count(), warnings.len());

    // An index without the lessons that could not be read would hide them.
    let writes_index = !is_check && !lessons.has_unreadable_files();
    if writes_index {
        lessons.write_index()?;
    } else if !warnings.is_empty() {
        return Err(Finding(report).into());
    }
    Ok(report)
}
