//! The `fnd-craft` plugin: its verbs, and what can be read off its prose.

mod docs;
mod prose;
mod verbs;
