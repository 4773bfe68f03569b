//! The notes of one release, under their `###` headings. They come from commits, or from sections of a changelog.

use indexmap::IndexMap;

use super::message::{CommitKind, CommitMessage};

/// The usual groups in their order. The first holds the notes that stand under no heading.
const GROUPS: [&str; 7] = ["", "Added", "Changed", "Deprecated", "Removed", "Fixed", "Security"];

/// The lines of a release's notes, by the title of their group.
pub(super) struct Draft {
    groups: IndexMap<String, Vec<String>>,
}

impl Draft {
    pub(super) fn new() -> Self {
        Self { groups: GROUPS.iter().map(|title| ((*title).to_owned(), Vec::new())).collect() }
    }

    /// Adds a commit's note. A commit such as `chore:` or `test:` gets none, unless it is breaking.
    pub(super) fn add_commit(&mut self, commit: &CommitMessage) {
        let group = match commit.kind {
            CommitKind::Feature => "Added",
            CommitKind::Fix => "Fixed",
            CommitKind::Security => "Security",
            CommitKind::Housekeeping if !commit.is_breaking => return,
            CommitKind::Housekeeping | CommitKind::Other => "Changed",
        };
        self.add_line(group, &note_of(commit));
    }

    /// Takes out a commit's note, if a section that was added has it.
    pub(super) fn remove_commit(&mut self, commit: &CommitMessage) {
        let note = note_of(commit);
        for lines in self.groups.values_mut() {
            lines.retain(|line| *line != note);
        }
    }

    /// Adds the text below one heading of a changelog.
    pub(super) fn add_section(&mut self, text: &str) {
        for (index, part) in format!("\n{text}").split("\n### ").enumerate() {
            let (title, notes) = if index == 0 { ("", part) } else { part.split_once('\n').unwrap_or((part, "")) };
            for line in notes.trim_matches(['\r', '\n']).lines() {
                self.add_line(title.trim(), line);
            }
        }
    }

    fn add_line(&mut self, group: &str, line: &str) {
        let lines = self.groups.entry(group.to_owned()).or_default();
        // A cherry-picked commit has the same message as its original, and should give one note.
        let is_repeated_note = line.starts_with("- ") && lines.iter().any(|earlier| earlier == line);
        if !is_repeated_note {
            lines.push(line.to_owned());
        }
    }

    /// The notes as they stand below a release's heading. The text is empty if there are none.
    pub(super) fn text(&self) -> String {
        let mut text = String::new();
        for (title, lines) in self.groups.iter().filter(|(_, lines)| !lines.is_empty()) {
            if !title.is_empty() {
                text += &format!("\n### {title}\n");
            }
            text += &format!("\n{}\n", lines.join("\n"));
        }
        text
    }
}

fn note_of(commit: &CommitMessage) -> String {
    let breaking = if commit.is_breaking { "**Breaking:** " } else { "" };
    let scope = commit.scope.as_ref().map(|scope| format!("{scope}: ")).unwrap_or_default();
    format!("- {breaking}{scope}{}", commit.subject)
}
