//! Paths, files, processes and text: what any program needs, and all that depends on the operating system.

pub(crate) mod bounded_json;
pub(crate) mod dotenv;
pub(crate) mod folders;
pub(crate) mod hash;
pub(crate) mod marked_block;
pub(crate) mod paths;
pub(crate) mod process;
#[cfg(any(feature = "generator", feature = "tools"))]
pub(crate) mod progress;
pub(crate) mod system;
pub(crate) mod text;
pub(crate) mod time;
pub(crate) mod wildcard;
pub(crate) mod words;
