//! Writes versions into the user's own files. Only the version's bytes ever change.
//!
//! A marker is a `[[markers]]` entry of the config: it names a file, and a place in it that states a plugin's version.
//! `markers` goes through the entries. `pattern` finds the place by the text around it, and `keys` finds it by a key of
//! a TOML or JSON file. `splice` puts the version there. `block` keeps a whole marked block of a Markdown file current.

mod block;
mod keys;
mod markers;
mod pattern;
mod splice;

pub(crate) use block::{has_block, set_block};
pub(crate) use keys::{add_version, keys_with_version, set_key};
pub(crate) use markers::{latest_content, stamp_markers};
pub(crate) use pattern::{VERSION_SLOT, set_pattern};
