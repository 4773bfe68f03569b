//! Turns the model into each host's documents and losses. Nothing here touches the disk.
//!
//! A host implements [`Translator`]. For each plugin it gets an [`Output`], into which it writes a `view` of each file
//! that it needs, and a loss for each thing that it cannot do. A view is a struct of the values for one file's
//! template. The other modules hold the shared steps, mostly as methods of `Output`:
//!
//! - `carry` brings over plain files, skills, models and MCP servers;
//! - `metadata`, `skills`, `agents`, `agent_tools` and `server_views` make the views that most hosts have in common;
//! - `server_text` and `server_shell` deal with the placeholders in a server's entry that a host cannot fill in;
//! - `own_manifest` brings over the keys of a manifest that the author wrote for the host;
//! - `names` and `name_assignment` say what each component is called on the host;
//! - `prose` translates text, with the help of `renaming`, `relative_links` and `prompt_syntax`;
//! - `session_prose` decides whether a text for a session's start reaches the model in a file or by hook, and
//!   `instructions` writes those files for a host that a generated script serves;
//! - `wiring` works out which of the host's events must call `fnd-hook`;
//! - `npm_package` makes a `package.json`;
//! - `originals` drops the files that a copy has made needless;
//! - `losses` reports what most hosts lack.

pub(crate) mod agent_tools;
pub(crate) mod agents;
pub(crate) mod carry;
pub(crate) mod format;
pub(crate) mod instructions;
pub(crate) mod losses;
pub(crate) mod metadata;
mod name_assignment;
pub(crate) mod names;
pub(crate) mod npm_package;
mod originals;
pub(crate) mod output;
pub(crate) mod own_manifest;
pub(crate) mod prompt_syntax;
pub(crate) mod prose;
pub(crate) mod relative_links;
pub(crate) mod renaming;
pub(crate) mod server_shell;
pub(crate) mod server_text;
pub(crate) mod server_views;
mod session_prose;
pub(crate) mod skills;
mod translator;
pub(crate) mod view;
pub(crate) mod wiring;

pub(crate) use self::losses::catalog_losses;
pub(crate) use self::names::{Names, Naming};
pub(crate) use self::output::{Document, Output};
pub(crate) use self::translator::{BranchLocation, ListedPlugin, TRANSLATORS, Translator, translator};
