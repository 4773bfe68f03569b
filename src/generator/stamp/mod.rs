//! Writes versions into the user's own files. Only the version's bytes ever change.
//!
//! `markers` goes through the config's `[[markers]]`. Each one finds its place by a text `pattern`, or by
//! one of the `keys` of a TOML or JSON file, and `splice` puts the version there.

mod keys;
mod markers;
mod pattern;
mod splice;

pub(crate) use keys::{add_version, set_key};
pub(crate) use markers::stamp_markers;
pub(crate) use pattern::VERSION_SLOT;
