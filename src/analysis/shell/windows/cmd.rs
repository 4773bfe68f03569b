//! Rewrites a command line of `cmd.exe` as POSIX statements.

use std::mem;

use super::names::{self, UNKNOWN_WORD};
use crate::base::text::shell_quote;

/// The POSIX statements that do what `line` does. Every branch counts as taken.
pub(in crate::analysis::shell) fn as_posix(line: &str) -> String {
    let mut posix = String::new();
    for Segment { words, feeds_next } in segments(line) {
        if let Some(command) = command(&words) {
            posix += &command;
            posix += if feeds_next { " | " } else { "\n" };
        }
    }
    posix.trim_end_matches(" | ").to_owned()
}

/// One command of a line.
#[derive(Default)]
struct Segment {
    /// Its words, without their quotes. The arrow of a redirect is a word of its own.
    words: Vec<String>,
    /// Whether a pipe follows it.
    feeds_next: bool,
}

fn segments(line: &str) -> Vec<Segment> {
    let mut segments = Vec::new();
    let mut words: Vec<String> = Vec::new();
    let mut word = String::new();
    let mut is_quoted = false;
    let line = line.replace("2>&1", "").replace(" 2>", " >").replace("||", "&");
    let mut characters = line.chars();
    while let Some(character) = characters.next() {
        match character {
            '"' => is_quoted = !is_quoted,
            '^' if !is_quoted => word.extend(characters.next()),
            ' ' | '\t' | '\r' | '\n' | '(' | ')' | '&' | '|' | '>' if !is_quoted => {
                if !word.is_empty() {
                    words.push(mem::take(&mut word));
                }
                match (character, words.last_mut()) {
                    ('>', Some(arrow)) if arrow == ">" => arrow.push('>'),
                    ('>', _) => words.push(">".to_owned()),
                    ('&' | '|' | '\n', _) => {
                        segments.push(Segment { words: mem::take(&mut words), feeds_next: character == '|' });
                    }
                    _ => {}
                }
            }
            _ => word.push(character),
        }
    }
    if !word.is_empty() {
        words.push(word);
    }
    segments.push(Segment { words, feeds_next: false });
    segments
}

/// The POSIX command for the words of one segment, if they run anything.
fn command(mut words: &[String]) -> Option<String> {
    let mut start = String::new();
    loop {
        let (name, rest) = words.split_first()?;
        let name = name.trim_start_matches('@').to_lowercase();
        words = match name.as_str() {
            "rem" => return None,
            "call" | "else" => rest,
            "if" => after_condition(rest),
            "for" => {
                let body = rest.iter().position(|word| word.eq_ignore_ascii_case("do"))?;
                start += &loop_variable(&rest[..body])?;
                &rest[body + 1..]
            }
            _ => return Some(start + &simple_command(&name, rest)),
        };
    }
}

/// Skips a condition such as `not exist PATH` or `A==B`.
fn after_condition(mut words: &[String]) -> &[String] {
    while let [first, rest @ ..] = words {
        match first.to_lowercase().as_str() {
            "/i" | "not" | "exist" | "defined" | "errorlevel" => words = rest,
            _ => return rest,
        }
    }
    words
}

/// The assignment for the heading of a loop, such as `/d %f in bin obj`.
fn loop_variable(heading: &[String]) -> Option<String> {
    let keyword = heading.iter().position(|word| word.eq_ignore_ascii_case("in"))?;
    let name = heading[..keyword].last()?.trim_start_matches('%');
    let reads_text = heading[0].eq_ignore_ascii_case("/f");
    let values = if reads_text { UNKNOWN_WORD.to_owned() } else { posix_word(&heading[keyword + 1..].join("\n")) };
    Some(format!("{}\n", names::assignment(name, &values)))
}

fn simple_command(name: &str, arguments: &[String]) -> String {
    if name == "set"
        && let Some((variable, value)) = arguments.join(" ").split_once('=')
    {
        return names::assignment(&format!("env:{variable}"), &posix_word(value));
    }
    let (switches, operands): (Vec<&String>, Vec<&String>) = arguments.iter().partition(|word| word.starts_with('/'));
    let reaches_below = switches.iter().any(|word| word.to_lowercase().split('/').any(|switch| switch == "s"));
    let (program, words) = match name {
        // Without `/s`, only an empty folder is removed.
        "rd" | "rmdir" if !reaches_below => return ":".to_owned(),
        "rd" | "rmdir" | "del" | "erase" if reaches_below => ("Remove-Item -Recurse".to_owned(), operands),
        "del" | "erase" | "cd" | "chdir" | "pushd" | "popd" | "type" | "copy" | "move" | "dir" => {
            (names::cmdlet(name).unwrap_or(name).to_owned(), operands)
        }
        _ => (shell_quote(&names::program(name)), arguments.iter().collect()),
    };
    let words: Vec<String> = words.into_iter().map(|word| posix_argument(word)).collect();
    format!("{program} {}", words.join(" "))
}

fn posix_argument(word: &str) -> String {
    match word.to_lowercase().as_str() {
        ">" | ">>" => word.to_owned(),
        "nul" => "/dev/null".to_owned(),
        _ => posix_word(word),
    }
}

/// Fills in `%NAME%`, and a loop's `%f`.
fn posix_word(word: &str) -> String {
    let word = word.replace('\\', "/").replace("%%", "%");
    let mut posix = String::new();
    let mut rest = word.as_str();
    while let Some((before, after)) = rest.split_once('%') {
        posix += &shell_quote(before);
        if let Some((name, after_name)) = after.split_once('%') {
            posix += &names::environment_value(name);
            rest = after_name;
        } else if let Some((letter, after_letter)) = after.split_at_checked(1) {
            posix += &names::variable_value(letter);
            rest = after_letter;
        } else {
            posix.push('%');
            rest = after;
        }
    }
    posix + &shell_quote(rest)
}
