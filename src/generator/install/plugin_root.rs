//! Writes a plugin's real folder into prose in which the host fills in no placeholder.

use std::path::Path;

use crate::generator::source::yaml::split_frontmatter;
use crate::generator::tree::{File, Tree};

/// Replaces `placeholder` in the Markdown files of the plugin's `folders`.
pub(crate) fn fill_in_folders(files: &mut Tree, folders: &[&str], placeholder: &str, plugin_root: &Path) {
    for (path, file) in files {
        let is_markdown = path.name().ends_with(".md") || path.name().ends_with(".mdc");
        if is_markdown && folders.iter().any(|folder| path.is_within(folder)) {
            *file = filled_in(file, placeholder, plugin_root);
        }
    }
}

/// The file with `placeholder` replaced in its body. Frontmatter is left alone: a path could break its YAML.
pub(crate) fn filled_in(file: &File, placeholder: &str, plugin_root: &Path) -> File {
    let Ok(text) = file.text() else { return file.clone() };
    let body = split_frontmatter(text).map_or(text, |(_frontmatter, body)| body);
    if !body.contains(placeholder) {
        return file.clone();
    }
    let before_body = &text[..text.len() - body.len()];
    File::new(format!("{before_body}{}", body.replace(placeholder, &plugin_root.to_string_lossy())))
}
