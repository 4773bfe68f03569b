//! Works out which files a program would show, copy or send on.
//!
//! A program that only uses a secret, as `ssh -i KEY` and `docker run --env-file .env` do, does not read it in this
//! sense. A list in one string holds wildcard patterns, set apart by spaces.

use crate::analysis::shell::git::GitCommand;
use crate::analysis::shell::options::{self, ValueOptions};
use crate::analysis::shell::{Command, FileCopy, edited_in_place, inline};
use crate::base::wildcard::matches_any;

/// The programs that may name a file, and show nothing of its content.
const SHOW_NO_CONTENT: &str = "ls eza tree stat test [ file du wc touch mkdir rm rmdir unlink shred trash chmod chown \
    chgrp find fd echo printf cd pushd realpath readlink basename dirname tee truncate mv ln sha*sum md5* cksum \
    cmp source . export ssh ssh-add ssh-keygen ssh-copy-id direnv dotenv dotenvx keytool code open which fnd-hook \
    Get-ChildItem Get-Item Join-Path Where-Object New-Item split-path rename-item get-acl get-filehash icacls";
/// The programs that show each file which they are given, even one that follows an option, as in `cat -n .env`.
const SHOW_CONTENT: &str = "cat tac nl bat batcat head tail less more view vi vim nano strings xxd od hexdump base64 \
    base32 cut sort uniq paste rev fold column diff comm pr gzip bzip2 xz zip 7z";
/// The programs whose first operand is a pattern or a script.
const FILTERS: &str = "grep egrep fgrep rg ag ack sed gsed awk gawk jq yq";
const SEARCH_PROGRAMS: &str = "grep egrep fgrep rg ag ack";
const FILTER_OPTIONS: ValueOptions = ValueOptions::short_and_long(
    "efgABCmF?",
    &["regexp", "file", "exclude", "exclude-dir", "include", "glob", "iglob", "expression", "arg"],
);
/// With one of these, a search prints no line of a file.
const QUIET_OPTIONS: [&str; 8] = ["q", "c", "l", "L", "quiet", "count", "files-with-matches", "files-without-match"];
const ARCHIVE_OPTIONS: ValueOptions = ValueOptions::short_and_long("fCX", &["exclude", "file", "directory"]);
const GIT_VERBS_THAT_SHOW: [&str; 5] = ["show", "diff", "blame", "cat-file", "grep"];

/// The paths, as the command spells them, whose content it would show or pass on.
pub(super) fn paths_read_by(command: &Command) -> Vec<String> {
    if let Some(git) = GitCommand::of(command) {
        return paths_shown_by_git(&git);
    }
    let program = command.program();
    let arguments = command.arguments();
    let paths = if matches_any(SHOW_NO_CONTENT, program) {
        Vec::new()
    } else if let Some(copy) = FileCopy::of(command) {
        copy.sources.into_iter().map(without_machine).collect()
    } else if matches_any(SHOW_CONTENT, program) {
        // `zip` and `diff` take the files to leave out after `-x`.
        let words = arguments.iter().map(String::as_str).take_while(|word| !matches_any("-x --exclude", word));
        words.filter(|word| !word.starts_with('-')).collect()
    } else if matches_any(FILTERS, program) {
        files_of_filter(command)
    } else if program == "openssl" {
        keys_shown_by_openssl(command)
    } else if program == "tar" {
        options::parse(arguments, ARCHIVE_OPTIONS).operands
    } else if inline::is_interpreter(command) {
        [inline::read_files(command), files_of_unknown_program(arguments)].concat()
    } else {
        files_of_unknown_program(arguments)
    };
    paths.into_iter().map(str::to_owned).collect()
}

/// Turns `server:/app/.env` into `/app/.env`, and `HEAD:.env` into `.env`.
fn without_machine(path: &str) -> &str {
    path.rsplit(':').next().unwrap_or(path)
}

fn paths_shown_by_git(git: &GitCommand) -> Vec<String> {
    let parsed = options::parse(&git.arguments, ValueOptions::short("SGe"));
    let shows_patches = git.verb == "log" && parsed.has(&["p", "patch"]);
    let shows_only_names = parsed.has(&["stat", "name-only", "name-status", "quiet", "l"]);
    if shows_only_names || !(shows_patches || GIT_VERBS_THAT_SHOW.contains(&git.verb.as_str())) {
        return Vec::new();
    }
    let pattern_count = if git.verb == "grep" && !parsed.has(&["e"]) { 1 } else { 0 };
    // A path such as `:!.env` is one to leave out.
    let operands = parsed.operands.iter().skip(pattern_count).filter(|word| !matches_any(":!* :^* :(*", word));
    operands.map(|word| without_machine(word).to_owned()).collect()
}

/// These verbs print the key that they are given, unless they are asked for its public part or told to write a file.
fn keys_shown_by_openssl(command: &Command) -> Vec<&str> {
    let handles_key = command.has_argument(&["rsa", "ec", "pkey", "pkcs8", "pkcs12", "base64"]);
    let prints_it = command.has_argument(&["-text"]) || !command.has_argument(&["-noout"]);
    if !handles_key || !prints_it || command.has_argument(&["-pubout", "-out"]) {
        return Vec::new();
    }
    options::words_after(command.arguments(), &["-in"])
}

fn files_of_filter(command: &Command) -> Vec<&str> {
    let parsed = options::parse(command.arguments(), FILTER_OPTIONS);
    let is_quiet_search = matches_any(SEARCH_PROGRAMS, command.program()) && parsed.has(&QUIET_OPTIONS);
    if is_quiet_search || !edited_in_place(command).is_empty() {
        return Vec::new();
    }
    // The `-e` of `jq` and `yq` takes no value, and so has taken their script as one.
    let script_count = if parsed.has(&["e", "f", "regexp", "file", "expression"]) { 0 } else { 1 };
    let picked_by_option = parsed.values(&["include", "g", "glob", "iglob"]).filter(|glob| !glob.starts_with('!'));
    parsed.operands.iter().copied().skip(script_count).chain(picked_by_option).collect()
}

/// The operands, and the files that words such as `@.env` and `if=.env` name. An option's value is taken to be used.
fn files_of_unknown_program(arguments: &[String]) -> Vec<&str> {
    let mut files = Vec::new();
    let mut previous = "";
    for word in arguments.iter().map(String::as_str) {
        if let Some(file) = sent_file(word) {
            files.push(file);
        } else if matches_any("-T --upload-file", previous) || is_plain_operand(word, previous) {
            files.push(without_machine(word));
        }
        previous = word;
    }
    files
}

/// The file in curl's `@FILE` or `name=@FILE`, or in the `if=FILE` of `dd`.
fn sent_file(word: &str) -> Option<&str> {
    let after_name = word.split_once("=@").map(|(_, file)| file);
    word.strip_prefix('@').or(after_name).or(word.strip_prefix("if="))
}

fn is_plain_operand(word: &str, previous: &str) -> bool {
    let may_be_value = previous.starts_with('-') && previous != "--" && !previous.contains('=');
    let is_path = !word.starts_with('-') && !word.contains(['=', ' ', '\n']) && !word.contains("://");
    is_path && !may_be_value
}
