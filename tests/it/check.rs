//! `check`, and how `build` treats the disk.

use std::os::unix::fs::MetadataExt;
use std::process::Stdio;
use std::time::Duration;

use snapbox::str;

use crate::support::{MANIFEST, Repo, component, snapshot};

#[test]
fn check_shows_all_drift_together_and_writes_nothing() {
    let repo = Repo::plugin(&[("a.txt", "one\ntwo\n"), ("b.txt", ""), ("c.txt", ""), ("d.txt", "")])
        .config("targets = [\"claude\"]")
        .built();
    repo.write("generated/claude/demo/a.txt", "one\n2\n");
    repo.remove("generated/claude/demo/b.txt");
    repo.remove("source-plugin/c.txt");
    repo.chmod("generated/claude/demo/d.txt", 0o755);
    let before = snapshot(&repo.root);
    repo.run("check").code(1).stdout_eq(str![[r#"
changed generated/claude/demo/a.txt
--- a/generated/claude/demo/a.txt
+++ b/generated/claude/demo/a.txt
@@ -1,2 +1,2 @@
 one
-2
+two
missing generated/claude/demo/b.txt
orphan generated/claude/demo/c.txt
mode generated/claude/demo/d.txt (should not be executable)
4 files differ; run `fnd-gen build`

"#]]);
    assert_eq!(repo.report("check")["changes"], repo.report("build --dry-run")["changes"]);
    assert_eq!(snapshot(&repo.root), before);
    repo.built().run("check").success().stdout_eq("generated is up to date\n");
}

#[test]
fn a_second_build_touches_nothing_and_any_checkout_builds_the_same() {
    let repo = Repo::probe().built();
    let stamps = || -> Vec<_> {
        let entries = walkdir::WalkDir::new(repo.path("generated")).sort_by_file_name().into_iter();
        entries
            .map(|entry| entry.unwrap().metadata().unwrap())
            .map(|file| (file.ino(), file.ctime(), file.ctime_nsec()))
            .collect()
    };
    let before = stamps();
    repo.run("build")
        .success()
        .stdout_eq("generated: 1 plugin for claude, cursor, codex, opencode; nothing to change\n");
    assert_eq!(stamps(), before);
    assert_eq!(snapshot(&Repo::probe().built().path("generated")), snapshot(&repo.path("generated")));
}

#[test]
fn one_target_leaves_the_others_and_a_dropped_target_is_pruned() {
    let repo = Repo::probe().built();
    repo.write("source-plugin/new.txt", "");
    repo.run("build --target codex").success();
    assert!(repo.has("generated/codex/probe/new.txt") && !repo.has("generated/claude/probe/new.txt"));
    repo.run("check --target codex").success();
    let repo = repo.config("targets = [\"codex\"]").built();
    assert!(!repo.has("generated/claude") && !repo.has("generated/.claude-plugin") && repo.has("generated/.agents"));
}

#[test]
fn files_that_are_not_ours_are_never_overwritten_unasked() {
    let repo = Repo::probe().config("root-catalogs = true");
    repo.write("generated/PORTABILITY.md", "mine");
    repo.write("elsewhere/kept", "");
    repo.link("generated/codex", "../elsewhere");
    repo.write(".cursor-plugin/marketplace.json", "mine");
    let expected = [".cursor-plugin/marketplace.json", "generated/PORTABILITY.md", "generated/codex"];
    assert_eq!(repo.diagnostics(), expected.map(|path| format!("error not-ours {path}")));
    repo.run("build --force").code(1);
    assert_eq!(repo.read(".cursor-plugin/marketplace.json"), "mine");
    repo.remove(".cursor-plugin");
    repo.run("build --force").success();
    assert_eq!(snapshot(&repo.path("elsewhere")).len(), 1);
    assert!(!repo.config("").built().has(".cursor-plugin"));
}

#[test]
fn the_owned_list_cannot_reach_the_users_files_and_survives_a_merge() {
    let repo = Repo::probe().built();
    repo.write("README.md", "mine");
    let list = repo.read("generated/.fnd-gen-files");
    repo.write(
        "generated/.fnd-gen-files",
        format!("{list}<<<<<<< ours\n../README.md\n/README.md\n=======\n>>>>>>> theirs\n"),
    );
    repo.run("check").code(1);
    let repo = repo.built();
    assert_eq!((repo.read("README.md"), repo.read("generated/.fnd-gen-files")), ("mine".to_owned(), list.clone()));
    repo.write("generated/.fnd-gen-files", list.replace("Format 1", "Format 2"));
    repo.run("build").code(2).stderr_eq("error: [..] has format 2; upgrade fnd-gen\n");
}

#[test]
fn a_file_can_become_a_folder_and_a_link_is_not_written_through() {
    let repo = Repo::plugin(&[("x", "file"), ("y/z", "deep"), ("w", "w")]).built();
    repo.remove("source-plugin/x");
    repo.remove("source-plugin/y");
    repo.write("source-plugin/x/z", "deep");
    repo.write("source-plugin/y", "file");
    repo.write("victim", "mine");
    repo.remove("generated/claude/demo/w");
    repo.link("generated/claude/demo/w", "../../../victim");
    let repo = repo.built();
    assert_eq!(snapshot(&repo.path("generated/claude/demo")), snapshot(&repo.path("source-plugin")));
    assert_eq!(repo.read("victim"), "mine");
}

#[test]
fn killed_and_concurrent_builds_are_repaired_by_the_next() {
    let repo = Repo::plugin(&[]);
    for round in 0..6 {
        drop(std::fs::remove_dir_all(repo.path("source-plugin/files")));
        (0..300).for_each(|file| repo.write(&format!("source-plugin/files/{round}/{file}"), "text"));
        let mut builds: Vec<_> = (0..3).map(|_| repo.command("build").stdout(Stdio::null()).spawn().unwrap()).collect();
        // Killed once the writing has begun; in even rounds the other two go on.
        let has_begun = || repo.has(&format!("generated/claude/demo/files/{round}"));
        while !has_begun() {
            assert!(
                builds.iter_mut().any(|build| build.try_wait().unwrap().is_none()) || has_begun(),
                "no build wrote"
            );
            std::thread::sleep(Duration::from_micros(200));
        }
        builds.iter_mut().take(if round % 2 == 0 { 1 } else { 3 }).for_each(|build| build.kill().unwrap());
        let statuses: Vec<_> = builds.iter_mut().map(|build| build.wait().unwrap()).collect();
        assert!(statuses.iter().all(|status| status.code().is_none_or(|code| code == 0)), "{statuses:?}");
    }
    let repo = repo.built();
    assert_eq!(
        snapshot(&repo.path("generated")),
        snapshot(&Repo::copy_of(&repo.path("source-plugin")).built().path("generated"))
    );
    assert_eq!(std::fs::read_dir(repo.path("generated/codex/demo/files")).unwrap().count(), 1);
}

#[test]
fn markers_are_restamped_in_one_build_and_guarded() {
    let markers = "[[markers]]\nfile = \"README.md\"\npattern = \"demo (v{version})\"\n[[markers]]\nfile = \"source-plugin/v.sh\"\npattern = \"V={version}\"";
    let repo = Repo::plugin(&[("v.sh", "V=0.1.0-rc.1.\n")]).config(markers);
    repo.write("README.md", "\u{feff}demo (v0.9.0), not 0.9.0\r\ndemo (v0.8.0)");
    repo.chmod("source-plugin/v.sh", 0o755);
    let repo = repo.built();
    assert_eq!(repo.read("README.md"), "\u{feff}demo (v1.0.0), not 0.9.0\r\ndemo (v1.0.0)");
    assert_eq!(snapshot(&repo.path("generated"))["codex/demo/v.sh"], (b"V=1.0.0.\n".to_vec(), true));
    repo.run("check").success();
    repo.write("README.md", "demo (v0.9.0)");
    assert_eq!(repo.report("check")["changes"], serde_json::json!([{"kind": "stamp", "file": "README.md"}]));
    repo.write("README.md", "no stamp");
    assert_eq!(repo.diagnostics(), ["error marker README.md"]);
    repo.write(MANIFEST, r#"{"name": "demo"}"#);
    assert_eq!(repo.diagnostics(), ["error config fnd-gen.toml:2", "error config fnd-gen.toml:5"]);
}

#[test]
fn a_marker_changes_nothing_around_the_version() {
    let repo = Repo::plugin(&[]).config("[[markers]]\nfile = \"README.md\"\npattern = \"p v{version}\"");
    repo.write("README.md", "p v0.9.0-blue.svg, p v0.9.0-beta.2, app v2.3.4, p v1.2.3.4");
    assert!(String::from_utf8_lossy(&repo.run("build").get_output().stdout).starts_with("stamped README.md\n"));
    assert_eq!(repo.read("README.md"), "p v1.0.0-blue.svg, p v1.0.0, app v2.3.4, p v1.2.3.4");
}

#[test]
fn root_catalogs_do_not_become_source_when_the_output_is_deleted() {
    for config in ["root-catalogs = true", "release.dist = { url = 'https://example.com/r.git', branch = 'dist' }"] {
        let repo = Repo::empty().config(config);
        repo.write(".claude-plugin/plugin.json", r#"{"name": "demo"}"#);
        repo.write("skills/a/SKILL.md", component("", "A"));
        let repo = repo.built();
        let before = snapshot(&repo.root);
        repo.remove("generated");
        assert!(snapshot(&repo.built().root) == before, "{config}");
    }
}

#[test]
fn a_generated_file_that_git_ignores_is_named_unless_all_are() {
    let repo = Repo::plugin(&[("dist/index.js", "")]).config("targets = ['claude']").in_git();
    repo.write(".gitignore", "dist/\n");
    std::fs::create_dir(repo.path("generated")).unwrap();
    assert_eq!(repo.diagnostics(), ["warning output-folder generated/claude/demo/dist/index.js"]);
    for rules in ["dist/\n!/generated/**\n", "dist/\ngenerated/\n", "generated/*\n"] {
        repo.write(".gitignore", rules);
        assert_eq!(repo.diagnostics(), [""; 0], "{rules}");
    }
}
