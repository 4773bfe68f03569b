//! `fnd-gen install`.

use std::io::IsTerminal;

use anyhow::{Result, bail, ensure};
use clap::Args;

use super::jobs::{self, Mode};
use super::print::{err, out};
use super::report::{self, Access, Compared};
use super::{Options, Plugins, Status, rows};
use crate::generator::diagnostic::Diagnostic;
use crate::generator::install::installer::installer;
use crate::generator::install::own_machine;
use crate::generator::install::{InstallLocation, Job, Receipt, Request};
use crate::generator::render::Purpose;
use crate::generator::rig::Machine;
use crate::generator::tree::ChangeKind;
use crate::generator::verify::doctor::Doctor;
use crate::generator::verify::{Row, State};
use crate::protocol::Host;

#[derive(Args)]
pub(super) struct Install {
    #[command(flatten)]
    plugins: Plugins,
    /// With no --target, install into every host that is found, without asking
    #[arg(short, long)]
    yes: bool,
    /// Copy where a link is the default (OpenCode); later installs keep that
    #[arg(long)]
    copy: bool,
    #[command(flatten)]
    mode: Mode,
}

impl Install {
    pub(super) fn run(&self, options: &Options) -> Result<Status> {
        let Some(project) = report::open(options)? else { return Ok(Status::Finding) };
        let access = if self.mode.dry_run { Access::Read } else { Access::Write };
        // The turn lasts until the doctor has looked, or a bump could make the install stale at once.
        let _turn = report::take_turn(&project, access, options)?;
        let Some((project, mut plan, targets)) = report::plan_of(project, options, Purpose::Write)? else {
            return Ok(Status::Finding);
        };
        let (machine, plugins) = (own_machine(&project.root), self.plugins.among(&plan)?);
        let hosts = if options.target.is_empty() { self.choose(&machine, &targets, &plan.catalog)? } else { targets };
        for host in hosts.iter().filter(|host| installer(**host).staged_catalog().is_some()) {
            ensure!(
                machine.find(&host.facts().program).is_some(),
                "`{host}` is not on PATH, and {} installs plugins through its own command",
                host.title()
            );
        }
        let mut missing = Ok(());
        let programs = plan.read_programs(&hosts, plugins, |error| missing = Err(error));
        missing?;
        plan.warn_only_of(plugins);
        let built = project.targets();
        let Some(compared) = report::against_disk(project, plan, built, options, access)? else {
            return Ok(Status::Finding);
        };
        if !compared.changes.files.is_empty() && !options.json {
            compared.print_losses(options);
        }
        let Compared { project, plan, changes, lock, .. } = compared;
        if !changes.files.is_empty() && !options.quiet {
            let stamped = changes
                .files
                .iter()
                .filter(|change| change.kind == ChangeKind::Stamp)
                .map(|change| format!(", and {}", project.shown(&change.path)));
            err!(
                "{} {}{}",
                if self.mode.dry_run { "would build" } else { "building" },
                project.shown(&project.out),
                stamped.collect::<String>()
            );
        }
        if !self.mode.dry_run {
            changes.apply(&lock)?;
        }
        drop(lock);

        let lock = self.mode.lock(&machine)?;
        let (mut all, mut refusals) = (Vec::new(), Vec::new());
        for host in &hosts {
            let (renamed, others): (Vec<_>, Vec<_>) = InstallLocation::installed(&machine, *host)?
                .into_iter()
                .filter(|(location, _)| location.catalog != plan.catalog)
                .partition(|(_, receipt)| receipt.source == project.source);
            let (mut wanted, mut vacated) = (plugins.to_vec(), Vec::new());
            // The same source under an earlier name goes, and its plugins come along.
            for (location, receipt) in renamed {
                wanted.extend(receipt.plugins.keys().filter(|_| !plugins.is_empty()).cloned());
                let job = Job::uninstall(location, receipt, |_| true)?;
                vacated.extend(job.steps.iter().filter(|step| !step.is_users).map(|step| step.path.clone()));
                all.push(job);
            }
            let request = Request {
                copy: self.copy,
                vacated: &vacated,
                ..plan.request(&project, *host, plan.select(*host, &wanted), &programs)
            };
            let job = Job::install(InstallLocation::new(&machine, *host, &plan.catalog)?, &request)?;
            refusals.extend(self.refusal(&job, &others));
            all.push(job);
        }
        let Some(mut done) = jobs::carry_out(all, refusals, &self.mode, lock, options)? else {
            return Ok(Status::Finding);
        };
        let doctor = Doctor {
            project: &project,
            plan: &plan,
            machine: &machine,
            hosts: &hosts,
            plugins,
            named: true,
            probe: true,
        };
        let rows = if self.mode.dry_run { Vec::new() } else { doctor.rows()? };
        // A server's program or secret is the machine's affair: the install itself is whole without it.
        let status = rows::status(rows.iter().filter(|row| !row.check.starts_with("mcp-")));
        let steps_of = |host: &Host| {
            let has_hooks = plan.select(*host, plugins).iter().any(|plugin| plan.has_hooks(*host, plugin));
            let (title, install) = (host.title(), &host.facts().install);
            let steps = [Some(&install.next_step), install.step_for_hooks.as_ref().filter(|_| has_hooks)];
            steps.into_iter().flatten().map(move |step| format!("{title}: {step}"))
        };
        let next: Vec<_> =
            hosts.iter().filter(|host| !self.mode.dry_run && done.changed.contains(host)).flat_map(steps_of).collect();
        if options.json {
            (done.json["ok"], done.json["rows"], done.json["next"]) =
                ((status == Status::Fine).into(), serde_json::to_value(&rows)?, next.into());
            out!("{:#}", done.json);
        } else {
            // After a change, the steps below ask for trust.
            let is_a_step =
                |row: &Row| row.check == "trust" && row.host.is_some_and(|host| done.changed.contains(&host));
            let (passed, rest): (Vec<_>, Vec<_>) = rows
                .into_iter()
                .filter(|row| options.verbose || !is_a_step(row))
                .partition(|row| row.state == State::Pass && !options.verbose && row.check != "install");
            rows::print(&rest, options);
            if !passed.is_empty() && !options.quiet {
                out!("{} passed; `fnd-gen doctor` lists them", super::print::count(passed.len(), "other check"));
            }
            next.iter().filter(|_| !options.quiet).for_each(|step| out!("next, in {step}"));
        }
        Ok(status)
    }

    fn choose(&self, machine: &Machine, targets: &[Host], catalog: &str) -> Result<Vec<Host>> {
        let mut found = Vec::new();
        for host in targets {
            found.extend(InstallLocation::new(machine, *host, catalog)?.has_host().then_some(*host));
        }
        ensure!(!found.is_empty(), "no host was found on this machine; name one with `--target`");
        if self.yes || self.mode.dry_run {
            return Ok(found);
        }
        if !std::io::stdin().is_terminal() {
            bail!(
                "found {}; name the hosts with `--target`, or take them all with `--yes`",
                found.iter().map(|host| host.id()).collect::<Vec<_>>().join(", ")
            );
        }
        found.retain(|host| super::print::confirm(&format!("Install into {}?", host.title())));
        ensure!(!found.is_empty(), "no host was chosen");
        Ok(found)
    }

    /// Why the name is not this source's to use.
    fn refusal(&self, job: &Job<'_>, others: &[(InstallLocation<'_>, Receipt)]) -> Option<Diagnostic> {
        let (location, earlier) = (&job.location, &job.before.source);
        let error = |message: String, fix: String| {
            Diagnostic::error("not-ours", message).file(location.home.to_string_lossy()).fix(fix)
        };
        if let Some(source) = location.foreign_marketplace() {
            let fix = format!(
                "remove its plugins, then run `{} plugin marketplace remove {}`",
                location.host, location.catalog
            );
            return Some(error(
                format!(
                    "{} has a marketplace named `{}` already, from {source}",
                    location.host.title(),
                    location.catalog
                ),
                fix,
            ));
        }
        if let Some((_, other)) = others.iter().find(|(_, other)| job.steps.iter().any(|step| other.owns(&step.path))) {
            let message = format!("a plugin of this name is installed from the marketplace `{}`", other.catalog);
            return Some(error(message, format!("run `fnd-gen uninstall` for {} first", other.source.display())));
        }
        let is_anothers =
            !job.before.plugins.is_empty() && *earlier != job.after.source && earlier.exists() && !self.mode.force;
        is_anothers.then(|| {
            error(
                format!("`{}` was installed from {}", location.catalog, earlier.display()),
                "`--force` replaces it with this source".into(),
            )
        })
    }
}
