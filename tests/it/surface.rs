//! Snapshots of what users' scripts rely on. `SNAPSHOTS=overwrite` updates them; docs/compatibility.md says what may change.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::Value;
use snapbox::cmd::Command;
use snapbox::{assert_data_eq, file};

use crate::compatibility::{printed, program, stored, without_hosts};
use crate::support::{FND_GEN, FND_HOOK, FND_TOOLS, Repo, component, help};

fn name(path: &str) -> &str {
    path.rsplit('/').next().unwrap()
}

fn note_types(value: &Value, path: &str, types: &mut BTreeMap<String, BTreeSet<&'static str>>) {
    let kind = match value {
        Value::Null => "null",
        Value::Bool(_) => "boolean",
        Value::Number(_) => "number",
        Value::String(_) => "string",
        Value::Array(items) => {
            items.iter().for_each(|item| note_types(item, &format!("{path}[]"), types));
            "array"
        }
        Value::Object(members) => {
            members.iter().for_each(|(key, member)| note_types(member, &format!("{path}.{key}"), types));
            "object"
        }
    };
    types.entry(path.to_owned()).or_default().insert(kind);
}

/// A command's exit status, and each key path of its JSON with the types found there.
fn shape_of(command: Command, title: &str) -> String {
    let ran = command.arg("--json").assert();
    let status = ran.get_output().status.code().unwrap();
    let mut types = BTreeMap::new();
    note_types(&printed(ran), "$", &mut types);
    let mut text = format!("# {title} --json (exit {status})\n");
    for (key, kinds) in types {
        text += &format!("{key}: {}\n", Vec::from_iter(kinds).join(" | "));
    }
    text + "\n"
}

fn shape(repo: &Repo, path: &str, arguments: &str) -> String {
    shape_of(program(repo, path, arguments), &format!("{} {arguments}", name(path)))
}

fn shapes_without_hosts(repo: &Repo, commands: &[&str]) -> String {
    commands.iter().map(|arguments| shape_of(without_hosts(repo, arguments), &format!("fnd-gen {arguments}"))).collect()
}

fn shapes(repo: &Repo, commands: &[&str]) -> String {
    commands.iter().map(|arguments| shape(repo, FND_GEN, arguments)).collect()
}

/// With a hook, a loss and a scenario that fails, so that the lists have elements.
fn project() -> Repo {
    let scenario = "[[scenario]]\nname = 'n'\nevent.shell = 'echo'\nexpect.verdict = 'deny'\n";
    Repo::plugin(&[("agents/a.md", &component("color: red", "A")), ("a.scenario.toml", scenario)])
        .config("[plugins.demo.hooks]\ngit-guard = {}\n")
}

#[test]
fn the_help_of_every_command() {
    assert_data_eq!(help(FND_GEN, &[]), file!["../fixtures/surface/fnd-gen.txt"].raw());
    assert_data_eq!(help(FND_HOOK, &[]), file!["../fixtures/surface/fnd-hook.txt"].raw());
    assert_data_eq!(help(FND_TOOLS, &[]), file!["../fixtures/surface/fnd-tools.txt"].raw());
}

#[test]
fn the_json_of_the_commands_that_need_no_host() {
    let mut all = shapes(&Repo::empty(), &["init demo", "-C missing build", "explain hooks"]);
    all += &shapes(&Repo::plugin(&[]).config("unknown = 1\n"), &["build"]);

    let repo = project();
    all += &shapes(&repo, &["check", "build", "test"]);
    let repo = repo.in_git();
    repo.git("tag demo--v1.0.0");
    repo.write("source-plugin/new.txt", "New");
    let repo = repo.built();
    repo.commit("feat: add a file");
    all += &shapes(&repo, &["check --release", "bump auto --commit", "dist --branch dist", "dist"]);

    let repo = stored();
    all += &shape(&repo, FND_HOOK, "env list");
    all += &shape(&repo, FND_HOOK, "scorecard");
    all += &shape(&repo, FND_HOOK, "explain dropdb");
    all += &shape(&repo, FND_TOOLS, "qa-stores list");
    assert_data_eq!(all, file!["../fixtures/surface/json.txt"].raw());
}

#[test]
fn the_json_of_the_verbs_of_our_plugins() {
    let repo = crate::rails::repository(&[
        (".claude/fnd.toml", "[[rules]]\nnote = 'No.'\nforbid = 'import'"),
        (".handoff/tasks/now/main.md", "[A](gone.md)"),
        ("a.js", "import './b.js'"),
        ("b.js", ""),
        ("package.json", r#"{"dependencies": {"zod": "4"}}"#),
        ("plan.json", r#"[{"title": "A", "blocked_by": [], "body": "B"}]"#),
        ("known.json", "[]"),
    ]);
    let verbs = [
        "log",
        "ledger add finding A",
        "ledger",
        "ledger close F-1",
        "board",
        "map b.js",
        "message A",
        "share sync",
        "packages npm zod",
        "work-item",
        "tier billing.js",
        "decisions new A",
        "decisions index",
        "docs scaffold",
        "docs check",
        "audit",
        "references --dry-run",
        "tracker plan.json --known known.json",
    ];
    let all: String = verbs.iter().map(|verb| shape(&repo, FND_TOOLS, verb)).collect();
    assert_data_eq!(all, file!["../fixtures/surface/json-verbs.txt"].raw());
}

#[test]
fn the_json_of_the_commands_for_hosts() {
    let commands =
        ["doctor --target cursor", "install --target cursor", "smoke --target cursor", "uninstall --target cursor"];
    let mut all = shapes_without_hosts(&project(), &commands);
    all += &shapes_without_hosts(&stored(), &["doctor --trace", "doctor --report"]);
    let plugin = project().in_git();
    let user = Repo::empty();
    user.link("../up", plugin.root.to_str().unwrap());
    let from_source = ["install ../up --target cursor --yes", "list", "update", "install ../up --scope project --yes"];
    all += &shapes_without_hosts(&user, &from_source);
    assert_data_eq!(all, file!["../fixtures/surface/json-hosts.txt"].raw());
}
