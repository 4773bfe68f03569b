//! Large results reach the model slimmed.

use serde_json::json;

use super::{install, new_user, sealed};
use crate::hooks::economy::handle;
use crate::rig::{Claude, Codex, Driver, Machine, Opencode, Script, Step, Transcript};
use crate::slim::tickets;
use crate::support::Repo;

/// The probe, whose server answers with `result`.
fn serving(host: &str, result: &str) -> (Repo, Machine) {
    let repo = Repo::probe().config(
        "[plugins.probe.hooks]\nmcp-slim = {}\nprompt-json = {}\ncontext-monitor = {}\nreader-compression = {}",
    );
    repo.write("source-plugin/scripts/result.json", json!({"content": [{"type": "text", "text": result}]}).to_string());
    let answer = "    *'\"tools/call\"'*) result=$(cat \"${0%/*}/result.json\") ;;\n    *'\"tools/call\"'*)";
    let server = "source-plugin/scripts/server.sh";
    repo.write(server, repo.read(server).replace("    *'\"tools/call\"'*)", answer));
    let machine = new_user(&repo);
    install(&repo, &machine, host);
    (repo, machine)
}

fn session(driver: &dyn Driver, machine: &Machine, prompt: &str, main: Vec<Step>) -> Transcript {
    driver.session(machine, &Script { prompt: prompt.into(), main, ..Script::default() }).unwrap()
}

fn arrives_slimmed(driver: &dyn Driver, server: &str, rows: usize) {
    let original = tickets(rows);
    assert!(original.len() > 200_000);
    let (repo, machine) = serving(driver.program(), &original);
    let call = Step::Mcp { server: server.into(), tool: "echo".into(), input: json!({}) };
    // A host may ask the model before its servers have connected.
    let session = session(driver, &machine, "go", vec![Step::Shell("sleep 1".into()), call]);
    let told = session.told();
    assert!(told.contains("fnd-mcp-slim: compressed") && told.contains("\"SHOP-0\""), "{}", session.output);
    assert!(!told.contains("rest/api/3/issue") && repo.read(handle(&told)) == original);
}

#[test]
#[ignore = "real hosts"]
fn on_claude() {
    // Both below and above the host's token limit.
    sealed(|| [1050, 3000].into_iter().for_each(|rows| arrives_slimmed(&Claude, "plugin:probe:tiny", rows)));
}

#[test]
#[ignore = "real hosts"]
fn on_codex() {
    sealed(|| arrives_slimmed(&Codex, "probe-tiny", 1050));
}

#[test]
#[ignore = "real hosts"]
fn on_opencode() {
    sealed(|| arrives_slimmed(&Opencode, "probe-tiny", 1050));
}

#[test]
#[ignore = "real hosts"]
fn pasted_json_is_rewritten_on_opencode_and_blocked_on_codex() {
    sealed(|| {
        let blob = tickets(250).replace(' ', "_");
        let (repo, machine) = serving("opencode", "");
        let told = session(&Opencode, &machine, &format!("Count {blob}"), Vec::new()).told();
        assert!(told.contains("Count {\"$slim\"") && repo.read(handle(&told)) == blob);
        install(&repo, &machine, "codex");
        assert!(session(&Codex, &machine, &format!("Count {blob}"), Vec::new()).main.is_empty());
    });
}

#[test]
#[ignore = "real hosts"]
fn the_monitor_reads_the_hosts_own_transcripts() {
    sealed(|| {
        for (driver, folder, tokens) in
            [(&Claude as &dyn Driver, ".claude/projects", "105"), (&Codex, ".codex/sessions", "11")]
        {
            let (repo, machine) = serving(driver.program(), "");
            session(driver, &machine, "go", Vec::new());
            let files = walkdir::WalkDir::new(repo.path("../home").join(folder))
                .into_iter()
                .map(|entry| entry.unwrap().into_path());
            let transcript =
                files.into_iter().find(|path| path.extension().is_some_and(|ending| ending == "jsonl")).unwrap();
            repo.write(
                "event.json",
                json!({"session_id": "s", "prompt": "go", "transcript_path": transcript}).to_string(),
            );
            let mut hook = machine.command("sh");
            hook.arg(repo.path("generated/claude/probe/libexec/fnd-hook")).args(["run", "claude", "prompt"]);
            hook.env("FND_HOOK_BIN", crate::support::FND_HOOK).env("FND_CTX_WINDOW", tokens);
            let said = machine.output(hook.stdin(std::fs::File::open(repo.path("event.json")).unwrap())).unwrap();
            assert!(said.contains("100% full"), "{}: {said}", driver.program());
        }
    });
}
