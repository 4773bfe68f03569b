//! Agent Plugins 1.0 has no hooks, so no payload is ever sent.

use serde_json::Value;

use crate::protocol::codec::Codec;
use crate::protocol::event::{Event, Phase};
use crate::protocol::reply::Reply;

pub(super) struct AgentPlugins;

impl Codec for AgentPlugins {
    fn decode(&self, _phase: Phase, _payload: &Value) -> Result<Event, &'static str> {
        Err("Agent Plugins 1.0 has no hooks")
    }

    fn encode(&self, _phase: Phase, _reply: &Reply) -> Option<Value> {
        None
    }
}
