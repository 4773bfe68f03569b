//! `fnd-gen build --watch`. It polls, which works on every file system and with every editor.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::Path;
use std::thread;
use std::time::{Duration, Instant};

use anyhow::Result;

use super::options::Options;
use super::print::{self, err};
use super::status::Status;
use crate::base::system;
use crate::generator::source::Project;

const SHORTEST_PAUSE: Duration = Duration::from_millis(200);
/// A pause lasts at least this many times as long as a poll, so that watching a large source stays cheap.
const PAUSE_TO_POLL_RATIO: u32 = 10;

/// Calls `build` now, and again whenever an input changes. A build that fails is reported, and the watch goes on.
pub(super) fn forever(options: &Options, build: impl Fn() -> Result<()>) -> Result<Status> {
    let mut last_built_fingerprint = None;
    loop {
        let poll_start = Instant::now();
        let fingerprint = fingerprint_inputs(options)?;
        let pause = SHORTEST_PAUSE.max(poll_start.elapsed() * PAUSE_TO_POLL_RATIO);
        if last_built_fingerprint != Some(fingerprint) {
            if let Err(error) = build() {
                print::error(&error);
            }
            if !options.quiet && !options.json {
                err!("watching for changes; Ctrl-C stops");
            }
            last_built_fingerprint = Some(fingerprint);
        }
        thread::sleep(pause);
    }
}

/// Returns a hash that changes whenever an input of the build does.
fn fingerprint_inputs(options: &Options) -> Result<u64> {
    let mut hasher = DefaultHasher::new();
    match Project::open(&options.locations())? {
        Ok(project) => {
            for path in project.inputs() {
                path.hash(&mut hasher);
                FileState::read(&path).hash(&mut hasher);
            }
        }
        // A config with a mistake names no inputs. The mistake is hashed instead, so the next build starts when the
        // mistake changes or is mended.
        Err(mistake) => format!("{mistake:?}").hash(&mut hasher),
    }
    Ok(hasher.finish())
}

/// The metadata by which a change to a file shows, without reading it.
#[derive(Hash)]
struct FileState {
    length: u64,
    change_mark: [i64; 3],
}

impl FileState {
    /// Returns `None` if the file is missing or cannot be examined.
    fn read(path: &Path) -> Option<Self> {
        let metadata = path.metadata().ok()?;
        Some(Self { length: metadata.len(), change_mark: system::change_mark(&metadata) })
    }
}
