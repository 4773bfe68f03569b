//! Rewrites one word of PowerShell, with its quotes, escapes and variables, as a word of the POSIX shell.

use std::mem;

use super::names::variable_value;
use crate::analysis::shell::limits::TooComplex;
use crate::base::text::shell_quote;

/// Rewrites the statements inside a `$(…)` as POSIX ones.
pub(super) type Rewrite<'a> = dyn FnMut(&str) -> Result<String, TooComplex> + 'a;

#[derive(Clone, Copy, PartialEq)]
enum Quoting {
    Bare,
    Single,
    Double,
    /// Inside `@"` and `"@`, where a quote is only text.
    HereString,
}

pub(super) fn posix_word(word: &str, rewrite: &mut Rewrite<'_>) -> Result<String, TooComplex> {
    if let Some(text) = here_string(word, '\'') {
        return Ok(shell_quote(text));
    }
    let mut reader = match here_string(word, '"') {
        Some(text) => WordReader::new(text, Quoting::HereString),
        None => WordReader::new(word, Quoting::Bare),
    };
    while let Some(character) = reader.take_character() {
        reader.read(character, rewrite)?;
    }
    reader.add_value("");
    Ok(if reader.posix.is_empty() { "''".to_owned() } else { reader.posix })
}

fn here_string(word: &str, quote: char) -> Option<&str> {
    let inside = word.strip_prefix('@')?.strip_prefix(quote)?.strip_suffix('@')?.strip_suffix(quote)?;
    Some(inside.trim_matches(['\r', '\n']))
}

struct WordReader<'a> {
    rest: &'a str,
    quoting: Quoting,
    /// The text that has been read since the last variable.
    plain: String,
    /// The POSIX word, up to where `plain` starts.
    posix: String,
}

impl<'a> WordReader<'a> {
    fn new(text: &'a str, quoting: Quoting) -> Self {
        Self { rest: text, quoting, plain: String::new(), posix: String::new() }
    }

    fn take_character(&mut self) -> Option<char> {
        let character = self.rest.chars().next()?;
        self.rest = &self.rest[character.len_utf8()..];
        Some(character)
    }

    fn read(&mut self, character: char, rewrite: &mut Rewrite<'_>) -> Result<(), TooComplex> {
        match (self.quoting, character) {
            (Quoting::Bare, '\'') => self.quoting = Quoting::Single,
            (Quoting::Bare, '"') => self.quoting = Quoting::Double,
            (Quoting::Single, '\'') | (Quoting::Double, '"') => self.read_closing_quote(character),
            (_, '~') if self.is_at_home_folder() => self.add_value("\"$HOME\""),
            (Quoting::Single, _) => self.plain.push(character),
            (Quoting::Bare, '\\') => self.plain.push('/'),
            (_, '`') => self.read_escape(),
            (_, '$') => self.read_variable(rewrite)?,
            _ => self.plain.push(character),
        }
        Ok(())
    }

    /// Two quotes in a row stand for one.
    fn read_closing_quote(&mut self, quote: char) {
        if self.rest.starts_with(quote) {
            self.take_character();
            self.plain.push(quote);
        } else {
            self.quoting = Quoting::Bare;
        }
    }

    /// Whether the `~` that was just read is the first name of a path.
    fn is_at_home_folder(&self) -> bool {
        let is_first = self.plain.is_empty() && self.posix.is_empty();
        is_first && (self.rest.is_empty() || self.rest.starts_with(['/', '\\', '"', '\'']))
    }

    fn read_escape(&mut self) {
        match self.take_character() {
            Some('n') => self.plain.push('\n'),
            Some('t') => self.plain.push('\t'),
            Some('r') | None => {}
            Some(character) => self.plain.push(character),
        }
    }

    /// Reads what follows a `$`.
    fn read_variable(&mut self, rewrite: &mut Rewrite<'_>) -> Result<(), TooComplex> {
        if let Some(statements) = self.take_enclosed('(', ')') {
            self.add_value(&output_of(&rewrite(statements)?));
        } else if let Some(name) = self.take_enclosed('{', '}') {
            self.add_value(&variable_value(name));
        } else {
            let end = self.rest.find(|c: char| !c.is_alphanumeric() && c != '_' && c != ':').unwrap_or(self.rest.len());
            let name = self.rest[..end].trim_end_matches(':');
            self.rest = &self.rest[name.len()..];
            if name.is_empty() { self.plain.push('$') } else { self.add_value(&variable_value(name)) }
        }
        Ok(())
    }

    /// Takes the text between a pair of brackets, if one starts here.
    fn take_enclosed(&mut self, opening: char, closing: char) -> Option<&'a str> {
        let inside = self.rest.strip_prefix(opening)?;
        let mut depth = 1;
        for (at, character) in inside.char_indices() {
            depth += i32::from(character == opening) - i32::from(character == closing);
            if depth == 0 {
                self.rest = &inside[at + 1..];
                return Some(&inside[..at]);
            }
        }
        self.rest = "";
        Some(inside)
    }

    fn add_value(&mut self, posix_word: &str) {
        if !self.plain.is_empty() {
            self.posix += &shell_quote(&mem::take(&mut self.plain));
        }
        self.posix += posix_word;
    }
}

/// The POSIX word for what some POSIX statements print.
pub(super) fn output_of(statements: &str) -> String {
    if statements.trim().is_empty() { "''".to_owned() } else { format!("\"$(\n{statements}\n)\"") }
}
