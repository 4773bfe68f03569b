//! `fnd-hook env`.

use std::collections::BTreeSet;
use std::io::{Read, Seek, Write};

use anyhow::{Context, Result, bail, ensure};
use serde::Serialize;

use crate::base::dotenv::as_flag;
use crate::protocol::policy::is_switch_name;
use crate::runtime::input::read_policy;
use crate::state::switches::{EnvFile, SWITCHES, Scope, Source, Switches, entry, scope};

#[derive(Serialize)]
struct Row {
    name: String,
    value: String,
    source: Source,
    default: &'static str,
    scope: Scope,
    effect: &'static str,
    /// What is set and has no effect.
    note: Option<String>,
}

pub(super) fn run(arguments: &[&str]) -> Result<String> {
    let switches = Switches::new(&std::env::current_dir()?);
    let in_project = arguments.contains(&"--project");
    let file = if in_project { switches.project() } else { switches.user() };
    match arguments.iter().copied().filter(|word| *word != "--project").collect::<Vec<_>>()[..] {
        [] | ["list"] => Ok(table(&rows(&switches), &switches)),
        ["--json"] | ["list", "--json"] => Ok(format!(
            "{:#}",
            serde_json::json!({"ok": true, "switches": rows(&switches), "problems": switches.problems()})
        )),
        ["path"] => Ok(file.read_from.display().to_string()),
        ["set", pair] if pair.contains('=') => {
            pair.split_once('=').map_or(Ok(String::new()), |(name, value)| set(&switches, in_project, name, value))
        }
        ["set", name, value] => set(&switches, in_project, name, value),
        ["unset", name] if file.entries().all(|(key, _)| key != name) => {
            Ok(format!("{name} is not set in {}", file.read_from.display()))
        }
        ["unset", name] => rewrite(file, name, None).map(|()| format!("removed {name} from {}", file.path.display())),
        _ => bail!(
            "usage: fnd-hook env list [--json] | set NAME=VALUE [--project] | unset NAME [--project] | path [--project]"
        ),
    }
}

/// What a switch takes, if `value` is something else.
fn expected(name: &str, value: &str) -> Option<&'static str> {
    let default = SWITCHES.iter().find(|switch| switch.name == name).map_or("1", |switch| switch.default);
    let is_number = |text: &str| text.parse::<u64>().is_ok();
    match as_flag(default) {
        Some(_) => (as_flag(value).is_none() && (name, value) != ("FND_MCP_SLIM_DEBUG", "2")).then_some("0 or 1"),
        None => (is_number(default) && !is_number(value)).then_some("a whole number"),
    }
}

fn rows(switches: &Switches) -> Vec<Row> {
    // Through a plugin's launcher, that plugin's own switches and defaults are known too.
    let policy = read_policy().map(|(policy, _)| policy).unwrap_or_default();
    let in_files = switches.project().entries().chain(switches.user().entries()).map(|(name, _)| name);
    let others: BTreeSet<_> = policy.prose.iter().filter_map(|prose| prose.switch.as_deref()).chain(in_files).collect();
    let others = others
        .into_iter()
        .filter(|name| SWITCHES.iter().all(|switch| switch.name != *name))
        .map(|name| (name, "1", "Not built in: it acts only on prose that names it"));
    let row = |(name, default, effect): (&str, &'static str, &'static str)| {
        let default = if policy.hooks.iter().any(|(hook, on)| !on && hook.switch() == name) { "0" } else { default };
        let (value, source) = switches.get(name).unwrap_or((default.to_owned(), Source::Default));
        let note = if let Some(expected) = expected(name, &value) {
            Some(format!("not {expected}, so the default applies"))
        } else {
            (scope(name) != Scope::Project && switches.project().get(name).is_some())
                .then(|| "the project's value is ignored: a project cannot set this".to_owned())
        };
        Row { name: name.to_owned(), value, source, default, scope: scope(name), effect, note }
    };
    SWITCHES.iter().map(|switch| (switch.name, switch.default, switch.effect)).chain(others).map(row).collect()
}

fn table(rows: &[Row], switches: &Switches) -> String {
    let line = |row: &Row| {
        let source = format!("{:?}", row.source).to_lowercase();
        let note = row.note.as_ref().map(|note| format!(" ({note})")).unwrap_or_default();
        format!("{:<32} {source:<12} {}{note}", format!("{}={}", row.name, row.value), row.effect)
    };
    rows.iter().map(line).chain(switches.problems()).collect::<Vec<_>>().join("\n")
}

fn set(switches: &Switches, in_project: bool, name: &str, value: &str) -> Result<String> {
    ensure!(is_switch_name(name), "`{name}` is not a switch; `fnd-hook env list` names them");
    ensure!(
        scope(name) != Scope::Environment,
        "{name} counts only in the environment: export it where the host starts"
    );
    ensure!(!in_project || scope(name) == Scope::Project, "a project cannot set {name}; leave out `--project`");
    if let Some(expected) = expected(name, value) {
        bail!("{name} takes {expected}");
    }
    let line = format!("{name}={value}");
    ensure!(
        !value.is_empty() && !value.contains(['\n', '\r']) && entry(&line) == Some((name, value)),
        "the value must be plain text on one line"
    );
    let is_known = rows(switches).iter().any(|row| row.name == name);
    let file = if in_project { switches.project() } else { switches.user() };
    rewrite(file, name, Some(&line))?;
    let remark = match switches.get(name) {
        Some((other, Source::Environment)) => format!("; the environment's {name}={other} still wins"),
        Some((other, Source::Project)) if !in_project => format!("; this project's {name}={other} still wins"),
        _ if !is_known => "; no built-in switch has that name, so it acts only if a plugin's prose names it".to_owned(),
        _ => String::new(),
    };
    Ok(format!("set {line} in {}{remark}", file.path.display()))
}

/// Replaces or removes the lines of `name`, and keeps every other line as it is.
fn rewrite(file: &EnvFile, name: &str, mut line: Option<&str>) -> Result<()> {
    if let Some(problem) = &file.problem {
        bail!("{problem}");
    }
    let mut edit = || -> std::io::Result<()> {
        std::fs::create_dir_all(file.path.parent().unwrap_or(&file.path))?;
        let mut open = std::fs::File::options().read(true).write(true).create(true).truncate(false).open(&file.path)?;
        open.lock()?;
        let mut old = String::new();
        open.read_to_string(&mut old)?;
        // A new file hides the one at the older location, so it starts as a copy of that.
        let old = if old.is_empty() { &file.text } else { &old };
        let end = if old.contains("\r\n") { "\r\n" } else { "\n" };
        let kept = old
            .lines()
            .filter_map(|own| if entry(own).is_some_and(|(key, _)| key == name) { line.take() } else { Some(own) });
        let mut new: String = kept.flat_map(|line| [line, end]).collect();
        new.extend(line.map(|line| [line, end]).into_iter().flatten());
        open.rewind()?;
        open.write_all(new.as_bytes())?;
        open.set_len(new.len() as u64)
    };
    edit().with_context(|| format!("cannot write {}", file.path.display()))
}
