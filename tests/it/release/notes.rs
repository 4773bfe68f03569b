//! Versions and notes after reverts, squashed commits and release candidates, and the manifests of other tools.

use super::marked;
use crate::support::{Repo, component};

impl Repo {
    /// Commits a change to one file of the plugin.
    fn change(&self, file: &str, message: &str) {
        self.write(&format!("source-plugin/{file}"), component("", message));
        self.commit(message);
    }

    /// Bumps with a tag, and returns the new version with the lines of its notes.
    #[track_caller]
    fn release(&self, request: &str) -> (String, Vec<String>) {
        self.run(&format!("bump {request} --tag")).success();
        let changelog = self.read("CHANGELOG.md");
        let section =
            changelog.split_once(&format!("## [{}]", self.version())).unwrap().1.split("\n## ").next().unwrap();
        (self.version(), section.lines().skip(1).filter(|line| !line.is_empty()).map(str::to_owned).collect())
    }
}

#[track_caller]
fn assert_release(repo: &Repo, request: &str, version: &str, notes: &[&str]) {
    assert_eq!(repo.release(request), (version.to_owned(), notes.iter().map(|line| (*line).to_owned()).collect()));
}

#[test]
fn a_change_that_was_undone_does_not_count() {
    let undo_ways: [fn(&Repo); 4] = [
        |repo| drop(repo.git("revert --no-edit HEAD")),
        |repo| repo.change("skills/a/SKILL.md", "Revert \"feat!: rework a (#7)\" (#9)"),
        |repo| repo.change("skills/a/SKILL.md", "revert: rework a"),
        |repo| {
            repo.git("checkout HEAD~ -- source-plugin");
            repo.commit("Think again");
        },
    ];
    for undo in undo_ways {
        let repo = marked().released();
        repo.change("skills/a/SKILL.md", "feat!: rework a (#7)");
        undo(&repo);
        repo.change("notes.md", "fix: mend the notes");
        assert_release(&repo, "auto", "1.0.1", &["### Fixed", "- mend the notes"]);
    }
}

#[test]
fn with_everything_undone_there_is_nothing_to_release() {
    let repo = marked().released();
    repo.change("skills/b/SKILL.md", "feat: add b");
    repo.git("revert --no-edit HEAD");
    assert!(repo.refusal("bump auto").contains("nothing in `demo` has changed"));
}

#[test]
fn a_change_that_came_back_or_moved_counts_and_so_does_the_revert_of_a_release() {
    let repo = marked().released();
    repo.change("skills/b/SKILL.md", "feat: add b");
    repo.git("revert --no-edit HEAD");
    repo.git("revert --no-edit HEAD");
    repo.change("old.md", "fix: explain b");
    repo.git("mv source-plugin/old.md source-plugin/new.md");
    repo.commit("chore: move the note");
    assert_release(&repo, "auto", "1.1.0", &["### Added", "- add b", "### Fixed", "- explain b"]);

    repo.git("revert --no-edit HEAD~");
    assert_release(&repo, "auto", "1.1.1", &["### Changed", "- Revert \"chore: move the note\""]);
}

#[test]
fn the_entries_of_a_squashed_commit_count_one_by_one() {
    let both: &[&str] = &["### Added", "- add a flag", "### Fixed", "- mend a typo"];
    let by_merge = "Squashed commit of the following:\n\ncommit 1\nAuthor: A\n\n    fix: mend a typo\n\ncommit 2\n\n    feat: add a flag";
    for (message, version, notes) in [
        ("Rework a (#7)\n\n* feat: add a flag\n\n* wip\n\n* fix: mend a typo", "1.1.0", both),
        ("feat: add a flag\n\n- feat: add a flag\n- fix: mend a typo", "1.1.0", both),
        (by_merge, "1.1.0", both),
        ("Rework a\n\n* fix: drop x\n\nBREAKING CHANGE: x is gone", "2.0.0", &["### Fixed", "- **Breaking:** drop x"]),
        ("Rework a\n\n* feat: try x\n* Revert \"feat: try x\"\n* fix: mend y", "1.0.1", &["### Fixed", "- mend y"]),
        ("Rework a\n\n* chore: tidy\n* note: no entry", "1.0.1", &["### Changed", "- Rework a"]),
    ] {
        let repo = marked().released();
        repo.change("skills/a/SKILL.md", message);
        assert_release(&repo, "auto", version, notes);
    }
}

#[test]
fn a_stable_release_lists_everything_since_the_last_stable_one() {
    let repo = marked().released();
    repo.change("skills/b/SKILL.md", "feat: add b");
    assert_release(&repo, "rc", "1.1.0-rc.1", &["### Added", "- add b"]);
    repo.change("skills/b/SKILL.md", "fix: mend b");
    assert_release(&repo, "rc", "1.1.0-rc.2", &["### Fixed", "- mend b"]);
    repo.change("skills/c/SKILL.md", "feat: add c");
    assert_release(&repo, "minor", "1.1.0", &["### Added", "- add b", "- add c", "### Fixed", "- mend b"]);

    // With no commit after the candidate, and with a candidate's change undone.
    repo.change("skills/d/SKILL.md", "feat: add d");
    repo.release("1.2.0-beta");
    assert_eq!(repo.release("rc").0, "1.2.0-beta.1");
    assert_release(&repo, "auto", "1.2.0", &["### Added", "- add d"]);
    repo.change("notes.md", "fix: mend the notes");
    repo.change("skills/e/SKILL.md", "feat: add e");
    repo.release("rc");
    repo.git("revert --no-edit HEAD~");
    assert_release(&repo, "minor", "1.3.0", &["### Fixed", "- mend the notes"]);
}

#[test]
fn notes_that_people_wrote_for_candidates_are_carried_into_the_stable_release() {
    let repo = marked().released();
    let write_notes = |notes: &str| {
        repo.write(
            "CHANGELOG.md",
            repo.read("CHANGELOG.md").replacen("[Unreleased]\n", &format!("[Unreleased]\n\n{notes}\n"), 1),
        )
    };
    write_notes("### Added\n\n- B, at last.");
    repo.release("1.1.0-rc.1");
    write_notes("A fine release.\n\n### Added\n\n- C too.");
    assert_release(&repo, "minor", "1.1.0", &["A fine release.", "### Added", "- B, at last.", "- C too."]);
    assert_eq!(repo.read("CHANGELOG.md").matches("- C too.").count(), 1);
}

#[test]
fn another_manifest_with_the_old_version_is_named_with_its_marker() {
    let repo = Repo::empty();
    for path in
        [".claude-plugin/plugin.json", "package.json", ".codex-plugin/plugin.json", ".cursor-plugin/plugin.json"]
    {
        repo.write(path, r#"{"name": "p", "version": "1.0.0"}"#);
    }
    repo.write("pyproject.toml", "[project]\nversion = \"1.0.0\"");
    repo.write("other.json", r#"{"version": "7.0.0", "needs": {"version": "1.0.0"}}"#);
    let report = repo.report("bump minor --dry-run");
    let mut config = String::new();
    for warning in report["diagnostics"].as_array().unwrap() {
        config += &format!(
            "[[markers]]\n{}\n",
            warning["fix"].as_str().unwrap().split_once(" with ").unwrap().1.replace(", ", "\n")
        );
    }
    let repo = repo.config(&config);
    assert_eq!(repo.report("bump minor")["diagnostics"], serde_json::json!([]));
    for path in ["package.json", ".codex-plugin/plugin.json", ".cursor-plugin/plugin.json", "pyproject.toml"] {
        assert!(repo.read(path).contains("1.1.0"), "{path}");
    }
    assert!(!repo.read("other.json").contains("1.1.0"));
}
