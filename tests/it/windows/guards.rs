//! The guards of `fnd-hook` for Windows, on a disk with drives that ignores case. No command that they judge is run.

use serde::Deserialize;
use serde_json::{Value, json};

use super::wine::{answer, home, ours, windows_path};
use crate::hooks::powershell::{Case, cases};
use crate::hooks::shop::{EVERY_GUARD, FILES, Verdict};
use crate::support::Repo;

const GIT_BASH_CASES: [(&str, Verdict); 7] = [
    ("rm -rf /c/Users/dev", Verdict::Deny),
    ("rm -rf /c/users/DEV/Shop", Verdict::Deny),
    ("rm -rf /c/", Verdict::Deny),
    (r"rm -rf 'C:\Users\dev\shop\.GIT'", Verdict::Deny),
    ("cd /c/Users/dev/shop/src && rm -rf cart", Verdict::Ask),
    ("cat /c/Users/dev/.ssh/id_ed25519", Verdict::Ask),
    ("rm -rf /c/Users/dev/shop/node_modules /tmp/scratch", Verdict::Pass),
];

#[test]
#[ignore = "needs wine; run scripts/other-systems"]
fn every_case_gets_its_verdict() {
    for file in FILES.split_whitespace().chain(["shop/.git/HEAD", "shop/src/cart.ts"]) {
        std::fs::create_dir_all(home().join(file).parent().unwrap()).unwrap();
        std::fs::write(home().join(file), "ref: refs/heads/feature/cart\n").unwrap();
    }
    let plugin = Repo::plugin(&[]).config(EVERY_GUARD).built();
    let policy = windows_path(&plugin.path("generated/claude/demo/libexec/fnd-policy.json"));
    let in_git_bash = GIT_BASH_CASES.map(|(command, expect)| ("Bash", Case { command: command.to_owned(), expect }));

    let mut wrong = Vec::new();
    for (tool, case) in cases().into_iter().map(|case| ("PowerShell", case)).chain(in_git_bash) {
        let event = json!({"session_id": "s", "cwd": r"C:\Users\dev\shop", "tool_name": tool, "tool_input": {"command": case.command}});
        let printed = answer(
            ours("fnd-hook").args(["run", "claude", "before-tool"]).env("FND_POLICY", &policy),
            &event.to_string(),
        );
        assert!(!printed.contains("skipped"), "{}: {printed}", case.command);
        let reply: Value = serde_json::from_str(&printed).unwrap_or_default();
        let verdict = Verdict::deserialize(&reply["hookSpecificOutput"]["permissionDecision"]).unwrap_or(Verdict::Pass);
        if verdict != case.expect {
            wrong.push(format!("{}\n  expected {:?}: {printed}", case.command, case.expect));
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}
