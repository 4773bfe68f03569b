//! The checks of an install that need not start the host. A receipt records which plugins and files were installed.

use anyhow::Result;

use super::hooks;
use super::inputs::Doctor;
use crate::generator::install::binary_path;
use crate::generator::install::installer::installer;
use crate::generator::install::{
    Action, Conflict, FileChange, InstallLocation, Job, Programs, Receipt, Request, platform,
};
use crate::generator::model::Plugin;
use crate::generator::verify::row::{Check, Row, some_of};
use crate::protocol::Host;
use crate::protocol::policy::PROGRAMS;

/// Checks that the install is current, that its hooks run, and that nothing else in the host conflicts with it.
pub(super) fn rows(
    doctor: &Doctor<'_>,
    location: &InstallLocation<'_>,
    receipt: &Receipt,
    programs: &Programs,
) -> Result<Vec<Row>> {
    let host = location.host;
    let (installed, absent): (Vec<_>, Vec<_>) =
        doctor.selected_plugins(host).into_iter().partition(|plugin| receipt.plugins.contains_key(&plugin.name));
    let reinstall = plan_reinstall(doctor, location, &installed, programs)?;

    let mut rows = Vec::new();
    let has_named_plugins = !doctor.plugins.is_empty();
    if has_named_plugins && let Some(plugin) = absent.first() {
        rows.push(Row::fail(Check::Install, format!("{} is not installed", plugin.name), install_advice(host)));
    } else {
        rows.push(staleness_row(host, &reinstall, &installed));
    }
    if receipt.platform != platform() {
        let detail = format!("installed for {}, and this is {}", receipt.platform, platform());
        rows.push(Row::fail(Check::Platform, detail, install_advice(host)));
    }
    for plugin in &installed {
        if let Some(row) = hooks_row(doctor, location, receipt, plugin) {
            rows.push(row.with_plugin(&plugin.name));
        }
    }
    rows.extend(conflict_rows(location, receipt, &installed));
    Ok(rows)
}

/// The fix for an install that is missing or stale.
pub(super) fn install_advice(host: Host) -> String {
    format!("run `fnd-gen install --target {host}`")
}

/// Plans a job that installs the plugins again, to see what would change. The job is never carried out.
fn plan_reinstall<'a>(
    doctor: &Doctor<'_>,
    location: &InstallLocation<'a>,
    plugins: &[&Plugin],
    programs: &Programs,
) -> Result<Job<'a>> {
    let request = Request::new(&doctor.project.source, doctor.plan, location.host, plugins.to_vec(), programs);
    let mut job = Job::install(location.clone(), &request)?;
    // If the doctor could not read a program, it has nothing to compare the installed copy with. Changes to that copy
    // are dropped, so that the copy is not called stale.
    for program in PROGRAMS {
        if !programs.contains_key(program) {
            let binary = binary_path(program, &platform());
            job.changes.retain(|change| !change.path.ends_with(&binary));
        }
    }
    Ok(job)
}

/// Says whether the install is current, which it is if installing again would change nothing.
fn staleness_row(host: Host, reinstall: &Job<'_>, installed: &[&Plugin]) -> Row {
    let fix = install_advice(host);
    let edited = changed_paths(reinstall, |change| change.is_users);
    if !edited.is_empty() {
        let detail = format!("edited or replaced since the install: {}", some_of(&edited));
        return Row::fail(Check::Install, detail, format!("move the edits to the source, then {fix} with `--force`"));
    }
    let missing = changed_paths(reinstall, |change| change.action == Action::Create);
    if !missing.is_empty() {
        return Row::fail(Check::Install, format!("stale; missing: {}", some_of(&missing)), fix);
    }
    let stale = changed_paths(reinstall, |_any_change| true);
    if !stale.is_empty() {
        return Row::fail(Check::Install, format!("stale: {}", some_of(&stale)), fix);
    }
    let unregistered = reinstall.unregistered_plugins();
    if !unregistered.is_empty() {
        let detail = format!("the host's own record is missing or stale for {}", some_of(&unregistered));
        return Row::fail(Check::Install, detail, fix);
    }
    let names: Vec<_> = installed.iter().map(|plugin| &plugin.name).collect();
    Row::pass(Check::Install, format!("current: {}", some_of(&names)))
}

/// The paths of the job's changes for which `is_wanted` holds.
fn changed_paths(job: &Job<'_>, is_wanted: impl Fn(&FileChange) -> bool) -> Vec<String> {
    job.changes.iter().filter(|change| is_wanted(change)).map(|change| change.path.display().to_string()).collect()
}

/// Says whether an installed plugin's hooks run. Only `fnd-hook` can be tried, so a plugin that does not use it gets a
/// row only if the host has its hooks turned off.
fn hooks_row(doctor: &Doctor<'_>, location: &InstallLocation<'_>, receipt: &Receipt, plugin: &Plugin) -> Option<Row> {
    let host = location.host;
    let uses_fnd_hook = doctor.plan.has_hooks(host, plugin);
    let has_any_hook = uses_fnd_hook || !plugin.hooks.handlers.is_empty();
    let plugin_root = &receipt.plugins[&plugin.name].root;
    if has_any_hook && let Some(setting) = installer(host).setting_that_disables_hooks(location, plugin_root) {
        return Some(Row::fail(Check::Hooks, "the host has all hooks turned off", format!("remove {setting}")));
    }
    if !uses_fnd_hook {
        return None;
    }
    let row = hooks::try_wiring(doctor.machine, host, plugin_root);
    Some(row.unwrap_or_else(|error| Row::fail(Check::Hooks, format!("{error:#}"), install_advice(host))))
}

/// A row for each second copy of a plugin and each clash of names, or else one row that says there are none.
fn conflict_rows(location: &InstallLocation<'_>, receipt: &Receipt, installed: &[&Plugin]) -> Vec<Row> {
    let installer = installer(location.host);
    let mut rows = Vec::new();
    for plugin in installed {
        for conflict in installer.other_copies(location, plugin) {
            rows.push(conflict_row(Check::Duplicates, conflict));
        }
    }
    for plugin in installed {
        for conflict in installer.name_clashes(location, &receipt.plugins[&plugin.name].root) {
            rows.push(conflict_row(Check::Names, conflict));
        }
    }
    if rows.is_empty() {
        rows.push(Row::pass(Check::Duplicates, "no second copy, and no name clash"));
    }
    rows
}

fn conflict_row(check: Check, conflict: Conflict) -> Row {
    if conflict.is_certain {
        Row::fail(check, conflict.problem, conflict.fix)
    } else {
        Row::warn(check, conflict.problem, conflict.fix)
    }
}
