//! The reply to an adapter. A host whose hooks are JavaScript functions has no wire format of its own, so a generated
//! script, the adapter, starts `fnd-hook` and carries out its reply.

use serde::Serialize;
use serde_json::Value;

use super::output_blocks;
use crate::protocol::event::Phase;
use crate::protocol::reply::Reply;

/// What the adapter is to do.
#[derive(Default, Serialize)]
pub(crate) struct AdapterReply<'a> {
    /// The reason to refuse.
    pub(crate) deny: Option<String>,
    /// A question for the person. Only the codec of a host that can ask sets this.
    pub(crate) ask: Option<String>,
    /// Text for the model.
    pub(crate) context: Option<String>,
    /// Text for the person.
    pub(crate) note: Option<String>,
    /// A new text for the prompt.
    pub(crate) prompt: Option<&'a str>,
    /// New arguments for the tool.
    pub(crate) args: Option<&'a Value>,
    /// A new result for the tool, as content blocks.
    pub(crate) content: Option<Value>,
}

impl<'a> AdapterReply<'a> {
    pub(crate) fn new(phase: Phase, reply: &'a Reply) -> Self {
        let common = Self { context: reply.joined_context(), note: reply.joined_notes(), ..Self::default() };
        match phase {
            Phase::Prompt => Self { deny: reply.refusal(), prompt: reply.prompt.as_deref(), ..common },
            Phase::BeforeTool => Self { deny: reply.refusal(), args: reply.input.as_ref(), ..common },
            Phase::AfterTool | Phase::ToolFailure => {
                Self { content: reply.output.as_ref().map(output_blocks), ..common }
            }
            Phase::Stop => Self { deny: reply.refusal(), ..common },
            _ => common,
        }
    }
}
