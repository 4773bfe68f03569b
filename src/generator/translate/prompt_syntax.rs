//! Recognises what Claude Code would act on in the text of a prompt, that is, a skill or a command: placeholders,
//! arguments and inline shell.
//!
//! Every text of a build passes through here once for each host, so each search jumps ahead with `memchr`.

use std::borrow::Cow;

use memchr::{memchr_iter, memmem};

use super::renaming::{Edit, apply_edits};
use crate::generator::model::{Kind, Prompt};

/// How many `$` signs of a text are examined for an argument. The bound keeps a text that is full of them fast.
const MAX_DOLLAR_SIGNS: usize = 4096;

/// Whether the text has one of Claude Code's `${...}` placeholders.
pub(super) fn has_placeholders(text: &str) -> bool {
    after_each_dollar(text).any(|rest| rest.starts_with("{CLAUDE_") || rest.starts_with("{user_config."))
}

/// Whether the prompt has `$ARGUMENTS`.
pub(super) fn takes_all_arguments(prompt: &Prompt) -> bool {
    let mut dollars = memmem::find_iter(prompt.body.as_bytes(), "$ARGUMENTS");
    dollars.any(|dollar| !is_escaped(&prompt.body, dollar))
}

/// Removes the backslash of each `\$` that keeps Claude Code from filling in an argument, as in `\$1`. Before any other
/// word, such as `\$HOME`, Claude Code leaves the backslash.
pub(super) fn without_escapes<'t>(text: &'t str, argument_names: &[String]) -> Cow<'t, str> {
    let mut edits = Vec::new();
    for dollar in memchr_iter(b'$', text.as_bytes()).filter(|dollar| is_escaped(text, *dollar)) {
        let mut words = text[dollar + 1..].split(|c: char| !c.is_ascii_alphanumeric() && c != '_');
        let word = words.next().unwrap_or("");
        let is_argument = word.starts_with(|c: char| c.is_ascii_digit())
            || word.starts_with("ARGUMENTS")
            || argument_names.iter().any(|name| name == word);
        if is_argument {
            edits.push(Edit { range: dollar - 1..dollar, replacement: String::new() });
        }
    }
    apply_edits(text, edits)
}

/// Whether exactly one backslash stands before the `$` at this offset. Claude Code 2.1.358 takes two for plain text.
fn is_escaped(text: &str, dollar: usize) -> bool {
    text[..dollar].ends_with('\\') && !text[..dollar].ends_with(r"\\")
}

/// Whether the prompt takes arguments by their position, as `$ARGUMENTS[0]`, `$0` or `$1`.
///
/// In a skill that declares no arguments, `$1` is more likely a price, shell or SQL. There only `$0` counts, and only
/// outside code blocks.
pub(crate) fn takes_positional_arguments(prompt: &Prompt) -> bool {
    let body = prompt.body.as_bytes();
    let declares_arguments = prompt.argument_hint.is_some() || !prompt.arguments.is_empty();
    let expects_arguments = declares_arguments || prompt.kind == Kind::Command;
    let dollars = memchr_iter(b'$', body).take(MAX_DOLLAR_SIGNS);
    dollars.filter(|dollar| !is_escaped(&prompt.body, *dollar)).any(|dollar| {
        let rest = &body[dollar + 1..];
        match leading_lone_digit(rest) {
            Some(b'0') => expects_arguments || !ends_inside_code_block(&body[..dollar]),
            Some(_) => expects_arguments,
            None => rest.starts_with(b"ARGUMENTS["),
        }
    })
}

/// The commands that Claude Code runs before it sends the text: `` !`command` `` at the start of a line or after white
/// space, and code blocks whose language is `!`.
pub(crate) fn inline_shell_commands(text: &str) -> impl Iterator<Item = &str> {
    commands_opened_by(text, "!`").chain(commands_opened_by(text, "```!"))
}

/// For each `opening` that starts a word, the text between it and the next backtick.
fn commands_opened_by<'t>(text: &'t str, opening: &'static str) -> impl Iterator<Item = &'t str> {
    memmem::find_iter(text.as_bytes(), opening).filter_map(move |start| {
        let starts_a_word = text[..start].chars().next_back().is_none_or(char::is_whitespace);
        if !starts_a_word {
            return None;
        }
        let (command, _rest) = text[start + opening.len()..].split_once('`')?;
        Some(command.trim())
    })
}

/// The rest of the text after each `$`.
fn after_each_dollar(text: &str) -> impl Iterator<Item = &str> {
    memchr_iter(b'$', text.as_bytes()).map(|dollar| &text[dollar + 1..])
}

/// The digit with which `text` starts, unless it is part of a word or of a longer number, such as `10` or `1.50`.
fn leading_lone_digit(text: &[u8]) -> Option<u8> {
    match text {
        [_, b'.' | b',', b'0'..=b'9', ..] => None,
        [_, next, ..] if next.is_ascii_alphanumeric() || *next == b'_' => None,
        [digit @ b'0'..=b'9', ..] => Some(*digit),
        _ => None,
    }
}

fn ends_inside_code_block(text: &[u8]) -> bool {
    let fences = memmem::find_iter(text, "```").count();
    !fences.is_multiple_of(2)
}
