//! What the commands share: reading their input, and reporting a finding.

use std::io::BufRead;

use anyhow::{Context, Result};

pub(super) const MAX_INPUT_BYTES: u64 = 256 << 20;

/// A result that ends with status 1.
#[derive(Debug)]
pub(super) struct Finding(pub(super) String);

impl std::fmt::Display for Finding {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(&self.0)
    }
}

impl std::error::Error for Finding {}

/// A file, or standard input.
pub(super) fn open_input(file: Option<&str>) -> Result<Box<dyn BufRead>> {
    Ok(match file.filter(|file| *file != "-") {
        Some(file) => Box::new(std::io::BufReader::with_capacity(
            64 << 10,
            std::fs::File::open(file).with_context(|| format!("cannot read {file}"))?,
        )),
        None => Box::new(std::io::stdin().lock()),
    })
}
