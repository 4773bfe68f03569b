//! Follows text that tree-sitter's bash grammar cannot parse.
//!
//! A shell runs line 1 before it fails on line 2, and the grammar also trips over some valid scripts. So the text is
//! cut into simple commands, and each is tried alone.

use std::mem;

use super::state::{Outcome, Shell};
use crate::analysis::shell::limits::TooComplex;
use crate::analysis::shell::script::Command;
use crate::analysis::shell::{segments, syntax};

const KEYWORDS: [&str; 11] = ["if", "then", "else", "elif", "fi", "while", "until", "do", "done", "{", "}"];

impl Shell<'_> {
    /// Runs `source` segment by segment, and marks the script as uncertain.
    pub(super) fn run_unparsable(&mut self, source: &str, stdin: &str) -> Outcome {
        self.script.is_uncertain = true;
        let mut output = String::new();
        // The latest segment's output. It joins `output` only if it is not piped into the next segment.
        let mut latest_output = String::new();
        for segment in segments::split(source) {
            let input = match segment.heredoc {
                Some(heredoc) if heredoc.is_quoted => heredoc.body,
                Some(heredoc) => self.expand_text(&heredoc.body)?,
                None if segment.is_piped_to => mem::take(&mut latest_output),
                None => stdin.to_owned(),
            };
            output += &latest_output;
            latest_output = self.run_segment(without_leading_keywords(&segment.text), input)?;
        }
        Ok(output + &latest_output)
    }

    /// Tries the grammar on one simple command. The last resort is to split it into words by hand.
    fn run_segment(&mut self, source: &str, stdin: String) -> Outcome {
        let tree = syntax::parse(source, &mut self.budget)?;
        if !tree.root_node().has_error() {
            return self.run_statement(tree.root_node(), source, &stdin);
        }
        // The words may start with `NAME=value`. With `env` put before them, the code for `env` reads those too.
        let mut words = vec!["env".to_owned()];
        words.extend(self.split_into_words(source)?);
        let env = self.scope.exported.clone();
        self.invoke(Command { words, env, cwd: self.scope.cwd.clone(), stdin, ..Command::default() })
    }

    /// Splits by quotes and white space alone. When a double quote closes, the word so far is expanded.
    /// Nothing else is expanded.
    fn split_into_words(&mut self, text: &str) -> Result<Vec<String>, TooComplex> {
        let mut words = Vec::new();
        let mut word = String::new();
        let mut open_quote = None;
        let mut chars = text.chars();
        while let Some(c) = chars.next() {
            match (open_quote, c) {
                (None | Some('"'), '\\') => match chars.next() {
                    Some('\n') | None => {}
                    Some(escaped) => word.push(escaped),
                },
                (None, '"' | '\'') => open_quote = Some(c),
                (Some('\''), '\'') => open_quote = None,
                (Some('"'), '"') => {
                    open_quote = None;
                    word = self.expand_text(&word)?;
                }
                (None, space) if space.is_whitespace() => words.push(mem::take(&mut word)),
                _ => word.push(c),
            }
        }
        words.push(word);
        words.retain(|word| !word.is_empty());
        Ok(words)
    }
}

/// Turns `then git commit` into `git commit`.
fn without_leading_keywords(text: &str) -> &str {
    let mut command = text.trim();
    while let Some((word, rest)) = command.split_once(char::is_whitespace)
        && KEYWORDS.contains(&word)
    {
        command = rest.trim_start();
    }
    command
}
