//! Opens the input of the commands that read a file or standard input.

use std::fs::File;
use std::io::{BufRead, BufReader};

use anyhow::{Context, Result};

pub(super) const MAX_INPUT_BYTES: u64 = 256 << 20;
const BUFFER_BYTES: usize = 64 << 10;

/// Opens the named file, or standard input if there is no name or it is `-`.
pub(super) fn open_input(file: Option<&str>) -> Result<Box<dyn BufRead>> {
    match file {
        None | Some("-") => Ok(Box::new(std::io::stdin().lock())),
        Some(path) => {
            let file = File::open(path).with_context(|| format!("cannot read {path}"))?;
            Ok(Box::new(BufReader::with_capacity(BUFFER_BYTES, file)))
        }
    }
}
