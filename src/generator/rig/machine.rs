//! Where a host runs: a scratch home with an empty environment, or the user's own home and environment.

use std::ffi::{OsStr, OsString};
use std::fs::File;
use std::io::{Read, Seek};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, ExitStatus, Stdio};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail};
use serde_json::Value;

use crate::base::system;

/// Keeps the programs that hosts start from going online. Each host's own switches are in its `host.toml`.
const OFFLINE_VARIABLES: [(&str, &str); 2] = [("npm_config_offline", "true"), ("GIT_TERMINAL_PROMPT", "0")];

/// How long one program may run in a scratch home, and on the user's own machine.
const SCRATCH_TIMEOUT: Duration = Duration::from_secs(180);
const USER_MACHINE_TIMEOUT: Duration = Duration::from_secs(60);
const MAX_POLL_INTERVAL: Duration = Duration::from_millis(20);
/// How much of a failed program's output an error quotes.
const MAX_QUOTED_CHARACTERS: usize = 600;
/// How many of a command's arguments an error quotes.
const MAX_QUOTED_ARGUMENTS: usize = 3;

/// The surroundings in which programs are run.
#[derive(Clone, Debug)]
pub(crate) struct Machine {
    /// The whole environment of every program. Of two entries with one name, the later counts.
    pub(crate) env: Vec<(OsString, OsString)>,
    /// The folder in which programs start.
    pub(crate) project: PathBuf,
    /// How long one program may run.
    pub(crate) timeout: Duration,
}

/// How a program ended, and what it printed.
pub(crate) struct ProgramOutput {
    /// The exit status, or `None` if a signal ended the program.
    pub(crate) status: Option<i32>,
    pub(crate) stdout: String,
    pub(crate) stderr: String,
}

impl Machine {
    /// Sets `home` up as the home of a new user, with a git repository to work in. No variable is inherited.
    pub(crate) fn scratch(home: &Path, search_path: OsString) -> Result<Self> {
        let project = home.join("project");
        let temporary = home.join("tmp");
        std::fs::create_dir_all(&project)?;
        std::fs::create_dir_all(&temporary)?;
        std::fs::write(home.join(".gitconfig"), "[user]\nname = Test\nemail = test@example.com\n")?;

        let mut machine = Self {
            env: system::scratch_variables(home, &temporary),
            project: project.clone(),
            timeout: SCRATCH_TIMEOUT,
        };
        machine.set_variable("PATH", search_path);
        machine.set_variable("PWD", project);
        machine.set_variable("XDG_RUNTIME_DIR", &temporary);
        machine.set_variable("LANG", "C.UTF-8");
        machine.set_variable("TERM", "dumb");
        machine.set_offline_variables();
        machine.output(machine.command("git").args(["init", "--quiet"]))?;
        Ok(machine)
    }

    /// The user's own environment, in which programs start in the folder `project`.
    pub(crate) fn own(project: &Path) -> Self {
        let env = std::env::vars_os().collect();
        let mut machine = Self { env, project: project.to_owned(), timeout: USER_MACHINE_TIMEOUT };
        machine.set_offline_variables();
        machine
    }

    fn set_offline_variables(&mut self) {
        for (name, value) in OFFLINE_VARIABLES {
            self.set_variable(name, value);
        }
    }

    pub(crate) fn set_variable(&mut self, name: &str, value: impl Into<OsString>) {
        self.env.push((name.into(), value.into()));
    }

    /// The last value that the variable was given, apart from empty ones.
    pub(crate) fn variable(&self, name: &str) -> Option<&OsString> {
        let (_, value) =
            self.env.iter().rfind(|(key, value)| system::is_same_variable(key, name) && !value.is_empty())?;
        Some(value)
    }

    /// The user's home folder.
    pub(crate) fn home(&self) -> Result<&Path> {
        let name = system::HOME_VARIABLE;
        Ok(Path::new(self.variable(name).with_context(|| format!("{name} is not set"))?))
    }

    /// Writes a file at `path` in the home folder. Call this only in a scratch home.
    pub(crate) fn write_in_home(&self, path: &str, text: &str) -> Result<()> {
        let file = self.home()?.join(path);
        std::fs::create_dir_all(file.parent().unwrap_or(&file))?;
        Ok(std::fs::write(file, text)?)
    }

    /// The program that a shell would run for this name.
    pub(crate) fn find(&self, program: &str) -> Option<PathBuf> {
        std::env::split_paths(self.variable("PATH")?).find_map(|folder| system::program_in(&folder, program))
    }

    /// A command with this machine's environment and folder, in a process group of its own.
    pub(crate) fn command(&self, program: impl AsRef<OsStr>) -> Command {
        self.prepare(system::command(program.as_ref(), self.variable("PATH").map(OsString::as_os_str)))
    }

    /// Gives a command that was made elsewhere what [`Self::command`] gives its own.
    pub(crate) fn prepare(&self, mut command: Command) -> Command {
        command.env_clear().envs(self.env.iter().cloned());
        system::lead_new_group(&mut command).current_dir(&self.project).stdin(Stdio::null());
        command
    }

    /// Runs a command to its end, whatever its exit status. It is an error if the timeout passes first.
    /// Any process that the command leaves running in its process group is killed.
    pub(crate) fn run(&self, command: &mut Command) -> Result<ProgramOutput> {
        // Some hosts cut off what they write to a pipe, and a server that outlives its host would hold a pipe open.
        // So the output goes to files.
        let stdout = tempfile::tempfile()?;
        let stderr = tempfile::tempfile()?;
        command.stdout(stdout.try_clone()?).stderr(stderr.try_clone()?);

        let name = describe(command);
        let leader = command.spawn().with_context(|| format!("cannot run `{name}`"))?;
        let mut group = ProcessGroup { leader };
        let Some(status) = group.wait_for_leader(self.timeout)? else {
            bail!("`{name}` gave no answer in {} s", self.timeout.as_secs());
        };
        Ok(ProgramOutput { status: status.code(), stdout: read_back(stdout)?, stderr: read_back(stderr)? })
    }

    /// Runs a command that must succeed, and returns its stdout.
    pub(crate) fn output(&self, command: &mut Command) -> Result<String> {
        let output = self.run(command)?;
        if output.status == Some(0) {
            return Ok(output.stdout);
        }
        let complaint = if output.stderr.trim().is_empty() { &output.stdout } else { &output.stderr };
        let quoted: String = complaint.trim().chars().take(MAX_QUOTED_CHARACTERS).collect();
        bail!("`{}` failed: {quoted}", describe(command))
    }

    /// Runs a command that must succeed, and parses its stdout.
    pub(crate) fn json(&self, command: &mut Command) -> Result<Value> {
        let stdout = self.output(command)?;
        serde_json::from_str(&stdout).with_context(|| format!("`{}` printed no JSON", describe(command)))
    }
}

/// The first words of a command, for messages.
fn describe(command: &Command) -> String {
    let mut words = vec![command.get_program().to_string_lossy()];
    words.extend(command.get_args().take(MAX_QUOTED_ARGUMENTS).map(OsStr::to_string_lossy));
    words.join(" ")
}

/// All that a program wrote to `file`.
fn read_back(mut file: File) -> Result<String> {
    let mut bytes = Vec::new();
    file.rewind()?;
    file.read_to_end(&mut bytes)?;
    Ok(String::from_utf8_lossy(&bytes).into_owned())
}

/// A child and everything that it started. All of them are killed when this is dropped.
pub(crate) struct ProcessGroup {
    pub(crate) leader: Child,
}

impl ProcessGroup {
    /// Waits for the child itself to end. Returns `None` if it is still running after `timeout`.
    fn wait_for_leader(&mut self, timeout: Duration) -> Result<Option<ExitStatus>> {
        let started = Instant::now();
        loop {
            if let Some(status) = self.leader.try_wait()? {
                return Ok(Some(status));
            }
            if started.elapsed() > timeout {
                return Ok(None);
            }
            // The pause grows with the wait, so the end of a quick program is seen at once.
            std::thread::sleep((started.elapsed() / 8).min(MAX_POLL_INTERVAL));
        }
    }
}

impl Drop for ProcessGroup {
    fn drop(&mut self) {
        system::kill_group(self.leader.id());
        self.leader.kill().ok();
        self.leader.wait().ok();
    }
}
