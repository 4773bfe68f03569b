//! `fnd-gen build --watch`. It polls, which works on every file system and with every editor.

use std::path::{Path, PathBuf};
use std::thread;
use std::time::{Duration, Instant};

use anyhow::Result;

use super::options::Options;
use super::print::{self, err};
use super::status::Status;
use crate::base::system;
use crate::generator::diagnostic::Diagnostic;
use crate::generator::source::Project;

const SHORTEST_PAUSE: Duration = Duration::from_millis(200);
/// A pause lasts at least this many times as long as a poll, so that watching a large source stays cheap.
const PAUSE_TO_POLL_RATIO: u32 = 10;

/// Calls `build` now, and again whenever an input changes. If the change is an edit of one file, `build` is given its
/// path. A build that fails is reported, and the watch goes on.
pub(super) fn forever(options: &Options, mut build: impl FnMut(Option<&Path>) -> Result<()>) -> Result<Status> {
    let mut last_built: Option<Snapshot> = None;
    loop {
        let poll_start = Instant::now();
        let snapshot = Snapshot::take(options)?;
        let pause = SHORTEST_PAUSE.max(poll_start.elapsed() * PAUSE_TO_POLL_RATIO);
        if last_built.as_ref() != Some(&snapshot) {
            let build_start = Instant::now();
            let only_edited_file = last_built.as_ref().and_then(|earlier| snapshot.only_edit_since(earlier));
            if let Err(error) = build(only_edited_file) {
                print::error(&error);
            }
            if !options.quiet && !options.json {
                err!("watching for changes, after a build of {} ms; Ctrl-C stops", build_start.elapsed().as_millis());
            }
            last_built = Some(snapshot);
        }
        thread::sleep(pause);
    }
}

/// The state of a build's inputs at one time.
#[derive(PartialEq)]
enum Snapshot {
    /// Each input's path, with `None` if it is missing or cannot be examined.
    Files(Vec<(PathBuf, Option<FileState>)>),
    /// A config with a mistake names no inputs. The next build starts when the mistake changes or is mended.
    BadConfig(Diagnostic),
}

impl Snapshot {
    fn take(options: &Options) -> Result<Self> {
        let project = match Project::open(&options.locations())? {
            Ok(project) => project,
            Err(mistake) => return Ok(Self::BadConfig(mistake)),
        };
        let mut files = Vec::new();
        for path in project.inputs() {
            let state = FileState::read(&path);
            files.push((path, state));
        }
        Ok(Self::Files(files))
    }

    /// The one file that has changed, if all else is the same. A file that is an input in two ways, as through a link
    /// or a version marker, counts twice.
    fn only_edit_since(&self, earlier: &Self) -> Option<&Path> {
        let (Self::Files(now), Self::Files(before)) = (self, earlier) else { return None };
        if !now.iter().map(|(path, _)| path).eq(before.iter().map(|(path, _)| path)) {
            return None;
        }
        let edits: Vec<_> = now.iter().zip(before).filter(|(now, before)| now != before).collect();
        let [((path, _), _)] = edits[..] else { return None };
        Some(path)
    }
}

/// The metadata by which a change to a file shows, without reading it.
#[derive(PartialEq)]
struct FileState {
    length: u64,
    change_mark: [i64; 3],
}

impl FileState {
    fn read(path: &Path) -> Option<Self> {
        let metadata = path.metadata().ok()?;
        Some(Self { length: metadata.len(), change_mark: system::change_mark(&metadata) })
    }
}
