//! `fnd-tools board`. The test in a browser leaves `board.png` in Cargo's temporary folder, to be looked at.

use serde_json::json;

use super::{Session, assert_has, assert_lacks, repository};
use crate::support::{Repo, on_path};

const MARKUP: &str = "<img src=x onerror=\"document.title='RAN'\"> {{name}}";

/// A repository with something for each part of the page.
fn busy_repository() -> Repo {
    let repo = repository(&[(".claude/fnd.toml", "budget = 900000")]);
    repo.git("switch --quiet --create gift-cards");
    let session = Session::started(&repo, "one");
    for (id, tokens, days_ago) in [("a", 420_000, 1), ("b", 1_150_000, 2), ("c", 260_000, 5), ("d", 640_000, 6)] {
        let journal = format!("{}/{id}.jsonl", repo.state_files("journals/")[0].rsplit_once('/').unwrap().0);
        let at = std::time::SystemTime::UNIX_EPOCH.elapsed().unwrap().as_secs() - days_ago * 86_400;
        let usage = json!({"format": 1, "at": at, "kind": "usage", "tokens": tokens});
        repo.write(&journal, format!("{usage}\n{}", json!({"format": 1, "at": at, "kind": "end"})));
    }
    session.prompt("Let shoppers pay with a gift card");
    session.after("ExitPlanMode", json!({}), json!({"plan": "# Gift cards\n1. Add the table"}));
    let todos = [("Add the table", "completed"), ("Redeem at checkout", "pending"), (MARKUP, "pending")];
    session.after(
        "TodoWrite",
        json!({"todos": todos.map(|(text, status)| json!({"content": text, "status": status}))}),
        json!({}),
    );
    session.write("src/gift-card.js", "1");
    session.failed("npm test", "FAIL redeems a card only once");
    session.before_shell("git push --force origin main");
    session.before_shell("git stash clear");
    session.spend(310_000);
    session.stop();
    repo.tools(&["ledger", "add", "finding", MARKUP]).ok();
    repo
}

#[test]
fn the_page_has_each_part_and_users_text_stays_text() {
    let repo = busy_repository();
    let page = repo.read(&repo.tools(&["board"]).ok().value("file"));
    assert_has(
        &page,
        &["E-1", "redeems a card only once", "1 of 3 done", "Claude Code on gift-cards", "refused", "310k"],
    );
    assert_has(&page, &["&lt;img src", "{{name}}", "<b>2</b><small>stopped"]);
    for outside in ["<img", "<script", "<link", "://", "url("] {
        assert_lacks(&page, outside);
    }
    assert_lacks(&repo.git("status --porcelain"), ".fnd");
}

#[test]
fn an_empty_repository_has_a_page_too() {
    let repo = repository(&[]);
    repo.tools(&["board", "--out", "page.html"]).ok();
    assert_has(&repo.read("page.html"), &["Nothing is open."]);
}

#[test]
#[ignore = "needs Chromium; run scripts/real-hosts"]
fn it_opens_offline_in_chromium_and_shows_an_open_error() {
    crate::real::sealed(|| {
        let repo = busy_repository();
        let page = repo.tools(&["board"]).ok().value("file");
        let screenshot = format!("--screenshot={}/board.png", env!("CARGO_TARGET_TMPDIR"));
        let mut chromium = repo.program(&on_path("chromium"));
        chromium.args(["--headless", "--no-sandbox", "--window-size=1200,1250", "--dump-dom", &screenshot]);
        let shown = String::from_utf8(chromium.arg(format!("file://{page}")).output().unwrap().stdout).unwrap();
        assert_has(
            &shown,
            &[
                "<title>work · board</title>",
                "E-1",
                "redeems a card only once",
                "&lt;img src=x",
                "<rect class=\"over\"",
            ],
        );
        assert_lacks(&shown, "<img");
    });
}
