//! What the skills of `fnd-craft` and `fnd-rails` say, and that the commands and files which they give work.

use std::collections::BTreeMap;

use regex_lite::Regex;

use crate::rails::{assert_has, assert_lacks, repository};
use crate::support::{FND_HOOK, Repo, checkout, snapshot};

/// A plugin's Markdown for Claude Code, by path.
fn prose_of(plugin: &str) -> BTreeMap<String, String> {
    let files = snapshot(&checkout().join("generated/claude").join(plugin)).into_iter();
    files
        .filter(|(path, _)| path.ends_with(".md"))
        .map(|(path, (bytes, _))| (path, String::from_utf8(bytes).unwrap()))
        .collect()
}

fn skill(name: &str) -> String {
    prose_of("fnd-craft").remove(&format!("skills/{name}/SKILL.md")).unwrap()
}

/// The content of each code block in this language.
fn blocks<'a>(text: &'a str, language: &str) -> Vec<&'a str> {
    text.split("```").skip(1).step_by(2).filter_map(|block| block.strip_prefix(language)?.strip_prefix('\n')).collect()
}

#[test]
fn only_the_workflow_names_other_skills_and_none_speaks_of_shopify() {
    let prose = prose_of("fnd-craft");
    let skills: Vec<_> = prose.iter().filter(|(path, _)| path.ends_with("/SKILL.md")).collect();
    assert_eq!(skills.len(), 23);
    for (path, text) in skills {
        assert_eq!(text.contains("/fnd-craft:"), path == "skills/workflow/SKILL.md", "{path}");
        assert!(text.contains("Hand back") || text.contains("Give each finding"), "{path}");
    }
    for text in prose.values().chain(prose_of("fnd-rails").values()) {
        assert_lacks(&text.to_lowercase(), "shopify");
    }
}

#[test]
fn each_call_of_a_verb_parses() {
    let call = Regex::new(r#"libexec/fnd-tools" ([^`\n)#]*)"#).unwrap();
    let all = prose_of("fnd-craft").into_values().chain(prose_of("fnd-rails").into_values()).collect::<String>();
    let calls: Vec<_> =
        call.captures_iter(&all).map(|groups| groups[1].to_owned()).filter(|call| !call.contains('*')).collect();
    assert!(calls.len() > 20);
    let repo = Repo::empty();
    for call in calls {
        let one_word_texts = Regex::new(r#""[^"]*""#).unwrap().replace_all(&call, "TEXT");
        repo.tools(&one_word_texts.split_whitespace().chain(["--help"]).collect::<Vec<_>>()).ok();
    }
}

#[test]
fn the_audit_asks_for_places_and_its_agent_cannot_edit() {
    assert_has(&skill("audit"), &["`path:line`", "changes no file", "audit --dry-run"]);
    assert_has(&prose_of("fnd-craft")["agents/auditor.md"], &["\ntools: Read, Grep, Glob, Bash\n", "`path:line`"]);
    for subject in ["quality", "tests", "dead-code", "speed", "architecture", "docs"] {
        assert!(prose_of("fnd-craft").contains_key(&format!("references/audit/{subject}.md")));
    }
}

#[test]
fn the_shipped_rules_can_be_appended_and_hand_edited_ones_keep_their_bytes() {
    let own = "# Ours\r\n[[rules]]\r\nnote   = 'No jQuery.'\r\nforbid = 'jQuery'\r\n\r\n[foundation]\r\nx = 1\r\n";
    let settings = own.to_owned() + &blocks(&prose_of("fnd-craft")["references/principles.md"], "toml").concat();
    let repo = repository(&[
        (".claude/fnd.toml", &settings),
        ("a.js", "jQuery; eval(a); evaluate(a)"),
        ("a.py", "try:\n    pass\nexcept:\n    pass"),
        ("a.rs", "a.unwrap(); a.unwrap_or(1)"),
    ]);
    assert_eq!(repo.answer("audit")["score"], 100 - 2 - 5 - 2 - 1);
    assert_eq!(repo.read(".claude/fnd.toml"), settings);
}

#[test]
fn the_model_skill_builds_with_no_warning() {
    let repo = Repo::plugin(&[("skills/add-migration/SKILL.md", blocks(&skill("write-skill"), "markdown")[0])]).built();
    assert_eq!(repo.diagnostics(), [""; 0]);
    repo.run("check").success();
}

#[test]
fn the_model_lesson_is_read_without_a_warning() {
    let repo = repository(&[("tasks/lessons/round-once.md", blocks(&skill("learn"), "markdown")[0])]);
    for arguments in [&["lessons"][..], &["lessons", "--check"]] {
        assert!(repo.program(FND_HOOK).args(arguments).output().unwrap().status.success());
    }
    assert_has(&repo.read("tasks/lessons/_index.md"), &["Round cart totals once"]);
}
