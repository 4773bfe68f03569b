//! A hook's `matcher`, with Claude Code's meaning.

use regex_lite::Regex;

pub(crate) enum Matcher<'a> {
    All,
    /// Exact, case-sensitive names.
    Names(Vec<&'a str>),
    /// Unanchored.
    Pattern(Regex),
}

impl<'a> Matcher<'a> {
    pub(crate) fn parse(text: &'a str) -> Result<Self, regex_lite::Error> {
        if matches!(text, "" | "*") {
            Ok(Self::All)
        } else if text.chars().all(|c| c.is_ascii_alphanumeric() || "_-|, ".contains(c)) {
            Ok(Self::Names(text.split(['|', ',']).map(str::trim).collect()))
        } else {
            Regex::new(text).map(Self::Pattern)
        }
    }

    pub(crate) fn matches(&self, subject: &str) -> bool {
        match self {
            Self::All => true,
            Self::Names(names) => names.contains(&subject),
            Self::Pattern(pattern) => pattern.is_match(subject),
        }
    }
}
