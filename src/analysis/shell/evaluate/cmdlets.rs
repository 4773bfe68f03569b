//! Follows Windows' shells and PowerShell's cmdlets. A cmdlet is taken to start the POSIX program that does the same, so
//! the guards need to know only that program.

use super::cmdlet_parameters::Parameters;
use super::state::{Outcome, Shell};
use crate::analysis::shell::script::{Command, FETCHED, fetched, unknown};
use crate::analysis::shell::windows::{cmd, powershell};

/// The options of `powershell.exe` and `pwsh` that take a value and do not give the command.
const SHELL_OPTIONS_WITH_VALUE: [&str; 8] =
    ["-executionpolicy", "-ep", "-exec", "-windowstyle", "-w", "-workingdirectory", "-wd", "-outputformat"];

impl Shell<'_> {
    /// Runs PowerShell's `source` in this shell.
    pub(super) fn run_powershell_text(&mut self, source: &str, stdin: &str) -> Outcome {
        let posix = powershell::as_posix(source, &mut self.budget)?;
        self.run_text(&posix, stdin)
    }

    /// Runs `powershell` or `pwsh`, whose command is the rest of its arguments.
    pub(super) fn run_powershell(&mut self, command: &Command) -> Outcome {
        let mut words = command.arguments();
        while let [option, rest @ ..] = words
            && option.starts_with('-')
        {
            let option = option.to_lowercase();
            if SHELL_OPTIONS_WITH_VALUE.contains(&option.as_str()) {
                words = rest.get(1..).unwrap_or(&[]);
            } else if option == "-ec" || (option.len() > 1 && "-encodedcommand".starts_with(&option)) {
                return self.run_unread_script(command);
            } else if option.len() > 1 && "-file".starts_with(&option) {
                return Ok(unknown());
            } else {
                words = rest;
            }
        }
        let source = if words.is_empty() { command.stdin.clone() } else { words.join(" ") };
        if source.contains(FETCHED) {
            return self.run_unread_script(command);
        }
        let posix = powershell::as_posix(&source, &mut self.budget)?;
        self.run_in_child_shell(&posix, command, &[])
    }

    /// Runs `cmd`, whose command line follows `/c`. In Git Bash, each switch is written with two slashes.
    pub(super) fn run_cmd(&mut self, command: &Command) -> Outcome {
        let arguments = command.arguments();
        let mut line = String::new();
        for (at, word) in arguments.iter().enumerate() {
            // The last word may be the whole command line. Any other word with a space has lost its quotes.
            let is_whole_line = at + 1 == arguments.len() && (line.is_empty() || line.to_lowercase().ends_with("/c "));
            line += &if word.contains(' ') && !is_whole_line { format!("\"{word}\" ") } else { format!("{word} ") };
        }
        let line = line.replace(" //", " /");
        let lower_case = line.to_ascii_lowercase();
        let Some(option) = lower_case.find("/c ") else { return Ok(unknown()) };
        self.run_in_child_shell(&cmd::as_posix(&line[option + "/c ".len()..]), command, &[])
    }

    /// A script that is downloaded or encoded is judged as one that is piped into `sh`.
    fn run_unread_script(&mut self, command: &Command) -> Outcome {
        self.invoke(Command { stdin: fetched(), ..command.child(vec!["sh".to_owned()]) })
    }

    /// Returns `None` if the command is no cmdlet that is known here.
    pub(super) fn run_cmdlet(&mut self, command: &Command) -> Option<Outcome> {
        let mut parameters = Parameters::bind(command.arguments());
        let output = match command.program() {
            "Get-ChildItem" => children(&mut parameters).join("\n"),
            "Get-Item" => paths(&mut parameters, command).join("\n"),
            "New-Item" => new_path(&mut parameters),
            "Get-Location" => command.cwd.display().to_string(),
            "Join-Path" => joined_path(&mut parameters),
            "Select-Object" => command.stdin.clone(),
            "Where-Object" => narrowed(&command.stdin, parameters.positional.first().unwrap_or(&"?*")),
            "Invoke-WebRequest" => fetched(),
            "Invoke-Expression" => return Some(self.run_expression(command, parameters.take(&["command"]))),
            "Start-Process" => return Some(self.start_process(command, &mut parameters)),
            _ => {
                let posix = posix_command(command, &mut parameters)?;
                let is_only_shown = parameters.has("whatif") || parameters.has("wi");
                return Some(if is_only_shown { Ok(unknown()) } else { self.invoke(posix) });
            }
        };
        Some(Ok(output))
    }

    fn run_expression(&mut self, command: &Command, argument: Option<&str>) -> Outcome {
        let source = argument.unwrap_or(&command.stdin);
        if source.contains(FETCHED) {
            self.run_unread_script(command)
        } else {
            self.run_powershell_text(source, &unknown())
        }
    }

    fn start_process(&mut self, command: &Command, parameters: &mut Parameters<'_>) -> Outcome {
        let program = parameters.take_path().unwrap_or("");
        let arguments = parameters.take(&["argumentlist", "args"]).unwrap_or("").replace('\n', " ");
        self.run_in_child_shell(&cmd::as_posix(&format!("\"{program}\" {arguments}")), command, &[])
    }
}

/// The POSIX command that does what the cmdlet does.
fn posix_command(cmdlet: &Command, parameters: &mut Parameters<'_>) -> Option<Command> {
    let mut stdin = cmdlet.stdin.clone();
    let (program, operands) = match cmdlet.program() {
        "Remove-Item" => {
            let removed = filtered(paths(parameters, cmdlet), parameters);
            // What comes through a pipe may be all the files below a folder.
            let is_piped = cmdlet.stdin.ends_with("/*");
            (if parameters.has("recurse") || is_piped { "rm -r" } else { "rm" }, removed)
        }
        "Set-Location" => ("cd", as_paths(parameters.take_path().unwrap_or("."))),
        "Push-Location" => ("pushd", as_paths(parameters.take_path().unwrap_or("."))),
        "Test-Path" => ("test -e", paths(parameters, cmdlet)),
        "New-TemporaryFile" => ("mktemp", Vec::new()),
        "Pop-Location" => ("popd", Vec::new()),
        "Get-Content" => ("cat", paths(parameters, cmdlet)),
        "Copy-Item" => ("cp -r", source_and_destination(parameters, cmdlet)),
        "Move-Item" => ("mv", source_and_destination(parameters, cmdlet)),
        "Write-Output" => ("echo", parameters.positional.iter().map(|word| (*word).to_owned()).collect()),
        "Select-String" => {
            let mut operands = vec![parameters.take(&["pattern"]).unwrap_or("").to_owned()];
            operands.extend(as_paths(parameters.take_path().unwrap_or("")));
            ("grep -e", operands)
        }
        name @ ("Set-Content" | "Add-Content" | "Clear-Content" | "Out-File") => {
            let files = as_paths(parameters.take_path().unwrap_or(""));
            if let Some(value) = parameters.take(&["value", "inputobject"]) {
                value.clone_into(&mut stdin);
            }
            (if name == "Add-Content" || parameters.has("append") { "tee -a" } else { "tee" }, files)
        }
        _ => return None,
    };
    let words = program.split(' ').map(str::to_owned).chain(operands).collect();
    Some(Command { stdin, ..cmdlet.child(words) })
}

/// The paths that the cmdlet is given as arguments, or else through its pipe.
fn paths(parameters: &mut Parameters<'_>, cmdlet: &Command) -> Vec<String> {
    let mut paths = as_paths(parameters.take_path().unwrap_or(&cmdlet.stdin));
    paths.extend(parameters.positional.drain(..).flat_map(as_paths));
    paths
}

fn source_and_destination(parameters: &mut Parameters<'_>, cmdlet: &Command) -> Vec<String> {
    let mut operands = as_paths(parameters.take_path().unwrap_or(&cmdlet.stdin));
    operands.extend(as_paths(parameters.take(&["destination"]).unwrap_or(".")));
    operands
}

/// The paths in a value, which has a line for each. What is on a drive such as `Env:` or `HKCU:` is no file.
fn as_paths(value: &str) -> Vec<String> {
    let paths = value.lines().filter(|path| !path.is_empty() && !is_on_other_provider(path));
    paths.map(|path| path.replace('\\', "/")).collect()
}

fn is_on_other_provider(path: &str) -> bool {
    path.split_once(':').is_some_and(|(drive, _)| drive.len() > 1 && drive.chars().all(|c| c.is_ascii_alphabetic()))
}

/// What `Get-ChildItem` lists, as wildcards.
fn children(parameters: &mut Parameters<'_>) -> Vec<String> {
    let mut listed = Vec::new();
    for path in as_paths(parameters.take_path().unwrap_or(".")) {
        listed.push(if path.contains('*') { path } else { format!("{}/*", path.trim_end_matches('/')) });
    }
    match parameters.positional.first() {
        Some(filter) => as_paths(&narrowed(&listed.join("\n"), filter)),
        None => filtered(listed, parameters),
    }
}

/// Narrows `paths` to what `-Filter`, `-Include` or `-Exclude` leaves of them.
fn filtered(paths: Vec<String>, parameters: &Parameters<'_>) -> Vec<String> {
    let patterns = match parameters.value(&["filter", "include"]) {
        Some(patterns) => patterns,
        None if parameters.has("exclude") => "?*",
        None => return paths,
    };
    let folders: Vec<_> =
        paths.iter().map(|path| if path.contains('*') { path.clone() } else { format!("{path}/*") }).collect();
    as_paths(&narrowed(&folders.join("\n"), patterns))
}

/// Puts each of the `patterns` in the place of the `*` with which a path ends. Both have a line for each.
fn narrowed(paths: &str, patterns: &str) -> String {
    let mut narrowed = Vec::new();
    for path in paths.lines() {
        match path.strip_suffix('*').filter(|folder| folder.is_empty() || folder.ends_with('/')) {
            Some(folder) => narrowed.extend(patterns.lines().map(|pattern| format!("{folder}{pattern}"))),
            None => narrowed.push(path.to_owned()),
        }
    }
    narrowed.join("\n")
}

/// The path of what `New-Item` makes.
fn new_path(parameters: &mut Parameters<'_>) -> String {
    let path = parameters.take_path().unwrap_or(".");
    parameters.value(&["name"]).map_or_else(|| path.to_owned(), |name| format!("{path}/{name}"))
}

fn joined_path(parameters: &mut Parameters<'_>) -> String {
    let mut names = vec![parameters.take_path().map_or_else(unknown, str::to_owned)];
    names.extend(parameters.value(&["childpath"]).iter().chain(&parameters.positional).map(|name| (*name).to_owned()));
    names.join("/")
}
