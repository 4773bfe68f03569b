//! What the targets in `fuzz/` call. It exists only under `cargo fuzz`, so it is no public surface.

use crate::protocol::Host;
use crate::protocol::codec::{codec, output_text, sender};
use crate::protocol::event::PHASES;

/// Reads a component's Markdown.
pub fn frontmatter(text: &str) {
    crate::generator::fuzz_frontmatter(text);
}

/// Has the guards judge a command. Nothing is run.
pub fn shell(text: &str) {
    crate::runtime::fuzz::shell(text);
}

/// Decodes a payload in every dialect, for every event.
pub fn payload(text: &str) {
    let Ok(payload) = serde_json::from_str(text) else { return };
    for (host, phase) in Host::ALL.into_iter().flat_map(|host| PHASES.map(|(phase, ..)| (host, phase))) {
        let event = codec(sender(host, &payload)).decode(phase, &payload);
        event.into_iter().flat_map(|event| event.tool).for_each(|tool| drop(output_text(&tool.output)));
    }
}

/// Slims a result.
pub fn slim(text: &str) {
    crate::runtime::fuzz::slim(text);
}
