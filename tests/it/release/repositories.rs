//! Every kind of repository that git opens gives the same build and the same releases as a plain one.

use std::path::Path;

use serde_json::Value;

use super::marked;
use crate::support::{Repo, component, on_path};

/// Runs `fnd-gen` with the `git` of the person who runs the tests, and returns its report.
fn report(repo: &Repo, folder: &Path, arguments: &str) -> Value {
    let path = format!("{}:/usr/bin:/bin", Path::new(&on_path("git")).parent().unwrap().display());
    let output = repo.command(arguments).arg("--json").current_dir(folder).env("PATH", path).output().unwrap();
    serde_json::from_slice(&output.stdout).unwrap()
}

#[track_caller]
fn succeed(repo: &Repo, folder: &Path, arguments: &str) -> Value {
    let report = report(repo, folder, arguments);
    assert_eq!(report["ok"], true, "{arguments}: {report:#}");
    report
}

/// A released plugin with one later commit, in a repository that `git init` makes with these flags. The output is not
/// committed, so release commands must read the old source. One file is committed in spite of an ignore rule.
fn released(init_flags: &str) -> Repo {
    let repo = marked();
    repo.git(format!("init -q -b main {init_flags}").trim());
    repo.git("config user.name A");
    repo.git("config user.email a@example.com");
    repo.write(".gitignore", ".env\n*.log\ncache/\n/generated\n");
    repo.write("source-plugin/kept.log", "committed");
    repo.write("docs/guide.md", "outside the sparse checkout");
    repo.git("add --force source-plugin/kept.log");
    repo.commit("Start");
    repo.git("tag -a -m Release demo--v1.0.0");
    repo.write("source-plugin/skills/a/SKILL.md", component("", "Changed"));
    repo.commit("feat: change a");
    repo
}

/// Builds and releases in the work tree at `folder`.
#[track_caller]
fn assert_works(repo: &Repo, folder: &Path) {
    let secrets = [".env", "skills/a/.env", "new/deep/.env", "cache/x", "private.txt"];
    for path in secrets {
        repo.write(folder.join("source-plugin").join(path).to_str().unwrap(), "secret");
    }
    repo.write("../home/.config/git/ignore", "private.txt\n");
    repo.write("../home/.gitconfig", "[user]\nname = A\nemail = a@example.com\n");

    assert_eq!(succeed(repo, folder, "build")["diagnostics"], serde_json::json!([]));
    let output = folder.join("generated/claude/demo");
    assert!(secrets.iter().all(|path| !output.join(path).exists()) && output.join("kept.log").exists());

    let stale = report(repo, folder, "check --release");
    assert!(
        stale["diagnostics"][0]["message"].as_str().is_some_and(|text| text.contains("skills/a/SKILL.md` differs")),
        "{stale:#}"
    );
    assert_eq!(succeed(repo, folder, "bump auto --tag")["release"]["to"], "1.1.0");
    assert!(std::fs::read_to_string(folder.join("CHANGELOG.md")).unwrap().contains("- change a"));
    succeed(repo, folder, "check --release");
    let first = succeed(repo, folder, "dist --branch dist")["commit"].take();
    assert_eq!(succeed(repo, folder, "dist --branch dist")["commit"], first);
}

#[test]
fn sha256_objects() {
    let repo = released("--object-format=sha256");
    assert_works(&repo, &repo.root);

    // A committed output is compared by its hashes.
    repo.write(".gitignore", ".env\ncache/\nprivate.txt\n");
    repo.commit("Commit the output");
    succeed(&repo, &repo.root, "bump patch --tag");
    succeed(&repo, &repo.root, "check --release");
}

#[test]
#[ignore = "needs git 2.45 or newer"]
fn reftables() {
    let repo = released("--ref-format=reftable");
    assert_works(&repo, &repo.root);
}

#[test]
fn a_split_or_sparse_index() {
    for command in ["update-index --split-index", "sparse-checkout set --sparse-index source-plugin generated"] {
        let repo = released("");
        repo.git(command);
        assert_works(&repo, &repo.root);
    }
}

#[test]
fn partial_and_shallow_clones_and_worktrees() {
    for command in [
        "clone -q --no-local --filter=blob:none . ../other",
        "clone -q --no-local --filter=tree:0 . ../other",
        "clone -q --no-local --depth=2 . ../other",
        "worktree add -q -b side ../other",
    ] {
        let repo = released("");
        repo.git("config uploadpack.allowFilter true");
        repo.git(command);
        assert_works(&repo, &repo.root.with_file_name("other"));
    }
}

#[test]
fn a_partial_clone_that_cannot_fetch_says_so() {
    let repo = released("");
    repo.git("config uploadpack.allowFilter true");
    repo.git("clone -q --no-local --filter=blob:none . ../other");
    repo.git("-C ../other remote set-url origin ../gone");
    let error = report(&repo, &repo.root.with_file_name("other"), "bump auto")["error"].to_string();
    assert!(error.contains("demo--v1.0.0") && error.contains("fetch"), "{error}");
}

#[test]
fn a_submodule_decides_about_its_own_files() {
    let repo = released("");
    repo.write("source-plugin/lib/.gitignore", "local.txt\n");
    for file in ["built.log", "local.txt", ".env"] {
        repo.write(&format!("source-plugin/lib/{file}"), "x");
    }
    repo.git("-C source-plugin/lib init -q --object-format=sha256");
    repo.git("-C source-plugin/lib add built.log");
    succeed(&repo, &repo.root, "build");
    let is_shipped =
        ["built.log", "local.txt", ".env"].map(|file| repo.has(&format!("generated/claude/demo/lib/{file}")));
    assert_eq!(is_shipped, [true, false, false]);
}

fn report_without_git(repo: &Repo, arguments: &str) -> Value {
    let output = repo.command(arguments).arg("--json").env("PATH", "/nonexistent").output().unwrap();
    serde_json::from_slice(&output.stdout).unwrap()
}

#[test]
fn a_plain_repository_needs_no_git_program() {
    let repo = released("").built();
    for arguments in ["check --release", "bump auto --dry-run", "dist --branch dist"] {
        assert_eq!(report_without_git(&repo, arguments), report(&repo, &repo.root, arguments), "{arguments}");
    }
    // An untagged version is found in the manifest's history.
    repo.run("bump minor --commit").success();
    repo.write("source-plugin/notes.md", "x");
    repo.commit("fix: add notes");
    assert_eq!(report_without_git(&repo, "bump auto")["release"]["to"], "1.1.1");
}

#[test]
fn a_repository_that_nothing_can_read_stops_the_build() {
    let repo = released("--object-format=sha256");
    assert!(report_without_git(&repo, "build")["error"].as_str().unwrap().contains("only git itself can read"));
    repo.write(".git/config", "[core]\nrepositoryformatversion = 1\n[extensions]\nfromTheFuture = true\n");
    assert!(report(&repo, &repo.root, "build")["error"].as_str().unwrap().contains("fromthefuture"));
}
