//! A user who has the pinned hosts, and the sessions that they run.

use super::is_sealed;
use crate::rig::{Driver, Script, Step, Transcript};
use crate::support::{Repo, on_path};
use crate::user::User;

impl User {
    /// A new user beside the project, who has the pinned hosts and no other client.
    pub(super) fn with_real_hosts(repo: Repo) -> Self {
        assert!(is_sealed(), "hosts run only inside `sealed`");
        let hosts = std::env::var("FND_TEST_HOSTS").expect("FND_TEST_HOSTS is not set; run scripts/real-hosts");
        Self::new(repo, format!("{hosts}:/usr/bin:/bin"))
    }

    /// Such a user, who also has npm.
    pub(super) fn with_npm(repo: Repo) -> Self {
        let mut user = Self::with_real_hosts(repo);
        for program in ["npm", "npx"] {
            user.repo.link(&format!("../npm/{program}"), &on_path(program));
        }
        let old_path = user.machine.variable("PATH").unwrap();
        let new_path = format!("{}:{}", old_path.display(), user.repo.path("../npm").display());
        user.set_variable("PATH", new_path);
        user
    }

    /// Such a user, once they have installed the project into a host.
    #[track_caller]
    pub(super) fn with_install(repo: Repo, host: &str) -> Self {
        let user = Self::with_real_hosts(repo);
        user.install(host);
        user
    }

    /// Installs the project. Of the doctor's rows, only the one about the install must pass.
    #[track_caller]
    pub(super) fn install(&self, host: &str) {
        let output = self.run(&format!("install --target {host}"));
        assert!(output.stdout.contains(&format!("PASS {host:<8} install")), "{}{}", output.stdout, output.stderr);
    }

    /// Runs a session in which the main agent takes these steps.
    #[track_caller]
    pub(super) fn session(&self, driver: &dyn Driver, prompt: &str, steps: Vec<Step>) -> Transcript {
        driver.run_session(&self.machine, &Script::new(prompt, steps)).unwrap()
    }

    /// Whether a file is in the folder that sessions work in.
    pub(super) fn project_has(&self, path: &str) -> bool {
        self.machine.project.join(path).exists()
    }

    /// Has a shell script run whenever `program` is started, before the real program. It is kept in `fakes/`.
    pub(super) fn intercept(&mut self, program: &str, script: &str) {
        let file = format!("fakes/{program}");
        // The script takes its own folder off `PATH`, so that the name then finds the real program.
        self.repo.write(&file, format!("#!/bin/sh\nPATH=${{PATH#*:}}\n{script}\nexec {program} \"$@\"\n"));
        self.repo.chmod(&file, 0o755);
        let old_path = self.machine.variable("PATH").unwrap();
        let new_path = format!("{}:{}", self.repo.path("fakes").display(), old_path.display());
        self.set_variable("PATH", new_path);
    }
}

pub(super) fn shell(command: &str) -> Step {
    Step::Shell(command.into())
}
