//! A theme's files on this machine.

use std::path::Path;

use anyhow::Result;
use tempfile::TempDir;
use walkdir::WalkDir;

use super::config::not_a_theme;
use crate::base::paths::relative_text;

/// The folders and the one file that make up a theme. All else in a checkout is the developers' tooling.
const THEME_PARTS: [&str; 9] =
    ["assets", "blocks", "config", "layout", "locales", "sections", "snippets", "templates", IGNORE_FILE];
pub(super) const IGNORE_FILE: &str = ".shopifyignore";

/// Copies a theme to a scratch folder. The Shopify CLI would apply a `shopify.theme.toml` that it found with the theme,
/// and the copy has none.
pub(super) fn scratch_copy(theme: &Path) -> Result<TempDir> {
    if !theme.join("layout").is_dir() {
        return Err(not_a_theme(theme));
    }
    let scratch = tempfile::tempdir()?;
    for part in THEME_PARTS {
        let original = theme.join(part);
        let copy = scratch.path().join(part);
        if original.is_file() {
            copy_file(&original, &copy)?;
        } else {
            for file in files_in(&original) {
                copy_file(&original.join(&file), &copy.join(&file))?;
            }
        }
    }
    Ok(scratch)
}

pub(super) fn copy_file(original: &Path, copy: &Path) -> Result<()> {
    std::fs::create_dir_all(copy.with_file_name(""))?;
    std::fs::copy(original, copy)?;
    Ok(())
}

/// Lists the files below `folder` in order, by their paths from it. Links are followed.
pub(super) fn files_in(folder: &Path) -> Vec<String> {
    let entries = WalkDir::new(folder).follow_links(true).sort_by_file_name().into_iter().filter_map(Result::ok);
    let mut files = Vec::new();
    for entry in entries.filter(|entry| entry.file_type().is_file()) {
        files.extend(relative_text(entry.path(), folder));
    }
    files
}
