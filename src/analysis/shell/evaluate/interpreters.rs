//! Follows the programs that are handed code: shells, `source`, and the interpreters of other languages.
//!
//! A `run_...` method starts nothing. It records commands, and returns what they would print.

use super::state::{Outcome, Shell};
use crate::analysis::shell::inline;
use crate::analysis::shell::options::{self, ValueOptions};
use crate::analysis::shell::script::{Command, unknown};

const SHELL_OPTIONS: ValueOptions = ValueOptions::short_and_long("oO", &["rcfile", "init-file"]);
const INTERPRETER_OPTIONS: ValueOptions = ValueOptions::short_and_long("cem", &["eval"]);
/// The functions with which Python, Node, Perl and Ruby start a process.
const PROCESS_FUNCTIONS: [&str; 10] =
    ["system", "run", "call", "check_call", "check_output", "Popen", "execSync", "exec", "spawnSync", "execFileSync"];
/// At most this many calls of those functions are followed.
const MAX_PROCESS_CALLS: usize = 64;

impl Shell<'_> {
    /// Runs `script` in a new shell, which has the environment, folder and input of `parent`.
    /// `positional` holds the script's arguments, from `$1` on.
    pub(super) fn run_in_child_shell(&mut self, script: &str, parent: &Command, positional: &[String]) -> Outcome {
        self.in_subshell(|shell| {
            for (name, value) in &parent.env {
                shell.scope.variables.insert(name.clone(), vec![value.clone()]);
            }
            shell.scope.exported.clone_from(&parent.env);
            shell.scope.cwd.clone_from(&parent.cwd);
            shell.scope.positional = Some(positional.to_vec());
            shell.run_text(script, &parent.stdin)
        })
    }

    /// Runs `sh` or its like, whose script is in an argument, in a file or in its input.
    pub(super) fn run_shell(&mut self, command: &Command) -> Outcome {
        let (parsed, operands) = options::parse_leading(command.arguments(), SHELL_OPTIONS);
        let only_checks_syntax = parsed.has(&["n"]);
        if only_checks_syntax {
            return Ok(unknown());
        }
        match operands {
            [script, rest @ ..] if parsed.has(&["c"]) => {
                // The first word after the script is `$0`.
                let positional = rest.get(1..).unwrap_or(&[]);
                self.run_in_child_shell(script, command, positional)
            }
            [path, positional @ ..] if !parsed.has(&["s"]) && path != "-" => match self.script_at(command, path) {
                Some(script) => self.run_in_child_shell(&script, command, positional),
                None => Ok(unknown()),
            },
            // The script comes on standard input, as in `echo ls | sh`. What its commands read is then unknown.
            positional => {
                let parent = Command { stdin: unknown(), ..command.clone() };
                self.run_in_child_shell(&command.stdin, &parent, positional)
            }
        }
    }

    /// Runs `source file`, whose script runs in this same shell.
    pub(super) fn run_source(&mut self, command: &Command) -> Outcome {
        match command.arguments().first().and_then(|path| self.script_at(command, path)) {
            Some(script) => self.run_text(&script, &command.stdin),
            None => Ok(unknown()),
        }
    }

    /// The script that `command` would find at `path`.
    ///
    /// Only a script that the analysed text itself writes or pipes in is followed. A script on disk belongs to the
    /// project, is not read, and gives `None`.
    pub(super) fn script_at(&self, command: &Command, path: &str) -> Option<String> {
        if path == "/dev/stdin" {
            Some(command.stdin.clone())
        } else {
            self.script.written(&command.cwd, path).map(str::to_owned)
        }
    }

    /// Runs Python, Node, Perl or Ruby. Of their code, only the calls that start a process are followed.
    pub(super) fn run_interpreter(&mut self, command: &Command) -> Outcome {
        let (parsed, operands) = options::parse_leading(command.arguments(), INTERPRETER_OPTIONS);
        // `python -m name` is taken to run the program `name`.
        if let Some(module) = parsed.first_value(&["m"]) {
            let mut words = vec![module.to_owned()];
            words.extend_from_slice(operands);
            return self.invoke(command.child(words));
        }
        let code = parsed.first_value(&["c", "e", "eval"]).unwrap_or(&command.stdin);
        let no_arguments = &[];
        for call in inline::calls(command, code, &PROCESS_FUNCTIONS).into_iter().take(MAX_PROCESS_CALLS) {
            let Some(strings) = string_arguments(call) else { continue };
            // The call has a whole command line, as `system("rm x")` does, or single words, as in `run(["rm", "x"])`.
            match strings.first() {
                Some(line) if line.contains(' ') => self.run_in_child_shell(line, command, no_arguments)?,
                _ => self.invoke(command.child(strings))?,
            };
        }
        Ok(unknown())
    }
}

/// The strings among a call's arguments, whatever commas and lists surround them. `call` is the code after its `(`.
/// Returns `None` unless the first argument is a string, or a list that starts with one.
fn string_arguments(call: &str) -> Option<Vec<String>> {
    let arguments = call.split(')').next().unwrap_or("");
    // The `f` is that of Python's `f"..."`.
    let from_quote = arguments.trim_start_matches(['[', ' ', 'f']);
    let quote = from_quote.chars().next().filter(|c| matches!(c, '\'' | '"' | '`'))?;
    // Every second piece lies between a pair of quotes.
    Some(from_quote.split(quote).skip(1).step_by(2).map(str::to_owned).collect())
}
