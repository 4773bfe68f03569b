//! How the guards read paths: in another case, and against the patterns of a project's settings.

use serde_json::json;

use super::answer;
use crate::support::Repo;

const HOOKS: &str =
    "[plugins.demo.hooks]\ngit-guard = {}\ndestructive-guard = {}\nsecret-guard = {}\nprotect-changes = {}";

fn project() -> Repo {
    Repo::plugin(&[]).config(HOOKS).built().in_git()
}

fn verdict(repo: &Repo, tool: &str, input: serde_json::Value) -> String {
    let payload = repo.payload("claude/PreToolUse.bash", json!({"tool_name": tool, "tool_input": input}));
    let reply = answer(&mut repo.handler("claude", "PreToolUse", 0), payload);
    reply.json["hookSpecificOutput"]["permissionDecision"].as_str().unwrap_or("pass").to_owned()
}

fn of_command(repo: &Repo, command: &str) -> String {
    verdict(repo, "Bash", json!({"command": command}))
}

fn of_write(repo: &Repo, path: &str, content: &str) -> String {
    verdict(repo, "Write", json!({"file_path": repo.path(path), "content": content}))
}

#[test]
fn a_protection_holds_in_any_case() {
    let repo = project();
    for (command, expected) in [
        ("rm .GIT/hooks/pre-commit", "deny"),
        ("chmod -x .Husky/Pre-Push", "deny"),
        ("rm Lefthook.yml", "deny"),
        ("rm -rf .GIT", "deny"),
        ("rm .Git/HEAD", "ask"),
        ("rm .ENV", "ask"),
    ] {
        assert_eq!(
            [of_command(&repo, command), of_command(&repo, &command.to_lowercase())],
            [expected; 2],
            "{command}"
        );
    }
    for path in ["Package.json", "cargo.toml", ".GitHub/Workflows/ci.yml", ".Claude/FND.toml"] {
        assert_eq!(of_write(&repo, path, "x"), "ask", "{path}");
    }
}

#[test]
fn an_exemption_holds_in_another_case_only_where_the_disk_ignores_case() {
    let repo = project();
    let token = format!("KEY=ghp_{}", "a1B2c3D4e5F6g7H8i9J0k1L2m3N4o5P6q7R8");
    let whole_project = format!("rm -rf '{}'", repo.root.with_file_name("WORK").display());
    let verdicts = || {
        [of_write(&repo, ".ENV", &token), of_command(&repo, "rm -rf Node_Modules"), of_command(&repo, &whole_project)]
    };
    // `secret-guard` lets the key in, and `protect-changes` asks about any edit of that file.
    assert_eq!(of_write(&repo, ".env", &token), "ask");
    if !repo.has(".GIT") {
        assert_eq!(verdicts()[..2], ["deny", "ask"]);
        // The guards know such a disk by this name.
        repo.link(".GIT", ".git");
    }
    assert_eq!(verdicts(), ["ask", "pass", "deny"]);
}

#[test]
fn protected_files_are_read_as_in_gitignore() {
    let repo = project();
    let patterns = json!([
        "config/[ab].json",
        "keys/*",
        "!keys/README.md",
        "v[!0-4]/",
        "n[[:digit:]]",
        r"\!odd",
        "app/[id]/*",
        "!package.json"
    ]);
    repo.write(".claude/fnd.toml", format!("protected-files = {patterns}"));
    for path in ["config/a.json", "keys/id", "v7/x", "n3", "!odd", "app/[id]/page.tsx", "package.json"] {
        assert_eq!(of_write(&repo, path, "x"), "ask", "{path}");
    }
    for path in ["config/c.json", "keys/README.md", "v3/x", "nx"] {
        assert_eq!(of_write(&repo, path, "x"), "pass", "{path}");
    }
}
