//! What format 1 stored must still open. The files in `tests/fixtures/stored/` are never changed.

use super::{Session, assert_has, repository};
use crate::support::{checkout, snapshot};

/// A stored text with its times moved to a minute from now, since messages and presence expire.
fn as_of_now(bytes: &[u8]) -> String {
    let soon = std::time::SystemTime::UNIX_EPOCH.elapsed().unwrap().as_secs() + 60;
    str::from_utf8(bytes).unwrap().replace("1798700000", &soon.to_string())
}

#[test]
fn a_journal_the_ledger_and_the_inbox() {
    let repo = repository(&[]);
    repo.tools(&["message", "Only to make the folder"]).ok();
    let folder = repo.state_files("inbox")[0].replace("inbox.jsonl", "");
    for (name, (bytes, _)) in snapshot(&checkout().join("tests/fixtures/stored/1/repository")) {
        repo.write(&format!("{folder}{name}"), as_of_now(&bytes));
    }
    let context = Session::new(&repo, "one").start();
    assert_has(&context, &["Codex CLI", "Round the totals", "cart.js", "FAIL rounds", "abc1234", "Left: the test."]);
    assert_has(&context, &["1 open item", "C-1: No index", "The schema changed"]);
    let page = repo.read(&repo.tools(&["board"]).ok().value("file"));
    assert_has(&page, &["Rounding", "1 of 2 done", "Run a check"]);
    repo.tools(&["ledger", "add", "finding", "Another"]).ok().says("id=F-2");
}

#[test]
fn a_teammates_presence() {
    let stored = std::fs::read(checkout().join("tests/fixtures/stored/1/presence.json")).unwrap();
    let repo = repository(&[("presence.json", &as_of_now(&stored))]);
    repo.git("init --quiet --bare ../origin.git");
    repo.git("remote add origin ../origin.git");
    repo.git("push --quiet origin HEAD:refs/fnd/presence/b");
    repo.tools(&["share", "on"]).ok().says("name=B branch=cart files=1");
    assert_has(&Session::new(&repo, "one").start(), &["Leave the cart to me"]);
}
