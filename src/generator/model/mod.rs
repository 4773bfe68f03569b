//! What a source holds, in a form that no longer depends on how its files spell it.
//!
//! A [`Catalog`] lists plugins. A [`Plugin`] holds its files and what was read from them: skills and commands (each a
//! [`Prompt`]), agents, session prose (each a [`SessionProse`]), servers and hooks. The `source` module creates these
//! values. Each host translates them, and reports what it cannot do as a [`Loss`].

mod catalog;
mod component;
mod hooks;
mod loss;
mod mcp;
mod names;
mod omission;
mod placeholder;
mod plugin;
mod value;

pub(crate) use catalog::{CATALOG, Catalog, EntryOutcome};
pub(crate) use component::{Agent, Kind, Prompt, SessionProse};
pub(crate) use hooks::{DeclaredHandler, HookSet};
pub(crate) use loss::{Loss, LossKind};
pub(crate) use mcp::{Server, Transport};
pub(crate) use names::{display_path, slug, with_hash};
pub(crate) use omission::{Omission, OmissionCause};
pub(crate) use placeholder::{Piece, pieces};
pub(crate) use plugin::{MANIFEST, Plugin};
pub(crate) use value::{Object, as_text};
