//! Judges tools that tear down, reset or publish something outside the checkout, by the table in `service_rules`.

use super::risk::{Risk, ask, deny};
use super::service_rules::{RULES, Rule, RuleVerdict};
use crate::analysis::shell::Command;
use crate::base::wildcard::matches_any;
use crate::runtime::hooks::shell_guard::program_without_version;

/// The flags that answer a tool's own question for the user.
const YES_FLAGS: &str = "-y --yes -auto-approve --auto-approve -auto-approve=true --force -f --quiet -q --confirm \
    --confirm=* --skip-preview --non-interactive";
const DRY_RUN_FLAGS: &str = "--dry-run --dry-run=client --dry-run=server --dry-run=true --dryrun --preview-only \
    --what-if --pretend --generate-cli-skeleton";
/// The words after one of these verbs are not matched against the rules: `kubectl logs delete` deletes nothing.
const HARMLESS_VERBS: &str =
    "help run exec logs get describe auth config view show info search install add plan diff pkg test list ls";
/// The word after one of these options is a name, even if it looks like a verb, as `test` does in `-n test`.
const NAMING_OPTIONS: &str = "-n --namespace --context --kube-context --cluster --profile --region -p --project \
    --project-name --filter -F -w --workspace --stack --stage -e --env --app -g --resource-group --subscription -C \
    --prefix --cwd --dir";

pub(super) fn judge(command: &Command) -> Option<Risk> {
    let program = program_without_version(command);
    let rules: Vec<_> = RULES.iter().filter(|rule| matches_any(rule.programs, program)).collect();
    if rules.is_empty() {
        return None;
    }
    let invocation = Invocation::new(program, command.arguments());
    if invocation.is_harmless() {
        return None;
    }
    if invocation.deletes_whole_bucket() {
        return deny("deletes a whole bucket");
    }
    let rule = rules.into_iter().find(|rule| invocation.matches(rule))?;
    let is_unattended = invocation.has_flag(YES_FLAGS) || command.stdin.starts_with('y');
    match rule.verdict {
        RuleVerdict::Deny => deny(rule.effect),
        RuleVerdict::DenyIfUnattended if is_unattended => deny(rule.effect),
        RuleVerdict::DenyIfUnattended | RuleVerdict::Ask => ask(rule.effect),
    }
}

/// A tool's command line, in the parts that the rules look at.
struct Invocation<'a> {
    program: &'a str,
    /// The words before any `--`.
    arguments: Vec<&'a str>,
    /// Those of the arguments that are no flags, up to the first harmless verb.
    operands: Vec<&'a str>,
}

impl<'a> Invocation<'a> {
    fn new(program: &'a str, arguments: &'a [String]) -> Self {
        let arguments: Vec<_> = arguments.iter().map(String::as_str).take_while(|word| *word != "--").collect();
        let mut operands = Vec::new();
        let mut previous = "";
        for &word in &arguments {
            if is_harmless_verb(program, previous, word) {
                break;
            }
            if !word.starts_with('-') {
                operands.push(word);
            }
            previous = word;
        }
        Self { program, arguments, operands }
    }

    /// Whether the command is safe even if it matches a rule, as a dry run is.
    fn is_harmless(&self) -> bool {
        if self.has_flag(DRY_RUN_FLAGS) || self.arguments.last() == Some(&"help") {
            return true;
        }
        match self.program {
            "cargo" => self.has_flag("-n"),
            // Only `ef` and `nuget` reach a database or a registry; `dotnet clean` removes build output.
            "dotnet" => !matches!(self.operands.first(), Some(&"ef" | &"nuget")),
            _ => false,
        }
    }

    fn deletes_whole_bucket(&self) -> bool {
        let removes_recursively = self.operands.contains(&"rm") && self.has_flag("-r -R --recursive");
        let spares_some_files = self.program == "aws" && self.has_flag("--exclude --exclude=*");
        removes_recursively && !spares_some_files && self.operands.iter().any(|operand| is_whole_bucket(operand))
    }

    fn matches(&self, rule: &Rule) -> bool {
        self.has_operands_in_a_row(rule.operands) && rule.flags.is_none_or(|flags| self.has_flag(flags))
    }

    /// Whether some run of the operands matches the `wanted` lists, one list for each operand.
    fn has_operands_in_a_row(&self, wanted: &[&str]) -> bool {
        if wanted.is_empty() {
            return true;
        }
        let mut runs = self.operands.windows(wanted.len());
        runs.any(|run| wanted.iter().zip(run).all(|(choices, operand)| matches_any(choices, operand)))
    }

    /// Whether any argument matches one of the patterns in `flags`.
    fn has_flag(&self, flags: &str) -> bool {
        self.arguments.iter().any(|word| matches_any(flags, word))
    }
}

/// Whether `word`, which follows `previous`, is a harmless verb and not a name that reads like one.
fn is_harmless_verb(program: &str, previous: &str, word: &str) -> bool {
    // `gcloud run` is a service, and not a verb.
    if program == "gcloud" || !matches_any(HARMLESS_VERBS, word) {
        return false;
    }
    let is_name = word != "run" && matches_any(NAMING_OPTIONS, previous);
    !is_name
}

/// Whether `operand` is a bucket's address, with no path inside the bucket.
fn is_whole_bucket(operand: &str) -> bool {
    let Some(path) = operand.strip_prefix("gs://").or(operand.strip_prefix("s3://")) else { return false };
    !path.trim_end_matches('/').contains('/')
}
