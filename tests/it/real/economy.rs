//! Large results reach the model slimmed.

use std::fs::File;
use std::path::PathBuf;

use serde_json::json;
use walkdir::WalkDir;

use super::sealed;
use super::user::shell;
use crate::hooks::economy::handle;
use crate::rig::{Claude, Codex, Driver, OPENCODE, Step};
use crate::slim::tickets;
use crate::support::{FND_HOOK, Repo};
use crate::user::{User, in_home};

const CONFIG: &str =
    "[plugins.probe.hooks]\nmcp-slim = {}\nprompt-json = {}\ncontext-monitor = {}\nreader-compression = {}";

/// A user who has installed the probe, whose server answers each tool call with `result`.
fn with_server_answering(host: &str, result: &str) -> User {
    let repo = Repo::probe().config(CONFIG);
    repo.write("source-plugin/scripts/result.json", json!({"content": [{"type": "text", "text": result}]}).to_string());
    // A new branch goes in front of the one that the server's `case` has for tool calls.
    let pattern = r#"    *'"tools/call"'*)"#;
    let new_branch = format!(r#"{pattern} result=$(cat "${{0%/*}}/result.json") ;;"#);
    let server = "source-plugin/scripts/server.sh";
    repo.write(server, repo.read(server).replace(pattern, &format!("{new_branch}\n{pattern}")));
    User::with_install(repo, host)
}

fn arrives_slimmed(driver: &dyn Driver, server: &str, rows: usize) {
    let original = tickets(rows);
    assert!(original.len() > 200_000);
    let user = with_server_answering(driver.program(), &original);
    let call = Step::Mcp { server: server.into(), tool: "echo".into(), input: json!({}) };
    // A host may ask the model before its servers have connected.
    let session = user.session(driver, "go", vec![shell("sleep 1"), call]);
    let text = session.main_text();
    assert!(text.contains("fnd-mcp-slim: compressed") && text.contains("\"SHOP-0\""), "{}", session.output);
    assert!(!text.contains("rest/api/3/issue"));
    assert!(user.repo.read(handle(&text)) == original);
}

#[test]
#[ignore = "real hosts"]
fn on_claude() {
    sealed(|| {
        // One is below the host's token limit, and one above it.
        arrives_slimmed(&Claude, "plugin:probe:tiny", 1050);
        arrives_slimmed(&Claude, "plugin:probe:tiny", 3000);
    });
}

#[test]
#[ignore = "real hosts"]
fn on_codex() {
    sealed(|| arrives_slimmed(&Codex, "probe-tiny", 1050));
}

#[test]
#[ignore = "real hosts"]
fn on_opencode() {
    sealed(|| arrives_slimmed(&OPENCODE, "probe-tiny", 1050));
}

#[test]
#[ignore = "real hosts"]
fn pasted_json_is_rewritten_on_opencode_and_blocked_on_codex() {
    sealed(|| {
        let pasted = tickets(250).replace(' ', "_");
        let prompt = format!("Count {pasted}");
        let user = with_server_answering("opencode", "");
        let text = user.session(&OPENCODE, &prompt, Vec::new()).main_text();
        assert!(text.contains("Count {\"$slim\""));
        assert!(user.repo.read(handle(&text)) == pasted);

        user.install("codex");
        assert!(user.session(&Codex, &prompt, Vec::new()).main.is_empty());
    });
}

/// The host's own transcript of the one session, below `folder` in the home folder.
fn find_transcript(user: &User, folder: &str) -> PathBuf {
    let entries = WalkDir::new(user.repo.path(&in_home(folder))).into_iter();
    let mut paths = entries.map(|entry| entry.unwrap().into_path());
    paths.find(|path| path.extension().is_some_and(|extension| extension == "jsonl")).unwrap()
}

/// Gives the monitor a context window of just the `tokens` that the scripted model reports, so it must find it full.
fn monitor_reads_transcript(driver: &dyn Driver, folder: &str, tokens: &str) {
    let user = with_server_answering(driver.program(), "");
    user.session(driver, "go", Vec::new());
    let event = json!({"session_id": "s", "prompt": "go", "transcript_path": find_transcript(&user, folder)});
    user.repo.write("event.json", event.to_string());

    let mut hook = user.machine.command("sh");
    hook.arg(user.repo.path("generated/claude/probe/libexec/fnd-hook")).args(["run", "claude", "prompt"]);
    hook.env("FND_HOOK_BIN", FND_HOOK).env("FND_CTX_WINDOW", tokens);
    hook.stdin(File::open(user.repo.path("event.json")).unwrap());
    let reply = user.machine.output(&mut hook).unwrap();
    assert!(reply.contains("100% full"), "{}: {reply}", driver.program());
}

#[test]
#[ignore = "real hosts"]
fn the_monitor_reads_the_hosts_own_transcripts() {
    sealed(|| {
        monitor_reads_transcript(&Claude, ".claude/projects", "105");
        monitor_reads_transcript(&Codex, ".codex/sessions", "11");
    });
}
