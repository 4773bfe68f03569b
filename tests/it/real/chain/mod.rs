//! Our plugin takes a ticket to a pull request, on a host that has its default permissions.
//!
//! `shop` sets up the theme and the mock services, `script` has what the model does under each skill, and `on_claude` and
//! `on_codex` play that and say yes to every approval, which they count.

mod on_claude;
mod on_codex;
mod script;
mod shop;

use std::collections::BTreeSet;

use self::script::{Action, Turn, Why, turns};
use self::shop::Shop;
use super::sealed;
use crate::support::{checkout, snapshot};

/// What was seen in one turn.
#[derive(Default)]
struct Seen {
    /// The text of each call that the host asked about.
    approvals: Vec<String>,
    /// The output of each call that failed or was refused.
    failures: Vec<String>,
}

fn play_all(shop: &Shop, play: fn(&Shop, &Turn) -> Seen) -> Seen {
    let mut all = Seen::default();
    for turn in turns(shop) {
        let seen = play(shop, &turn);
        let is_expected = |failure: &&String| failure.contains("may not call `deleteJiraSprint`");
        let unexpected: Vec<_> = seen.failures.iter().filter(|failure| !is_expected(failure)).collect();
        assert!(unexpected.is_empty(), "in {}: {unexpected:#?}", turn.skill);
        all.approvals.extend(seen.approvals);
        all.failures.extend(seen.failures);
    }
    all
}

/// The actions of the whole chain, those of agents included.
fn all_actions(shop: &Shop) -> Vec<Action> {
    let mut actions = Vec::new();
    for action in turns(shop).into_iter().flat_map(|turn| turn.actions) {
        if let Action::Agent { actions: own, .. } = &action {
            actions.extend(own.clone());
        }
        actions.push(action);
    }
    actions
}

fn assert_delivered(shop: &Shop) {
    let change = snapshot(&checkout().join("tests/fixtures/theme/change"));
    let committed = shop.git(&["diff", "--name-only", "origin/develop", "origin/feat/TEA-7"]);
    assert_eq!(committed.lines().collect::<BTreeSet<_>>(), change.keys().map(String::as_str).collect());
    assert_eq!(shop.git(&["status", "--porcelain"]), "");
    assert!(shop.read_home("gh.log").contains("pr create --base develop"));

    for file in snapshot(&shop.user.machine.project.join("templates")).keys() {
        shop.read_home(&format!("store/themes/100/files/templates/{file}"));
    }
    let home_page = shop.read_home("store/themes/100/files/templates/index.json");
    assert!(home_page.contains("When do you ship?") && home_page.contains(shop::MERCHANTS_HEADING), "{home_page}");

    let calls = shop.read_home("mcp.log");
    assert_eq!(calls.matches("editJiraIssue").count(), 2, "{calls}");
    assert!(!calls.contains("deleteJiraSprint"), "{calls}");
    let progress = shop.read_home("project/.fnd/tasks/TEA-7/progress.md");
    assert_eq!(progress.matches("- [x]").count(), 8, "{progress}");
}

#[test]
#[ignore = "real hosts"]
fn claude_asks_only_about_the_theme_the_commit_the_push_the_store_and_jira() {
    sealed(|| {
        let shop = Shop::open("claude");
        let seen = play_all(&shop, on_claude::play);
        assert_delivered(&shop);
        let actions = all_actions(&shop);
        let expected: Vec<_> = actions.iter().filter_map(Action::lasting_change).collect();
        println!("{} calls, {} approvals", actions.len(), seen.approvals.len());
        assert_eq!(seen.approvals.len(), expected.len(), "{:#?}", seen.approvals);
        for text in expected {
            assert!(seen.approvals.iter().any(|approval| approval.contains(text)), "{text} was not asked about");
        }
    });
}

#[test]
#[ignore = "real hosts"]
fn no_step_fails_on_the_sandbox_of_codex() {
    sealed(|| {
        let shop = Shop::open("codex");
        on_codex::assert_sandbox_holds(&shop);
        let seen = play_all(&shop, on_codex::play);
        assert_delivered(&shop);
        let actions = all_actions(&shop);
        let outside = actions.iter().filter(|action| matches!(action, Action::Run { why, .. } if *why != Why::Local));
        println!("{} calls, {} approvals", actions.len(), seen.approvals.len());
        let jira_writes = 2;
        assert_eq!(seen.approvals.len(), outside.count() + jira_writes, "{:#?}", seen.approvals);
    });
}
