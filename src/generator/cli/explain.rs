//! `fnd-gen explain`: says what the code of a diagnostic or a loss means. The words come from the manual's own tables.

use anyhow::{Result, bail};
use pulldown_cmark::{Event, Parser};
use serde::Serialize;
use serde_json::json;

use super::options::Options;
use super::print::{self, out};
use super::status::Status;

/// A table of codes in the manual.
struct Table {
    kind: &'static str,
    page: &'static str,
    text: &'static str,
    /// The heading that the table follows.
    heading: &'static str,
    advice: &'static str,
}

const TABLES: [Table; 2] = [
    Table {
        kind: "diagnostic",
        page: "docs/diagnostics.md",
        text: include_str!("../../../docs/diagnostics.md"),
        heading: "## Codes",
        advice: "A diagnostic is a mistake in your files. An error (E) stops the command, and a warning (W) does not. \
            Each is printed with its place and a fix, and `[lints]` in fnd-gen.toml sets its level.",
    },
    Table {
        kind: "loss",
        page: "docs/translation.md",
        text: include_str!("../../../docs/translation.md"),
        heading: "## Loss codes",
        advice: "A loss is something in a correct source that works differently on a host, or not at all. PORTABILITY.md \
            in the output folder gives each one's effect and remedy, and `[losses]` in fnd-gen.toml accepts it.",
    },
];

#[derive(clap::Args)]
pub(super) struct Explain {
    /// Such as unknown-key or agent-tools
    code: String,
}

#[derive(Serialize)]
struct Explanation {
    kind: &'static str,
    meaning: String,
    advice: &'static str,
    page: &'static str,
}

impl Explain {
    pub(super) fn run(&self, options: &Options) -> Result<Status> {
        // Some codes, such as `hooks`, are in both tables.
        let found: Vec<_> = TABLES.iter().filter_map(|table| table.explanation_of(&self.code)).collect();
        if found.is_empty() {
            bail!("`{}` is not a code; {} and {} list them all", self.code, TABLES[0].page, TABLES[1].page);
        }
        if options.json {
            print::json(&json!({"ok": true, "rows": found}));
            return Ok(Status::Fine);
        }
        let texts = found.iter().map(|Explanation { kind, meaning, advice, page }| {
            format!("{kind} `{}`: {meaning}.\n\n{advice}\nSee {page}.", self.code)
        });
        out!("{}", texts.collect::<Vec<_>>().join("\n\n"));
        Ok(Status::Fine)
    }
}

impl Table {
    fn explanation_of(&self, code: &str) -> Option<Explanation> {
        let (_, section) = self.text.split_once(self.heading)?;
        let mut rows =
            section.lines().filter_map(|line| line.strip_prefix("| ")?.strip_suffix(" |")?.split_once(" | "));
        let (_, other_cells) = rows.find(|(codes, _)| codes.split(", ").any(|listed| listed == format!("`{code}`")))?;
        let meaning = without_links(other_cells.rsplit(" | ").next()?);
        Some(Explanation { kind: self.kind, meaning, advice: self.advice, page: self.page })
    }
}

fn without_links(markdown: &str) -> String {
    let mut text = String::new();
    for event in Parser::new(markdown) {
        match event {
            Event::Text(words) => text += &words,
            Event::Code(code) => text += &format!("`{code}`"),
            _ => {}
        }
    }
    text
}
