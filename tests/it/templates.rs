//! `*.md.hbs` in the source, and a project's own templates.

use std::collections::BTreeMap;
use std::path::Path;

use crate::support::{ALL_HOSTS, HOSTS, Repo, checkout, component, snapshot};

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

#[test]
fn overrides_that_print_fields_give_the_built_in_output() {
    // The model map below has a column for each of the default targets.
    let repo = every_template_in_use();
    repo.write("fnd-gen.toml", repo.read("fnd-gen.toml").replace("targets = [\"all\"]", ""));
    let built_in = generated(&repo);
    for (name, text) in templates_of(&HOSTS) {
        repo.write(&format!("templates/{name}"), with_fields(&name, &text));
    }
    repo.write("templates/model-map.md.hbs", MODEL_MAP_WITH_FIELDS);
    assert_eq!(generated(&repo), built_in);
}

#[test]
fn an_override_that_includes_another_built_in_template_prints_its_own_fields() {
    let repo = every_template_in_use();
    let built_in = generated(&repo);
    repo.write("templates/cursor/skill.md.hbs", "{{> codex/skill.md}}");
    repo.write("templates/cursor/command.md.hbs", "{{> opencode/skill.md}}");
    repo.write("templates/codex/mcp.json.hbs", "{{> cursor/mcp.json}}");
    assert_eq!(generated(&repo), built_in);
}

#[test]
fn a_view_does_not_pass_for_a_partials_parameter() {
    let repo = every_template_in_use();
    let agent = "cursor/demo/agents/demo-scout.md";
    repo.write("templates/cursor/agent.md.hbs", "---\n{{yaml fields}}\n---\nAsk the agent. {{> footer}}");
    repo.write("templates/partials/footer.md.hbs", "{{#if agent}}Use {{agent}}.{{else}}No other.{{/if}}");
    assert!(generated(&repo)[agent].ends_with("Ask the agent. No other."));
    repo.write("templates/partials/footer.md.hbs", "It is {{agent.name}}.");
    assert!(generated(&repo)[agent].ends_with("Ask the agent. It is demo-scout."));
}

#[test]
fn a_copy_of_each_built_in_template_gives_the_same_output() {
    let repo = every_template_in_use();
    let built_in = generated(&repo);
    for (name, text) in templates_of(&ALL_HOSTS) {
        repo.write(&format!("templates/{name}"), text);
    }
    repo.write("templates/model-map.md.hbs", built_in_template("model-map.md.hbs"));
    assert_eq!(generated(&repo), built_in);
}

#[test]
fn changing_one_line_of_a_copy_changes_just_that() {
    assert_only_change("codex/openai.yaml.hbs", "codex/demo/skills/go/agents/openai.yaml", "policy:", "rules:");
    assert_only_change("gemini/policy.toml.hbs", "gemini/demo/policies/fnd-agents.toml", "= 999", "= 5");
    assert_only_change("cursor/rule.mdc.hbs", "cursor/demo/rules/demo-style.mdc", "Apply: true", "Apply: false");
    assert_only_change("cursor/hooks.json.hbs", "cursor/demo/hooks/hooks-cursor.json", "\"version\": 1", "\"v\": 2");
    assert_only_change("claude/hooks.json.hbs", "claude/demo/hooks/hooks.json", "\"timeout\":", "\"seconds\":");
    assert_only_change("kilo/kilo.js.hbs", "kilo/demo/kilo.js", "\"components\":", "\"parts\":");
}

#[test]
fn the_fixture_of_these_tests_uses_every_host_template() {
    let repo = every_template_in_use();
    let names: Vec<_> = templates_of(&ALL_HOSTS).into_keys().collect();
    for name in &names {
        repo.write(&format!("templates/{name}"), "{{unknown}}");
    }
    let expected: Vec<_> = names.iter().map(|name| format!("error template templates/{name}:1")).collect();
    let mut errors = repo.diagnostics();
    errors.retain(|found| found.starts_with("error"));
    assert_eq!(errors, expected);
}

#[test]
fn tidying_keeps_the_authors_nulls_and_numbers() {
    let files = generated(&every_template_in_use());
    for path in [".claude-plugin/marketplace.json", "claude/demo/hooks/hooks.json", "opencode/demo/plugin.js"] {
        assert!(files[path].contains("\"unset\": null"), "{path}");
        assert_eq!(files[path].matches(": null").count(), 1, "{path}");
    }
    assert!(files["opencode/demo/plugin.js"].contains("\"temperature\": 0.21291890726713458"));
    assert!(!files["cursor/demo/.cursor-plugin/plugin.json"].contains("null"));
}

#[test]
fn an_override_is_tidied_only_if_it_is_not_strict_json() {
    let repo = Repo::plugin(&[]);
    let manifest = "codex/demo/.codex-plugin/plugin.json";
    repo.write("templates/codex/plugin.json.hbs", r#"{"name": {{json manifest.name}}, "a": null}"#);
    assert_eq!(generated(&repo)[manifest], r#"{"name": "demo", "a": null}"#);
    repo.write("templates/codex/plugin.json.hbs", r#"{"name": {{json manifest.name}}, "a": null, "b": [",]",],}"#);
    assert_eq!(generated(&repo)[manifest], "{\n  \"name\": \"demo\",\n  \"b\": [\n    \",]\"\n  ]\n}\n");
    for broken in [r#"{"a": 1 "b": 2,}"#, "{,}", "[1,,]", "[1,] 2", &"[".repeat(100_000)] {
        repo.write("templates/codex/plugin.json.hbs", ["{{#if manifest.name}}", broken, " {{/if}}"].concat());
        assert_eq!(repo.diagnostics(), ["error template templates/codex/plugin.json.hbs"]);
    }
}

#[test]
fn toml_and_yaml_take_scalars_and_named_arguments() {
    let prose = "{{toml plugin.name}} {{toml 3}} {{toml model_map.hosts}}\n{{toml on=host}}\n{{yaml of=plugin}}";
    let repo = Repo::plugin(&[("references/a.md.hbs", prose)]).built();
    let expected = r#""demo" 3 ["Cursor", "Codex CLI", "OpenCode"]
[on]
id = "claude"
title = "Claude Code"
of:
  name: demo
  version: "#;
    let rendered = repo.read("generated/claude/demo/references/a.md");
    assert!(rendered.contains(expected), "{rendered}");
}

const MODEL_MAP_WITH_FIELDS: &str = "\
| Claude Code | Cursor | Codex CLI | OpenCode |
|---|---|---|---|
{{#each fields.models}}
| {{alias}} | {{cursor}} | {{codex}} | {{opencode}} |
{{/each}}

An alias with no row uses the session's model.
";

/// A marketplace whose one plugin needs every template of every host.
fn every_template_in_use() -> Repo {
    let servers = r#"{"mcpServers": {
        "local": {"command": "${CLAUDE_PLUGIN_ROOT}/run", "args": ["${KEY:-a}"], "env": {"A": "b"}},
        "remote": {"type": "http", "url": "https://example.com", "headers": {"Authorization": "Bearer ${TOKEN}"}}
    }}"#;
    let language_servers = r#"{
        "go": {"command": "gopls", "extensionToLanguage": {".go": "go"}, "initializationOptions": {"unset": null}}
    }"#;
    let hooks = r#"{"hooks": {"Stop": [{"hooks": [{"type": "command", "command": "true", "unset": null}]}]}}"#;
    let catalog =
        r#"{"name": "shop", "unset": null, "owner": {"name": "A"}, "plugins": [{"name": "demo", "source": "./demo"}]}"#;
    let skill = component("disable-model-invocation: true\nlicense: ''\nmetadata: {a: 1}\npaths: ['*.rs']", "Go.");
    let repo = Repo::marketplace(&[
        ("demo/skills/go/SKILL.md", &skill),
        ("demo/commands/ship.md", &component("model: opus", "Ship.")),
        ("demo/agents/scout.md", &component("model: opus\ntools: WebFetch\ncolor: red", "Look.\nReport.\n")),
        ("demo/agents/writer.md", &component("disallowedTools: Bash", "Read ${CLAUDE_PLUGIN_ROOT}/references/a.md.")),
        ("demo/skills/help/SKILL.md", &component("", "Help.")),
        ("demo/references/a.md", "A."),
        ("demo/hooks/style.md", "---\ninject: session\n---\nBe brief."),
        ("demo/hooks/hooks.json", hooks),
        ("demo/.mcp.json", servers),
        ("demo/.lsp.json", language_servers),
        ("demo/run", ""),
    ]);
    repo.write("source-plugin/.claude-plugin/marketplace.json", catalog);
    repo.config(
        r#"
targets = ["all"]

[models.opus]
codex = { model = "large", effort = "high" }

[plugins.demo.hooks]
git-guard = {}

[plugins.demo.agents.scout]
cursor = { model = "own" }
codex = { model_verbosity = "low", features = { memories = false } }
opencode = { model = "a/b", temperature = 0.21291890726713458 }
"#,
    )
}

/// Builds, and returns the text of each generated file by its path.
fn generated(repo: &Repo) -> BTreeMap<String, String> {
    repo.run("build").success();
    texts_in(&repo.path("generated"))
}

fn texts_in(folder: &Path) -> BTreeMap<String, String> {
    snapshot(folder).into_iter().map(|(path, (bytes, _))| (path, String::from_utf8(bytes).unwrap())).collect()
}

/// The text of each template of these hosts, by its path in `templates/`.
fn templates_of(hosts: &[&str]) -> BTreeMap<String, String> {
    let mut templates = texts_in(&checkout().join("templates"));
    templates.retain(|path, _| hosts.iter().any(|host| path.starts_with(&format!("{host}/"))));
    templates
}

fn built_in_template(name: &str) -> String {
    std::fs::read_to_string(checkout().join("templates").join(name)).unwrap()
}

/// The template as it is written with `fields` and `body` alone.
fn with_fields(name: &str, built_in: &str) -> String {
    let banner = "# Generated by `fnd-gen build`. Edit the source instead.\n";
    match name {
        "codex/agent.toml.hbs" => [banner, "{{toml fields}}\n"].concat(),
        "codex/openai.yaml.hbs" => [banner, "{{yaml fields}}\n"].concat(),
        "opencode/prompt.md.hbs" => "{{{body}}}".to_owned(),
        "opencode/hooks.js.hbs" | "opencode/package.json.hbs" | "codex/agents.sh.hbs" => built_in.to_owned(),
        "opencode/plugin.js.hbs" => {
            let (imports, from_registry) = built_in.split_once("const plugin = {\n").unwrap();
            let (_, code) = from_registry.split_once("\n}\n").unwrap();
            [imports, "const plugin = {{json fields}}\n", code].concat().replace("registry.", "fields.")
        }
        json if json.ends_with(".json.hbs") => "{{json fields}}\n".to_owned(),
        _ => "---\n{{yaml fields}}\n---\n{{{body}}}".to_owned(),
    }
}

/// Overrides `template` with a copy in which `old` is `new`, and expects that change in `file` and no other.
fn assert_only_change(template: &str, file: &str, old: &str, new: &str) {
    let repo = every_template_in_use();
    let mut expected = generated(&repo);
    let text = expected.get_mut(file).unwrap();
    assert!(text.contains(old), "{file}");
    *text = text.replace(old, new);

    let copy = built_in_template(template);
    assert_eq!(copy.matches(old).count(), 1, "{template}");
    repo.write(&format!("templates/{template}"), copy.replace(old, new));
    assert_eq!(generated(&repo), expected, "{template}");
}
