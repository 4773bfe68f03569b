//! Claude Code's hook protocol, as measured at 2.1.358. Several hosts speak a dialect of it. The `pub(in crate::hosts)`
//! functions are the parts that other hosts' codecs reuse.
//!
//! A payload is one flat object, which [`decode`] reads. A reply is an [`Envelope`] around a [`SpecificOutput`].
//!
//! ```json
//! {"session_id": "…", "cwd": "/project", "tool_name": "Bash", "tool_input": {"command": "ls"}, "tool_use_id": "…"}
//! ```

use serde::Serialize;
use serde_json::Value;

use crate::protocol::codec::{Codec, ContextUsage, first_text, items, shell_action, text, tool_name, without_nulls};
use crate::protocol::event::{Action, Dialect, Event, FileEdit, Phase, ToolCall};
use crate::protocol::reply::{Reply, Verdict};

pub(super) struct Claude;

impl Codec for Claude {
    fn decode(&self, phase: Phase, payload: &Value) -> Result<Event, &'static str> {
        decode(phase, payload, action)
    }

    fn encode(&self, phase: Phase, reply: &Reply) -> Option<Value> {
        let specific = without_nulls(&SpecificOutput::new(phase, reply));
        let block_reason = if phase == Phase::Prompt || phase.is_stop() { reply.refusal() } else { None };
        envelope(phase, reply, specific, block_reason)
    }

    fn context_usage(&self, record: &Value) -> Option<ContextUsage> {
        context_usage(record)
    }
}

/// Tells what a tool call does, from the tool's name and its arguments.
type ActionReader = fn(&str, &Value) -> Result<Action, &'static str>;

/// Reads a payload of Claude Code's shape. A host with other tools brings its own `read_action`.
pub(in crate::hosts) fn decode(
    phase: Phase,
    payload: &Value,
    read_action: ActionReader,
) -> Result<Event, &'static str> {
    let tool = if phase.has_tool() { Some(tool_call(payload, read_action)?) } else { None };
    Ok(Event {
        phase,
        session: text(payload, "session_id"),
        cwd: text(payload, "cwd").into(),
        project: None,
        transcript: text(payload, "transcript_path"),
        agent: text(payload, "agent_type"),
        agent_id: text(payload, "agent_id"),
        cause: first_text(payload, &["source", "trigger", "reason"]),
        title: text(payload, "session_title"),
        text: first_text(payload, &["prompt", "last_assistant_message"]),
        typed_command: None,
        continued: payload["stop_hook_active"] == true,
        is_surplus: false,
        window: payload["context_window"]["context_window_size"].as_u64(),
        can_replace_prompt: false,
        tool,
    })
}

fn tool_call(payload: &Value, read_action: ActionReader) -> Result<ToolCall, &'static str> {
    let input = &payload["tool_input"];
    let action = read_action(tool_name(&payload["tool_name"])?, input)?;
    let response = &payload["tool_response"];
    // A failed call has an `error`. Otherwise the result is the response's `content`, or else the whole response.
    let output = payload.get("error").or(response.get("content")).unwrap_or(response);
    let call = ToolCall::new(text(payload, "tool_use_id"), action, input.clone(), output.clone());
    let dialect = if payload["tool_name"] == "PowerShell" { Some(Dialect::Powershell) } else { None };
    Ok(ToolCall { dialect, is_background: input["run_in_background"] == true, ..call })
}

/// What a call of one of Claude Code's tools does.
pub(in crate::hosts) fn action(name: &str, input: &Value) -> Result<Action, &'static str> {
    let action = match name {
        "Bash" | "PowerShell" => shell_action(input)?,
        // `Monitor` runs a shell command too, unless it watches a socket.
        "Monitor" if input.get("command").is_some() => shell_action(input)?,
        "Write" => Action::Edit(vec![FileEdit { path: file_path(input), old: None, new: text(input, "content") }]),
        "Edit" | "NotebookEdit" => Action::Edit(vec![replacement(file_path(input), input)]),
        "MultiEdit" => {
            let edits = items(&input["edits"]).iter().map(|edit| replacement(file_path(input), edit));
            Action::Edit(edits.collect())
        }
        "Read" => Action::Read { path: file_path(input) },
        "Agent" | "Task" => Action::Spawn { agent: text(input, "subagent_type"), prompt: text(input, "prompt") },
        _ => mcp_action(name).unwrap_or_else(|| Action::Other { name: name.to_owned() }),
    };
    Ok(action)
}

fn file_path(input: &Value) -> String {
    first_text(input, &["file_path", "notebook_path"])
}

/// An edit that puts one text in the place of another.
fn replacement(path: String, edit: &Value) -> FileEdit {
    FileEdit { path, old: Some(text(edit, "old_string")), new: first_text(edit, &["new_string", "new_source"]) }
}

/// Reads a name of the form `mcp__server__tool`.
pub(in crate::hosts) fn mcp_action(name: &str) -> Option<Action> {
    let (server, tool) = name.strip_prefix("mcp__")?.split_once("__")?;
    Some(Action::Mcp { server: Some(server.to_owned()), tool: tool.to_owned() })
}

/// The members of a reply that are the same for every event.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Envelope {
    /// It is `block` if there is a `reason`.
    decision: Option<&'static str>,
    reason: Option<String>,
    hook_specific_output: Option<Value>,
    /// Text for the person.
    system_message: Option<String>,
}

/// Writes the whole reply, around the `specific` output for its event.
pub(in crate::hosts) fn envelope(
    phase: Phase,
    reply: &Reply,
    mut specific: Option<Value>,
    block_reason: Option<String>,
) -> Option<Value> {
    if let Some(specific) = &mut specific {
        specific["hookEventName"] = phase.claude_name().into();
    }
    without_nulls(&Envelope {
        decision: block_reason.is_some().then_some("block"),
        reason: block_reason,
        hook_specific_output: specific,
        system_message: reply.joined_notes(),
    })
}

/// The members of a reply that only some events take.
#[derive(Default, Serialize)]
#[serde(rename_all = "camelCase")]
struct SpecificOutput<'a> {
    permission_decision: Option<&'static str>,
    permission_decision_reason: Option<String>,
    updated_input: Option<&'a Value>,
    #[serde(rename = "updatedMCPToolOutput")]
    updated_mcp_tool_output: Option<&'a Value>,
    updated_tool_output: Option<&'a Value>,
    suppress_original_prompt: Option<bool>,
    additional_context: Option<String>,
    session_title: Option<&'a str>,
}

impl<'a> SpecificOutput<'a> {
    fn new(phase: Phase, reply: &'a Reply) -> Self {
        let mut output = Self::default();
        match phase {
            Phase::SessionStart => output.session_title = reply.title.as_deref(),
            Phase::Prompt => {
                output.session_title = reply.title.as_deref();
                // A hook that both refuses a prompt and rewrites it wants the original text hidden.
                if reply.prompt.is_some() && reply.verdict.is_some() {
                    output.suppress_original_prompt = Some(true);
                }
            }
            Phase::BeforeTool => {
                output.set_permission(reply);
                output.updated_input = reply.input.as_ref();
            }
            Phase::AfterTool => match &reply.output {
                Some(streams) if streams["stdout"].is_string() => output.updated_tool_output = Some(streams),
                blocks => output.updated_mcp_tool_output = blocks.as_ref(),
            },
            // These events take only `additional_context`, which is set below.
            Phase::ToolFailure | Phase::SubagentStart => {}
            // These take no specific output at all.
            Phase::SubagentStop | Phase::Compaction | Phase::Stop | Phase::SessionEnd => return output,
        }
        output.additional_context = reply.joined_context();
        output
    }

    fn set_permission(&mut self, reply: &Reply) {
        match &reply.verdict {
            Some(Verdict::Ask(reason)) => {
                self.permission_decision = Some("ask");
                self.permission_decision_reason = Some(reason.clone());
            }
            Some(Verdict::Deny(_)) => {
                self.permission_decision = Some("deny");
                self.permission_decision_reason = reply.refusal();
            }
            None => {}
        }
    }
}

/// Reads the tokens in use from one record of the transcript. A compaction resets the count to zero. `None` for any
/// other record that is not an answer of the main agent.
fn context_usage(record: &Value) -> Option<ContextUsage> {
    if record["subtype"] == "compact_boundary" {
        return Some(ContextUsage::default());
    }
    let mut used: u64 = 0;
    for usage_key in ["input_tokens", "cache_creation_input_tokens", "cache_read_input_tokens", "output_tokens"] {
        used = used.saturating_add(record["message"]["usage"][usage_key].as_u64().unwrap_or(0));
    }
    let is_from_subagent = record["isSidechain"] == true;
    if used == 0 || is_from_subagent {
        return None;
    }
    Some(ContextUsage { used, window: None })
}
