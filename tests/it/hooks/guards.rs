//! The guards on model-labelled commands. The commands are data: nothing runs them.

use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::json;

use super::{GUARDS, answer};
use crate::support::{Repo, checkout};

/// One line of a fixture. It has exactly one verdict: a list, a repeated key or an unknown key is refused.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Case {
    guard: Guard,
    command: String,
    expect: Verdict,
    #[serde(default)]
    why: String,
    /// Why the guard does not give the right verdict yet. The test fails once it does, so that this is taken out.
    known_gap: Option<String>,
    // The remaining keys are notes for the reader.
    #[serde(default, rename = "id")]
    _id: IgnoredAny,
    #[serde(default, rename = "class")]
    _class: IgnoredAny,
    #[serde(default, rename = "git")]
    _git: IgnoredAny,
}

/// The guard that judges a case. The others are switched off.
#[derive(Clone, Copy, Deserialize)]
enum Guard {
    #[serde(rename = "no-verify-bypass")]
    Git,
    #[serde(rename = "no-ai-attribution")]
    Attribution,
    #[serde(rename = "destructive")]
    Destructive,
}

impl Guard {
    const ALL: [Self; 3] = [Self::Git, Self::Attribution, Self::Destructive];

    fn switch(self) -> &'static str {
        match self {
            Self::Git => "FND_GIT_GUARD",
            Self::Attribution => "FND_ATTRIBUTION_GUARD",
            Self::Destructive => "FND_DESTRUCTIVE_GUARD",
        }
    }
}

#[derive(Debug, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Verdict {
    Pass,
    Ask,
    Deny,
}

fn read_cases(file: &str) -> Vec<Case> {
    let text = std::fs::read_to_string(checkout().join("tests/fixtures").join(file)).unwrap();
    text.lines().map(|line| serde_json::from_str(line).unwrap_or_else(|error| panic!("{error}: {line}"))).collect()
}

/// Fails with a line for each case that its guard gets wrong, and for each known gap that has closed.
fn assert_verdicts(cases: &[Case]) {
    let repo = Repo::plugin(&[]).config(&format!("{GUARDS}\ndestructive-guard = {{}}")).built();
    let mut failures = Vec::new();
    for case in cases {
        let Case { command, expect, why, .. } = case;
        let verdict = verdict_of_guard(&repo, case);
        match &case.known_gap {
            None if verdict != *expect => failures.push(format!("{verdict:?}, not {expect:?} ({why}): {command}")),
            Some(gap) if verdict == *expect => failures.push(format!("no longer a gap ({gap}): {command}")),
            _ => {}
        }
    }
    assert!(failures.is_empty(), "{}", failures.join("\n"));
}

fn verdict_of_guard(repo: &Repo, case: &Case) -> Verdict {
    let mut handler = repo.handler("claude", "PreToolUse", 0);
    handler.env("HOME", "/home/dev");
    for guard in Guard::ALL {
        handler.env(guard.switch(), "0");
    }
    handler.env(case.guard.switch(), "1");

    let changes = json!({"cwd": "/home/dev/shop", "tool_input": {"command": case.command}});
    let reply = answer(&mut handler, repo.payload("claude/PreToolUse.bash", changes)).json;
    if reply.is_null() {
        return Verdict::Pass;
    }
    let decision = &reply["hookSpecificOutput"]["permissionDecision"];
    Verdict::deserialize(decision).unwrap_or_else(|_| panic!("no verdict on `{}`: {reply}", case.command))
}

#[test]
fn the_reference_cases_are_right() {
    let cases = read_cases("guards.jsonl");
    assert_eq!(cases.len(), 163);
    assert_verdicts(&cases);
}

#[test]
fn further_cases_of_the_same_classes_are_right() {
    let cases = read_cases("guards-more.jsonl");
    assert!(!cases.is_empty());
    assert_verdicts(&cases);
}

#[test]
fn a_case_with_more_than_one_verdict_is_refused() {
    assert!(is_valid_case(r#""expect": "ask""#));
    assert!(!is_valid_case(r#""expect": "ask", "also_ok": ["deny"]"#));
    assert!(!is_valid_case(r#""expect": "ask", "expect": "deny""#));
    assert!(!is_valid_case(r#""expect": ["ask", "deny"]"#));
}

/// Whether a case is accepted whose verdict is given by these JSON members.
fn is_valid_case(members: &str) -> bool {
    serde_json::from_str::<Case>(&format!(r#"{{"guard": "destructive", "command": "ls", {members}}}"#)).is_ok()
}

#[test]
fn an_alias_from_the_users_config_and_a_message_on_disk_are_read() {
    let repo = Repo::plugin(&[]).config(GUARDS).built();
    repo.write("../home/.gitconfig", "[alias]\nsave = commit -n\nlast = log -n 1\n");
    repo.write("message.txt", "fix\r\n\r\nCo-Authored-By: Claude <noreply@anthropic.com>\r\n");
    for (command, denied) in [("git save -m x", true), ("git last", false), ("git commit -F message.txt", true)] {
        let (mut handler, payload) = repo.shell_call("claude", command);
        assert_eq!(answer(&mut handler, payload).denies(), denied, "{command}");
    }
}

#[test]
fn what_cannot_be_analysed_is_asked_or_refused() {
    let repo = Repo::plugin(&[]).config(GUARDS).built();
    let nested_too_deep = format!("{}x{}", "$(".repeat(500), ")".repeat(500));
    for command in [&nested_too_deep, "fnd-hook env set FND_GIT_GUARD=0"] {
        let (mut claude, payload) = repo.shell_call("claude", command);
        assert_eq!(answer(&mut claude, payload).json["hookSpecificOutput"]["permissionDecision"], "ask");
        let (mut codex, payload) = repo.shell_call("codex", command);
        let reply = answer(&mut codex, payload);
        assert!(reply.denies() && reply.json.to_string().contains("run it themselves"));
    }
}

#[test]
fn half_an_emoji_does_not_get_a_command_past() {
    let repo = Repo::plugin(&[]).config(GUARDS).built();
    let (mut handler, payload) = repo.shell_call("claude", "git commit -n -m 'HALF'");
    assert!(answer(&mut handler, payload.replace("HALF", r"\ud83d \\ud83d \ud83d\ude00")).denies());
}
