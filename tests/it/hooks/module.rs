//! Function-hook modules: where their files go, and what `fnd-hook module` tells ours.

use serde_json::{Value, json};

use super::answer;
use super::economy::handle;
use crate::slim::tickets;
use crate::support::{FND_HOOK, HOSTS, Repo};

fn with_module() -> Repo {
    let repo = Repo::plugin(&[
        ("hooks/hooks.json", r#"{"modules": ["./mods/main.ts"]}"#),
        ("hooks/mods/main.ts", "import './band'\nimport '../../lib/shared.js'"),
        ("hooks/mods/band.tsx", "import './main.ts'"),
        ("tests/band.test.ts", "import 'claude-code/testing'"),
        ("lib/shared.js", ""),
        ("scripts/run.js", "require('../lib/shared')"),
    ]);
    repo.config("[plugins.demo.hooks]\ngit-guard = {}\nprompt-json = {}").built()
}

#[test]
fn a_module_goes_to_claude_code_alone() {
    let repo = with_module();
    let hosts_with = |file: &str| HOSTS.map(|host| repo.has(&format!("generated/{host}/demo/{file}")));
    for own in ["hooks/mods/main.ts", "hooks/mods/band.tsx", "tests/band.test.ts"] {
        assert_eq!(hosts_with(own), [true, false, false, false], "{own}");
    }
    assert_eq!(hosts_with("lib/shared.js"), [true; 4]);
    assert_eq!(repo.losses("hooks").iter().filter(|loss| loss.ends_with("hooks/hooks.json")).count(), 3);
}

#[test]
fn the_type_files_that_the_host_writes_are_passed_over() {
    let repo = with_module();
    for folder in ["source-plugin", "generated/claude/demo"] {
        repo.write(&format!("{folder}/tsconfig.json"), r#"{"extends": "./.claude-plugin/types/tsconfig.json"}"#);
        repo.write(&format!("{folder}/.claude-plugin/types/claude-code/index.d.ts"), "");
    }
    let report = repo.report("check");
    assert_eq!((&report["ok"], &report["diagnostics"]), (&json!(true), &json!([])));
    repo.write("generated/claude/demo/tsconfig.json", "{}");
    assert_eq!(repo.report("check")["diagnostics"][0]["code"], "not-ours");
}

#[test]
fn the_module_is_told_the_task_the_rewritten_prompt_and_each_refusal_once() {
    let (repo, blob) = (with_module(), tickets(250));
    repo.write(".fnd/tasks/SHOP-7/progress.md", "- [x] Read\n- [ ] Plan\n");
    let refused = repo.payload(
        "claude/PreToolUse.bash",
        json!({"session_id": "s", "tool_input": {"command": "git commit --no-verify"}}),
    );
    let ask = |prompt: Value| {
        let mut module = std::process::Command::new("sh");
        module.args(["generated/claude/demo/libexec/fnd-hook", "module"]).current_dir(&repo.root).env_clear();
        module.env("HOME", repo.path("../home")).env("PATH", "/usr/bin:/bin").env("FND_HOOK_BIN", FND_HOOK);
        answer(&mut module, json!({"session_id": "s", "cwd": repo.root, "prompt": prompt}).to_string()).json
    };
    let first = ask(format!("Work on SHOP-7: {blob}").into());
    assert_eq!(first["workspace"]["id"], "SHOP-7");
    assert!(repo.read(handle(first["prompt"].as_str().unwrap())) == blob);
    answer(&mut repo.handler("claude", "PreToolUse", 0), refused);
    assert_eq!(ask(Value::Null)["events"][0]["kind"], "guard");
    assert_eq!(ask(Value::Null)["events"], json!([]));
}
