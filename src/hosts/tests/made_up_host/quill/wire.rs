//! Quill's hook protocol. It sends `{"folder": ..., "line": ...}`, and takes `{"halt": REASON, "remark": NOTE}`.

use serde::Serialize;
use serde_json::Value;

use crate::protocol::codec::{Codec, text, without_nulls};
use crate::protocol::event::{Action, Event, Phase, ToolCall};
use crate::protocol::reply::Reply;

pub(super) struct Quill;

#[derive(Serialize)]
struct QuillReply {
    halt: Option<String>,
    remark: Option<String>,
}

impl Codec for Quill {
    fn decode(&self, phase: Phase, payload: &Value) -> Result<Event, &'static str> {
        let command = payload["line"].as_str().ok_or("the event has no command line")?;
        let action = Action::Shell { command: command.to_owned() };
        let call = ToolCall::new(String::new(), action, Value::Null, Value::Null);
        Ok(Event { phase, cwd: text(payload, "folder").into(), tool: Some(call), ..Event::default() })
    }

    fn encode(&self, _phase: Phase, reply: &Reply) -> Option<Value> {
        without_nulls(&QuillReply { halt: reply.refusal(), remark: reply.joined_notes() })
    }
}
