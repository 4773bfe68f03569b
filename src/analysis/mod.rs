//! Functions of text: what a shell command or SQL would do, and shorter forms of large payloads.

pub(crate) mod adf;
pub(crate) mod command_rules;
pub(crate) mod frontmatter;
pub(crate) mod secrets;
pub(crate) mod shell;
pub(crate) mod slim;
pub(crate) mod sql;
