//! An author's Claude Code hooks give the same result on every host.

use serde_json::{Value, json};

use super::answer;
use crate::support::{Repo, specific};

fn with_hook(event: &str, matcher: &str, handler: Value, script: &str) -> Repo {
    let mut own = json!({"type": "command", "command": "sh \"${CLAUDE_PLUGIN_ROOT}/hook.sh\""});
    handler.as_object().into_iter().flatten().for_each(|(key, value)| own[key] = value.clone());
    let hooks = json!({"hooks": {event: [{"matcher": matcher, "hooks": [own]}]}});
    Repo::plugin(&[
        ("hooks/hooks.json", &hooks.to_string()),
        ("hook.sh", script),
        (".mcp.json", r#"{"my-db": {"command": "db"}}"#),
    ])
}

#[track_caller]
fn holds(repo: &Repo, scenarios: &[(&str, &str)]) {
    let text: String = scenarios
        .iter()
        .map(|(event, expect)| {
            format!("[[scenario]]\nname = '''{event} '''\nevent = {{ {event} }}\nexpect = {{ {expect} }}\n")
        })
        .collect();
    assert_eq!(repo.failures(&text, ""), [""; 0]);
}

#[test]
fn exit_2_blocks_and_other_failures_do_not() {
    let script = "case $(cat) in *'\"command\":\"two'*) echo because >&2; exit 2 ;; *one*) exit 1 ;; esac";
    holds(
        &with_hook("PreToolUse", "Bash", json!({}), script),
        &[
            ("shell = 'two'", "verdict = 'deny', contains = ['because']"),
            ("shell = 'one'", "verdict = 'pass', contains = ['exit status 1']"),
            ("write.path = 'two'", "verdict = 'pass'"),
        ],
    );
}

#[test]
fn a_crash_that_no_scenario_expects_fails_with_its_cause() {
    let repo = with_hook("PreToolUse", "Bash", json!({}), "printf 'Traceback:\\n  x\\nKeyError: 7' >&2; exit 1");
    let failures = repo.failures("[[scenario]]\nname = 'n'\nevent.shell = 'ls'\nexpect.verdict = 'pass'", "");
    assert_eq!(failures.iter().filter(|run| run.contains("crashed") && run.contains("KeyError: 7")).count(), 4);
}

#[test]
fn input_and_variables_have_claudes_shape() {
    let script = "{ cat; echo \"root=$CLAUDE_PLUGIN_ROOT project=$CLAUDE_PROJECT_DIR\"; test -d \"$CLAUDE_PLUGIN_DATA\" && echo has-data; } > seen";
    let seen = |text: &str| format!("verdict = 'pass', files.seen = '{text}'");
    holds(
        &with_hook("PreToolUse", "Edit|Write|mcp__plugin_demo_my-db__.*|mcp__their-db__drop", json!({}), script),
        &[
            (
                "write = { path = 'a.txt', content = \"x\\n\" }",
                &seen(r#""tool_name":"Write","tool_input":{"file_path":"{project}/a.txt","content":"x\n"}"#),
            ),
            ("write.path = 'b.txt'", &seen("root={plugin} project={project}")),
            ("write.path = 'c.txt'", &seen("has-data")),
            (
                "mcp = { server = 'my-db', tool = 'query', input.sql = 'x' }",
                &seen(r#""tool_name":"mcp__plugin_demo_my-db__query","tool_input":{"sql":"x"}"#),
            ),
            ("mcp = { server = 'their-db', tool = 'drop' }", &seen(r#"__drop""#)),
            ("shell = 'ls'", "verdict = 'pass', files.seen = false"),
        ],
    );
}

#[test]
fn replies_are_translated() {
    let decision = |decision: &str| {
        specific("PreToolUse", &format!(r#""permissionDecision": "{decision}", "permissionDecisionReason": "WHY""#))
    };
    holds(
        &with_hook("PreToolUse", "", json!({}), &decision("deny")),
        &[("shell = 'x'", "verdict = 'deny', contains = ['WHY']")],
    );
    holds(
        &with_hook("PreToolUse", "", json!({}), &decision("ask")),
        &[("shell = 'x'", "verdict = 'ask', contains = ['WHY']")],
    );
    let rewrite = specific("PreToolUse", r#""updatedInput": {"command": "SAFER"}"#);
    holds(
        &with_hook("PreToolUse", "Bash", json!({}), &rewrite),
        &[("shell = 'x'", "verdict = 'pass', contains = ['SAFER']")],
    );
    let after = format!("grep -q '\"stdout\":\"OUT' && {}", specific("PostToolUse", r#""additionalContext": "NOTE""#));
    holds(
        &with_hook("PostToolUse", "Bash", json!({}), &after),
        &[("on = 'after-tool', shell = 'x', output = 'OUT'", "verdict = 'pass', contains = ['NOTE']")],
    );
    holds(
        &with_hook("PostToolUseFailure", "Bash", json!({}), "cat > seen"),
        &[("on = 'tool-failure', shell = 'x', output = 'BAD'", "verdict = 'pass', files.seen = '\"error\":\"BAD\"'")],
    );
    holds(
        &with_hook("SessionStart", "startup", json!({}), "echo '[plain] text'"),
        &[("on = 'session-start'", "verdict = 'pass', contains = ['[plain] text']")],
    );
    holds(
        &with_hook("UserPromptSubmit", "", json!({}), "! grep -q secret || exit 2"),
        &[("prompt = 'a secret'", "verdict = 'deny'"), ("prompt = 'hi'", "verdict = 'pass'")],
    );
    holds(
        &with_hook("Stop", "", json!({}), r#"echo '{"decision": "block", "reason": "MORE"}'"#),
        &[("on = 'stop'", "verdict = 'deny', contains = ['MORE']")],
    );
}

#[test]
fn exec_form_and_conditions_work() {
    let handler =
        json!({"command": "sh", "args": ["${CLAUDE_PLUGIN_ROOT}/hook.sh", "$HOME; *"], "if": "Bash(git push *)"});
    holds(
        &with_hook("PreToolUse", "Bash", handler, "echo \"$1\" >&2; exit 2"),
        &[
            ("shell = 'cd x && git push origin'", "verdict = 'deny', contains = ['$HOME; *']"),
            ("shell = 'git status'", "verdict = 'pass'"),
        ],
    );
}

#[test]
fn an_approval_is_dropped_and_an_unquoted_root_survives_a_space() {
    let allow = specific("PreToolUse", r#""permissionDecision": "allow", "additionalContext": "RAN""#);
    let repo = with_hook("PreToolUse", "Bash", json!({"command": "sh ${CLAUDE_PLUGIN_ROOT}/hook.sh"}), &allow).built();
    let (mut handler, payload) = repo.shell_call("codex", "x");
    assert_eq!(
        answer(&mut handler, payload).json,
        json!({"hookSpecificOutput": {"additionalContext": "RAN", "hookEventName": "PreToolUse"}})
    );
}

#[test]
fn a_patch_runs_the_hook_for_each_file() {
    let repo = with_hook("PreToolUse", "Edit", json!({}), "! grep -q '/.env\"' || exit 2").built();
    let patch = "*** Begin Patch\n*** Update File: a.txt\n@@\n-a\n+b\n*** Delete File: .env\n*** End Patch";
    assert!(
        answer(
            &mut repo.handler("codex", "PreToolUse", 0),
            repo.payload("codex/pre-tool-use.apply-patch", json!({"tool_input": {"command": patch}}))
        )
        .denies()
    );
}

#[test]
fn a_hook_that_hangs_is_ended_with_its_children() {
    let script = "mkfifo alive; sleep 600 > alive & exec 3< alive; wait";
    for (handler, denies) in [(json!({"timeout": 1}), false), (json!({"timeout": 1, "onFailure": "block"}), true)] {
        let repo = with_hook("PreToolUse", "Bash", handler, script).built();
        let (mut handler, payload) = repo.shell_call("codex", "x");
        let reply = answer(&mut handler, payload);
        assert!(reply.denies() == denies && reply.json.to_string().contains("stopped after 1 s"), "{}", reply.json);
        // A pipe with no writer left reads as ended.
        let flags = rustix::fs::OFlags::RDONLY | rustix::fs::OFlags::NONBLOCK;
        let pipe = rustix::fs::open(repo.path("alive"), flags, rustix::fs::Mode::empty()).unwrap();
        rustix::fs::fcntl_setfl(&pipe, rustix::fs::OFlags::empty()).unwrap();
        assert_eq!(std::io::read_to_string(std::fs::File::from(pipe)).unwrap(), "");
    }
}

#[test]
fn a_background_hook_runs_and_is_not_waited_for() {
    let repo = with_hook("PreToolUse", "Bash", json!({"async": true, "timeout": 60}), "cat > pipe; exit 2").built();
    assert!(std::process::Command::new("mkfifo").arg(repo.path("pipe")).status().unwrap().success());
    let (mut handler, payload) = repo.shell_call("codex", "LATER");
    assert!(answer(&mut handler, payload).json.is_null());
    assert!(repo.read("pipe").contains("LATER"));
}

#[test]
fn a_turn_that_the_user_aborted_is_not_taken_up_again() {
    let repo = with_hook("Stop", "", json!({}), "echo more >&2; exit 2").built();
    let stop = |status: &str| {
        answer(&mut repo.handler("cursor", "stop", 0), repo.payload("cursor/stop.input", json!({"status": status})))
            .json
    };
    assert_eq!([stop("completed"), stop("aborted")], [json!({"followup_message": "more"}), json!({})]);
}

#[test]
fn a_hook_that_cannot_run_fails_its_scenario_and_one_that_cannot_fire_is_a_loss() {
    let scenario = "[[scenario]]\nname = 'a'\nevent.shell = 'x'\nexpect.verdict = 'pass'";
    assert_eq!(with_hook("PreToolUse", "Bash", json!({}), "no-such-program").failures(scenario, "").len(), 4);
    assert_eq!(
        with_hook("PreToolUse", "WebFetch", json!({}), "").losses("hooks"),
        ["cursor hooks/hooks.json", "codex hooks/hooks.json"]
    );
}

#[test]
fn on_cursor_a_message_arrives_beside_a_block_and_is_a_loss_at_a_stop() {
    let blocking = r#"echo '{"decision": "block", "reason": "WHY", "systemMessage": "FIRST"}'"#;
    let talking = r#"echo '{"systemMessage": "SECOND"}'"#;
    let both = json!([{"hooks": [{"type": "command", "command": blocking}, {"type": "command", "command": talking}]}]);
    let hooks = json!({"hooks": {"UserPromptSubmit": both, "PreToolUse": both, "Stop": both}});
    let repo = Repo::plugin(&[("hooks/hooks.json", &hooks.to_string())]).built();
    let payload = json!({"conversation_id": "s", "workspace_roots": [repo.root], "tool_name": "Shell", "tool_input": {"command": "ls"}});
    for event in ["beforeSubmitPrompt", "preToolUse", "stop"] {
        let reply = answer(&mut repo.handler("cursor", event, 0), payload.to_string()).json.to_string();
        assert!(["WHY", "FIRST", "SECOND"].iter().all(|text| reply.contains(text)), "{event}: {reply}");
    }
    let losses = repo.report("build --target cursor")["losses"].to_string();
    assert!(losses.contains("`systemMessage` only together with a block"), "{losses}");
}
