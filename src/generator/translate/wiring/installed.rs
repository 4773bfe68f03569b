//! Changes our handlers in a built hook file, for the machine on which the plugin is installed.
//!
//! A build gives the same bytes on every system, so its commands go through the launcher, which finds the program.

use serde_json::Value;

use super::commands::POSIX_START;
use crate::generator::tree::{File, Tree};
use crate::protocol::Host;
use crate::protocol::event::Phase;
use crate::protocol::policy::{LAUNCHER, POLICY_FILE, POLICY_VARIABLE, STARTED_DIRECTLY};

/// One of our handlers in a host's hook file.
pub(super) struct Handler<'a> {
    pub(super) phase: Phase,
    /// Which of the event's handlers it is, from 0.
    pub(super) part: usize,
    /// The object that has the `command`.
    pub(super) object: &'a mut Value,
}

/// Where a host's hooks find their files.
pub(crate) struct WiringPlace<'a> {
    /// The hook file, within the plugin.
    pub(crate) file: &'a str,
    /// The environment variable in which the host gives the plugin's folder.
    pub(crate) root_variable: &'a str,
}

/// Lets the handlers of tool calls start the plugin's `binary` themselves, which saves each call two processes.
///
/// Such a command has no fallback reply. The other events are rare, and keep the launcher with its advice.
pub(crate) fn start_directly(host: Host, place: &WiringPlace<'_>, binary: &str, files: &mut Tree) {
    let root = place.root_variable;
    change_handlers(host, place.file, files, &|handler| {
        if handler.phase.has_tool() {
            // Fish, under which another host may run this copy, drops an assignment that stands before `exec`.
            let policy = format!("export {POLICY_VARIABLE}=\"${root}/{POLICY_FILE}\";");
            let arguments = format!("run {host} {} {} {STARTED_DIRECTLY}", handler.phase.id(), handler.part);
            handler.object["command"] = format!("{policy} exec \"${root}/{binary}\" {arguments}").into();
        }
    });
}

/// Calls `change` on each of our handlers in the hook file. A file in which nothing changes keeps its bytes.
pub(super) fn change_handlers(host: Host, wiring_file: &str, files: &mut Tree, change: &dyn Fn(Handler<'_>)) {
    let Some(file) = files.get_mut(wiring_file) else { return };
    let Ok(built) = serde_json::from_slice::<Value>(&file.bytes) else { return };
    let mut wiring = built.clone();
    visit_handlers(host, &mut wiring, change);
    if wiring != built {
        *file = File::new(format!("{wiring:#}\n"));
    }
}

/// Finds our handlers in `value`, at any depth.
fn visit_handlers(host: Host, value: &mut Value, change: &dyn Fn(Handler<'_>)) {
    if let Some((phase, part)) = value["command"].as_str().and_then(|command| phase_and_part(host, command)) {
        change(Handler { phase, part, object: value });
        return;
    }
    match value {
        Value::Array(items) => items.iter_mut().for_each(|item| visit_handlers(host, item, change)),
        Value::Object(members) => members.values_mut().for_each(|member| visit_handlers(host, member, change)),
        _ => {}
    }
}

/// What a built command of ours is for. An author's own command gives `None`.
fn phase_and_part(host: Host, command: &str) -> Option<(Phase, usize)> {
    let (start, arguments) = command.strip_prefix(POSIX_START)?.rsplit_once(&format!(" run {host} "))?;
    let (phase, part) = arguments.split_once(' ').unwrap_or((arguments, "0"));
    start.contains(LAUNCHER).then_some((Phase::from_id(phase)?, part.parse().ok()?))
}
