//! Chooses the rows of a long array that a reader must not miss.
//!
//! Besides an even spread, these are the rows that report an error, and those that stand out in some column. A column
//! is a path of keys, such as `author.name`, with the value that each row has there. An object's shape is the list of
//! its keys.

use std::collections::HashMap;

use super::doc::{Doc, Id};
use super::error_words::{is_one_of, mentions_error};

/// How many rows are always kept from the start.
const HEAD_ROWS: usize = 3;
/// How many levels into a row its columns and errors are looked for.
const SEARCH_DEPTH: usize = 3;
/// A column with no more values than this is a category, and each of its values is shown.
const MAX_CATEGORIES: usize = 16;
/// A number further than this many standard deviations from its column's mean is an outlier.
const OUTLIER_DEVIATIONS: f64 = 4.0;
/// In a longer text, a word such as "error" is no verdict on the row.
const MAX_MESSAGE_BYTES: usize = 200;

const ERROR_KEYS: [&str; 9] =
    ["error", "errors", "err", "iserror", "usererrors", "errormessage", "exception", "failure", "failed"];
const SUCCESS_KEYS: [&str; 3] = ["ok", "success", "passed"];
const HTTP_STATUS_KEYS: [&str; 4] = ["status", "statusCode", "status_code", "code"];

/// Says for each row whether to keep it: every error and outlier, and about `size` others from the first to the last.
pub(super) fn rows_to_keep(doc: &Doc<'_>, rows: &[Id], size: usize) -> Vec<bool> {
    let step = rows.len().div_ceil(size);
    let mut is_kept = Vec::with_capacity(rows.len());
    let mut columns = Columns::new();
    for (row, &value) in rows.iter().enumerate() {
        let is_in_spread = row < HEAD_ROWS || row.is_multiple_of(step) || row == rows.len() - 1;
        is_kept.push(is_in_spread || has_error(doc, value, SEARCH_DEPTH));
        add_cells(doc, Cell { row, value }, &mut Vec::new(), &mut columns);
    }
    for cells in columns.values() {
        // A key that few rows have is skipped. The objects that hold it stand out by their shape, one column up.
        let is_in_a_quarter_of_rows = cells.len() * 4 >= rows.len();
        if !is_in_a_quarter_of_rows {
            continue;
        }
        for row in rows_with_rare_values(cells, size).into_iter().chain(rows_with_outliers(doc, cells)) {
            is_kept[row] = true;
        }
    }
    is_kept
}

/// The cells of each column, by the column's path of keys.
type Columns = HashMap<Vec<Id>, Vec<Cell>>;

/// What one row has in some column.
#[derive(Clone, Copy)]
struct Cell {
    /// The row's index.
    row: usize,
    /// Equal values have the same id, so comparing ids compares values.
    value: Id,
}

/// Adds a value to the column at `path`, and its members to the columns below. An object is added as its shape.
fn add_cells(doc: &Doc<'_>, Cell { row, value }: Cell, path: &mut Vec<Id>, columns: &mut Columns) {
    let cell = Cell { row, value: doc.shape(value).unwrap_or(value) };
    if let Some(cells) = columns.get_mut(path) {
        cells.push(cell);
    } else {
        columns.insert(path.clone(), vec![cell]);
    }
    if path.len() == SEARCH_DEPTH {
        return;
    }
    for (&key, &member) in doc.keys(value).iter().zip(doc.children(value)) {
        path.push(key);
        add_cells(doc, Cell { row, value: member }, path, columns);
        path.pop();
    }
}

/// Whether a value, or one up to `depth` levels inside it, reports an error.
fn has_error(doc: &Doc<'_>, id: Id, depth: usize) -> bool {
    if let Some(text) = doc.string_content(id) {
        return text.len() <= MAX_MESSAGE_BYTES && mentions_error(text);
    }
    if doc.members(id).any(|(key, value)| is_error_member(doc, key, value)) {
        return true;
    }
    depth > 0 && doc.children(id).iter().any(|child| has_error(doc, *child, depth - 1))
}

fn is_error_member(doc: &Doc<'_>, key: &str, value: Id) -> bool {
    if is_one_of(key, &ERROR_KEYS) {
        !doc.is_blank(value)
    } else if is_one_of(key, &SUCCESS_KEYS) {
        doc.token(value) == "false"
    } else if is_one_of(key, &HTTP_STATUS_KEYS) {
        matches!(doc.token(value).parse(), Ok(400..600))
    } else {
        false
    }
}

/// Up to `limit` rows whose values are rare, and in a column of categories the first row of each category.
///
/// A value is rare if at most a twentieth of the rows have it. That means something only among categories, or where
/// nine rows in ten agree: in a column of ids, every value is rare.
fn rows_with_rare_values(cells: &[Cell], limit: usize) -> Vec<usize> {
    let mut rows_by_value: HashMap<Id, Vec<usize>> = HashMap::new();
    for cell in cells {
        rows_by_value.entry(cell.value).or_default().push(cell.row);
    }
    let is_category = rows_by_value.len() <= MAX_CATEGORIES;
    let has_usual_value = rows_by_value.values().any(|rows| rows.len() * 10 >= cells.len() * 9);
    if !is_category && !has_usual_value {
        return Vec::new();
    }

    let mut rare_rows = Vec::new();
    for rows in rows_by_value.values().filter(|rows| rows.len() * 20 <= cells.len()) {
        rare_rows.extend(rows.iter().map(|&row| RareRow { rows_alike: rows.len(), row }));
    }
    rare_rows.sort_unstable();
    let mut chosen: Vec<_> = rare_rows.iter().take(limit).map(|rare| rare.row).collect();
    if is_category {
        chosen.extend(rows_by_value.values().map(|rows| rows[0]));
    }
    chosen
}

/// A row with a rare value. The rarest sort first.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct RareRow {
    /// How many rows have the value.
    rows_alike: usize,
    row: usize,
}

/// A cell that holds a number.
struct NumberCell {
    row: usize,
    number: f64,
}

/// The rows with the least and the greatest number, and those far from the mean.
fn rows_with_outliers(doc: &Doc<'_>, cells: &[Cell]) -> Vec<usize> {
    let mut numbers = Vec::new();
    for cell in cells {
        if let Ok(number) = doc.token(cell.value).parse() {
            numbers.push(NumberCell { row: cell.row, number });
        }
    }
    let count = numbers.len() as f64;
    let mean = numbers.iter().map(|cell| cell.number).sum::<f64>() / count;
    let variance = numbers.iter().map(|cell| (cell.number - mean).powi(2)).sum::<f64>() / count;
    let max_distance = OUTLIER_DEVIATIONS * variance.sqrt();

    let far = numbers.iter().filter(|cell| (cell.number - mean).abs() > max_distance);
    let least = numbers.iter().min_by(|a, b| a.number.total_cmp(&b.number));
    let greatest = numbers.iter().max_by(|a, b| a.number.total_cmp(&b.number));
    far.chain(least).chain(greatest).map(|cell| cell.row).collect()
}
