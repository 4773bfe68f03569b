//! `shell-slim`, on what real tools have printed. `scripts/shell-samples/run` records those outputs.

use serde::Deserialize;
use serde_json::{Value, json};

use super::answer;
use super::economy::handle;
use crate::support::{Repo, checkout};

#[derive(Deserialize)]
struct Cases {
    cases: Vec<Case>,
}

/// One recorded run.
#[derive(Deserialize)]
pub(crate) struct Case {
    pub(crate) file: String,
    command: String,
    pub(crate) status: i64,
    /// The name, the message, the values and the frames of each failure, and the summary.
    pub(crate) keep: Vec<String>,
}

impl Case {
    pub(crate) fn named(file: &str) -> Self {
        recorded_runs().into_iter().find(|case| case.file == file).unwrap()
    }

    pub(crate) fn output(&self) -> String {
        read_fixture(&self.file)
    }
}

fn read_fixture(file: &str) -> String {
    std::fs::read_to_string(checkout().join("tests/fixtures/shell-output").join(file)).unwrap()
}

fn recorded_runs() -> Vec<Case> {
    toml_edit::de::from_str::<Cases>(&read_fixture("cases.toml")).unwrap().cases
}

fn project() -> Repo {
    Repo::plugin(&[]).config("[plugins.demo.hooks]\nshell-slim = {}").built()
}

/// What takes the output's place on OpenCode, which lets a hook replace any, or `None` if the output stays.
fn replacement(repo: &Repo, command: &str, output: &str, status: i64) -> Option<String> {
    let event = json!({
        "input": {"tool": "bash", "sessionID": "s", "args": {"command": command}},
        "output": {"output": output, "metadata": {"exit": status}},
        "directory": "/home/dev/shop",
    });
    let mut launcher = repo.program("/bin/sh");
    launcher.arg(repo.path("generated/opencode/demo/libexec/fnd-hook")).args(["run", "opencode", "after-tool"]);
    let reply = answer(launcher.env("FND_HOOK_BIN", crate::support::FND_HOOK), event.to_string()).json;
    assert!(reply["note"].is_null() && reply["args"].is_null(), "{reply}");
    reply["content"][0]["text"].as_str().map(str::to_owned)
}

fn passed_tests(count: usize) -> String {
    (0..count).map(|number| format!("test cart::adds_item_{number} ... ok\n")).collect()
}

#[test]
fn every_failure_the_summary_and_the_status_survive_and_the_original_is_saved() {
    let repo = project();
    let mut bytes_before = 0;
    let mut bytes_after = 0;
    for case in recorded_runs() {
        let output = case.output();
        let Some(shown) = replacement(&repo, &case.command, &output, case.status) else {
            assert!(output.len() < 6000, "{} is not shortened", case.file);
            continue;
        };
        for piece in &case.keep {
            assert!(shown.contains(piece), "{} has lost `{piece}`:\n{shown}", case.file);
        }
        assert!(shown.contains(&format!("\nExit status: {}\n", case.status)), "{shown}");
        assert!(repo.read(handle(&shown)) == output);
        bytes_before += output.len();
        bytes_after += shown.len();
    }
    // The benchmark counts tokens. Bytes need no tokenizer, and notice the same regression.
    assert!(bytes_after * 100 <= bytes_before * 30, "{bytes_before} → {bytes_after}");
}

#[test]
fn every_place_of_a_compilers_error_survives() {
    let case = Case::named("tsc-pretty-failing.txt");
    let shown = replacement(&project(), &case.command, &case.output(), case.status).unwrap();
    for line in read_fixture("tsc-failing.txt").lines().filter(|line| !line.starts_with(' ')) {
        let (file, rest) = line.split_once('(').unwrap();
        let position = rest.split_once(')').unwrap().0.replace(',', ":");
        let mut places = shown.split_whitespace().filter_map(|word| word.strip_prefix(&format!("{file}:")));
        let is_with_its_like = places.any(|positions| positions.split(',').any(|listed| listed == position));
        let below_file = shown.split_once(&format!("\n{file}\n")).map_or("", |(_, below)| below);
        let is_below_file =
            below_file.lines().take_while(|line| line.starts_with(' ')).any(|line| line.trim().starts_with(&position));
        assert!(is_with_its_like || is_below_file, "{file}:{position} is lost:\n{shown}");
    }
}

#[test]
fn what_the_agent_asked_to_see_is_never_shortened() {
    let repo = project();
    let output = passed_tests(400);
    for command in ["cargo test", "cd api && npm test 2>&1 | tail -n 500", "rtk pnpm build", "uv run pytest | tee log"]
    {
        assert!(replacement(&repo, command, &output, 0).is_some(), "{command}");
    }
    for command in [
        "cat results.txt",
        "git diff",
        "rg ok",
        "cargo test | grep ok",
        "cargo test; cat results.txt",
        "cargo test > log; tail -n 500 log",
        "npm test && git show",
        "cargo test -- --list",
        "ruff check --diff",
        "find . -name '*.rs'",
        "./unknown-tool",
    ] {
        assert_eq!(replacement(&repo, command, &output, 0), None, "{command}");
    }
}

#[test]
fn a_failures_own_text_stays_even_where_it_looks_like_noise() {
    let values = "  left: 1\n   Compiling shop v1.0.0\ntest a ... ok\n ✓ done\na.c:1:2: warning: x\n 1 | one\n 2 | two\n=======\n right: 2\n";
    let failure =
        format!("failures:\n\n---- prints stdout ----\n{values}\ntest result: FAILED. 400 passed; 1 failed\n");
    let shown = replacement(&project(), "cargo test", &(passed_tests(400) + &failure), 101).unwrap();
    assert!(shown.contains(values), "{shown}");
}

#[test]
fn a_rare_log_line_stays_and_so_do_all_when_the_command_asks_for_them() {
    let repo = project();
    let logs: String = (0..20).map(|number| format!("[INFO] sent message {number}\n")).collect();
    let output = format!("{logs}[DEBUG] total is 12\n[DEBUG] total is 13\nsomething unknown\n{}", passed_tests(400));
    let shown = replacement(&repo, "cargo test", &output, 0).unwrap();
    assert!(shown.contains("message 0 [×20]\n[DEBUG] total is 12\n[DEBUG] total is 13\nsomething unknown"), "{shown}");
    assert!(replacement(&repo, "cargo test -- --nocapture", &output, 0).unwrap().contains(&logs));
}

#[test]
fn a_run_that_hangs_shows_where() {
    let passed: String = (0..200).map(|at| format!("=== RUN   TestTax{at}\n--- PASS: TestTax{at} (0.00s)\n")).collect();
    let shown = replacement(&project(), "go test -v", &format!("{passed}=== RUN   TestSlow\n"), 124).unwrap();
    assert!(shown.contains("200 passed tests.]\n=== RUN   TestSlow\n"), "{shown}");
}

#[test]
fn a_listing_keeps_every_name_outside_the_dependencies() {
    let repo = project();
    let names: Vec<_> = (0..200).map(|number| format!("widget_{number}.ts")).collect();
    let in_folder = |folder: &str| String::from_iter(names.iter().map(|name| format!("{folder}/{name}\n")));
    let paths = in_folder("./src/components") + "./my notes/a b.md\n" + &in_folder("./node_modules/kit");
    let rows = String::from_iter(names.iter().map(|name| format!("-rw-r--r-- 1 dev dev 120 Jan  5 10:00 {name}\n")));
    let tree = String::from_iter(names.iter().map(|name| format!("│   │   ├── {name}\n")));
    for (command, output) in [("find . -type f", &paths), ("ls -l src", &rows), ("tree", &tree)] {
        let shown = replacement(&repo, command, output, 0).unwrap();
        assert!(names.iter().all(|name| shown.matches(name.as_str()).count() == 1), "{shown}");
    }
    let shown = replacement(&repo, "find . node_modules -type f", &paths, 0).unwrap();
    assert!(shown.contains("./my notes/a b.md") && shown.matches("widget_7.ts").count() == 2, "{shown}");
}

#[test]
fn claude_gets_its_own_shape_and_all_of_an_output_that_it_has_cut() {
    let repo = project();
    let whole = passed_tests(2000) + "test result: ok. 2000 passed\n";
    repo.write("saved.txt", &whole);
    let response = json!({"stdout": whole[..30_000], "stderr": "", "interrupted": false, "persistedOutputPath": repo.path("saved.txt")});
    let changes = json!({"tool_input": {"command": "cargo test"}, "tool_response": response});
    let reply = repo.on_claude("PostToolUse.bash", changes, &[]);
    let streams = &reply["hookSpecificOutput"]["updatedToolOutput"];
    assert!(streams["stdout"].as_str().unwrap().contains("test result: ok. 2000 passed"), "{reply}");
    assert_eq!((&streams["interrupted"], &streams["persistedOutputPath"]), (&json!(false), &Value::Null));
    assert!(repo.losses("hooks").iter().any(|loss| loss.contains("claude")));
}

#[test]
fn codex_keeps_an_output_whose_status_would_be_lost_or_that_a_script_waits_for() {
    let repo = project();
    repo.write("rollout.jsonl", r#"{"payload": {"item": {"id": "call_2", "exit_code": 3}}}"#);
    for (id, is_replaced) in [("call_2", true), ("call_9", false), ("exec-1", false)] {
        let changes = json!({
            "tool_use_id": id,
            "transcript_path": repo.path("rollout.jsonl"),
            "tool_input": {"command": "cargo test"},
            "tool_response": passed_tests(400),
        });
        let reply =
            answer(&mut repo.handler("codex", "PostToolUse", 0), repo.payload("codex/post-tool-use.bash", changes));
        assert_eq!(
            reply.json["reason"].as_str().is_some_and(|text| text.contains("Exit status: 3")),
            is_replaced,
            "{id}"
        );
        assert_eq!(reply.json.is_null(), !is_replaced);
    }
}

#[test]
fn a_stack_of_a_go_panic_stays_in_its_order() {
    let frames: String =
        (0..8).map(|at| format!("shop.step{at}()\n\t/home/dev/shop/step.go:{at} +0x1{at}\n")).collect();
    let panic = format!("panic: boom\n\ngoroutine 7 [running]:\n{frames}");
    let shown = replacement(&project(), "go test -v", &format!("{}{panic}FAIL\n", passed_tests(400)), 1).unwrap();
    assert!(shown.contains(&panic), "{shown}");
}

#[test]
fn warnings_keep_their_messages_and_places() {
    let repo = project();
    let warning =
        |at| format!("tests/test_{at}.py::test_a\n  shop/m{at}.py:7: FutureWarning: soon\n  gone\n    warn()\n\n");
    let warnings: String = (0..80).map(warning).collect();
    let output = format!("=== warnings summary ===\n{warnings}-- Docs: x\n=== 80 passed in 1s ===\n");
    let shown = replacement(&repo, "pytest", &output, 0).unwrap();
    assert!(shown.contains("FutureWarning: soon\n  gone\n  at shop/m0.py:7 shop/m1.py:7 "), "{shown}");

    let chain = "npm warn node_modules/kit\nnpm warn   dev kit@\"1\" from the root project\n".repeat(80);
    let conflict = "npm warn Found: lint@9.0.0\nnpm warn peer lint@\"^8\" from kit@1.0.0\n";
    let output = format!("npm warn ERESOLVE overriding peer dependency\n{conflict}{chain}added 3 packages\n");
    let shown = replacement(&repo, "npm install", &output, 0).unwrap();
    assert!(shown.contains(&format!("{conflict}added 3 packages")), "{shown}");
}
