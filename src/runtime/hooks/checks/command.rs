//! Recognises a command that runs tests, a build or a linter.
//!
//! Each list here holds wildcard patterns, with white space between them.

use crate::analysis::shell::Command;
use crate::base::wildcard::matches_any;

/// The programs that are a check in themselves.
const CHECKERS: &str = "jest vitest mocha ava pytest py.test unittest tox nox tsc vue-tsc svelte-check eslint \
    stylelint oxlint mypy pyright flake8 pylint rspec rubocop phpunit pest phpstan golangci-lint shellcheck ctest \
    theme-check test test.* test:* check lint lint:* build typecheck";
/// The programs that run a check when they are given one of the `CHECK_VERBS`.
const RUNNERS: &str = "npm pnpm yarn bun deno cargo go make just task gradle gradlew mvn mvnw dotnet swift mix rake \
    rails composer ruff biome manage.py artisan playwright cypress next vite turbo nx shopify flutter dart zig bazel \
    cmake";
const CHECK_VERBS: &str = "t test test:* test-* :*test* testDebug* tests check check:* lint lint:* build build:* \
    typecheck type-check tsc verify validate clippy nextest vet e2e ci-* analyze";
/// These verbs are followed by a package's name, so `npm install test` is no check.
const PACKAGE_VERBS: &str = "install i add remove uninstall";
const CHECK_SCRIPTS: &str = "test*.sh check.sh lint.sh";
/// A runner's verb is looked for among this many of its operands, as in `yarn workspace web test`.
const MAX_VERB_POSITION: usize = 3;

/// Whether `command` checks the code. Each of the `project_checks` is a command's first words, such as `make ci`.
pub(in crate::runtime::hooks) fn is_check(command: &Command, project_checks: &[String]) -> bool {
    let looks_like_check = is_checker(command)
        || is_runner_with_check_verb(command)
        || is_other_known_check(command)
        || project_checks.iter().any(|first_words| starts_with_words(command, first_words));
    looks_like_check && !command.has_argument_like("--help --version")
}

fn is_checker(command: &Command) -> bool {
    // Without a path, `test` is the shell's own.
    let is_shell_builtin = command.program() == "test" && !command.words[0].contains('/');
    matches_any(CHECKERS, command.program()) && !is_shell_builtin
}

fn is_runner_with_check_verb(command: &Command) -> bool {
    if !matches_any(RUNNERS, command.program()) {
        return false;
    }
    let operands = command.arguments().iter().filter(|word| !word.starts_with('-'));
    let manages_packages = operands.clone().next().is_some_and(|verb| matches_any(PACKAGE_VERBS, verb));
    !manages_packages && operands.take(MAX_VERB_POSITION).any(|word| matches_any(CHECK_VERBS, word))
}

/// Recognises the programs that have their own way to start a check.
fn is_other_known_check(command: &Command) -> bool {
    match command.program() {
        "python" | "python3" | "php" => {
            command.has_argument_like("*manage.py artisan") && command.has_argument_like("test check")
        }
        "mvn" | "mvnw" => command.has_argument_like("package install") && !command.has_argument_like("-DskipTests*"),
        "make" => command.arguments().iter().all(|word| keeps_default_target(word)),
        "sh" | "bash" => command.arguments().first().is_some_and(|path| is_check_script(path)),
        "docker" | "docker-compose" | "podman" => {
            command.has_argument_like("run exec") && command.has_argument_like(CHECKERS)
        }
        "node" => command.has_argument_like("--test"),
        _ => false,
    }
}

/// Whether `make` still builds everything with this argument: a flag, a number of jobs or `all`.
fn keeps_default_target(word: &str) -> bool {
    word.starts_with('-') || word == "all" || word.parse::<u32>().is_ok()
}

fn is_check_script(path: &str) -> bool {
    let name = path.rsplit('/').next().unwrap_or(path);
    matches_any(CHECK_SCRIPTS, name)
}

fn starts_with_words(command: &Command, first_words: &str) -> bool {
    // The space at the end of both keeps `npm t` from matching `npm test`.
    let text = format!("{} ", command.words.join(" "));
    text.starts_with(&format!("{} ", first_words.trim()))
}
