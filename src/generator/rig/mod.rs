//! Drives the real hosts: asks them what they loaded, and runs them against a scripted model.
//!
//! A host's [`Driver`] starts it on a [`Machine`]. In a session, `scripted_model` answers the host's requests from a
//! [`Script`], and keeps them as a [`Transcript`].
//!
//! The tests and a benchmark compile this folder and the drivers a second time. So this folder and the drivers may
//! import nothing else from the crate but another driver, and each driver stays one file.

pub(crate) mod chat_completions;
mod driver;
pub(crate) mod json;
mod machine;
mod script;
pub(crate) mod scripted_model;
mod transcript;

pub(crate) use driver::{ComponentKind, Driver, Inventory, LoadedHook, UnconnectedServer};
pub(crate) use machine::{Machine, ProcessGroup, ProgramOutput};
pub(crate) use script::{SUBAGENT_TASK, Script, Step};
pub(crate) use transcript::Transcript;
