//! The names of programs and variables on Windows, where case does not count.

use crate::base::text::shell_quote;

/// A word of the POSIX shell whose value is not known.
pub(super) const UNKNOWN_WORD: &str = "\"$unknown_value\"";
/// The variable that stands for `$_`.
pub(super) const CURRENT_ITEM: &str = "psitem";

/// Each cmdlet that the analysis knows, with its aliases.
const CMDLETS: &[(&str, &str)] = &[
    ("Add-Content", "ac"),
    ("Clear-Content", "clc"),
    ("Copy-Item", "cp cpi copy"),
    ("ForEach-Object", "% foreach"),
    ("Get-ChildItem", "gci ls dir"),
    ("Get-Content", "gc cat type"),
    ("Get-Item", "gi resolve-path rvpa convert-path"),
    ("Get-Location", "gl pwd"),
    ("Invoke-Expression", "iex"),
    ("Invoke-WebRequest", "iwr irm invoke-restmethod"),
    ("Join-Path", ""),
    ("Move-Item", "mi mv move"),
    ("New-Item", "ni"),
    ("New-TemporaryFile", ""),
    ("Out-File", "tee tee-object"),
    ("Pop-Location", "popd"),
    ("Push-Location", "pushd"),
    ("Remove-Item", "ri rm rmdir rd del erase"),
    ("Select-Object", "select sort sort-object out-string"),
    ("Select-String", "sls"),
    ("Set-Content", ""),
    ("Set-Location", "sl cd chdir"),
    ("Start-Process", "start saps"),
    ("Test-Path", ""),
    ("Where-Object", "? where"),
    ("Write-Output", "echo write write-host write-warning write-error"),
];
const PROGRAM_ENDINGS: [&str; 4] = [".exe", ".cmd", ".bat", ".com"];

/// The full name of the cmdlet that `name` stands for, if it is a known one.
pub(super) fn cmdlet(name: &str) -> Option<&'static str> {
    let name = name.to_lowercase();
    let mut cmdlets = CMDLETS.iter();
    let (full_name, _) = cmdlets.find(|(full_name, aliases)| {
        full_name.eq_ignore_ascii_case(&name) || aliases.split_whitespace().any(|alias| alias == name)
    })?;
    Some(full_name)
}

/// A program's name as the guards' rules spell it: `C:\Git\Git.exe` becomes `git`.
pub(super) fn program(path: &str) -> String {
    let name = path.rsplit(['/', '\\']).next().unwrap_or(path).to_lowercase();
    PROGRAM_ENDINGS.iter().find_map(|ending| name.strip_suffix(ending)).unwrap_or(&name).to_owned()
}

/// The POSIX word for the value of an environment variable.
pub(super) fn environment_value(name: &str) -> String {
    match name.to_uppercase().as_str() {
        "USERPROFILE" | "HOMEPATH" => "\"$HOME\"".to_owned(),
        "HOMEDRIVE" => "''".to_owned(),
        "APPDATA" => "\"$HOME\"/AppData/Roaming".to_owned(),
        "LOCALAPPDATA" => "\"$HOME\"/AppData/Local".to_owned(),
        "TEMP" | "TMP" => "\"$TMPDIR\"".to_owned(),
        "CD" => "\"$PWD\"".to_owned(),
        "SYSTEMDRIVE" => "C:".to_owned(),
        "SYSTEMROOT" | "WINDIR" => "C:/Windows".to_owned(),
        "PROGRAMDATA" => "C:/ProgramData".to_owned(),
        "PROGRAMFILES" => shell_quote("C:/Program Files"),
        "PROGRAMFILES(X86)" => shell_quote("C:/Program Files (x86)"),
        other => format!("\"${{{}}}\"", identifier(other)),
    }
}

/// The POSIX word for the value of a PowerShell variable. `name` is what follows the `$`, such as `env:TEMP`.
pub(super) fn variable_value(name: &str) -> String {
    let name = name.to_lowercase();
    if let Some(in_environment) = name.strip_prefix("env:") {
        return environment_value(in_environment);
    }
    match name.as_str() {
        "home" => "\"$HOME\"".to_owned(),
        "pwd" => "\"$PWD\"".to_owned(),
        "true" | "false" => name,
        "null" => "/dev/null".to_owned(),
        "_" => format!("\"${CURRENT_ITEM}\""),
        _ => format!("\"${{{}}}\"", identifier(&name)),
    }
}

/// The POSIX command that gives a PowerShell variable the value of a word.
pub(super) fn assignment(name: &str, value: &str) -> String {
    match name.to_lowercase().strip_prefix("env:") {
        Some(in_environment) => format!("export {}={value}", identifier(&in_environment.to_uppercase())),
        None => format!("{}={value}", identifier(&name.to_lowercase())),
    }
}

/// A name that the POSIX shell takes for a variable's.
fn identifier(name: &str) -> String {
    let plain = name.replace(|c: char| !c.is_ascii_alphanumeric(), "_");
    if plain.starts_with(|c: char| c.is_ascii_alphabetic()) { plain } else { format!("_{plain}") }
}
