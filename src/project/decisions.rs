//! A project's decision records: one numbered Markdown file for each choice that is settled.
//!
//! Ours have their title and status in the frontmatter. The usual forms of other tools are read too, in which the title
//! is the first heading, and the status stands on a `Status:` line or under a heading of that name.

use std::path::{Path, PathBuf};

use super::checkout;
use crate::analysis::frontmatter::Frontmatter;
use crate::base::folders::readable_entries;

/// Where projects keep them. The first is ours.
pub(crate) const FOLDERS: [&str; 4] = ["docs/decisions", "docs/adr", "doc/adr", "adr"];

pub(crate) struct Decision {
    pub(crate) number: u32,
    pub(crate) file_name: String,
    pub(crate) title: String,
    /// The first word of its status, in lower case, such as `accepted`. It is `superseded` too once an accepted record
    /// names this one under `supersedes`.
    pub(crate) status: String,
    supersedes: Vec<u32>,
}

/// The first of the usual folders that the project has, or else ours, from the checkout's root.
pub(crate) fn folder(checkout_root: &Path) -> &'static str {
    FOLDERS.into_iter().find(|folder| checkout_root.join(folder).is_dir()).unwrap_or(FOLDERS[0])
}

/// The project's records, oldest first.
pub(crate) fn read_all(checkout_root: &Path) -> Vec<Decision> {
    let files: Vec<PathBuf> =
        readable_entries(&checkout_root.join(folder(checkout_root))).map(|entry| entry.path()).collect();
    let mut decisions: Vec<_> = files.iter().filter_map(|file| Decision::read(checkout_root, file)).collect();
    decisions.sort_by(|a, b| (a.number, &a.file_name).cmp(&(b.number, &b.file_name)));

    let in_force = decisions.iter().filter(|decision| matches!(&*decision.status, "accepted" | "superseded"));
    let superseded: Vec<u32> = in_force.flat_map(|decision| decision.supersedes.clone()).collect();
    for decision in decisions.iter_mut().filter(|decision| superseded.contains(&decision.number)) {
        "superseded".clone_into(&mut decision.status);
    }
    decisions
}

/// The number in a file's name or in a reference, such as `0007-use-sqlite.md`, `ADR-7` or `7`.
pub(crate) fn number_in(name: &str) -> Option<u32> {
    let lower_case = name.to_lowercase();
    let digits = lower_case.trim_start_matches("adr").trim_start_matches(['-', '_', ' ']);
    digits.split(|c: char| !c.is_ascii_digit()).next()?.parse().ok()
}

impl Decision {
    fn read(checkout_root: &Path, file: &Path) -> Option<Self> {
        let file_name = file.file_name()?.to_str().filter(|name| name.ends_with(".md"))?;
        let number = number_in(file_name)?;
        // A record that cannot be read still holds its number.
        let text = checkout::read(checkout_root, file).unwrap_or_default();
        let (frontmatter, body) = Frontmatter::split(&text).unwrap_or((Frontmatter::default(), &text));
        let title = frontmatter.first("title").or_else(|| title_in(body)).unwrap_or(file_name);
        let status = frontmatter.first("status").or_else(|| status_in(body)).unwrap_or("unknown");
        let first_word = status.split(|c: char| !c.is_alphabetic()).find(|word| !word.is_empty());
        Some(Self {
            number,
            file_name: file_name.to_owned(),
            title: title.to_owned(),
            status: first_word.unwrap_or("unknown").to_lowercase(),
            supersedes: frontmatter.values("supersedes").iter().filter_map(|name| number_in(name)).collect(),
        })
    }
}

/// The first heading, without a number such as `7.` or `ADR-7:` before it.
fn title_in(body: &str) -> Option<&str> {
    let heading = body.lines().find_map(|line| line.strip_prefix("# "))?.trim();
    match heading.split_once(['.', ':']) {
        Some((label, title)) if number_in(label).is_some() && label.ends_with(|c: char| c.is_ascii_digit()) => {
            Some(title.trim())
        }
        _ => Some(heading),
    }
}

fn status_in(body: &str) -> Option<&str> {
    let mut lines = body.lines().map(|line| line.trim_matches(['#', '-', '*', ' '])).filter(|line| !line.is_empty());
    let after_label = lines.find_map(|line| line.strip_prefix("Status").filter(|rest| !rest.starts_with(' ')))?;
    if after_label.contains(char::is_alphabetic) { Some(after_label) } else { lines.next() }
}
