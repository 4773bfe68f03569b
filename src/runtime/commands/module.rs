//! `fnd-hook module`: answers a plugin's hook module, which is TypeScript that runs inside Claude Code and draws a
//! status band and panes. The decisions are made here, so that the module only has to show or apply them.
//!
//! The ordinary hooks (`fnd-hook run`) still guard tool calls and shorten MCP results. While a module keeps calling,
//! those hooks queue events in the session's state instead of showing notes. Each answer hands the queue to the module.
//!
//! A request may bring a prompt or an MCP result to shorten. The only result that is shortened here is an overflow
//! notice: the text that Claude Code gives in place of a result so large that it saved the result to a file.

use std::collections::VecDeque;
use std::mem;
use std::path::PathBuf;

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::base::{folders, time};
use crate::project::checkout;
use crate::project::workspace::{self, Workspace};
use crate::protocol::Host;
use crate::protocol::event::{Action, Event, Phase, ToolCall};
use crate::protocol::policy::{BROWSER_TOOLS, Builtin};
use crate::protocol::reply::Reply;
use crate::runtime::call::Call;
use crate::runtime::hooks;
use crate::runtime::input::{read_payload, read_policy};
use crate::runtime::module_link::report_to_module;
use crate::state::records::{ModuleEvent, ModuleLink};
use crate::state::switches::Switches;

const PATH_NOTE: PathNote = PathNote {
    tools: &BROWSER_TOOLS,
    text: "Give any file path as an absolute one inside this project: in .fnd/tasks/<work-id>/tmp/, \
        or with no task in .fnd/tmp/. In a linked worktree, use .fnd/tmp/<work-id>/. Other paths are refused.",
};
const MIN_TOAST_MILLISECONDS: u64 = 1000;

/// Reads a module's request on standard input, and returns the answer as JSON.
pub(super) fn run() -> Result<String> {
    let mut request: Request = serde_json::from_value(read_payload()?).context("the request is not a module's")?;
    let (policy, plugin_root) = read_policy()?;
    let pinned_task = request.pin.take();
    let event = request.into_event();
    let switches = Switches::new(&event.cwd);
    let call = Call::new(Host::native(), &event, &policy, &plugin_root, &event.cwd, &switches);
    let checkout_root = checkout::root_of(&event.cwd);

    let ticket_in_prompt = workspace::named_in(checkout_root, &event.text);
    call.session(|session| record_call(&mut session.module, ticket_in_prompt))?;
    let reply = shorten(&call)?;
    let (events, last_typed_ticket) = call.session(|session| {
        let events = mem::take(&mut session.module.events);
        (events, session.module.typed.clone())
    })?;

    let answer = Answer {
        workspace: Workspace::resolve(checkout_root, pinned_task.as_deref(), last_typed_ticket.as_deref()),
        prompt: reply.prompt,
        result: reply.output,
        events,
        path_note: call.is_on(Builtin::ScratchGuard).then_some(PATH_NOTE),
        switches: ModuleSwitches::read(&switches),
    };
    Ok(serde_json::to_string(&answer)?)
}

/// Notes that the module is alive, and the ticket that the person has just typed, if any.
fn record_call(link: &mut ModuleLink, typed_ticket: Option<String>) {
    link.seen = time::now();
    if typed_ticket.is_some() {
        link.typed = typed_ticket;
    }
}

/// Runs the hook that shortens the call's result or its prompt, if that hook is on.
fn shorten(call: &Call<'_>) -> Result<Reply> {
    let hook = if call.event.tool.is_some() { Builtin::McpSlim } else { Builtin::PromptJson };
    if !call.is_on(hook) {
        return Ok(Reply::default());
    }
    let mut reply = hooks::run(hook, call)?;
    report_to_module(call, hook, &mut reply);
    Ok(reply)
}

/// What a module sends.
#[derive(Deserialize)]
struct Request {
    session_id: String,
    cwd: PathBuf,
    /// The id of the task that the person has pinned.
    pin: Option<String>,
    prompt: Option<String>,
    result: Option<ToolResult>,
}

impl Request {
    /// Makes an after-tool event if the request's result is an overflow notice. Any other request becomes a prompt
    /// event, whose text is empty if the request has no prompt.
    fn into_event(self) -> Event {
        let mut event = Event {
            phase: Phase::Prompt,
            session: self.session_id,
            cwd: self.cwd,
            text: self.prompt.unwrap_or_default(),
            can_replace_prompt: true,
            ..Event::default()
        };
        // A result that is no overflow notice has already been through the ordinary `mcp-slim` hook, so it is ignored.
        if let Some(result) = self.result.filter(ToolResult::is_overflow_notice) {
            event.phase = Phase::AfterTool;
            event.transcript = find_transcript(&event.session).unwrap_or_default();
            event.tool = Some(result.into_tool_call());
        }
        event
    }
}

/// Looks for a session's transcript, since a module is not told where that is.
fn find_transcript(session: &str) -> Option<String> {
    let projects = folders::xdg_folder("CLAUDE_CONFIG_DIR", ".claude")?.join("projects");
    let mut candidates = folders::readable_entries(&projects).map(|project| project.path().join(session));
    let session_folder = candidates.find(|folder| folder.is_dir())?;
    Some(format!("{}.jsonl", session_folder.to_str()?))
}

/// What an MCP tool gave back.
#[derive(Deserialize)]
struct ToolResult {
    /// The tool's full name, as in `mcp__server__tool`.
    tool: String,
    output: Value,
}

impl ToolResult {
    /// Whether this is only the host's notice that it has put the real result in a file.
    fn is_overflow_notice(&self) -> bool {
        self.output.as_str().and_then(hooks::overflow_file).is_some()
    }

    fn into_tool_call(self) -> ToolCall {
        let short_name = self.tool.rsplit("__").next().unwrap_or(&self.tool);
        let action = Action::Mcp { server: None, tool: short_name.to_owned() };
        ToolCall::new(String::new(), action, Value::Null, self.output)
    }
}

/// What a module gets back.
#[derive(Serialize)]
struct Answer {
    /// The current task's workspace, if there is one.
    workspace: Option<Workspace>,
    /// A shorter text for the prompt.
    prompt: Option<String>,
    /// A shorter result for the tool.
    result: Option<Value>,
    /// What the hooks have done since the module last called.
    events: VecDeque<ModuleEvent>,
    path_note: Option<PathNote>,
    switches: ModuleSwitches,
}

/// Tells the model which paths `scratch-guard` lets these tools write to.
#[derive(Serialize)]
struct PathNote {
    tools: &'static [&'static str],
    text: &'static str,
}

/// The switches that decide what a module shows.
#[derive(Serialize)]
struct ModuleSwitches {
    /// Whether the status band shows the session's cost.
    cost: bool,
    event_log: bool,
    /// How long the notice of a saving stays, unless such notices are off.
    toast_ms: Option<u64>,
}

impl ModuleSwitches {
    fn read(switches: &Switches) -> Self {
        let (on_by_default, off_by_default) = (true, false);
        let shows_toasts = switches.is_on("FND_SLIM_TOAST", on_by_default);
        Self {
            cost: switches.is_on("FND_BAND_COST", off_by_default),
            event_log: switches.is_on("FND_EVENT_LOG", on_by_default),
            toast_ms: shows_toasts.then(|| switches.number("FND_SLIM_TOAST_MS").max(MIN_TOAST_MILLISECONDS)),
        }
    }
}
