//! The commands that start a hook on Windows, in the shells that the hosts use.

use std::process::Command;

use serde_json::{Value, json};

use super::wine::{answer, cmd, fnd_gen, home, powershell, programs, run, windows_path};
use crate::support::Repo;

const ROOT: &str = "Ann's plugins & (more)";
const REFUSAL: &str = "--no-verify";
const FALLBACK: &str = "hooks of the wired plugin are off";

fn plugin(host: &str) -> Repo {
    let repo =
        Repo::plugin(&[(".claude-plugin/plugin.json", r#"{"name": "wired", "version": "1.0.0", "description": "D"}"#)]);
    repo.config(&format!("targets = ['{host}']\n[plugins.wired.hooks]\ngit-guard = {{}}")).built()
}

/// Installs the plugin with the Windows program, and copies it to `ROOT`.
fn installed(host: &str) -> Repo {
    let repo = plugin(host);
    let (_, stdout, stderr) = run(&mut fnd_gen(&repo, &format!("install --target {host}")), "");
    let mut folders = walkdir::WalkDir::new(home()).into_iter().flatten().map(walkdir::DirEntry::into_path);
    let folder = folders.find(|path| path.ends_with("wired/libexec") && path.to_str().unwrap().contains(host));
    repo.copy_in(folder.unwrap_or_else(|| panic!("{stdout}{stderr}")).parent().unwrap(), ROOT);
    repo
}

/// The first value of `key`, at any depth, that is the command before a tool.
fn command_in(wiring: &Value, key: &str) -> Option<String> {
    if let Some(command) = wiring[key].as_str().filter(|command| command.contains(" before-tool")) {
        return Some(command.to_owned());
    }
    let members = wiring.as_object().into_iter().flat_map(|object| object.values());
    members.chain(wiring.as_array().into_iter().flatten()).find_map(|inner| command_in(inner, key))
}

fn bypass(tool: &str) -> String {
    let input = json!({"command": "git commit --no-verify -m 'é'"});
    json!({"session_id": "s", "cwd": r"C:\Users\dev", "tool_name": tool, "tool_input": input}).to_string()
}

/// The guard's refusal arrives as JSON, and so does the note once the program is gone.
fn assert_refusal_and_fallback(repo: &Repo, hook: impl Fn() -> Command, event: &str) {
    let refusal: Value = serde_json::from_str(&answer(&mut hook(), event)).unwrap();
    assert!(refusal.to_string().contains("deny") && refusal.to_string().contains(REFUSAL), "{refusal}");
    repo.remove(&format!("{ROOT}/libexec/fnd-hook-windows-x86_64.exe"));
    let fallback: Value = serde_json::from_str(&answer(&mut hook(), event)).unwrap();
    assert!(!fallback.to_string().contains("deny") && !fallback.to_string().contains(REFUSAL), "{fallback}");
}

/// PowerShell for Linux cannot start a `.cmd` file. So a script takes the launcher's place, and runs it under wine.
fn hand_launcher_to_wine(repo: &Repo) {
    let launcher = format!("{ROOT}/libexec/fnd-hook.cmd");
    repo.write(&format!("{ROOT}/libexec/real.cmd"), repo.read(&launcher));
    repo.write(&launcher, "#!/bin/sh\ncd \"${0%/*}\" && exec wine cmd /d /c real.cmd \"$@\"\n");
    repo.chmod(&launcher, 0o755);
}

fn in_powershell(repo: &Repo, root_variable: &str, script: &str) -> Command {
    let mut shell = powershell();
    shell.args(["-Command", script]).env(root_variable, repo.path(ROOT));
    shell
}

#[test]
#[ignore = "needs wine; run scripts/other-systems"]
fn kimi_through_cmd() {
    let repo = installed("kimi");
    let line = command_in(&repo.json(&format!("{ROOT}/.kimi-plugin/plugin.json")), "command").unwrap();
    let hook = || {
        let mut shell = cmd(&repo, &format!("call {line}"));
        shell.env("KIMI_PLUGIN_ROOT", windows_path(&repo.path(ROOT)));
        shell
    };
    assert_refusal_and_fallback(&repo, hook, &bypass("Bash"));
}

#[test]
#[ignore = "needs wine; run scripts/other-systems"]
fn codex_and_copilot_through_powershell_as_built() {
    for (host, key, variable) in
        [("codex", "commandWindows", "PLUGIN_ROOT"), ("copilot", "powershell", "COPILOT_PLUGIN_ROOT")]
    {
        let repo = plugin(host);
        repo.copy_in(&repo.path(&format!("generated/{host}/wired")), ROOT);
        let program = std::fs::read(programs().join("fnd-hook.exe")).unwrap();
        repo.write(&format!("{ROOT}/libexec/fnd-hook-windows-x86_64.exe"), program);
        hand_launcher_to_wine(&repo);
        let command = command_in(&repo.json(&format!("{ROOT}/hooks/hooks-{host}.json")), key).unwrap();
        assert_refusal_and_fallback(&repo, || in_powershell(&repo, variable, &command), &bypass("Bash"));

        repo.remove(ROOT);
        assert!(answer(&mut in_powershell(&repo, variable, &command), &bypass("Bash")).contains(FALLBACK));
    }
}

#[test]
#[ignore = "needs wine; run scripts/other-systems"]
fn cursor_through_its_pipeline_in_powershell() {
    let repo = installed("cursor");
    hand_launcher_to_wine(&repo);
    let command = command_in(&repo.json(&format!("{ROOT}/hooks/hooks-cursor.json")), "command").unwrap();
    repo.write("event.json", format!("\u{feff}{}", bypass("Shell")));
    let script =
        format!("Get-Content -LiteralPath '{}' -Raw | & {{ $input | {command} }}", repo.path("event.json").display());
    assert_refusal_and_fallback(&repo, || in_powershell(&repo, "CURSOR_PLUGIN_ROOT", &script), "");
}
