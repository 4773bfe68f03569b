//! The two hooks that ask a service: the package check and the watch on the work item.

use serde_json::json;

use super::{Session, assert_has, assert_lacks, repository};
use crate::support::Repo;
use crate::tools::mock_server::{MockServer, Reply};

fn checking<'a>(repo: &'a Repo, server: &MockServer) -> Session<'a> {
    let session = Session::new(repo, "one").with("FND_TOOLS_MOCK_PORT", server.port()).with("FND_CHECKPOINT", 0);
    session.with("FND_PACKAGE_CHECK", 1).with("FND_WORK_ITEM", 1).with("FND_WORK_ITEM_SECONDS", 0)
}

#[test]
fn an_absent_package_is_refused_a_new_one_asks_and_no_answer_passes() {
    let (repo, server) =
        (repository(&[("package.json", r#"{"dependencies": {"ours": "workspace:*"}}"#)]), MockServer::start());
    let now = humantime::format_rfc3339(std::time::SystemTime::now()).to_string();
    server.on("registry.npmjs.org/old", [Reply::json(json!({"time": {"created": "2015-01-31T10:00:00.000Z"}}))]);
    server.on("registry.npmjs.org/@a%2fyoung", [Reply::json(json!({"time": {"created": now}}))]);
    server.on("pypi.org/simple/young-one/", [Reply::json(json!({"files": [{"upload-time": now}]}))]);
    server.on("index.crates.io/se/rd/serde_json", [Reply::file("text/plain", "{}\n{}\n")]);
    server.on("registry.npmjs.org/broken", [Reply::status(500)]);
    server.on("registry.npmjs.org/silent", [Reply::never()]);
    let session = checking(&repo, &server);
    for command in ["npm i -D old invented@2", "uv add invented", "cargo add invented"] {
        assert_has(&session.before_shell(command), &["deny", "`invented`, which the registry does not have"]);
    }
    for command in ["pnpm add @a/young", "pip install 'Young_One>=1'"] {
        assert_has(&session.before_shell(command), &["ask", "last two weeks"]);
    }
    for command in ["npm i old ours ./local", "cargo add serde-json", "npm i broken", "npm i silent"] {
        assert_eq!(session.before_shell(command), "", "{command}");
    }
}

#[test]
fn the_configured_registry_is_asked_and_a_private_one_is_not_believed() {
    let (repo, server) = (repository(&[]), MockServer::start());
    let npmrc = format!("\u{feff}registry = http://127.0.0.1:{}/mirror/\r\n", server.port());
    repo.write(".npmrc", &npmrc);
    assert_has(&checking(&repo, &server).before_shell("npm install invented"), &["deny"]);
    assert_eq!(server.requests()[0].url, "mirror/invented");
    repo.write(".npmrc", npmrc + "//127.0.0.1/:_authToken=abc");
    assert_eq!(checking(&repo, &server).before_shell("npm install private"), "");
}

#[test]
fn a_project_cannot_turn_either_on() {
    let settings = "profile = 'strict'\nenable = ['package-check', 'work-item']";
    let repo = repository(&[(".claude/fnd.toml", settings), (".claude/fnd.env", "FND_PACKAGE_CHECK=1")]);
    let server = MockServer::start();
    let session = Session::new(&repo, "one").with("FND_TOOLS_MOCK_PORT", server.port());
    assert_has(&session.start(), &["only a user can"]);
    assert_lacks(&session.before_shell("npm install invented"), "deny");
    assert!(server.requests().is_empty());
}

/// Asserts that work goes on until `close` is called, and then only after the user's next prompt.
#[track_caller]
fn halts_after(session: &Session<'_>, status_line: &str, close: impl Fn(), reason: &str) {
    assert_has(&session.start(), &[status_line]);
    assert_eq!(session.before_shell("ls"), "");
    close();
    assert_has(&session.before_shell("ls"), &["deny", reason]);
    assert_has(&session.before_shell("pwd"), &["deny", reason]);
    session.prompt("I know, go on");
    assert_eq!(session.before_shell("ls"), "");
}

#[test]
fn closing_a_github_issue_refuses_calls_until_the_next_prompt() {
    let (repo, server) = (repository(&[]), MockServer::start());
    repo.git("switch --quiet --create fix/12-rounding");
    let set_state = |state: &str| {
        repo.write("../bin/gh", format!("#!/bin/sh\n[ \"$3\" = 12 ] && echo '{{\"state\": \"{state}\"}}'"));
        repo.chmod("../bin/gh", 0o755);
    };
    set_state("OPEN");
    let session = checking(&repo, &server).with("PATH", format!("{}:/usr/bin:/bin", repo.path("../bin").display()));
    halts_after(&session, "Work item: #12 in GitHub, which is open.", || set_state("CLOSED"), "#12 is closed");
}

#[test]
fn so_do_a_changed_jira_ticket_and_a_task_that_is_done() {
    let (repo, server) = (repository(&[]), MockServer::start());
    repo.git("switch --quiet --create feat/SHOP-4-cart");
    repo.write(".env", "JIRA_SITE=shop.atlassian.net\nJIRA_EMAIL=a@example.com\nJIRA_API_TOKEN=s3cret-token");
    server.on("shop.atlassian.net/_edge/tenant_info", [Reply::json(json!({"cloudId": "1"}))]);
    let set_summary = |summary: &str| {
        server.on(
            "api.atlassian.com/ex/jira/1/rest/api/3/issue/SHOP-4",
            [Reply::json(json!({"fields": {"summary": summary}}))],
        );
    };
    set_summary("Add a cart");
    halts_after(&checking(&repo, &server), "SHOP-4 in Jira", || set_summary("Add no cart"), "SHOP-4 has changed");

    repo.write(".handoff/tasks/now/SHOP-4.md", "Add a cart");
    let finish = || {
        repo.remove(".handoff/tasks/now/SHOP-4.md");
        repo.write(".handoff/tasks/done/SHOP-4.md", "Add a cart");
    };
    halts_after(
        &Session { id: "two", ..checking(&repo, &server) },
        "SHOP-4 in .handoff/tasks",
        finish,
        "SHOP-4 is done",
    );
}

#[test]
fn a_tracker_that_gives_no_answer_halts_nothing() {
    let (repo, server) = (repository(&[]), MockServer::start());
    repo.git("switch --quiet --create 12-rounding");
    repo.write("../bin/gh", "#!/bin/sh\necho offline >&2; exit 1");
    repo.chmod("../bin/gh", 0o755);
    let session = checking(&repo, &server).with("PATH", format!("{}:/usr/bin:/bin", repo.path("../bin").display()));
    assert_has(&session.start(), &["offline"]);
    assert_eq!(session.before_shell("ls"), "");
}
