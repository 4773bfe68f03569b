//! Whatever breaks, the host gets its neutral reply with a note, and never a block.

use std::process::Command;

use serde_json::json;

use super::{GUARDS, answer};
use crate::support::{FND_HOOK, Repo};

const WIRED: [&str; 3] = ["claude", "codex", "cursor"];
/// A command that a working guard refuses, so that a pass can only be the fault's.
const BYPASS: &str = "git commit -n";

#[track_caller]
fn assert_neutral(host: &str, handler: &mut Command, payload: impl AsRef<[u8]>, cause: &str) {
    let reply = answer(handler, payload);
    let note = reply.json[if host == "cursor" { "user_message" } else { "systemMessage" }].clone();
    let expected = if host == "cursor" {
        json!({"permission": "allow", "user_message": note})
    } else {
        json!({"systemMessage": note})
    };
    assert_eq!((reply.status, &reply.json), (Some(0), &expected), "{host}");
    assert!(note.as_str().unwrap().contains(cause), "{host}: {note}");
}

#[test]
fn bad_input() {
    let repo = Repo::plugin(&[]).config(GUARDS).built();
    for host in WIRED {
        let (mut handler, payload) = repo.shell_call(host, BYPASS);
        assert!(answer(&mut handler, &payload).denies());
        let inputs = [
            ("", "not JSON"),
            (&payload[..payload.len() / 2], "not JSON"),
            ("hello", "not JSON"),
            ("[]", "not a JSON object"),
            ("{}", "names no tool"),
        ];
        inputs.iter().for_each(|(input, cause)| assert_neutral(host, &mut handler, input, cause));
        assert_neutral(host, &mut handler, "[".repeat(100_000), "not JSON");
        assert_neutral(host, &mut handler, vec![b' '; 100 << 20], "larger than 64 MB");
    }
}

#[test]
fn a_great_many_values_beside_the_command_hide_nothing() {
    let repo = Repo::plugin(&[]).config(GUARDS).built();
    let many = format!("[{}0]", "0,".repeat(300_000));
    for host in WIRED {
        let (mut handler, payload) = repo.shell_call(host, BYPASS);
        let crowded = payload.replacen(r#""command":"#, &format!(r#""rows":{many},"command":"#), 1);
        assert!(crowded.len() > many.len());
        assert!(answer(&mut handler, crowded).denies(), "{host}");
    }
}

#[test]
fn a_call_that_the_guards_cannot_read_whole_is_asked_about() {
    let repo = Repo::plugin(&[]).config(GUARDS).built();
    let long_list = format!(r#""rows":[{}0],"#, "0,".repeat(300_000));
    let many_keys: String = (0..300_000).map(|key| format!(r#""{key}":0,"#)).collect();
    for padding in [long_list, many_keys] {
        let (mut handler, payload) = repo.shell_call("claude", "git status");
        let reply = answer(&mut handler, payload.replacen(r#""command":"#, &format!(r#"{padding}"command":"#), 1));
        assert_eq!(reply.json["hookSpecificOutput"]["permissionDecision"], "ask");
    }
}

#[test]
fn a_broken_program() {
    let repo = Repo::plugin(&[]).config(GUARDS).built();
    let mut foreign = std::fs::read(FND_HOOK).unwrap();
    let truncated = foreign[..20_000].to_vec();
    // The machine field of an ELF header, and the processor type of a Mach-O one.
    (foreign[4], foreign[18]) = (0x7f, 0x2b);
    let programs: [&[u8]; 6] =
        [b"", &foreign, &truncated, b"#!/bin/sh\nexit 101", b"#!/bin/sh\nexit 2", b"#!/bin/sh\nkill -ABRT $$"];
    for host in WIRED {
        let (mut handler, payload) = repo.shell_call(host, BYPASS);
        assert_neutral(host, handler.env_remove("FND_HOOK_BIN").env("PATH", "/nonexistent"), &payload, "could not run");
        for program in programs {
            repo.write("bin/fnd-hook", program);
            repo.chmod("bin/fnd-hook", 0o755);
            assert_neutral(host, handler.env("PATH", repo.path("bin")), &payload, "could not run");
        }
        repo.remove(&format!("generated/{host}/demo/libexec/fnd-hook"));
        assert_neutral(host, handler.env("FND_HOOK_BIN", FND_HOOK), &payload, "could not run");
    }
}

#[test]
fn a_policy_that_is_newer_or_broken() {
    let repo = Repo::plugin(&[]).config(GUARDS).built();
    for host in WIRED {
        let (mut handler, payload) = repo.shell_call(host, BYPASS);
        for (policy, cause) in
            [(r#"{"format": 2, "hooks": {"future": 1}}"#, "format 2"), ("{", "cannot read"), ("{}", "not a policy")]
        {
            repo.write(&format!("generated/{host}/demo/libexec/fnd-policy.json"), policy);
            assert_neutral(host, &mut handler, &payload, cause);
        }
    }
}

#[test]
fn a_home_that_cannot_be_written() {
    let repo = Repo::plugin(&[]).config(&format!("{GUARDS}\nsession-title = {{}}")).built();
    // Root ignores modes, but no one can make a folder below a file.
    repo.write("../home", "");
    let prompt = repo.payload("claude/UserPromptSubmit", json!({"prompt": "see https://example.com/browse/SHOP-1"}));
    assert_neutral("claude", &mut repo.handler("claude", "UserPromptSubmit", 0), prompt, "cannot write");
    let (mut handler, payload) = repo.shell_call("claude", BYPASS);
    assert!(answer(handler.env("FND_HOST_TRACE", "1"), payload).denies(), "guards need no home");
}

#[test]
fn the_launcher_looks_beside_itself_before_path() {
    let repo = Repo::plugin(&[]).config(GUARDS).built();
    let system = if cfg!(target_os = "macos") { "darwin" } else { "linux" };
    repo.link(&format!("generated/claude/demo/libexec/fnd-hook-{system}-{}", std::env::consts::ARCH), FND_HOOK);
    repo.link("bin/fnd-hook", "/bin/false");
    let (mut handler, payload) = repo.shell_call("claude", BYPASS);
    assert!(answer(handler.env_remove("FND_HOOK_BIN").env("PATH", repo.path("bin")), payload).denies());
}
