//! A changelog in the form of keepachangelog.com. Lines are only added, apart from the `Unreleased` link.

use super::history::Entry;

pub(super) const CHANGELOG: &str = "CHANGELOG.md";
const FILLER: [&str; 9] = ["", "none", "n/a", "tbd", "todo", "nothing", "nothing yet", "no changes", "no changes yet"];

pub(super) struct Changelog<'a> {
    /// With their line ends.
    lines: Vec<&'a str>,
    /// The line of each `##` heading and of any other that names a release, and its first word without brackets.
    headings: Vec<(usize, String)>,
}

impl<'a> Changelog<'a> {
    pub(super) fn parse(text: &'a str) -> Self {
        let (lines, mut in_fence, mut in_comment): (Vec<_>, _, _) =
            (text.split_inclusive('\n').collect(), false, false);
        let headings = lines.iter().enumerate().filter_map(|(at, line)| {
            let line = line.trim_start_matches(['\u{feff}', ' ']);
            in_fence ^= line.starts_with("```") || line.starts_with("~~~");
            in_comment = (in_comment || !in_fence && line.starts_with("<!--")) && !line.contains("-->");
            let title = Some(line.trim_start_matches('#')).filter(|_| !in_fence && !in_comment)?;
            let word = title
                .split(|c: char| c.is_whitespace() || "[]():*".contains(c))
                .find(|word| !word.is_empty())?
                .to_lowercase();
            let is_release = word == "unreleased" || semver::Version::parse(word.trim_start_matches('v')).is_ok();
            let is_heading = match line.len() - title.len() {
                0 => is_release && is_underline(lines.get(at + 1)),
                level => level == 2 || is_release,
            };
            is_heading.then_some((at, word))
        });
        Self { headings: headings.collect(), lines }
    }

    pub(super) fn has(&self, version: &str) -> bool {
        self.headings.iter().any(|(_, word)| word.trim_start_matches('v') == version.to_lowercase())
    }

    /// The lines below the `Unreleased` heading.
    fn unreleased(&self) -> Option<std::ops::Range<usize>> {
        let index = self.headings.iter().position(|(_, word)| word == "unreleased")?;
        let end = self.headings.get(index + 1).map_or_else(|| self.links_start(), |(at, _)| *at);
        let (at, is_marked) = (self.headings[index].0, |at: usize| self.lines[at].contains('#'));
        Some(at + if is_marked(at) { 1 } else { 2 }..end)
    }

    /// Where the link definitions that end the file begin.
    fn links_start(&self) -> usize {
        let is_link = |line: &str| line.starts_with('[') && line.contains("]: ");
        let text_end =
            self.lines.iter().rposition(|line| !is_link(line) && !line.trim().is_empty()).map_or(0, |at| at + 1);
        (text_end..self.lines.len()).find(|at| is_link(self.lines[*at])).unwrap_or(self.lines.len())
    }

    /// Bare `###` headings, comments and filler are a form that nobody has filled in.
    pub(super) fn has_notes(&self) -> bool {
        let section = self.unreleased().map(|lines| self.lines[lines].concat()).unwrap_or_default();
        let uncommented: String =
            section.split("<!--").map(|part| part.split_once("-->").map_or(part, |(_, rest)| rest)).collect();
        uncommented.lines().map(str::trim).any(|line| {
            let words = line.trim_matches(|c: char| !c.is_alphanumeric()).to_lowercase();
            !line.starts_with("###") && !FILLER.contains(&words.as_str())
        })
    }

    /// The text with the release's heading over the unreleased notes, or else over `draft`.
    pub(super) fn release(&self, version: &str, date: &str, tag: &str, draft: &str) -> String {
        let end = if self.lines.first().is_some_and(|line| line.ends_with("\r\n")) { "\r\n" } else { "\n" };
        let heading = format!("## [{version}] - {date}\n{draft}");
        let (at, added) = match self.unreleased() {
            Some(notes) if self.has_notes() => (notes.start, heading),
            Some(form) => (form.end, heading),
            None => (
                self.headings.first().map_or_else(|| self.links_start(), |(at, _)| *at),
                format!("## [Unreleased]\n\n{heading}"),
            ),
        };
        let is_text =
            |at: Option<usize>| at.and_then(|at| self.lines.get(at)).is_some_and(|line| !line.trim().is_empty());
        let mut text = self.lines[..at].concat();
        let unfinished = if text.is_empty() || text.ends_with('\n') { "" } else { "\n" };
        let gap = |is_needed| if is_needed { "\n" } else { "" };
        text +=
            &[unfinished, gap(is_text(at.checked_sub(1))), &added, gap(is_text(Some(at)))].concat().replace('\n', end);
        for line in &self.lines[at..] {
            let link = line.split_once("]: ").filter(|(label, _)| label.eq_ignore_ascii_case("[unreleased")).and_then(
                |(label, target)| {
                    let (site, range) = target.split_once("/compare/")?;
                    let (last, rest) = range.split_once("...")?;
                    let own_end = &rest[rest.trim_end().len()..];
                    Some(format!(
                        "{label}]: {site}/compare/{tag}...{}{end}[{version}]: {site}/compare/{last}...{tag}{own_end}",
                        rest.trim_end()
                    ))
                },
            );
            text += link.as_deref().unwrap_or(line);
        }
        text
    }
}

fn is_underline(line: Option<&&str>) -> bool {
    line.is_some_and(|line| line.trim().len() > 1 && line.trim().chars().all(|c| "=-".contains(c)))
}

/// Release notes from commits. Housekeeping is left out, unless it is breaking.
pub(super) fn draft(entries: &[Entry]) -> String {
    let group = |entry: &Entry| match entry.kind.as_str() {
        "feat" => "Added",
        "fix" => "Fixed",
        "security" => "Security",
        "style" | "test" | "build" | "ci" | "chore" if !entry.is_breaking => "",
        _ => "Changed",
    };
    let mut text = String::new();
    for title in ["Added", "Changed", "Fixed", "Security"] {
        // A cherry-pick repeats its commit.
        let mut seen = std::collections::HashSet::new();
        let line = |entry: &Entry| {
            let scope = entry.scope.as_ref().map(|scope| format!("{scope}: ")).unwrap_or_default();
            format!("- {}{scope}{}\n", if entry.is_breaking { "**Breaking:** " } else { "" }, entry.subject)
        };
        let lines: String = entries
            .iter()
            .filter(|entry| group(entry) == title)
            .map(line)
            .filter(|line| seen.insert(line.clone()))
            .collect();
        if !lines.is_empty() {
            text += &format!("\n### {title}\n\n{lines}");
        }
    }
    text
}
