//! Reads a commit message in the form of Conventional Commits: `type(scope)!: subject`.
//!
//! A squashed commit lists the messages of several commits in its body. Each of them is read as a message of its own.

const BREAKING_FOOTERS: [&str; 2] = ["BREAKING CHANGE:", "BREAKING-CHANGE:"];
/// The first line that `git merge --squash` writes. The messages below it are indented.
const SQUASH_HEADLINE: &str = "Squashed commit of the following";
const SQUASH_INDENT: &str = "    ";
/// How the first line of a revert starts, in lower case. Git calls the revert of a revert `Reapply`.
const REVERT_OPENINGS: [&str; 4] = ["revert \"", "revert:", "revert(", "reapply \""];
/// The words after which a revert's body names the commits that it undoes.
const REVERTED_ID_OPENINGS: [&str; 2] = ["This reverts commit ", "Refs: "];
const MIN_ID_DIGITS: usize = 7;

/// The parts of a commit's message that decide the next version and the release notes.
pub(super) struct CommitMessage {
    /// The first line, without the number of a pull request at its end.
    pub(super) headline: String,
    pub(super) kind: CommitKind,
    pub(super) scope: Option<String>,
    pub(super) subject: String,
    pub(super) is_breaking: bool,
    pub(super) revert: Option<Revert>,
}

/// What a revert says of the change that it undoes.
pub(super) struct Revert {
    /// The first line of that change's message.
    pub(super) headline: String,
    /// The commits that the body names, by their ids or the starts of those.
    pub(super) ids: Vec<String>,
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
    /// Reads a commit's whole message, which gives one message for each commit that was squashed into it.
    pub(super) fn parse_all(text: &str) -> Vec<Self> {
        let mut parts = split_squashed(text).into_iter().map(|lines| Self::parse(&lines));
        let Some(own) = parts.next() else { return Vec::new() };
        let mut messages: Vec<Self> = parts.collect();
        // A title such as `Rework a (#7)` only sums up the entries below it, unless those give users nothing to read.
        let is_summary = Self::parse_conventional(&own.headline).is_none()
            && !own.is_breaking
            && own.revert.is_none()
            && messages.iter().any(|message| message.kind != CommitKind::Housekeeping);
        if !is_summary {
            messages.retain(|message| message.headline != own.headline || message.is_breaking != own.is_breaking);
            messages.insert(0, own);
        }
        messages
    }

    /// Reads one message. If the first line does not follow the convention, that whole line is the subject.
    fn parse(lines: &[&str]) -> Self {
        let first_line = lines.first().map_or("", |line| line.trim());
        let mut message = Self::parse_conventional(first_line).unwrap_or_else(|| Self {
            headline: headline_of(first_line).to_owned(),
            kind: CommitKind::Other,
            scope: None,
            subject: first_line.to_owned(),
            is_breaking: false,
            revert: None,
        });
        if lines.iter().any(|line| is_breaking_footer(line.trim_start())) {
            message.is_breaking = true;
        }
        if is_revert(first_line) {
            message.revert = Some(Revert::parse(&message.headline, lines));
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
            headline: headline_of(first_line).to_owned(),
            kind: CommitKind::of_type(type_name)?,
            scope: scope.map(str::to_owned),
            subject: subject.trim().to_owned(),
            is_breaking: prefix.ends_with('!'),
            revert: None,
        })
    }
}

/// Splits a message into its own lines, and then the lines of each entry of a squashed commit.
fn split_squashed(text: &str) -> Vec<Vec<&str>> {
    let bullets: &[&str] = if text.starts_with(SQUASH_HEADLINE) { &[SQUASH_INDENT] } else { &["* ", "- "] };
    let mut lines = text.lines();
    let mut parts = vec![Vec::from_iter(lines.next())];
    for line in lines {
        if let Some(entry) = bullets.iter().find_map(|bullet| line.strip_prefix(bullet))
            && (CommitMessage::parse_conventional(entry).is_some() || is_revert(entry))
        {
            parts.push(vec![entry]);
        } else if let Some(part) = parts.last_mut() {
            part.push(line);
        }
    }
    parts
}

/// The first line of a message, without the ` (#7)` that a forge appends when it merges a pull request.
pub(super) fn headline_of(message: &str) -> &str {
    let line = message.lines().next().unwrap_or("").trim();
    match line.strip_suffix(')').and_then(|rest| rest.rsplit_once(" (#")) {
        Some((headline, number)) if number.parse::<u64>().is_ok() => headline,
        _ => line,
    }
}

fn is_revert(first_line: &str) -> bool {
    let line = first_line.to_lowercase();
    REVERT_OPENINGS.iter().any(|opening| line.starts_with(opening))
}

impl Revert {
    /// Reads `Revert "feat: add b"` or `revert: add b`, and the body below it.
    fn parse(headline: &str, lines: &[&str]) -> Self {
        let reverted = headline.split_once(' ').map_or("", |(_opening, rest)| rest).trim();
        let unquoted = reverted.strip_prefix('"').and_then(|rest| rest.strip_suffix('"')).unwrap_or(reverted);
        let mut ids = Vec::new();
        for line in lines {
            let Some(rest) = REVERTED_ID_OPENINGS.iter().find_map(|opening| line.trim().strip_prefix(opening)) else {
                continue;
            };
            let words = rest.split(|c: char| !c.is_ascii_hexdigit());
            ids.extend(words.filter(|word| word.len() >= MIN_ID_DIGITS).map(str::to_owned));
        }
        Self { headline: headline_of(unquoted).to_owned(), ids }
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
