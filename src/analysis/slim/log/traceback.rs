//! Chooses the lines of Python's tracebacks. Python prints the frame that raised last, so their ends matter most.

use std::collections::HashSet;

use super::line::is_stack_frame;

const HEADING: &str = "Traceback (most recent call last):";
/// This many frames are kept from the end of a traceback.
const INNERMOST_FRAMES: usize = 6;

/// For each different traceback, the numbers of its heading, its innermost frames with their source, and its exception.
pub(super) fn lines_to_keep(lines: &[&str]) -> Vec<usize> {
    let mut seen = HashSet::new();
    let mut chosen = Vec::new();
    let mut at = 0;
    while let Some(distance) = lines[at..].iter().position(|line| line.ends_with(HEADING)) {
        let heading = at + distance;
        let body_length = lines[heading + 1..].iter().take_while(|line| line.starts_with(' ')).count();
        let exception = heading + 1 + body_length;
        if seen.insert(&lines[heading + 1..exception]) {
            let frames = (heading + 1..exception).filter(|at| is_stack_frame(lines[*at]));
            let first_kept = frames.rev().take(INNERMOST_FRAMES).last().unwrap_or(exception);
            chosen.push(heading);
            chosen.extend(first_kept..lines.len().min(exception + 1));
        }
        at = exception;
    }
    chosen
}
