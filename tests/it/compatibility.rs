//! What earlier releases stored must still open. The files in `tests/fixtures/stored/` are never changed.

use std::path::PathBuf;

use serde_json::{Value, json};
use sha2::{Digest, Sha256};
use snapbox::cmd::{Command, OutputAssert};

use crate::stand_ins::path_without_hosts;
use crate::support::{FND_HOOK, FND_TOOLS, MANIFEST, Repo, checkout, fnd_gen_without_network, snapshot};

const POLICY: &str = "../plugin/libexec/fnd-policy.json";
const SESSION: &str = "../home/.local/state/fnd/sessions/87b04e58961f.json";
const BYPASS: &str = "git commit --no-verify";

fn fixture(path: &str) -> PathBuf {
    checkout().join("tests/fixtures/stored/1").join(path)
}

fn text(path: &str) -> String {
    std::fs::read_to_string(fixture(path)).unwrap()
}

fn with_fixture(folder: &str) -> Repo {
    let repo = Repo::empty();
    repo.copy_in(&fixture(folder), ".");
    repo
}

/// A project, a home folder and a policy for Codex CLI, as format 1 has them.
pub(crate) fn stored() -> Repo {
    let repo = with_fixture("project");
    repo.copy_in(&fixture("home"), "../home");
    repo.write(POLICY, text("policy.json"));
    repo
}

/// Any of the three programs, in the project and with its home folder.
pub(crate) fn program(repo: &Repo, path: &str, arguments: &str) -> Command {
    Command::from_std(repo.program(path)).args(arguments.split(' '))
}

/// `fnd-gen`, with no network and a `PATH` on which no host can be found.
pub(crate) fn without_hosts(repo: &Repo, arguments: &str) -> Command {
    program(repo, fnd_gen_without_network(), arguments).env("PATH", path_without_hosts(repo))
}

#[track_caller]
pub(crate) fn printed(ran: OutputAssert) -> Value {
    serde_json::from_slice(&ran.get_output().stdout).unwrap()
}

fn scorecard(repo: &Repo) -> Value {
    printed(program(repo, FND_HOOK, "scorecard --json").assert().success())["counts"].take()
}

/// Sends an event as an installed launcher does, and returns all that the hook says.
fn event(repo: &Repo, phase: &str, mut payload: Value) -> String {
    payload["session_id"] = json!("stored");
    payload["cwd"] = json!(repo.root);
    let hook = program(repo, FND_HOOK, &format!("run codex {phase}")).env("FND_POLICY", repo.path(POLICY));
    let output = hook.stdin(payload.to_string()).output().unwrap();
    String::from_utf8([output.stdout, output.stderr].concat()).unwrap()
}

/// The hooks only read the command.
fn before_shell(repo: &Repo, command: &str) -> String {
    let payload = json!({"hook_event_name": "PreToolUse", "tool_name": "Bash", "tool_input": {"command": command}});
    event(repo, "before-tool", payload)
}

#[track_caller]
fn assert_has(text: &str, part: &str) {
    assert!(text.contains(part), "`{part}` is not in: {text}");
}

fn make_newer(repo: &Repo, path: &str) {
    repo.write(
        path,
        repo.read(path).replace("\"format\": 1", "\"format\": 99").replace("\"format\":1", "\"format\":99"),
    );
}

#[test]
fn the_config_still_steers_a_build() {
    let repo = stored().built();
    let agent = repo.toml("built/codex/demo/agents/reviewer.toml");
    assert_eq!(agent["model"], "big-model");
    assert_eq!(agent["model_verbosity"], "low");
    assert_has(&repo.read("built/codex/demo/mcp-codex.json"), "https://example.com/codex");
    assert!(repo.has(".claude-plugin/marketplace.json") && repo.has("built/claude/demo/libexec/fnd-tools"));
    assert!(!repo.has("built/cursor") && !repo.has("built/claude/demo/notes.draft"));
    assert_eq!(repo.json("built/codex/demo/libexec/fnd-policy.json")["hooks"], repo.json(POLICY)["hooks"]);
    let bump = repo.report("bump minor");
    assert_eq!(bump["release"]["tag"], "v1.1.0");
    assert!(bump["losses"].as_array().unwrap().iter().any(|loss| loss["accepted"] == true));
    assert_eq!(repo.read("README.md"), "This is demo v1.1.0.\n");
}

#[test]
fn a_build_replaces_or_removes_what_the_list_owns() {
    let (repo, list) = (stored(), text("owned-files"));
    let in_project = |line: &str| line.strip_prefix('/').map_or(format!("built/{line}"), str::to_owned);
    let owned: Vec<String> = list.lines().skip(1).map(in_project).collect();
    owned.iter().for_each(|path| repo.write(path, "stale"));
    repo.write("built/.fnd-gen-files", &list);
    repo.write("built/mine.txt", "mine");
    repo.remove("source-plugin/skills/old");
    repo.run("build").success();
    assert!(owned.iter().all(|path| !repo.has(path) || repo.read(path) != "stale"));
    assert!(!repo.has("built/claude/demo/skills/old") && repo.has("built/mine.txt"));
}

#[test]
fn a_stopped_bump_is_undone() {
    let repo = with_fixture("stopped-bump");
    assert_eq!(repo.json(MANIFEST)["version"], "1.1.0");
    repo.run("build").success();
    assert_eq!(repo.json(MANIFEST)["version"], "1.0.0");
    assert_eq!(repo.read("README.md"), "This is demo v1.0.0.\n");
    assert!(snapshot(&repo.root).keys().all(|path| !path.contains(".fnd-gen-bump")));
}

#[test]
fn the_policy_and_the_projects_settings_still_deny() {
    let repo = stored();
    for (command, reason) in [
        (BYPASS, "skips the repository's git hooks"),
        ("echo forbidden", "The author says no."),
        ("git push --force origin release/1", "the protected branch"),
        ("echo a > config/a.json", "protected by the project"),
        ("echo a > db/changes/a.txt", "a migration"),
    ] {
        let said = before_shell(&repo, command);
        assert_has(&said, "\"permissionDecision\":\"deny\"");
        assert_has(&said, reason);
    }
    assert_has(&before_shell(&repo, "echo img_url > a.liquid"), "Use image_url.");
    assert_eq!(before_shell(&repo, "echo a > a.txt"), "");
}

#[test]
fn a_session_goes_on_from_its_state() {
    let repo = stored();
    let card = |blocks: u64| json!({"blocks": {"git-guard": blocks}, "checks": {"passed": 1}, "sessions": {"work": 1}});
    assert_eq!(scorecard(&repo), card(1));
    before_shell(&repo, BYPASS);
    assert_eq!(scorecard(&repo), card(2));
    // The rule and the skills are each told once.
    let prompt = || event(&repo, "prompt", json!({"hook_event_name": "UserPromptSubmit", "prompt": "Add an image"}));
    assert_eq!(prompt(), "");
    repo.remove(SESSION);
    assert_has(&prompt(), "Use image_url.");
}

#[test]
fn the_switch_files_still_set_their_switches() {
    let listed = printed(program(&stored(), FND_HOOK, "env list --json").assert().success());
    for (name, value, source) in [("FND_HOST_TRACE", "1", "user"), ("FND_CTX_WARN", "55", "project")] {
        let row = listed["switches"].as_array().unwrap().iter().find(|row| row["name"] == name).unwrap();
        assert_eq!(json!([row["value"], row["source"]]), json!([value, source]));
    }
}

#[test]
fn a_checkpoint_is_restored() {
    let repo = Repo::empty().in_git();
    repo.write("../old.bundle", std::fs::read(fixture("checkpoints.bundle")).unwrap());
    repo.git("fetch -q ../old.bundle refs/fnd/*:refs/fnd/*");
    program(&repo, FND_HOOK, "checkpoint restore 1").assert().success();
    assert_eq!(repo.read("notes.txt"), "Saved\n");
}

#[test]
fn a_store_keeps_every_field() {
    program(&stored(), FND_TOOLS, "qa-stores get uat").assert().success().stdout_eq(
        "domain=a.myshopify.com alias=uat has_password=yes themes=7:Sale default_theme=7 note=Staging\n\
         password=not-a-password\n",
    );
}

#[test]
fn slimmed_json_expands() {
    let ran = program(&Repo::empty(), FND_HOOK, "slim --expand").stdin(text("slim.json")).assert().success();
    assert_eq!(printed(ran).to_string(), text("slim-expanded.json").trim_end());
}

#[test]
fn every_line_of_the_logs_counts_unless_it_is_newer() {
    let repo = stored();
    let report = printed(without_hosts(&repo, "doctor --trace --report --json").assert());
    let hooks = report["hooks"].as_array().unwrap();
    let counts = hooks.iter().flat_map(|hook| hook["hosts"]["claude"].as_object().unwrap().values());
    let decisions: u64 = counts.map(|count| count.as_u64().unwrap()).sum();
    assert_eq!(decisions, text("home/.local/state/fnd/trace.jsonl").lines().count() as u64);
    assert!(hooks.contains(&json!({"event": "before-tool", "hook": "git-guard", "hosts": {"claude": {"deny": 1}}})));
    let savings = &report["savings"];
    assert_eq!(savings["tools"]["echo"], json!({"results": 1, "before": 13891, "after": 3927}));
    assert_eq!(savings["decisions"], json!({"command": 1, "compressed": 1, "passed": 1, "stub": 1}));
    assert_eq!(savings["missed"].as_array().unwrap().len(), 2);

    make_newer(&repo, "../home/.local/state/fnd/trace.jsonl");
    make_newer(&repo, "../home/.local/state/fnd/slim.jsonl");
    let report = printed(without_hosts(&repo, "doctor --trace --report --json").assert());
    assert_eq!(json!([report["hooks"], report["savings"]["decisions"]]), json!([[], {}]));
}

#[test]
fn uninstall_removes_what_the_receipt_lists_unless_it_is_newer() {
    let repo = Repo::plugin(&[]);
    let home = repo.root.with_file_name("home").to_str().unwrap().to_owned();
    repo.copy_in(&fixture("installed"), "../home/.cursor/plugins/local/demo");
    // The name is a part of the format: FNV-1a of the marketplace and the host's folder.
    let step = |hash: u32, byte: u8| (hash ^ u32::from(byte)).wrapping_mul(0x0100_0193);
    let hash = format!("demo {home}/.cursor").bytes().fold(0x811c_9dc5, step);
    let path = format!("../home/.local/share/fnd-gen/cursor/demo-{:06x}.json", hash >> 8);
    let receipt = text("receipt.json").replace("{home}", &home).replace("{project}", repo.root.to_str().unwrap());

    repo.write(&path, &receipt);
    make_newer(&repo, &path);
    without_hosts(&repo, "uninstall --target cursor")
        .assert()
        .code(2)
        .stderr_eq("error: [..]has format 99; upgrade fnd-gen\n");
    assert!(snapshot(&repo.path("../home/.cursor/plugins/local/demo")) == snapshot(&fixture("installed")));

    repo.write(&path, &receipt);
    without_hosts(&repo, "uninstall --target cursor").assert().success();
    assert!(!repo.has("../home/.cursor") && !repo.has(&path));
}

#[test]
fn a_newer_config_list_or_journal_stops_a_build() {
    let header = "# fnd-gen owns the files below, and no others. Format 99\n";
    for (path, newer, status) in [
        ("fnd-gen.toml", "format = 99\nnew-key = 1\n", 1),
        ("generated/.fnd-gen-files", header, 2),
        (".fnd-gen-bump", r#"{"format": 99}"#, 2),
    ] {
        let repo = Repo::plugin(&[]);
        repo.write(path, newer);
        let before = snapshot(&repo.root);
        let ran = repo.run("build").code(status);
        assert_has(&String::from_utf8_lossy(&ran.get_output().stderr), "has format 99; upgrade");
        assert!(snapshot(&repo.root) == before, "{path}");
    }
    Repo::plugin(&[]).config("format = 1\n").run("build").success();
}

#[test]
fn newer_state_is_left_as_it_is_and_the_guards_go_on() {
    let repo = stored();
    make_newer(&repo, SESSION);
    assert_eq!(scorecard(&repo), json!({}));
    for newer in [repo.read(SESSION), r#"{"format": 99, "said": 0}"#.to_owned()] {
        repo.write(SESSION, &newer);
        let said = before_shell(&repo, BYPASS);
        assert_has(&said, "\"permissionDecision\":\"deny\"");
        assert_has(&said, "has format 99; upgrade");
        assert_eq!(repo.read(SESSION), newer);
    }
}

#[test]
fn newer_settings_or_a_newer_policy_ask_for_an_upgrade() {
    let repo = stored();
    let start = || event(&repo, "session-start", json!({"hook_event_name": "SessionStart", "source": "startup"}));
    repo.write(".claude/fnd.toml", "format = 99\nnew-key = 1\n");
    assert_has(&start(), "has format 99; upgrade");
    make_newer(&repo, POLICY);
    assert_has(&before_shell(&repo, BYPASS), "the policy has format 99");
}

#[test]
fn guard_rules_exceptions_and_trust_still_hold() {
    let repo = stored();
    repo.write("../home/.config/fnd/guards.toml", text("guards/user.toml"));
    repo.write(".claude/fnd-guards.toml", text("guards/project.toml"));
    assert_has(&before_shell(&repo, "shipit deploy --env prod"), "deploys to production");
    assert_eq!(before_shell(&repo, "shipit deploy --env prod --plan"), "");
    assert_eq!(before_shell(&repo, "shipit release --env prod"), "");

    let reset = "npx prisma migrate reset";
    assert_has(&before_shell(&repo, reset), "prisma-reset");
    let project_hash = Sha256::digest(repo.root.to_str().unwrap());
    let project_folder: String = project_hash.iter().map(|byte| format!("{byte:02x}")).collect();
    repo.copy_in(&fixture("guards/trusted"), &format!("../home/.local/state/fnd/trusted/{project_folder}"));
    assert_eq!(before_shell(&repo, reset), "");
}

#[test]
fn a_lock_file_still_vouches_for_its_copy_and_owns_its_files() {
    let repo = with_fixture("team");
    repo.git("init --quiet");
    repo.run("build").success();
    let listed = printed(without_hosts(&repo, "list --json").assert().success());
    assert_eq!(listed["plugins"][0]["commit"], "a88f34112e464ed7c28e8852af410b9960ed77bf");
    without_hosts(&repo, "uninstall --plugin demo").assert().success();
    assert!(!repo.has(".agents/skills/demo-greet/SKILL.md") && !repo.has(".fnd-gen/plugins/demo"));
}
