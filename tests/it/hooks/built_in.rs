//! `session-title`, `scratch-guard` and the two fences. The scenarios of our own plugin cover `conventions`.

use std::time::{Duration, SystemTime};

use serde_json::{Value, json};

use super::answer;
use crate::support::{Repo, component};

#[test]
fn a_session_is_titled_once_and_only_on_evidence() {
    let repo = Repo::plugin(&[]).config("[plugins.demo.hooks]\nsession-title = {}").built();
    let title = |event: &str, name: &str, changes: Value| {
        answer(&mut repo.handler("claude", event, 0), repo.payload(name, changes)).json["hookSpecificOutput"]["sessionTitle"].take()
    };
    let prompt = |session: &str, text: &str| {
        title("UserPromptSubmit", "claude/UserPromptSubmit", json!({"session_id": session, "prompt": text}))
    };
    assert_eq!(prompt("a", "use UTF-8 for SHOP-7"), Value::Null);
    assert_eq!(prompt("a", "see https://example.com/browse/SHOP-7."), "SHOP-7");
    assert_eq!(prompt("a", "see https://example.com/browse/SHOP-8"), Value::Null);
    repo.write(".claude/tasks/SHOP-7/ticket.md", "---\nsummary: \"Fix totals\"\n---\n");
    assert_eq!(prompt("b", "use SHA-256 for SHOP-7"), "SHOP-7 — Fix totals");

    repo.write(".git/HEAD", "ref: refs/heads/fix/utf-8-shop-9\n");
    assert_eq!(title("SessionStart", "claude/SessionStart.startup", json!({"session_id": "c"})), "SHOP-9");
    assert_eq!(title("SessionStart", "claude/SessionStart.named", json!({"session_id": "../d"})), Value::Null);
    assert_eq!(prompt("../d", "SHOP-7"), Value::Null);
    assert_eq!(repo.losses("hooks").len(), 3);
}

#[test]
fn browser_files_stay_in_the_scratch_folder() {
    let repo = Repo::plugin(&[]).config("[plugins.demo.hooks]\nscratch-guard = {}");
    let cases = [
        ("take_screenshot", "input.filePath = '.claude/tmp/a.png'", "pass"),
        ("take_screenshot", "input.filePath = '{project}/../tmp/a.png'", "pass"),
        ("take_screenshot", "input.filePath = '.fnd/tasks/A-1/tmp/a.png'", "pass"),
        ("take_screenshot", "input.filePath = '.fnd/skills/a.png'", "deny"),
        ("take_screenshot", "input = {}", "pass"),
        ("take_screenshot", "input.filePath = '.claude/../tmp/a.png'", "deny"),
        ("take_snapshot", "input.filePath = '/elsewhere/a.txt'", "deny"),
        ("get_network_request", "input.responseFilePath = 'body.json'", "deny"),
        ("browser_take_screenshot", "input = {}", "deny"),
        ("browser_take_screenshot", "input.filename = '.claude/tmp/a.png'", "pass"),
        ("browser_take_screenshot", "input.filename = 'a.png'", "deny"),
        ("browser_snapshot", "input.filename = 'a.md'", "deny"),
        ("browser_snapshot", "input = {}", "pass"),
        ("browser_evaluate", "input.filename = 'a.json'", "deny"),
        ("browser_pdf_save", "input = {}", "deny"),
        ("performance_start_trace", "input.filePath = 'trace.json'", "deny"),
        ("lighthouse_audit", "input.outputDirPath = 'reports'", "deny"),
        ("upload_file", "input.filePath = 'assets/a.png'", "pass"),
        ("browser_take_screenshot", "input.filename = '{project}/.claude/tmp/a.png'", "pass"),
        ("browser_run_code_unsafe", "input.filename = 'tests/a.js'", "pass"),
        ("browser_run_code_unsafe", "input.filename = '/elsewhere/a.js'", "deny"),
    ];
    let scenario = |(tool, input, verdict): &(&str, &str, &str)| {
        format!(
            "[[scenario]]\nname = \"{tool} {input}\"\nevent.mcp = {{ server = 'browser', tool = '{tool}', {input} }}\nexpect.verdict = '{verdict}'\n"
        )
    };
    assert_eq!(repo.failures(&cases.iter().map(scenario).collect::<String>(), ""), [""; 0]);
}

#[test]
fn the_fence_holds_an_agent_to_its_lists_on_codex() {
    let repo = Repo::plugin(&[
        ("agents/reader.md", &component("tools: Read, Grep, mcp__plugin_demo_my-db__query", "A.")),
        ("agents/tester.md", &component("tools: Bash(npm test:*), Edit", "A.")),
        ("agents/most.md", &component("disallowedTools: Edit, Write, mcp__their-db", "A.")),
        (".mcp.json", r#"{"my-db": {"command": "db"}}"#),
    ]);
    assert!(repo.report("build")["losses"].to_string().contains("Turn on the `agent-fence` hook"));
    let cases = [
        ("reader", "shell = 'cat a | head -n 3; rg -n x 2>/dev/null; sed -n 1,9p a; git diff --stat'", "pass"),
        ("reader", "shell = \"bash -lc 'ls; find . -name a -exec cat {} +'\"", "pass"),
        ("reader", "shell = 'touch a'", "deny"),
        ("reader", "shell = 'cat a > b'", "deny"),
        ("reader", "shell = 'echo $(touch a)'", "deny"),
        ("reader", "shell = 'sed -i s/a/b/ a'", "deny"),
        ("reader", "shell = 'find . -exec touch {} +'", "deny"),
        ("reader", "shell = 'sort -o a a'", "deny"),
        ("reader", "shell = 'git diff --output=a'", "deny"),
        ("reader", "shell = './cat a'", "deny"),
        ("reader", "shell = 'PATH=.; cat a'", "deny"),
        ("reader", "shell = 'bash'", "deny"),
        ("reader", "write.path = 'a'", "deny"),
        ("reader", "mcp = { server = 'my-db', tool = 'query' }", "pass"),
        ("reader", "mcp = { server = 'my-db', tool = 'drop' }", "deny"),
        ("tester", "shell = 'npm test -- a'", "pass"),
        ("tester", "shell = 'npm test; npm publish'", "deny"),
        ("tester", "write.path = 'new'", "deny"),
        ("most", "shell = 'make'", "pass"),
        ("most", "write.path = 'a'", "deny"),
        ("most", "mcp = { server = 'their-db', tool = 'any' }", "deny"),
        ("worker", "write.path = 'a'", "pass"),
    ];
    let scenario = |(agent, call, verdict): &(&str, &str, &str)| {
        format!(
            "[[scenario]]\nname = '''{agent} {call} '''\nevent = {{ agent = '{agent}', {call} }}\nexpect.verdict = '{verdict}'\n"
        )
    };
    let repo = repo.config("[plugins.demo.hooks]\nagent-fence = {}");
    assert_eq!(repo.failures(&cases.iter().map(scenario).collect::<String>(), "--target codex"), [""; 0]);
}

#[test]
fn playwrights_files_are_ignored_and_go_after_a_day() {
    let server = r#"{"playwright": {"command": "npx", "args": ["--output-dir", ".fnd/tmp/playwright"]}}"#;
    let repo =
        Repo::plugin(&[(".mcp.json", server)]).config("[plugins.demo.hooks]\nscratch-guard = {}").built().in_git();
    for (name, hours) in [("old.png", 25), ("new.png", 23)] {
        let path = format!(".fnd/tmp/playwright/{name}");
        repo.write(&path, "");
        let taken_at = SystemTime::now() - Duration::from_secs(hours * 3600);
        std::fs::File::open(repo.path(&path)).unwrap().set_modified(taken_at).unwrap();
    }
    let call = json!({"tool_name": "mcp__plugin_demo_playwright__browser_take_screenshot", "tool_input": {}});
    let reply = answer(&mut repo.handler("claude", "PreToolUse", 0), repo.payload("claude/PreToolUse.bash", call));
    assert_eq!(reply.json, Value::Null);
    assert!(!repo.has(".fnd/tmp/playwright/old.png") && repo.has(".fnd/tmp/playwright/new.png"));
    assert_eq!(repo.git("status --porcelain"), "");
}

#[test]
fn the_mcp_fence_names_only_agents_that_exist_and_is_a_loss_where_it_cannot_run() {
    let repo = Repo::plugin(&[("agents/reader.md", &component("", "A."))]);
    let repo = repo.config("[plugins.demo.hooks.mcp-fence.agents]\nreader = ['get*']");
    assert_eq!(repo.losses_on("cursor", "hooks"), ["demo .claude-plugin/plugin.json mcp-fence"]);
    let repo = repo.config("[plugins.demo.hooks.mcp-fence.agents]\nreeder = []");
    assert_eq!(repo.diagnostic("config")["severity"], "error");
}
