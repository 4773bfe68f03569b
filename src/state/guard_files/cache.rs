//! Keeps a file's rules and exceptions in a form that is quick to read, for as long as the file's text is the same.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::Result;

use super::content::Content;
use super::exception::Exception;
use crate::analysis::command_rules::RuleIndex;
use crate::base::folders;
use crate::base::hash::{digest, sha256};
use crate::state::storage;

/// Raised whenever the cached text, or what counts as a valid file, changes.
const CACHE_FORMAT: u64 = 1;

/// A file's content as one text: a line that says what it was made from, a line with the exceptions in JSON, and then
/// the index of the rules.
pub(super) struct Compiled(String);

impl Compiled {
    /// The compiled form of the file at `path`, whose text is `source`. The error says what is wrong with that text.
    pub(super) fn of(path: &Path, source: &str) -> Result<Self, String> {
        let stamp = format!("{CACHE_FORMAT} {}\n", sha256(source.as_bytes()));
        let cache_file = folder().map(|folder| folder.join(digest(&path.to_string_lossy())));
        if let Ok(cache_file) = &cache_file
            && let Ok(text) = fs::read_to_string(cache_file)
            && text.starts_with(&stamp)
        {
            return Ok(Self(text));
        }
        let text = compile(&stamp, &Content::parse(source)?).map_err(|error| error.to_string())?;
        // Without a cache the rules still hold, and each call only takes longer.
        cache_file.and_then(|cache_file| store(&cache_file, &text)).ok();
        Ok(Self(text))
    }

    pub(super) fn exceptions(&self) -> Vec<Exception> {
        let line = self.0.lines().nth(1).unwrap_or("");
        serde_json::from_str(line).unwrap_or_default()
    }

    pub(super) fn rules(&self) -> RuleIndex<'_> {
        RuleIndex(self.0.splitn(3, '\n').nth(2).unwrap_or(""))
    }
}

pub(super) fn folder() -> Result<PathBuf> {
    Ok(storage::folder()?.join("guard-cache"))
}

fn compile(stamp: &str, content: &Content) -> serde_json::Result<String> {
    let exceptions = serde_json::to_string(&content.exceptions)?;
    Ok(format!("{stamp}{exceptions}\n{}", RuleIndex::write(&content.rules)?))
}

/// The text is moved into place whole, since a parallel call that read half of it would miss rules.
fn store(cache_file: &Path, text: &str) -> Result<()> {
    folders::replace_private_file(cache_file, text.as_bytes())
}
