//! Reads and edits a host's own JSON file, for a host whose commands cannot record a plugin without harm. Such a file
//! may have comments, and an edit leaves all of it as it is but for the entry that it is about.

use std::path::Path;

use anyhow::{Context, Result};
use jsonc_parser::ParseOptions;
use jsonc_parser::cst::{CstObject, CstRootNode};
use serde_json::Value;

use super::entry::means_absent;
use crate::base::paths::canonical;
use crate::base::text::BYTE_ORDER_MARK;
use crate::generator::tree::{self, File};

/// Reads the file. One that is missing or malformed gives null.
pub(crate) fn read(path: &Path) -> Value {
    let Ok(text) = std::fs::read_to_string(path) else { return Value::Null };
    jsonc_parser::parse_to_serde_value(text.trim_start_matches(BYTE_ORDER_MARK), &ParseOptions::default())
        .unwrap_or_default()
}

/// Lets `change` edit the file's object. It returns `None` if a member is not of the type that it needs. A missing file
/// is created, and one in which nothing is left is removed.
pub(crate) fn edit(path: &Path, change: impl FnOnce(&CstObject) -> Option<()>) -> Result<()> {
    edit_without_context(path, change).with_context(|| format!("cannot update {}", path.display()))
}

fn edit_without_context(path: &Path, change: impl FnOnce(&CstObject) -> Option<()>) -> Result<()> {
    let old_text = match std::fs::read_to_string(path) {
        Ok(text) => text,
        Err(error) if means_absent(&error) => String::new(),
        Err(error) => return Err(error.into()),
    };
    let document = CstRootNode::parse(old_text.trim_start_matches(BYTE_ORDER_MARK), &ParseOptions::default())?;
    document.object_value_or_create().and_then(|object| change(&object)).context("it has an unexpected shape")?;

    let new_text = document.to_string();
    let is_empty = new_text.split_whitespace().collect::<String>() == "{}";
    if !path.exists() {
        if !is_empty {
            std::fs::create_dir_all(path.parent().unwrap_or(path))?;
            tree::put_file(path, &File::new(new_text))?;
        }
    } else if is_empty && !path.is_symlink() {
        std::fs::remove_file(path)?;
    } else {
        // The file may be a link into the user's dotfiles, and the link must stay.
        tree::replace_content(&canonical(path)?, &tree::File::new(new_text))?;
    }
    Ok(())
}
