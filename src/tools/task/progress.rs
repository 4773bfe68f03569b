//! A task's checklist, `progress.md`. An edit changes one row, and keeps every other line.

use anyhow::Result;

use crate::project::checklist::ChecklistRow;
use crate::tools::failure::Status;

/// The checklist that a new task starts with.
pub(super) const NEW_CHECKLIST: &str = "\
- [ ] Ticket read
- [ ] Technical approach
- [ ] Plan approved
- [ ] Implemented
- [ ] QA
- [ ] Reviewed and committed
- [ ] Pull request
- [ ] Steps to test
";

/// What a row is to say.
pub(super) enum Mark<'a> {
    /// Without a new proof, the row keeps the one that it has.
    Done { proof: Option<&'a str> },
    /// The proof goes, since it no longer holds.
    Open,
}

/// Returns the checklist with the row `name` marked.
pub(super) fn with_mark(checklist: &str, name: &str, mark: &Mark<'_>) -> Result<String> {
    let mut lines: Vec<String> = checklist.split_inclusive('\n').map(str::to_owned).collect();
    let index = find_row(&lines, name)?;
    lines[index] = marked(&lines[index], mark);
    Ok(lines.concat())
}

/// The index of the line whose row is called `name`, or else of the only one whose name starts so. Case does not count.
fn find_row(lines: &[String], name: &str) -> Result<usize> {
    let wanted = name.trim().to_lowercase();
    let mut names = Vec::new();
    let mut candidates = Vec::new();
    for (index, line) in lines.iter().enumerate() {
        let Some(row) = ChecklistRow::parse(line) else { continue };
        let row_name = name_of(&row);
        let plain_name = row_name.trim_matches('*').to_lowercase();
        if plain_name == wanted {
            return Ok(index);
        }
        if plain_name.starts_with(&wanted) {
            candidates.push(index);
        }
        names.push(row_name);
    }
    match candidates[..] {
        [only] if !wanted.is_empty() => Ok(only),
        _ => Err(Status::Refused.because("no_such_row", format!("name one of these rows: {}", names.join(", ")))),
    }
}

/// A row's text without its proof.
fn name_of<'a>(row: &ChecklistRow<'a>) -> &'a str {
    row.text.split_once(": ").map_or(row.text, |(name, _proof)| name.trim_end())
}

fn marked(line: &str, mark: &Mark<'_>) -> String {
    let Some(row) = ChecklistRow::parse(line) else { return line.to_owned() };
    let bullet = line.split('[').next().unwrap_or("");
    let line_end = &line[line.trim_end_matches(['\r', '\n']).len()..];
    let content = match mark {
        Mark::Done { proof: Some(proof) } => format!("[x] {}: {proof}", name_of(&row)),
        Mark::Done { proof: None } => format!("[x] {}", row.text),
        Mark::Open => format!("[ ] {}", name_of(&row)),
    };
    format!("{bullet}{content}{line_end}")
}
