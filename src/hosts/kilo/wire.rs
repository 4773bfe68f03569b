//! Kilo CLI's hooks go through OpenCode's adapter. As measured at 7.7.7, it has one more tool that runs a command.

use std::env;

use serde_json::Value;

use crate::base::system;
use crate::hosts::opencode;
use crate::hosts::opencode::wire::Opencode;
use crate::protocol::codec::{Codec, shell_action};
use crate::protocol::event::{Event, Phase};
use crate::protocol::reply::Reply;

pub(super) struct Kilo;

impl Codec for Kilo {
    fn decode(&self, phase: Phase, payload: &Value) -> Result<Event, &'static str> {
        let mut event = Opencode.decode(phase, payload)?;
        // The tool's other actions list, read or stop the commands that it has started.
        if let Some(call) = &mut event.tool
            && payload["input"]["tool"] == "background_process"
            && call.input["action"] == "start"
        {
            call.action = shell_action(&call.input)?;
            call.is_background = true;
        }
        Ok(event)
    }

    fn encode(&self, phase: Phase, reply: &Reply) -> Option<Value> {
        Opencode.encode(phase, reply)
    }

    /// Kilo also loads OpenCode's build. Whatever Kilo starts inherits `KILO_PID`, so the variable counts only if it
    /// names the process that started this one.
    fn sent_through_import(&self, wired_host_id: &str, _payload: &Value) -> bool {
        wired_host_id == opencode::HOST.id
            && env::var("KILO_PID").is_ok_and(|id| id.parse().is_ok_and(system::is_parent))
    }
}
