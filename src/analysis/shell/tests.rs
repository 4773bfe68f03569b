//! Seeded properties of the analysis, its limits, and what it asks of its surroundings. No command here is ever run.

use std::path::{Path, PathBuf};
use std::thread;

use proptest::prelude::*;
use proptest::test_runner::TestRunner;

use super::{Script, Surroundings, TooComplex, analyse};
use crate::base::text::shell_quote;

const MAIN_THREAD_STACK_BYTES: usize = 8 << 20;

/// Pieces of shell syntax, of which random texts are made.
#[rustfmt::skip]
const TOKENS: [&str; 44] = [
    " ", " ", "\n", "\t", ";", "&&", "|", "&", "(", ")", "{", "}", "$(", "${", "$((", "`", "\"", "'", "$'", "\\", "<<E",
    "<<-'E'", "\nE\n", "<<<", ">", "<(", "#", "if ", "for a in ", "do ", "case ", "f()", "a=", "$a", "\"$@\"", "git ",
    "sh -c ", "eval ", "printf %", "xargs -I ", "é", "-n", ",", "env ",
];

/// A machine that has a home folder, one file and one git alias.
struct MadeUpMachine;

impl Surroundings for MadeUpMachine {
    fn home(&self) -> Option<PathBuf> {
        Some("/home/ada".into())
    }

    fn read_file(&self, path: &Path, _max_bytes: u64) -> Option<String> {
        (path == Path::new("/project/notes")).then(|| "on disk".to_owned())
    }

    fn git_setting(&self, _folder: &Path, key: &str) -> Option<String> {
        (key == "alias.ci").then(|| "commit -v".to_owned())
    }

    fn has_rule_for(&self, program: &str) -> bool {
        program == "terraform"
    }
}

/// Random shell text, most of which is not valid.
fn random_text() -> impl Strategy<Value = String> {
    prop::collection::vec(prop::sample::select(&TOKENS[..]), 0..14).prop_map(|tokens| tokens.concat())
}

fn script_of(text: &str) -> Result<Script, TooComplex> {
    analyse(text, Path::new("/project"), &MadeUpMachine)
}

/// Whether the script has a command with exactly these words.
fn runs(script: &Script, words: &[&str]) -> bool {
    script.commands.iter().any(|command| command.words == words)
}

#[test]
fn the_first_line_is_seen_whatever_follows_it() {
    for round in 0..8 {
        // Each round has the same random texts, so it repeats and ends them in a way of its own.
        let repeats = round % 3 + 1;
        let ending = TOKENS[round * 5];
        let result = TestRunner::deterministic().run(&random_text(), |text| {
            if let Ok(script) = script_of(&format!("first one 'two three'\n{}{ending}", text.repeat(repeats))) {
                prop_assert!(runs(&script, &["first", "one", "two three"]));
            }
            Ok(())
        });
        result.unwrap();
    }
}

#[test]
fn quoted_text_stays_one_word_through_nested_shells() {
    let result = TestRunner::deterministic().run(&(random_text(), 0..3_usize), |(text, levels)| {
        let mut command = format!("say {} end", shell_quote(&text));
        for _ in 0..levels {
            command = format!("sh -c {}", shell_quote(&command));
        }
        let script = script_of(&command).unwrap();
        prop_assert!(runs(&script, &["say", &text, "end"]), "{:?}", script.commands);
        prop_assert_eq!(script.commands.len(), levels + 1);
        Ok(())
    });
    result.unwrap();
}

#[test]
fn a_quoted_here_document_is_never_run() {
    let result = TestRunner::deterministic().run(&random_text(), |text| {
        let script = script_of(&format!("say <<'END'\n{text}\nhidden\nEND\nlast")).unwrap();
        prop_assert!(runs(&script, &["last"]) && !runs(&script, &["hidden"]), "{:?}", script.commands);
        Ok(())
    });
    result.unwrap();
}

#[test]
fn the_home_folder_and_git_aliases_come_from_the_surroundings() {
    let script = script_of("say ~/a; git ci -m text; cd; say $PWD").unwrap();
    assert!(runs(&script, &["say", "/home/ada/a"]));
    assert!(runs(&script, &["git", "commit", "-v", "-m", "text"]));
    assert!(runs(&script, &["say", "/home/ada"]));
}

#[test]
fn a_file_comes_from_the_surroundings_unless_the_script_writes_it() {
    for (text, expected) in [("say", "on disk"), ("printf new > notes", "new")] {
        let script = script_of(text).unwrap();
        let command = &script.commands[0];
        assert_eq!(script.content(command, &command.cwd, "notes", &MadeUpMachine).unwrap(), expected);
    }
}

#[test]
fn work_is_bounded() {
    // The program runs on the main thread, whose stack is larger than a test's.
    let thread = thread::Builder::new().stack_size(MAIN_THREAD_STACK_BYTES);
    thread.spawn(assert_limits_hold).unwrap().join().unwrap();
}

fn assert_limits_hold() {
    let too_large = "x".repeat((1 << 20) + 1);
    assert_eq!(script_of(&too_large).err(), Some(TooComplex::Size));

    let too_deep = format!("{}x{}", "$(".repeat(200), ")".repeat(200));
    assert_eq!(script_of(&too_deep).err(), Some(TooComplex::Depth));

    let doubling = format!("a=xxxxxxxx;{}", "a=$a$a;".repeat(60));
    assert_eq!(script_of(&doubling).err(), Some(TooComplex::Work));

    let branching: String = (0..40).map(|level| format!("f{level}() {{ f{0}; f{0}; }};", level + 1)).collect();
    assert!(script_of(&format!("{branching} f0")).is_err());

    let long_heredoc = format!("cat > notes <<EOF\n{}EOF", "a line of text with $HOME in it\n".repeat(10_000));
    assert!(script_of(&long_heredoc).is_ok());
}
