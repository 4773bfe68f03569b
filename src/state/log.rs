//! Logs of JSON lines in the state folder.

use std::io::Write;
use std::os::unix::fs::OpenOptionsExt;
use std::path::PathBuf;

use anyhow::Result;
use serde::Serialize;

use super::storage::{FORMAT, folder};
use crate::base::folders::create_private;

const ROTATE_AT_BYTES: u64 = 1 << 20;

/// A file of JSON lines, by its name, and the one before it.
pub(crate) struct Log(pub(crate) &'static str);

#[derive(Serialize, serde::Deserialize)]
struct Versioned<T> {
    format: u64,
    #[serde(flatten)]
    line: T,
}

impl Log {
    fn files(&self) -> Result<[PathBuf; 2]> {
        let folder = folder()?;
        Ok([".1", ""].map(|generation| folder.join(format!("{}{generation}.jsonl", self.0))))
    }

    pub(crate) fn append(&self, lines: impl IntoIterator<Item = impl Serialize>) -> Result<()> {
        let lines =
            lines.into_iter().map(|line| Ok(serde_json::to_string(&Versioned { format: FORMAT, line })? + "\n"));
        let (text, [previous, current]) = (lines.collect::<Result<String>>()?, self.files()?);
        create_private(&folder()?)?;
        if current.metadata().is_ok_and(|log| log.len() > ROTATE_AT_BYTES) {
            std::fs::rename(&current, previous).ok();
        }
        // Without waiting: if the log is a pipe, opening it must not hold the hook up.
        let flags = (rustix::fs::OFlags::NONBLOCK | rustix::fs::OFlags::NOFOLLOW).bits().cast_signed();
        let mut log =
            std::fs::File::options().create(true).append(true).mode(0o600).custom_flags(flags).open(current)?;
        // One write, so that lines of parallel hooks do not mix.
        Ok(log.write_all(text.as_bytes())?)
    }

    /// Oldest first. A line that a kill cut short is passed over.
    #[cfg(feature = "generator")]
    pub(crate) fn read<T: serde::de::DeserializeOwned>(&self) -> Result<Vec<T>> {
        let mut lines = Vec::new();
        for file in self.files()?.iter().filter(|file| file.is_file()) {
            lines.extend(std::fs::read(file)?.split(|byte| *byte == b'\n').filter_map(|line| {
                serde_json::from_slice::<Versioned<T>>(line)
                    .ok()
                    .filter(|read| read.format <= FORMAT)
                    .map(|read| read.line)
            }));
        }
        Ok(lines)
    }
}
