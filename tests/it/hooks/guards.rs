//! The guards on model-labelled commands. The commands are data: nothing runs them.

use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::json;

use super::shop::{Shop, Verdict};
use super::{GUARDS, answer};
use crate::support::{FND_HOOK, Repo, checkout};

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
    #[serde(rename = "secret-read")]
    SecretRead,
    #[serde(rename = "protect-changes")]
    ProtectChanges,
    /// Every guard but `protect-changes`, as in our own plugin.
    #[serde(rename = "defaults")]
    Defaults,
}

impl Guard {
    fn switches(self) -> Vec<(&'static str, &'static str)> {
        let own = match self {
            Self::Git => "FND_GIT_GUARD",
            Self::Attribution => "FND_ATTRIBUTION_GUARD",
            Self::Destructive => "FND_DESTRUCTIVE_GUARD",
            Self::SecretRead => "FND_SECRET_READ_GUARD",
            Self::ProtectChanges => "FND_PROTECT_CHANGES",
            Self::Defaults => return Vec::new(),
        };
        let defaults = [
            "FND_GIT_GUARD",
            "FND_ATTRIBUTION_GUARD",
            "FND_DESTRUCTIVE_GUARD",
            "FND_SECRET_GUARD",
            "FND_SECRET_READ_GUARD",
        ];
        defaults.into_iter().map(|switch| (switch, "0")).chain([(own, "1")]).collect()
    }
}

fn read_cases(file: &str) -> Vec<Case> {
    let text = std::fs::read_to_string(checkout().join("tests/fixtures").join(file)).unwrap();
    text.lines().map(|line| serde_json::from_str(line).unwrap_or_else(|error| panic!("{error}: {line}"))).collect()
}

/// Fails with a line for each case that its guard gets wrong, and for each known gap that has closed.
fn assert_verdicts(cases: &[Case]) {
    assert!(!cases.is_empty());
    let shop = Shop::new();
    let mut failures = Vec::new();
    for case in cases {
        let Case { command, expect, why, .. } = case;
        let (verdict, reason) = shop.judge_tool("Bash", json!({"command": command}), &case.guard.switches());
        assert!(verdict == Verdict::Pass || reason.contains("(rule `"), "no rule is named: {reason}");
        match &case.known_gap {
            None if verdict != *expect => failures.push(format!("{verdict:?}, not {expect:?} ({why}): {command}")),
            Some(gap) if verdict == *expect => failures.push(format!("no longer a gap ({gap}): {command}")),
            _ => {}
        }
    }
    assert!(failures.is_empty(), "{}", failures.join("\n"));
}

#[test]
fn the_reference_cases_are_right() {
    let cases = read_cases("guards.jsonl");
    assert_eq!(cases.len(), 163);
    assert_verdicts(&cases);
}

#[test]
fn further_cases_of_the_same_classes_are_right() {
    assert_verdicts(&read_cases("guards-more.jsonl"));
}

/// The commands were drawn and labelled without sight of the rules. Those with made-up keys are in `rails`, in parts.
#[test]
fn the_commands_of_the_blind_trial_are_right() {
    assert_verdicts(&read_cases("guards-trial.jsonl"));
}

#[test]
fn no_file_tool_reads_a_secret_unasked() {
    let shop = Shop::new();
    std::os::unix::fs::symlink(shop.path(".aws/credentials"), shop.path("shop/settings.txt")).unwrap();
    shop.write("shop/.npmrc", "//example.com/:_authToken=${NPM_TOKEN}\n");
    shop.write(".npmrc", "//example.com/:_authToken=abc\n");
    for (tool, input, expected) in [
        ("Read", json!({"file_path": "/home/dev/shop/.env"}), Verdict::Ask),
        ("Read", json!({"file_path": ".ENV.production"}), Verdict::Ask),
        ("Read", json!({"file_path": "~/.ssh/id_ed25519"}), Verdict::Ask),
        ("Read", json!({"file_path": "certs/server.key"}), Verdict::Ask),
        ("Read", json!({"file_path": "settings.txt"}), Verdict::Ask),
        ("Read", json!({"file_path": "/home/dev/.npmrc"}), Verdict::Ask),
        ("Grep", json!({"pattern": "KEY", "path": ".env"}), Verdict::Ask),
        ("Grep", json!({"pattern": "KEY", "glob": ".env*"}), Verdict::Ask),
        ("Grep", json!({"pattern": "KEY", "path": "/home/dev/.aws"}), Verdict::Ask),
        ("mcp__files__read_multiple_files", json!({"paths": ["README.md", ".env"]}), Verdict::Ask),
        ("Read", json!({"file_path": ".env.example"}), Verdict::Pass),
        ("Read", json!({"file_path": ".env.local.sample"}), Verdict::Pass),
        ("Read", json!({"file_path": "~/.ssh/id_ed25519.pub"}), Verdict::Pass),
        ("Read", json!({"file_path": "certs/chain.pem"}), Verdict::Pass),
        ("Read", json!({"file_path": ".npmrc"}), Verdict::Pass),
        ("Read", json!({"file_path": "src/env.ts"}), Verdict::Pass),
        ("Grep", json!({"pattern": ".env", "path": "src"}), Verdict::Pass),
        ("Write", json!({"file_path": ".env", "content": "A=1"}), Verdict::Pass),
        ("mcp__files__get_file_info", json!({"path": ".env"}), Verdict::Pass),
    ] {
        assert_eq!(shop.judge_tool(tool, input.clone(), &[]).0, expected, "{tool} {input}");
    }
}

#[test]
fn ordinary_programs_get_the_same_verdicts_from_the_powershell_tool() {
    let shop = Shop::new();
    let wiring = Repo::plugin(&[]).config(GUARDS).built().wiring("claude");
    assert!(wiring["PreToolUse"][0]["matcher"].as_str().unwrap().contains("PowerShell"));
    for (command, expected) in [
        ("git commit --no-verify -m x", Verdict::Deny),
        ("Set-Location .; git reset --hard", Verdict::Ask),
        ("& git push --force origin main", Verdict::Deny),
        ("terraform destroy -auto-approve | Out-Null", Verdict::Deny),
        ("Get-ChildItem | Where-Object { $_.Length -gt 1 }", Verdict::Pass),
    ] {
        assert_eq!(shop.judge_tool("PowerShell", json!({"command": command}), &[]).0, expected, "{command}");
    }
}

#[test]
fn the_guards_and_slim_work_in_a_folder_that_has_been_deleted() {
    let repo = Repo::plugin(&[]).config(GUARDS).built();
    let in_deleted_folder = |command: &str| format!("mkdir gone && cd gone && rmdir ../gone && {{ {command}\n}}");
    for host in ["claude", "codex"] {
        let (wired, _) = repo.shell_call(host, "");
        let mut handler = repo.program("/bin/sh");
        handler.arg("-c").arg(in_deleted_folder(wired.get_args().nth(1).unwrap().to_str().unwrap()));
        handler.envs(wired.get_envs().map(|(name, value)| (name, value.unwrap())));
        let call = json!({"cwd": repo.path("gone"), "tool_name": "Bash", "tool_input": {"command": "git commit -n"}});
        assert!(answer(&mut handler, call.to_string()).denies(), "{host}");
    }
    let rows = Vec::from_iter((0..9000).map(|id| json!({"id": id, "name": format!("row {id}")})));
    let mut slim = repo.program("/bin/sh");
    slim.arg("-c").arg(in_deleted_folder("\"$0\" slim")).arg(FND_HOOK);
    assert!(answer(&mut slim, json!(rows).to_string()).json["$slim"].is_string());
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
