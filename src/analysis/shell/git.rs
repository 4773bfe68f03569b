//! Reads a `git` command line: its verb, its settings, and the options of the verbs that the guards look at.

use std::path::PathBuf;

use super::options::{self, Parsed, ValueOptions};
use super::script::{Command, UNKNOWN};
use super::surroundings::Surroundings;
use crate::base::paths::normalise;

/// The verbs of git itself, which no alias can replace.
const BUILT_IN_VERBS: &str = "add am apply archive bisect blame branch bundle cat-file check-ignore checkout cherry checkout-index \
    cherry-pick clean clone commit commit-tree config count-objects describe diff diff-files diff-index diff-tree \
    difftool fast-import fetch filter-branch for-each-ref format-patch fsck gc grep hash-object help hook http-push \
    init interpret-trailers lfs log ls-files ls-remote ls-tree maintenance merge merge-base mergetool mv name-rev \
    notes prune pull push range-diff read-tree rebase reflog remote replace reset restore rev-list rev-parse revert \
    rm send-pack shortlog show show-branch show-ref sparse-checkout stash status submodule switch symbolic-ref tag \
    update-index update-ref var verify-commit version whatchanged worktree write-tree";

// Each table lists the options that take a value: the short ones as letters, and then the long ones.
// A `?` after a letter means that the value is optional and attached, as in `-Skey`.

/// The options that stand between `git` and its verb.
const GLOBAL_OPTIONS: ValueOptions =
    ValueOptions::short_and_long("cC", &["git-dir", "work-tree", "namespace", "config-env", "attr-source"]);
const COMMIT_OPTIONS: ValueOptions = ValueOptions::short_and_long(
    "mFcCtu?S?",
    &[
        "message",
        "file",
        "author",
        "date",
        "reedit-message",
        "reuse-message",
        "fixup",
        "squash",
        "trailer",
        "template",
        "cleanup",
        "pathspec-from-file",
    ],
);
const MERGE_OPTIONS: ValueOptions =
    ValueOptions::short_and_long("mFsXS?", &["message", "file", "strategy", "strategy-option", "into-name", "cleanup"]);
const PULL_OPTIONS: ValueOptions = ValueOptions::short_and_long(
    "sXojr?S?",
    &["strategy", "strategy-option", "server-option", "depth", "upload-pack", "cleanup"],
);
const PUSH_OPTIONS: ValueOptions =
    ValueOptions::short_and_long("o", &["push-option", "repo", "receive-pack", "exec", "recurse-submodules"]);
const REBASE_OPTIONS: ValueOptions =
    ValueOptions::short_and_long("sXxCr?S?", &["onto", "exec", "strategy", "strategy-option", "empty", "whitespace"]);
const AM_OPTIONS: ValueOptions = ValueOptions::short_and_long(
    "CpS?",
    &["directory", "exclude", "include", "patch-format", "whitespace", "resolvemsg", "quoted-cr"],
);
const CHERRY_PICK_OPTIONS: ValueOptions =
    ValueOptions::short_and_long("mXS?", &["mainline", "strategy", "strategy-option", "cleanup"]);
const COMMIT_TREE_OPTIONS: ValueOptions = ValueOptions::short("mFpS?");

/// For each verb that can lose work, the long options that decide whether it does. Git takes any start of a long
/// option that fits no other, and fails on one that fits several.
const DECISIVE_OPTIONS: [(&str, &str); 16] = [
    ("apply", "reverse cached check"),
    ("branch", "delete force move copy"),
    ("checkout", "force ours theirs"),
    ("checkout-index", "force prefix"),
    ("clean", "dry-run interactive force"),
    ("fetch", "force dry-run"),
    ("gc", "prune"),
    ("prune", "dry-run"),
    ("push", "delete dry-run force force-with-lease mirror all branches prune"),
    ("read-tree", "reset dry-run"),
    ("reflog", "dry-run"),
    ("reset", "hard merge"),
    ("restore", "staged worktree"),
    ("rm", "force cached dry-run"),
    ("switch", "force force-create discard-changes"),
    ("worktree", "force"),
];

/// A command that runs git, with the global options already applied.
pub(crate) struct GitCommand {
    pub(crate) verb: String,
    /// The words after the verb, with the `DECISIVE_OPTIONS` spelled out.
    pub(crate) arguments: Vec<String>,
    /// The keys and values that `-c` and the environment set. The keys are in lower case.
    pub(crate) config: Vec<(String, String)>,
    /// The folder that git works in, after any `-C`.
    pub(crate) cwd: PathBuf,
}

impl GitCommand {
    /// Reads `command` as a call of git. Returns `None` if it is another program, or has no verb.
    pub(crate) fn of(command: &Command) -> Option<Self> {
        let (global_options, from_verb) = split_at_verb(command)?;
        let (verb, arguments) = from_verb.split_first()?;
        let mut cwd = command.cwd.clone();
        for folder in global_options.values(&["C"]) {
            cwd = normalise(&cwd, folder);
        }
        Some(Self {
            verb: bare_verb(verb).to_owned(),
            arguments: spell_out_options(bare_verb(verb), arguments),
            config: settings(&global_options, command),
            cwd,
        })
    }

    /// Whether the verb is not built into git. It then names an alias, or an extension such as `git-flow`.
    pub(crate) fn may_be_alias(&self) -> bool {
        !is_built_in_verb(&self.verb)
    }

    /// The options and operands after the verb. A verb with no table of its own is read like `commit`.
    pub(crate) fn options(&self) -> Parsed<'_> {
        let value_options = match self.verb.as_str() {
            "merge" => MERGE_OPTIONS,
            "pull" => PULL_OPTIONS,
            "push" => PUSH_OPTIONS,
            "rebase" => REBASE_OPTIONS,
            "am" => AM_OPTIONS,
            "cherry-pick" | "revert" => CHERRY_PICK_OPTIONS,
            "commit-tree" => COMMIT_TREE_OPTIONS,
            "rm" | "mv" => ValueOptions::NONE,
            _ => COMMIT_OPTIONS,
        };
        options::parse(&self.arguments, value_options)
    }

    /// The verb's definition as an alias, from `-c alias.NAME=...` or else from the user's git config.
    pub(super) fn alias(&self, surroundings: &dyn Surroundings) -> Option<String> {
        let key = format!("alias.{}", self.verb.to_lowercase());
        match last_value(&self.config, &key) {
            Some(definition) => Some(definition.to_owned()),
            None => surroundings.git_setting(&self.cwd, &key),
        }
    }
}

/// The shell command that an alias's definition stands for. After `!` comes shell code; anything else is for git.
pub(crate) fn alias_as_shell_command(definition: &str) -> String {
    match definition.strip_prefix('!') {
        Some(script) => script.to_owned(),
        None => format!("git {definition}"),
    }
}

/// Git's global options and the words from the verb on, if the program is git.
fn split_at_verb(command: &Command) -> Option<(Parsed<'_>, &[String])> {
    let program = command.program();
    let arguments = command.arguments();
    if matches!(program, "git" | "git.exe" | "hub") {
        return Some(options::parse_leading(arguments, GLOBAL_OPTIONS));
    }
    // A program whose name cannot be known is taken for git if a git verb follows, as in `$GIT commit`.
    if program.contains(UNKNOWN) && arguments.first().is_some_and(|verb| verb == "commit" || verb == "push") {
        return Some((Parsed::default(), arguments));
    }
    // As in `git-commit`, where the program's name holds the verb.
    if program.strip_prefix("git-").is_some_and(is_built_in_verb) {
        return Some((Parsed::default(), &command.words));
    }
    None
}

/// Turns `--har` into `--hard`, and likewise for the verb's other `DECISIVE_OPTIONS`.
fn spell_out_options(verb: &str, arguments: &[String]) -> Vec<String> {
    let mut arguments = arguments.to_vec();
    let Some((_, full_names)) = DECISIVE_OPTIONS.iter().find(|(listed, _)| *listed == verb) else { return arguments };
    for word in arguments.iter_mut().take_while(|word| *word != "--") {
        let Some(option) = word.strip_prefix("--") else { continue };
        let (name, value) = option.split_at(option.find('=').unwrap_or(option.len()));
        if let Some(full_name) = full_names.split(' ').find(|full_name| full_name.starts_with(name)) {
            *word = format!("--{full_name}{value}");
        }
    }
    arguments
}

/// Turns `/usr/lib/git-core/git-commit` into `commit`, and leaves a plain verb as it is.
fn bare_verb(word: &str) -> &str {
    word.rsplit('/').next().and_then(|name| name.strip_prefix("git-")).unwrap_or(word)
}

/// The settings that a command gives git: in `-c`, `--config-env`, `GIT_CONFIG_PARAMETERS` and `GIT_CONFIG_KEY_n`.
fn settings(global_options: &Parsed<'_>, command: &Command) -> Vec<(String, String)> {
    let mut settings: Vec<_> = global_options.values(&["c", "config-env"]).map(parse_setting).collect();

    // This variable holds a list of `'key=value'` or `'key'='value'`.
    let parameters = last_value(&command.env, "GIT_CONFIG_PARAMETERS").unwrap_or("").replace("'='", "=");
    settings.extend(parameters.split('\'').filter(|setting| !setting.trim().is_empty()).map(parse_setting));

    for (variable, key) in &command.env {
        let Some(number) = variable.strip_prefix("GIT_CONFIG_KEY_") else { continue };
        let value = last_value(&command.env, &format!("GIT_CONFIG_VALUE_{number}")).unwrap_or("");
        settings.push((key.to_lowercase(), value.to_owned()));
    }
    settings
}

/// Splits `Key=value` into its key, in lower case, and its value.
fn parse_setting(setting: &str) -> (String, String) {
    let (key, value) = setting.split_once('=').unwrap_or((setting, ""));
    (key.to_lowercase(), value.to_owned())
}

/// The value of `name` in a list where a later entry overrides an earlier one.
fn last_value<'a>(entries: &'a [(String, String)], name: &str) -> Option<&'a str> {
    let (_, value) = entries.iter().rfind(|(key, _)| key == name)?;
    Some(value)
}

fn is_built_in_verb(word: &str) -> bool {
    BUILT_IN_VERBS.split_whitespace().any(|verb| verb == word)
}
