//! What a command does to the shell's state, and what it prints, where that can be known.

use super::git::Git;
use super::words::unescape;
use super::{Command, FETCHED, Outcome, Shell, UNKNOWN, Write, options, unknown};
use crate::base::paths::normalise;
use crate::base::text::shell_quote;

/// Looking up an alias starts a process.
const ALIAS_COST: usize = 400_000;

impl Shell {
    pub(super) fn invoke(&mut self, mut command: Command) -> Outcome {
        let texts = command.words.iter().chain([&command.stdin]).chain(command.env.iter().map(|(_, value)| value));
        self.spend(texts.map(|text| text.len() + 16).sum())?;
        let index = self.script.commands.len();
        self.script.commands.push(command.clone());
        command.writes.clear();
        if command.program() == "tee" {
            let parsed = options::parse(command.arguments(), "", &[]);
            let files = parsed
                .operands
                .iter()
                .map(|path| Write { path: (*path).to_owned(), append: parsed.has(&["a", "append"]) });
            self.script.commands[index].writes.extend(files);
        }
        let output = self.deeper(|shell| shell.perform(&command))?;
        self.finish(index, output)
    }

    /// Sends a command's output where its redirects say.
    pub(super) fn finish(&mut self, index: usize, output: String) -> Outcome {
        self.spend(output.len() * (1 + self.script.commands[index].writes.len()))?;
        let command = &mut self.script.commands[index];
        for write in &command.writes {
            let content = self.script.files.entry(normalise(&command.cwd, &write.path)).or_insert_with(unknown);
            *content = if write.append { std::mem::take(content) + &output } else { output.clone() };
        }
        command.output = output;
        Ok(if command.writes.is_empty() || command.program() == "tee" { command.output.clone() } else { String::new() })
    }

    fn perform(&mut self, command: &Command) -> Outcome {
        let arguments = command.arguments();
        // Taken out while it runs, so that a function or alias that names itself ends.
        if let Some((name, body)) = command.words.first().and_then(|name| self.scope.functions.remove_entry(name)) {
            let outer = (
                self.scope.positional.replace(arguments.to_vec()),
                std::mem::replace(&mut self.scope.exported, command.env.clone()),
            );
            let output = self.run_text(&body, &command.stdin);
            (self.scope.positional, self.scope.exported) = outer;
            self.scope.functions.insert(name, body);
            return output;
        }
        if let Some(git) = Git::of(command) {
            return self.git(&git, command);
        }
        let file = |path: &&str| {
            if *path == "-" {
                command.stdin.clone()
            } else {
                self.script.written(&command.cwd, path).map_or_else(unknown, str::to_owned)
            }
        };
        Ok(match command.program() {
            "echo" => {
                let flags = arguments.iter().take_while(|word| {
                    word.len() > 1 && word.starts_with('-') && word[1..].chars().all(|c| "neE".contains(c))
                });
                // Whether escapes count depends on the shell, so they do.
                unescape(&arguments[flags.count()..].join(" ")) + "\n"
            }
            "printf" => printf(arguments.strip_prefix(&["--".to_owned()]).unwrap_or(arguments)),
            "cat" => match options::parse(arguments, "", &[]).operands {
                files if files.is_empty() => command.stdin.clone(),
                files => files.iter().map(file).collect(),
            },
            "tee" | "head" | "tail" | "sort" | "uniq" | "fold" | "fmt" | "envsubst" => command.stdin.clone(),
            "pwd" => command.cwd.display().to_string(),
            "which" => arguments.last().cloned().unwrap_or_default(),
            "mktemp" => format!("/tmp/tmp.{}", self.script.commands.len()),
            "ls" => Some(options::parse(arguments, "", &[]).operands.join("\n"))
                .filter(|names| !names.is_empty())
                .unwrap_or("?*".into()),
            "base64" if options::parse(arguments, "", &[]).has(&["d", "D", "decode"]) => format!("{UNKNOWN}{FETCHED}"),
            "curl" | "wget" => {
                let parsed =
                    options::parse(arguments, if command.program() == "curl" { "oHdXuA" } else { "O" }, &["output"]);
                let (text, is_named_by_address) =
                    (format!("{UNKNOWN}{FETCHED}"), parsed.has(&["O"]) == (command.program() == "curl"));
                let named = parsed
                    .operands
                    .iter()
                    .filter(|_| is_named_by_address)
                    .filter_map(|address| address.rsplit('/').next());
                let files = parsed.values(&["o", "O", "output"]).chain(named);
                self.script.files.extend(files.map(|path| (normalise(&command.cwd, path), text.clone())));
                text
            }
            ":" | "true" => String::new(),
            "cd" | "pushd" | "export" | "declare" | "typeset" | "unset" | "alias" | "set" | "read" | "cp" | "mv" => {
                self.change_state(command);
                String::new()
            }
            _ if !edited_in_place(command).is_empty() => {
                self.script
                    .files
                    .extend(edited_in_place(command).iter().map(|path| (normalise(&command.cwd, path), unknown())));
                String::new()
            }
            _ => self.run_wrapped(command)?.unwrap_or_else(unknown),
        })
    }

    fn change_state(&mut self, command: &Command) {
        let parsed = options::parse(command.arguments(), "", &[]);
        let pairs = parsed
            .operands
            .iter()
            .map(|word| word.split_once('=').map_or((*word, None), |(name, value)| (name, Some(value))));
        match (command.program(), &parsed.operands[..]) {
            ("cd" | "pushd", [folder, ..]) => self.scope.cwd = normalise(&command.cwd, folder),
            ("cd", []) => self.scope.cwd = std::env::home_dir().unwrap_or_default(),
            ("cp" | "mv", [from, to]) => {
                let content = self
                    .script
                    .written(&command.cwd, from)
                    .filter(|content| content.len() < 1 << 16)
                    .map(str::to_owned);
                self.script.files.extend([(normalise(&command.cwd, to), content.unwrap_or_else(unknown))]);
            }
            ("set", words) if command.arguments().first().is_some_and(|first| first == "--") => {
                self.scope.positional = Some(words.iter().map(|word| (*word).to_owned()).collect());
            }
            ("read", [.., name]) => self.assign((*name).to_owned(), vec![command.stdin.trim_end().to_owned()]),
            ("alias", _) => self
                .scope
                .functions
                .extend(pairs.filter_map(|(name, text)| Some((name.to_owned(), format!("{} \"$@\"", text?))))),
            ("unset", names) => {
                self.scope.exported.retain(|(name, _)| !names.contains(&name.as_str()));
                self.scope.variables.extend(names.iter().map(|name| ((*name).to_owned(), Vec::new())));
            }
            (program, _) if program == "export" || parsed.has(&["x"]) && program != "set" => {
                for (name, value) in pairs {
                    let value = value
                        .map(str::to_owned)
                        .or_else(|| self.scope.variables.get(name).map(|values| values.join(" ")));
                    self.scope.exported.retain(|(exported, _)| exported != name);
                    self.scope.exported.extend(value.map(|value| (name.to_owned(), value)));
                }
            }
            _ => {}
        }
    }

    fn git(&mut self, git: &Git, command: &Command) -> Outcome {
        // The commands that git starts inherit its settings.
        let settings = git.config.iter().enumerate().flat_map(|(at, (key, value))| {
            [(format!("GIT_CONFIG_KEY_{at}"), key.clone()), (format!("GIT_CONFIG_VALUE_{at}"), value.clone())]
        });
        let inner = || Command {
            env: command.env.iter().cloned().chain(settings.clone()).collect(),
            cwd: git.cwd.clone(),
            ..command.clone()
        };
        let words: Vec<_> = git.arguments.iter().map(String::as_str).collect();
        let scripts = match (git.verb.as_str(), &words[..]) {
            ("rev-parse", [.., "--git-path", path]) => return Ok(format!(".git/{path}")),
            ("rev-parse", [.., "--git-dir" | "--git-common-dir" | "--absolute-git-dir"]) => {
                return Ok(".git".to_owned());
            }
            ("rev-parse", [.., "--show-toplevel"]) => return Ok(git.cwd.display().to_string()),
            ("config", [.., key]) if key.eq_ignore_ascii_case("core.hooksPath") => return Ok(".git/hooks".to_owned()),
            ("interpret-trailers", _) => {
                return Ok([command.stdin.as_str()]
                    .into_iter()
                    .chain(git.options().values(&["trailer"]))
                    .collect::<Vec<_>>()
                    .join("\n"));
            }
            ("submodule", _) if words.contains(&"foreach") => {
                vec![
                    words
                        .iter()
                        .copied()
                        .skip_while(|word| *word == "foreach" || word.starts_with('-'))
                        .collect::<Vec<_>>()
                        .join(" "),
                ]
            }
            ("bisect", ["run", rest @ ..]) => {
                vec![rest.iter().map(|word| shell_quote(word)).collect::<Vec<_>>().join(" ")]
            }
            ("rebase", _) => git.options().values(&["x", "exec"]).map(str::to_owned).collect(),
            _ if git.is_unknown() => {
                self.spend(ALIAS_COST)?;
                let arguments: Vec<_> = words.iter().map(|word| shell_quote(word)).collect();
                let expand = |alias: String| {
                    format!(
                        "{} {}",
                        alias.strip_prefix('!').map_or_else(|| format!("git {alias}"), str::to_owned),
                        arguments.join(" ")
                    )
                };
                git.alias().map(expand).into_iter().collect()
            }
            _ => Vec::new(),
        };
        for script in scripts {
            self.run_child_shell(&script, &inner(), &[])?;
        }
        Ok(unknown())
    }
}

/// The files that `sed -i` and its like rewrite.
pub(crate) fn edited_in_place(command: &Command) -> Vec<&str> {
    let short = match command.program() {
        "sed" | "gsed" => "efi?",
        "perl" | "ruby" => "eEi?I?M?m?r?",
        _ => return Vec::new(),
    };
    let parsed = options::parse(command.arguments(), short, &["expression", "file"]);
    // Without `-e` the first operand is the script. BSD's `-i ''` leaves an empty one.
    let files = parsed.operands.iter().copied().filter(|word| !word.is_empty()).skip(usize::from(!parsed.has(&[
        "e",
        "f",
        "expression",
        "file",
    ])));
    if parsed.has(&["i", "in-place"]) { files.collect() } else { Vec::new() }
}

/// The format is used again until the arguments are spent.
fn printf(arguments: &[String]) -> String {
    let Some((format, values)) = arguments.split_first() else { return String::new() };
    let (format, mut values, mut output) = (unescape(format), values.iter(), String::new());
    loop {
        let (mut rest, before) = (format.as_str(), values.len());
        while let Some((text, after)) = rest.split_once('%') {
            let Some((at, kind)) = after.char_indices().find(|(_, c)| c.is_ascii_alphabetic() || *c == '%') else {
                break;
            };
            let value = if kind == '%' { "%" } else { values.next().map_or("", String::as_str) };
            output.extend([text, &if kind == 'b' { unescape(value) } else { value.to_owned() }]);
            rest = &after[at + 1..];
        }
        output += rest;
        if values.len() == 0 || values.len() == before || output.len() > super::MAX_COMMAND_BYTES {
            return output;
        }
    }
}
