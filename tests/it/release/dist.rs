//! `dist`: the folder or branch that holds the plugins with their programs.

use std::process::Command;

use serde_json::json;

use crate::support::{Repo, component, snapshot};

fn guarded() -> Repo {
    let skill = component("", "A");
    let repo = Repo::marketplace(&[
        ("a/skills/s/SKILL.md", &skill),
        ("a/odd\\name\n.txt", ""),
        ("b/skills/s/SKILL.md", &skill),
    ]);
    let elf = |machine: u8| [b"\x7fELF".as_slice(), &[0; 14], &[machine]].concat();
    repo.write("../programs/fnd-hook-linux-x86_64", elf(62));
    repo.write("../programs/fnd-hook-linux-aarch64", elf(183));
    repo.write("../programs/fnd-hook-darwin-aarch64", b"\xcf\xfa\xed\xfe\x0c");
    let windows = |machine: &[u8]| [b"MZ".as_slice(), &[0; 58], &[64, 0, 0, 0], b"PE\0\0", machine].concat();
    repo.write("../programs/fnd-hook-windows-x86_64.exe", windows(b"\x64\x86"));
    repo.write("../programs/fnd-hook-windows-aarch64.exe", windows(b"\x64\xaa"));
    repo.config("[plugins.a.hooks]\ngit-guard = {}").built()
}

#[test]
#[cfg(target_os = "linux")]
fn a_folder_with_programs_and_sums() {
    let repo = guarded();
    let report = repo.report("dist --binaries ../programs");
    assert_eq!((&report["folder"], &report["missing"]), (&json!("dist"), &json!(["darwin-x86_64"])));
    let first = snapshot(&repo.path("dist"));
    assert!(first["codex/a/libexec/fnd-hook-darwin-aarch64"].1 && !repo.has("dist/codex/b/libexec"));
    assert!(repo.has("dist/codex/a/libexec/fnd-hook-windows-aarch64.exe"));
    let checked = Command::new("sha256sum")
        .args(["--strict", "-c", "SHA256SUMS"])
        .current_dir(repo.path("dist"))
        .output()
        .unwrap();
    assert!(checked.status.success());
    assert_eq!(repo.read("dist/SHA256SUMS").lines().count(), first.len() - 2);
    repo.run("dist --binaries ../programs --to ../again").success();
    assert!(snapshot(&repo.path("../again")) == first);

    repo.write("../programs/fnd-hook-darwin-x86_64", repo.read("fnd-gen.toml"));
    repo.run("dist --binaries ../programs").code(2).stderr_eq("...\nerror: [..] is not a program for darwin-x86_64\n");
    repo.write("../mine/notes.md", "");
    assert!(repo.refusal("dist --to ../mine").contains("did not write this file"));
    assert!(repo.refusal("dist --to source-plugin").contains("holds the source"));
    repo.write("source-plugin/b/new.txt", "");
    assert!(repo.refusal("dist").contains("the output is stale"));
}

#[test]
fn a_branch_of_one_commit() {
    let repo = guarded().in_git();
    repo.write("staged.txt", "");
    repo.git("add staged.txt");
    let index = std::fs::read(repo.path(".git/index")).unwrap();
    let publish = || repo.report("dist --binaries ../programs --branch dist")["commit"].take();
    let first = publish();
    repo.git("branch -q -D dist");
    assert_eq!(publish(), first);
    repo.write("source-plugin/b/new.txt", "");
    repo.run("build").success();
    assert_ne!(publish(), first);
    assert_eq!(repo.git("rev-list --count dist"), "1\n");
    assert!(repo.git("ls-tree dist claude/a/libexec/fnd-hook-linux-aarch64").starts_with("100755"));
    assert!(std::fs::read(repo.path(".git/index")).unwrap() == index && !repo.has("dist"));
    repo.git("branch work");
    for taken in ["main", "work"] {
        assert!(repo.refusal(&format!("dist --branch {taken}")).contains("did not make"));
    }
}

#[test]
fn root_catalogs_can_point_at_the_branch() {
    let repo =
        Repo::plugin(&[]).config("release.dist = { url = 'https://example.com/r.git', branch = 'dist' }").built();
    let source = |catalog: &str| repo.json(&format!("{catalog}/marketplace.json"))["plugins"][0]["source"].take();
    let on_branch =
        |path| json!({"source": "git-subdir", "url": "https://example.com/r.git", "path": path, "ref": "dist"});
    assert_eq!(
        [source(".claude-plugin"), source(".agents/plugins")],
        [on_branch("claude/demo"), on_branch("codex/demo")]
    );
    assert_eq!(
        [source(".cursor-plugin"), source("generated/.claude-plugin")],
        ["./generated/cursor/demo", "./claude/demo"]
    );
}

#[test]
fn a_plugin_gets_a_ref_of_its_own_where_the_host_needs_that() {
    let repo =
        Repo::plugin(&[("skills/s/SKILL.md", &component("", "S"))]).config("targets = ['claude', 'opencode', 'qwen']");
    let repo = repo.built().in_git();
    repo.git("branch dist--qwen-demo");
    assert!(repo.refusal("dist --branch dist").contains("`dist--qwen-demo`"));
    assert_eq!(repo.git("for-each-ref --format=%(refname)"), "refs/heads/dist--qwen-demo\nrefs/heads/main\n");

    repo.git("branch -q -D dist--qwen-demo");
    let refs = repo.report("dist --branch dist")["refs"].take();
    assert_eq!(refs, json!(["refs/tags/dist--opencode-demo-v1.0.0", "refs/heads/dist--qwen-demo"]));
    assert_eq!(
        repo.git("ls-tree --name-only dist--qwen-demo"),
        ".gitattributes\nSHA256SUMS\nqwen-extension.json\nskills\n"
    );
    repo.run("dist --branch dist").success();
}

#[test]
fn a_script_brings_codex_the_agents() {
    let agent = component("", "Read ${CLAUDE_PLUGIN_ROOT}/a & ${CLAUDE_PLUGIN_ROOT}/b.\n  Then stop.");
    let repo = Repo::plugin(&[("agents/old.md", &agent), ("a", ""), ("b", "")]).built();
    let folder = "../home/.codex/agents/demo";
    repo.write(&format!("{folder}/mine.toml"), "");
    let copy_agents = || {
        assert!(repo.program("sh").arg("generated/codex/demo/libexec/fnd-agents").output().unwrap().status.success())
    };
    copy_agents();
    repo.remove("source-plugin/agents/old.md");
    repo.write("source-plugin/agents/new.md", &agent);
    repo.run("build").success();
    copy_agents();

    assert_eq!(Vec::from_iter(snapshot(&repo.path(folder)).into_keys()), ["mine.toml", "new.toml"]);
    let root = repo.path("generated/codex/demo");
    let instructions = repo.toml(&format!("{folder}/new.toml"))["developer_instructions"].take();
    assert!(
        instructions.as_str().unwrap().contains(&format!("Read {0}/a & {0}/b.\n  Then stop.", root.display())),
        "{instructions}"
    );
}
