//! Where a host runs: a scratch home with an empty environment, or the user's own.

use std::ffi::OsString;
use std::io::{Read, Seek};
use std::os::unix::fs::PermissionsExt;
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail, ensure};
use rustix::process::{Pid, Signal, kill_process_group};
use serde_json::Value;

/// Keeps the programs that hosts start from going online. Each host's own switches are in its `host.toml`.
const OFFLINE: [(&str, &str); 2] = [("npm_config_offline", "true"), ("GIT_TERMINAL_PROMPT", "0")];

#[derive(Clone, Debug)]
pub(crate) struct Machine {
    /// The whole environment of every program that is run.
    pub(crate) env: Vec<(OsString, OsString)>,
    pub(crate) project: PathBuf,
    pub(crate) timeout: Duration,
}

pub(crate) struct Ran {
    /// `None` if a signal ended it.
    pub(crate) status: Option<i32>,
    pub(crate) stdout: String,
    pub(crate) stderr: String,
}

impl Machine {
    /// Makes `home` a new user's, with a git repository to work in. Only `path` comes from outside.
    pub(crate) fn scratch(home: &Path, path: OsString) -> Result<Self> {
        let (project, temporary) = (home.join("project"), home.join("tmp"));
        for folder in [&project, &temporary] {
            std::fs::create_dir_all(folder)?;
        }
        std::fs::write(home.join(".gitconfig"), "[user]\nname = Test\nemail = test@example.com\n")?;
        let mut env = vec![("HOME".into(), home.into()), ("PATH".into(), path), ("PWD".into(), project.clone().into())];
        env.extend(["TMPDIR", "XDG_RUNTIME_DIR"].map(|name| (name.into(), temporary.clone().into())));
        env.extend(
            [("LANG", "C.UTF-8"), ("TERM", "dumb")]
                .iter()
                .chain(&OFFLINE)
                .map(|(name, value)| (name.into(), value.into())),
        );
        let machine = Self { env, project, timeout: Duration::from_secs(180) };
        machine.output(machine.command("git").args(["init", "--quiet"]))?;
        Ok(machine)
    }

    /// The user's own environment.
    pub(crate) fn own(project: &Path) -> Self {
        let env = std::env::vars_os().chain(OFFLINE.iter().map(|(name, value)| (name.into(), value.into()))).collect();
        Self { env, project: project.to_owned(), timeout: Duration::from_secs(60) }
    }

    /// The program that a shell would run for this name.
    pub(crate) fn find(&self, program: &str) -> Option<PathBuf> {
        let is_program =
            |path: &PathBuf| path.metadata().is_ok_and(|file| file.is_file() && file.permissions().mode() & 0o111 != 0);
        std::env::split_paths(self.variable("PATH")?).map(|folder| folder.join(program)).find(is_program)
    }

    pub(crate) fn variable(&self, name: &str) -> Option<&OsString> {
        self.env.iter().rev().find(|(key, value)| key == name && !value.is_empty()).map(|(_, value)| value)
    }

    pub(crate) fn set_variable(&mut self, name: &str, value: impl Into<OsString>) {
        self.env.push((name.into(), value.into()));
    }

    pub(crate) fn command(&self, program: impl AsRef<std::ffi::OsStr>) -> Command {
        let mut command = Command::new(program);
        command
            .env_clear()
            .envs(self.env.iter().cloned())
            .current_dir(&self.project)
            .stdin(Stdio::null())
            .process_group(0);
        command
    }

    /// Output goes to files: some hosts cut what they write to a pipe, and a server that outlives its host would hold one open.
    pub(crate) fn run(&self, command: &mut Command) -> Result<Ran> {
        let (mut stdout, mut stderr) = (tempfile::tempfile()?, tempfile::tempfile()?);
        let name = describe(command);
        let child = command.stdout(stdout.try_clone()?).stderr(stderr.try_clone()?).spawn();
        let mut group = Group(child.with_context(|| format!("cannot run `{name}`"))?);
        let started = Instant::now();
        let status = loop {
            match group.0.try_wait()? {
                Some(status) => break status,
                None if started.elapsed() > self.timeout => {
                    bail!("`{name}` gave no answer in {} s", self.timeout.as_secs())
                }
                None => std::thread::sleep((started.elapsed() / 8).min(Duration::from_millis(20))),
            }
        };
        let text = |file: &mut std::fs::File| -> Result<String> {
            let mut bytes = Vec::new();
            file.rewind().and_then(|()| file.read_to_end(&mut bytes))?;
            Ok(String::from_utf8_lossy(&bytes).into_owned())
        };
        Ok(Ran { status: status.code(), stdout: text(&mut stdout)?, stderr: text(&mut stderr)? })
    }

    /// The output of a program that must succeed.
    pub(crate) fn output(&self, command: &mut Command) -> Result<String> {
        let ran = self.run(command)?;
        let said: String =
            if ran.stderr.trim().is_empty() { &ran.stdout } else { &ran.stderr }.trim().chars().take(600).collect();
        ensure!(ran.status == Some(0), "`{}` failed: {said}", describe(command));
        Ok(ran.stdout)
    }

    pub(crate) fn json(&self, command: &mut Command) -> Result<Value> {
        serde_json::from_str(&self.output(command)?).with_context(|| format!("`{}` printed no JSON", describe(command)))
    }
}

fn describe(command: &Command) -> String {
    let words = [command.get_program()].into_iter().chain(command.get_args().take(3));
    words.map(|word| word.to_string_lossy()).collect::<Vec<_>>().join(" ")
}

/// A child that is ended with everything it started.
pub(crate) struct Group(pub(crate) Child);

impl Drop for Group {
    fn drop(&mut self) {
        kill_process_group(Pid::from_child(&self.0), Signal::KILL).ok();
        self.0.wait().ok();
    }
}
