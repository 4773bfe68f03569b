//! A slow step says so on a terminal.

use std::io::{BufRead, BufReader};
use std::process::Stdio;

use crate::support::{FND_GEN, Repo};

#[test]
fn a_build_that_must_wait_says_so_and_then_finishes() {
    let repo = Repo::plugin(&[]);
    let other_run = std::fs::File::open(&repo.root).unwrap();
    other_run.lock().unwrap();
    let mut terminal = repo.program("script");
    // The limit ends a silent wait, so that the test fails and does not hang.
    terminal.args(["--quiet", "--command", "timeout 60 \"$PROGRAM\" build", "/dev/null"]).env("PROGRAM", FND_GEN);
    let mut terminal = terminal.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    let mut lines = BufReader::new(terminal.stdout.take().unwrap()).lines().map(Result::unwrap);
    assert!(lines.any(|line| line.starts_with("waiting for another run of fnd-gen (")));
    other_run.unlock().unwrap();
    assert!(lines.any(|line| line.starts_with("generated: 1 plugin")));
    terminal.wait().unwrap();
}
