//! The rows that only the host itself can answer: its version, what it has loaded, and which models it has.

use std::cmp::Ordering;

use anyhow::{Context, Error, Result};
use semver::Version;

use super::inputs::Doctor;
use crate::generator::install::{InstallLocation, Receipt};
use crate::generator::plan::plugin_folder;
use crate::generator::rig::{Driver, Inventory, Machine};
use crate::generator::translate::Names;
use crate::generator::tree::{self, Tree};
use crate::generator::verify::expected::Expected;
use crate::generator::verify::probe::{Probe, probe};
use crate::generator::verify::row::{Check, Row, some_of};
use crate::protocol::Host;

/// What follows a plugin's name in a host's warning about it, as in `name/skills`, `name@marketplace` or `name: ...`.
const AFTER_PLUGIN_NAME: [char; 3] = ['/', '@', ':'];

/// Starts the host and asks it. If it cannot be asked, one row says why.
pub(super) fn rows(doctor: &Doctor<'_>, location: &InstallLocation<'_>, receipt: &Receipt) -> Vec<Row> {
    let host = location.host;
    if host.facts().program.is_empty() {
        return vec![Row::skip(Check::Loaded, format!("{} is a format, with no program to ask", host.title()))];
    }
    let Some(probe) = probe(host) else {
        let reason = format!("{} has no way to ask what it loaded; look in its plugin settings", host.title());
        return vec![Row::skip(Check::Loaded, reason)];
    };
    if !doctor.may_start_hosts {
        return vec![Row::skip(Check::Loaded, "the host was not asked")];
    }
    if !location.has_host() {
        return vec![Row::skip(Check::Host, format!("{} is not on PATH", host.title()))];
    }
    let mut rows = match version_row(doctor.machine, host, probe.driver()) {
        Ok(row) => vec![row],
        Err(error) => return vec![unanswered_row(Check::Host, host, &error)],
    };
    let plugins = installed_plugins(doctor, host, probe, receipt);
    rows.extend(inventory_rows(doctor.machine, host, probe.driver(), &plugins));
    match models_row(doctor.machine, probe, &plugins) {
        Ok(row) => rows.extend(row),
        Err(error) => rows.push(unanswered_row(Check::Models, host, &error)),
    }
    rows
}

/// The rows about what the host has loaded.
fn inventory_rows(machine: &Machine, host: Host, driver: &dyn Driver, plugins: &[InstalledPlugin<'_>]) -> Vec<Row> {
    if !driver.has_inventory() {
        let reason = format!("{} lists its plugins only in a session; `fnd-gen smoke` runs one", host.title());
        return vec![Row::skip(Check::Loaded, reason)];
    }
    match driver.inventory(machine) {
        Ok(loaded) => [loaded_row(driver, plugins, &loaded)].into_iter().chain(trust_row(plugins, &loaded)).collect(),
        Err(error) => vec![unanswered_row(Check::Loaded, host, &error)],
    }
}

/// A plugin that the host should have loaded.
struct InstalledPlugin<'a> {
    name: &'a str,
    /// The plugin's output for the host.
    files: Tree,
    /// The names under which the host should list the plugin and its components.
    expected: Expected,
}

/// The selected plugins that are installed, according to the install's receipt.
fn installed_plugins<'a>(
    doctor: &'a Doctor<'_>,
    host: Host,
    probe: &dyn Probe,
    receipt: &Receipt,
) -> Vec<InstalledPlugin<'a>> {
    // Planning has reported any mistake in the names already.
    let mut ignored_diagnostics = Vec::new();
    let names = Names::assign(host, &doctor.plan.all_plugins(host), &mut ignored_diagnostics);
    let mut plugins = Vec::new();
    for plugin in doctor.selected_plugins(host) {
        if receipt.plugins.contains_key(&plugin.name) {
            let files = tree::subtree(&doctor.plan.output, &plugin_folder(host, plugin));
            let expected = Expected::new(host, probe, plugin, &names, &files);
            plugins.push(InstalledPlugin { name: &plugin.name, files, expected });
        }
    }
    plugins
}

/// The failure of a check whose question the host did not answer.
fn unanswered_row(check: Check, host: Host, error: &Error) -> Row {
    Row::fail(check, format!("{error:#}"), format!("start {} yourself, and mend what it reports", host.title()))
}

/// Compares the host's version with the one that was tested.
fn version_row(machine: &Machine, host: Host, driver: &dyn Driver) -> Result<Row> {
    let printed = machine.output(machine.command(driver.program()).arg("--version"))?;
    let found = printed
        .split_whitespace()
        .find_map(|word| Version::parse(word.trim_end_matches('.')).ok())
        .with_context(|| format!("`{} --version` names no version", driver.program()))?;
    let tested = host.facts().tested_version.as_deref().context("no version of the host was tested")?;
    let tested = Version::parse(tested)?;
    let newer_or_older = match found.cmp(&tested) {
        Ordering::Equal => return Ok(Row::pass(Check::Host, format!("version {found}"))),
        Ordering::Greater => "newer",
        Ordering::Less => "older",
    };
    let detail = format!("version {found} is {newer_or_older} than the tested {tested}");
    Ok(Row::warn(Check::Host, detail, format!("`fnd-gen smoke --target {host}` proves the plugin on it")))
}

/// Says whether the host lists the plugins and their components, with no warning about them.
fn loaded_row(driver: &dyn Driver, plugins: &[InstalledPlugin<'_>], loaded: &Inventory) -> Row {
    let fix = "enable the plugin in the host, or install it again";
    let disabled: Vec<_> =
        plugins.iter().filter(|plugin| !plugin.expected.is_listed(loaded)).map(|plugin| plugin.name).collect();
    if !disabled.is_empty() {
        return Row::fail(Check::Loaded, format!("the host has not enabled {}", some_of(&disabled)), fix);
    }
    for warning in &loaded.warnings {
        if plugins.iter().any(|plugin| is_about_plugin(warning, plugin.name)) {
            let detail = format!("the host says: {warning}");
            return Row::fail(Check::Loaded, detail, "mend that in the source, and install again");
        }
    }
    let unlisted: Vec<_> =
        plugins.iter().flat_map(|plugin| plugin.expected.unlisted_components(driver, loaded)).collect();
    if !unlisted.is_empty() {
        return Row::fail(Check::Loaded, format!("the host does not list {}", some_of(&unlisted)), fix);
    }
    Row::pass(Check::Loaded, "the host lists it, with no warning")
}

fn is_about_plugin(warning: &str, name: &str) -> bool {
    AFTER_PLUGIN_NAME.iter().any(|after| warning.contains(&format!("{name}{after}")))
}

/// Says whether the user has trusted the plugins' hooks. There is no row on a host that does not ask for trust.
fn trust_row(plugins: &[InstalledPlugin<'_>], loaded: &Inventory) -> Option<Row> {
    let mut hooks: Vec<_> = loaded.hooks.iter().collect();
    hooks.retain(|hook| plugins.iter().any(|plugin| plugin.expected.is_plugin(&hook.plugin)));
    if hooks.is_empty() {
        return None;
    }
    let untrusted = hooks.iter().filter(|hook| !hook.is_trusted).count();
    if untrusted == 0 {
        return Some(Row::pass(Check::Trust, "every hook is trusted"));
    }
    let detail = format!("{untrusted} of {} hooks are not trusted, and do not run", hooks.len());
    Some(Row::warn(Check::Trust, detail, "review them with /hooks in the host"))
}

/// Says whether the host has the models that the plugins name. There is no row if they name none.
fn models_row(machine: &Machine, probe: &dyn Probe, plugins: &[InstalledPlugin<'_>]) -> Result<Option<Row>> {
    let mut pinned: Vec<_> = plugins.iter().flat_map(|plugin| probe.pinned_models(&plugin.files)).collect();
    pinned.sort();
    pinned.dedup();
    if pinned.is_empty() {
        return Ok(None);
    }
    let known = probe.driver().models(machine)?;
    let unknown: Vec<_> = pinned.iter().filter(|model| !known.contains(model)).collect();
    if unknown.is_empty() {
        return Ok(Some(Row::pass(Check::Models, format!("the host has {}", some_of(&pinned)))));
    }
    let detail = format!("the host does not list {}", some_of(&unknown));
    Ok(Some(Row::fail(Check::Models, detail, "sign in to its provider, or correct `[models]` in fnd-gen.toml")))
}
