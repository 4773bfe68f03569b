//! Which rows of a long array a reader must not miss.

use std::collections::HashMap;

use super::doc::{Doc, Id, Node};
use super::log::says_error;

/// A column with no more values than this is a category, and each of its values is shown.
const MAX_CATEGORIES: usize = 16;
/// How far into a row its columns are looked for.
const COLUMN_DEPTH: usize = 3;
const ERROR_KEYS: [&str; 9] =
    ["error", "errors", "err", "iserror", "usererrors", "errormessage", "exception", "failure", "failed"];

/// Every error and outlier, and about `size` other rows, spread from the first to the last.
pub(super) fn rows_to_keep(doc: &Doc<'_>, rows: &[Id], size: usize) -> Vec<bool> {
    let step = rows.len().div_ceil(size);
    let is_spread = |at: usize| at < 3 || at.is_multiple_of(step) || at == rows.len() - 1;
    let mut kept: Vec<_> =
        rows.iter().enumerate().map(|(at, row)| is_spread(at) || has_error(doc, *row, COLUMN_DEPTH)).collect();
    let mut columns = HashMap::new();
    rows.iter().enumerate().for_each(|(at, row)| collect(doc, (at, *row), &mut Vec::new(), &mut columns));
    // A key that few rows have shows in the column of shapes.
    for cells in columns.values().filter(|cells| cells.len() * 4 >= rows.len()) {
        rare_values(cells, size).into_iter().chain(outliers(doc, cells)).for_each(|at| kept[at] = true);
    }
    kept
}

/// A row's index and its value in some column.
type Cell = (usize, Id);

/// An object's own cell is its shape.
fn collect(doc: &Doc<'_>, (at, id): Cell, path: &mut Vec<Id>, columns: &mut HashMap<Vec<Id>, Vec<Cell>>) {
    let (cell, keys) =
        if let Node::Object(keys, _) = doc.node(id) { (*keys, doc.children(*keys)) } else { (id, &[][..]) };
    match columns.get_mut(path) {
        Some(cells) => cells.push((at, cell)),
        None => drop(columns.insert(path.clone(), vec![(at, cell)])),
    }
    for (key, value) in keys.iter().zip(doc.children(id)).take(if path.len() < COLUMN_DEPTH { usize::MAX } else { 0 }) {
        path.push(*key);
        collect(doc, (at, *value), path, columns);
        path.pop();
    }
}

fn has_error(doc: &Doc<'_>, id: Id, depth: usize) -> bool {
    let is_flagged = |(key, value): (&str, Id)| {
        let is = |names: &[&str]| names.iter().any(|name| key.eq_ignore_ascii_case(name));
        is(&ERROR_KEYS) && !doc.is_blank(value)
            || is(&["ok", "success", "passed"]) && doc.token(value) == "false"
            || is(&["status", "statusCode", "status_code", "code"]) && matches!(doc.token(value).parse(), Ok(400..600))
    };
    // In a long text, the word is no verdict on the row.
    doc.spelling(id).is_some_and(|text| text.len() <= 200 && says_error(text))
        || doc.members(id).any(is_flagged)
        || depth > 0 && doc.children(id).iter().any(|child| has_error(doc, *child, depth - 1))
}

/// One row of each category, and up to `limit` rows of the rare ones.
fn rare_values(cells: &[Cell], limit: usize) -> Vec<usize> {
    let mut rows: HashMap<Id, Vec<usize>> = HashMap::new();
    cells.iter().for_each(|(at, value)| rows.entry(*value).or_default().push(*at));
    let is_category = rows.len() <= MAX_CATEGORIES;
    if !is_category && rows.values().all(|same| same.len() * 10 < cells.len() * 9) {
        return Vec::new();
    }
    let mut rare: Vec<_> = rows
        .values()
        .filter(|same| same.len() * 20 <= cells.len())
        .flat_map(|same| same.iter().map(|at| (same.len(), *at)))
        .collect();
    rare.sort_unstable();
    let firsts = rows.values().filter(|_| is_category).map(|same| same[0]);
    firsts.chain(rare.into_iter().take(limit).map(|(_, at)| at)).collect()
}

/// The least and the greatest number, and those more than four deviations from the mean.
fn outliers(doc: &Doc<'_>, cells: &[Cell]) -> Vec<usize> {
    let numbers: Vec<(usize, f64)> =
        cells.iter().filter_map(|(at, value)| Some((*at, doc.token(*value).parse().ok()?))).collect();
    let mean =
        |of: &dyn Fn(f64) -> f64| numbers.iter().map(|(_, number)| of(*number)).sum::<f64>() / numbers.len() as f64;
    let centre = mean(&|number| number);
    let deviation = mean(&|number| (number - centre).powi(2)).sqrt();
    let order = |a: &&(usize, f64), b: &&(usize, f64)| a.1.total_cmp(&b.1);
    let far = numbers.iter().filter(|(_, number)| (number - centre).abs() > 4.0 * deviation);
    far.chain(numbers.iter().min_by(order)).chain(numbers.iter().max_by(order)).map(|(at, _)| *at).collect()
}
