//! How people get fnd-gen from a release: by `scripts/install.sh`, `cargo binstall` or the GitHub Action.

use std::process::{Command, Output};

use serde_json::Value;

use crate::support::{FND_GEN, Repo, checkout, component, on_path, snapshot};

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
    publish_assets(&repo);
    std::fs::create_dir(repo.path("home")).unwrap();
    repo
}

/// Completes the programs in `assets/` to a release, and returns its address.
fn publish_assets(repo: &Repo) -> String {
    let address = format!("file://{}", repo.path("assets").display()).replace(' ', "%20");
    let release_assets = checkout().join("scripts/release-assets");
    assert!(sh(repo, &[release_assets.to_str().unwrap(), "assets", &address]).status.success());
    address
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

#[test]
fn an_archive_has_the_programs_where_cargo_binstall_looks() {
    let repo = release_and_curl("unused");
    let cargo: Value =
        toml_edit::de::from_str(&std::fs::read_to_string(checkout().join("Cargo.toml")).unwrap()).unwrap();
    let filled_in = |key: &str| {
        let template = cargo["package"]["metadata"]["binstall"][key].as_str().unwrap();
        let target = format!("{}-unknown-linux-musl", std::env::consts::ARCH);
        template
            .replace("{ name }", "fnd-gen")
            .replace("{ target }", &target)
            .replace("{ binary-ext }", "")
            .replace("{ bin }", "fnd-hook")
    };
    let archive = format!("assets/{}", filled_in("pkg-url").rsplit('/').next().unwrap());
    let unpacked = repo.program("tar").args(["-xzOf", &archive, &filled_in("bin-dir")]).output().unwrap();
    assert_eq!(String::from_utf8(unpacked.stdout).unwrap(), for_this_platform("fnd-hook"));
}

#[test]
fn the_action_installs_and_checks() {
    let release = Repo::empty();
    release.link("bin/curl", checkout().join("tests/fixtures/curl").to_str().unwrap());
    release.write(&format!("assets/{}", for_this_platform("fnd-gen")), format!("#!/bin/sh\nexec '{FND_GEN}' \"$@\"\n"));
    let address = publish_assets(&release);
    let passes = |project: &Repo, check: &str| {
        let mut action = project.program(checkout().join("scripts/action").to_str().unwrap());
        action.env("PATH", format!("{}:/usr/bin:/bin", release.path("bin").display())).env("HOME", &release.root);
        action
            .env("RUNNER_TEMP", &release.root)
            .env("GITHUB_PATH", release.path("path"))
            .env("FND_GEN_RELEASE", &address);
        action.envs([("VERSION", ""), ("OUTPUT", "generated"), ("CHECK", check)]).output().unwrap().status.success()
    };

    let unbuilt = Repo::plugin(&[("skills/s/SKILL.md", &component("", "S"))]).in_git();
    assert!(passes(&unbuilt, "false") && !passes(&unbuilt, "true"));
    assert!(release.has(&format!("{}/fnd-gen", release.read("path").lines().next().unwrap())));
    unbuilt.write(".gitignore", "generated/\n");
    assert!(passes(&unbuilt, "true") && !passes(&unbuilt, "release"));
}
