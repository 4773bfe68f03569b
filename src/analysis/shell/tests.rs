//! Seeded properties of the analysis. No command here is ever run.

use std::path::Path;

use proptest::prelude::*;
use proptest::test_runner::TestRunner;

use super::{Script, TooComplex, analyse};
use crate::base::text::shell_quote;

#[rustfmt::skip]
const TOKENS: [&str; 44] = [
    " ", " ", "\n", "\t", ";", "&&", "|", "&", "(", ")", "{", "}", "$(", "${", "$((", "`", "\"", "'", "$'", "\\", "<<E", "<<-'E'", "\nE\n",
    "<<<", ">", "<(", "#", "if ", "for a in ", "do ", "case ", "f()", "a=", "$a", "\"$@\"", "git ", "sh -c ", "eval ", "printf %", "xargs -I ",
    "é", "-n", ",", "env ",
];

fn soup() -> impl Strategy<Value = String> {
    prop::collection::vec(prop::sample::select(&TOKENS[..]), 0..14).prop_map(|tokens| tokens.concat())
}

fn of(text: &str) -> Result<Script, TooComplex> {
    analyse(text, Path::new("/nonexistent"))
}

fn runs(script: &Script, words: &[&str]) -> bool {
    script.commands.iter().any(|command| command.words == words)
}

#[test]
fn the_first_line_is_seen_whatever_follows_it() {
    let check = |rest: String| {
        let script = of(&format!("first one 'two three'\n{rest}"));
        prop_assert!(script.is_err() || script.is_ok_and(|script| runs(&script, &["first", "one", "two three"])));
        Ok(())
    };
    (0..8).for_each(|round| {
        TestRunner::deterministic()
            .run(&soup().prop_map(move |rest| rest.repeat(round % 3 + 1) + TOKENS[round * 5]), check)
            .unwrap()
    });
}

#[test]
fn quoted_text_stays_one_word_through_nested_shells() {
    let check = |(text, levels): (String, usize)| {
        let command = (0..levels)
            .fold(format!("say {} end", shell_quote(&text)), |inner, _| format!("sh -c {}", shell_quote(&inner)));
        let script = of(&command).unwrap();
        prop_assert!(runs(&script, &["say", &text, "end"]), "{:?}", script.commands);
        prop_assert_eq!(script.commands.len(), levels + 1);
        Ok(())
    };
    TestRunner::deterministic().run(&(soup(), 0..3_usize), check).unwrap();
}

#[test]
fn a_quoted_here_document_is_never_run() {
    let check = |text: String| {
        let script = of(&format!("say <<'END'\n{text}\nhidden\nEND\nlast")).unwrap();
        prop_assert!(runs(&script, &["last"]) && !runs(&script, &["hidden"]), "{:?}", script.commands);
        Ok(())
    };
    TestRunner::deterministic().run(&soup(), check).unwrap();
}

#[test]
fn work_is_bounded() {
    let doubling = format!("a=xxxxxxxx;{}", "a=$a$a;".repeat(60));
    let branching: String = (0..40).map(|level| format!("f{level}() {{ f{0}; f{0}; }};", level + 1)).collect();
    let bounded = move || {
        assert_eq!(of(&"x".repeat((1 << 20) + 1)).err(), Some(TooComplex::Size));
        assert_eq!(of(&format!("{}x{}", "$(".repeat(200), ")".repeat(200))).err(), Some(TooComplex::Depth));
        assert_eq!(of(&doubling).err(), Some(TooComplex::Work));
        assert!(of(&format!("{branching} f0")).is_err());
        assert!(of(&format!("cat > notes <<EOF\n{}EOF", "a line of text with $HOME in it\n".repeat(10_000))).is_ok());
    };
    // The main thread's stack, which is what the program has.
    std::thread::Builder::new().stack_size(8 << 20).spawn(bounded).unwrap().join().unwrap();
}
