//! Finds the command that a program runs, where that program's options are not known.
//!
//! No list holds every wrapper. So the arguments are searched for the name of a program that matters to the guards.
//! A list in one string holds names, set apart by spaces.

use crate::analysis::shell::script::Command;
use crate::analysis::shell::surroundings::Surroundings;
use crate::base::wildcard::matches_any;

/// The programs that the guards judge or follow, and whose names are no ordinary words. The programs of the guards'
/// rule tables count too.
const DISTINCTIVE_PROGRAMS: &str = "git sh bash zsh sudo xargs npx bunx uvx bundle psql mysql mariadb sqlite3 duckdb \
    mongo mongosh redis-cli valkey-cli rimraf rsync shred wipefs mkfs* chmod chown curl wget node python python3 php";
/// The programs that matter too, but whose names are also verbs of other tools, as in `helm repo rm`.
const COMMON_PROGRAMS: &str = "rm mv cp dd find truncate tee sed cat head tail less base64 env timeout";
/// The programs that are known never to run their arguments.
const TAKE_WORDS_AS_DATA: &str = "echo printf grep egrep fgrep rg ag man tldr help type which whereis whatis apropos \
    logger say notify-send test [ print ls rm rmdir mkdir touch ln stat file du wc diff sed awk jq yq tar zip chmod \
    chown rsync scp less bat gh make just cargo go pytest pip pip3 apt apt-get apk dnf yum brew asdf systemctl \
    service journalctl pgrep pkill killall fnd-hook";
/// The next word after one of these is likely to be a program.
const WORDS_BEFORE_A_PROGRAM: &str = "-- run exec proxy";
/// After one of these verbs, a program's name stands for a package or a topic.
const VERBS_ABOUT_PROGRAMS: &str = "install uninstall add remove upgrade update search info show list help use";
/// The images and services that are named after the program which they hold.
const SERVICES_NAMED_LIKE_PROGRAMS: &str = "node python php mysql mariadb mongo";
/// A wrapper's own options take at most this many words.
const MAX_OWN_WORDS: usize = 24;

/// The command that a program which is not known may run, as in `rtk git status` or `op run -- terraform plan`.
pub(super) fn guess_wrapped_words<'a>(command: &'a Command, machine: &dyn Surroundings) -> Option<&'a [String]> {
    if matches_any(TAKE_WORDS_AS_DATA, command.program()) {
        return None;
    }
    let arguments = command.arguments();
    if let Some(dashes) = arguments.iter().position(|word| word == "--")
        && let Some(first) = arguments.get(dashes + 1)
        && (is_known(first, machine) || matches_any(TAKE_WORDS_AS_DATA, first))
    {
        return Some(&arguments[dashes + 1..]);
    }
    // The words of a tool that has rules are its own verbs, until it says that it runs something.
    let mut may_run_program = !machine.has_rule_for(command.program());
    let mut expects_program = may_run_program;
    for (at, word) in arguments.iter().enumerate().take(MAX_OWN_WORDS) {
        let has_arguments = at + 1 < arguments.len();
        let is_program = if expects_program {
            is_known(word, machine) || matches_any(TAKE_WORDS_AS_DATA, word)
        } else {
            may_run_program && has_arguments && is_distinctive(word, machine)
        };
        let starts_to_run = matches_any(WORDS_BEFORE_A_PROGRAM, word);
        if is_program && !starts_to_run {
            return Some(&arguments[at..]);
        }
        if matches_any(VERBS_ABOUT_PROGRAMS, word) {
            return None;
        }
        may_run_program |= starts_to_run;
        expects_program = starts_to_run;
    }
    None
}

/// The command that `docker exec` or its like runs. Their options are too many to list.
pub(super) fn guess_in_container<'a>(command: &'a Command, machine: &dyn Surroundings) -> Option<&'a [String]> {
    let arguments = command.arguments();
    let verb = arguments.iter().position(|word| word == "exec" || word == "run")?;
    // The word after the verb is an option or names the container.
    let mut words = arguments[verb + 1..].get(1..)?;
    if let Some(dashes) = words.iter().position(|word| word == "--")
        && matches!(command.program(), "kubectl" | "oc")
    {
        return Some(&words[dashes + 1..]);
    }
    while let [word, rest @ ..] = words {
        // As in `exec -T mysql mysql -e` and `run --rm node npm test`.
        let names_service = rest.first().is_some_and(|next| {
            next == word || (matches_any(SERVICES_NAMED_LIKE_PROGRAMS, word) && is_known(next, machine))
        });
        if !names_service && (is_known(word, machine) || matches_any("echo grep ls", word)) {
            return Some(words);
        }
        words = rest;
    }
    None
}

fn is_known(word: &str, machine: &dyn Surroundings) -> bool {
    matches_any(COMMON_PROGRAMS, program_name(word)) || is_distinctive(word, machine)
}

fn is_distinctive(word: &str, machine: &dyn Surroundings) -> bool {
    let name = program_name(word);
    !word.starts_with('-') && (matches_any(DISTINCTIVE_PROGRAMS, name) || machine.has_rule_for(name))
}

/// The last name of a path such as `bin/rails`. Any other word with a `/` is left whole: `src/git` is no program.
fn program_name(word: &str) -> &str {
    match word.rsplit_once('/') {
        Some((folder, name)) if folder == "." || folder.ends_with("bin") => name,
        _ => word,
    }
}
