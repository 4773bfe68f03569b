//! `fnd-gen.lock`: the commit and the content of each installed plugin, and all that fnd-gen has written into the repository.

use std::collections::{BTreeMap, BTreeSet};
use std::io::ErrorKind;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use serde::{Deserialize, Serialize};

use super::shared_json::JsonRecord;
use crate::generator::fetch::Origin;
use crate::generator::source::config::{InstallRequest, LOCK_FILE};
use crate::generator::tree::File;

const FORMAT: i64 = 1;
const HEADER: &str = "# Written by fnd-gen. Commit it, and change it only through `fnd-gen`.\n";

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct LockFile {
    /// The files that are wholly fnd-gen's.
    pub(crate) files: BTreeSet<String>,
    /// The team's files that have a marked block of ours.
    #[serde(skip_serializing_if = "BTreeSet::is_empty")]
    pub(super) blocks: BTreeSet<String>,
    /// Those of `blocks` that did not exist before.
    #[serde(skip_serializing_if = "BTreeSet::is_empty")]
    pub(super) created_for_blocks: BTreeSet<String>,
    /// The hash of `AGENTS.md`, if that is a copy of `CLAUDE.md`. Nothing in such a file warns against an edit.
    pub(super) prose_copy: Option<String>,
    /// By their names under `[install]`.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub(crate) plugins: BTreeMap<String, LockedPlugin>,
    /// Our entries in each JSON file that we share with the team.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub(super) entries: BTreeMap<String, JsonRecord>,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct LockedPlugin {
    pub(crate) version: Option<String>,
    /// The hash of the plugin's copy in the repository.
    pub(crate) hash: String,
    #[serde(flatten)]
    pub(crate) origin: Origin,
}

impl LockedPlugin {
    pub(crate) fn is_for(&self, request: &InstallRequest) -> bool {
        self.origin.source == request.source && self.origin.only == request.only
    }
}

impl LockFile {
    /// A missing file reads as empty.
    pub(crate) fn read(root: &Path) -> Result<Self> {
        let text = match std::fs::read_to_string(root.join(LOCK_FILE)) {
            Err(error) if error.kind() == ErrorKind::NotFound => return Ok(Self::default()),
            read => read.with_context(|| format!("cannot read {LOCK_FILE}"))?,
        };
        let damaged =
            || format!("cannot read {LOCK_FILE} (after a merge, take one side's file and run `fnd-gen install`)");
        let document: toml_edit::DocumentMut = text.parse().with_context(damaged)?;
        let format = document.get("format").and_then(toml_edit::Item::as_integer).with_context(damaged)?;
        ensure!(format <= FORMAT, "{LOCK_FILE} has format {format}; upgrade fnd-gen");
        toml_edit::de::from_document(document).with_context(damaged)
    }

    /// Returns `None` if there is nothing to record.
    pub(super) fn to_file(&self) -> Result<Option<File>> {
        if *self == Self::default() {
            return Ok(None);
        }
        Ok(Some(File::new(format!("{HEADER}format = {FORMAT}\n{}", toml_edit::ser::to_string_pretty(self)?))))
    }
}
