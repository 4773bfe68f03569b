//! The `checkpoint` hook and command.

use std::fs::File;

use serde_json::{Value, json};

use super::rails::with;
use crate::support::{Repo, snapshot};

#[test]
fn a_checkpoint_comes_back_and_can_itself_be_undone() {
    let repo = with("checkpoint = {}");
    repo.write(".gitignore", "ignored.txt");
    repo.write("kept.txt", "committed");
    let repo = repo.in_git();
    repo.write("kept.txt", "stashed");
    repo.git("stash -q");
    repo.write("kept.txt", "staged");
    repo.git("add kept.txt");
    ["kept.txt", "new/odd name\n.txt", "ignored.txt"].iter().for_each(|file| repo.write(file, "first"));
    let git =
        || (std::fs::read(repo.path(".git/index")).unwrap(), repo.git("log --format=%H%d"), repo.git("stash list"));
    let files = || snapshot(&repo.root).into_iter().filter(|(path, _)| !path.starts_with(".git/")).collect::<Vec<_>>();
    let (untouched, first) = (git(), files());

    assert_eq!(repo.writing("kept.txt", ""), Value::Null);
    repo.remove("new");
    ["kept.txt", "later.txt"].iter().for_each(|file| repo.write(file, "second"));
    repo.writing("kept.txt", "");
    let second = files();
    repo.hook(&["checkpoint", "list"], "").stdout_eq("1  [..]Z  before an agent's change, on main\n");
    assert!(repo.hook_output(&["checkpoint", "diff", "1"], "").starts_with("M\tkept.txt\nA\tlater.txt\nD\t"));
    repo.hook(&["checkpoint", "restore", "1"], "")
        .success()
        .stdout_eq("restored checkpoint 1; `fnd-hook checkpoint restore 2` undoes that\n");
    assert!(files() == first);
    repo.hook(&["checkpoint", "restore", "2"], "").success();
    assert!(files() == second && git() == untouched);
    repo.hook(&["checkpoint", "restore", "--force"], "").code(2);
}

#[test]
fn a_restore_spares_what_its_checkpoint_ignored() {
    let repo = with("checkpoint = {}").in_git();
    repo.hook(&["checkpoint", "save"], "").success();
    [(".env", "secret"), (".gitignore", ".env")].iter().for_each(|(file, text)| repo.write(file, text));
    ["1", "2"].iter().for_each(|id| drop(repo.hook(&["checkpoint", "restore", id], "").success()));
    assert_eq!([repo.read(".env"), repo.read(".gitignore")], ["secret", ".env"]);
}

/// Makes a file of this size that takes no room on the disk.
fn write_large(repo: &Repo, path: &str, megabytes: u64) {
    File::create(repo.path(path)).unwrap().set_len(megabytes << 20).unwrap();
}

#[test]
fn what_is_too_large_or_cannot_be_added_is_named_and_left_alone() {
    let repo = with("checkpoint = {}");
    repo.write("grows.bin", "small");
    let repo = repo.in_git();
    repo.git("init -q vendor/x");
    repo.write("vendor/x/a.txt", "first");
    repo.write("edited.txt", "first");
    write_large(&repo, "shrinks [1].bin", 600);

    let edit = json!({"tool_input": {"file_path": repo.path("edited.txt"), "content": ""}});
    let note = repo.on_claude("PreToolUse.write", edit, &[])["systemMessage"].take();
    assert!(note.as_str().unwrap().ends_with("will not add: shrinks [1].bin, vendor/x."), "{note}");

    for file in ["vendor/x/a.txt", "edited.txt", "shrinks [1].bin"] {
        repo.write(file, "second");
    }
    write_large(&repo, "grows.bin", 17);
    assert_eq!(repo.hook_output(&["checkpoint", "diff", "1"], ""), "M\tedited.txt\n");
    assert!(repo.hook_output(&["checkpoint", "restore", "1"], "").contains("does not hold it: grows.bin"));
    assert_eq!(
        ["edited.txt", "vendor/x/a.txt", "shrinks [1].bin"].map(|file| repo.read(file)),
        ["first", "second", "second"]
    );
    assert_eq!(repo.path("grows.bin").metadata().unwrap().len(), 17 << 20);
}

#[test]
fn of_many_files_that_are_large_together_the_largest_are_left_out() {
    let repo = with("checkpoint = {}").in_git();
    for (name, megabytes) in [("a", 15), ("b", 16), ("c", 15), ("d", 15), ("e", 15)] {
        write_large(&repo, name, megabytes);
    }
    assert!(repo.hook_output(&["checkpoint", "save"], "").ends_with("will not add: b.\n"));
}

#[test]
fn a_snapshot_that_is_given_up_leaves_nothing_behind() {
    let repo = with("checkpoint = {}").in_git();
    repo.write("../home/.gitconfig", "[filter \"slow\"]\nclean = sleep 60\n");
    repo.write(".gitattributes", "z.txt filter=slow");
    repo.write("a.txt", "stored before git gets to the slow file");
    repo.write("z.txt", "slow");
    let before = snapshot(&repo.path(".git"));
    let edit = json!({"tool_input": {"file_path": repo.path("a.txt"), "content": ""}});
    let reply = repo.on_claude("PreToolUse.write", edit, &[]);
    assert!(reply["systemMessage"].as_str().unwrap().contains("stopped after"), "{reply}");
    assert!(snapshot(&repo.path(".git")) == before);
}
