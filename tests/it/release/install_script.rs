//! `scripts/install.sh`, as `scripts/release-assets` attaches it to a release.

use std::process::{Command, Output};

use crate::support::{Repo, checkout, on_path, snapshot};

#[test]
fn the_installer_checks_what_it_downloads() {
    let repo = release_and_curl(checkout().join("tests/fixtures/curl").to_str().unwrap());
    assert_installs_only_what_matches_its_checksum(&repo);
    assert!(repo.read("home/curl.log").starts_with("SHA256SUMS\n"));
}

#[test]
#[ignore = "needs curl"]
fn the_installer_works_with_the_real_curl() {
    let repo = release_and_curl(&on_path("curl"));
    assert_installs_only_what_matches_its_checksum(&repo);
}

/// Makes a release in `assets/`, at a `file://` address. The program `curl` is put first on the `PATH` of `sh`.
fn release_and_curl(curl: &str) -> Repo {
    let repo = Repo::empty();
    repo.link("bin/curl", curl);
    for name in [for_this_platform("fnd-gen"), for_this_platform("fnd-hook"), "fnd-hook-darwin-x86_64".to_owned()] {
        repo.write(&format!("assets/{name}"), &name);
    }
    let address = format!("file://{}", repo.path("assets").display()).replace(' ', "%20");
    let release_assets = checkout().join("scripts/release-assets");
    assert!(sh(&repo, &[release_assets.to_str().unwrap(), "assets", &address]).status.success());
    std::fs::create_dir(repo.path("home")).unwrap();
    repo
}

/// Runs the installer in both of its modes, and then on a release that has been tampered with.
fn assert_installs_only_what_matches_its_checksum(repo: &Repo) {
    sh(repo, &["assets/install.sh"]);
    assert_eq!(programs_in(repo, "home/.local/bin"), ["fnd-gen", "fnd-hook"]);
    sh(repo, &["assets/install.sh", "--binaries", "all"]);
    assert_eq!(programs_in(repo, "all"), ["fnd-hook-darwin-x86_64".to_owned(), for_this_platform("fnd-hook")]);

    repo.write(&format!("assets/{}", for_this_platform("fnd-hook")), "tampered");
    let refused = sh(repo, &["assets/install.sh", "--dir", "other"]);
    assert!(String::from_utf8(refused.stderr).unwrap().contains("does not match its checksum"));
    assert!(snapshot(&repo.path("other")).is_empty());
}

fn for_this_platform(program: &str) -> String {
    format!("{program}-linux-{}", std::env::consts::ARCH)
}

fn sh(repo: &Repo, arguments: &[&str]) -> Output {
    let path = format!("{}:{}", repo.path("bin").display(), std::env::var("PATH").unwrap());
    let mut sh = Command::new("sh");
    sh.args(arguments).current_dir(&repo.root).env("HOME", repo.path("home")).env("PATH", path);
    sh.output().unwrap()
}

/// Lists the executable files in a folder.
fn programs_in(repo: &Repo, folder: &str) -> Vec<String> {
    let mut files = snapshot(&repo.path(folder));
    files.retain(|_, (_, is_executable)| *is_executable);
    files.into_keys().collect()
}
