//! The codecs against captured payloads, and seeded properties of their replies.

use proptest::prelude::*;
use proptest::test_runner::{TestCaseResult, TestRunner};
use serde_json::{Value, json};

use super::{all_hosts, host};
use crate::protocol::Host;
use crate::protocol::codec::output_text;
use crate::protocol::event::{Action, Event, FileEdit, Phase};
use crate::protocol::reply::{Reply, Verdict};

const PROJECT: &str = "/home/dev/project";

/// Reads a payload or a reply from `tests/fixtures/payloads/`.
fn fixture(host_id: &str, name: &str) -> Value {
    let path = format!("{}/tests/fixtures/payloads/{host_id}/{name}.json", env!("CARGO_MANIFEST_DIR"));
    let bytes = std::fs::read(path).expect("the fixture exists");
    serde_json::from_slice(&bytes).expect("the fixture is JSON")
}

fn decode(host_id: &str, phase: Phase, name: &str) -> Event {
    let mut payload = fixture(host_id, name);
    // OpenCode's captured payloads lack these two members, which our adapter script adds. The other codecs ignore them.
    // The server `de` is a prefix of `demo`, and must not be mistaken for it.
    payload["servers"] = json!(["de", "demo"]);
    payload["directory"] = PROJECT.into();
    host(host_id).codec().decode(phase, &payload).expect("the payload is complete")
}

#[track_caller]
fn assert_action(host_id: &str, name: &str, expected: Action) {
    let event = decode(host_id, Phase::BeforeTool, name);
    assert_eq!(event.tool.map(|tool| tool.action), Some(expected));
    assert_eq!(event.cwd.to_str(), Some(PROJECT));
}

fn shell(command: &str) -> Action {
    Action::Shell { command: command.into() }
}

fn mcp_echo(server: Option<&str>) -> Action {
    Action::Mcp { server: server.map(Into::into), tool: "echo".into() }
}

fn edit(path: &str, old: Option<&str>, new: &str) -> FileEdit {
    FileEdit { path: path.into(), old: old.map(Into::into), new: new.into() }
}

#[test]
fn tool_calls_are_normalised() {
    let note = "/home/dev/project/note.txt";
    assert_action("claude", "PreToolUse.monitor", shell("touch ran"));
    assert_action("claude", "PreToolUse.edit", Action::Edit(vec![edit(note, Some("one"), "two")]));
    assert_action("claude", "PreToolUse.read", Action::Read { path: note.into() });
    assert_action("claude", "PreToolUse.mcp", mcp_echo(Some("plugin_probe_tiny")));

    assert_action("codex", "pre-tool-use.bash.in-subagent", shell("touch child.txt"));
    assert_action("codex", "pre-tool-use.apply-patch", Action::Edit(vec![edit("notes.txt", None, "hello\n")]));
    let review = Action::Spawn { agent: "reviewer".into(), prompt: "Review notes.txt".into() };
    assert_action("codex", "pre-tool-use.spawn-agent", review);

    assert_action("cursor", "preToolUse.shell.input", shell("echo hello"));
    assert_action("cursor", "preToolUse.mcp.input", mcp_echo(None));

    assert_action("opencode", "tool.execute.before.mcp", mcp_echo(Some("demo")));
    let patch = vec![edit("b.txt", None, "new\n"), edit("a.txt", Some("two\n"), "three\n")];
    assert_action("opencode", "tool.execute.before.apply_patch", Action::Edit(patch));

    assert_action("copilot", "PreToolUse.patch", Action::Edit(vec![edit("notes.txt", None, "one\n")]));
    assert_action("copilot", "PreToolUse.mcp", mcp_echo(Some("probe-srv")));
    assert_action("gemini", "BeforeTool.mcp", mcp_echo(Some("probe-srv")));
    assert_action("kilo", "tool.execute.before.background_process-start", shell("git commit --no-verify -m x"));
    for (host_id, name) in [("qwen", "PreToolUse.notebook_edit"), ("kilo", "tool.execute.before.apply_patch")] {
        let action = decode(host_id, Phase::BeforeTool, name).tool.map(|tool| tool.action);
        assert!(matches!(action, Some(Action::Edit(edits)) if !edits.is_empty()), "{name}");
    }
}

#[test]
fn a_command_is_judged_in_the_folder_that_it_runs_in() {
    assert_eq!(decode("kimi", Phase::BeforeTool, "PreToolUse.bash-cwd").cwd.to_str(), Some("/var"));
}

#[test]
fn only_what_the_person_typed_is_a_prompt() {
    assert!(decode("qwen", Phase::Prompt, "UserPromptSubmit.after-tool-result").is_surplus);
    assert!(decode("copilot", Phase::Stop, "Stop.subagent").is_surplus);
    assert_eq!(decode("gemini", Phase::Prompt, "BeforeAgent.with-session-context").text, "run the probe");
    assert_eq!(decode("kimi", Phase::Prompt, "UserPromptSubmit.plain").text, "run the probe");
}

#[track_caller]
fn assert_result(host_id: &str, name: &str, expected_phase: Phase, expected_text: &str) {
    let event = decode(host_id, Phase::AfterTool, name);
    assert_eq!(event.phase, expected_phase);
    assert_eq!(event.tool.map(|tool| output_text(&tool.output)).as_deref(), Some(expected_text));
}

#[test]
fn results_and_failures_are_normalised() {
    assert_result("claude", "PostToolUse.bash", Phase::AfterTool, "hello");
    assert_result("claude", "PostToolUse.mcp", Phase::AfterTool, "ping");
    assert_result("codex", "post-tool-use.mcp", Phase::AfterTool, "hello");
    assert_result("cursor", "postToolUse.shell.input", Phase::AfterTool, "hello\n");
    assert_result("cursor", "postToolUse.mcp.input", Phase::AfterTool, "hi");
    assert_result("opencode", "tool.execute.after.bash-exit-3", Phase::ToolFailure, "oops\n");
    assert_result("copilot", "PostToolUse.shell-nonzero", Phase::ToolFailure, "oops\n");
    assert_eq!(decode("gemini", Phase::AfterTool, "AfterTool.shell-nonzero").phase, Phase::ToolFailure);

    assert!(decode("codex", Phase::Stop, "stop.after-block").continued);
    assert_eq!(decode("cursor", Phase::Prompt, "beforeSubmitPrompt.input").text, "hello");
    assert_eq!(decode("cursor", Phase::SubagentStart, "subagentStart.input").agent, "explore");
}

#[track_caller]
fn assert_cursor_reply(phase: Phase, reply: Reply, fixture_name: &str) {
    assert_eq!(host("cursor").codec().encode(phase, &reply), Some(fixture("cursor", fixture_name)));
}

#[test]
fn cursors_replies_have_the_documented_shapes() {
    let rewrite = Reply { input: Some(json!({"command": "echo changed"})), ..Reply::default() };
    assert_cursor_reply(Phase::BeforeTool, Reply::default(), "permission.allow.output");
    assert_cursor_reply(Phase::BeforeTool, rewrite, "preToolUse.rewrite.output");
    assert_cursor_reply(Phase::Prompt, Reply::deny("Prompt refused."), "beforeSubmitPrompt.block.output");
    assert_cursor_reply(Phase::Stop, Reply::deny("Run the tests first."), "stop.followup.output");
}

fn each_host_and_phase() -> impl Iterator<Item = (Host, Phase)> {
    let hosts_with_hooks = all_hosts().filter(|host| !host.facts().hooks.events.is_empty());
    hosts_with_hooks.flat_map(|host| Phase::all().map(move |phase| (host, phase)))
}

#[test]
fn any_json_is_decoded_or_refused() {
    TestRunner::deterministic().run(&any_json(), check_decoding).unwrap();
}

/// A decoded event has a tool call exactly when its phase has one. Decoding may fail only in a phase with a tool call.
fn check_decoding(payload: Value) -> TestCaseResult {
    for (host, phase) in each_host_and_phase() {
        match host.codec().decode(phase, &payload) {
            Ok(event) => prop_assert_eq!(event.tool.is_some(), phase.has_tool()),
            Err(_) => prop_assert!(phase.has_tool()),
        }
    }
    Ok(())
}

fn any_json() -> impl Strategy<Value = Value> {
    let scalar = prop_oneof![Just(Value::Null), any::<i8>().prop_map(Value::from), any_word().prop_map(Value::from)];
    let max_depth = 3;
    let total_size = 40;
    let branch_size = 8;
    scalar.prop_recursive(max_depth, total_size, branch_size, |inner| {
        prop_oneof![
            prop::collection::vec(inner.clone(), 0..3).prop_map(Value::from),
            prop::collection::vec((any_word(), inner), 0..8).prop_map(Value::from_iter)
        ]
    })
}

/// A key or a value that means something to a codec, or that could make it cut a character in two.
fn any_word() -> impl Strategy<Value = String> {
    let keys = ["tool_name", "tool_input", "command", "input", "output", "args", "tool", "servers", "edits"];
    let values = ["Bash", "bash", "apply_patch", "é_x", "*** Add File:\né"];
    prop::sample::select([keys.as_slice(), &values].concat()).prop_map(str::to_owned)
}

#[test]
fn a_verdict_is_never_lost_or_invented_and_nothing_approves() {
    TestRunner::deterministic().run(&any_reply(), check_encoding).unwrap();
}

fn check_encoding(reply: Reply) -> TestCaseResult {
    for (host, phase) in each_host_and_phase() {
        let encoded = host.codec().encode(phase, &reply).unwrap_or_default();
        let specific = &encoded["hookSpecificOutput"];
        prop_assert!(all_members(&encoded).all(|(_, value)| !value.is_null()));
        prop_assert!(specific.is_null() || host.id() == "gemini" || specific["hookEventName"] == phase.claude_name());
        prop_assert!(encoded["permissionDecision"] != "allow" && encoded["decision"] != "allow");
        if specific["permissionDecision"] == "allow" {
            prop_assert!(host.id() == "codex" && specific["updatedInput"].is_object());
        }
        if phase == Phase::BeforeTool {
            prop_assert_eq!(stops_the_tool(host, &encoded), reply.verdict.is_some());
            prop_assert!(host.id() != "cursor" || encoded["permission"].is_string());
        }
        if host.id() == "codex" {
            check_codex_accepts(phase, &encoded)?;
        }
    }
    Ok(())
}

/// The members of a reply and of its `hookSpecificOutput`.
fn all_members(encoded: &Value) -> impl Iterator<Item = (&String, &Value)> {
    [encoded, &encoded["hookSpecificOutput"]].into_iter().filter_map(Value::as_object).flatten()
}

fn stops_the_tool(host: Host, encoded: &Value) -> bool {
    let decision = &encoded["hookSpecificOutput"]["permissionDecision"];
    match host.id() {
        "claude" => decision == "deny" || decision == "ask",
        "codex" | "qwen" | "kimi" => decision == "deny",
        "cursor" => encoded["permission"] == "deny",
        "copilot" => encoded["permissionDecision"] == "deny",
        "gemini" => encoded["decision"] == "deny",
        "pi" => encoded["deny"].is_string() || encoded["ask"].is_string(),
        _ => encoded["deny"].is_string(),
    }
}

fn check_codex_accepts(phase: Phase, encoded: &Value) -> TestCaseResult {
    let unknown_keys = ["sessionTitle", "updatedMCPToolOutput", "continue"];
    prop_assert!(all_members(encoded).all(|(key, _)| !unknown_keys.contains(&key.as_str())));
    let specific = &encoded["hookSpecificOutput"];
    if specific["permissionDecision"] == "deny" {
        let reason = specific["permissionDecisionReason"].as_str();
        prop_assert!(reason.is_some_and(|reason| !reason.trim().is_empty()));
    }
    prop_assert!(!phase.is_stop() || specific.is_null());
    Ok(())
}

prop_compose! {
    fn any_reply()(
        verdict in prop::option::of(any_verdict()),
        context in prop::collection::vec(any_text(), 0..3),
        notes in prop::collection::vec(any_text(), 0..3),
        title in prop::option::of(any_text()),
        input in prop::option::of(any_rewrite()),
        output in prop::option::of(any_rewrite()),
    ) -> Reply {
        Reply { verdict, context, notes, title, input, output, ..Reply::default() }
    }
}

fn any_verdict() -> impl Strategy<Value = Verdict> {
    prop_oneof![any_text().prop_map(Verdict::Deny), any_text().prop_map(Verdict::Ask)]
}

fn any_text() -> impl Strategy<Value = String> {
    prop::sample::select(vec!["", " ", "why", "\"}\n"]).prop_map(str::to_owned)
}

fn any_rewrite() -> impl Strategy<Value = Value> {
    prop::sample::select(vec![Value::Null, json!("x"), json!({"command": "x"})])
}
