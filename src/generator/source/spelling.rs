//! Finds misspelt names. Hosts ignore a key or a tool that they do not know, so nothing else would reveal a typo.

use crate::generator::diagnostic::{Diagnostic, closest, did_you_mean};

/// The tools of Claude Code whose names are checked for typos.
pub(super) const COMMON_TOOLS: [&str; 10] =
    ["Bash", "Read", "Write", "Edit", "Grep", "Glob", "WebFetch", "WebSearch", "Skill", "Agent"];

/// The warning for a key that looks like a misspelling of a `known` key. The caller adds the file and the position.
pub(super) fn misspelt_key(key: &str, known: &[&str]) -> Option<Diagnostic> {
    if known.contains(&key) {
        return None;
    }
    let meant = closest(key, known.iter().copied())?;
    Some(Diagnostic::warning("unknown-key", format!("hosts ignore the key `{key}`")).fix(did_you_mean(meant)))
}
