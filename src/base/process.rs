//! Runs a command under a timeout: [`run`] waits for its output, and [`detach`] leaves it in the background.

use std::error::Error;
use std::fmt::{self, Display, Formatter};
use std::io::{self, Read, Write};
use std::process::{Child, Command, ExitCode, ExitStatus, Stdio};
use std::sync::{Arc, Mutex, mpsc};
use std::thread;
use std::time::Duration;

use super::system;

/// About how much is kept of each of stdout and stderr.
const MAX_OUTPUT_BYTES: usize = 16 << 20;
const CHUNK_BYTES: usize = 16 << 10;
/// A process that the command left running may keep a pipe open for ever. So after the command's exit, the rest of its
/// output is waited for only this long.
const WAIT_FOR_OUTPUT: Duration = Duration::from_millis(250);

/// The exit status of a command, and its output without white space at either end.
#[derive(Default)]
pub(crate) struct Finished {
    pub(crate) status: i32,
    pub(crate) stdout: String,
    pub(crate) stderr: String,
}

/// Why a command gave no exit status.
#[derive(Debug)]
pub(crate) enum ProcessError {
    NotStarted(io::Error),
    /// It ran past this limit, and was killed.
    TimedOut(Duration),
    EndedBySignal,
    /// For a caller that runs commands on threads: the command's thread panicked. Nothing in this file returns it.
    Panicked,
}

/// These texts end up in the notes of failed hooks. `fnd-gen` recognises the first two by their opening words, so those
/// words must stay the same as in `HookFault::mark`.
impl Display for ProcessError {
    fn fmt(&self, formatter: &mut Formatter<'_>) -> fmt::Result {
        match self {
            Self::NotStarted(error) => write!(formatter, "it could not be started: {error}"),
            Self::TimedOut(limit) => write!(formatter, "it was stopped after {} s", limit.as_secs_f64()),
            Self::EndedBySignal => write!(formatter, "it was ended by a signal"),
            Self::Panicked => write!(formatter, "it could not be run"),
        }
    }
}

impl Error for ProcessError {}

/// A command that starts what the user's shell would start for `program`.
pub(crate) fn command(program: &str) -> Command {
    system::command(program.as_ref(), std::env::var_os("PATH").as_deref())
}

/// Runs `command` with `payload` and a newline on its standard input. After `limit`, its process group is killed.
pub(crate) fn run(mut command: Command, payload: String, limit: Duration) -> Result<Finished, ProcessError> {
    system::lead_new_group(&mut command).stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    let mut child = command.spawn().map_err(ProcessError::NotStarted)?;
    if let Some(mut stdin) = child.stdin.take() {
        thread::spawn(move || stdin.write_all(format!("{payload}\n").as_bytes()));
    }

    // Nothing is sent on this channel. It closes when both pipes have been read to their end.
    let (still_reading, all_read) = mpsc::channel();
    let stdout = Capture::start(child.stdout.take(), still_reading.clone());
    let stderr = Capture::start(child.stderr.take(), still_reading);
    let exit = wait_or_kill(child, limit)?;
    all_read.recv_timeout(WAIT_FOR_OUTPUT).ok();

    let status = exit.and_then(|exit| exit.code()).ok_or(ProcessError::EndedBySignal)?;
    Ok(Finished { status, stdout: stdout.text(), stderr: stderr.text() })
}

/// Waits for the child's exit, and kills its process group if that takes longer than `limit`. The result is `None` if
/// the system cannot say how the child ended.
fn wait_or_kill(mut child: Child, limit: Duration) -> Result<Option<ExitStatus>, ProcessError> {
    let leader = child.id();
    let (sender, receiver) = mpsc::channel();
    thread::spawn(move || sender.send(child.wait()));
    let Ok(exit) = receiver.recv_timeout(limit) else {
        system::kill_group(leader);
        return Err(ProcessError::TimedOut(limit));
    };
    Ok(exit.ok())
}

/// What has been read from one of a child's pipes so far.
#[derive(Clone, Default)]
struct Capture {
    bytes: Arc<Mutex<Vec<u8>>>,
}

impl Capture {
    /// Reads `pipe` on a thread of its own, which drops `still_reading` at the pipe's end.
    fn start(pipe: Option<impl Read + Send + 'static>, still_reading: mpsc::Sender<()>) -> Self {
        let capture = Self::default();
        let shared = capture.clone();
        thread::spawn(move || {
            if let Some(pipe) = pipe {
                shared.fill_from(pipe);
            }
            drop(still_reading);
        });
        capture
    }

    /// Reads to the end. A full pipe would block the child, so output past `MAX_OUTPUT_BYTES` is read and dropped.
    fn fill_from(&self, mut pipe: impl Read) {
        let mut chunk = [0; CHUNK_BYTES];
        while let Ok(length @ 1..) = pipe.read(&mut chunk) {
            if let Ok(mut bytes) = self.bytes.lock()
                && bytes.len() < MAX_OUTPUT_BYTES
            {
                bytes.extend(&chunk[..length]);
            }
        }
    }

    fn text(&self) -> String {
        let Ok(bytes) = self.bytes.lock() else { return String::new() };
        String::from_utf8_lossy(&bytes).trim().to_owned()
    }
}

/// Starts `command` in the background, as an `async` hook asks, and at once returns status 0 with no output.
///
/// This process may exit before the command does, so a second `fnd-hook` process runs the command and enforces `limit`.
/// That process runs [`supervise`].
pub(crate) fn detach(command: Command, payload: &str, limit: Duration) -> Result<Finished, ProcessError> {
    let mut supervisor = supervisor_of(&command, limit).map_err(ProcessError::NotStarted)?;
    system::lead_new_group(&mut supervisor).stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null());
    if let Some(mut stdin) = supervisor.spawn().map_err(ProcessError::NotStarted)?.stdin {
        stdin.write_all(payload.as_bytes()).map_err(ProcessError::NotStarted)?;
    }
    Ok(Finished::default())
}

/// The call of `fnd-hook supervise` that runs `command`, with that command's environment and folder.
fn supervisor_of(command: &Command, limit: Duration) -> io::Result<Command> {
    let mut supervisor = Command::new(std::env::current_exe()?);
    supervisor.arg("supervise").arg(limit.as_secs_f64().to_string());
    supervisor.arg(command.get_program()).args(command.get_args());
    for (name, value) in command.get_envs() {
        match value {
            Some(value) => supervisor.env(name, value),
            None => supervisor.env_remove(name),
        };
    }
    supervisor.current_dir(command.get_current_dir().unwrap_or(".".as_ref()));
    Ok(supervisor)
}

/// Carries out `fnd-hook supervise SECONDS PROGRAM ARGUMENT...`: runs the program under a timeout, and passes our
/// standard input on to it. `words` are the program and its arguments.
pub(crate) fn supervise(seconds: &str, words: &[&str]) -> ExitCode {
    let Ok(payload) = io::read_to_string(io::stdin()) else { return ExitCode::FAILURE };
    let Some((program, arguments)) = words.split_first() else { return ExitCode::FAILURE };
    let mut command = Command::new(program);
    command.args(arguments);
    let limit = parse_seconds(seconds).unwrap_or(Duration::MAX);
    match run(command, payload, limit) {
        Ok(_) => ExitCode::SUCCESS,
        Err(_) => ExitCode::FAILURE,
    }
}

fn parse_seconds(text: &str) -> Option<Duration> {
    Duration::try_from_secs_f64(text.parse().ok()?).ok()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::protocol::fault::HookFault;

    #[test]
    fn errors_hold_the_marks_of_their_faults() {
        let not_started = ProcessError::NotStarted(io::ErrorKind::NotFound.into());
        assert!(not_started.to_string().contains(HookFault::NotStarted.mark()));
        let timed_out = ProcessError::TimedOut(Duration::from_secs(3));
        assert!(timed_out.to_string().contains(HookFault::TimedOut.mark()));
    }
}
