//! Decides from a command whether its output may be shortened.
//!
//! It may only if every program in the command is known: as one whose output is shortened, or as one that shows nothing
//! which the agent asked to see. So a file, a diff and a search's results are never touched.
//!
//! A list in one string holds wildcard patterns, set apart by spaces.

use crate::analysis::shell::{Command, Script};
use crate::analysis::slim::shell::{DEPENDENCY_FOLDERS, OutputKind};
use crate::base::wildcard::matches_any;
use crate::runtime::hooks::checks::is_check;

const COMPILERS: &str = "gcc g++ cc c++ clang clang++ rustc javac ninja";
const PACKAGE_MANAGERS: &str = "npm pnpm yarn bun pip pip3 uv poetry pipenv cargo go bundle composer";
const INSTALL_VERBS: &str = "install i ci add update upgrade sync fetch get mod";
const SILENT_PROGRAMS: &str = "cd pushd popd export set unset source . true : echo sleep mkdir rm touch cp mv test";
/// These pass on their input, or a part of it, unless they are given a file.
const PIPE_FILTERS: &str = "head tail cat sort";
/// With one of these, a tool prints a diff, a list of tests or data for a program.
const OPTIONS_FOR_OTHER_OUTPUT: &str =
    "--diff --dry-run --list --list* --collect-only --co --json *=json* json --showConfig --print-config";
const OPTIONS_THAT_SHOW_LOGS: &str =
    "--nocapture --no-capture --show-output -s -sv -vs -xvs --capture=no --log-cli-level* --disable-console-intercept";
/// With any other test, `find` searches.
const LISTING_OPTIONS_OF_FIND: &str = "-type -maxdepth -mindepth -print -L -H";

/// What the script prints, if its output may be shortened.
pub(super) fn output_kind(script: &Script, project_checks: &[String]) -> Option<OutputKind> {
    if script.is_uncertain {
        return None;
    }
    let mut kind = None;
    for (index, command) in script.commands.iter().enumerate() {
        if let Some(own_kind) = kind_of(command, project_checks) {
            kind = Some(merge(kind, own_kind)?);
        } else if !script.is_wrapper(index) && !shows_nothing_of_its_own(command) && !is_script_name(script, index) {
            return None;
        }
    }
    kind
}

/// The kind of two outputs together. A run and a listing have none, since a listing's lines could be any text.
fn merge(earlier: Option<OutputKind>, later: OutputKind) -> Option<OutputKind> {
    use OutputKind::{Listing, ListingOfDependencies, Run, RunWithLogs};
    match (earlier.unwrap_or(later), later) {
        (Run, Run) => Some(Run),
        (Run | RunWithLogs, Run | RunWithLogs) => Some(RunWithLogs),
        (Listing, Listing) => Some(Listing),
        (Listing | ListingOfDependencies, Listing | ListingOfDependencies) => Some(ListingOfDependencies),
        _ => None,
    }
}

fn kind_of(command: &Command, project_checks: &[String]) -> Option<OutputKind> {
    if command.has_argument_like(OPTIONS_FOR_OTHER_OUTPUT) {
        None
    } else if is_listing(command) {
        let paths = command.arguments().iter().map(String::as_str).chain(command.cwd.to_str());
        let names_dependencies = paths.flat_map(|path| path.split('/')).any(|name| DEPENDENCY_FOLDERS.contains(&name));
        Some(if names_dependencies { OutputKind::ListingOfDependencies } else { OutputKind::Listing })
    } else if is_check(command, project_checks) || is_install(command) || matches_any(COMPILERS, command.program()) {
        Some(if command.has_argument_like(OPTIONS_THAT_SHOW_LOGS) { OutputKind::RunWithLogs } else { OutputKind::Run })
    } else {
        None
    }
}

fn is_listing(command: &Command) -> bool {
    let mut options = command.arguments().iter().filter(|word| word.starts_with('-'));
    match command.program() {
        "ls" | "tree" => true,
        "find" => options.all(|option| matches_any(LISTING_OPTIONS_OF_FIND, option)),
        "git" => command.arguments() == ["ls-files"],
        // With a package's name, the agent asks who depends on that one.
        "npm" => matches!(operands(command)[..], ["ls" | "list"]),
        _ => false,
    }
}

fn is_install(command: &Command) -> bool {
    let is_bare_yarn = command.program() == "yarn" && operands(command).is_empty();
    let has_install_verb = match operands(command)[..] {
        ["pip", verb, ..] | [verb, ..] => matches_any(INSTALL_VERBS, verb),
        [] => false,
    };
    is_bare_yarn || (matches_any(PACKAGE_MANAGERS, command.program()) && has_install_verb)
}

fn shows_nothing_of_its_own(command: &Command) -> bool {
    let program = command.program();
    let names_file = operands(command).iter().any(|word| word.parse::<i32>().is_err()) || !command.reads.is_empty();
    matches_any(SILENT_PROGRAMS, program) || program == "tee" || (matches_any(PIPE_FILTERS, program) && !names_file)
}

/// The analysis takes the `build` of `pnpm build` and the `add` of `pnpm add` for programs. They are judged with it.
fn is_script_name(script: &Script, index: usize) -> bool {
    let wrapper = script.with_wrappers(index).nth(1);
    wrapper
        .is_some_and(|wrapper| matches_any("npm pnpm yarn bun", wrapper.program()) && kind_of(wrapper, &[]).is_some())
}

fn operands(command: &Command) -> Vec<&str> {
    command.arguments().iter().map(String::as_str).filter(|word| !word.starts_with('-')).collect()
}
