//! Shows the rows of `doctor` and `smoke`, on the terminal or as JSON, and derives an exit status from them. A row is
//! the outcome of one check.

use serde::Serialize;

use super::options::Options;
use super::print::{self, out, paint_state};
use super::status::Status;
use crate::generator::verify::{Row, State};

/// The column in which `print_row` starts a row's detail. The fix on the next line is indented to match.
const DETAIL_COLUMN: usize = 28;

/// Prints each row on a line, with its fix below. With `--quiet`, only the failures are printed.
pub(super) fn print(rows: &[Row], options: &Options) {
    for row in rows {
        if !options.quiet || row.state == State::Fail {
            print_row(row);
        }
    }
}

fn print_row(row: &Row) {
    let host = row.host.map_or("", |host| host.id());
    let plugin = row.plugin.as_ref().map(|plugin| format!("{plugin}: ")).unwrap_or_default();
    out!("{} {host:<8} {:<13} {plugin}{}", paint_state(row.state), row.check, row.detail);
    if let Some(fix) = &row.fix {
        out!("{:DETAIL_COLUMN$}fix: {fix}", "");
    }
}

/// What `--json` prints for `doctor`, `smoke` and `test`.
#[derive(Serialize)]
struct RowsReport<'a, R> {
    ok: bool,
    rows: &'a [R],
}

pub(super) fn print_json<R: Serialize>(rows: &[R], status: Status) {
    print::json(&RowsReport { ok: status == Status::Fine, rows });
}

/// The exit status for these rows. A failure is a finding, and a warning is not.
pub(super) fn status<'a>(rows: impl IntoIterator<Item = &'a Row>) -> Status {
    if rows.into_iter().any(|row| row.state == State::Fail) { Status::Finding } else { Status::Fine }
}
