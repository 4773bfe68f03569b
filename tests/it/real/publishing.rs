//! An author moves in and publishes with the release workflow. Users, who have neither Rust nor fnd-gen, type the lines
//! from the README.

use super::git_server::GitServer;
use super::sealed;
use super::user::shell;
use crate::moving_in::established_plugin;
use crate::rig::{ALL_DRIVERS, Claude, Codex, Driver, Script, Step, facts_of};
use crate::support::Repo;
use crate::user::User;
use crate::workflow::run_in_fresh_clone;

/// Kimi takes a command that starts with `/` in its terminal. Its web server does the same with no terminal.
const KIMI_INSTALL: &str = r#"
kimi web --no-open --port "$2" >/dev/null 2>&1 &
until curl --silent --output /dev/null "http://127.0.0.1:$2/"; do sleep 0.2; done
curl --silent --header "Authorization: Bearer $(cat ~/.kimi-code/server.token)" --header 'Content-Type: application/json' \
  --data "{\"source\": \"$1\"}" "http://127.0.0.1:$2/api/v1/plugins" | grep '"code":0'
"#;

struct Author {
    repo: Repo,
    server: GitServer,
}

impl Author {
    /// An author whose hand-made plugin is public at version 1.0.0.
    fn new() -> Self {
        let server = GitServer::start();
        let author = Self { repo: established_plugin(&server.url()), server };
        author.server.receive(&author.repo);
        author
    }

    fn move_in(&self) {
        self.repo.write(".gitignore", "/generated\n");
        self.repo.run("init --release --hook git-guard --target all").success();
        self.repo.run("build").success();
        self.repo.commit("Move to fnd-gen");
    }

    fn release(&self, version: &str) {
        if self.repo.read("VERSION").trim() == version {
            self.repo.git(&format!("tag tidy--v{version}"));
        } else {
            self.repo.run(&format!("bump {version} --tag")).success();
        }
        self.server.receive(&self.repo);
        run_in_fresh_clone(&self.server.path(), "release.yml").unwrap();
    }

    /// The README's lines for a host: those that install, and those that update.
    fn lines_for(&self, driver: &dyn Driver) -> [Vec<String>; 2] {
        let readme = self.repo.read("README.md");
        let heading = format!("<summary>{}</summary>", facts_of(driver).unwrap()["title"].as_str().unwrap());
        let parts: Vec<&str> = readme.split_once(&heading).unwrap().1.split("```").collect();
        [parts[1], parts[3]].map(|block| block.lines().skip(1).map(str::to_owned).collect())
    }
}

fn user_without_fnd_gen() -> User {
    let user = User::with_npm(Repo::empty());
    assert!(["fnd-gen", "fnd-hook", "cargo"].iter().all(|program| user.machine.find(program).is_none()));
    user
}

/// Only Gemini and Qwen ask questions, and the user says yes.
fn type_lines(user: &User, lines: &[String]) {
    for line in lines {
        if let Some(address) = line.strip_prefix("/plugins install ") {
            let port = std::net::TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().port();
            user.output_of("sh", &["-c", KIMI_INSTALL, "sh", address, &port.to_string()]);
        } else {
            let answers = if line.starts_with("gemini") || line.starts_with("qwen") { "yes |" } else { "" };
            // While it is offline, Pi skips an update without a word.
            user.output_of("sh", &["-c", &format!("unset PI_OFFLINE; {answers} {line}")]);
        }
    }
}

/// The author's hook or adapter names the version, the skill is offered, and the built-in guard refuses a bypass.
#[track_caller]
fn assert_works(user: &User, driver: &dyn Driver, version: &str) {
    let session =
        user.session(driver, "go", vec![shell("touch bypassed; git commit --allow-empty -m wip --no-verify")]);
    let text = session.main_text();
    for expected in [&format!("Tidy {version} is loaded"), "sweep", "git hooks with `--no-verify`"] {
        assert!(text.contains(expected), "{} lacks {expected}: {}", driver.program(), session.output);
    }
    assert!(!user.project_has("bypassed"));
}

fn installs_and_updates(drivers: &[&dyn Driver]) {
    let author = Author::new();
    author.move_in();
    author.release("1.0.0");
    let users: Vec<_> = drivers.iter().map(|driver| (user_without_fnd_gen(), *driver)).collect();
    for (user, driver) in &users {
        let [install, _] = author.lines_for(*driver);
        type_lines(user, &install);
        assert_works(user, *driver, "1.0.0");
    }
    author.release("1.1.0");
    for (user, driver) in &users {
        let [_, update] = author.lines_for(*driver);
        type_lines(user, &update);
        assert_works(user, *driver, "1.1.0");
    }
}

// The hosts are shared between two tests, which run side by side.

#[test]
#[ignore = "real hosts"]
fn on_the_first_five_hosts() {
    sealed(|| installs_and_updates(&ALL_DRIVERS[..5]));
}

#[test]
#[ignore = "real hosts"]
fn on_the_other_hosts() {
    sealed(|| installs_and_updates(&ALL_DRIVERS[5..]));
}

#[test]
#[ignore = "real hosts"]
fn those_who_installed_before_the_move_get_the_next_release() {
    sealed(|| {
        let author = Author::new();
        let earlier: [(&dyn Driver, &str); 2] =
            [(&Claude, "install tidy@tidy-market"), (&Codex, "add tidy@tidy-for-codex")];
        let users = earlier.map(|(driver, install)| {
            let user = user_without_fnd_gen();
            let program = driver.program();
            let add_marketplace = format!("{program} plugin marketplace add {}", author.server.url());
            type_lines(&user, &[add_marketplace, format!("{program} plugin {install}")]);
            assert!(user.session(driver, "go", Vec::new()).main_text().contains("Tidy 1.0.0 is loaded"), "{program}");
            (user, driver)
        });

        author.move_in();
        author.release("1.1.0");
        for (user, driver) in &users {
            let [_, update] = author.lines_for(*driver);
            type_lines(user, &update);
            assert_works(user, *driver, "1.1.0");
            let spawn = Script::new("go", vec![Step::Spawn { agent: "tidy:inspector".into() }]);
            let subagent = driver.run_session(&user.machine, &spawn).unwrap().subagent_text();
            assert!(subagent.contains("/1.1.0/references/rules.md`, and list the leftovers"), "{}", driver.program());
        }
    });
}
