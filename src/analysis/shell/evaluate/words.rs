//! Expands and unquotes the words of the syntax tree.
//!
//! Until a word is complete, its text holds marks: private characters that show where quotes, unquoted braces and
//! breaks between words were. `marks` defines them.

use tree_sitter::Node;

use super::marks::{QUOTED, WORD_BREAK, expand_braces, mark_braces, remove_marks};
use super::state::{Outcome, Shell};
use crate::analysis::shell::escapes::{decode_escapes, unescape_bare, unescape_double_quoted};
use crate::analysis::shell::limits::TooComplex;
use crate::analysis::shell::script::unknown;
use crate::analysis::shell::syntax::{children, text_of};

/// The descriptor that bash gives to the first `<(...)`.
const FIRST_SUBSTITUTION_DESCRIPTOR: usize = 63;

/// Whether the value of a variable or a substitution is split into words.
#[derive(Clone, Copy)]
enum Splitting {
    AtWhiteSpace,
    /// It stays whole, as in double quotes.
    Off,
}

impl Splitting {
    fn apply(self, value: String) -> String {
        match self {
            Self::AtWhiteSpace => value.replace([' ', '\t', '\n'], WORD_BREAK),
            Self::Off => value,
        }
    }
}

impl Shell<'_> {
    /// The arguments that these words become.
    pub(super) fn expand_words(&mut self, nodes: &[Node<'_>], source: &str) -> Result<Vec<String>, TooComplex> {
        let mut line = String::new();
        let mut previous_end = 0;
        for node in nodes {
            // The grammar may split one word into two nodes. So a node continues the word before it if the gap between
            // them is empty, or holds only line continuations (a backslash and a newline).
            let gap = source.get(previous_end..node.start_byte()).unwrap_or(" ");
            let continues_word = gap.split("\\\n").all(str::is_empty);
            if !continues_word {
                line += WORD_BREAK;
            }
            previous_end = node.end_byte();
            line += &expand_braces(self.expand(*node, source, Splitting::AtWhiteSpace)?);
        }
        Ok(line.split(WORD_BREAK).filter(|word| !word.is_empty()).map(remove_marks).collect())
    }

    /// Expands a word that the shell does not split, such as an assignment's value or a redirect's target.
    pub(super) fn expand_unsplit(&mut self, node: Node<'_>, source: &str) -> Outcome {
        let marked = self.expand(node, source, Splitting::Off)?;
        Ok(remove_marks(&marked.replace(WORD_BREAK, " ")))
    }

    /// Expands a word, or a part of one, to marked text, and charges its length to the budget.
    fn expand(&mut self, node: Node<'_>, source: &str, splitting: Splitting) -> Outcome {
        let value = self.nested(|shell| shell.expand_by_kind(node, source, splitting))?;
        self.budget.spend(value.len())?;
        Ok(value)
    }

    fn expand_by_kind(&mut self, node: Node<'_>, source: &str, splitting: Splitting) -> Outcome {
        let text = text_of(node, source);
        let value = match node.kind() {
            "raw_string" => format!("{QUOTED}{}", inside(text, "'")),
            "ansi_c_string" => format!("{QUOTED}{}", decode_escapes(inside(text, "$'"))),
            // With no arguments, `"$@"` makes no word at all. So it gets no `QUOTED` mark, which would make one.
            "string" if text == "\"$@\"" || text == "\"${@}\"" => self.expand_parameter("@")?,
            "string" => self.expand_double_quoted(node, source)?,
            "concatenation" | "command_name" | "translated_string" => self.expand_parts(node, source, splitting)?,
            "simple_expansion" => splitting.apply(self.expand_parameter(text.trim_start().trim_start_matches('$'))?),
            "expansion" => splitting.apply(self.expand_parameter(inside(text.trim_start(), "${"))?),
            "command_substitution" => {
                let output = self.run_substitution(node, source)?;
                splitting.apply(output.trim_end_matches('\n').to_owned())
            }
            "process_substitution" => self.expand_process_substitution(node, source)?,
            // The number is not worked out. The parts are run only to record the commands of any `$(...)` among them.
            "arithmetic_expansion" => {
                let no_input = "";
                self.run_sequence(children(node), source, no_input)?;
                unknown()
            }
            _ => self.expand_bare_word(text)?,
        };
        Ok(value)
    }

    /// The grammar's `string_content` nodes leave out some white space. So they are skipped, and the plain text is
    /// taken from the source between the expansions.
    fn expand_double_quoted(&mut self, node: Node<'_>, source: &str) -> Outcome {
        let mut value = QUOTED.to_string();
        let opener_length = text_of(node, source).find('"').map_or(0, |quote| quote + 1);
        let mut plain_start = node.start_byte() + opener_length;
        for part in children(node) {
            if part.kind() == "string_content" {
                continue;
            }
            let expansion_start = part.start_byte() + text_of(part, source).find(['$', '`']).unwrap_or(0);
            value += &unescape_double_quoted(source.get(plain_start..expansion_start).unwrap_or(""));
            value += &self.expand(part, source, Splitting::Off)?;
            plain_start = part.end_byte();
        }
        let closing_quote = node.end_byte() - 1;
        value += &unescape_double_quoted(source.get(plain_start..closing_quote).unwrap_or(""));
        Ok(value)
    }

    /// Expands a word that is made of several parts, such as `a"b"$c`.
    fn expand_parts(&mut self, node: Node<'_>, source: &str, splitting: Splitting) -> Outcome {
        children(node).into_iter().map(|part| self.expand(part, source, splitting)).collect()
    }

    /// Expands `<(...)` to the path of a file that holds the output of its commands.
    fn expand_process_substitution(&mut self, node: Node<'_>, source: &str) -> Outcome {
        let path = format!("/dev/fd/{}", FIRST_SUBSTITUTION_DESCRIPTOR + self.script.files.len());
        let output = self.run_substitution(node, source)?;
        self.script.files.insert(path.clone().into(), output);
        Ok(path)
    }

    /// Runs the commands inside `$(...)` or `<(...)`.
    fn run_substitution(&mut self, node: Node<'_>, source: &str) -> Outcome {
        self.in_subshell(|shell| shell.run_sequence(children(node), source, &unknown()))
    }

    /// Expands unquoted text, in which only a leading `~`, backslashes and braces mean anything.
    fn expand_bare_word(&mut self, text: &str) -> Outcome {
        match text.strip_prefix('~') {
            Some(path) if path.is_empty() || path.starts_with('/') => {
                Ok(self.expand_parameter("HOME")? + &unescape_bare(path))
            }
            _ => Ok(mark_braces(&unescape_bare(text))),
        }
    }
}

/// The text between `opener` and the one sign that closes it.
fn inside<'a>(text: &'a str, opener: &str) -> &'a str {
    let closer = text.len().saturating_sub(1);
    text.get(opener.len()..closer).unwrap_or("")
}
