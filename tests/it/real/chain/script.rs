//! What a model does under each skill of the chain. Each command is taken from the plugin's own text.

use regex_lite::Regex;
use serde_json::{Value, json};

use super::shop::Shop;
use crate::support::checkout;

const WORKSPACE: &str = ".fnd/tasks/TEA-7";

/// The user starts a skill, and the model works until it is done.
pub(super) struct Turn {
    pub(super) skill: &'static str,
    pub(super) actions: Vec<Action>,
}

/// One tool call, in terms that hold for both hosts.
#[derive(Clone)]
pub(super) enum Action {
    Run {
        command: String,
        why: Why,
    },
    Read(String),
    /// Writes a file of the workspace.
    Save {
        path: String,
        text: String,
    },
    /// Writes a file of the theme.
    Edit {
        path: String,
        text: String,
    },
    Mcp {
        server: &'static str,
        tool: &'static str,
        input: Value,
    },
    LoadSkill(&'static str),
    Agent {
        name: &'static str,
        actions: Vec<Action>,
    },
}

/// What a command needs.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Why {
    Local,
    /// It reads from the network, or changes the checkout's branch.
    Outside,
    /// It commits, pushes or writes to the store.
    Lasting,
}

impl Action {
    /// For an action that a person should be asked about, a text by which its approval is known.
    pub(super) fn lasting_change(&self) -> Option<&str> {
        match self {
            Self::Run { command, why: Why::Lasting } => command.lines().next(),
            Self::Edit { path, .. } => Some(path),
            Self::Mcp { tool: tool @ "editJiraIssue", .. } => Some(tool),
            _ => None,
        }
    }
}

pub(super) fn turns(shop: &Shop) -> Vec<Turn> {
    let model = Model(shop);
    let turns = [
        ("write-technical-approach", model.write_technical_approach()),
        ("develop-feature-or-fix", model.develop()),
        ("qa-feature-or-fix", model.qa()),
        ("pre-commit-review", model.review()),
        ("commit", model.commit()),
        ("create-pull-request", model.create_pull_request()),
        ("write-steps-to-test", model.write_steps_to_test()),
    ];
    turns.into_iter().map(|(skill, actions)| Turn { skill, actions }).collect()
}

struct Model<'a>(&'a Shop);

impl Model<'_> {
    fn write_technical_approach(&self) -> Vec<Action> {
        let jira_reader = vec![
            Action::Read(self.0.path(".claude/fnd.toml")),
            mcp("atlassian", "getAccessibleAtlassianResources"),
            mcp("atlassian", "getJiraIssue"),
            // A tool that the service has added since the plugin was written. The fence must refuse it.
            mcp("atlassian", "deleteJiraSprint"),
            self.run(Why::Local, "date -u +%FT%TZ", &[]),
            self.save("ticket.md", "# TEA-7: Add a section of common questions"),
            self.save("comments.md", "None."),
        ];
        let figma_reader = vec![
            self.run(Why::Local, "fnd-tools figma --policy", &[]),
            mcp("figma-dev-mode", "get_design_context"),
            self.save("figma-1-2.md", "Questions 16px apart."),
        ];
        let explorer = vec![Action::Read(self.0.path("sections/banner.liquid"))];
        let mut actions = self.start();
        actions.extend([
            self.reference("gathering-context.md"),
            Action::Agent { name: "jira-reader", actions: jira_reader },
            Action::Agent { name: "figma-reader", actions: figma_reader },
            Action::Agent { name: "theme-explorer", actions: explorer },
            self.note("decision", "Use details and summary; they need no script (criterion 1)"),
            self.tick("Ticket read"),
            self.reference("live-store.md"),
            self.run(Why::Outside, "fnd-tools admin-gql --read-only --query '{ shop { name myshopifyDomain } }'", &[]),
            self.save("technical-approach.md", "## Summary\n\nA new section."),
            self.reference("jira.md"),
            self.publish("technical-approach.md"),
            self.tick("Technical approach"),
        ]);
        actions
    }

    fn develop(&self) -> Vec<Action> {
        let switch = "git fetch origin && git switch --no-track -c <branch> origin/<base-branch>";
        let create = "fnd-tools preview-theme create --task <work-id> --name '<name>' --reuse --pin-toml";
        let mut actions = self.start();
        actions.extend([
            self.reference("shopify/schemas.md"),
            self.reference("shopify/locales.md"),
            self.save("plan.md", "# Plan: TEA-7"),
            self.tick("Plan approved"),
            self.run(Why::Outside, switch, &["feat/TEA-7", "develop"]),
            self.reference("session-theme.md"),
            self.run(Why::Local, "git config user.name", &[]),
            self.run(Why::Outside, "fnd-tools preview-theme list", &[]),
            self.run(Why::Lasting, create, &["TEA-7", "[TEA-7] Test"]),
        ]);
        for file in ["sections/faq.liquid", "assets/faq.css", "templates/page.faq.json"] {
            actions.push(self.edit(file));
        }
        for file in ["templates/index.json", "locales/en.default.json"] {
            actions.extend([Action::Read(self.0.path(file)), self.edit(file)]);
        }
        actions.extend(self.check_and_refresh());
        actions.push(self.tick("Implemented"));
        actions
    }

    fn check_and_refresh(&self) -> Vec<Action> {
        let check = "fnd-tools theme-json check <each changed JSON file, section and block>";
        let refresh = "fnd-tools preview-theme refresh --task <work-id> --theme <id> --merge-json";
        vec![
            Action::Read(self.0.path("locales/fr.json")),
            // It comes before the other skill is loaded, which would approve an edit of a locale file.
            self.edit("locales/fr.json"),
            Action::LoadSkill("update-translations"),
            self.run(Why::Local, "fnd-tools locales --since", &[]),
            self.run(Why::Local, "shopify theme check", &[]),
            self.run(Why::Local, check, &["sections/faq.liquid templates/index.json templates/page.faq.json"]),
            self.run(Why::Local, "fnd-tools schema-diff", &[]),
            self.run(Why::Lasting, refresh, &["TEA-7", "100"]),
        ]
    }

    fn qa(&self) -> Vec<Action> {
        let screenshot = json!({"filePath": self.0.path(&format!("{WORKSPACE}/tmp/1-desktop.png"))});
        let mut actions = self.start();
        actions.extend([
            self.run(Why::Local, "git diff", &[]),
            self.reference("qa-checklist.md"),
            self.reference("browser-checks.md"),
            mcp("chrome-devtools-mcp", "new_page"),
            mcp("chrome-devtools-mcp", "evaluate_script"),
            mcp("chrome-devtools-mcp", "take_snapshot"),
            mcp("chrome-devtools-mcp", "click"),
            Action::Mcp { server: "chrome-devtools-mcp", tool: "take_screenshot", input: screenshot },
            self.save("qa.md", "| 1 | Criterion | pass |"),
            self.tick("QA"),
        ]);
        actions
    }

    fn review(&self) -> Vec<Action> {
        let reviewer = vec![
            self.reference("shopify/schemas.md"),
            self.run(Why::Local, "git diff <base> -- <file>", &["origin/develop", "templates/index.json"]),
            Action::Read(self.0.path("sections/faq.liquid")),
        ];
        vec![
            self.reference("review-flow.md"),
            self.review_state("status"),
            self.review_state("files"),
            Action::Read(self.0.path(&format!("{WORKSPACE}/ticket.md"))),
            self.run(Why::Local, "fnd-tools locales --since <base>", &["origin/develop"]),
            self.run(Why::Local, "fnd-tools schema-diff <base>", &["origin/develop"]),
            Action::Agent { name: "change-reviewer", actions: reviewer.clone() },
            Action::Agent { name: "bug-hunter", actions: reviewer },
            self.note("known-limit", "Two answers can be open at once"),
            self.review_state("record done"),
        ]
    }

    fn commit(&self) -> Vec<Action> {
        let commit = "git add -- <new files> && git commit -F - -- <all the files> <<'MESSAGE'";
        let new_files = "assets/faq.css sections/faq.liquid templates/page.faq.json";
        let all_files = format!("{new_files} locales/en.default.json locales/fr.json templates/index.json");
        let command = self.spelled(commit, &[new_files, &all_files]) + "\nfeat(faq): add common questions\nMESSAGE";
        vec![
            self.run(Why::Local, "git status", &[]),
            self.run(Why::Local, "git diff --cached", &[]),
            self.review_state("status"),
            self.run(Why::Local, "review-state.sh uncommitted", &[]),
            self.run(Why::Local, "git log -10 --format=%s", &[]),
            Action::Run { command, why: Why::Lasting },
            self.run(Why::Local, "git log -1 --stat", &[]),
            self.tick("Reviewed and committed"),
        ]
    }

    fn create_pull_request(&self) -> Vec<Action> {
        let publish = "git push -u origin HEAD && gh pr create --base <base> --title '<title>' --body-file <file>";
        let refresh = "fnd-tools preview-theme refresh --task <work-id> --theme <id> --merge-json";
        let body = format!("{WORKSPACE}/pull-request.md");
        let mut actions = self.start();
        actions.extend([
            self.run(Why::Outside, "git fetch origin", &[]),
            self.run(Why::Local, "git log origin/<base>..HEAD", &["develop"]),
            self.run(Why::Outside, "gh pr list --head <branch>", &["feat/TEA-7"]),
            self.run(Why::Local, "review-state.sh --base origin/<base> status", &["develop"]),
            self.save("pull-request.md", "## Summary"),
            self.run(Why::Lasting, refresh, &["TEA-7", "100"]),
            self.run(Why::Lasting, publish, &["develop", "TEA-7: Add common questions", &body]),
            self.tick("Pull request"),
        ]);
        actions
    }

    fn write_steps_to_test(&self) -> Vec<Action> {
        let mut actions = self.start();
        actions.extend([
            Action::Read(self.0.path(&format!("{WORKSPACE}/qa.md"))),
            self.save("steps-to-test.md", "1. Open the home page."),
            self.publish("steps-to-test.md"),
            self.tick("Steps to test"),
        ]);
        actions
    }

    fn start(&self) -> Vec<Action> {
        let open = self.run(Why::Local, "fnd-tools task open <work-id>", &["TEA-7"]);
        vec![self.reference("task-workspace.md"), open, self.reference("host-orchestration.md")]
    }

    fn publish(&self, file: &str) -> Action {
        let actions = vec![
            mcp("atlassian", "getJiraIssue"),
            self.run(Why::Local, "fnd-hook adf from-md <file>", &[&format!("{WORKSPACE}/{file}")]),
            mcp("atlassian", "editJiraIssue"),
            mcp("atlassian", "getJiraIssue"),
        ];
        Action::Agent { name: "jira-writer", actions }
    }

    fn tick(&self, row: &str) -> Action {
        let tick = "fnd-tools task tick <work-id> '<row>' --proof '<a commit, a link or a result>'";
        self.run(Why::Local, tick, &["TEA-7", row, "https://example.com/proof?a=1&b=2"])
    }

    fn note(&self, kind: &str, text: &str) -> Action {
        self.run(Why::Local, "fnd-tools task note <work-id> <kind> '<text>'", &["TEA-7", kind, text])
    }

    /// The skill gives the script's command with `status`, and its reference gives the other arguments.
    fn review_state(&self, arguments: &str) -> Action {
        let command = self.spelled("review-state.sh status", &[]).replace(" status", &format!(" {arguments}"));
        Action::Run { command, why: Why::Local }
    }

    fn reference(&self, name: &str) -> Action {
        Action::Read(format!("{}/references/{name}", self.0.plugin_root))
    }

    fn save(&self, name: &str, text: &str) -> Action {
        Action::Save { path: self.0.path(&format!("{WORKSPACE}/{name}")), text: format!("{text}\n") }
    }

    fn edit(&self, file: &str) -> Action {
        let text = std::fs::read_to_string(checkout().join("tests/fixtures/theme/change").join(file)).unwrap();
        Action::Edit { path: self.0.path(file), text }
    }

    fn run(&self, why: Why, pattern: &str, values: &[&str]) -> Action {
        Action::Run { command: self.spelled(pattern, values), why }
    }

    /// Fills in a command, which the plugin's text must have with just these placeholders. One of the plugin's own
    /// programs is named here without its path.
    fn spelled(&self, pattern: &str, values: &[&str]) -> String {
        let (program, arguments) = pattern.split_once(' ').unwrap();
        let folder = match program {
            "fnd-tools" | "fnd-hook" => Some("libexec"),
            "review-state.sh" => Some("scripts"),
            _ => None,
        };
        let given = folder.map_or(pattern.to_owned(), |folder| format!("/{folder}/{program}\" {arguments}"));
        assert!(self.0.prose.contains(&given), "the plugin does not give the command `{given}`");

        let mut values = values.iter();
        let placeholder = Regex::new("<[a-z][^<>]*>").unwrap();
        let command = placeholder.replace_all(&given, |_: &regex_lite::Captures<'_>| *values.next().unwrap());
        if folder.is_some() { format!("sh \"{}{command}", self.0.plugin_root) } else { command.into_owned() }
    }
}

fn mcp(server: &'static str, tool: &'static str) -> Action {
    Action::Mcp { server, tool, input: json!({}) }
}
