//! `update-check`, for a plugin that `fnd-gen install` has put in place. `real::our_install` covers the hosts' own.

use super::transcript::{Transcript, run};
use crate::support::{FND_TOOLS, MANIFEST, Repo};

fn update_check(repo: &Repo, arguments: &[&str]) -> Transcript {
    let policy = repo.path("../home/.cursor/plugins/local/demo/libexec/fnd-policy.json");
    run(repo.program(FND_TOOLS).arg("update-check").args(arguments).env("FND_POLICY", policy))
}

#[test]
fn a_stale_install_prints_both_versions() {
    let repo = Repo::plugin(&[]).config("[plugins.demo]\ntools = true").in_git();
    repo.write("../home/.cursor/kept", "");
    repo.command("install --target cursor --copy").output().unwrap();
    assert_eq!(update_check(&repo, &[]).ok().text, "installed=1.0.0\nlatest=1.0.0\nstatus=current\n");
    repo.write(MANIFEST, repo.read(MANIFEST).replace("1.0.0", "1.1.0"));
    assert_eq!(update_check(&repo, &[]).ok().text, "installed=1.0.0\nlatest=1.1.0\nstatus=stale\n");

    let address = format!("file://{}", repo.root.display());
    update_check(&repo, &["--from", &address]).fails(4, "no_release");
    for tag in ["demo--v1.9.0", "demo--v1.10.0", "demo--v2.0.0-rc.1", "other--v3.0.0"] {
        repo.git(&format!("tag {tag}"));
    }
    update_check(&repo, &["--from", &address]).ok().says("latest=1.10.0\n");
    update_check(&repo, &["--from", "file:///nowhere"]).fails(4, "marketplace_unreachable");
}
