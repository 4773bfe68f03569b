//! Follows the programs that run other programs, such as `sudo`, `xargs` and `npm exec`, to the command that they run.
//!
//! A `run_...` method starts nothing. It records commands, and returns what they would print. Each `ValueOptions` lists
//! the options of a program that take a value, so that such a value is not taken for the command.

use super::guessing::{guess_in_container, guess_wrapped_words};
use super::state::{Outcome, Shell};
use crate::analysis::shell::find::found_paths;
use crate::analysis::shell::options::{self, Parsed, ValueOptions, skip_leading, split_assignment};
use crate::analysis::shell::script::{Command, unknown};
use crate::base::paths::normalise;

const ENV_LONG_OPTIONS: &[&str] = &["unset", "chdir", "split-string", "user", "group"];
const ENV_OPTIONS: ValueOptions = ValueOptions::short_and_long("uCS", ENV_LONG_OPTIONS);
const SUDO_OPTIONS: ValueOptions = ValueOptions::short_and_long("ugChpDRTU", ENV_LONG_OPTIONS);
const SSH_OPTIONS: ValueOptions = ValueOptions::short("bcDEeFIiJLlmOopQRSWw");
const XARGS_OPTIONS: ValueOptions =
    ValueOptions::short_and_long("IJLnPsEadji?", &["max-args", "max-procs", "delimiter", "arg-file", "jobs"]);

/// For a script that is given no `$1`, `$2` and so on.
const NO_ARGUMENTS: &[String] = &[];

/// `xargs -I` is followed for this many lines of its input.
const MAX_XARGS_LINES: usize = 32;
/// A placeholder such as `{}` is filled in at most this many times in one word.
const MAX_PLACEHOLDERS: usize = 4;
/// The options with which `find` runs a command.
const FIND_ACTIONS: [&str; 4] = ["-exec", "-execdir", "-ok", "-okdir"];

/// The words that stand between a package or environment manager and the program that it runs.
const RUN_VERBS: [&str; 7] = ["exec", "dlx", "run", "x", "tool", "--", "."];
/// The managers that also run a program without such a word, as in `yarn husky`.
const MANAGERS_WITHOUT_VERB: [&str; 3] = ["pnpm", "yarn", "bun"];
/// These are verbs of those managers, though there are programs of the same names.
const VERBS_NAMED_LIKE_PROGRAMS: [&str; 4] = ["rm", "install", "unlink", "patch"];

impl Shell<'_> {
    /// Follows the commands that `command` runs. If it is not known to run any, its output is unknown.
    pub(super) fn run_wrapper(&mut self, command: &Command) -> Outcome {
        if let Some(words) = wrapped_words(command) {
            return self.invoke(command.child(words.to_vec()));
        }
        if let Some(script) = wrapped_script(command) {
            return self.run_in_child_shell(&script, command, NO_ARGUMENTS);
        }
        match command.program() {
            "command" => self.run_command_builtin(command),
            "env" | "sudo" | "cross-env" => self.run_with_variables(command),
            "eval" => self.run_text(&command.arguments().join(" "), &command.stdin),
            "su" | "script" | "flock" => self.run_option_or_operands(command),
            "source" | "." => self.run_source(command),
            "xargs" => self.run_xargs(command),
            "find" => self.run_find(command),
            "sh" | "bash" | "dash" | "zsh" | "ksh" | "ash" | "fish" => self.run_shell(command),
            "powershell" | "pwsh" => self.run_powershell(command),
            "cmd" => self.run_cmd(command),
            "python" | "python3" | "node" | "perl" | "ruby" => self.run_interpreter(command),
            "npm" | "pnpm" | "yarn" | "bun" | "uv" | "poetry" | "pipx" | "pipenv" | "pdm" | "bundle" | "mise"
            | "direnv" => self.run_if_found(command, words_run_by_manager(command)),
            "docker" | "docker-compose" | "podman" | "podman-compose" | "nerdctl" | "kubectl" | "oc" => {
                self.run_if_found(command, guess_in_container(command, self.surroundings))
            }
            _ => self.run_cmdlet(command).unwrap_or_else(|| self.run_unknown_program(command)),
        }
    }

    /// Runs the `words` that were found among the arguments of `wrapper`, if there are any.
    fn run_if_found(&mut self, wrapper: &Command, words: Option<&[String]>) -> Outcome {
        match words {
            Some(words) => self.invoke(wrapper.child(words.to_vec())),
            None => Ok(unknown()),
        }
    }

    /// A program that is not listed may be a shell in a variable, a script that was just written, or a wrapper.
    fn run_unknown_program(&mut self, command: &Command) -> Outcome {
        let arguments = command.arguments();
        // As in `$SHELL -c script`.
        if command.program() == unknown() && arguments.first().is_some_and(|flag| flag == "-c") {
            return self.run_shell(command);
        }
        if let Some(script) = command.words.first().and_then(|path| self.script_at(command, path)) {
            return self.run_in_child_shell(&script, command, arguments);
        }
        match guess_wrapped_words(command, self.surroundings) {
            Some(words) => self.invoke(Command { is_guess: true, ..command.child(words.to_vec()) }),
            None => Ok(unknown()),
        }
    }

    /// The shell builtin named `command` runs its operands. With `-v` it only prints where they are.
    fn run_command_builtin(&mut self, command: &Command) -> Outcome {
        let (parsed, words) = options::parse_leading(command.arguments(), ValueOptions::NONE);
        if parsed.has(&["v", "V"]) { Ok(words.join("\n")) } else { self.invoke(command.child(words.to_vec())) }
    }

    /// `su`, `script` and `flock` run the script of their `-c`, or else the words after their user or file.
    fn run_option_or_operands(&mut self, command: &Command) -> Outcome {
        let arguments = command.arguments();
        let parsed = options::parse(arguments, ValueOptions::short_and_long("cw", &["command"]));
        match parsed.first_value(&["c", "command"]) {
            Some(script) => self.run_in_child_shell(script, command, NO_ARGUMENTS),
            None => self.invoke(command.child(after_first_operand(arguments, ValueOptions::short("w")).to_vec())),
        }
    }

    /// Runs `env` or its like, which take any number of `NAME=value` before the command.
    fn run_with_variables(&mut self, command: &Command) -> Outcome {
        let is_env = command.program() == "env";
        let value_options = if is_env { ENV_OPTIONS } else { SUDO_OPTIONS };
        let (parsed, mut words) = options::parse_leading(command.arguments(), value_options);
        let mut inner = command.clone();
        if is_env {
            remove_unset_variables(&mut inner, &parsed);
        }
        while let [word, rest @ ..] = words
            && let Some((name, value)) = word.split_once('=')
        {
            inner.env.push((name.to_owned(), value.to_owned()));
            words = rest;
        }
        inner.words = words.to_vec();
        for folder in parsed.values(&["C", "chdir"]) {
            inner.cwd = normalise(&inner.cwd, folder);
        }
        match parsed.first_value(&["S", "split-string"]) {
            Some(line) => self.run_in_child_shell(&format!("{line} \"$@\""), &inner, words),
            None => self.invoke(inner),
        }
    }

    fn run_xargs(&mut self, command: &Command) -> Outcome {
        let mut output = String::new();
        for words in commands_of_xargs(command) {
            output += &self.invoke(Command { stdin: unknown(), ..command.child(words) })?;
        }
        Ok(output)
    }

    /// Runs each `-exec` of `find` for each path that it would find.
    fn run_find(&mut self, command: &Command) -> Outcome {
        let paths = found_paths(command.arguments());
        let after_each_action = command.arguments().split(|word| FIND_ACTIONS.contains(&word.as_str())).skip(1);
        for rest in after_each_action {
            let template = rest.split(|word| word == ";" || word == "+").next().unwrap_or(rest);
            for path in &paths {
                self.invoke(command.child(fill_placeholder(template, "{}", path)))?;
            }
        }
        Ok(paths.join("\n"))
    }
}

/// The command that a plain wrapper runs, such as `make all` in `nice -n 5 make all`. Other programs give `None`.
fn wrapped_words(command: &Command) -> Option<&[String]> {
    let arguments = command.arguments();
    let words = match command.program() {
        "builtin" | "nohup" | "setsid" | "busybox" | "unbuffer" | "chronic" | "coproc" | "noglob" | "pnpx" => {
            skip_leading(arguments, ValueOptions::NONE)
        }
        "exec" => skip_leading(arguments, ValueOptions::short("a")),
        "time" => skip_leading(arguments, ValueOptions::short_and_long("fo", &["format", "output"])),
        "nice" => skip_leading(arguments, ValueOptions::short_and_long("n", &["adjustment"])),
        "ionice" => skip_leading(arguments, ValueOptions::short_and_long("cn", &["class", "classdata"])),
        "stdbuf" => skip_leading(arguments, ValueOptions::short_and_long("ioe", &["input", "output", "error"])),
        "caffeinate" => skip_leading(arguments, ValueOptions::short("tw")),
        "strace" => skip_leading(arguments, ValueOptions::short("oeps")),
        "xcrun" => skip_leading(arguments, ValueOptions::long(&["sdk"])),
        "doas" => skip_leading(arguments, ValueOptions::short("uC")),
        "npx" | "bunx" => skip_leading(arguments, ValueOptions::short_and_long("p", &["package"])),
        "uvx" => skip_leading(arguments, ValueOptions::long(&["from", "with"])),
        // These take a duration, a set of processors or a priority first.
        "timeout" | "gtimeout" => {
            after_first_operand(arguments, ValueOptions::short_and_long("ks", &["kill-after", "signal"]))
        }
        "taskset" | "chrt" => after_first_operand(arguments, ValueOptions::NONE),
        _ => return None,
    };
    Some(words)
}

/// The shell text that a wrapper hands to a new shell, as in `ssh host 'rm x'`. Other programs give `None`.
fn wrapped_script(command: &Command) -> Option<String> {
    let arguments = command.arguments();
    let script = match command.program() {
        "trap" => arguments.first().cloned().unwrap_or_default(),
        "watch" => skip_leading(arguments, ValueOptions::short_and_long("n", &["interval"])).join(" "),
        "parallel" => skip_leading(arguments, ValueOptions::short_and_long("j", &["jobs"])).join(" "),
        "ssh" => after_first_operand(arguments, SSH_OPTIONS).join(" "),
        "nix-shell" | "doppler" | "infisical" | "gcloud" => option_value(arguments, &["--run", "--command"])?,
        "fly" | "flyctl" if command.has_argument(&["ssh"]) => option_value(arguments, &["-C", "--command"])?,
        "vagrant" => option_value(arguments, &["-c", "--command"])?,
        "nodemon" => option_value(arguments, &["-x", "--exec"])?,
        // Each operand is a whole command.
        "concurrently" | "hyperfine" => options::parse(arguments, ValueOptions::short("ncwr")).operands.join("\n"),
        _ => return None,
    };
    Some(script)
}

/// The value of the first option with one of these `spellings`, as in `--run x` or `--run=x`.
fn option_value(arguments: &[String], spellings: &[&str]) -> Option<String> {
    let at = arguments.iter().position(|word| spellings.contains(&split_assignment(word).0))?;
    match split_assignment(&arguments[at]) {
        (_, Some(value)) => Some(value.to_owned()),
        (_, None) => arguments.get(at + 1).cloned(),
    }
}

/// The words that follow the leading options and one operand.
fn after_first_operand(arguments: &[String], value_options: ValueOptions) -> &[String] {
    skip_leading(arguments, value_options).get(1..).unwrap_or(&[])
}

/// The command that a package or environment manager runs, as in `npm exec` or `uv run`.
fn words_run_by_manager(command: &Command) -> Option<&[String]> {
    let operands = skip_leading(command.arguments(), ValueOptions::short_and_long("C", &["dir", "filter", "cwd"]));
    let verb_count = operands.iter().take_while(|word| RUN_VERBS.contains(&word.as_str())).count();
    let is_own_verb = operands.first().is_some_and(|word| VERBS_NAMED_LIKE_PROGRAMS.contains(&word.as_str()));
    if verb_count == 0 && (is_own_verb || !MANAGERS_WITHOUT_VERB.contains(&command.program())) {
        return None;
    }
    Some(skip_leading(&operands[verb_count..], ValueOptions::short_and_long("p", &["package", "with"])))
}

/// Applies `env -i` and `env -u NAME` to the command that `env` runs.
fn remove_unset_variables(inner: &mut Command, env_options: &Parsed<'_>) {
    if env_options.has(&["i", "ignore-environment"]) {
        inner.env.clear();
    }
    for unset in env_options.values(&["u", "unset"]) {
        inner.env.retain(|(name, _)| name != unset);
    }
}

/// The words of each command that `xargs` runs. With a placeholder (`-I {}`), it runs a command for each line of its
/// input. Without, it runs a single command with all of the input as arguments.
fn commands_of_xargs(command: &Command) -> Vec<Vec<String>> {
    let (parsed, template) = options::parse_leading(command.arguments(), XARGS_OPTIONS);
    let Some(placeholder) = parsed.first_value(&["I", "J", "i"]) else {
        let items = command.stdin.split(['\0', ' ', '\t', '\n']).filter(|item| !item.is_empty());
        let mut words = template.to_vec();
        words.extend(items.map(str::to_owned));
        return vec![words];
    };
    let placeholder = if placeholder.is_empty() { "{}" } else { placeholder };
    let lines = command.stdin.lines().take(MAX_XARGS_LINES);
    lines.map(|line| fill_placeholder(template, placeholder, line)).collect()
}

fn fill_placeholder(template: &[String], placeholder: &str, value: &str) -> Vec<String> {
    template.iter().map(|word| word.replacen(placeholder, value, MAX_PLACEHOLDERS)).collect()
}
