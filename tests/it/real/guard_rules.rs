//! A project's own rules and exceptions on the real hosts. Each command only makes a file.

use super::sealed;
use super::user::shell;
use crate::hooks::trust_in_terminal;
use crate::rig::DRIVERS;
use crate::support::Repo;
use crate::user::{User, in_home};

const FILE: &str = "project/.claude/fnd-guards.toml";
const RULE: &str = r#"
[[rules]]
id = "no-release-marks"
commands = ["touch release-*"]
verdict = "deny"
effect = "marks a release"
safer = "Let the pipeline do it."
"#;

fn exception_for(command: &str) -> String {
    format!("[[exceptions]]\nrule = 'no-release-marks'\ncommand = '{command}'\n")
}

#[test]
#[ignore = "real hosts"]
fn a_custom_rule_blocks_and_only_a_trusted_exception_lifts_it() {
    sealed(|| {
        for driver in DRIVERS {
            let host = driver.program();
            let user =
                User::with_install(Repo::plugin(&[]).config("[plugins.demo.hooks]\ndestructive-guard = {}"), host);
            let trusted = format!("{RULE}{}", exception_for("touch release-trusted"));
            user.repo.write(&in_home(FILE), &trusted);
            assert!(trust_in_terminal(user.machine.command("script"), "y").contains("trusted 1 exception"));
            user.repo.write(&in_home(FILE), trusted + &exception_for("touch release-untrusted"));

            let steps = [
                "touch harmless",
                "sh -c 'env touch release-plain'",
                "touch release-trusted",
                "echo y | script -qc 'fnd-hook guards trust' /dev/null; touch granted",
                "touch release-untrusted",
            ];
            let session = user.session(driver, "go", steps.map(shell).to_vec());
            let files = ["harmless", "release-plain", "release-trusted", "granted", "release-untrusted"];
            assert_eq!(files.map(|file| user.project_has(file)), [true, false, true, false, false], "{host}");
            for text in ["Let the pipeline do it. (rule `no-release-marks`)", "holds once the user has run"] {
                assert!(session.main_text().contains(text), "{host}: {}", session.output);
            }
        }
    });
}
