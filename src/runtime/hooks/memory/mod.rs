//! `memory`: a project's `.handoff` folder. What always matters is sent, and the rest is read when it is needed.
//!
//! Each of the hook's three events has a file here, and `files` knows the folder's layout. In all of them,
//! `project_root` is the folder that holds `.handoff`.

mod at_start;
mod at_stop;
mod before_edit;
mod files;

use anyhow::Result;

pub(in crate::runtime) use self::files::{FOLDER, VERSION, is_set_up};
use crate::project::checkout;
use crate::protocol::event::Phase;
use crate::protocol::reply::Reply;
use crate::runtime::call::Call;

pub(super) fn run(call: &Call<'_>) -> Result<Reply> {
    let Some(project_root) = checkout::nearest_with(call.project, FOLDER) else { return Ok(Reply::default()) };
    match call.event.phase {
        Phase::SessionStart => Ok(at_start::run(call, project_root)),
        Phase::Stop => at_stop::run(call, project_root),
        _ => before_edit::run(call, project_root),
    }
}
