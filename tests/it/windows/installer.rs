//! The installers of a release, with the programs for Windows.

use super::wine::{powershell, run, succeeded};
use crate::support::{Repo, checkout};

#[test]
#[ignore = "needs PowerShell; run scripts/other-systems"]
fn installs_this_platforms_programs_only_if_their_checksums_hold() {
    let repo = Repo::empty();
    for platform in ["windows-x86_64.exe", "windows-aarch64.exe", "linux-x86_64"] {
        repo.write(&format!("release/fnd-gen-{platform}"), platform);
        repo.write(&format!("release/fnd-hook-{platform}"), platform);
    }
    let address = format!("file://{}", repo.path("release").display()).replace(' ', "%20");
    succeeded(repo.program(checkout().join("scripts/release-assets").to_str().unwrap()).args(["release", &address]));
    assert!(repo.has("release/fnd-gen-aarch64-pc-windows-msvc.tar.gz"));
    let install = |folder: &str| {
        run(powershell().arg("-File").arg(repo.path("release/install.ps1")).arg("-Dir").arg(repo.path(folder)), "")
    };

    let (has_succeeded, stdout, stderr) = install("my bin");
    assert!(has_succeeded, "{stdout}{stderr}");
    assert_eq!(repo.read("my bin/fnd-hook.exe"), "windows-x86_64.exe");
    assert_eq!(repo.path("my bin").read_dir().unwrap().count(), 2);

    repo.write("release/fnd-hook-windows-x86_64.exe", "changed");
    let (has_succeeded, _, stderr) = install("other");
    assert!(!has_succeeded && stderr.contains("checksum"), "{stderr}");
    assert_eq!(repo.path("other").read_dir().unwrap().count(), 0);
}
