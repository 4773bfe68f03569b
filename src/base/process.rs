//! Runs a command under a timeout.

use std::io::{Read, Write};
use std::os::unix::process::CommandExt;
use std::process::{Command, ExitCode, Stdio};
use std::sync::{Arc, Mutex, mpsc};
use std::time::Duration;

use rustix::process::{Pid, Signal, kill_process_group};

const MAX_OUTPUT_BYTES: usize = 16 << 20;
/// How long output is waited for after the exit: something that the hook left running may hold the pipe for ever.
const LINGER: Duration = Duration::from_millis(250);

#[derive(Default)]
pub(crate) struct Finished {
    pub(crate) status: i32,
    pub(crate) stdout: String,
    pub(crate) stderr: String,
}

/// The error says why the hook gave no answer.
pub(crate) fn run(mut command: Command, payload: String, limit: Duration) -> Result<Finished, String> {
    command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).process_group(0);
    let mut child = command.spawn().map_err(|error| format!("it could not be started: {error}"))?;
    let group = Pid::from_child(&child);
    if let Some(mut stdin) = child.stdin.take() {
        std::thread::spawn(move || stdin.write_all(format!("{payload}\n").as_bytes()));
    }
    let (reading, all_read) = mpsc::channel::<()>();
    let (stdout, stderr) = (collect(child.stdout.take(), reading.clone()), collect(child.stderr.take(), reading));
    let (exited, exit) = mpsc::channel();
    std::thread::spawn(move || exited.send(child.wait()));
    let Ok(status) = exit.recv_timeout(limit) else {
        kill_process_group(group, Signal::KILL).ok();
        return Err(format!("it was stopped after {} s", limit.as_secs_f64()));
    };
    all_read.recv_timeout(LINGER).ok();
    let text = |buffer: &Mutex<Vec<u8>>| {
        buffer.lock().map(|bytes| String::from_utf8_lossy(&bytes).trim().to_owned()).unwrap_or_default()
    };
    let status = status.ok().and_then(|status| status.code()).ok_or("it was ended by a signal")?;
    Ok(Finished { status, stdout: text(&stdout), stderr: text(&stderr) })
}

/// Reads a pipe on a thread of its own, which drops `reading` at the pipe's end.
fn collect(pipe: Option<impl Read + Send + 'static>, reading: mpsc::Sender<()>) -> Arc<Mutex<Vec<u8>>> {
    let buffer = Arc::new(Mutex::new(Vec::new()));
    let shared = Arc::clone(&buffer);
    std::thread::spawn(move || {
        let (Some(mut pipe), mut chunk, _reading) = (pipe, [0; 16 << 10], reading) else { return };
        while let Ok(length @ 1..) = pipe.read(&mut chunk) {
            if let Some(mut bytes) = shared.lock().ok().filter(|bytes| bytes.len() < MAX_OUTPUT_BYTES) {
                bytes.extend(&chunk[..length]);
            }
        }
    });
    buffer
}

/// Starts an `async` hook. A second `fnd-hook` outlives this one to keep the timeout.
pub(crate) fn detach(command: Command, payload: &str, limit: Duration) -> Result<Finished, String> {
    let start = || {
        let mut supervisor = Command::new(std::env::current_exe()?);
        supervisor
            .arg("supervise")
            .arg(limit.as_secs_f64().to_string())
            .arg(command.get_program())
            .args(command.get_args());
        for (name, value) in command.get_envs() {
            match value {
                Some(value) => supervisor.env(name, value),
                None => supervisor.env_remove(name),
            };
        }
        supervisor.current_dir(command.get_current_dir().unwrap_or(".".as_ref()));
        let child =
            supervisor.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null()).process_group(0).spawn()?;
        child.stdin.map_or(Ok(()), |mut stdin| stdin.write_all(payload.as_bytes()))
    };
    start().map(|()| Finished::default()).map_err(|error| format!("it could not be started: {error}"))
}

/// `fnd-hook supervise SECONDS PROGRAM ARGUMENT...`
pub(crate) fn supervise(seconds: &str, words: &[&str]) -> ExitCode {
    let limit =
        seconds.parse().ok().and_then(|seconds| Duration::try_from_secs_f64(seconds).ok()).unwrap_or(Duration::MAX);
    let (Some((program, arguments)), Ok(payload)) = (words.split_first(), std::io::read_to_string(std::io::stdin()))
    else {
        return ExitCode::FAILURE;
    };
    let mut command = Command::new(program);
    command.args(arguments);
    if run(command, payload, limit).is_ok() { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}
