//! Reads the text of a filter, one token at a time.
//!
//! `|` separates stages, `,` separates a stage's terms, and a term is a path of steps such as `.a[0]`.

use std::mem;

use anyhow::{Error, Result, anyhow};
use regex_lite::{Captures, Regex};

use super::step::{Selector, Stage, Step, Term};

const GRAMMAR: &str = "it takes paths such as .a[0][\"b c\"], [] and [2:5], several of them with commas, \
    and then | keys or | length; pipe a path into jq for the rest";

/// Matches the next token.
const TOKEN: &str = concat!(
    r"^\s*(?:",
    r"(?P<separator>[|,])",
    // `[]`, `[2]` or `[2:5]`.
    r"|\.?\[\s*(?P<from>(?:-?\d+)?)\s*(?:(?P<colon>:)\s*(?P<to>(?:-?\d+)?)\s*)?\]",
    // `["a b"]`.
    r#"|\.?\[\s*(?P<bracketed>"(?:[^"\\]|\\.)*")\s*\]"#,
    // `."a b"`.
    r#"|\.?(?P<quoted>"(?:[^"\\]|\\.)*")"#,
    // `.name` or `name`.
    r"|(?P<dot>\.?)(?P<word>[\w$@-]+)",
    r"|\.)",
);

/// Parses a whole filter.
pub(super) fn stages(filter: &str) -> Result<Vec<Stage>> {
    let pattern = Regex::new(TOKEN)?;
    let mut parser = Parser { filter, rest: filter.trim(), stages: Vec::new(), terms: Vec::new(), term: None };
    while !parser.rest.is_empty() {
        parser.read_token(&pattern)?;
    }
    parser.end_stage()?;
    Ok(parser.stages)
}

/// The filter as far as it has been read.
struct Parser<'a> {
    filter: &'a str,
    /// The part of the filter from the current token on.
    rest: &'a str,
    stages: Vec<Stage>,
    /// The finished terms of the current stage.
    terms: Vec<Term>,
    /// The current term, once it has begun.
    term: Option<Term>,
}

impl Parser<'_> {
    fn read_token(&mut self, pattern: &Regex) -> Result<()> {
        // jq's `..` is not supported. Without this check it would be read as `.` twice.
        if self.rest.starts_with("..") {
            return Err(self.not_understood(self.rest));
        }
        let token = pattern.captures(self.rest).ok_or_else(|| self.not_understood(self.rest))?;
        let after = &self.rest[token[0].len()..];
        match token.name("separator").map(|separator| separator.as_str()) {
            Some("|") => self.end_stage()?,
            Some(_) => self.end_term()?,
            None => {
                let step = self.step(&token, after)?;
                self.term.get_or_insert_default().extend(step);
            }
        }
        self.rest = after;
        Ok(())
    }

    /// The step that a token stands for. A lone dot gives `None`. `after` is the filter's text after the token.
    fn step(&self, token: &Captures<'_>, after: &str) -> Result<Option<Step>> {
        if token.name("from").is_some() {
            return Ok(Some(bracket_step(token)));
        }
        let selector = if let Some(quoted) = token.name("bracketed").or(token.name("quoted")) {
            Selector::Key(serde_json::from_str(quoted.as_str())?)
        } else if let Some(word) = token.name("word") {
            let has_dot = !token["dot"].is_empty();
            if has_dot { Selector::Key(word.as_str().to_owned()) } else { self.bare_word(word.as_str(), after)? }
        } else {
            return Ok(None);
        };
        Ok(Some(Step::Select(selector)))
    }

    /// A word without a dot must start its term. It is `keys` or `length`. In the filter's first stage it may
    /// also be a key, so that `items[0]` means `.items[0]`.
    fn bare_word(&self, word: &str, after: &str) -> Result<Selector> {
        let has_arguments = after.trim_start().starts_with('(');
        if self.term.is_some() || has_arguments {
            return Err(self.not_understood(self.rest.trim_start()));
        }
        match word {
            "keys" => Ok(Selector::Keys),
            "length" => Ok(Selector::Length),
            key if self.stages.is_empty() => Ok(Selector::Key(key.to_owned())),
            _ => Err(self.not_understood(self.rest.trim_start())),
        }
    }

    fn end_term(&mut self) -> Result<()> {
        let term = self.term.take().ok_or_else(|| self.not_understood(self.rest))?;
        self.terms.push(term);
        Ok(())
    }

    fn end_stage(&mut self) -> Result<()> {
        self.end_term()?;
        self.stages.push(Stage { terms: mem::take(&mut self.terms) });
        Ok(())
    }

    /// The error that quotes `part` of the filter, or the whole filter if `part` is empty because the filter has ended.
    fn not_understood(&self, part: &str) -> Error {
        let shown = if part.is_empty() { self.filter } else { part };
        anyhow!("`--jq` does not understand `{shown}`: {GRAMMAR}")
    }
}

/// The step of `[]`, `[2]` or `[2:5]`.
fn bracket_step(token: &Captures<'_>) -> Step {
    let from = &token["from"];
    if token.name("colon").is_some() {
        Step::Select(Selector::Slice { from: from.parse().ok(), to: token["to"].parse().ok() })
    } else if from.is_empty() {
        Step::Each
    } else {
        // On a list, a key that is a number is an index.
        Step::Select(Selector::Key(from.to_owned()))
    }
}
