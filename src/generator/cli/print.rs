//! Lines on the terminal. A reader that has gone away is no failure.

use clap::builder::styling::{AnsiColor, Style};

pub(super) use crate::base::words::count;
use crate::generator::verify::State;

/// A line of the result.
macro_rules! out {
    ($($argument:tt)*) => {{
        use std::io::Write as _;
        $crate::generator::cli::print::note_outcome(writeln!(anstream::stdout(), $($argument)*))
    }};
}

/// A line of anything else.
macro_rules! err {
    ($($argument:tt)*) => {{
        use std::io::Write as _;
        drop(anstream::stderr().write_all((format!($($argument)*) + "\n").as_bytes()))
    }};
}

pub(super) use {err, out};

/// Why a part of the result was lost, as on a full disk.
pub(super) static LOST: std::sync::OnceLock<std::io::Error> = std::sync::OnceLock::new();

pub(super) fn note_outcome(written: std::io::Result<()>) {
    written.err().filter(|error| error.kind() != std::io::ErrorKind::BrokenPipe).map(|error| LOST.set(error));
}

#[derive(Clone, Copy)]
pub(super) struct Paint(Style);

pub(super) const ERROR: Paint = Paint(AnsiColor::Red.on_default().bold());
pub(super) const GOOD: Paint = Paint(AnsiColor::Green.on_default());
pub(super) const BAD: Paint = Paint(AnsiColor::Red.on_default());
pub(super) const BOLD: Paint = Paint(Style::new().bold());

impl Paint {
    pub(super) fn paint(self, text: impl std::fmt::Display) -> String {
        format!("{0}{text}{0:#}", self.0)
    }
}

pub(super) fn paint_state(state: State) -> String {
    match state {
        State::Pass => GOOD.paint("PASS"),
        State::Skip => "SKIP".to_owned(),
        State::Warn => Paint(AnsiColor::Yellow.on_default().bold()).paint("WARN"),
        State::Fail => ERROR.paint("FAIL"),
    }
}

/// Lines of cells in aligned columns.
pub(super) fn table(lines: &[Vec<String>]) {
    let width = |cell: &String| anstream::adapter::strip_str(cell).map(|text| text.chars().count()).sum::<usize>();
    let widest = |column: usize| lines.iter().filter_map(|line| line.get(column)).map(width).max().unwrap_or(0);
    for line in lines {
        let cells = line
            .iter()
            .enumerate()
            .map(|(column, cell)| format!("{cell}{}", " ".repeat(widest(column) - width(cell) + 2)));
        out!("{}", cells.collect::<String>().trim_end());
    }
}

/// Asks a yes-or-no question on the terminal. A bare Enter is yes.
pub(super) fn confirm(question: &str) -> bool {
    std::io::Write::write_all(&mut std::io::stderr(), format!("{question} [Y/n] ").as_bytes()).ok();
    let mut answer = String::new();
    std::io::stdin().read_line(&mut answer).is_ok_and(|read| read > 0)
        && ["", "y", "yes"].contains(&answer.trim().to_lowercase().as_str())
}
