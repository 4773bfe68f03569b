//! Plays Quill for the scenarios of `fnd-gen test`.

use std::path::{Path, PathBuf};

use anyhow::Result;
use serde_json::{Value, json};

use crate::generator::verify::scenario::ScenarioEvent;
use crate::generator::verify::scenario::stand_in::{
    HookCommand, Launch, Payload, Reading, StandIn, Wiring, read_plugin_json, texts_except,
};
use crate::protocol::event::Phase;

pub(super) struct Quill;

impl StandIn for Quill {
    fn read_wiring(&self, plugin_root: &Path) -> Result<Wiring> {
        let manifest = read_plugin_json(plugin_root, "quill.json")?;
        let entries = manifest["hooks"].as_array().into_iter().flatten();
        Ok(Wiring { hooks: entries.filter_map(hook_command).collect(), ..Wiring::default() })
    }

    fn variables(&self, plugin_root: &Path, _project: &Path) -> Vec<(&'static str, PathBuf)> {
        vec![("QUILL_PACK", plugin_root.to_owned())]
    }

    fn compose(&self, event: &ScenarioEvent, project: &Path) -> Option<Payload> {
        if event.phase() != Phase::BeforeTool {
            return None;
        }
        let body = json!({"folder": project, "line": event.shell.as_ref()?});
        Some(Payload { event: "will-run", subject: "terminal".to_owned(), body })
    }

    fn read_reply(&self, _phase: Phase, reply: &Value) -> Reading {
        let no_skipped_keys = &[];
        Reading {
            refuses: reply["halt"].is_string(),
            texts: texts_except(reply, no_skipped_keys),
            ..Reading::default()
        }
    }
}

fn hook_command(entry: &Value) -> Option<HookCommand> {
    Some(HookCommand {
        event: entry["on"].as_str()?.to_owned(),
        matcher: entry["tools"].as_str().unwrap_or("").to_owned(),
        condition: None,
        launch: Launch::Shell(entry["run"].as_str()?.to_owned()),
        timeout_seconds: None,
    })
}
