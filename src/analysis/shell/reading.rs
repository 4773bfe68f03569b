//! Which commands only read. The list is short on purpose: what is not on it counts as writing.

use super::git::Git;
use super::{Command, UNKNOWN, options};

const PLAIN: &str = "cat head tail wc ls pwd cd echo printf true false test [ : grep egrep fgrep nl cut tr stat du df diff cmp comm \
    basename dirname realpath readlink which jq od strings tac rev column fold seq sha256sum md5sum";
const GIT_VERBS: &str = "status log diff show blame grep ls-files ls-tree rev-parse rev-list cat-file describe shortlog merge-base show-ref";

/// Redirects are not looked at here.
pub(crate) fn only_reads(command: &Command) -> bool {
    let arguments = command.arguments();
    let is_in = |list: &str, word: &str| list.split_whitespace().any(|listed| listed == word);
    let lacks = |starts: &[&str]| {
        !arguments.iter().any(|word| word.starts_with(UNKNOWN) || starts.iter().any(|start| word.starts_with(start)))
    };
    // A program named by its path could be any program, and a variable can make one start another.
    let is_system_program = command.words.first().is_none_or(|path| {
        !path.contains('/')
            || ["/usr/bin/", "/bin/"].iter().any(|bin| path.strip_prefix(bin) == Some(command.program()))
    });
    is_system_program
        && command.env.iter().all(|(name, _)| name.starts_with("LC_") || name == "LANG")
        && match command.program() {
            "git" => {
                Git::of(command).is_some_and(|git| is_in(GIT_VERBS, &git.verb) && git.config.is_empty())
                    && lacks(&["--ou", "--op", "-O", "--ext", "--exec"])
            }
            "rg" => lacks(&["--pre", "--hostname-bin"]),
            "tree" | "sort" => lacks(&["--co"]) && !options::parse(arguments, "kt", &["output"]).has(&["o", "output"]),
            "uniq" => lacks(&[]) && options::parse(arguments, "fsw", &[]).operands.len() < 2,
            "find" => lacks(&["-delete", "-fprint", "-fls"]),
            // What these start is judged as a command of its own.
            "xargs" | "env" | "timeout" | "nice" | "command" => true,
            "sh" | "bash" | "zsh" => {
                matches!(arguments, [flag, script, ..] if ["-c", "-lc"].contains(&flag.as_str()) && !script.contains(UNKNOWN))
            }
            "sed" => matches!(arguments, [flag, lines, files @ ..] if flag == "-n"
                && lines.chars().all(|c| c.is_ascii_digit() || ",;$p".contains(c))
                && !files.iter().any(|file| file.starts_with(['-', UNKNOWN]))),
            program => program.is_empty() && command.words.is_empty() || is_in(PLAIN, program),
        }
}
