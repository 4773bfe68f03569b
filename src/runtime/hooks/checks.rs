//! Whether a shell call that has just run was a check of the code, and how it ended.

use crate::analysis::shell::Command;
use crate::base::wildcard::is_in;
use crate::protocol::codec::output_text;
use crate::protocol::event::{Action, Phase, ToolCall};
use crate::runtime::call::Call;

const CHECKERS: &str = "jest vitest mocha ava pytest py.test unittest tox nox tsc vue-tsc svelte-check eslint stylelint oxlint mypy pyright flake8 \
    pylint rspec rubocop phpunit pest phpstan golangci-lint shellcheck ctest theme-check test test.* test:* check lint lint:* build typecheck";
const RUNNERS: &str = "npm pnpm yarn bun deno cargo go make just task gradle gradlew mvn mvnw dotnet swift mix rake rails composer ruff biome \
    manage.py artisan playwright cypress next vite turbo nx shopify flutter dart zig bazel cmake";
const VERBS: &str = "t test test:* test-* :*test* testDebug* tests check check:* lint lint:* build build:* typecheck type-check tsc verify validate clippy nextest vet e2e ci-* analyze";
const FAILURES: [&str; 12] = [
    "FAIL",
    "npm ERR!",
    "npm error",
    "error[",
    "error TS",
    "error:",
    "Error:",
    "Traceback (most",
    "panicked at",
    "not ok ",
    "make: ***",
    "command not found",
];

pub(super) struct Ran {
    pub(super) is_check: bool,
    pub(super) has_failed: bool,
    /// The verdict rests on the output alone.
    pub(super) is_inferred: bool,
    pub(super) output: String,
}

/// `None` for any other event, and for a command that goes on in the background.
pub(super) fn ran(call: &Call<'_>) -> Option<Ran> {
    let Some(ToolCall { action: Action::Shell { command }, input, output, .. }) = &call.event.tool else { return None };
    let script =
        (call.event.phase != Phase::BeforeTool && input["run_in_background"] != true).then(|| call.script())??.ok()?;
    let is_check = script.commands.iter().any(|command| is_check(command, &call.settings().checks));
    // After `npm test | tail`, the status is that of `tail`.
    let is_inferred = call.event.phase != Phase::ToolFailure
        && (!call.host.facts().hooks.reports_exit_status || is_check && command.trim().contains(['|', ';', '\n']));
    let output = output_text(output);
    Some(Ran {
        is_check,
        has_failed: call.event.phase == Phase::ToolFailure || is_inferred && is_check && shows_failure(&output),
        is_inferred,
        output,
    })
}

fn is_check(command: &Command, own: &[String]) -> bool {
    let (program, mut operands) =
        (command.program(), command.arguments().iter().filter(|word| !word.starts_with('-')).take(3).peekable());
    // Without a path, `test` is the shell's own.
    let is_checker = is_in(CHECKERS, program) && (program != "test" || command.words[0].contains('/'));
    let runs_one = is_in(RUNNERS, program)
        && operands.peek().is_none_or(|verb| !is_in("install i add remove uninstall", verb))
        && operands.any(|word| is_in(VERBS, word));
    let words: Vec<_> = command.arguments().iter().map(String::as_str).collect();
    let has = |list: &str| words.iter().any(|word| is_in(list, word));
    let runs_one = runs_one
        || match program {
            "python" | "python3" | "php" => has("*manage.py artisan") && has("test check"),
            "mvn" | "mvnw" => has("package install") && !has("-DskipTests*"),
            "make" => words.iter().all(|word| word.starts_with('-') || *word == "all" || word.parse::<u32>().is_ok()),
            "sh" | "bash" => words
                .first()
                .and_then(|script| script.rsplit('/').next())
                .is_some_and(|name| is_in("test*.sh check.sh lint.sh", name)),
            "docker" | "docker-compose" | "podman" => has("run exec") && has(CHECKERS),
            _ => false,
        };
    let is_own =
        own.iter().any(|start| format!("{} ", command.words.join(" ")).starts_with(&format!("{} ", start.trim())));
    (is_checker || runs_one || is_own || program == "node" && command.arguments().iter().any(|word| word == "--test"))
        && !command.arguments().iter().any(|word| ["--help", "--version"].contains(&word.as_str()))
}

fn shows_failure(output: &str) -> bool {
    // A test that passed may well be named after an error.
    let has_passed = |line: &str| {
        line.ends_with(" ok")
            || line.starts_with("ok ")
            || ["✓", "✔", "PASSED", "XFAIL"].iter().any(|sign| line.contains(sign))
    };
    let is_count = |word: &str| word.trim_matches(['(', ',', '.']).parse::<u32>().is_ok_and(|count| count > 0);
    let is_bad = |word: &str| {
        ["fail", "failed", "failing", "failure", "failures", "error", "errors"]
            .contains(&word.trim_end_matches([',', '.', ':', ';', ')']).to_lowercase().as_str())
    };
    output.lines().map(str::trim).filter(|line| !has_passed(line)).any(|line| {
        let words: Vec<_> = line.split_whitespace().collect();
        // The count comes first in `2 failed`, and last in `Failed: 2` and `# fail 2`.
        let counts_one = |pair: &[&str]| match pair[0].ends_with(':') || pair[0] == "fail" {
            true => is_bad(pair[0]) && is_count(pair[1]),
            false => is_count(pair[0]) && !pair[0].ends_with(',') && is_bad(pair[1]),
        };
        words.windows(2).any(counts_one) || FAILURES.iter().any(|sign| line.contains(sign))
    })
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_summary_says_how_a_run_ended() {
        for failed in [
            "# fail 1",
            "Failed: 1, Passed: 3",
            "=== 2 failed, 1 passed ===",
            "Found 3 errors.",
            "error: no such module",
        ] {
            assert!(super::shows_failure(failed), "{failed}");
        }
        for passed in [
            "# fail 0",
            "Passed: 3, Failed: 0",
            "test error::a ... ok",
            "✓ throws TypeError: bad",
            "a.py::b XFAIL",
            "3 passed; 0 failed",
        ] {
            assert!(!super::shows_failure(passed), "{passed}");
        }
    }
}
