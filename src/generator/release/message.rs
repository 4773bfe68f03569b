//! Reads a commit message in the form of Conventional Commits: `type(scope)!: subject`.

const BREAKING_FOOTERS: [&str; 2] = ["BREAKING CHANGE:", "BREAKING-CHANGE:"];

/// The parts of a commit's message that decide the next version and the release notes.
pub(super) struct CommitMessage {
    pub(super) kind: CommitKind,
    pub(super) scope: Option<String>,
    pub(super) subject: String,
    pub(super) is_breaking: bool,
}

/// The types of commit that a release tells apart.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum CommitKind {
    Feature,
    Fix,
    Security,
    /// Work that users do not notice, such as on tests or the build.
    Housekeeping,
    /// Any other type, and any message that does not follow the convention.
    Other,
}

impl CommitMessage {
    /// Reads a whole message. If the first line does not follow the convention, that whole line is the subject.
    pub(super) fn parse(text: &str) -> Self {
        let first_line = text.lines().next().unwrap_or("").trim();
        let mut message = Self::parse_conventional(first_line).unwrap_or_else(|| Self {
            kind: CommitKind::Other,
            scope: None,
            subject: first_line.to_owned(),
            is_breaking: false,
        });
        if text.lines().any(is_breaking_footer) {
            message.is_breaking = true;
        }
        message
    }

    fn parse_conventional(first_line: &str) -> Option<Self> {
        let (prefix, subject) = first_line.split_once(':')?;
        let type_and_scope = prefix.trim_end_matches('!');
        let (type_name, scope) = match type_and_scope.split_once('(') {
            Some((type_name, rest)) => (type_name, Some(rest.strip_suffix(')')?)),
            None => (type_and_scope, None),
        };
        Some(Self {
            kind: CommitKind::of_type(type_name)?,
            scope: scope.map(str::to_owned),
            subject: subject.trim().to_owned(),
            is_breaking: prefix.ends_with('!'),
        })
    }
}

impl CommitKind {
    /// Returns `None` for a word that is not one of the convention's types.
    fn of_type(name: &str) -> Option<Self> {
        match name.to_lowercase().as_str() {
            "feat" => Some(Self::Feature),
            "fix" => Some(Self::Fix),
            "security" => Some(Self::Security),
            "style" | "test" | "build" | "ci" | "chore" => Some(Self::Housekeeping),
            "perf" | "refactor" | "revert" | "docs" => Some(Self::Other),
            _ => None,
        }
    }
}

fn is_breaking_footer(line: &str) -> bool {
    BREAKING_FOOTERS.iter().any(|footer| line.starts_with(footer))
}
