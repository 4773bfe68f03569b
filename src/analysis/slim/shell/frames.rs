//! Takes out the stack frames that are in a language's own library or in a dependency. The user's frames all stay.

use std::ops::Range;

use super::report::Report;

/// A path with one of these in it is not the user's.
const LIBRARY_PLACES: [&str; 12] = [
    "node_modules/",
    "node:",
    "/rustc/",
    "/.cargo/registry/",
    "/.cargo/git/",
    "/.rustup/",
    "site-packages/",
    "dist-packages/",
    "/lib/python",
    "<frozen ",
    "/usr/include/",
    "/usr/lib/",
];
/// A Rust frame without a path is a library's if its function starts with one of these.
const RUST_LIBRARY_FUNCTIONS: [&str; 9] =
    ["std::", "core::", "alloc::", "test::", "__rust", "rust_begin_unwind", "<unknown>", "start_thread", "clone"];
const BACKTRACE_HINTS: [&str; 2] = ["note: Some details are omitted, run with", "note: run with `RUST_BACKTRACE=1`"];

/// The lines of one frame.
struct Frame {
    lines: Range<usize>,
    is_in_library: bool,
}

/// Whether the text names a file of a library or of the system.
pub(super) fn is_library_place(text: &str) -> bool {
    LIBRARY_PLACES.iter().any(|place| text.contains(place))
}

pub(super) fn leave_out_library_frames(report: &mut Report) {
    let mut at = 0;
    while at < report.lines.len() {
        let mut stack = Vec::new();
        while let Some(frame) = frame_at(report, at) {
            at = frame.lines.end;
            stack.push(frame);
        }
        if stack.is_empty() {
            if BACKTRACE_HINTS.iter().any(|hint| report.text(at).starts_with(hint)) {
                report.drop_silently(at..at + 1);
            }
            at += 1;
        }
        // A stack with no frame of the user's stays whole, since nothing else says where the failure was.
        if stack.iter().any(|frame| !frame.is_in_library) {
            for frame in stack.into_iter().filter(|frame| frame.is_in_library) {
                report.leave_out(frame.lines, "library frame");
            }
        }
    }
}

fn frame_at(report: &Report, at: usize) -> Option<Frame> {
    if report.lines.get(at)?.is_left_out {
        return None;
    }
    rust_frame(report, at).or_else(|| javascript_frame(report, at)).or_else(|| python_frame(report, at))
}

/// A line such as `  4: shop::cart::total`, and the line with its place if there is one.
fn rust_frame(report: &Report, at: usize) -> Option<Frame> {
    let line = report.text(at).strip_prefix(' ')?;
    let (number, function) = line.trim_start().split_once(": ")?;
    number.parse::<u32>().ok()?;
    let next = report.text(at + 1).trim_start();
    if next.starts_with("at ") {
        return Some(Frame { lines: at..at + 2, is_in_library: is_library_place(next) });
    }
    let is_in_library = RUST_LIBRARY_FUNCTIONS.iter().any(|start| function.starts_with(start));
    Some(Frame { lines: at..at + 1, is_in_library })
}

/// A line such as `at total (src/cart.js:4:2)`. Vitest has `❯` for `at`, and may put source code below the line.
fn javascript_frame(report: &Report, at: usize) -> Option<Frame> {
    let line = report.text(at).strip_prefix(' ')?.trim_start();
    if !line.starts_with("at ") && !line.starts_with("❯ ") {
        return None;
    }
    let has_position = line.trim_end_matches(')').ends_with(|c: char| c.is_ascii_digit()) && line.contains(':');
    let is_built_in = line.ends_with("(<anonymous>)");
    if !has_position && !is_built_in {
        return None;
    }
    let end = report.end_of_run(at + 1, is_numbered_source_line);
    Some(Frame { lines: at..end, is_in_library: is_built_in || is_library_place(line) })
}

/// A line such as `File "shop/cart.py", line 4, in total`, or pytest's `shop/cart.py:4: in total`, with the source code
/// below it. Python prints the frame that raised last, and that one counts as the user's.
fn python_frame(report: &Report, at: usize) -> Option<Frame> {
    let line = report.text(at);
    if !starts_python_frame(line) {
        return None;
    }
    let end = report.end_of_run(at + 1, |below| below.starts_with("    ") && !starts_python_frame(below));
    let has_raised = line.starts_with(' ') && !starts_python_frame(report.text(end));
    Some(Frame { lines: at..end, is_in_library: is_library_place(line) && !has_raised })
}

fn starts_python_frame(line: &str) -> bool {
    let is_of_pytest =
        line.split_once(": in ").is_some_and(|(place, _)| place.contains(".py:") && !place.contains(' '));
    is_of_pytest || (line.trim_start().starts_with("File \"") && line.contains("\", line "))
}

/// A line of source code such as `  12| text` or `> 12 | text`, or the line of marks below one.
pub(super) fn is_numbered_source_line(line: &str) -> bool {
    let Some((gutter, _)) = line.split_once('|') else { return false };
    !gutter.is_empty() && gutter.trim_start().trim_start_matches('>').trim().bytes().all(|byte| byte.is_ascii_digit())
}
