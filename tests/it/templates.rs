//! `*.md.hbs` in the source, and a project's own templates.

use crate::support::{Repo, component};

#[test]
fn helpers_and_partials_speak_each_hosts_language() {
    let body = "{{> rules}}\n{{#if (on \"codex\" \"cursor\")}}near{{else}}far{{/if}} {{host.title}} {{plugin.version}} \\{{x}}";
    let repo = Repo::plugin(&[
        ("skills/go/SKILL.md.hbs", &component("", body)),
        ("skills/go/assets/page.md.hbs", "{{their_own}}"),
        ("agents/scout.md", &component("", "Look.")),
        ("references/more.md.hbs", "{{skill \"go\"}} {{plugin_root}}/agents"),
    ]);
    repo.write("templates/partials/rules.md.hbs", "{{skill \"go\"}} {{agent \"scout\"}}\r\n");
    let repo = repo.built();
    let body = |folder: &str| repo.markdown(&format!("generated/{folder}/SKILL.md")).1;
    assert_eq!(body("claude/demo/skills/go"), "/demo:go demo:scout\nfar Claude Code 1.0.0 {{x}}");
    assert_eq!(body("cursor/demo/skills/demo-go"), "/demo-go demo-scout\nnear Cursor 1.0.0 {{x}}");
    assert_eq!(body("codex/demo/skills/go"), "$demo:go demo:scout\nnear Codex CLI 1.0.0 {{x}}");
    assert!(repo.read("generated/codex/demo/references/more.md").ends_with("\n$demo:go ../agents"));
    assert_eq!(repo.read("generated/codex/demo/skills/go/assets/page.md.hbs"), "{{their_own}}");
    assert!(!repo.has("generated/claude/demo/skills/go/SKILL.md.hbs"));
}

#[test]
fn a_mistake_in_a_template_names_its_line() {
    for mistake in [
        "{{cart.total}}",
        "{{skill \"gone\"}}",
        "{{> gone}}",
        "{{#if (on \"vim\")}}{{/if}}",
        "{{/if}}",
        "{{json gone}}",
    ] {
        let repo = Repo::plugin(&[("references/a.md.hbs", &format!("Fine.\n{mistake}"))]);
        assert_eq!(repo.diagnostics(), ["error template references/a.md.hbs:2"], "{mistake}");
    }
}

#[test]
fn partials_that_include_each_other_are_refused() {
    let repo = Repo::plugin(&[("references/a.md.hbs", "{{> ping}}")]);
    repo.write("templates/partials/ping.hbs", "{{> pong}}");
    repo.write("templates/partials/pong.hbs", "{{~> ping}}");
    assert!(repo.diagnostics().contains(&"error limit references/a.md.hbs".to_owned()));
}

#[test]
fn an_override_is_used_and_its_output_must_parse() {
    let repo = Repo::plugin(&[("agents/a.md", &component("", "A."))]);
    repo.write("templates/codex/agent.toml.hbs", "# From {{source}}\n{{toml fields}}\n");
    let repo = repo.built();
    assert!(repo.read("generated/codex/demo/agents/a.toml").starts_with("# From agents/a.md\nname = \"demo:a\""));
    repo.write("templates/codex/agent.toml.hbs", "name = {{fields.name}}");
    repo.write("templates/cursor/agent.md.hbs", "<!-- banner -->\n---\n{{yaml fields}}\n---\n");
    repo.write("templates/cursor/agnet.md.hbs", "");
    let expected = [
        "error template templates/codex/agent.toml.hbs",
        "error template templates/cursor/agent.md.hbs",
        "warning template templates/cursor/agnet.md.hbs",
    ];
    assert_eq!(repo.diagnostics(), expected);
}

#[test]
fn a_host_passage_that_would_be_lost_is_named() {
    let found = |file: &str, body: &str| Repo::plugin(&[(file, &component("", body))]).diagnostics();
    assert_eq!(found("skills/a/SKILL.md.hbs", "{{#if codex}}A{{/if}}"), ["error template skills/a/SKILL.md.hbs:5"]);
    assert_eq!(found("skills/a/SKILL.md", "{{#if (on \"codex\")}}A{{/if}}"), ["warning template skills/a/SKILL.md:5"]);
    assert_eq!(found("skills/a/SKILL.md", "Write `{{plugin_root}}`."), [""; 0]);
}

#[test]
fn a_condition_on_an_unknown_name_is_an_error_unless_a_partial_may_be_given_it() {
    let with = |prose: &str, partial: &str| {
        let repo = Repo::plugin(&[("references/a.md.hbs", prose)]);
        repo.write("templates/partials/p.md.hbs", partial);
        repo.diagnostics()
    };
    for prose in [
        "{{#if host.codex}}{{/if}}",
        "{{#if (not (eq host.id \"codx\"))}}{{/if}}",
        "{{#if (eq host \"codex\")}}{{/if}}",
        "{{#if (on \"codex\")}}{{else if cursr}}{{/if}}",
        "{{~#unless claude}}{{/unless}}",
    ] {
        assert_eq!(with(prose, ""), ["error template references/a.md.hbs:1"], "{prose}");
    }
    assert_eq!(with("{{> p}}", "{{#if codex}}{{/if}}"), ["error template templates/partials/p.md.hbs:1"]);
    let known = "{{#if (and plugin.version (eq host.id \"codex\") (lookup host \"id\"))}}{{#each fields.models}}{{#if codex}}{{/if}}{{/each}}{{/if}}{{> p}}";
    assert_eq!(with(known, "{{#if brief}}{{/if}}"), [""; 0]);
}
