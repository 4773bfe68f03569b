//! The runtime's part of the fuzz targets.

use std::path::Path;

use serde_json::json;

use super::call::Call;
use super::hooks;
use crate::analysis::slim::{self, Goal};
use crate::analysis::sql;
use crate::protocol::Host;
use crate::protocol::event::Phase;
use crate::protocol::policy::{Builtin, Policy};
use crate::state::switches::Switches;

/// The guards that keep no state.
const GUARDS: [Builtin; 5] = [
    Builtin::GitGuard,
    Builtin::AttributionGuard,
    Builtin::DestructiveGuard,
    Builtin::SecretGuard,
    Builtin::SecretReadGuard,
];

/// This many repeats make a short input so large that slimming has to leave something out.
const REPEATS: usize = 40;
const SLIM_LIMIT_BYTES: usize = 300;

/// Has the guards judge `text` as a shell command, and reads it as SQL too. Nothing is run.
pub(crate) fn shell(text: &str) {
    let payload = json!({"cwd": "/project", "tool_name": "Bash", "tool_input": {"command": text}});
    let event = Host::native().codec().decode(Phase::BeforeTool, &payload).expect("a shell call");
    let policy = Policy::default();
    let project = Path::new("/project");
    let switches = Switches::new(project);
    let plugin_root = project;
    let call = Call::new(Host::native(), &event, &policy, plugin_root, project, &switches);
    // The results do not matter: the target looks only for errors and panics.
    for guard in GUARDS {
        hooks::run(guard, &call).expect("a verdict");
    }
    sql::worst_harm(text);
}

/// Checks that slimming only ever shortens a text, and that its lossless form can be expanded again.
pub(crate) fn slim(text: &str) {
    let as_array = format!("[{}]", [text; REPEATS].join(","));
    let as_lines = format!("{text}\n").repeat(REPEATS);
    for input in [text, as_array.as_str(), as_lines.as_str()] {
        let slimmed = slim::slim(input, Goal { limit: SLIM_LIMIT_BYTES, deadline: None, max_values: usize::MAX }).text;
        assert!(slimmed.is_none_or(|slimmed| slimmed.len() < input.len()));
    }
    slim::fuzz_round_trip(text);
}
