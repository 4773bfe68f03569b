//! A test run's long output reaches the model shortened, with its failures and its exit status.

use super::sealed;
use super::user::shell;
use crate::hooks::shell_slim::Case;
use crate::rig::{ALL_DRIVERS, facts_of};
use crate::support::Repo;
use crate::user::{User, in_home};

/// Stands in for a test runner, and prints what a real one has printed. On a busy machine, Qwen can lose the output
/// of a command that exits at once.
const RUNNER: &str = "#!/bin/sh\ncat \"$1\"\nsleep 1\nexit \"$2\"\n";

#[test]
#[ignore = "real hosts"]
fn on_each_host_that_can_replace_a_result() {
    // The first is past the size at which Claude Code hands a hook only the output's start.
    let passing = Case::named("vitest-verbose-passing.txt");
    let failing = Case::named("cargo-test-failing.txt");
    sealed(|| {
        for driver in ALL_DRIVERS {
            let host = driver.program();
            let facts = facts_of(driver).unwrap()["hooks"].take();
            if facts["replaces_any_result"] != true {
                continue;
            }
            let user = User::with_install(Repo::plugin(&[]).config("[plugins.demo.hooks]\nshell-slim = {}"), host);
            user.repo.write(&in_home("project/test"), RUNNER);
            user.repo.chmod(&in_home("project/test"), 0o755);
            let mut steps = Vec::new();
            for case in [&passing, &failing] {
                user.repo.write(&in_home(&format!("project/{}", case.file)), case.output());
                steps.push(shell(&format!("./test {} {}", case.file, case.status)));
            }
            let session = user.session(driver, "go", steps);
            let text = session.main_text();

            assert!(text.contains("Left out: 213 passed tests") && text.contains("213 passed |"), "{host}: {text}");
            assert_eq!(text.contains("Left out: 202 passed tests"), facts["replaces_failed_result"] == true, "{host}");
            let spellings_of_status = ["Exit status: 101", "Exit Code: 101", "Exit code 101", "exited with code 101"];
            assert!(spellings_of_status.iter().any(|status| text.contains(status)), "{host}");
            if facts["replaces_failed_result"] == true {
                // Cline hands the model JSON, in which quotes are escaped.
                let mut pieces = failing.keep.iter().filter(|piece| !piece.contains('"'));
                assert_eq!(pieces.find(|piece| !text.contains(piece.as_str())), None, "{host}");
            }
        }
    });
}
