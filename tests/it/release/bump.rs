//! A bump outside git.

use snapbox::str;

use super::{README_MARKER, marked};
use crate::support::{MANIFEST, Repo, component, snapshot};

#[test]
fn one_command_moves_every_stamp() {
    let repo = marked();
    let before = snapshot(&repo.root);
    let preview = repo.run("bump minor --dry-run").success().get_output().stdout.clone();
    assert!(String::from_utf8(preview).unwrap().contains("-This is demo v1.0.0.\n+This is demo v1.1.0.\n"));
    assert_eq!(snapshot(&repo.root), before);
    repo.run("bump minor").success().stdout_eq(str![[r#"
stamped CHANGELOG.md
stamped source-plugin/.claude-plugin/plugin.json
stamped README.md
demo: 1.0.0 -> 1.1.0; changed [..] files

"#]]);
    repo.run("check").success();
    let stale: Vec<_> = snapshot(&repo.root)
        .into_iter()
        .filter(|(_, (bytes, _))| String::from_utf8_lossy(bytes).contains("1.0.0"))
        .collect();
    assert_eq!(stale.iter().map(|(path, _)| path).collect::<Vec<_>>(), ["CHANGELOG.md"]);
}

#[test]
fn versions_follow_semver() {
    let repo = marked();
    let steps = [
        ("patch", "1.0.1"),
        ("v1.1.0-odd.name", "1.1.0-odd.name"),
        ("minor", "1.1.0"),
        ("2.0.0-rc.2", "2.0.0-rc.2"),
        ("2.0.0-rc.10", "2.0.0-rc.10"),
        ("major", "2.0.0"),
        ("major", "3.0.0"),
        ("0.9.0 --force", "0.9.0"),
    ];
    for (wish, version) in steps {
        repo.run(&format!("bump {wish}")).success();
        assert_eq!((repo.version().as_str(), repo.read("README.md")), (version, format!("This is demo v{version}.\n")));
    }
    for earlier in ["0.9.0", "0.9.0-rc.1", "0.9.0+build"] {
        assert!(repo.refusal(&format!("bump {earlier}")).contains("does not come after"));
    }
    repo.run("bump 1.2").code(2);
}

#[test]
fn only_the_version_changes_in_files_as_people_save_them() {
    let files = [
        (
            MANIFEST,
            "\u{feff}{\r\n\t\"name\":\"demo\" ,\r\n\t\"version\"  :  \"@\", \"metadata\": {\"version\": \"1.0.0\"}}",
        ),
        ("README.md", "\u{feff}demo v@\r\nother v1.0.0, demo v@ \t\r\n"),
        (
            "Cargo.toml",
            "# 1.0.0\r\n[package]\r\n  version   = '@'  # ours\r\n[dependencies]\r\nx = { version = \"1.0.0\" }",
        ),
        (
            "Cargo.lock",
            "[[package]]\nname = \"a\"\nversion = \"1.0.0\"\n\n[[package]]\nname = \"demo\"\nversion = \"\"\"@\"\"\"\n",
        ),
        (
            "lock.json",
            "// 1.0.0\n{ \"packages\": { \"\": {\"version\":\"@\",}, \"a.b\": {\"version\": \"1.0.0\"} } }\n\n",
        ),
    ];
    let keys = [
        ("Cargo.toml", "package.version"),
        ("Cargo.lock", "package[name=demo].version"),
        ("lock.json", "packages.\"\".version"),
    ];
    let markers = keys.map(|(file, key)| format!("[[markers]]\nfile = '{file}'\nkey = '{key}'\n")).concat();
    let repo = Repo::plugin(&[]).config(&(markers + README_MARKER));
    files.iter().for_each(|(path, text)| repo.write(path, text.replace('@', "1.0.0")));
    repo.chmod("README.md", 0o750);
    repo.run("bump 10.0.0-rc.1").success();
    files.iter().for_each(|(path, text)| assert_eq!(repo.read(path), text.replace('@', "10.0.0-rc.1")));
    assert!(snapshot(&repo.root)["README.md"].1);
    for (path, text) in &files[1..] {
        repo.write(path, text.replace('@', "1.0.0"));
        assert_eq!(repo.report("check")["changes"], serde_json::json!([{"kind": "stamp", "file": path}]));
        repo.run("build").success();
    }
}

#[test]
fn half_a_bump_is_no_bump() {
    let repo = marked();
    repo.chmod("README.md", 0o444);
    let before = snapshot(&repo.root);
    repo.run("bump patch")
        .code(2)
        .stderr_eq("...\nerror: no file was changed: cannot write [..]README.md: the file is read-only\n");
    assert_eq!(snapshot(&repo.root), before);

    repo.chmod("README.md", 0o644);
    repo.write("README.md", "No stamp");
    let before = snapshot(&repo.root);
    assert_eq!(repo.refusal("bump patch"), "README.md: nothing in the file matches `demo v{version}`");
    assert_eq!(snapshot(&repo.root), before);
}

#[test]
fn one_plugin_of_a_marketplace() {
    let skill = component("", "A");
    let repo = Repo::marketplace(&[
        ("a/.claude-plugin/plugin.json", r#"{"name": "a", "version": "1.0.0"}"#),
        ("a/CHANGELOG.md", "## Unreleased\n- Ours\n"),
        ("b/skills/s/SKILL.md", &skill),
        ("c/.claude-plugin/plugin.json", "{\n  \"name\": \"c\"\n}\n"),
    ]);
    let catalog = |a: &str, b: &str| {
        format!(
            r#"{{"name": "shop", "owner": {{"name": "A"}}, "version": "1.0.0", "plugins": [{{"name": "b", "source": "./b", "version": "{b}"}},
            {{"version": "{a}", "name": "a", "source": "./a"}}, {{"name": "c", "source": "./c"}}]}}"#
        )
    };
    let path = "source-plugin/.claude-plugin/marketplace.json";
    repo.write(path, catalog("1.0.0", "1.0.0"));
    repo.run("bump patch").code(2).stderr_eq("error: the source has 3 plugins; name one with `--plugin`\n");
    assert!(repo.refusal("bump patch --plugin c").contains("no semantic version"));
    ["minor --plugin a", "major --plugin b", "0.1.0 --plugin c"]
        .iter()
        .for_each(|wish| drop(repo.run(&format!("bump {wish}")).success()));
    assert_eq!(repo.read(path), catalog("1.1.0", "2.0.0"));
    assert_eq!(
        repo.read("source-plugin/c/.claude-plugin/plugin.json"),
        "{\n  \"name\": \"c\",\n  \"version\": \"0.1.0\"\n}\n"
    );
    assert!(repo.read("generated/codex/a/CHANGELOG.md").contains("## [1.1.0] - "));
    repo.run("check").success();
    repo.write(path, catalog("1.0.0", "2.0.0"));
    repo.run("check").code(1);
}

#[test]
fn the_changelog_keeps_what_people_wrote() {
    let links = |last: &str| format!("[Unreleased]: https://example.com/r/compare/demo--v{last}...HEAD\n");
    let notes = "### Added\n\n* Odd   spacing  \n```\n## not a heading\n```\n\n## [1.0.0] - 2020-01-01\n\n";
    let new_link = "[1.1.0]: https://example.com/r/compare/demo--v1.0.0...demo--v1.1.0\n";
    let cases = [
        (
            format!("\u{feff}## [Unreleased]\n\n{notes}{}", links("1.0.0")),
            format!("\u{feff}## [Unreleased]\n\n@\n\n{notes}{}{new_link}", links("1.1.0")),
        ),
        ("# Log\n## UNRELEASED\n- Tight".into(), "# Log\n## UNRELEASED\n\n@\n\n- Tight".into()),
        ("# Unreleased:\n- A\n# [1.0.0]\n".into(), "# Unreleased:\n\n@\n\n- A\n# [1.0.0]\n".into()),
        ("Unreleased\n----\n- A\n".into(), "Unreleased\n----\n\n@\n\n- A\n".into()),
        ("## Unreleased\n_Nothing yet._\n".into(), "## Unreleased\n_Nothing yet._\n\n@\n".into()),
        ("<!--\n## Unreleased\n-->\n".into(), "<!--\n## Unreleased\n-->\n\n## [Unreleased]\n\n@\n".into()),
        ("# Log\n\n## 1.0.0\n".into(), "# Log\n\n## [Unreleased]\n\n@\n\n## 1.0.0\n".into()),
    ];
    for ((old, new), end) in cases.iter().flat_map(|case| [(case, "\n"), (case, "\r\n")]) {
        let repo = Repo::plugin(&[]);
        repo.write("CHANGELOG.md", old.replace('\n', end));
        assert!(repo.command("bump minor").env("SOURCE_DATE_EPOCH", "951782400").output().unwrap().status.success());
        assert_eq!(repo.read("CHANGELOG.md"), new.replace('@', "## [1.1.0] - 2000-02-29").replace('\n', end));
    }
}

#[test]
fn parallel_bumps_take_turns() {
    let repo = marked();
    let runs = ["bump patch -q", "build -q", "bump patch -q", "check -q", "bump patch -q"]
        .map(|run| repo.command(run).spawn().unwrap());
    runs.into_iter().for_each(|mut run| assert!(run.wait().unwrap().success()));
    assert_eq!(repo.version(), "1.0.3");
    repo.run("check").success();
}

#[test]
fn a_marker_leaves_other_packages_alone() {
    let repo = Repo::plugin(&[]).config("[[markers]]\nfile = \"README.md\"\npattern = \"demo@{version}\"");
    repo.write("README.md", "demo@1.0.0 other-demo@3.4.5 @types/demo@0.1.0 @own/demo@1.0.0");
    repo.run("bump minor").success();
    assert_eq!(repo.read("README.md"), "demo@1.1.0 other-demo@3.4.5 @types/demo@0.1.0 @own/demo@1.1.0");
}

#[test]
fn the_bump_of_one_plugin_repeats_no_warning_about_another() {
    let manifest = r#"{"name": "a", "version": "1.0.0"}"#;
    let repo = Repo::marketplace(&[
        ("a/.claude-plugin/plugin.json", manifest),
        ("a/agents/a.md", "A"),
        ("b/agents/b.md", "B"),
    ]);
    let found = repo.report("bump patch --plugin a")["diagnostics"].to_string();
    assert!(found.contains("agents/a.md") && !found.contains("agents/b.md"), "{found}");
}

#[test]
fn an_entrys_name_leads_to_its_plugin() {
    let manifest = |name: &str| format!(r#"{{"name": "{name}", "version": "1.0.0"}}"#);
    let repo = Repo::marketplace(&[
        ("p/.claude-plugin/plugin.json", &manifest("p")),
        ("q/.claude-plugin/plugin.json", &manifest("other")),
    ]);
    repo.run("bump patch --plugin q").code(2).stderr_eq("[..]use its manifest's, `other`\n");
}

#[test]
fn a_plugin_without_a_manifest_gets_its_first_version_in_its_entry() {
    let repo = Repo::marketplace(&[("p/README.md", ""), ("q/README.md", "")]).built();
    repo.run("bump 0.1.0 --plugin q").success();
    repo.run("bump patch --plugin q").success();
    let listed = &repo.json("source-plugin/.claude-plugin/marketplace.json")["plugins"];
    assert!(listed[0]["version"].is_null() && listed[1]["version"] == "0.1.1", "{listed}");
    repo.run("check").success();
}
