//! Someone with no Rust types the lines at the top of our plugin's README, against a local release.

use super::git_server::GitServer;
use super::plugins::our_marketplace;
use super::sealed;
use crate::rig::{Claude, Codex, Copilot, Driver, Gemini, OPENCODE, facts_of};
use crate::support::{FND_GEN, FND_HOOK, FND_TOOLS, Repo, checkout};
use crate::user::{User, in_home};

fn readme() -> String {
    std::fs::read_to_string(checkout().join("source-plugin/fnd/README.md")).unwrap()
}

/// The command in the README's row for the host of this title.
fn line_for(title: &str, server: &GitServer) -> String {
    let readme = readme();
    let row = readme.lines().find(|line| line.starts_with(&format!("| {title} |"))).unwrap();
    row.split('`').nth(1).unwrap().replace("https://github.com/OWNER/REPO.git", &server.url())
}

#[test]
#[ignore = "real hosts"]
fn each_hosts_line_installs_it_and_a_newer_release_is_noticed() {
    sealed(|| {
        let server = GitServer::start();
        let repo = our_marketplace().in_git();
        repo.run("dist --branch dist").success();
        repo.git("tag fnd--v99.0.0");
        server.receive(&repo);
        let pushed = repo.program("git").arg("push").arg(server.path()).args(["dist", "refs/heads/dist--*"]).output();
        assert!(pushed.unwrap().status.success());

        let user = User::with_npm(Repo::empty());
        user.output_of("sh", &["-c", &line_for("Cursor", &server)]);
        let drivers: [&dyn Driver; 5] = [&Claude, &Codex, &OPENCODE, &Copilot, &Gemini];
        for driver in drivers {
            let line = line_for(facts_of(driver).unwrap()["title"].as_str().unwrap(), &server);
            // Only Gemini asks questions, and the user says yes.
            let answers = if line.starts_with("gemini") { "yes |" } else { "" };
            user.output_of("sh", &["-c", &format!("{answers} {line}")]);
            let session = user.session(driver, "go", Vec::new());
            assert!(session.main_text().contains("Plugin root of fnd"), "{}: {}", driver.program(), session.output);
        }
        for root in [".claude/plugins/cache/fnd/fnd/*", ".codex/plugins/cache/fnd/fnd/*", ".cursor/plugins/local/fnd"] {
            let notice = user.output_of("sh", &["-c", &format!("sh \"$HOME\"/{root}/libexec/fnd-tools update-check")]);
            assert_eq!(notice, format!("installed={}\nlatest=99.0.0\nstatus=stale\n", env!("CARGO_PKG_VERSION")));
        }
    });
}

#[test]
#[ignore = "real hosts"]
fn one_line_takes_a_clean_home_to_a_passing_doctor() {
    sealed(|| {
        let mut user = User::with_npm(Repo::empty());
        for program in [FND_GEN, FND_HOOK, FND_TOOLS] {
            let name = program.rsplit('/').next().unwrap();
            user.repo.link(&format!("assets/{name}-linux-{}", std::env::consts::ARCH), program);
        }
        let assets = user.repo.path("assets").display().to_string();
        let address = format!("file://{assets}").replace(' ', "%20");
        user.output_of("sh", &[checkout().join("scripts/release-assets").to_str().unwrap(), &assets, &address]);
        // Two hosts show that it finds them, and each more would take some seconds.
        for program in ["claude", "codex", "node"] {
            user.repo.link(&format!("hosts/{program}"), user.machine.find(program).unwrap().to_str().unwrap());
        }
        user.set_variable("PATH", format!("{0}/hosts:{0}/../npm:/usr/bin:/bin", user.repo.root.display()));

        let line = readme().lines().find(|line| line.starts_with("curl ")).unwrap().replace("RELEASE", &address);
        let printed = user.output_of("sh", &["-c", &line]);
        let (_, doctor) = printed.trim().rsplit_once("later: ").unwrap();
        let fnd_gen_folder = user.repo.path(&in_home(".local/bin"));
        let report = user.output_of("sh", &["-c", &format!("'{}'/{doctor}", fnd_gen_folder.display())]);
        for host in ["claude", "codex"] {
            assert!(report.contains(&format!("PASS {host:<8} install")), "{report}");
        }
    });
}
