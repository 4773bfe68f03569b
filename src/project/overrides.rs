//! A project's own changes to an installed skill, in `.fnd/overrides/SKILL.md`. They outlast the plugin's updates.

use std::path::Path;

use super::checkout;
use crate::analysis::frontmatter::Frontmatter;

pub(crate) const FOLDER: &str = ".fnd/overrides";

pub(crate) struct Override {
    /// The file, from the checkout's root.
    pub(crate) path: String,
    /// Whether its frontmatter says `mode: replace`. Otherwise its text is an addition to the skill.
    pub(crate) replaces: bool,
    pub(crate) text: String,
}

impl Override {
    /// Reads the override of the skill `name`, which has no plugin's name before it. `None` if there is no such file.
    pub(crate) fn read(checkout_root: &Path, name: &str) -> Option<Result<Self, String>> {
        let is_plain_name = !name.starts_with('.') && !name.contains(['/', '\\']);
        let path = format!("{FOLDER}/{name}.md");
        if !is_plain_name || checkout_root.join(&path).symlink_metadata().is_err() {
            return None;
        }
        let read = checkout::read(checkout_root, &checkout_root.join(&path)).and_then(|text| Self::parse(&path, &text));
        Some(read.map_err(|cause| format!("{path} is ignored: {cause}")))
    }

    fn parse(path: &str, text: &str) -> Result<Self, String> {
        let (frontmatter, body) = Frontmatter::split(text)?;
        let replaces = match frontmatter.first("mode") {
            None | Some("add") => false,
            Some("replace") => true,
            Some(other) => return Err(format!("`mode` is `add` or `replace`, and not `{other}`")),
        };
        Ok(Self { path: path.to_owned(), replaces, text: body.trim().replace("\r\n", "\n") })
    }
}
