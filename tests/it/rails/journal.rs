//! The journal, and its views: the log, the resume note, the feature, the ledger, the budget and the scorecard.

use serde_json::{Value, json};

use super::{Session, assert_has, assert_lacks, repository, text_of};
use crate::support::{FND_HOOK, Repo};

fn texts_of(repo: &Repo, kind: &str) -> Vec<String> {
    let log = repo.answer("log");
    let rows = log["rows"].as_array().unwrap().iter().filter(|row| row["kind"] == kind);
    rows.map(|row| row["text"].as_str().unwrap().to_owned()).collect()
}

#[test]
fn the_log_lists_the_last_sessions_commits_and_no_key() {
    let repo = repository(&[]);
    let session = Session::started(&repo, "one");
    session.prompt(&format!("Charge with sk_{}_51Hq8ZbLkd93mAq0Pz7vW2xT", "live"));
    session.write("a.js", "1");
    repo.commit("Add the cart");
    session.ran("git commit -am 'Add the cart'", "");
    Session::started(&repo, "two").prompt("What happened?");

    assert!(matches!(&texts_of(&repo, "commit")[..], [commit] if commit.ends_with(" Add the cart")));
    assert_eq!(texts_of(&repo, "file"), ["a.js"]);
    assert_has(&texts_of(&repo, "request")[0], &["Charge with"]);
    for journal in repo.state_files("journals/") {
        assert_lacks(&repo.read(&journal), "51Hq8Zb");
        let mode = std::os::unix::fs::MetadataExt::mode(&repo.path(&journal).metadata().unwrap());
        assert_eq!(mode & 0o077, 0);
    }
}

#[test]
fn a_new_session_has_the_last_request_and_a_compacted_one_has_not() {
    let repo = repository(&[]);
    let first = Session::started(&repo, "one");
    first.prompt("Round the totals");
    first.write("cart.js", "1");
    let second = Session::new(&repo, "two");
    assert_has(&second.start(), &["Last request: Round the totals", "cart.js", "half done"]);
    assert_lacks(&second.send("SessionStart", json!({"source": "compact"})), "Round the totals");
    repo.git("switch --quiet --create other");
    assert_lacks(&Session::new(&repo, "three").start(), "Round the totals");
}

#[test]
fn an_approved_plan_shows_in_the_next_session_until_its_last_tick() {
    let repo = repository(&[]);
    let first = Session::started(&repo, "one");
    first.after("ExitPlanMode", json!({}), json!({"plan": "# Gift cards\n\n1. Add the table\n2. Add the form\n"}));
    let second = Session::new(&repo, "two");
    assert_has(&second.start(), &["Gift cards", "- [ ] Add the table", "- [ ] Add the form"]);
    assert_eq!(repo.git("status --porcelain"), "");

    second.after("TodoWrite", json!({"todos": [{"content": "Add the form", "status": "completed"}]}), json!({}));
    assert_has(&second.stop(), &["checklist is finished", "next stage"]);
    assert_lacks(&Session::new(&repo, "three").start(), "unfinished feature");
}

#[test]
fn an_error_opens_survives_a_restart_and_closes() {
    let repo = repository(&[]);
    let first = Session::started(&repo, "one");
    first.failed("npm test", "FAIL cart rounds down");
    first.failed("npm test | tail", "FAIL cart rounds down");
    let second = Session::new(&repo, "two");
    assert_has(&second.start(), &["1 open item", "E-1: `npm test` fails: FAIL cart rounds down"]);
    second.ran("npm run lint", "");
    assert_eq!(repo.answer("ledger")["open"], 1);
    second.ran("npm test", "3 passed");
    assert_eq!(repo.answer("ledger")["open"], 0);
    second.failed("npm test", "FAIL again");
    assert_eq!(repo.answer("ledger")["rows"][0]["id"], "E-2");
}

#[test]
fn a_skill_opens_and_closes_an_item_by_the_verb() {
    let repo = repository(&[]);
    repo.tools(&["ledger", "add", "concern", "No index\non orders"]).ok().says("id=C-1\nchanged=true");
    repo.tools(&["ledger", "add", "concern", "No index on orders"]).ok().says("id=C-1\nchanged=false");
    repo.tools(&["ledger", "add", "finding", &"x".repeat(301)]).fails(2, "invalid_text");
    assert_has(&Session::new(&repo, "one").start(), &["C-1: No index on orders"]);
    repo.tools(&["ledger", "close", "c-1"]).ok();
    assert_eq!(
        repo.answer("ledger close C-1"),
        json!({"ok": false, "error": "not_found", "hint": "no open item has the id C-1"})
    );
}

#[test]
fn a_new_hit_is_reported_once_and_an_old_one_never() {
    let rule = "[[rules]]\nnote = 'No eval.'\nforbid = 'eval\\('\n";
    let repo = repository(&[(".claude/fnd.toml", rule), ("a.js", "eval(old)\n")]);
    let session = Session::started(&repo, "one");
    session.write("a.js", "// moved down\neval(old)\n");
    assert_lacks(&session.stop(), "No eval");
    session.write("a.js", "eval(old)\neval(fresh)\n");
    assert_has(&session.stop(), &["F-1, a.js:2: No eval."]);
    assert_lacks(&session.stop(), "No eval");
    session.write("a.js", "eval(old)\n");
    session.stop();
    assert_eq!(repo.answer("ledger")["open"], 0);
}

#[test]
fn a_session_past_the_budget_starts_with_a_warning() {
    let repo = repository(&[(".claude/fnd.toml", "budget = 5000")]);
    let first = Session::started(&repo, "one");
    first.spend(3000);
    first.stop();
    first.stop();
    let second = Session::new(&repo, "two");
    assert_lacks(&second.start(), "budget");
    second.spend(3000);
    second.stop();
    assert_has(&Session::new(&repo, "three").start(), &["6,000 tokens, past the budget of 5,000"]);
}

#[test]
fn the_scorecard_counts_time_tokens_skipped_gates_lessons_and_decisions() {
    let repo = repository(&[("package.json", "{}")]);
    let session = Session::started(&repo, "one");
    session.ran("ls", &"x".repeat(400));
    for path in ["a.js", "tasks/lessons/round.md", "docs/decisions/0001-use-cents.md"] {
        session.write(path, "text");
    }
    assert_has(&session.stop(), &["Code has changed"]);
    session.send("Stop", json!({"stop_hook_active": true}));
    let printed = repo.program(FND_HOOK).args(["scorecard", "--json"]).output().unwrap().stdout;
    let counts = &serde_json::from_slice::<Value>(&printed).unwrap()["counts"];
    assert!(counts["time"]["seconds"].is_u64(), "{counts}");
    assert_eq!(counts["context"]["shell-tokens"], 100);
    assert_eq!(counts["skipped"]["quality-gate"], 1);
    assert_eq!(counts["records"], json!({"decisions": 1, "lessons": 1}));
}

fn edit_of(repo: &Repo, number: usize) -> Value {
    json!({"tool_name": "Write", "tool_input": {"file_path": repo.path(&format!("{number}.js")), "content": ""}})
}

#[test]
fn fifty_hooks_at_once_lose_no_entry() {
    let repo = repository(&[]);
    let session = Session::started(&repo, "one");
    let start_one = |number| session.spawn(session.hook("PostToolUse"), "PostToolUse", &edit_of(&repo, number));
    let running: Vec<_> = (0..50).map(start_one).collect();
    assert_eq!(running.into_iter().map(text_of).collect::<String>(), "");
    assert_eq!(texts_of(&repo, "file").len(), 50);
}

#[test]
fn a_kill_in_the_middle_of_a_write_costs_only_that_entry() {
    let repo = repository(&[]);
    let session = Session::started(&repo, "one");
    session.write("before.js", "");
    let journal = &repo.state_files("journals/")[0];
    repo.write(journal, repo.read(journal) + "\n{\"format\":1,\"at\":1,\"kind\":\"ed");
    session.write("after.js", "");
    for number in 0..20 {
        let mut hook = session.spawn(session.hook("PostToolUse"), "PostToolUse", &edit_of(&repo, number));
        std::thread::sleep(std::time::Duration::from_micros(500 * number as u64));
        hook.kill().unwrap();
        hook.wait().unwrap();
    }
    assert_eq!(session.before_shell("ls"), "");
    assert_eq!(texts_of(&repo, "file")[..2], ["before.js", "after.js"]);
}

#[test]
fn a_full_disk_loses_no_earlier_entry_and_blocks_no_call() {
    let repo = repository(&[]);
    let session = Session::started(&repo, "one");
    session.write("before.js", "");
    // With this limit no file can grow, and each write fails.
    let on_full_disk = |event: &str, payload: Value| {
        let hook = session.hook(event);
        let mut limited = repo.program("/bin/sh");
        limited.args(["-c", "trap '' XFSZ; ulimit -f 0; exec /bin/sh \"$@\"", "sh"]).args(hook.get_args());
        limited.envs(hook.get_envs().filter_map(|(name, value)| Some((name, value?))));
        text_of(session.spawn(limited, event, &payload))
    };
    assert_lacks(&on_full_disk("PreToolUse", edit_of(&repo, 1)), "deny");
    assert_lacks(&on_full_disk("PostToolUse", edit_of(&repo, 1)), "block");
    let bypass = json!({"tool_name": "Bash", "tool_input": {"command": "git commit --no-verify"}});
    assert_has(&on_full_disk("PreToolUse", bypass), &["deny"]);
    assert_has(&on_full_disk("Stop", json!({})), &["journal", "cannot write"]);
    session.write("after.js", "");
    assert_eq!(texts_of(&repo, "file"), ["before.js", "after.js"]);
}
