//! `fnd-tools decisions`: gives a new decision record its number and its file, and keeps the index of all records.

use std::path::Path;

use anyhow::Result;
use serde_json::{Value, json};

use super::project_file::{self, as_cell};
use crate::base::marked_block::MarkedBlock;
use crate::base::text::{on_one_line, slug_of};
use crate::base::time;
use crate::project::decisions::{self, Decision};
use crate::tools::failure::Status;
use crate::tools::verb::{Verb, checkout_root};

const INDEX: MarkedBlock = MarkedBlock("fnd decisions");
const MAX_TITLE_CHARACTERS: usize = 100;
const MAX_SLUG_CHARACTERS: usize = 50;
const SECTIONS: &str = "## Context\n\n## Options\n\n## Decision\n\n## Consequences\n";

#[derive(clap::Args)]
pub(in crate::tools) struct Decisions {
    #[command(subcommand)]
    action: Action,
}

#[derive(clap::Subcommand)]
enum Action {
    /// Start a record with the status `proposed`, unless one has this title
    New {
        title: String,
        /// The number of a record that this one replaces, once it is accepted
        #[arg(long, value_name = "NUMBER")]
        supersedes: Vec<u32>,
    },
    /// List the records, and write the index in their folder's README.md
    Index,
}

impl Verb for Decisions {
    fn run(&self) -> Result<Value> {
        let root = checkout_root()?;
        match &self.action {
            Action::New { title, supersedes } => {
                let answer = start_record(&root, &on_one_line(title, usize::MAX), supersedes)?;
                write_index(&root)?;
                Ok(answer)
            }
            Action::Index => write_index(&root),
        }
    }
}

fn start_record(root: &Path, title: &str, supersedes: &[u32]) -> Result<Value> {
    if slug_of(title).is_empty() || title.chars().count() > MAX_TITLE_CHARACTERS {
        let hint = format!("give a title in words, of up to {MAX_TITLE_CHARACTERS} characters");
        return Err(Status::Usage.because("invalid_title", hint));
    }
    let folder = decisions::folder(root);
    let records = decisions::read_all(root);
    if let Some(missing) = supersedes.iter().find(|number| records.iter().all(|record| record.number != **number)) {
        return Err(Status::Refused.because("not_found", format!("{folder} has no record {missing}")));
    }
    let is_this_one = |record: &&Decision| {
        record.title.to_lowercase() == title.to_lowercase()
            && record.status != "superseded"
            && !supersedes.contains(&record.number)
    };
    if let Some(record) = records.iter().find(is_this_one) {
        return Ok(
            json!({"number": record.number, "file": format!("{folder}/{}", record.file_name), "changed": false}),
        );
    }
    let number = records.last().map_or(1, |last| last.number.saturating_add(1));
    let slug: String = slug_of(title).chars().take(MAX_SLUG_CHARACTERS).collect();
    let file = format!("{folder}/{number:04}-{}.md", slug.trim_end_matches('-'));
    let replaced = if supersedes.is_empty() { String::new() } else { format!("supersedes: {supersedes:?}\n") };
    // A JSON string is also one of YAML.
    let frontmatter =
        format!("title: {}\nstatus: proposed\ndate: {}\n{replaced}", json!(title), time::day_of(time::now()));
    let changed = project_file::create(root, &file, &format!("---\n{frontmatter}---\n\n{SECTIONS}"))?;
    Ok(json!({"number": number, "file": file, "changed": changed}))
}

pub(super) fn write_index(root: &Path) -> Result<Value> {
    let folder = decisions::folder(root);
    let records = decisions::read_all(root);
    let mut table = "| Number | Decision | Status |\n|---|---|---|".to_owned();
    let mut rows = Vec::new();
    for Decision { number, file_name, title, status, .. } in &records {
        let link = file_name.replace('%', "%25").replace(' ', "%20").replace('(', "%28").replace(')', "%29");
        table += &format!("\n| {number} | [{}]({link}) | {status} |", as_cell(title));
        rows.push(json!({"number": number, "status": status, "title": title, "file": format!("{folder}/{file_name}")}));
    }
    let index = format!("{folder}/README.md");
    let changed = project_file::put_block(root, &index, "# Decisions\n", &INDEX, &table)?;
    // Two branches can each take the next number.
    let twice = records.windows(2).find(|two| two[0].number == two[1].number);
    let warning =
        twice.map(|two| format!("{} and {} have one number; renumber the later", two[0].file_name, two[1].file_name));
    Ok(json!({"rows": rows, "index": index, "changed": changed, "warn": warning}))
}
