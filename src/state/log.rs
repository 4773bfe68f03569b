//! Logs of JSON lines in the state folder.
//!
//! A log is two files. Lines are added to `NAME.jsonl`. When that file has grown too large it is renamed to
//! `NAME.1.jsonl`, and the older lines there are lost.

use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::Result;
use serde::{Deserialize, Serialize};

use super::storage::{self, FORMAT};
use crate::base::folders::create_private;
use crate::base::system;

const ROTATE_AT_BYTES: u64 = 1 << 20;

/// The log with this name.
pub(crate) struct Log(pub(crate) &'static str);

/// A line as it is stored: its own members, and the format that they are in.
#[derive(Serialize, Deserialize)]
struct Versioned<T> {
    format: u64,
    #[serde(flatten)]
    line: T,
}

impl Log {
    pub(crate) fn append(&self, lines: impl IntoIterator<Item = impl Serialize>) -> Result<()> {
        let mut text = String::new();
        for line in lines {
            text += &serde_json::to_string(&Versioned { format: FORMAT, line })?;
            text.push('\n');
        }
        let folder = storage::folder()?;
        create_private(&folder)?;
        let current = self.current_file(&folder);
        if current.metadata().is_ok_and(|metadata| metadata.len() > ROTATE_AT_BYTES) {
            std::fs::rename(&current, self.previous_file(&folder)).ok();
        }
        // One write, so that lines of parallel hooks do not mix.
        system::open_log(&current)?.write_all(text.as_bytes())?;
        Ok(())
    }

    /// Reads all the lines, oldest first. A line is skipped if a killed process left it incomplete, or if its format is
    /// newer than this release's.
    #[cfg(feature = "generator")]
    pub(crate) fn read<T: serde::de::DeserializeOwned>(&self) -> Result<Vec<T>> {
        let folder = storage::folder()?;
        let mut lines = Vec::new();
        for file in [self.previous_file(&folder), self.current_file(&folder)] {
            if !file.is_file() {
                continue;
            }
            for bytes in std::fs::read(file)?.split(|byte| *byte == b'\n') {
                if let Ok(Versioned { format, line }) = serde_json::from_slice(bytes)
                    && format <= FORMAT
                {
                    lines.push(line);
                }
            }
        }
        Ok(lines)
    }

    fn current_file(&self, folder: &Path) -> PathBuf {
        folder.join(format!("{}.jsonl", self.0))
    }

    fn previous_file(&self, folder: &Path) -> PathBuf {
        folder.join(format!("{}.1.jsonl", self.0))
    }
}
