//! Proves that the output works, in three ways.
//!
//! - `scenario` sends events to a plugin's hooks as a host would, without the host.
//! - `doctor` examines an install on the user's own machine.
//! - `smoke` runs the real host in a scratch home.
//!
//! `doctor` and `smoke` report a [`Row`] for each check. Both ask a host through its `probe`, and compare what the host
//! lists with what is `expected`. All three use `hook_notes` to recognise the fixed phrases in `fnd-hook`'s replies.

pub(crate) mod doctor;
mod expected;
mod hook_notes;
pub(crate) mod probe;
mod row;
pub(crate) mod scenario;
pub(crate) mod smoke;

pub(crate) use row::{Check, Row, State};
