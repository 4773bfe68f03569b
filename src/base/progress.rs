//! Tells a person at a terminal that a slow step is still running.
//!
//! It prints whole lines and never redraws one, so it cannot garble a result. A step that may ask the person something,
//! as git does for a passphrase, gets none.

use std::io::{self, IsTerminal, Write};
use std::sync::mpsc::{self, RecvTimeoutError, Sender};
use std::thread;
use std::time::{Duration, Instant};

const FIRST_LINE_AFTER: Duration = Duration::from_secs(1);
const PAUSE_BETWEEN_LINES: Duration = Duration::from_secs(5);

/// A step that is running. It ends when this is dropped. The default one is silent.
#[derive(Default)]
#[must_use]
pub(crate) struct Progress {
    /// Nothing is sent. The thread that prints ends when this is gone.
    _running: Option<Sender<()>>,
}

impl Progress {
    /// `activity` is a phrase such as `building`. Nothing is printed for a step that ends within a second.
    pub(crate) fn start(activity: &'static str) -> Self {
        if !io::stderr().is_terminal() {
            return Self::default();
        }
        let (running, ended) = mpsc::channel();
        let start = Instant::now();
        thread::spawn(move || {
            let mut pause = FIRST_LINE_AFTER;
            while ended.recv_timeout(pause) == Err(RecvTimeoutError::Timeout) {
                let line = format!("{activity} ({} s)\n", start.elapsed().as_secs());
                io::stderr().write_all(line.as_bytes()).ok();
                pause = PAUSE_BETWEEN_LINES;
            }
        });
        Self { _running: Some(running) }
    }
}
