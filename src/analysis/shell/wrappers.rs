//! Programs that run other programs.

use super::{Command, Outcome, Shell, TooComplex, UNKNOWN, inline, options, unknown};
use crate::base::paths::normalise;

const SHELLS: [&str; 7] = ["sh", "bash", "dash", "zsh", "ksh", "ash", "fish"];
/// Each with its short and long options that take a value, and how many operands stand before the command.
#[rustfmt::skip]
const WRAPPERS: [(&str, &str, &[&str], usize); 25] = [
    ("builtin", "", &[], 0), ("exec", "a", &[], 0), ("nohup", "", &[], 0), ("setsid", "", &[], 0), ("busybox", "", &[], 0),
    ("time", "fo", &["format", "output"], 0), ("nice", "n", &["adjustment"], 0), ("ionice", "cn", &["class", "classdata"], 0),
    ("timeout", "ks", &["kill-after", "signal"], 1), ("gtimeout", "ks", &["kill-after", "signal"], 1),
    ("stdbuf", "ioe", &["input", "output", "error"], 0), ("unbuffer", "", &[], 0), ("chronic", "", &[], 0),
    ("caffeinate", "tw", &[], 0), ("taskset", "", &[], 1), ("chrt", "", &[], 1), ("strace", "oeps", &[], 0),
    ("xcrun", "", &["sdk"], 0), ("coproc", "", &[], 0), ("noglob", "", &[], 0), ("doas", "uC", &[], 0),
    ("npx", "p", &["package"], 0), ("pnpx", "", &[], 0), ("bunx", "p", &["package"], 0), ("uvx", "", &["from", "with"], 0),
];
/// Package and environment managers, which run a program after `exec`, `run` or the like.
const MANAGERS: [&str; 12] =
    ["npm", "pnpm", "yarn", "bun", "uv", "poetry", "pipx", "pipenv", "pdm", "bundle", "mise", "direnv"];
const RUN_BY_WRAPPERS: [&str; 7] = ["commit", "push", "merge", "rebase", "pull", "am", "config"];
const TAKE_WORDS_AS_DATA: [&str; 16] = [
    "grep",
    "egrep",
    "rg",
    "ag",
    "man",
    "tldr",
    "help",
    "type",
    "whatis",
    "apropos",
    "logger",
    "say",
    "gh",
    "notify-send",
    "test",
    "print",
];
/// How the tests end by which `find` picks only some files, other than by name.
const NARROWING: [&str; 8] = ["time", "min", "newer", "size", "empty", "regex", "user", "perm"];
/// They run a command somewhere else, after options of their own that are too many to list.
const CONTAINERS: [&str; 7] = ["docker", "docker-compose", "podman", "kubectl", "oc", "heroku", "railway"];
const RUN_IN_CONTAINERS: [&str; 14] = [
    "sh",
    "bash",
    "rm",
    "git",
    "psql",
    "mysql",
    "mariadb",
    "sqlite3",
    "mongosh",
    "redis-cli",
    "dropdb",
    "npx",
    "php",
    "rails",
];
const INTERPRETERS: [&str; 5] = ["python", "python3", "node", "perl", "ruby"];

impl Shell {
    /// `None` if the program is not known to run another.
    pub(super) fn run_wrapped(&mut self, command: &Command) -> Result<Option<String>, TooComplex> {
        let (program, arguments) = (command.program(), command.arguments());
        let with = |words: &[String]| Command { words: words.to_vec(), ..command.clone() };
        if let Some((_, short, long, skipped)) = WRAPPERS.iter().find(|wrapper| wrapper.0 == program) {
            return self
                .invoke(with(options::leading(arguments, short, long).1.get(*skipped..).unwrap_or(&[])))
                .map(Some);
        }
        let output = match program {
            "command" => match options::leading(arguments, "", &[]) {
                (parsed, rest) if parsed.has(&["v", "V"]) => rest.join("\n"),
                (_, rest) => self.invoke(with(rest))?,
            },
            "env" | "sudo" | "cross-env" => self.run_with_variables(command)?,
            "eval" => self.run_text(&arguments.join(" "), &command.stdin)?,
            "trap" => self.run_child_shell(arguments.first().map_or("", String::as_str), command, &[])?,
            "watch" => {
                self.run_child_shell(&options::leading(arguments, "n", &["interval"]).1.join(" "), command, &[])?
            }
            "ssh" => self.run_child_shell(
                &options::leading(arguments, "bcDEeFIiJLlmOopQRSWw", &[]).1.get(1..).unwrap_or(&[]).join(" "),
                command,
                &[],
            )?,
            "su" | "script" | "flock" => {
                match options::parse(arguments, "cw", &["command"]).values(&["c", "command"]).next() {
                    Some(script) => self.run_child_shell(script, command, &[])?,
                    None => self.invoke(with(options::leading(arguments, "w", &[]).1.get(1..).unwrap_or(&[])))?,
                }
            }
            "source" | "." => match arguments.first().and_then(|path| self.script_in(command, path)) {
                Some(script) => self.run_text(&script, &command.stdin)?,
                None => return Ok(None),
            },
            "nix-shell" => self.run_child_shell(
                options::parse(arguments, "", &["run", "command"]).values(&["run", "command"]).next().unwrap_or(""),
                command,
                &[],
            )?,
            "parallel" => {
                self.run_child_shell(&options::leading(arguments, "j", &["jobs"]).1.join(" "), command, &[])?
            }
            "xargs" => self.xargs(command)?,
            "find" => self.find(command)?,
            _ if SHELLS.contains(&program)
                || program == UNKNOWN.to_string() && arguments.first().is_some_and(|flag| flag == "-c") =>
            {
                self.shell(command)?
            }
            _ if MANAGERS.contains(&program) => {
                let rest = options::leading(arguments, "C", &["dir", "filter", "cwd"]).1;
                let verbs = rest
                    .iter()
                    .take_while(|word| ["exec", "dlx", "run", "x", "tool", "--", "."].contains(&word.as_str()))
                    .count();
                if verbs == 0 && !["pnpm", "yarn", "bun"].contains(&program) {
                    return Ok(None);
                }
                self.invoke(with(options::leading(&rest[verbs..], "p", &["package", "with"]).1))?
            }
            _ if CONTAINERS.contains(&program) => {
                let after_verb = arguments
                    .iter()
                    .position(|word| word == "exec" || word == "run")
                    .map_or(&[][..], |at| &arguments[at + 1..]);
                // A service may be named after its client, as in `exec mysql mysql -e`.
                let starts = |at: &usize| {
                    RUN_IN_CONTAINERS.contains(&after_verb[*at].as_str())
                        && after_verb.get(at + 1) != Some(&after_verb[*at])
                };
                match (1..after_verb.len()).find(starts) {
                    Some(start) => self.invoke(with(&after_verb[start..]))?,
                    None => return Ok(None),
                }
            }
            _ if INTERPRETERS.contains(&program) => self.interpreter(command)?,
            _ => match command.words.first().and_then(|path| self.script_in(command, path)) {
                Some(script) => self.run_child_shell(&script, command, arguments)?,
                None => return self.run_by_unknown_wrapper(command),
            },
        };
        Ok(Some(output))
    }

    /// Wrappers are without number. Where the bare words `git commit` or the like stand among a
    /// program's arguments, it is taken to run them, unless it is known to take words as data.
    fn run_by_unknown_wrapper(&mut self, command: &Command) -> Result<Option<String>, TooComplex> {
        let arguments = command.arguments();
        let start = arguments.windows(2).position(|pair| {
            pair[0] == "git" && (pair[1].starts_with('-') || RUN_BY_WRAPPERS.contains(&pair[1].as_str()))
        });
        match start.filter(|_| !TAKE_WORDS_AS_DATA.contains(&command.program())) {
            Some(start) => self.invoke(Command { words: arguments[start..].to_vec(), ..command.clone() }).map(Some),
            None => Ok(None),
        }
    }

    /// Only a script that this same command writes is followed. One on disk is the project's own affair.
    fn script_in(&self, command: &Command, path: &str) -> Option<String> {
        if path == "/dev/stdin" {
            Some(command.stdin.clone())
        } else {
            self.script.written(&command.cwd, path).map(str::to_owned)
        }
    }

    pub(super) fn run_child_shell(&mut self, script: &str, parent: &Command, positional: &[String]) -> Outcome {
        self.in_subshell(|shell| {
            shell.scope.variables.extend(parent.env.iter().map(|(name, value)| (name.clone(), vec![value.clone()])));
            (shell.scope.exported, shell.scope.cwd, shell.scope.positional) =
                (parent.env.clone(), parent.cwd.clone(), Some(positional.to_vec()));
            shell.run_text(script, &parent.stdin)
        })
    }

    fn shell(&mut self, command: &Command) -> Outcome {
        let (parsed, rest) = options::leading(command.arguments(), "oO", &["rcfile", "init-file"]);
        let (script, positional) = match rest {
            _ if parsed.has(&["n"]) => (None, rest),
            [script, rest @ ..] if parsed.has(&["c"]) => (Some(script.clone()), rest.get(1..).unwrap_or(&[])),
            [path, rest @ ..] if !parsed.has(&["s"]) && path != "-" => (self.script_in(command, path), rest),
            _ => return self.run_child_shell(&command.stdin, &Command { stdin: unknown(), ..command.clone() }, rest),
        };
        script.map_or(Ok(unknown()), |script| self.run_child_shell(&script, command, positional))
    }

    fn run_with_variables(&mut self, command: &Command) -> Outcome {
        let is_env = command.program() == "env";
        let short = if is_env { "uCS" } else { "ugChpDRTU" };
        let (parsed, rest) =
            options::leading(command.arguments(), short, &["unset", "chdir", "split-string", "user", "group"]);
        let mut inner = command.clone();
        inner.env.retain(|(name, _)| {
            !is_env
                || !parsed.has(&["i", "ignore-environment"])
                    && parsed.values(&["u", "unset"]).all(|unset| unset != name)
        });
        let before = inner.env.len();
        inner.env.extend(
            rest.iter().map_while(|word| word.split_once('=')).map(|(name, value)| (name.to_owned(), value.to_owned())),
        );
        inner.words = rest[inner.env.len() - before..].to_vec();
        inner.cwd = parsed.values(&["C", "chdir"]).fold(inner.cwd, |cwd, folder| normalise(&cwd, folder));
        match parsed.values(&["S", "split-string"]).next() {
            Some(line) => self.run_child_shell(&format!("{line} \"$@\""), &inner, &inner.words),
            None => self.invoke(inner),
        }
    }

    fn xargs(&mut self, command: &Command) -> Outcome {
        let (parsed, rest) = options::leading(
            command.arguments(),
            "IJLnPsEadji?",
            &["max-args", "max-procs", "delimiter", "arg-file", "jobs"],
        );
        let slot = parsed.values(&["I", "J", "i"]).next().map(|slot| if slot.is_empty() { "{}" } else { slot });
        let items = command.stdin.split(['\0', ' ', '\t', '\n']).filter(|item| !item.is_empty()).map(str::to_owned);
        let runs: Vec<Vec<String>> = match slot {
            Some(slot) => command
                .stdin
                .lines()
                .take(32)
                .map(|line| rest.iter().map(|word| word.replacen(slot, line, 4)).collect())
                .collect(),
            None => vec![rest.iter().cloned().chain(items).collect()],
        };
        runs.into_iter().map(|words| self.invoke(Command { words, stdin: unknown(), ..command.clone() })).collect()
    }

    fn find(&mut self, command: &Command) -> Outcome {
        let paths = found_paths(command.arguments());
        for action in
            command.arguments().split(|word| ["-exec", "-execdir", "-ok", "-okdir"].contains(&word.as_str())).skip(1)
        {
            let action = action.split(|word| word == ";" || word == "+").next().unwrap_or(action);
            for path in &paths {
                self.invoke(Command {
                    words: action.iter().map(|word| word.replacen("{}", path, 4)).collect(),
                    ..command.clone()
                })?;
            }
        }
        Ok(paths.join("\n"))
    }

    /// Inline code that starts processes is searched for git's command line, whatever quotes and commas surround it.
    fn interpreter(&mut self, command: &Command) -> Outcome {
        let (parsed, rest) = options::leading(command.arguments(), "cem", &["eval"]);
        if let Some(module) = parsed.values(&["m"]).next() {
            return self.invoke(Command {
                words: [module.to_owned()].into_iter().chain(rest.iter().cloned()).collect(),
                ..command.clone()
            });
        }
        let code = parsed.values(&["c", "e", "eval"]).next().unwrap_or(&command.stdin);
        let starts = [
            "system",
            "run",
            "call",
            "check_call",
            "check_output",
            "Popen",
            "execSync",
            "exec",
            "spawnSync",
            "execFileSync",
        ];
        for arguments in inline::calls(command, code, &starts).into_iter().take(64) {
            let call = arguments.split(')').next().unwrap_or("").trim_start_matches(['[', ' ', 'f']);
            let Some(quote) = call.chars().next().filter(|quote| "'\"`".contains(*quote)) else { continue };
            match call.split(quote).skip(1).step_by(2).map(str::to_owned).collect::<Vec<_>>() {
                words if words.first().is_some_and(|first| first.contains(' ')) => {
                    self.run_child_shell(&words[0], command, &[])?
                }
                words => self.invoke(Command { words, ..command.clone() })?,
            };
        }
        Ok(unknown())
    }
}

/// Patterns for what `find` would print.
pub(crate) fn found_paths(arguments: &[String]) -> Vec<String> {
    let roots = arguments.iter().take_while(|word| !word.starts_with(['-', '!', '(']));
    let is_filter = |at: &usize| {
        ["-name", "-iname", "-path"].contains(&arguments[*at].as_str())
            && !arguments[*at..].windows(2).any(|pair| pair[0] == "-prune" && ["-o", "-or"].contains(&pair[1].as_str()))
            && !(*at > 0 && ["!", "-not"].contains(&arguments[at - 1].as_str()))
    };
    let mut names: Vec<_> = (0..arguments.len())
        .filter(is_filter)
        .filter_map(|at| arguments.get(at + 1))
        .map(String::as_str)
        .take(8)
        .collect();
    let is_narrowed =
        arguments.iter().any(|word| NARROWING.iter().any(|test| word.ends_with(test)) && word.starts_with('-'));
    names.extend(names.is_empty().then_some(if is_narrowed { "?*" } else { "*" }));
    let below = |root: &String| {
        let root = if root.trim_end_matches('/').ends_with(".git") { format!("{root}/hooks") } else { root.clone() };
        names.iter().map(move |name| format!("{root}/{name}"))
    };
    roots.take(8).flat_map(below).collect()
}
