//! `fnd-gen` and `fnd-hook` with Quill in their registries.
//!
//! Quill is the made-up host, and no built program knows it. A process registers its hosts only once, so each run needs
//! a new process. Each program is therefore a shell script that starts this test binary again with only the current
//! test selected. That test calls `act_as_program_if_asked`, and so acts as the program.

use std::ffi::OsString;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode};

use super::quill;
use crate::base::text::shell_quote;
use crate::hosts::{GENERATOR, RUNTIME};

/// Holds the program's name and then its arguments, one on each line.
const COMMAND_VARIABLE: &str = "FND_TEST_COMMAND";
/// Sets the program's output apart from what the test harness prints before it.
const OUTPUT_MARK: &str = "<program output>";

/// If one of the scripts started this process, runs that program and exits. Each test calls this first.
pub(super) fn act_as_program_if_asked() {
    let Ok(command) = std::env::var(COMMAND_VARIABLE) else { return };
    let words: Vec<OsString> = command.lines().map(OsString::from).collect();
    print!("{OUTPUT_MARK}");
    let exit_code = if words[0] == "fnd-gen" {
        crate::generator::main(&[GENERATOR, &[quill::SUPPORT]].concat(), words)
    } else {
        crate::runtime::main(&[RUNTIME, &[quill::HOST]].concat(), words)
    };
    // An `ExitCode` does not give its number back, so the number is found by comparison.
    let status = (0..=u8::MAX).find(|status| ExitCode::from(*status) == exit_code).unwrap();
    std::process::exit(status.into());
}

/// Writes the script for `program` into `folder`, and returns its path.
pub(super) fn write_script(folder: &Path, program: &str) -> PathBuf {
    let test_binary = shell_quote(std::env::current_exe().unwrap().to_str().unwrap());
    // The test harness names each thread after its test.
    let test_name = std::thread::current().name().unwrap().to_owned();
    let script = format!(
        r#"#!/bin/sh
output=$({COMMAND_VARIABLE}=$(printf '%s\n' {program} "$@") {test_binary} --exact {test_name} --nocapture)
status=$?
printf '%s\n' "${{output#*"{OUTPUT_MARK}"}}"
exit $status
"#
    );
    // A file cannot be started while any process has it open for writing, and a child that another test forks would
    // inherit our open file. So this process writes only a text file, and `cp` makes the script from it.
    let text_file = folder.join(format!("{program}.txt"));
    let path = folder.join(program);
    std::fs::write(&text_file, script).unwrap();
    assert!(Command::new("cp").arg(text_file).arg(&path).status().unwrap().success());
    std::fs::set_permissions(&path, std::fs::Permissions::from_mode(0o755)).unwrap();
    path
}

/// A program that runs `script` with no way to open an internet socket. That takes seccomp, which only Linux has.
pub(super) fn without_network(script: PathBuf) -> PathBuf {
    if !cfg!(target_os = "linux") {
        return script;
    }
    let wrapper = script.with_extension("offline");
    let mut cc = Command::new("cc");
    cc.arg(format!("-DPROGRAM={script:?}")).arg(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/fixtures/no-network.c"));
    assert!(cc.arg("-o").arg(&wrapper).status().unwrap().success());
    wrapper
}
