//! What needs git: drafts, `auto`, commits, tags and `check --release`.

use serde_json::json;

use super::{README_MARKER, marked};
use crate::support::{Repo, component, snapshot};

const SKILL: &str = "source-plugin/skills/a/SKILL.md";

fn change(repo: &Repo, file: &str, message: &str) {
    repo.write(&format!("source-plugin/{file}"), message);
    repo.commit(message);
}

#[test]
fn an_empty_section_is_drafted_from_the_plugins_commits() {
    let repo = marked().released();
    repo.git("switch -q -c side");
    change(&repo, "1.txt", "fix(cart): count once");
    repo.git("switch -q main");
    change(&repo, "2.txt", "feat!: rename the flag");
    change(&repo, "3.txt", "chore: tidy");
    change(&repo, "4.txt", "Note: reword the prompt\n\nWhy.");
    repo.commit("feat: something outside the plugin");
    repo.write(".git/message", "fix(cart): count once, merged");
    repo.git("merge -q --no-ff side -F .git/message");
    repo.run("bump auto").success();
    let draft = "### Added\n\n- **Breaking:** rename the flag\n\n### Changed\n\n- Note: reword the prompt\n\n### Fixed\n\n- cart: count once\n";
    snapbox::assert_data_eq!(
        repo.read("CHANGELOG.md"),
        format!(
            "# Changelog\n\n## [Unreleased]\n\n## [2.0.0] - [..]\n\n{draft}\n## [1.0.0] - 2020-01-01\n\n- First.\n"
        )
    );
}

#[test]
fn auto_says_why() {
    let repo = marked().released();
    let choice = || {
        let release = repo.report("bump auto --dry-run")["release"].take();
        json!([release["to"], release["reasons"]])
    };
    assert!(repo.refusal("bump auto").ends_with("nothing in `demo` has changed since demo--v1.0.0"));
    change(&repo, "1.txt", "fix: a typo");
    assert_eq!(choice(), json!(["1.0.1", ["a commit changes the plugin: a typo"]]));
    repo.write("source-plugin/agents/scout.md.hbs", component("", "{{host.id}}"));
    assert_eq!(choice(), json!(["1.1.0", ["the agent `scout` is new"]]));
    repo.git("mv source-plugin/skills/a source-plugin/skills/b");
    assert_eq!(choice(), json!(["2.0.0", ["the skill `a` was removed or renamed"]]));
    repo.run("bump 0.3.0 --force").success();
    assert_eq!(choice()[0], "0.4.0");
    assert!(marked().refusal("bump auto").contains("needs a git repository"));
}

#[test]
fn commit_and_tag_go_through_git() {
    let repo = marked().config(&format!("{README_MARKER}[release]\ntag = 'v{{version}}'"));
    repo.write("docs/old.md", "Install demo v1.0.0, not demo v1.0.01.");
    let repo = repo.in_git();
    repo.write("notes.txt", "");
    assert_eq!(repo.refusal("bump patch --commit"), "notes.txt: this has changes that are not part of the release");
    repo.remove("notes.txt");
    repo.write("CHANGELOG.md", "## [Unreleased]\n\n- Written just now.\n");

    repo.write(".git/hooks/pre-commit", "#!/bin/sh\necho not today; exit 1");
    repo.chmod(".git/hooks/pre-commit", 0o755);
    let state = || {
        (snapshot(&repo.path("generated")), repo.read("CHANGELOG.md"), repo.git("status --porcelain"), repo.git("log"))
    };
    let before = state();
    repo.run("bump patch --tag -q").code(2).stderr_eq("error: no file was changed: `git commit` failed: not today\n");
    assert!(state() == before);

    repo.write(".git/hooks/pre-commit", format!("#!/bin/sh\nexec '{}' check", crate::support::FND_GEN));
    let report = repo.report("bump patch --tag");
    assert_eq!(
        report["diagnostics"].as_array().unwrap().iter().map(|found| &found["file"]).collect::<Vec<_>>(),
        ["docs/old.md"]
    );
    assert_eq!(repo.git("status --porcelain"), "");
    assert_eq!(repo.git("log -1 --format=%s%d"), "chore(release): demo 1.0.1 (HEAD -> main, tag: v1.0.1)\n");
    repo.run("check --release").success();
    repo.git("tag v1.0.2");
    assert!(repo.refusal("bump patch --tag").ends_with("the tag v1.0.2 exists already"));
}

#[test]
fn a_change_without_a_new_version_fails_the_release_check() {
    for ignored in ["", "/generated"] {
        let repo = marked();
        repo.write(".gitignore", ignored);
        let repo = repo.released();
        repo.write("README.md", "Not the plugin: demo v1.0.0");
        repo.run("check --release").success();
        repo.write(SKILL, component("", "Edited"));
        let repo = repo.built();
        repo.run("check").success();
        assert!(
            repo.refusal("check --release")
                .contains("`claude/demo/skills/a/SKILL.md` differs from the release demo--v1.0.0")
        );
        repo.run("bump patch").success();
        repo.run("check --release").success();
    }
}

#[test]
fn the_release_check_names_what_it_lacks() {
    assert!(marked().refusal("check --release").contains("needs a git repository"));
    let repo = marked().in_git();
    assert!(repo.refusal("check --release").ends_with("`demo` has no release tag to compare with"));
    repo.git("tag demo--v1.0.0");
    change(&repo, "1.txt", "fix: later");
    repo.git("clone -q --no-local --depth 1 . ../shallow");
    repo.run("-C ../shallow build").success();
    for command in ["check --release", "bump auto", "bump patch"] {
        assert!(repo.refusal(&format!("-C ../shallow {command}")).contains("this is a shallow clone"));
    }
}

#[test]
fn a_commit_counts_for_one_release_whether_or_not_that_is_tagged() {
    let repo = marked().in_git();
    change(&repo, "1.txt", "feat: a drawer");
    repo.run("bump auto --commit").success();
    assert!(repo.refusal("bump auto").ends_with("has changed since version 1.1.0"));
    change(&repo, "2.txt", "fix: a typo");
    repo.run("bump auto --commit").success();
    assert_eq!((repo.version().as_str(), repo.read("CHANGELOG.md").matches("a drawer").count()), ("1.1.1", 1));
    repo.git("tag v1.1.1");
    assert!(repo.refusal("bump auto").contains("the tag v1.1.1 is not in the form"));
}

#[test]
fn plugins_that_share_a_folder_are_released_apart() {
    let repo = Repo::empty();
    let entry =
        |name: &str| json!({"name": name, "source": "./", "version": "1.0.0", "skills": [format!("./skills/{name}")]});
    let catalog = json!({"name": "m", "owner": {"name": "A"}, "plugins": [entry("a"), entry("b")]});
    repo.write(".claude-plugin/marketplace.json", catalog.to_string());
    repo.write("CHANGELOG.md", "# Changelog\n\n## [Unreleased]\n");
    ["a", "b"].iter().for_each(|name| repo.write(&format!("skills/{name}/SKILL.md"), component("", "A")));
    let repo = repo.built().in_git();
    repo.run("bump patch --tag --plugin a").success();
    repo.run("bump minor --tag --plugin b").success();
    repo.run("check --release").success();
    repo.write("skills/b/SKILL.md", component("", "Edited"));
    assert!(repo.built().refusal("check --release").contains("b--v1.1.0"));
}
