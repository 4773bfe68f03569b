//! Says which commands only read. The lists are short on purpose: what is not on them counts as writing.
//!
//! In a word, `UNKNOWN` stands for text that only running the command would show, such as a variable's value.

use super::git::GitCommand;
use super::options::{self, ValueOptions};
use super::script::{Command, UNKNOWN};

/// The programs that only read, whatever their arguments.
const READING_PROGRAMS: &str = "cat head tail wc ls pwd cd echo printf true false test [ : grep egrep fgrep nl cut tr \
    stat du df diff cmp comm basename dirname realpath readlink which jq od strings tac rev column fold seq sha256sum \
    md5sum";
const READING_GIT_VERBS: &str = "status log diff show blame grep ls-files ls-tree rev-parse rev-list cat-file \
    describe shortlog merge-base show-ref";
/// The starts of the options with which a reading verb writes a file or starts a program, such as `--output`.
const UNSAFE_GIT_OPTIONS: [&str; 5] = ["--ou", "--op", "-O", "--ext", "--exec"];
const SYSTEM_FOLDERS: [&str; 2] = ["/usr/bin/", "/bin/"];

/// Whether the command changes nothing. Its redirects are not looked at here.
pub(crate) fn only_reads(command: &Command) -> bool {
    if !is_system_program(command) || !sets_only_the_locale(command) {
        return false;
    }
    let arguments = command.arguments();
    match command.program() {
        "git" => git_only_reads(command),
        "rg" => surely_lacks(arguments, &["--pre", "--hostname-bin"]),
        "tree" | "sort" => sort_or_tree_only_reads(arguments),
        "uniq" => uniq_only_reads(arguments),
        "find" => surely_lacks(arguments, &["-delete", "-fprint", "-fls"]),
        // The command that these wrappers start is recorded separately, and judged by itself.
        "xargs" | "env" | "timeout" | "nice" | "command" => true,
        "sh" | "bash" | "zsh" => runs_known_script(arguments),
        "sed" => sed_only_prints_lines(arguments),
        // A bare redirect has no words, and runs no program.
        program => command.words.is_empty() || is_listed(READING_PROGRAMS, program),
    }
}

/// A program that is named by a path outside the system's folders could be any program.
fn is_system_program(command: &Command) -> bool {
    let Some(path) = command.words.first() else { return true };
    !path.contains('/') || SYSTEM_FOLDERS.iter().any(|folder| path.strip_prefix(folder) == Some(command.program()))
}

/// A variable other than the locale's could make the program start another, as `PAGER` does.
fn sets_only_the_locale(command: &Command) -> bool {
    command.env.iter().all(|(name, _)| name.starts_with("LC_") || name == "LANG")
}

fn git_only_reads(command: &Command) -> bool {
    let Some(git) = GitCommand::of(command) else { return false };
    is_listed(READING_GIT_VERBS, &git.verb)
        && git.config.is_empty()
        && surely_lacks(command.arguments(), &UNSAFE_GIT_OPTIONS)
}

/// `sort` and `tree` write a file with `-o`, and `sort --compress-program` starts a program.
fn sort_or_tree_only_reads(arguments: &[String]) -> bool {
    surely_lacks(arguments, &["--co"])
        && !options::parse(arguments, ValueOptions::short_and_long("kt", &["output"])).has(&["o", "output"])
}

/// A second operand of `uniq` is a file to write.
fn uniq_only_reads(arguments: &[String]) -> bool {
    let has_unknown_argument = arguments.iter().any(|word| word.starts_with(UNKNOWN));
    !has_unknown_argument && options::parse(arguments, ValueOptions::short("fsw")).operands.len() <= 1
}

/// Whether a shell is given its whole script with `-c`. The script's commands are then judged by themselves.
fn runs_known_script(arguments: &[String]) -> bool {
    let [flag, script, ..] = arguments else { return false };
    (flag == "-c" || flag == "-lc") && !script.contains(UNKNOWN)
}

/// Whether the arguments are like those of `sed -n 1,20p file`.
fn sed_only_prints_lines(arguments: &[String]) -> bool {
    let [flag, script, files @ ..] = arguments else { return false };
    let only_prints = script.chars().all(|c| c.is_ascii_digit() || ",;$p".contains(c));
    let may_have_more_options = files.iter().any(|file| file.starts_with(['-', UNKNOWN]));
    flag == "-n" && only_prints && !may_have_more_options
}

/// Whether no argument starts with one of `prefixes`. An unknown argument could start with anything.
fn surely_lacks(arguments: &[String], prefixes: &[&str]) -> bool {
    !arguments.iter().any(|word| word.starts_with(UNKNOWN) || prefixes.iter().any(|prefix| word.starts_with(prefix)))
}

fn is_listed(list: &str, word: &str) -> bool {
    list.split_whitespace().any(|listed| listed == word)
}
