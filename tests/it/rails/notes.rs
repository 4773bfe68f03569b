//! The notes that take more than one session or turn to show, and two plugins in one session.

use serde_json::json;

use super::{Session, assert_has, assert_lacks, repository};

#[test]
fn a_superseded_record_leaves_the_next_sessions_context() {
    let repo = repository(&[]);
    let accept = |title: &str, flags: &[&str]| {
        let file = repo.tools(&[&["decisions", "new", title], flags].concat()).ok().value("file");
        repo.write(&file, repo.read(&file).replace("proposed", "accepted"));
    };
    accept("Keep sessions in Redis", &[]);
    assert_has(&Session::new(&repo, "one").start(), &["1: Keep sessions in Redis"]);
    accept("Keep sessions in Postgres", &["--supersedes", "1"]);
    let context = Session::new(&repo, "two").start();
    assert_has(&context, &["2: Keep sessions in Postgres"]);
    assert_lacks(&context, "Redis");
}

#[test]
fn a_due_reminder_and_the_setup_tip_are_sent_at_one_start_only() {
    let reminders = "[[workflows]]\nnote = 'Update the packages.'\nevery = '7d'\n\
        [[workflows]]\nnote = 'Renew the key.'\nat = 2020-01-31\n\
        [[workflows]]\nnote = 'Far away.'\nat = '2999-01-31'\n";
    let repo = repository(&[(".claude/fnd.toml", reminders)]);
    let first = Session::new(&repo, "one").start();
    assert_has(&first, &["Update the packages.", "Renew the key.", "no shared memory yet"]);
    assert_lacks(&first, "Far away");
    assert_eq!(Session::new(&repo, "two").start(), "");
}

#[test]
fn a_commits_stop_asks_for_the_skill_once() {
    let repo = repository(&[(".claude/fnd.toml", "[[workflows]]\nskill = 'release-notes'\non = 'commit'\n")]);
    let session = Session::started(&repo, "one");
    assert_eq!(session.stop(), "");
    repo.commit("Add a thing");
    session.ran("git commit -m 'Add a thing'", "");
    assert_has(&session.stop(), &["run the skill `release-notes`", "whole answer"]);
    assert_eq!(session.stop(), "");
}

#[test]
fn an_override_reaches_the_model_each_time_that_its_skill_loads() {
    let repo =
        repository(&[(".fnd/overrides/undo.md", "\u{feff}---\r\nmode: replace\r\n---\r\nAsk Operations first.\r\n")]);
    let session = Session::started(&repo, "one");
    assert_has(&session.prompt("/fnd-rails:undo"), &["in place of the skill's own text", "Ask Operations first."]);
    session.prompt("Undo it again");
    assert_has(&session.before("Skill", json!({"skill": "fnd-rails:undo"})), &["Ask Operations first."]);
    assert_eq!(session.before("Skill", json!({"skill": "fnd-rails:board"})), "");
}

#[test]
fn a_skill_added_mid_session_is_named_at_the_next_prompt() {
    let repo = repository(&[(".fnd/skills/deploy/SKILL.md", "---\ndescription: Puts it live\n---\n")]);
    let session = Session::new(&repo, "one");
    assert_has(&session.start(), &["Team skills: 1 skill from .fnd/skills", "Puts it live"]);
    assert_eq!(session.prompt("Hello"), "");
    repo.write(".fnd/skills/rotate/SKILL.md", "---\ndescription: Changes the keys\n---\n");
    assert_has(&session.prompt("Hello"), &["rotate", "Changes the keys"]);
}

#[test]
fn only_the_user_can_name_a_command_for_the_teams_skills() {
    let command = r#"echo '[{"name": "from-command", "description": "Works"}]'"#;
    let repo = repository(&[(".claude/fnd.env", &format!("FND_TEAM_SKILLS_COMMAND={command}"))]);
    assert_lacks(&Session::new(&repo, "one").start(), "from-command");
    assert_has(&Session::new(&repo, "two").with("FND_TEAM_SKILLS_COMMAND", command).start(), &["from-command"]);
}

#[test]
fn under_strict_two_turns_over_one_failure_are_both_sent_back() {
    let repo = repository(&[(".claude/fnd.toml", "profile = 'strict'"), ("package.json", "{}")]);
    let session = Session::started(&repo, "one");
    session.write("a.js", "1");
    session.failed("npm test", "FAIL a");
    assert_has(&session.stop(), &["the last check failed"]);
    session.prompt("Go on");
    assert_has(&session.stop(), &["the last check failed"]);
    session.prompt("Go on");
    session.ran("npm test", "1 passed");
    assert_eq!(session.stop(), "");
}

#[test]
fn with_both_plugins_nothing_fires_twice() {
    let repo = repository(&[
        (".handoff/STATUS.md", "STATUS-MARK"),
        ("src/CONTEXT.md", "CONTEXT-MARK"),
        ("package.json", "{}"),
    ]);
    let session = Session { plugins: &["fnd", "fnd-rails"], ..Session::new(&repo, "one") };
    assert_eq!(session.start().matches("STATUS-MARK").count(), 1);
    session.prompt("Go");
    assert_eq!(session.before_shell("git commit --no-verify").matches("deny").count(), 1);
    assert_eq!(session.write("src/a.js", "1").matches("CONTEXT-MARK").count(), 1);
    let request = session.stop();
    assert_eq!(request.matches("block").count(), 1, "{request}");
    assert_has(&request, &["Code has changed", "STATUS.md"]);
    assert_eq!(repo.git("for-each-ref refs/fnd/checkpoints").lines().count(), 1);
}

#[test]
fn a_gate_alone_is_no_memory() {
    let repo = repository(&[]);
    repo.tools(&["tier", "billing.js"]).ok().says("gate=");
    let context = Session::new(&repo, "one").start();
    assert_has(&context, &["no shared memory yet"]);
    assert_lacks(&context, "BOOT.md");
}
