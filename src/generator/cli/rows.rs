//! The rows of `doctor` and `smoke` on the terminal.

use super::print::{out, paint_state};
use super::{Options, Status};
use crate::generator::verify::{Row, State};

pub(super) fn print(rows: &[Row], options: &Options) {
    for row in rows.iter().filter(|row| !options.quiet || row.state == State::Fail) {
        let plugin = row.plugin.as_ref().map(|plugin| format!("{plugin}: ")).unwrap_or_default();
        out!(
            "{} {:<8} {:<13} {plugin}{}",
            paint_state(row.state),
            row.host.map_or("", |host| host.id()),
            row.check,
            row.detail
        );
        row.fix.iter().for_each(|fix| out!("{:28}fix: {fix}", ""));
    }
}

pub(super) fn status<'a>(rows: impl IntoIterator<Item = &'a Row>) -> Status {
    if rows.into_iter().any(|row| row.state == State::Fail) { Status::Finding } else { Status::Fine }
}
