//! Shortens a list of files or packages: a path on each line, the rows of `ls -l`, or a tree.
//!
//! Every name stays, except those inside a folder of dependencies that the command did not ask for.

use std::collections::HashMap;

use indexmap::IndexMap;

use super::report::Report;
use crate::analysis::slim::failure_reports::matches_one_of;

/// The folders whose content is nobody's own work.
pub(crate) const DEPENDENCY_FOLDERS: [&str; 6] =
    ["node_modules", ".git", ".venv", "venv", "__pycache__", "site-packages"];
const TREE_DRAWING: [char; 7] = ['│', '├', '└', '─', '┬', ' ', '\u{a0}'];
/// `npm ls` draws a level with two characters, and `tree` with four.
const TREE_LEVEL_WIDTH: usize = 2;
/// The rows of `ls -la` that each folder has.
const EMPTY_ROWS: &[&str] = &["total *", "d* .", "d* .."];
/// In a row of `ls -l`, the mode, the number of links, the owner and the group come first.
const OWNERSHIP_FIELDS: usize = 4;

/// Leaves out what lies inside the folders of dependencies. The folders themselves stay.
pub(super) fn leave_out_dependencies(report: &mut Report) {
    let mut at = 0;
    while at < report.lines.len() {
        let line = report.text(at);
        let (depth, name) = split_tree_line(line);
        let inside = if depth > 0 && DEPENDENCY_FOLDERS.contains(&name.trim_end_matches('/')) {
            at + 1..report.end_of_run(at + 1, |below| split_tree_line(below).0 > depth)
        } else if line.strip_suffix(':').is_some_and(|folder| is_inside_dependencies(&format!("{folder}/"))) {
            // `ls -R` has a paragraph for each folder.
            at..report.end_of_run(at, |below| !below.is_empty())
        } else if is_path(line) && is_inside_dependencies(line) {
            at..at + 1
        } else {
            at + 1..at + 1
        };
        at = inside.end;
        for line in inside {
            report.leave_out(line..line + 1, "line");
            report.remark(format!("They are inside folders such as {}.", DEPENDENCY_FOLDERS[..2].join(" and ")));
        }
    }
}

fn is_inside_dependencies(path: &str) -> bool {
    path.rsplit('/').skip(1).any(|folder| DEPENDENCY_FOLDERS.contains(&folder))
}

/// Says the same in fewer words.
pub(super) fn compact(report: &mut Report) {
    group_paths_by_folder(report);
    state_usual_ownership_once(report);
    for at in 0..report.lines.len() {
        let (depth, name) = split_tree_line(report.text(at));
        if depth == 0 || report.lines[at].is_left_out {
            continue;
        }
        if name.ends_with(" deduped") {
            report.leave_out(at..at + 1, "deduped package");
        } else {
            report.lines[at].text = format!("{}{name}", " ".repeat(depth / TREE_LEVEL_WIDTH));
        }
    }
}

/// The width of the drawing with which a tree's line starts, and the name after it. Any other line has the width 0.
fn split_tree_line(line: &str) -> (usize, &str) {
    let name = line.trim_start_matches(TREE_DRAWING);
    let drawing = &line[..line.len() - name.len()];
    if drawing.contains('─') { (drawing.chars().count(), name) } else { (0, line) }
}

/// A path with a space in it is left as it is, since names are then set apart by spaces.
fn is_path(line: &str) -> bool {
    line.contains('/') && !line.contains(char::is_whitespace) && !line.ends_with(':')
}

/// Turns the paths in each folder into one line, such as `src/cart/: total.ts tax.ts`.
fn group_paths_by_folder(report: &mut Report) {
    let mut lines_by_folder: IndexMap<String, Vec<usize>> = IndexMap::new();
    for (at, line) in report.lines.iter().enumerate().filter(|(_, line)| !line.is_left_out && is_path(&line.text)) {
        if let Some((folder, _name)) = line.text.trim_end_matches('/').rsplit_once('/') {
            lines_by_folder.entry(format!("{folder}/")).or_default().push(at);
        }
    }
    for (folder, lines) in lines_by_folder.into_iter().filter(|(_, lines)| lines.len() > 1) {
        let names: Vec<_> = lines.iter().map(|at| &report.text(*at)[folder.len()..]).collect();
        report.lines[lines[0]].text = format!("{folder}: {}", names.join(" "));
        for at in &lines[1..] {
            report.drop_silently(*at..at + 1);
        }
        report.remark("The names in one folder stand after its path.".to_owned());
    }
}

/// Takes the commonest mode and owner out of the rows of `ls -l` that have them.
fn state_usual_ownership_once(report: &mut Report) {
    let mut counts: HashMap<String, usize> = HashMap::new();
    for (ownership, _) in report.lines.iter().filter_map(|line| split_long_row(&line.text)) {
        *counts.entry(ownership).or_default() += 1;
    }
    let Some((_, usual)) = counts.into_iter().map(|(ownership, count)| (count, ownership)).max() else { return };
    for at in 0..report.lines.len() {
        if matches_one_of(EMPTY_ROWS, report.text(at)) {
            report.drop_silently(at..at + 1);
        } else if let Some((ownership, rest)) = split_long_row(report.text(at))
            && ownership == usual
        {
            report.lines[at].text = rest.to_owned();
        }
    }
    report.remark(format!("A row that starts with its size has `{usual}` before that."));
}

/// The first fields of a row of `ls -l`, and the rest of it from the size on.
fn split_long_row(line: &str) -> Option<(String, &str)> {
    if !matches_one_of(&["-r????????* *", "dr????????* *"], line) {
        return None;
    }
    let mut fields = Vec::new();
    let mut rest = line;
    for _ in 0..OWNERSHIP_FIELDS {
        let (field, after) = rest.split_once(' ')?;
        fields.push(field);
        rest = after.trim_start();
    }
    let has_link_count = fields[1].parse::<u32>().is_ok();
    has_link_count.then(|| (fields.join(" "), rest))
}
