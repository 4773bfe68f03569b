//! What the targets in `fuzz/` call. It exists only under `cargo fuzz`, so it is no public surface.

use crate::protocol::codec::output_text;
use crate::protocol::event::Phase;
use crate::protocol::{Host, register_hosts};
use crate::{generator, hosts, runtime};

/// Reads a component's Markdown.
pub fn frontmatter(text: &str) {
    register_hosts(hosts::RUNTIME);
    generator::fuzz_frontmatter(text);
}

/// Has the guards judge a command. Nothing is run.
pub fn shell(text: &str) {
    register_hosts(hosts::RUNTIME);
    runtime::fuzz::shell(text);
}

/// Decodes a payload as each host's, for every event.
pub fn payload(text: &str) {
    register_hosts(hosts::RUNTIME);
    let Ok(payload) = serde_json::from_str(text) else { return };
    for host in Host::all() {
        for phase in Phase::all() {
            let Ok(event) = host.codec().decode(phase, &payload) else { continue };
            if let Some(tool) = event.tool {
                output_text(&tool.output);
            }
        }
    }
}

/// Slims a result.
pub fn slim(text: &str) {
    runtime::fuzz::slim(text);
}
