//! Expands and unquotes words.

use tree_sitter::Node;

use super::walk::children;
use super::{Outcome, Shell, TooComplex, unknown};

/// Marks where the shell would end one word and begin the next.
const BREAK: char = '\u{e001}';
/// Marks a pair of quotes, which makes a word even if nothing else is there.
const QUOTED: char = '\u{e002}';
/// Mark the signs of a brace expansion where they are unquoted.
const OPEN: char = '\u{e003}';
const COMMA: char = '\u{e004}';
const CLOSE: char = '\u{e005}';
const BRACE_MARKS: [(char, char); 3] = [('{', OPEN), (',', COMMA), ('}', CLOSE)];

impl Shell {
    /// The arguments that these words become.
    pub(super) fn expand_all(&mut self, nodes: &[Node<'_>], text: &str) -> Result<Vec<String>, TooComplex> {
        let mut line = String::new();
        let mut previous_end = 0;
        for node in nodes {
            // The grammar splits a word at a backslash and newline, and sometimes for no reason at all.
            let gap = text.get(previous_end..node.start_byte()).unwrap_or(" ");
            if !gap.split("\\\n").all(str::is_empty) {
                line.push(BREAK);
            }
            previous_end = node.end_byte();
            line += &alternatives(self.expand(*node, text, false)?);
        }
        Ok(line.split(BREAK).filter(|word| !word.is_empty()).map(without_marks).collect())
    }

    /// A word that is not split: an assignment's value, or a redirect's target.
    pub(super) fn expand_one(&mut self, node: Node<'_>, text: &str) -> Outcome {
        Ok(without_marks(&self.expand(node, text, true)?.replace(BREAK, " ")))
    }

    fn expand(&mut self, node: Node<'_>, text: &str, is_quoted: bool) -> Outcome {
        let raw = &text[node.byte_range()];
        let split =
            |value: String| if is_quoted { value } else { value.replace([' ', '\t', '\n'], &BREAK.to_string()) };
        let inner = |open: usize| raw.get(open..raw.len().saturating_sub(1)).unwrap_or("");
        let value = self.deeper(|shell| {
            Ok(match node.kind() {
                "raw_string" => format!("{QUOTED}{}", inner(1)),
                "ansi_c_string" => format!("{QUOTED}{}", unescape(inner(2))),
                "string" if ["\"$@\"", "\"${@}\""].contains(&raw) => shell.parameter("@")?,
                "string" => {
                    // Text is taken from between the expansions: the grammar leaves white space out of its own pieces.
                    let (mut value, mut at) =
                        (QUOTED.to_string(), node.start_byte() + raw.find('"').map_or(0, |quote| quote + 1));
                    for part in children(node).into_iter().filter(|part| part.kind() != "string_content") {
                        let start = part.start_byte() + text[part.byte_range()].find(['$', '`']).unwrap_or(0);
                        value += &unquote(text.get(at..start).unwrap_or(""), "$`\"\\");
                        value += &shell.expand(part, text, true)?;
                        at = part.end_byte();
                    }
                    value + &unquote(text.get(at..node.end_byte() - 1).unwrap_or(""), "$`\"\\")
                }
                "concatenation" | "command_name" | "translated_string" => {
                    children(node).into_iter().map(|part| shell.expand(part, text, is_quoted)).collect::<Outcome>()?
                }
                "simple_expansion" => split(shell.parameter(raw.trim_start().trim_start_matches('$'))?),
                "expansion" => {
                    split(shell.parameter(raw.trim_start().get(2..raw.trim_start().len() - 1).unwrap_or(""))?)
                }
                "command_substitution" => split(
                    shell
                        .in_subshell(|shell| shell.sequence(children(node), text, &unknown()))?
                        .trim_end_matches('\n')
                        .to_owned(),
                ),
                "process_substitution" => {
                    let path = format!("/dev/fd/{}", 63 + shell.script.files.len());
                    let output = shell.in_subshell(|shell| shell.sequence(children(node), text, &unknown()))?;
                    shell.script.files.insert(path.clone().into(), output);
                    path
                }
                "arithmetic_expansion" => shell.sequence(children(node), text, "").map(|_| unknown())?,
                _ if raw == "~" || raw.starts_with("~/") => shell.parameter("HOME")? + &unquote(&raw[1..], ""),
                _ => unquote(raw, "")
                    .chars()
                    .map(|c| BRACE_MARKS.iter().find(|(sign, _)| *sign == c).map_or(c, |(_, mark)| *mark))
                    .collect(),
            })
        })?;
        self.spend(value.len()).map(|()| value)
    }

    /// The value of what stands inside `${...}`.
    fn parameter(&mut self, expression: &str) -> Outcome {
        let length = match expression.find(|c: char| !c.is_ascii_alphanumeric() && c != '_') {
            Some(0) => expression.chars().next().map_or(0, char::len_utf8),
            end => end.unwrap_or(expression.len()),
        };
        let (name, operation) = expression.split_at(length);
        let values = match (name, name.parse::<usize>(), &self.scope.positional) {
            ("@" | "*", _, Some(all)) => Some(all.clone()),
            (_, Ok(number @ 1..), Some(all)) => Some(all.get(number - 1).cloned().into_iter().collect()),
            ("PWD", ..) => Some(vec![self.scope.cwd.display().to_string()]),
            ("TMPDIR", ..) if !self.scope.variables.contains_key(name) => Some(vec!["/tmp".to_owned()]),
            ("IFS", ..) => Some(vec![" ".to_owned()]),
            _ => self
                .scope
                .variables
                .get(name)
                .cloned()
                .or_else(|| (name == "HOME").then(|| Some(vec![std::env::home_dir()?.display().to_string()]))?),
        };
        let value = values.map(|values| values.join(&BREAK.to_string()));
        let operand = operation
            .trim_start_matches(':')
            .get(1..)
            .filter(|_| operation.trim_start_matches(':').starts_with(['-', '=', '+']));
        Ok(match (operand, value) {
            (None, value) if ["", "[@]", "[*]"].contains(&operation) => value.unwrap_or_else(unknown),
            // An unknown variable may well be unset, and then its default is what runs.
            (Some(operand), value) => {
                let operand = self.expand_text(operand)?.replace(['"', '\''], "");
                value
                    .filter(|value| !value.is_empty() && !operation.trim_start_matches(':').starts_with('+'))
                    .unwrap_or(operand)
            }
            (None, _) => self.expand_text(operation).map(|_| unknown())?,
        })
    }

    /// Expands an unquoted here-document. The grammar misses backticks there, and `$(...)` after a tab.
    pub(super) fn expand_text(&mut self, mut rest: &str) -> Outcome {
        let mut value = String::new();
        while let Some(at) = rest.find(['$', '`', '\\']) {
            value += &rest[..at];
            rest = &rest[at..];
            let (expanded, length) = self.deeper(|shell| {
                Ok(match rest.as_bytes() {
                    [b'\\', b'\n', ..] => (String::new(), 2),
                    [b'\\', b'$' | b'`' | b'\\', ..] => (rest[1..2].to_owned(), 2),
                    [b'$', b'(', b'(', ..] => (unknown(), 3),
                    [b'$', b'(', ..] | [b'`', ..] => {
                        let (open, end) = if let Some(inside) = rest.strip_prefix('`') {
                            (1, inside.find('`').map_or(rest.len(), |end| end + 1))
                        } else {
                            (2, closing(rest, '(', ')'))
                        };
                        let output = shell.in_subshell(|shell| shell.run_text(&rest[open..end], &unknown()))?;
                        (output.trim_end_matches('\n').to_owned(), rest.len().min(end + 1))
                    }
                    [b'$', b'{', ..] => {
                        let end = closing(rest, '{', '}');
                        (shell.parameter(&rest[2..end])?, rest.len().min(end + 1))
                    }
                    [b'$', first, ..] if first.is_ascii_alphanumeric() || *first == b'_' => {
                        let end = rest[1..]
                            .find(|c: char| !c.is_ascii_alphanumeric() && c != '_')
                            .map_or(rest.len(), |end| end + 1);
                        (shell.parameter(&rest[1..end])?, end)
                    }
                    _ => (rest[..1].to_owned(), 1),
                })
            })?;
            self.spend(expanded.len())?;
            value += &expanded.replace(BREAK, " ");
            rest = &rest[length..];
        }
        Ok(value + rest)
    }
}

/// The offset of the bracket that closes the first one, or the text's end.
fn closing(text: &str, open: char, close: char) -> usize {
    let mut depth = 0;
    let closes = |c: char| {
        depth += i32::from(c == open) - i32::from(c == close);
        c == close && depth == 0
    };
    text.find(closes).unwrap_or(text.len())
}

/// Removes the backslashes that escape something: before any character, or only before those in `special`.
fn unquote(text: &str, special: &str) -> String {
    let (mut plain, mut chars) = (String::with_capacity(text.len()), text.chars());
    while let Some(c) = chars.next() {
        match (c, if c == '\\' { chars.next() } else { None }) {
            (_, Some('\n')) => {}
            (_, Some(next)) if special.is_empty() || special.contains(next) => plain.push(next),
            (c, next) => plain.extend([c].into_iter().chain(next)),
        }
    }
    plain
}

/// The escapes of `$'...'`, `printf` and `echo -e`.
pub(super) fn unescape(text: &str) -> String {
    let (mut plain, mut rest) = (String::new(), text);
    while let Some((before, after)) = rest.split_once('\\').filter(|(_, after)| !after.is_empty()) {
        let number = |skip: usize, most: usize, radix: u32| {
            let digits = after[skip..].chars().take(most).take_while(|c| c.is_digit(radix)).count();
            Some((char::from_u32(u32::from_str_radix(&after[skip..skip + digits], radix).ok()?)?, skip + digits))
        };
        let escape = match after.as_bytes()[0] {
            b'n' => Some(('\n', 1)),
            b't' => Some(('\t', 1)),
            b'r' => Some(('\r', 1)),
            same @ (b'\\' | b'\'' | b'"') => Some((same.into(), 1)),
            b'x' => number(1, 2, 16),
            b'u' => number(1, 4, 16),
            _ => number(0, 3, 8),
        };
        let (c, length) = escape.unwrap_or(('\\', 0));
        plain.extend(before.chars().chain([c]));
        rest = &after[length..];
    }
    plain + rest
}

/// Brace expansion of the first `{a,b}` in a word.
fn alternatives(word: String) -> String {
    let group = word.split_once(OPEN).and_then(|(before, rest)| Some((before, rest.split_once(CLOSE)?)));
    match group {
        Some((before, (choices, after))) if choices.contains(COMMA) && word.len() < 4096 => choices
            .split(COMMA)
            .map(|choice| [before, choice, after].concat())
            .collect::<Vec<_>>()
            .join(&BREAK.to_string()),
        _ => word,
    }
}

fn without_marks(word: &str) -> String {
    let plain =
        |c| Some(BRACE_MARKS.iter().find(|(_, mark)| *mark == c).map_or(c, |(sign, _)| *sign)).filter(|c| *c != QUOTED);
    word.chars().filter_map(plain).collect()
}
