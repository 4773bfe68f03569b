//! The runtime's part of the fuzz targets.

use std::path::Path;

use super::call::Call;
use crate::analysis::slim::{self, Goal};
use crate::protocol::Host;
use crate::protocol::event::Phase;
use crate::protocol::policy::{Builtin, Policy};
use crate::state::switches::Switches;

/// Those that keep no state.
const GUARDS: [Builtin; 4] =
    [Builtin::GitGuard, Builtin::AttributionGuard, Builtin::DestructiveGuard, Builtin::SecretGuard];

pub(crate) fn shell(text: &str) {
    let payload = serde_json::json!({"cwd": "/project", "tool_name": "Bash", "tool_input": {"command": text}});
    let event = Host::native().codec().decode(Phase::BeforeTool, &payload).expect("a shell call");
    let (policy, project) = (Policy::default(), Path::new("/project"));
    let switches = Switches::new(project);
    let call = Call::new(Host::native(), &event, &policy, project, project, &switches);
    for guard in GUARDS {
        super::hooks::run(guard, &call).expect("a verdict");
    }
    crate::analysis::sql::worst_harm(text);
}

pub(crate) fn slim(text: &str) {
    // Repeats make a short input large enough for the lossy stages.
    for text in [text.to_owned(), format!("[{}]", [text; 40].join(",")), format!("{text}\n").repeat(40)] {
        let slimmed = slim::slim(&text, Goal { limit: 300, deadline: None }).text;
        assert!(slimmed.is_none_or(|slimmed| slimmed.len() < text.len()));
    }
    slim::fuzz_round_trip(text);
}
