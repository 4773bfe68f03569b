//! The verbs `tier`, `decisions`, `audit`, `references` and `tracker`.

use serde_json::{Value, json};

use crate::rails::{assert_has, repository};
use crate::rig::json::column;
use crate::support::{FND_TOOLS, Repo};
use crate::tools::mock_server::{MockServer, Reply};

#[test]
fn a_typo_is_tier_1_and_a_billing_edit_is_tier_3() {
    let repo = repository(&[("README.md", "Helo\n"), ("src/billing.js", "1\n")]);
    repo.git("switch --quiet --create fix");
    repo.write("README.md", "Hello\n");
    repo.write("docs/billing.md", "Hello\n");
    repo.write("package-lock.json", "\n".repeat(900));
    repo.tools(&["tier"]).ok().says("tier=1\nreason=3 lines in 2 files\n");
    repo.write("src/new.js", "line\n".repeat(30));
    repo.commit("More");
    assert_eq!(repo.answer("tier")["tier"], 2);
    assert!(!repo.has(".handoff"));

    repo.write("src/billing.js", "2\n");
    repo.tools(&["tier"]).ok().says("tier=3\nreason=sensitive paths: src/billing.js\ngate=.handoff/GATE");
    assert_has(&repo.read(".handoff/GATE"), &["src/billing.js"]);
    repo.remove(".handoff/GATE");
    assert_eq!(repo.answer("tier")["gate"], Value::Null, "the user has approved");
    repo.write(".handoff/GATE", "My own question");
    assert_eq!(repo.answer("tier src/auth.js")["gate"], ".handoff/GATE");
    assert_eq!(repo.read(".handoff/GATE"), "My own question");
}

#[test]
fn the_projects_own_sentinels_and_a_large_size_count() {
    let repo = repository(&[(".handoff/SENTINELS", "\u{feff}# Ours\r\n*.SQL\r\n")]);
    assert_eq!(repo.answer("tier src/billing.js")["tier"], 1);
    assert_eq!(repo.answer("tier db/a.sql")["tier"], 3);
    repo.write("big.js", "line\n".repeat(501));
    assert_eq!(repo.answer("tier")["tier"], 3);
    repo.tools(&["tier", "--base", "nowhere"]).fails(1, "ref_not_found");
}

#[test]
fn a_decision_gets_the_next_number_once_and_the_index_keeps_a_persons_text() {
    let older = "# 7. Use MySQL\r\n\r\n## Status\r\n\r\nAccepted\r\n";
    let repo = repository(&[("docs/adr/0007-use-mysql.md", older), ("docs/adr/README.md", "Ours.\r\n")]);
    let title = "Use \"Postgres\": a | b [c] ../..";
    for changed in [true, false] {
        let made = repo.tools(&["decisions", "new", title, "--supersedes", "7"]).ok();
        made.says(&format!("number=8\nfile=docs/adr/0008-use-postgres-a-b-c.md\nchanged={changed}"));
    }
    let index = repo.answer("decisions index");
    assert_eq!((&index["changed"], &index["rows"][1]["title"]), (&json!(false), &json!(title)));
    assert_eq!(column(&index["rows"], "status"), ["accepted", "proposed"]);
    assert_has(
        &repo.read("docs/adr/README.md"),
        &["Ours.\r\n", r"a \| b \[c\]", "[Use MySQL](0007-use-mysql.md) | accepted |\r\n"],
    );
    repo.tools(&["decisions", "new", "Other", "--supersedes", "3"]).fails(1, "not_found");
    repo.tools(&["decisions", "new", "?"]).fails(2, "invalid_title");
}

#[test]
fn one_critical_and_two_minor_hits_score_93() {
    let rules = "[[rules]]\nnote = 'No eval.'\nforbid = 'eval'\nseverity = 'critical'\n\
        [[rules]]\nnote = 'No var.'\nforbid = '^var '\nfiles = ['*.js']\nseverity = 'minor'\n";
    let report = "Mine.\n<!-- fnd drift: start -->\n| 2020-01-31 | 80 |\n<!-- fnd drift: end -->\nMine too.\n";
    let code = "var a\r\nvar b = eval(a)\r\n";
    let repo =
        repository(&[(".claude/fnd.toml", rules), ("a.js", code), ("b.py", "var "), ("docs/quality.md", report)]);
    repo.write("untracked.js", code);
    assert_eq!(repo.answer("audit --dry-run")["score"], 93);
    assert_eq!(repo.read("docs/quality.md"), report);
    repo.tools(&["audit"]).ok().says("file=a.js line=2 severity=critical note=\"No eval.\"").says("changed=true");
    assert_has(&repo.read("docs/quality.md"), &["Mine.\n", "| 93 |\n| 2020-01-31 | 80 |\n", "Mine too.\n"]);
    assert_eq!(repo.answer("audit")["changed"], false);

    repo.write("docs/quality.md", "<!-- fnd drift: start -->\nMine.");
    repo.tools(&["audit"]).fails(1, "broken_block");
    repository(&[]).tools(&["audit"]).fails(1, "no_rules");
}

fn statuses(repo: &Repo, server: &MockServer) -> Vec<String> {
    let mut command = repo.program(FND_TOOLS);
    command.args(["references", "--json"]).env("FND_TOOLS_MOCK_PORT", server.port().to_string());
    column(&serde_json::from_slice::<Value>(&command.output().unwrap().stdout).unwrap()["rows"], "status")
}

#[test]
fn a_second_sync_asks_the_server_nothing() {
    let package = r#"{"dependencies": {"@a/own": "1", "zod": "4"}, "devDependencies": {"@types/node": "1"}}"#;
    let repo = repository(&[("package.json", package), ("requirements.txt", "# Ours\n-e .\nPydantic[email]>=2\n")]);
    let server = MockServer::start();
    server.on("zod.dev/llms.txt", [Reply::file("text/plain", "# Zod\n")]);
    server.on(
        "docs.pydantic.dev/latest/llms.txt",
        [Reply::file("text/html", "<p>"), Reply::file("text/plain", "# Pydantic")],
    );
    assert_eq!(column(&repo.answer("references --dry-run")["rows"], "status"), ["stub", "due", "due"]);
    assert!(!repo.has("docs"));
    assert_eq!(statuses(&repo, &server), ["stub", "fetched", "failed"]);
    assert_eq!(statuses(&repo, &server), ["stub", "fresh", "fetched"]);
    assert_eq!(statuses(&repo, &server), ["stub", "fresh", "fresh"]);
    assert_eq!(server.requests().len(), 3);

    let age = |file: &str, addition: &str| {
        let text = repo.read(file);
        let day = text.split(' ').nth(3).unwrap();
        repo.write(file, text.replace(day, "2020-01-31").replace('\n', "\r\n") + addition);
    };
    age("docs/references/npm-zod.md", "");
    age("docs/references/pypi-pydantic.md", "Our note.");
    repo.write("docs/references/npm-a--own.md", "Our note.");
    assert_eq!(statuses(&repo, &server), ["edited", "fetched", "edited"]);
    assert_has(&repo.read("docs/references/pypi-pydantic.md"), &["Our note."]);
}

#[test]
fn tasks_come_after_their_blockers_and_a_second_run_proposes_none() {
    let plan = json!([{"title": "Docs", "blocked_by": ["Form"]}, {"title": "Form", "blocked_by": ["Table"]}, {"title": "Table"}]);
    let repo = repository(&[
        ("plan.json", &format!("\u{feff}{plan}")),
        ("known.json", r#"[{"number": 1, "title": " table. "}]"#),
    ]);
    let order = || repo.answer("tracker plan.json --known known.json");
    assert_eq!(column(&order()["rows"], "title"), ["Form", "Docs"]);
    repo.write("known.json", plan.to_string());
    assert_eq!(order(), json!({"new": 0, "known": 3, "rows": [], "ok": true}));

    for (bad_plan, error) in [
        (json!([{"title": "A", "blocked_by": ["B"]}, {"title": "B", "blocked_by": ["A"]}]), "cycle"),
        (json!([{"title": "A", "blocked_by": ["Nowhere"]}]), "invalid_plan"),
        (json!([{"title": "A"}, {"title": "a"}]), "invalid_plan"),
        (json!([{"title": "A", "blockedBy": []}]), "invalid_file"),
    ] {
        repo.write("plan.json", bad_plan.to_string());
        assert_eq!(order()["error"], error);
    }
}
