//! `fnd-hook env`, which shows the `FND_*` switches, and sets them in the user's file or the project's.

use std::collections::BTreeSet;

use anyhow::{Result, bail, ensure};
use serde::Serialize;

use super::flags::take_flag;
use crate::base::dotenv::as_flag;
use crate::protocol::policy::{Policy, is_switch_name};
use crate::runtime::input::read_policy;
use crate::state::switches::{EnvFile, SWITCHES, Scope, Source, Switch, Switches, parse_switch_line, scope_of};

const USAGE: &str =
    "usage: fnd-hook env list [--json] | set NAME=VALUE [--project] | unset NAME [--project] | path [--project]";

// A plugin may name a switch of its own, to turn a piece of its session prose on or off. Such a switch is listed with
// this default and this effect.
const PROSE_SWITCH_DEFAULT: &str = "1";
const PROSE_SWITCH_EFFECT: &str = "Not built in: it acts only on prose that names it";

pub(super) fn run(arguments: &[&str]) -> Result<String> {
    let switches = Switches::new(&std::env::current_dir()?);
    let mut arguments = arguments.to_vec();
    let target = if take_flag(&mut arguments, "--project") { Target::Project } else { Target::User };
    let file = target.file(&switches);
    match arguments[..] {
        [] | ["list"] => Ok(Listing::new(&switches).table()),
        ["--json"] | ["list", "--json"] => Ok(serde_json::to_string_pretty(&Listing::new(&switches))?),
        ["path"] => Ok(file.read_from.display().to_string()),
        ["set", assignment] => {
            let Some((name, value)) = assignment.split_once('=') else { bail!(USAGE) };
            set(&switches, target, name, value)
        }
        ["set", name, value] => set(&switches, target, name, value),
        ["unset", name] => unset(file, name),
        _ => bail!(USAGE),
    }
}

/// Whose file the command is about.
#[derive(Clone, Copy, PartialEq)]
enum Target {
    User,
    Project,
}

impl Target {
    fn file(self, switches: &Switches) -> &EnvFile {
        match self {
            Self::User => switches.user(),
            Self::Project => switches.project(),
        }
    }
}

/// What `env list` shows.
#[derive(Serialize)]
struct Listing {
    /// Always `true`. A command that fails prints `"ok": false` with its error.
    ok: bool,
    switches: Vec<Row>,
    problems: Vec<String>,
}

impl Listing {
    fn new(switches: &Switches) -> Self {
        Self { ok: true, switches: rows(switches), problems: switches.problems() }
    }

    fn table(self) -> String {
        let lines: Vec<_> = self.switches.iter().map(Row::table_line).chain(self.problems).collect();
        lines.join("\n")
    }
}

/// A row for each built-in switch, and then for each other one that the plugin or a file names.
fn rows(switches: &Switches) -> Vec<Row> {
    // If a plugin's `libexec/fnd-hook` script started this command, that plugin's hook settings (its policy) add
    // switches and defaults. Otherwise there is no policy to read, and an empty one is used.
    let policy = read_policy().map(|(policy, _)| policy).unwrap_or_default();
    let mut rows = Vec::new();
    for switch in SWITCHES {
        let default = if is_hook_off_by_default(&policy, switch.name) { "0" } else { switch.default };
        rows.push(Row::new(switches, switch.name, default, switch.effect));
    }
    for name in prose_switches(&policy, switches) {
        let default = if is_hook_off_by_default(&policy, name) { "0" } else { PROSE_SWITCH_DEFAULT };
        rows.push(Row::new(switches, name, default, PROSE_SWITCH_EFFECT));
    }
    rows
}

/// Whether `switch` belongs to a hook that the plugin has, but does not enable by default.
fn is_hook_off_by_default(policy: &Policy, switch: &str) -> bool {
    policy.hooks.iter().any(|(hook, is_on)| !is_on && hook.switch() == switch)
}

/// The switches that are not built in, and are named by the plugin's prose, the project's file or the user's file.
fn prose_switches<'a>(policy: &'a Policy, switches: &'a Switches) -> BTreeSet<&'a str> {
    let in_policy = policy.prose.iter().filter_map(|prose| prose.switch.as_deref());
    let in_files = switches.project().entries().chain(switches.user().entries()).map(|(name, _)| name);
    in_policy.chain(in_files).filter(|name| Switch::named(name).is_none()).collect()
}

/// One switch with its present value.
#[derive(Serialize)]
struct Row {
    name: String,
    value: String,
    source: Source,
    default: &'static str,
    /// Where the switch may be set.
    scope: Scope,
    effect: &'static str,
    /// Why a value that is set has no effect.
    note: Option<String>,
}

impl Row {
    fn new(switches: &Switches, name: &str, default: &'static str, effect: &'static str) -> Self {
        let (value, source) = switches.get(name).unwrap_or((default.to_owned(), Source::Default));
        let scope = scope_of(name);
        let note = if let Err(expected) = check_value(name, &value) {
            Some(format!("not {expected}, so the default applies"))
        } else if scope != Scope::Project && switches.project().get(name).is_some() {
            Some("the project's value is ignored: a project cannot set this".to_owned())
        } else {
            None
        };
        Self { name: name.to_owned(), value, source, default, scope, effect, note }
    }

    fn table_line(&self) -> String {
        let assignment = format!("{}={}", self.name, self.value);
        let line = format!("{assignment:<32} {:<12} {}", self.source.name(), self.effect);
        match &self.note {
            Some(note) => format!("{line} ({note})"),
            None => line,
        }
    }
}

/// Checks that `value` is of the same kind as the switch's default. The error says what the switch takes.
fn check_value(name: &str, value: &str) -> Result<(), &'static str> {
    let default = Switch::named(name).map_or(PROSE_SWITCH_DEFAULT, |switch| switch.default);
    if as_flag(default).is_some() {
        let is_second_debug_level = name == "FND_MCP_SLIM_DEBUG" && value == "2";
        if as_flag(value).is_none() && !is_second_debug_level {
            return Err("0 or 1");
        }
    } else if is_whole_number(default) && !is_whole_number(value) {
        return Err("a whole number");
    }
    Ok(())
}

fn is_whole_number(text: &str) -> bool {
    text.parse::<u64>().is_ok()
}

fn set(switches: &Switches, target: Target, name: &str, value: &str) -> Result<String> {
    ensure_may_set(target, name)?;
    if let Err(expected) = check_value(name, value) {
        bail!("{name} takes {expected}");
    }
    let line = format!("{name}={value}");
    let is_one_line = !value.is_empty() && !value.contains(['\n', '\r']);
    let reads_back_the_same = parse_switch_line(&line) == Some((name, value));
    ensure!(is_one_line && reads_back_the_same, "the value must be plain text on one line");

    let caveat = caveat(switches, target, name);
    let file = target.file(switches);
    file.set(name, value)?;
    let done = format!("set {line} in {}", file.path.display());
    Ok(match caveat {
        Some(caveat) => format!("{done}; {caveat}"),
        None => done,
    })
}

/// Fails unless `name` is a switch that the target's file may set.
fn ensure_may_set(target: Target, name: &str) -> Result<()> {
    ensure!(is_switch_name(name), "`{name}` is not a switch; `fnd-hook env list` names them");
    match (scope_of(name), target) {
        (Scope::Environment, _) => bail!("{name} counts only in the environment: export it where the host starts"),
        (Scope::User, Target::Project) => bail!("a project cannot set {name}; leave out `--project`"),
        _ => Ok(()),
    }
}

/// Why setting `name` in the target's file may have no effect.
fn caveat(switches: &Switches, target: Target, name: &str) -> Option<String> {
    if let Some((value, source)) = switches.get(name) {
        if source == Source::Environment {
            return Some(format!("the environment's {name}={value} still wins"));
        }
        if source == Source::Project && target == Target::User {
            return Some(format!("this project's {name}={value} still wins"));
        }
    }
    let is_known = rows(switches).iter().any(|row| row.name == name);
    if is_known {
        return None;
    }
    Some("no built-in switch has that name, so it acts only if a plugin's prose names it".to_owned())
}

fn unset(file: &EnvFile, name: &str) -> Result<String> {
    let is_set = file.entries().any(|(key, _)| key == name);
    if !is_set {
        return Ok(format!("{name} is not set in {}", file.read_from.display()));
    }
    file.unset(name)?;
    Ok(format!("removed {name} from {}", file.path.display()))
}
