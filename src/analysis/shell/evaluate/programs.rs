//! Records a command, and works out what it prints and which files it writes, where that can be known.
//!
//! A `run_...` method starts nothing. It records commands, and returns what they would print.

use std::mem;

use super::state::{Outcome, Shell};
use crate::analysis::shell::file_changes::downloaded_files;
use crate::analysis::shell::find::SOME_FILES;
use crate::analysis::shell::git::GitCommand;
use crate::analysis::shell::in_place::edited_in_place;
use crate::analysis::shell::options::{self, ValueOptions};
use crate::analysis::shell::printing::{echo, printf};
use crate::analysis::shell::script::{Command, FileWrite, fetched, unknown};
use crate::base::paths::normalise;

impl Shell<'_> {
    /// Adds a command to the script, follows what it does, and sends its output where its redirects say.
    pub(super) fn invoke(&mut self, mut command: Command) -> Outcome {
        let env_values = command.env.iter().map(|(_, value)| value);
        self.budget.spend_on_copies(command.words.iter().chain([&command.stdin]).chain(env_values))?;

        command.parent = self.running;
        command.is_guess |= self.running.is_some_and(|parent| self.script.commands[parent].is_guess);
        let mut recorded = command.clone();
        if command.program() == "tee" {
            recorded.writes.extend(files_of_tee(&command));
        }
        let index = self.script.commands.len();
        self.script.commands.push(recorded);

        // In `sudo echo x > f`, the write belongs to `sudo`. The `echo` must not inherit it and write `f` again.
        command.writes.clear();
        command.reads.clear();
        self.running = Some(index);
        let output = self.nested(|shell| shell.run_function_or_program(&command))?;
        self.running = command.parent;
        self.deliver_output(index, output)
    }

    fn run_function_or_program(&mut self, command: &Command) -> Outcome {
        // A function or alias may call itself, as `alias ls='ls -l'` does. So it is undefined while it runs.
        if let Some((name, body)) = command.words.first().and_then(|name| self.scope.functions.remove_entry(name)) {
            let output = self.run_function(&body, command);
            self.scope.functions.insert(name, body);
            return output;
        }
        match GitCommand::of(command) {
            Some(git) => self.run_git(&git, command),
            None => self.run_program(command),
        }
    }

    /// Runs a function's body in this shell, with the arguments and environment of its `call`.
    fn run_function(&mut self, body: &str, call: &Command) -> Outcome {
        let outer_positional = self.scope.positional.replace(call.arguments().to_vec());
        let outer_exported = mem::replace(&mut self.scope.exported, call.env.clone());
        let output = self.run_text(body, &call.stdin);
        self.scope.positional = outer_positional;
        self.scope.exported = outer_exported;
        output
    }

    fn run_program(&mut self, command: &Command) -> Outcome {
        let arguments = command.arguments();
        let output = match command.program() {
            "echo" => echo(arguments),
            "printf" => printf(arguments),
            "cat" => self.cat(command),
            // These filters may print any part of their input, so they are taken to print all of it.
            "tee" | "head" | "tail" | "sort" | "uniq" | "fold" | "fmt" | "envsubst" => command.stdin.clone(),
            "yes" => format!("{}\n", arguments.first().map_or("y", String::as_str)),
            "pwd" => command.cwd.display().to_string(),
            "which" => arguments.last().cloned().unwrap_or_default(),
            // The number only makes each name different.
            "mktemp" => format!("/tmp/tmp.{}", self.script.commands.len()),
            "ls" => ls(arguments),
            "base64" if options::parse(arguments, ValueOptions::NONE).has(&["d", "D", "decode"]) => fetched(),
            "curl" | "wget" => self.download(command),
            ":" | "true" => String::new(),
            "test" => {
                self.note_file_tests(arguments);
                String::new()
            }
            "cd" | "pushd" | "popd" | "export" | "declare" | "typeset" | "unset" | "alias" | "set" | "read" | "cp"
            | "mv" => {
                self.change_state(command);
                String::new()
            }
            _ => self.run_editor_or_wrapper(command)?,
        };
        Ok(output)
    }

    /// Notes each file that follows `-f`, `-e` or `-s` among the `words` of a test.
    pub(super) fn note_file_tests(&mut self, words: &[String]) {
        for pair in words.windows(2) {
            if matches!(pair[0].as_str(), "-f" | "-e" | "-s") {
                self.script.tested_files.insert(normalise(&self.scope.cwd, &pair[1]));
            }
        }
    }

    /// An edit in place leaves its files' content unknown. Any other program may be one that runs commands.
    fn run_editor_or_wrapper(&mut self, command: &Command) -> Outcome {
        let edited_files = edited_in_place(command);
        if edited_files.is_empty() {
            return self.run_wrapper(command);
        }
        for path in edited_files {
            self.script.write_file(&command.cwd, path, unknown());
        }
        Ok(String::new())
    }

    fn cat(&self, command: &Command) -> String {
        let paths = options::parse(command.arguments(), ValueOptions::NONE).operands;
        if paths.is_empty() {
            return command.stdin.clone();
        }
        let mut output = String::new();
        for path in paths {
            if path == "-" {
                output += &command.stdin;
            } else {
                output += &self.script.written_or_unknown(&command.cwd, path);
            }
        }
        output
    }

    /// Marks the files that `curl` or `wget` saves as downloaded text, and returns the same mark as the output.
    fn download(&mut self, command: &Command) -> String {
        for path in downloaded_files(command) {
            self.script.write_file(&command.cwd, path, fetched());
        }
        fetched()
    }
}

fn files_of_tee(command: &Command) -> Vec<FileWrite> {
    let parsed = options::parse(command.arguments(), ValueOptions::NONE);
    let append = parsed.has(&["a", "append"]);
    parsed.operands.into_iter().map(|path| FileWrite { path: path.to_owned(), append }).collect()
}

/// `ls` is taken to print its operands. Without any, it prints a wildcard for some of the current folder's files.
fn ls(arguments: &[String]) -> String {
    let names = options::parse(arguments, ValueOptions::NONE).operands.join("\n");
    if names.is_empty() { SOME_FILES.to_owned() } else { names }
}
