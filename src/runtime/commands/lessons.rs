//! `fnd-hook lessons`.

use anyhow::{Result, bail};

use super::common::Finding;
use crate::project::checkout;
use crate::project::lessons::{FOLDER, check_links, read, write_index};

pub(super) fn run(arguments: &[&str]) -> Result<String> {
    let here = std::env::current_dir()?;
    let folder = match arguments.iter().copied().filter(|word| *word != "--check").collect::<Vec<_>>()[..] {
        [] => checkout::holder(&here, FOLDER).unwrap_or(&here).join(FOLDER),
        [folder] if !folder.starts_with('-') => here.join(folder),
        _ => bail!("usage: fnd-hook lessons [FOLDER] [--check]"),
    };
    let (lessons, mut warnings) = read(&folder)?;
    let is_whole = warnings.is_empty();
    warnings.extend(check_links(&lessons));
    let summary = format!("{} lessons, {} warnings", lessons.len(), warnings.len());
    // An index without the lessons that could not be read would hide them.
    let is_check = arguments.contains(&"--check") || !is_whole;
    if !is_check {
        write_index(&folder, &lessons)?;
    }
    let report = warnings.iter().chain([&summary]).cloned().collect::<Vec<_>>().join("\n");
    if is_check && !warnings.is_empty() { Err(Finding(report).into()) } else { Ok(report) }
}
