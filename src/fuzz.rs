//! What the targets in `fuzz/` call. It exists only under `cargo fuzz`, so it is no public surface.

use crate::hosts;
use crate::protocol::codec::output_text;
use crate::protocol::event::PHASES;
use crate::protocol::{Host, register_hosts};

/// Reads a component's Markdown.
pub fn frontmatter(text: &str) {
    register_hosts(hosts::RUNTIME);
    crate::generator::fuzz_frontmatter(text);
}

/// Has the guards judge a command. Nothing is run.
pub fn shell(text: &str) {
    register_hosts(hosts::RUNTIME);
    crate::runtime::fuzz::shell(text);
}

/// Decodes a payload in every dialect, for every event.
pub fn payload(text: &str) {
    register_hosts(hosts::RUNTIME);
    let Ok(payload) = serde_json::from_str(text) else { return };
    for (host, phase) in Host::all().flat_map(|host| PHASES.map(|(phase, ..)| (host, phase))) {
        let event = host.codec().decode(phase, &payload);
        event.into_iter().flat_map(|event| event.tool).for_each(|tool| drop(output_text(&tool.output)));
    }
}

/// Slims a result.
pub fn slim(text: &str) {
    crate::runtime::fuzz::slim(text);
}
