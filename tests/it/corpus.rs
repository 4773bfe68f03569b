//! Two real marketplaces, and Cursor's own schemas. Both are read from `FND_TEST_SHARED`.

use std::path::Path;

use serde_json::Value;

use crate::support::{Repo, checkout, shared, snapshot};

pub(crate) const MARKETPLACES: [&str; 2] = ["official", "wshobson"];

pub(crate) fn built(marketplace: &str) -> Repo {
    Repo::copy_of(&shared().join("corpus").join(marketplace)).built()
}

pub(crate) fn built_for_every_host(marketplace: &str) -> Repo {
    Repo::copy_of(&shared().join("corpus").join(marketplace)).config("targets = ['all']").built()
}

/// Each local plugin's name, and its folder in the source.
pub(crate) fn plugins(repo: &Repo) -> Vec<(String, String)> {
    let catalog = repo.json("source-plugin/.claude-plugin/marketplace.json");
    let local = |entry: &Value| {
        Some((entry["name"].as_str()?.to_owned(), format!("source-plugin/{}", entry["source"].as_str()?)))
    };
    catalog["plugins"].as_array().unwrap().iter().filter_map(local).collect()
}

#[test]
#[ignore = "needs FND_TEST_SHARED"]
fn the_corpus_builds_unchanged_and_claude_gets_its_bytes() {
    for (marketplace, count) in MARKETPLACES.into_iter().zip([9, 91]) {
        let repo = built_for_every_host(marketplace);
        assert_eq!(plugins(&repo).len(), count);
        for (name, folder) in plugins(&repo) {
            let mut source = snapshot(&repo.path(&folder));
            source.retain(|path, _| !path.starts_with(".codex-plugin/"));
            assert!(snapshot(&repo.path(&format!("generated/claude/{name}"))) == source, "{name}");
        }
        assert_eq!(repo.report("build")["changes"], serde_json::json!([]));
        repo.run("check").success();
    }
}

#[test]
#[ignore = "needs FND_TEST_SHARED"]
fn cursors_schemas_accept_every_manifest_and_catalog() {
    let read = |path: &Path| serde_json::from_slice::<Value>(&std::fs::read(path).unwrap()).unwrap();
    let [catalog_schema, plugin_schema] = ["marketplace", "plugin"].map(|name| {
        let schema = read(&shared().join(format!("hosts/schemas/cursor/{name}.schema.json")));
        jsonschema::options().should_validate_formats(true).build(&schema).unwrap()
    });
    let repos = [built("official"), built("wshobson"), Repo::probe().built()];
    for out in repos.iter().map(|repo| repo.path("generated")).chain([checkout().join("generated")]) {
        let catalog = read(&out.join(".cursor-plugin/marketplace.json"));
        catalog_schema.validate(&catalog).unwrap();
        for entry in catalog["plugins"].as_array().unwrap() {
            let folder = out.join(entry["source"].as_str().unwrap());
            let manifest = read(&folder.join(".cursor-plugin/plugin.json"));
            plugin_schema.validate(&manifest).unwrap();
            assert_eq!(manifest["name"], entry["name"]);
            let listed = ["skills", "commands", "agents", "rules"]
                .into_iter()
                .filter_map(|key| manifest[key].as_array())
                .flatten();
            listed.for_each(|path| assert!(folder.join(path.as_str().unwrap()).exists(), "{path}"));
        }
    }
}

#[test]
#[ignore = "needs the corpus"]
fn the_losses_of_ninety_plugins_on_every_target_fit_a_screen() {
    let repo = Repo::empty();
    let mut build = repo.command("build --dry-run --target all --source");
    let printed = build.arg(shared().join("corpus/wshobson")).output().unwrap().stderr;
    let printed = String::from_utf8(printed).unwrap();
    let summary: Vec<_> = printed.lines().skip_while(|line| !line.contains(" losses; ")).collect();
    assert!(summary.len() > 5 && summary.len() < 24 && summary.iter().all(|line| line.len() <= 100), "{printed}");
    assert!(summary[1].contains(" hooks ") && summary.last().unwrap().contains(" minor "), "{printed}");
}
