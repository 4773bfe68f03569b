//! Expands parameters such as `${name:-default}`, and text that holds expansions but has no syntax tree.

use super::marks::WORD_BREAK;
use super::state::{Outcome, Shell};
use crate::analysis::shell::limits::TooComplex;
use crate::analysis::shell::script::unknown;

/// What the start of a text expands to.
struct Expansion<'a> {
    value: String,
    /// The text that comes after the part that was expanded.
    rest: &'a str,
}

impl Shell<'_> {
    /// The value of what stands inside `${...}`: a name, and perhaps an operation on its value.
    pub(super) fn expand_parameter(&mut self, expression: &str) -> Outcome {
        let (name, operation) = split_parameter(expression);
        let value = self.look_up(name);
        if matches!(operation, "" | "[@]" | "[*]") {
            return Ok(value.unwrap_or_else(unknown));
        }
        let without_colon = operation.trim_start_matches(':');
        if let Some(default) = without_colon.strip_prefix(['-', '=']) {
            // An unknown variable may well be unset, and then its default is what runs.
            let default = self.expand_operand(default)?;
            return Ok(value.filter(|value| !value.is_empty()).unwrap_or(default));
        }
        // `${name:+word}` is taken to give `word`, whether or not the variable is set.
        if let Some(alternative) = without_colon.strip_prefix('+') {
            return self.expand_operand(alternative);
        }
        // Any other operation, such as `${name%suffix}`, has an unknown result. It is expanded only to record the
        // commands of any `$(...)` in it.
        self.expand_text(operation)?;
        Ok(unknown())
    }

    /// Expands the `word` of `${name:-word}` and its like.
    fn expand_operand(&mut self, word: &str) -> Outcome {
        Ok(self.expand_text(word)?.replace(['"', '\''], ""))
    }

    /// A parameter's value, where it is known. An array's values are joined by `WORD_BREAK`, which ends a word.
    fn look_up(&self, name: &str) -> Option<String> {
        if let Some(argument) = self.look_up_positional(name) {
            return Some(argument);
        }
        let assigned = self.scope.variables.get(name);
        match (name, assigned) {
            ("PWD", _) => Some(self.scope.cwd.display().to_string()),
            ("IFS", _) => Some(" ".to_owned()),
            (_, Some(values)) => Some(values.join(WORD_BREAK)),
            ("TMPDIR", None) => Some("/tmp".to_owned()),
            ("HOME", None) => Some(self.surroundings.home()?.display().to_string()),
            (_, None) => None,
        }
    }

    /// The value of `$@`, `$*`, `$1` and so on, where the arguments are known.
    fn look_up_positional(&self, name: &str) -> Option<String> {
        let arguments = self.scope.positional.as_ref()?;
        if name == "@" || name == "*" {
            return Some(arguments.join(WORD_BREAK));
        }
        let number: usize = name.parse().ok()?;
        let index = number.checked_sub(1)?;
        Some(arguments.get(index).cloned().unwrap_or_default())
    }

    /// Expands text as the shell does an unquoted here-document.
    ///
    /// In a here-document, the bash grammar misses backticks, and `$(...)` after a tab. So the text is read by hand.
    pub(super) fn expand_text(&mut self, text: &str) -> Outcome {
        let mut expanded = String::new();
        let mut rest = text;
        while let Some(at) = rest.find(['$', '`', '\\']) {
            let (plain, from_sign) = rest.split_at(at);
            let expansion = self.nested(|shell| shell.expand_start(from_sign))?;
            self.budget.spend(expansion.value.len())?;
            expanded += plain;
            expanded += &expansion.value.replace(WORD_BREAK, " ");
            rest = expansion.rest;
        }
        Ok(expanded + rest)
    }

    /// Expands the escape, substitution or parameter that `text` starts with. Its first sign is `$`, a backtick or `\`.
    fn expand_start<'a>(&mut self, text: &'a str) -> Result<Expansion<'a>, TooComplex> {
        let (sign, after_sign) = text.split_at(1);
        let expansion = match text.as_bytes() {
            [b'\\', b'\n', ..] => Expansion { value: String::new(), rest: &text["\\\n".len()..] },
            [b'\\', b'$' | b'`' | b'\\', ..] => {
                let (escaped, rest) = after_sign.split_at(1);
                Expansion { value: escaped.to_owned(), rest }
            }
            // Only the `$((` is consumed, so that any substitution inside the arithmetic is still found.
            [b'$', b'(', b'(', ..] => Expansion { value: unknown(), rest: &text["$((".len()..] },
            [b'$', b'(', ..] => {
                let (commands, rest) = split_at_closing(&text["$(".len()..], '(', ')');
                Expansion { value: self.capture_output(commands)?, rest }
            }
            [b'`', ..] => {
                let (commands, rest) = after_sign.split_once('`').unwrap_or((after_sign, ""));
                Expansion { value: self.capture_output(commands)?, rest }
            }
            [b'$', b'{', ..] => {
                let (expression, rest) = split_at_closing(&text["${".len()..], '{', '}');
                Expansion { value: self.expand_parameter(expression)?, rest }
            }
            [b'$', ..] if after_sign.starts_with(is_name_character) => {
                let (name, rest) = split_parameter(after_sign);
                Expansion { value: self.expand_parameter(name)?, rest }
            }
            _ => Expansion { value: sign.to_owned(), rest: after_sign },
        };
        Ok(expansion)
    }

    /// What `$(commands)` expands to.
    fn capture_output(&mut self, commands: &str) -> Outcome {
        let output = self.in_subshell(|shell| shell.run_text(commands, &unknown()))?;
        Ok(output.trim_end_matches('\n').to_owned())
    }
}

/// Splits text into the parameter's name at its start, and the rest.
fn split_parameter(text: &str) -> (&str, &str) {
    let name_length = match text.find(|c| !is_name_character(c)) {
        // The name of a special parameter, such as `@`, is one sign.
        Some(0) => text.chars().next().map_or(0, char::len_utf8),
        Some(length) => length,
        None => text.len(),
    };
    text.split_at(name_length)
}

fn is_name_character(c: char) -> bool {
    c.is_ascii_alphanumeric() || c == '_'
}

/// Splits the text after an opening bracket into what is inside the brackets and what follows them.
/// If the bracket is never closed, all of it is inside.
fn split_at_closing(text: &str, open: char, close: char) -> (&str, &str) {
    let mut depth = 1_usize;
    for (at, c) in text.char_indices() {
        if c == open {
            depth += 1;
        } else if c == close {
            depth -= 1;
        }
        if depth == 0 {
            return (&text[..at], &text[at + close.len_utf8()..]);
        }
    }
    (text, "")
}
