//! How small a payload should become, and by when.

use std::time::Instant;

/// Nothing is left out of a payload of this size or less.
pub(crate) const SMALL_BYTES: usize = 4096;

/// A hook reads no JSON with more values than this, nor a text with more lines, which bounds its memory. Such a payload gets a stub.
pub(crate) const MAX_VALUES_IN_HOOK: usize = 500_000;

/// What the caller asks of slimming.
#[derive(Clone, Copy)]
pub(crate) struct Goal {
    /// Past this many bytes, strings are cut and lists are sampled.
    pub(crate) limit: usize,
    /// No further stage (a pass that leaves something out of JSON) starts after this time. `None` sets no deadline.
    pub(crate) deadline: Option<Instant>,
    /// JSON with more values than this, or a text with more lines, is left as it is.
    pub(crate) max_values: usize,
}

impl Goal {
    pub(crate) fn is_late(&self) -> bool {
        self.deadline.is_some_and(|deadline| Instant::now() >= deadline)
    }
}
