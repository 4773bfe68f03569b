//! One source builds the same bytes, however git has put it on the disk.

use crate::support::{Repo, component, snapshot};

const SCRIPT: &str = "source-plugin/skills/a/run.sh";
const SKILL: &str = "source-plugin/skills/a/SKILL.md";

/// A built plugin whose files git tracks.
fn tracked() -> Repo {
    let repo = Repo::plugin(&[("skills/a/SKILL.md", &component("", "One.\nTwo.\n"))]);
    repo.write(SCRIPT, "echo one\necho two\n");
    repo.chmod(SCRIPT, 0o755);
    repo.write("source-plugin/skills/a/run.bat", "echo one\r\necho two\r\n");
    repo.write("source-plugin/skills/a/logo.bin", "\0\r\n");
    let repo = repo.config("[plugins.demo.hooks]\ngit-guard = {}").built();
    repo.git("init --quiet");
    repo.git("add --all");
    repo
}

fn check_out_again(repo: &Repo) {
    repo.remove("source-plugin");
    repo.remove("generated");
    repo.git("checkout-index --all --force");
}

#[test]
fn line_ends_that_git_has_converted_change_nothing() {
    let repo = tracked();
    let expected = snapshot(&repo.path("generated"));
    repo.git("config core.autocrlf true");
    check_out_again(&repo);
    assert!(repo.read(SKILL).contains("\r\n") && repo.read("generated/claude/demo/skills/a/run.sh").contains("\r\n"));
    repo.run("check").success();

    repo.write("generated/claude/demo/skills/a/run.sh", "echo one\r\necho 222\r\n");
    repo.run("check").code(1);
    repo.remove("generated");
    repo.run("build").success();
    assert!(snapshot(&repo.path("generated")) == expected);
}

#[test]
fn line_ends_that_git_keeps_are_kept() {
    let repo = tracked();
    repo.write(SCRIPT, "echo one\r\n");
    repo.run("build").success();
    assert_eq!(repo.read("generated/claude/demo/skills/a/run.sh"), "echo one\r\n");
    repo.git("config core.autocrlf true");
    for (attribute, expected) in [("-text", "echo one\r\n"), ("eol=crlf", "echo one\r\n"), ("text", "echo one\n")] {
        repo.write(".gitattributes", format!("*.sh {attribute}\n"));
        repo.remove("generated");
        repo.run("build").success();
        assert_eq!(repo.read("generated/claude/demo/skills/a/run.sh"), expected, "{attribute}");
    }
}

#[test]
fn the_execute_bit_comes_from_git_where_the_disk_has_none() {
    let repo = tracked();
    let expected = snapshot(&repo.path("generated"));
    repo.git("config core.fileMode false");
    repo.chmod(SCRIPT, 0o644);
    repo.chmod(SKILL, 0o755);
    repo.chmod("generated/claude/demo/libexec/fnd-hook", 0o644);
    repo.run("check").success();
    repo.remove("generated");
    assert!(repo.diagnostic("output-folder")["fix"].as_str().unwrap().contains("git add --chmod=+x generated/"));
    repo.run("build").success();
    assert!(snapshot(&repo.path("generated")) == expected);
}

#[test]
fn a_symlink_that_became_a_text_file_is_an_error() {
    let repo = tracked();
    repo.link("source-plugin/skills/a/again.sh", "run.sh");
    repo.git("add --all");
    repo.git("config core.symlinks false");
    check_out_again(&repo);
    assert_eq!(repo.diagnostics(), ["error symlink skills/a/again.sh"]);
}

#[test]
fn names_that_windows_cannot_hold_get_a_warning_on_every_system() {
    let refused = ["a:b.md", "aux.md", "com1.tar.gz", "end ", "end.", "nul", "what?.md"];
    let repo = Repo::plugin(&[("skills/a/SKILL.md", &component("", "A"))]);
    for name in refused.iter().chain(&["auxiliary.md", "com.md", "com10.md", "my.con"]) {
        repo.write(&format!("source-plugin/skills/a/{name}"), "");
    }
    repo.write("source-plugin/skills/a/CON/one.md", "");
    repo.write("source-plugin/skills/a/CON/two.md", "");
    let expected = ["CON"].iter().chain(&refused).map(|name| format!("warning windows-name skills/a/{name}"));
    assert_eq!(repo.diagnostics(), Vec::from_iter(expected));
}
