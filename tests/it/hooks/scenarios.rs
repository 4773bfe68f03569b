//! `fnd-gen test`.

use snapbox::str;

use super::GUARDS;
use crate::support::{Repo, checkout};

#[test]
fn our_own_scenarios_pass_in_every_dialect() {
    let output = Repo::empty().command("test --json -C").arg(checkout()).output().unwrap();
    let report: serde_json::Value = serde_json::from_slice(&output.stdout).unwrap();
    let results = report["rows"].as_array().unwrap();
    assert!(results.len() > 50 && results.iter().all(|run| run["state"] == "pass"), "{report:#}");
}

#[test]
fn a_wrong_expectation_fails_and_says_why() {
    let scenarios = r#"
[[scenario]]
name = "wrong"
event.shell = "git status"
expect = { verdict = "deny", contains = ["why"], files.made = true }

[[scenario]]
name = "a read"
event.read = "a.txt"
expect.verdict = "pass"
"#;
    let repo = Repo::plugin(&[("a.scenario.toml", scenarios)]).config(GUARDS);
    repo.run("test --target codex").code(1).stdout_eq(str![[r#"
FAIL codex    demo: wrong (a.scenario.toml)
       expected deny, got pass
       the reply lacks "why"
       made should exist
       the reply: ""
SKIP codex    demo: a read (a.scenario.toml)
       the host does not report this to hooks
2 scenarios: 0 runs passed, 1 failed, 1 skipped

"#]]);
    repo.run("test read").success();
    repo.run("test nothing-like-it").code(1);
}

#[test]
fn a_mistake_in_a_scenario_names_its_line() {
    for mistake in ["event.shel = 'x'", "event.on = 'after-tool'", "event.shell = 'x'\nfiles.'../up' = ''"] {
        let repo = Repo::plugin(&[(
            "a.scenario.toml",
            &format!("[[scenario]]\nname = 'first'\n{mistake}\nexpect.verdict = 'pass'"),
        )]);
        let found = &repo.report("test")["diagnostics"][0];
        assert!(found["code"] == "scenario" && found["line"].is_number(), "{mistake}");
    }
}
