//! The generator's only access to the terminal: [`out!`] prints results, and [`err!`] everything else.
//!
//! Printing never fails a command half-way. The first error on stdout is kept for [`stdout_error`], and a reader that
//! has gone away, as `head` does, is no error at all. Colours are dropped where the stream is not a terminal.

use std::fmt::Display;
use std::io::{self, ErrorKind, IsTerminal, Write};
use std::sync::OnceLock;

use anstream::adapter::strip_str;
use clap::builder::styling::{AnsiColor, Style};
use serde::Serialize;

use crate::generator::verify::State;

/// The number of spaces between a table's columns.
const COLUMN_GAP: usize = 2;

static STDOUT_ERROR: OnceLock<io::Error> = OnceLock::new();

/// Prints a line of the result to stdout. It takes the arguments of `format!`.
macro_rules! out {
    ($($argument:tt)*) => {
        $crate::generator::cli::print::line_to_stdout(format_args!($($argument)*))
    };
}

/// Prints a line that is no part of the result to stderr. It takes the arguments of `format!`.
macro_rules! err {
    ($($argument:tt)*) => {
        $crate::generator::cli::print::line_to_stderr(format_args!($($argument)*))
    };
}

pub(super) use {err, out};

/// Does the work of [`out!`].
pub(super) fn line_to_stdout(line: impl Display) {
    if let Err(error) = writeln!(anstream::stdout(), "{line}") {
        keep_stdout_error(error);
    }
}

/// Does the work of [`err!`]. The line goes out in one write. A failure is ignored, since there is nowhere to report
/// it.
pub(super) fn line_to_stderr(line: impl Display) {
    anstream::stderr().write_all(format!("{line}\n").as_bytes()).ok();
}

fn keep_stdout_error(error: io::Error) {
    if error.kind() != ErrorKind::BrokenPipe {
        STDOUT_ERROR.get_or_init(|| error);
    }
}

/// Returns the reason, such as a full disk, if a part of the result could not be printed.
pub(super) fn stdout_error() -> Option<&'static io::Error> {
    STDOUT_ERROR.get()
}

/// Prints the result of a run with `--json`.
pub(super) fn json(report: &impl Serialize) {
    match serde_json::to_string_pretty(report) {
        Ok(text) => out!("{text}"),
        Err(error) => keep_stdout_error(error.into()),
    }
}

/// Prints an error, with its causes, as one line.
pub(super) fn error(error: &anyhow::Error) {
    err!("{}: {error:#}", ERROR.paint("error"));
}

/// A colour or a weight for text.
#[derive(Clone, Copy)]
pub(super) struct Paint(Style);

pub(super) const ERROR: Paint = Paint(AnsiColor::Red.on_default().bold());
const WARNING: Paint = Paint(AnsiColor::Yellow.on_default().bold());
pub(super) const GOOD: Paint = Paint(AnsiColor::Green.on_default());
pub(super) const BAD: Paint = Paint(AnsiColor::Red.on_default());
pub(super) const BOLD: Paint = Paint(Style::new().bold());

impl Paint {
    /// Puts `text` between the escape codes that turn the style on and off.
    pub(super) fn paint(self, text: impl Display) -> String {
        let Self(style) = self;
        format!("{}{text}{}", style.render(), style.render_reset())
    }
}

/// Returns the word for a check's state, in its colour.
pub(super) fn paint_state(state: State) -> String {
    match state {
        State::Pass => GOOD.paint("PASS"),
        State::Skip => "SKIP".to_owned(),
        State::Warn => WARNING.paint("WARN"),
        State::Fail => ERROR.paint("FAIL"),
    }
}

/// Prints rows of cells in aligned columns.
pub(super) fn table(rows: &[Vec<String>]) {
    for row in rows {
        let mut line = String::new();
        for (column, cell) in row.iter().enumerate() {
            let padding = column_width(rows, column) - visible_width(cell) + COLUMN_GAP;
            line.push_str(cell);
            line.push_str(&" ".repeat(padding));
        }
        out!("{}", line.trim_end());
    }
}

fn column_width(rows: &[Vec<String>], column: usize) -> usize {
    let cells = rows.iter().filter_map(|row| row.get(column));
    cells.map(|cell| visible_width(cell)).max().unwrap_or(0)
}

/// Counts a cell's characters, without its escape codes.
fn visible_width(cell: &str) -> usize {
    strip_str(cell).map(|text| text.chars().count()).sum()
}

/// Whether a person is likely to see what goes to stderr as it is written.
pub(super) fn has_terminal() -> bool {
    io::stderr().is_terminal()
}

/// Asks a yes-or-no question on the terminal. A bare Enter is yes, and the end of the input is no.
pub(super) fn confirm(question: &str) -> bool {
    io::stderr().write_all(format!("{question} [Y/n] ").as_bytes()).ok();
    let mut answer = String::new();
    let has_answer = io::stdin().read_line(&mut answer).is_ok_and(|length| length > 0);
    has_answer && matches!(answer.trim().to_lowercase().as_str(), "" | "y" | "yes")
}
