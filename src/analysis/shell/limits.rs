//! Bounds the analysis by size, depth and steps. No clock is used, so a verdict never depends on the machine's load.

use std::fmt;

pub(super) const MAX_COMMAND_BYTES: usize = 1 << 20;
pub(super) const MAX_DEPTH: usize = 128;
const MAX_STEPS: usize = 400_000;
/// This many bytes of text cost one step.
const BYTES_PER_STEP: usize = 64;
/// What a string costs besides its content, so that many empty ones are not free.
const BYTES_PER_STRING: usize = 16;
/// The parser reports its progress every 100 operations or so, and each report costs this many steps.
const STEPS_PER_PARSER_REPORT: usize = 40;
/// Until it has spent this many steps, the analysis can afford to follow a loop value by value.
const FEW_STEPS: usize = MAX_STEPS / 8;

/// The limit that a command is past, so that it cannot be analysed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum TooComplex {
    Size,
    Depth,
    Work,
}

impl fmt::Display for TooComplex {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(match self {
            Self::Size => "it is larger than 1 MB",
            Self::Depth => "it nests more than 128 deep",
            Self::Work => "it has or expands to too many parts",
        })
    }
}

/// Counts the work that one analysis has done, and fails once that is too much.
#[derive(Default)]
pub(super) struct Budget {
    steps: usize,
}

impl Budget {
    /// Pays for one step that handles `bytes` of text.
    pub(super) fn spend(&mut self, bytes: usize) -> Result<(), TooComplex> {
        self.add_steps(1 + bytes / BYTES_PER_STEP)
    }

    /// Pays for one step that copies these strings.
    pub(super) fn spend_on_copies<'a>(&mut self, strings: impl Iterator<Item = &'a String>) -> Result<(), TooComplex> {
        self.spend(strings.map(|string| string.len() + BYTES_PER_STRING).sum())
    }

    /// Pays for what the parser has done since its last report.
    pub(super) fn spend_on_parser_report(&mut self) -> Result<(), TooComplex> {
        self.add_steps(STEPS_PER_PARSER_REPORT)
    }

    pub(super) fn has_plenty_left(&self) -> bool {
        self.steps < FEW_STEPS
    }

    fn add_steps(&mut self, steps: usize) -> Result<(), TooComplex> {
        self.steps += steps;
        if self.steps > MAX_STEPS { Err(TooComplex::Work) } else { Ok(()) }
    }
}
