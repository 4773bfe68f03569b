//! Originals that the model got a shorter form of.

use std::fs::File;
use std::io::Write;
use std::os::unix::fs::OpenOptionsExt;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use anyhow::{Context, Result};

use super::storage;
use super::switches::Switches;
use crate::base::folders;
use crate::base::hash::sha256;

const PREFIX: &str = "fnd-slim-";
const HASH_DIGITS: usize = 20;

pub(crate) struct Spills {
    folder: PathBuf,
    /// `None` keeps them.
    lifetime: Option<Duration>,
}

impl Spills {
    pub(crate) fn private(switches: &Switches) -> Result<Self> {
        let named = switches.get("FND_MCP_SLIM_DIR").map(|(folder, _)| std::path::absolute(folder)).transpose()?;
        let hours = switches.number("FND_MCP_SLIM_TTL");
        let lifetime = (hours > 0).then(|| Duration::from_secs(hours.saturating_mul(3600)));
        Ok(Self { folder: named.map_or_else(|| storage::folder().map(|state| state.join("spills")), Ok)?, lifetime })
    }

    /// For what a person pasted, which cannot be fetched again. A model may read there without asking.
    pub(crate) fn in_project(project: &Path) -> Option<Self> {
        let scratch = project.join(".claude/fnd-tmp");
        let folder = scratch.join("prompt-json");
        crate::base::paths::inside(project, &folder)?;
        folders::create_private(&folder).ok()?;
        File::create_new(scratch.join(".gitignore")).and_then(|mut rules| rules.write_all(b"*\n")).ok();
        Some(Self { folder, lifetime: None })
    }

    /// The same text always gets the same name, and is whole under it or absent.
    pub(crate) fn save(&self, text: &str) -> Result<PathBuf> {
        folders::create_private(&self.folder)?;
        let stem = format!("{PREFIX}{}", &sha256(text.as_bytes())[..HASH_DIGITS]);
        let path = self.folder.join(&stem).with_extension(if text.trim_start().starts_with(['{', '[']) {
            "json"
        } else {
            "txt"
        });
        let unique = SystemTime::UNIX_EPOCH.elapsed()?.subsec_nanos() ^ std::process::id();
        let partial = self.folder.join(stem).with_extension(format!("part{unique}"));
        let file = File::options().write(true).create_new(true).mode(0o600).open(&partial);
        let saved =
            file.and_then(|mut file| file.write_all(text.as_bytes())).and_then(|()| std::fs::rename(&partial, &path));
        saved
            .inspect_err(|_| drop(std::fs::remove_file(&partial)))
            .with_context(|| format!("cannot write {}", path.display()))?;
        self.lifetime.into_iter().for_each(|lifetime| folders::sweep(&self.folder, lifetime, is_spill));
        Ok(path)
    }
}

/// Whether `save` could have made a file of this name.
pub(crate) fn is_spill(name: &str) -> bool {
    name.strip_prefix(PREFIX).and_then(|rest| rest.split_once('.')).is_some_and(|(hash, ending)| {
        hash.len() == HASH_DIGITS
            && hash.bytes().all(|byte| byte.is_ascii_hexdigit())
            && ["json", "txt", "part"].contains(&ending.trim_end_matches(|c: char| c.is_ascii_digit()))
    })
}

/// How a text names the file that holds its original.
pub(crate) fn handle(path: &Path) -> String {
    format!("<<full={}>>", path.display())
}
