//! A hook's `matcher`, with Claude Code's meaning.

use regex_lite::Regex;

/// Selects the tools, agents or causes for which a hook runs.
pub(crate) enum Matcher<'a> {
    /// Matches everything.
    All,
    /// Matches these exact, case-sensitive names.
    Names(Vec<&'a str>),
    /// Matches a name that has this regular expression anywhere in it.
    Pattern(Regex),
}

impl<'a> Matcher<'a> {
    /// Reads plain names between `|` or `,` as a list, and any other text as a regular expression.
    pub(crate) fn parse(text: &'a str) -> Result<Self, regex_lite::Error> {
        if matches!(text, "" | "*") {
            return Ok(Self::All);
        }
        let is_list_of_names = text.chars().all(|c| c.is_ascii_alphanumeric() || "_-|, ".contains(c));
        if is_list_of_names {
            return Ok(Self::Names(text.split(['|', ',']).map(str::trim).collect()));
        }
        Regex::new(text).map(Self::Pattern)
    }

    pub(crate) fn matches(&self, subject: &str) -> bool {
        match self {
            Self::All => true,
            Self::Names(names) => names.contains(&subject),
            Self::Pattern(pattern) => pattern.is_match(subject),
        }
    }
}
