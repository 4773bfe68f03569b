//! `fnd-hook module`: answers a Claude Code hook module, so that it has nothing to decide for itself.
//!
//! The command hooks go on guarding and slimming. While a module keeps calling, they leave it word of what they did,
//! in place of telling the person themselves.

use anyhow::{Context, Result};
use serde::Deserialize;
use serde_json::{Value, json};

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
use crate::runtime::module_link::hand_over;
use crate::state::records::Link;
use crate::state::switches::Switches;

const PATH_NOTE: &str = "Give any file path as an absolute one inside this project: in .claude/tasks/<work-id>/tmp/, \
    or with no task in .claude/tmp/. In a linked worktree, use .claude/tmp/<work-id>/. Other paths are refused.";

#[derive(Deserialize)]
struct Request {
    session_id: String,
    cwd: std::path::PathBuf,
    pin: Option<String>,
    prompt: Option<String>,
    result: Option<ToolResult>,
}

#[derive(Deserialize)]
struct ToolResult {
    tool: String,
    output: Value,
}

pub(super) fn run() -> Result<String> {
    let request: Request = serde_json::from_value(read_payload()?).context("the request is not a module's")?;
    let ((policy, root), switches, top) = (read_policy()?, Switches::new(&request.cwd), checkout::top(&request.cwd));
    let typed = request.prompt.as_ref().and_then(|prompt| workspace::named_in(top, prompt));
    // The command hook has had its turn with any other result.
    let notice = request.result.filter(|result| result.output.as_str().and_then(hooks::overflow_file).is_some());
    let tool = notice.map(|ToolResult { tool, output }| {
        let action = Action::Mcp { server: None, tool: tool.rsplit("__").next().unwrap_or(&tool).to_owned() };
        ToolCall { id: String::new(), action, input: Value::Null, output }
    });
    let event = Event {
        phase: if tool.is_some() { Phase::AfterTool } else { Phase::Prompt },
        transcript: tool.as_ref().and_then(|_| transcript(&request.session_id)).unwrap_or_default(),
        session: request.session_id,
        cwd: request.cwd.clone(),
        text: request.prompt.unwrap_or_default(),
        can_rewrite: true,
        tool,
        ..Event::default()
    };
    let call = Call::new(Host::native(), &event, &policy, &root, &request.cwd, &switches);
    call.session(|session| {
        session.module = Link {
            seen: time::now(),
            typed: typed.or(session.module.typed.take()),
            events: std::mem::take(&mut session.module.events),
        }
    })?;
    let hook = if event.tool.is_some() { Builtin::McpSlim } else { Builtin::PromptJson };
    let mut reply = if call.is_on(hook) { hooks::run(hook, &call)? } else { Reply::default() };
    hand_over(&call, hook, &mut reply);
    let (events, typed) =
        call.session(|session| (std::mem::take(&mut session.module.events), session.module.typed.clone()))?;
    let answer = json!({
        "workspace": Workspace::resolve(top, request.pin.as_deref(), typed.as_deref()),
        "prompt": reply.prompt,
        "result": reply.output,
        "events": events,
        "path_note": call.is_on(Builtin::ScratchGuard).then(|| json!({"tools": BROWSER_TOOLS, "text": PATH_NOTE})),
        "switches": {
            "cost": switches.is_on("FND_BAND_COST", false),
            "event_log": switches.is_on("FND_EVENT_LOG", true),
            "toast_ms": switches.is_on("FND_SLIM_TOAST", true).then(|| switches.number("FND_SLIM_TOAST_MS").max(1000)),
        },
    });
    Ok(answer.to_string())
}

/// A module is not told where its session's transcript is.
fn transcript(session: &str) -> Option<String> {
    let projects = folders::xdg_folder("CLAUDE_CONFIG_DIR", ".claude")?.join("projects");
    let folder = projects
        .read_dir()
        .ok()?
        .flatten()
        .map(|project| project.path().join(session))
        .find(|folder| folder.is_dir())?;
    Some(format!("{}.jsonl", folder.to_str()?))
}
