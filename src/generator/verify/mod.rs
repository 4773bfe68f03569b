//! Proves that the output works, in three ways.
//!
//! - `scenario` sends events to a plugin's hooks as a host would, without the host.
//! - `doctor` examines an install on the user's own machine.
//! - `smoke` runs the real host in a scratch home.
//!
//! The last two report a [`Row`] for each check. Both ask a host through its `probe`, and compare what it lists with
//! what is `expected`. All three read `fnd-hook`'s own words through `hook_notes`.

pub(crate) mod doctor;
mod expected;
mod hook_notes;
pub(crate) mod probe;
mod row;
pub(crate) mod scenario;
pub(crate) mod smoke;

pub(crate) use row::{Check, Row, State};
