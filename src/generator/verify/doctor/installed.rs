//! The rows about an install, from the disk alone.

use std::path::Path;

use anyhow::{Context, Result, ensure};
use serde_json::Value;

use super::Doctor;
use crate::generator::install::installer::installer;
use crate::generator::install::{
    Action, Conflict, FileChange, InstallLocation, Job, Programs, Receipt, Request, platform,
};
use crate::generator::plan::plugin_folder;
use crate::generator::tree::stdin_file;
use crate::generator::verify::scenario::Event;
use crate::generator::verify::scenario::stand_in::stand_in;
use crate::generator::verify::{Row, some_of};
use crate::protocol::Host;
use crate::protocol::event::Phase;
use crate::protocol::policy::{Builtin, FORMAT, LAUNCHER, POLICY_FILE, PROGRAMS};

impl Doctor<'_> {
    pub(super) fn installed(
        &self,
        location: &InstallLocation<'_>,
        receipt: &Receipt,
        programs: &Programs,
    ) -> Result<Vec<Row>> {
        let reinstall = format!("run `fnd-gen install --target {}`", location.host);
        let (present, absent): (Vec<_>, Vec<_>) =
            self.selected(location.host).into_iter().partition(|plugin| receipt.plugins.contains_key(&plugin.name));
        let request = Request::new(self.project, self.plan, location.host, present.clone(), programs);
        let mut job = Job::install(location.clone(), &request)?;
        // Without a program of its own to compare, the doctor cannot call the installed one stale.
        let unknown = PROGRAMS.into_iter().filter(|program| !programs.contains_key(program));
        unknown.for_each(|program| {
            job.changes.retain(|change| !change.path.ends_with(format!("libexec/{program}-{}", platform())))
        });
        let paths = |is_of_kind: &dyn Fn(&FileChange) -> bool| -> Vec<_> {
            job.changes
                .iter()
                .filter(|change| is_of_kind(change))
                .map(|change| change.path.display().to_string())
                .collect()
        };
        let (missing, edited, stale) =
            (paths(&|change| change.action == Action::Create), paths(&|change| change.is_users), paths(&|_| true));
        let mut rows = vec![match () {
            () if !self.plugins.is_empty() && !absent.is_empty() => {
                Row::fail("install", format!("{} is not installed", absent[0].name), &reinstall)
            }
            () if !edited.is_empty() => Row::fail(
                "install",
                format!("edited or replaced since the install: {}", some_of(&edited)),
                format!("move the edits to the source, then {reinstall} with `--force`"),
            ),
            () if !missing.is_empty() => {
                Row::fail("install", format!("stale; missing: {}", some_of(&missing)), &reinstall)
            }
            () if !stale.is_empty() => Row::fail("install", format!("stale: {}", some_of(&stale)), &reinstall),
            () if !job.unregistered_plugins().is_empty() => Row::fail(
                "install",
                format!("the host's own record is missing or stale for {}", some_of(&job.unregistered_plugins())),
                &reinstall,
            ),
            () => Row::pass(
                "install",
                format!("current: {}", some_of(&present.iter().map(|plugin| &plugin.name).collect::<Vec<_>>())),
            ),
        }];
        if receipt.platform != platform() {
            rows.push(Row::fail(
                "platform",
                format!("installed for {}, and this is {}", receipt.platform, platform()),
                &reinstall,
            ));
        }
        let (mut other_copies, mut name_clashes) = (Vec::new(), Vec::new());
        for plugin in present {
            let root = &receipt.plugins[&plugin.name].root;
            let switched_off = || installer(location.host).setting_that_disables_hooks(location);
            let has_hooks = self.plan.has_hooks(location.host, plugin);
            if let Some(setting) = (has_hooks || !plugin.hooks.handlers.is_empty()).then(switched_off).flatten() {
                rows.push(
                    Row::fail("hooks", "the host has all hooks turned off", format!("remove {setting}"))
                        .of(&plugin.name),
                );
            } else if has_hooks {
                rows.push(
                    self.hooks(location.host, root)
                        .unwrap_or_else(|error| Row::fail("hooks", format!("{error:#}"), &reinstall))
                        .of(&plugin.name),
                );
            }
            other_copies.extend(installer(location.host).other_copies(location, plugin));
            name_clashes.extend(installer(location.host).name_clashes(location, root));
        }
        let as_row = |check, conflict: Conflict| {
            if !conflict.is_certain {
                Row::warn(check, conflict.problem, conflict.fix)
            } else {
                Row::fail(check, conflict.problem, conflict.fix)
            }
        };
        rows.extend(
            (other_copies.is_empty() && name_clashes.is_empty())
                .then(|| Row::pass("duplicates", "no second copy, and no name clash")),
        );
        rows.extend(
            other_copies
                .into_iter()
                .map(|conflict| as_row("duplicates", conflict))
                .chain(name_clashes.into_iter().map(|conflict| as_row("names", conflict))),
        );
        Ok(rows)
    }

    /// A plugin that is installed straight from the output folder has no binary, and needs one on PATH.
    pub(super) fn hooks_without_install(&self, host: Host) -> Option<Row> {
        let plugin = self.selected(host).into_iter().find(|plugin| self.plan.has_hooks(host, plugin))?;
        let root = plugin_folder(host, plugin).under(&self.project.out);
        let fix = "use `fnd-gen install`, which brings the program along, or put fnd-hook on PATH";
        let warning = |error: anyhow::Error| {
            Row::warn("hooks", format!("they would be off in a copy of the output folder: {error:#}"), fix)
        };
        let placed = |row: Row| Row { detail: format!("in the output folder, {}", row.detail), ..row };
        root.exists().then(|| self.hooks(host, &root).map_or_else(warning, placed).of(&plugin.name))
    }

    /// Really sends an event through the launcher. Handler number 1 runs the guards and none of the author's own hooks, which may have side effects.
    fn hooks(&self, host: Host, root: &Path) -> Result<Row> {
        let policy: Value =
            serde_json::from_slice(&std::fs::read(root.join(POLICY_FILE)).context("the policy is missing")?)
                .context("the policy is not JSON")?;
        let event = Event::shell("git commit --no-verify");
        let payload = stand_in(host).compose(&event, &self.machine.project).context("no payload")?;
        let stdin = stdin_file(payload.body.to_string().as_bytes())?;
        let mut launcher = self.machine.command("/bin/sh");
        launcher
            .arg(root.join(LAUNCHER))
            .args(["run", host.id(), "before-tool", "1"])
            .env("FND_HOST_TRACE", "0")
            .stdin(stdin);
        let ran = self.machine.run(&mut launcher)?;
        let reply: Value = serde_json::from_str(&ran.stdout).unwrap_or_default();
        let denied = stand_in(host).read_reply(Phase::BeforeTool, &reply).refuses;
        ensure!(
            denied || ran.status == Some(0),
            "fnd-hook does not run: {}",
            ran.stderr.trim().trim_start_matches("fnd-hook: ")
        );
        if let Some((_, note)) = ran.stdout.split_once("fnd-hook skipped") {
            anyhow::bail!("fnd-hook skips{}", note.split("\"}").next().unwrap_or(note));
        }
        if denied {
            return Ok(Row::pass("hooks", format!("the guard refused a bypass (policy format {FORMAT})")));
        }
        // A program that exits 0 and says nothing has not shown that it is fnd-hook.
        let version =
            self.machine.run(self.machine.command("/bin/sh").arg(root.join(LAUNCHER)).arg("--version"))?.stdout;
        ensure!(version.starts_with("fnd-hook "), "the launcher runs something other than fnd-hook");
        Ok(match policy["hooks"][Builtin::GitGuard.id()].as_bool() {
            Some(true) => Row::warn(
                "hooks",
                "fnd-hook answers, and the git guard is switched off",
                "`fnd-hook env list` shows where",
            ),
            _ => Row::pass("hooks", format!("fnd-hook answered an event (policy format {FORMAT})")),
        })
    }
}
