//! What a shell command that has just run means for the journal and the ledger.

use anyhow::Result;

use super::kept::kept_line;
use crate::analysis::shell::git::GitCommand;
use crate::analysis::shell::{Command, Script};
use crate::base::time;
use crate::project::git::Git;
use crate::runtime::call::Call;
use crate::runtime::hooks::checks::{self, ShellOutcome, is_check, telling_lines};
use crate::runtime::hooks::transcript;
use crate::state::journal::{Entry, Milestone};
use crate::state::ledger::{Kind, Ledger};
use crate::state::repository::Repository;

/// A commit's own hooks may have run for this long before the command ended.
const MAX_COMMIT_AGE: u64 = 10 * time::MINUTE;
/// The words by which a command that has no `deploy` in it still deploys.
const OTHER_DEPLOYS: [&[&str]; 5] = [
    &["vercel", "--prod"],
    &["kubectl", "apply"],
    &["helm", "upgrade"],
    &["terraform", "apply"],
    &["shopify", "publish"],
];
/// The programs that take `deploy` as a verb or as a script's name.
const DEPLOYERS: [&str; 20] = [
    "npm",
    "pnpm",
    "yarn",
    "bun",
    "make",
    "just",
    "task",
    "fly",
    "flyctl",
    "vercel",
    "netlify",
    "wrangler",
    "firebase",
    "gcloud",
    "serverless",
    "sls",
    "cdk",
    "sam",
    "kamal",
    "cap",
];

pub(super) fn entries(call: &Call<'_>) -> Vec<Entry> {
    let (Some(outcome), Some(Ok(script))) = (checks::shell_outcome(call), call.script()) else { return Vec::new() };
    let mut entries = vec![Entry::Shell { bytes: outcome.output.len() as u64 }];
    if outcome.is_check {
        let failure = outcome.has_failed.then(|| kept_line(&telling_lines(&outcome.output).join(" | ")));
        entries.push(Entry::Check { command: checks_in(call, script), failure });
    }
    let git_verbs: Vec<_> = script.commands.iter().filter_map(GitCommand::of).map(|git| git.verb).collect();
    if git_verbs.iter().any(|verb| verb == "commit") {
        entries.extend(new_commit(call).map(|detail| Entry::Milestone { what: Milestone::Commit, detail }));
    }
    for command in script.commands.iter().filter(|command| !command.has_argument_like("--dry-run --help")) {
        if let Some(what) = outward_step(command)
            && has_succeeded(call, &outcome)
        {
            entries.push(Entry::Milestone { what, detail: kept_line(&command.words.join(" ")) });
            break;
        }
    }
    entries
}

/// The checks alone, so that `npm test | tail` and `npm test` count as the same one.
fn checks_in(call: &Call<'_>, script: &Script) -> String {
    let mut checks = Vec::new();
    for (index, command) in script.commands.iter().enumerate() {
        let mut wrappers = script.with_wrappers(index).skip(1);
        if is_check(command, &call.settings().checks) && !wrappers.any(|outer| is_check(outer, &call.settings().checks))
        {
            checks.push(command.words.join(" "));
        }
    }
    kept_line(&checks.join(" && "))
}

/// The id and subject of the commit that the command has made. Git is asked, since not every host tells an exit status.
fn new_commit(call: &Call<'_>) -> Option<String> {
    let last =
        Git::at(call.project, Git::HOOK_TIME)?.run(&["log", "-1", "--no-show-signature", "--format=%ct %h %s"]).ok()?;
    let (made_at, detail) = last.split_once(' ')?;
    let made_at: u64 = made_at.parse().ok()?;
    let detail = kept_line(detail);
    let session = call.summary().ok()?;
    let is_fresh = made_at >= session.started && time::now().saturating_sub(made_at) < MAX_COMMIT_AGE;
    (is_fresh && !session.milestones_of(Milestone::Commit).contains(&&*detail)).then_some(detail)
}

fn outward_step(command: &Command) -> Option<Milestone> {
    let program = command.program();
    let has_word = |wanted: &str| program == wanted || command.arguments().iter().any(|word| word == wanted);
    let names_deploy = |word: &str| word.split([':', '.']).next() == Some("deploy");
    let is_deploy = names_deploy(program)
        || (DEPLOYERS.contains(&program) && command.arguments().iter().any(|word| names_deploy(word)))
        || OTHER_DEPLOYS.iter().any(|words| words[0] == program && words.iter().all(|word| has_word(word)));
    if GitCommand::of(command).is_some_and(|git| git.verb == "push") {
        Some(Milestone::Push)
    } else {
        is_deploy.then_some(Milestone::Deploy)
    }
}

fn has_succeeded(call: &Call<'_>, outcome: &ShellOutcome) -> bool {
    let status = call.event.tool.as_ref().and_then(|tool| transcript::exit_status(call, tool));
    let shows_error = outcome.output.lines().any(|line| line.starts_with("error:") || line.starts_with("fatal:"));
    !outcome.has_failed && !shows_error && status.is_none_or(|status| status == 0)
}

/// A failing check opens an error, and the same check closes it when it passes.
pub(super) fn update_ledger(repository: &Repository, command: &str, failure: Option<&str>) -> Result<()> {
    let ledger = Ledger::of(repository);
    if let Some(lines) = failure {
        ledger.open(Kind::Error, command, &format!("`{command}` fails: {lines}"))?;
        return Ok(());
    }
    // Of `a && b`, each part has passed.
    let passed: Vec<_> = command.split(" && ").collect();
    ledger.close(|item| item.kind == Kind::Error && item.key.split(" && ").all(|check| passed.contains(&check)))?;
    Ok(())
}
