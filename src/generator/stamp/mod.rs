//! Writes versions into the user's own files. Only the version's bytes ever change.
//!
//! A marker is a `[[markers]]` entry of the config: it names a file, and a place in it that states a plugin's version.
//! `markers` goes through the entries. `pattern` finds the place by the text around it, and `keys` finds it by a key of
//! a TOML or JSON file. `splice` puts the version there.

mod keys;
mod markers;
mod pattern;
mod splice;

pub(crate) use keys::{add_version, set_key};
pub(crate) use markers::stamp_markers;
pub(crate) use pattern::VERSION_SLOT;
