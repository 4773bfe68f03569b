//! `fnd-gen` for Windows, on our own plugin.

use std::collections::BTreeMap;
use std::path::Path;

use super::wine::{fnd_gen, home, run, succeeded};
use crate::support::{Repo, checkout, snapshot};

/// A copy of our plugin's source.
fn our_plugin() -> Repo {
    let repo = Repo::empty();
    repo.copy_in(&checkout().join("source-plugin"), "source-plugin");
    repo.copy_in(&checkout().join("templates/partials"), "templates/partials");
    for file in ["fnd-gen.toml", "README.md", "Cargo.toml", "Cargo.lock", "LICENSE"] {
        repo.write(file, std::fs::read(checkout().join(file)).unwrap());
    }
    repo.git("init --quiet");
    repo.git("add --all");
    repo
}

fn contents(folder: &Path) -> BTreeMap<String, Vec<u8>> {
    snapshot(folder).into_iter().map(|(path, (bytes, _is_executable))| (path, bytes)).collect()
}

#[test]
#[ignore = "needs wine; run scripts/other-systems"]
fn builds_the_same_bytes_from_a_checkout_with_crlf() {
    let repo = our_plugin();
    repo.git("config core.autocrlf true");
    repo.remove("source-plugin");
    repo.remove("templates");
    repo.git("checkout-index --all --force");
    assert!(repo.read("source-plugin/fnd/README.md").contains("\r\n"));

    succeeded(&mut fnd_gen(&repo, "build"));
    let built = contents(&repo.path("generated"));
    let on_linux = contents(&checkout().join("generated"));
    let different: Vec<_> =
        built.keys().chain(on_linux.keys()).filter(|path| built.get(*path) != on_linux.get(*path)).collect();
    assert!(different.is_empty(), "{different:?}");

    succeeded(&mut fnd_gen(&repo, "check"));
    repo.write("generated/codex/fnd/libexec/fnd-hook", "changed");
    assert!(!run(&mut fnd_gen(&repo, "check"), "").0);
}

/// Wine has neither PowerShell nor Git Bash, so these are the hosts whose hooks start through cmd.
#[test]
#[ignore = "needs wine; run scripts/other-systems"]
fn passes_the_scenarios() {
    let repo = our_plugin();
    repo.write("fnd-gen.toml", repo.read("fnd-gen.toml").replacen("\"gemini\"]", "\"gemini\", \"kimi\"]", 1));
    println!("{}", succeeded(&mut fnd_gen(&repo, "test --target opencode --target kimi")));
}

#[test]
#[ignore = "needs wine; run scripts/other-systems"]
fn installs_for_cursor_without_a_link_and_uninstalls() {
    let repo = our_plugin();
    let (_, stdout, stderr) = run(&mut fnd_gen(&repo, "install --target cursor"), "");
    let installed = home().join(".cursor/plugins/local/fnd");
    assert!(installed.join("libexec/fnd-hook-windows-x86_64.exe").is_file(), "{stdout}{stderr}");
    assert!(walkdir::WalkDir::new(&installed).into_iter().all(|entry| !entry.unwrap().path_is_symlink()));
    let wiring = std::fs::read_to_string(installed.join("hooks/hooks-cursor.json")).unwrap();
    assert!(wiring.contains("fnd-hook.cmd") && !wiring.contains("/bin/sh"), "{wiring}");

    // The install is current. Its hooks cannot run, since wine's PowerShell does nothing, and the doctor says so.
    let (is_healthy, rows, _) = run(&mut fnd_gen(&repo, "doctor --target cursor"), "");
    println!("{stdout}{stderr}{rows}");
    let failed: Vec<_> = rows.lines().filter(|row| row.to_lowercase().contains("fail")).collect();
    assert!(!is_healthy && failed.iter().any(|row| row.contains("under PowerShell")), "{rows}");

    succeeded(&mut fnd_gen(&repo, "uninstall --target cursor"));
    assert!(!installed.exists());
}
