//! The doctor's rows that need no real host, each seen to fail. `real/doctor.rs` has the others.

use std::env::consts::{ARCH, OS};

use crate::support::Repo;
use crate::user::{User, in_home};

/// A config for the probe plugin, with a guard and a version marker.
pub(crate) const CONFIG: &str =
    "[plugins.probe.hooks]\ngit-guard = {}\n[[markers]]\nfile = \"README.md\"\npattern = \"probe v{version}\"\n";

/// The probe plugin with that config.
pub(crate) fn guarded_probe() -> Repo {
    let repo = Repo::probe().config(CONFIG);
    repo.write("README.md", "probe v1.0.0");
    repo
}

/// The rows of `doctor` that fail or warn, apart from the request for trust that follows any install.
pub(crate) fn complaints(user: &User, arguments: &str) -> Vec<String> {
    let mut findings = user.findings(&format!("doctor {arguments}"));
    findings.retain(|row| !row.starts_with("skip") && row != "warn trust");
    findings
}

fn installed_in_cursor() -> User {
    let user = User::with_stand_ins(guarded_probe());
    user.json("install --target cursor", 0);
    user
}

/// The complaints once `damage` is done to a fresh install.
fn after(damage: impl FnOnce(&mut User)) -> Vec<String> {
    let mut user = installed_in_cursor();
    damage(&mut user);
    complaints(&user, "--target cursor")
}

fn after_writing(path: &str, text: &str) -> Vec<String> {
    after(|user| user.repo.write(path, text))
}

/// A path in the installed plugin.
fn in_plugin(path: &str) -> String {
    in_home(&format!(".cursor/plugins/local/probe/{path}"))
}

fn after_editing_receipt(old: &str, new: &str) -> Vec<String> {
    after(|user| user.replace_in(&user.receipt("cursor", "probe"), old, new))
}

/// The operating system, as a binary's name has it.
fn system() -> &'static str {
    if OS == "macos" { "darwin" } else { OS }
}

#[test]
fn rows_about_the_project() {
    assert_eq!(after(|_| {}), [""; 0]);
    assert_eq!(after_writing("source-plugin/.mcp.json", "{"), ["fail source"]);
    assert_eq!(after_writing("fnd-gen.toml", "wrong = 1"), ["fail source"]);
    assert_eq!(after_writing("generated/cursor/probe/lib/x.sh", ""), ["fail output"]);
    assert_eq!(after_writing("README.md", "probe v0.9.0"), ["fail versions"]);
    let manifest = "generated/cursor/probe/.cursor-plugin/plugin.json";
    assert_eq!(after_writing(manifest, r#"{"name": "probe", "version": "0.9.0"}"#), ["fail output", "fail versions"]);
    assert_eq!(after_writing(manifest, "{"), ["fail output", "fail manifests"]);
}

#[test]
fn rows_about_servers_name_variables_and_show_no_value() {
    let mut user = installed_in_cursor();
    let servers = r#"{"s": {"command": "no-such-program", "env": {"A": "${NEEDED}", "B": "${PRESENT}"}}}"#;
    user.repo.write("source-plugin/.mcp.json", servers);
    user.set_variable("PRESENT", "hunter2");
    let report = user.json("install --target cursor", 0).to_string();
    assert!(report.contains("NEEDED") && !report.contains("hunter2"));
    assert_eq!(user.findings("doctor --target cursor"), ["fail mcp-commands", "fail mcp-variables", "skip loaded"]);
}

#[test]
fn rows_about_the_installed_files() {
    assert_eq!(after_writing(&in_plugin("lib/x.sh"), "edited"), ["fail install"]);

    let binary = in_plugin(&format!("libexec/fnd-hook-{}-{ARCH}", system()));
    let hooks_are_broken = ["fail install", "fail hooks"];
    assert_eq!(after_writing(&binary, ""), hooks_are_broken);
    assert_eq!(after_writing(&binary, "#!/bin/sh\n"), hooks_are_broken);
    assert_eq!(after(|user| user.repo.remove(&binary)), hooks_are_broken);
    assert_eq!(after_writing(&in_plugin("libexec/fnd-policy.json"), r#"{"format": 2}"#), hooks_are_broken);
    assert_eq!(after_writing(&in_plugin("libexec/fnd-hook"), "exit 1"), hooks_are_broken);
    assert_eq!(after(|user| user.set_variable("FND_GIT_GUARD", "0")), ["warn hooks"]);
}

#[test]
fn rows_about_the_receipt() {
    let this_platform = format!("\"platform\": \"{}", system());
    assert_eq!(after_editing_receipt(&this_platform, "\"platform\": \"other"), ["fail platform"]);
    assert_eq!(after_editing_receipt("\"format\": 1", "\"format\": 2"), ["fail install", "warn hooks"]);
}

#[test]
fn rows_about_second_copies() {
    assert_eq!(after_writing(&in_home(".cursor/plugins/cache/shop/probe/any"), ""), ["fail duplicates"]);
    assert_eq!(after_writing(&in_home(".cursor/skills/probe-hello/SKILL.md"), ""), ["fail names"]);
}
