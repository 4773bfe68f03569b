//! Reads and extends a changelog in the form of keepachangelog.com.
//! No existing line is changed, apart from the `[Unreleased]: URL` link definition.

use std::ops::Range;

use semver::Version;

pub(super) const CHANGELOG: &str = "CHANGELOG.md";
/// What people write where there are no notes yet, in lower case and without punctuation around it.
const FILLER: [&str; 9] = ["", "none", "n/a", "tbd", "todo", "nothing", "nothing yet", "no changes", "no changes yet"];

/// A changelog's text, and where its sections start.
pub(super) struct Changelog<'a> {
    /// Each line has its line end.
    lines: Vec<&'a str>,
    headings: Vec<Heading>,
}

/// A heading that starts a section: any `##` heading, or a heading of another level that names a release.
struct Heading {
    /// The index of its line.
    line: usize,
    /// Its first word, in lower case and without brackets, such as `unreleased` or `1.2.0`.
    word: String,
}

impl<'a> Changelog<'a> {
    pub(super) fn parse(text: &'a str) -> Self {
        let lines: Vec<_> = text.split_inclusive('\n').collect();
        Self { headings: find_headings(&lines), lines }
    }

    /// Whether the changelog has a heading for this version.
    pub(super) fn has_release(&self, version: &str) -> bool {
        let version = version.to_lowercase();
        self.headings.iter().any(|heading| heading.word.trim_start_matches('v') == version)
    }

    /// Whether someone has written notes under `Unreleased`. Bare `###` headings, comments and filler are not notes.
    pub(super) fn has_notes(&self) -> bool {
        let Some(section) = self.unreleased_section() else { return false };
        without_comments(&self.lines[section].concat()).lines().any(is_note)
    }

    /// The notes under `Unreleased`, and the changelog's text without them. `None` if nobody has written any.
    pub(super) fn take_notes(&self) -> Option<(String, String)> {
        if !self.has_notes() {
            return None;
        }
        let section = self.unreleased_section()?;
        let rest = [&self.lines[..section.start], &[self.line_end()], &self.lines[section.end..]].concat();
        Some((self.lines[section].concat(), rest.concat()))
    }

    /// The notes of each candidate, such as 1.1.0-rc.1, that came after the last stable release. The oldest is first.
    pub(super) fn notes_of_candidates(&self) -> Vec<String> {
        let mut notes = Vec::new();
        for (index, heading) in self.headings.iter().enumerate() {
            match Version::parse(heading.word.trim_start_matches('v')) {
                Ok(version) if version.pre.is_empty() => break,
                Ok(_) => notes.insert(0, self.lines[self.section(index)].concat()),
                Err(_) => {}
            }
        }
        notes
    }

    /// Returns the text with a new section for the release. Notes under `Unreleased` become that section.
    /// `draft` goes right below the new heading, so the caller passes an empty one if there are such notes.
    pub(super) fn with_release(&self, version: &str, date: &str, tag: &str, draft: &str) -> String {
        let mut addition = format!("## [{version}] - {date}\n{draft}");
        let position = match self.unreleased_section() {
            Some(notes) if self.has_notes() => notes.start,
            // Placeholders such as a bare `### Added` stay under `Unreleased`, for the next release.
            Some(placeholders) => placeholders.end,
            None => {
                addition.insert_str(0, "## [Unreleased]\n\n");
                let first_heading = 0;
                self.start_of_heading_or_links(first_heading)
            }
        };
        let (before, after) = self.lines.split_at(position);
        let line_end = self.line_end();

        let mut text = before.concat();
        text += &set_apart(&addition, before, after).replace('\n', line_end);
        for line in after {
            let links = links_after_release(line, version, tag, line_end);
            text += links.as_deref().unwrap_or(line);
        }
        text
    }

    /// Finds the lines below the `Unreleased` heading.
    fn unreleased_section(&self) -> Option<Range<usize>> {
        let index = self.headings.iter().position(|heading| heading.word == "unreleased")?;
        Some(self.section(index))
    }

    /// Finds the lines below the heading at `index`.
    fn section(&self, index: usize) -> Range<usize> {
        let heading_line = self.headings[index].line;
        let is_underlined = !self.lines[heading_line].contains('#');
        let start = if is_underlined { heading_line + 2 } else { heading_line + 1 };
        start..self.start_of_heading_or_links(index + 1)
    }

    /// Returns the line of the heading at `index`. If there is no such heading, it returns `start_of_links`.
    fn start_of_heading_or_links(&self, index: usize) -> usize {
        match self.headings.get(index) {
            Some(heading) => heading.line,
            None => self.start_of_links(),
        }
    }

    /// Finds the first of the link definitions that end the file. Without any, it returns the number of lines.
    fn start_of_links(&self) -> usize {
        let mut start = self.lines.len();
        for (index, line) in self.lines.iter().enumerate().rev() {
            if is_link_definition(line) {
                start = index;
            } else if !is_blank(line) {
                break;
            }
        }
        start
    }

    /// Returns the line end that the file uses, as its first line shows.
    fn line_end(&self) -> &'static str {
        if self.lines.first().is_some_and(|line| line.ends_with("\r\n")) { "\r\n" } else { "\n" }
    }
}

/// Finds the headings that start sections, outside code blocks and HTML comments.
fn find_headings(lines: &[&str]) -> Vec<Heading> {
    let mut headings = Vec::new();
    let mut in_code_block = false;
    let mut in_comment = false;
    for (index, line) in lines.iter().enumerate() {
        let line = line.trim_start_matches(['\u{feff}', ' ']);
        if line.starts_with("```") || line.starts_with("~~~") {
            in_code_block = !in_code_block;
        }
        if line.contains("-->") {
            in_comment = false;
        } else if line.starts_with("<!--") && !in_code_block {
            in_comment = true;
        }
        if in_code_block || in_comment {
            continue;
        }
        let next_line = lines.get(index + 1).unwrap_or(&"");
        if let Some(word) = heading_word(line, next_line) {
            headings.push(Heading { line: index, word });
        }
    }
    headings
}

/// Returns the first word of a line, if the line is a heading that starts a section.
fn heading_word(line: &str, next_line: &str) -> Option<String> {
    let title = line.trim_start_matches('#');
    let level = line.len() - title.len();
    let mut words = title.split(|c: char| c.is_whitespace() || "[]():*".contains(c));
    let word = words.find(|word| !word.is_empty())?.to_lowercase();
    let names_release = word == "unreleased" || Version::parse(word.trim_start_matches('v')).is_ok();
    // A line without any `#` is a heading only if it is underlined.
    let starts_section = match level {
        0 => names_release && is_underline(next_line),
        2 => true,
        _ => names_release,
    };
    starts_section.then_some(word)
}

/// Whether the line is a row of `=` or `-`, which makes the line above it a heading.
fn is_underline(line: &str) -> bool {
    let line = line.trim();
    line.len() > 1 && line.chars().all(|c| c == '=' || c == '-')
}

fn is_blank(line: &str) -> bool {
    line.trim().is_empty()
}

fn is_link_definition(line: &str) -> bool {
    line.starts_with('[') && line.contains("]: ")
}

fn is_note(line: &str) -> bool {
    let line = line.trim();
    let words = line.trim_matches(|c: char| !c.is_alphanumeric()).to_lowercase();
    !line.starts_with("###") && !FILLER.contains(&words.as_str())
}

fn without_comments(text: &str) -> String {
    let mut kept = String::new();
    for part in text.split("<!--") {
        match part.split_once("-->") {
            Some((_comment, rest)) => kept += rest,
            None => kept += part,
        }
    }
    kept
}

/// Pads `addition` so that it starts on a line of its own, with a blank line between it and any text around it.
fn set_apart(addition: &str, before: &[&str], after: &[&str]) -> String {
    let mut text = String::new();
    if let Some(previous) = before.last() {
        if !previous.ends_with('\n') {
            text.push('\n');
        }
        if !is_blank(previous) {
            text.push('\n');
        }
    }
    text += addition;
    if after.first().is_some_and(|next| !is_blank(next)) {
        text.push('\n');
    }
    text
}

/// If the line is `[Unreleased]: URL/compare/OLD...HEAD`, returns the two lines that replace it:
/// `[Unreleased]: URL/compare/TAG...HEAD` and `[VERSION]: URL/compare/OLD...TAG`.
fn links_after_release(line: &str, version: &str, tag: &str, line_end: &str) -> Option<String> {
    let (label, target) = line.strip_prefix('[')?.split_once("]: ")?;
    if !label.eq_ignore_ascii_case("unreleased") {
        return None;
    }
    let (repository, range) = target.split_once("/compare/")?;
    let (previous_tag, rest) = range.split_once("...")?;
    let (head, original_line_end) = rest.split_at(rest.trim_end().len());

    let unreleased_link = format!("[{label}]: {repository}/compare/{tag}...{head}");
    let release_link = format!("[{version}]: {repository}/compare/{previous_tag}...{tag}");
    Some(format!("{unreleased_link}{line_end}{release_link}{original_line_end}"))
}
