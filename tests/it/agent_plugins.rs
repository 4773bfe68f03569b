//! The `agent-plugins` target keeps the rules of Agent Plugins 1.0 and of Agent Skills.

use regex_lite::Regex;
use serde_json::{Value, json};

use crate::corpus::{self, MARKETPLACES};
use crate::rig::json::{items, keys, members};
use crate::support::{MANIFEST, Repo, component};

const SCHEMAS: &str = "https://agent-plugins.org/schemas/1.0.0";

#[track_caller]
fn assert_keys_among(object: &Value, allowed: &[&str]) {
    assert!(keys(object).iter().all(|key| allowed.contains(&key.as_str())), "{object}");
}

#[track_caller]
fn assert_name(name: &Value) {
    let name = name.as_str().unwrap();
    assert!(name.len() <= 64 && Regex::new("^[a-z0-9]+(-[a-z0-9]+)*$").unwrap().is_match(name), "{name}");
}

fn has_only_texts(object: &Value) -> bool {
    members(object).all(|(_, value)| value.is_string())
}

fn check_manifest(manifest: &Value) {
    let texts = ["$schema", "name", "version", "description", "homepage", "repository", "license"];
    assert_keys_among(manifest, &[&texts[..], &["author", "keywords"]].concat());
    assert_eq!(manifest["$schema"], format!("{SCHEMAS}/plugin.schema.json"));
    assert_name(&manifest["name"]);
    assert!(texts.iter().filter_map(|key| manifest.get(key)).all(Value::is_string), "{manifest}");
    assert!(manifest.get("author").is_none_or(|author| author.is_object() && has_only_texts(author)), "{manifest}");
    assert_keys_among(&manifest["author"], &["name", "email", "url"]);
    assert!(manifest.get("keywords").is_none_or(|list| list.is_array() && items(list).all(Value::is_string)));
}

fn check_server(server: &Value) {
    if server["type"] == "stdio" {
        assert_keys_among(server, &["type", "command", "args", "env"]);
        let command = server["command"].as_str().unwrap();
        assert!(command.starts_with("./") || !command.contains(['/', ' ', '$']), "{server}");
        assert!(items(&server["args"]).all(Value::is_string) && has_only_texts(&server["env"]), "{server}");
        assert!(server["env"].get("PLUGIN_ROOT").is_none() && server["env"].get("PLUGIN_DATA").is_none(), "{server}");
    } else {
        assert!(server["type"] == "streamable-http" || server["type"] == "sse", "{server}");
        assert_keys_among(server, &["type", "url", "headers"]);
        assert!(server["url"].is_string() && !server.to_string().contains("${"), "{server}");
    }
}

fn check_skill(frontmatter: &Value, folder_name: &str) {
    let length = |key: &str| frontmatter[key].as_str().unwrap_or("").chars().count();
    assert_keys_among(frontmatter, &["name", "description", "license", "compatibility", "metadata"]);
    assert_name(&frontmatter["name"]);
    assert_eq!(frontmatter["name"], folder_name);
    assert!((1..=1024).contains(&length("description")) && length("compatibility") <= 500, "{frontmatter}");
    assert!(has_only_texts(&frontmatter["metadata"]), "{frontmatter}");
}

fn names_in(repo: &Repo, folder: &str) -> Vec<String> {
    let entries = repo.path(folder).read_dir().into_iter().flatten();
    entries.map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect()
}

/// Checks every built plugin, and returns how many skills and servers they have.
fn check_output(repo: &Repo) -> (usize, usize) {
    let (mut skills, mut servers) = (0, 0);
    for plugin in names_in(repo, "generated/agent-plugins") {
        let root = format!("generated/agent-plugins/{plugin}");
        check_manifest(&repo.json(&format!("{root}/plugin.json")));
        if repo.has(&format!("{root}/mcp.json")) {
            let file = repo.json(&format!("{root}/mcp.json"));
            assert_eq!(keys(&file), ["$schema", "mcpServers"]);
            assert_eq!(file["$schema"], format!("{SCHEMAS}/mcp.schema.json"));
            for (_, server) in members(&file["mcpServers"]) {
                check_server(server);
                servers += 1;
            }
        }
        for name in names_in(repo, &format!("{root}/skills")) {
            let path = format!("{root}/skills/{name}/SKILL.md");
            if repo.has(&path) {
                check_skill(&repo.markdown(&path).0, &name);
                skills += 1;
            }
        }
    }
    (skills, servers)
}

#[test]
fn a_source_that_breaks_the_rules_gives_a_plugin_that_keeps_them() {
    let long = format!("---\ndescription: {}\ncompatibility: {}\n---\nGo.", "é".repeat(1500), "x".repeat(600));
    let servers = json!({
        "bundled": {"command": "${CLAUDE_PLUGIN_ROOT}/run", "env": {"PLUGIN_ROOT": "mine"}},
        "absolute": {"command": "/usr/bin/env", "args": ["${KEY:-a}"]},
        "remote": {"type": "http", "url": "https://example.com", "headers": {"Authorization": "Bearer ${TOKEN}"}},
    });
    let repo = Repo::plugin(&[
        ("skills/Long_One/SKILL.md", &long),
        (
            "skills/keys/SKILL.md",
            &component("name: other\nargument-hint: x\nmodel: opus\nmetadata: {a: 1, b: [c]}", "Go."),
        ),
        ("commands/git/move.md", &component("disable-model-invocation: true", "Move.")),
        (".mcp.json", &servers.to_string()),
        ("run", ""),
    ]);
    let manifest = json!({"name": "My_Plugin", "author": {"name": "A", "team": "B"}, "displayName": "Mine"});
    repo.write(MANIFEST, manifest.to_string());
    assert_eq!(check_output(&repo.config("targets = ['agent-plugins']").built()), (3, 3));
}

#[test]
#[ignore = "needs FND_TEST_SHARED"]
fn the_corpus_keeps_the_rules() {
    for marketplace in MARKETPLACES {
        let (skills, _servers) = check_output(&corpus::built_for_every_host(marketplace));
        assert!(skills > 10);
    }
}
