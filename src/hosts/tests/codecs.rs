//! The codecs against captured payloads, and seeded properties of their replies.

use proptest::prelude::*;
use proptest::test_runner::TestRunner;
use serde_json::{Value, json};

use super::{all_hosts, host};
use crate::protocol::Host;
use crate::protocol::event::{Action, Event, FileEdit, Phase};
use crate::protocol::reply::{Reply, Verdict};

#[rustfmt::skip]
const PHASES: [Phase; 10] = [
    Phase::SessionStart, Phase::Prompt, Phase::BeforeTool, Phase::AfterTool, Phase::ToolFailure, Phase::SubagentStart,
    Phase::SubagentStop, Phase::Compaction, Phase::Stop, Phase::SessionEnd,
];

fn payload(host: Host, name: &str) -> Value {
    let path = format!("{}/tests/fixtures/payloads/{host}/{name}.json", env!("CARGO_MANIFEST_DIR"));
    let mut payload: Value = serde_json::from_slice(&std::fs::read(path).unwrap()).unwrap();
    // What OpenCode's adapter adds.
    (payload["servers"], payload["directory"]) = (json!(["de", "demo"]), "/home/dev/project".into());
    payload
}

fn decode(host: Host, phase: Phase, name: &str) -> Event {
    host.codec().decode(phase, &payload(host, name)).unwrap()
}

#[test]
fn tool_calls_are_normalised() {
    let shell = |command: &str| Action::Shell { command: command.into() };
    let mcp = |server: Option<&str>| Action::Mcp { server: server.map(Into::into), tool: "echo".into() };
    let edit = |path: &str, old: Option<&str>, new: &str| FileEdit {
        path: path.into(),
        old: old.map(Into::into),
        new: new.into(),
    };
    let cases = [
        (host("claude"), "PreToolUse.monitor", shell("touch ran")),
        (host("claude"), "PreToolUse.edit", Action::Edit(vec![edit("/home/dev/project/note.txt", Some("one"), "two")])),
        (host("claude"), "PreToolUse.read", Action::Read { path: "/home/dev/project/note.txt".into() }),
        (host("claude"), "PreToolUse.mcp", mcp(Some("plugin_probe_tiny"))),
        (host("codex"), "pre-tool-use.bash.in-subagent", shell("touch child.txt")),
        (host("codex"), "pre-tool-use.apply-patch", Action::Edit(vec![edit("notes.txt", None, "hello\n")])),
        (
            host("codex"),
            "pre-tool-use.spawn-agent",
            Action::Spawn { agent: "reviewer".into(), prompt: "Review notes.txt".into() },
        ),
        (host("cursor"), "preToolUse.shell.input", shell("echo hello")),
        (host("cursor"), "preToolUse.mcp.input", mcp(None)),
        (host("opencode"), "tool.execute.before.mcp", mcp(Some("demo"))),
        (
            host("opencode"),
            "tool.execute.before.apply_patch",
            Action::Edit(vec![edit("b.txt", None, "new\n"), edit("a.txt", Some("two\n"), "three\n")]),
        ),
    ];
    for (host, name, action) in cases {
        let event = decode(host, Phase::BeforeTool, name);
        assert_eq!((event.tool.unwrap().action, event.cwd.to_str()), (action, Some("/home/dev/project")), "{name}");
    }
}

#[test]
fn results_and_failures_are_normalised() {
    let cases = [
        (host("claude"), "PostToolUse.bash", Phase::AfterTool, "hello"),
        (host("claude"), "PostToolUse.mcp", Phase::AfterTool, "ping"),
        (host("codex"), "post-tool-use.mcp", Phase::AfterTool, "hello"),
        (host("cursor"), "postToolUse.shell.input", Phase::AfterTool, "hello\n"),
        (host("cursor"), "postToolUse.mcp.input", Phase::AfterTool, "hi"),
        (host("opencode"), "tool.execute.after.bash-exit-3", Phase::ToolFailure, "oops\n"),
    ];
    for (host, name, phase, text) in cases {
        let event = decode(host, Phase::AfterTool, name);
        assert_eq!(
            (event.phase, crate::protocol::codec::output_text(&event.tool.unwrap().output)),
            (phase, text.to_owned()),
            "{name}"
        );
    }
    assert!(decode(host("codex"), Phase::Stop, "stop.after-block").continued);
    assert_eq!(decode(host("cursor"), Phase::Prompt, "beforeSubmitPrompt.input").text, "hello");
    assert_eq!(decode(host("cursor"), Phase::SubagentStart, "subagentStart.input").agent, "explore");
}

#[test]
fn cursors_replies_have_the_documented_shapes() {
    let documented = |name: &str| {
        let mut reply = payload(host("cursor"), &format!("{name}.output"));
        reply.as_object_mut().unwrap().retain(|key, _| !["servers", "directory"].contains(&key.as_str()));
        Some(reply)
    };
    let encode = |phase, reply| host("cursor").codec().encode(phase, &reply);
    assert_eq!(encode(Phase::BeforeTool, Reply::default()), documented("permission.allow"));
    assert_eq!(
        encode(Phase::BeforeTool, Reply { input: Some(json!({"command": "echo changed"})), ..Reply::default() }),
        documented("preToolUse.rewrite")
    );
    assert_eq!(encode(Phase::Prompt, Reply::deny("Prompt refused.")), documented("beforeSubmitPrompt.block"));
    assert_eq!(encode(Phase::Stop, Reply::deny("Run the tests first.")), documented("stop.followup"));
}

fn any_json() -> impl Strategy<Value = Value> {
    let words = [
        "tool_name",
        "tool_input",
        "command",
        "input",
        "output",
        "args",
        "tool",
        "servers",
        "edits",
        "Bash",
        "bash",
        "apply_patch",
        "é_x",
        "*** Add File:\né",
    ];
    let word = move || prop::sample::select(words.to_vec()).prop_map(str::to_owned);
    prop_oneof![Just(Value::Null), any::<i8>().prop_map(Value::from), word().prop_map(Value::from)].prop_recursive(
        3,
        40,
        8,
        move |inner| {
            prop_oneof![
                prop::collection::vec(inner.clone(), 0..3).prop_map(Value::from),
                prop::collection::vec((word(), inner), 0..8).prop_map(Value::from_iter)
            ]
        },
    )
}

#[test]
fn any_json_is_decoded_or_refused() {
    let check = |payload: Value| {
        for (host, phase) in all_hosts().flat_map(|host| PHASES.map(|phase| (host, phase))) {
            let decoded = host.codec().decode(phase, &payload);
            prop_assert!(decoded.map_or(phase.has_tool(), |event| event.tool.is_some() == phase.has_tool()));
        }
        Ok(())
    };
    TestRunner::deterministic().run(&any_json(), check).unwrap();
}

fn any_reply() -> impl Strategy<Value = Reply> {
    let text = || prop::sample::select(vec!["", " ", "why", "\"}\n"]).prop_map(str::to_owned);
    let verdict = prop::option::of(prop_oneof![text().prop_map(Verdict::Deny), text().prop_map(Verdict::Ask)]);
    let (texts, value) = (
        || prop::collection::vec(text(), 0..3),
        || prop::option::of(prop::sample::select(vec![Value::Null, json!("x"), json!({"command": "x"})])),
    );
    (verdict, texts(), texts(), prop::option::of(text()), value(), value()).prop_map(
        |(verdict, context, notes, title, input, output)| Reply {
            verdict,
            context,
            notes,
            title,
            prompt: None,
            input,
            output,
        },
    )
}

#[test]
fn a_verdict_is_never_lost_or_invented_and_nothing_approves() {
    let check = |reply: Reply| {
        for (host, phase) in all_hosts().flat_map(|host| PHASES.map(|phase| (host, phase))) {
            let encoded = host.codec().encode(phase, &reply).unwrap_or_default();
            let (specific, decision) =
                (&encoded["hookSpecificOutput"], &encoded["hookSpecificOutput"]["permissionDecision"]);
            let members: Vec<_> = [&encoded, specific].into_iter().filter_map(Value::as_object).flatten().collect();
            prop_assert!(members.iter().all(|(_, value)| !value.is_null()));
            prop_assert!(specific.is_null() || specific["hookEventName"] == phase.claude_name());
            prop_assert!(decision != "allow" || host.id() == "codex" && specific["updatedInput"].is_object());
            if phase == Phase::BeforeTool {
                let stops = decision == "deny"
                    || decision == "ask" && host.id() == "claude"
                    || encoded["permission"] == "deny"
                    || encoded["deny"].is_string();
                prop_assert_eq!(stops, reply.verdict.is_some());
                prop_assert!(host.id() != "cursor" || encoded["permission"].is_string());
            }
            if host.id() == "codex" {
                prop_assert!(
                    members
                        .iter()
                        .all(|(key, _)| !["sessionTitle", "updatedMCPToolOutput", "continue"].contains(&key.as_str()))
                );
                prop_assert!(
                    decision != "deny" || !specific["permissionDecisionReason"].as_str().unwrap().trim().is_empty()
                );
                prop_assert!(!phase.is_stop() || specific.is_null());
            }
        }
        Ok(())
    };
    TestRunner::deterministic().run(&any_reply(), check).unwrap();
}
