//! Fetches plugins, shows what they would run and what each host loses, and asks the user.

use std::io::IsTerminal;

use anyhow::{Result, bail, ensure};
use serde::Serialize;

use crate::base::words::count;
use crate::generator::cli::options::Options;
use crate::generator::cli::print::{BOLD, confirm, err, out};
use crate::generator::cli::{diagnostics, pipeline};
use crate::generator::fetch::{FetchRequest, Fetched, Origin, Revision};
use crate::generator::model::Loss;

/// A plugin that is about to be installed or updated. The fields are keys of `--json`.
#[derive(Serialize)]
pub(super) struct Offer {
    name: String,
    version: Option<String>,
    source: String,
    commit: Option<String>,
    runs: Vec<String>,
    /// Whether the user has yet to agree to what it runs.
    needs_consent: bool,
    #[serde(skip)]
    lines: Vec<String>,
}

/// A plugin at one version, as it was installed or as it was fetched.
#[derive(Clone, Copy)]
pub(super) struct Release<'a> {
    pub(super) version: Option<&'a str>,
    pub(super) origin: &'a Origin,
}

impl Release<'_> {
    fn describe(self) -> String {
        let commit = self.origin.revisions.last().map(Revision::short_commit);
        match (self.version, commit) {
            (Some(version), Some(commit)) => format!("{version} ({commit})"),
            (Some(text), None) | (None, Some(text)) => text.to_owned(),
            (None, None) => "without a version".to_owned(),
        }
    }
}

impl Offer {
    /// `old` is what the user has agreed to before, if this is an update.
    pub(super) fn new(name: &str, new: Release<'_>, old: Option<Release<'_>>) -> Self {
        let runs = &new.origin.runs;
        let title = BOLD.paint(name);
        let mut lines = Vec::new();
        match old {
            None => {
                lines.push(format!("{title} {}, from {}", new.describe(), new.origin.source));
                lines.push(
                    if runs.commands.is_empty() { "  it starts nothing by itself" } else { "  it will run:" }
                        .to_owned(),
                );
                lines.extend(runs.commands.iter().map(|command| format!("    {command}")));
            }
            Some(old) if old.describe() == new.describe() => lines.push(format!("{title} stays at {}", new.describe())),
            Some(old) => lines.push(format!("{title} {} -> {}", old.describe(), new.describe())),
        }
        if let Some(before) = old.map(|old| &old.origin.runs).filter(|before| *before != runs) {
            lines.push("  what it runs has changed:".to_owned());
            lines.extend(
                before.commands.iter().filter(|line| !runs.commands.contains(line)).map(|line| format!("  - {line}")),
            );
            lines.extend(
                runs.commands.iter().filter(|line| !before.commands.contains(line)).map(|line| format!("  + {line}")),
            );
            if before.commands == runs.commands {
                lines.push("    the commands are the same, and a script differs".to_owned());
            }
        }
        Self {
            name: name.to_owned(),
            version: new.version.map(str::to_owned),
            source: new.origin.source.clone(),
            commit: new.origin.revisions.last().map(|revision| revision.commit.clone()),
            runs: runs.commands.clone(),
            needs_consent: old.is_none_or(|old| old.origin.runs != *runs && !runs.commands.is_empty()),
            lines,
        }
    }
}

/// Says on stderr which address is being fetched, unless `--quiet` is given.
pub(super) fn announcer(options: &Options) -> impl Fn(&str) {
    |address| {
        if !options.quiet {
            err!("fetching {address}");
        }
    }
}

/// Returns `None` once errors have been reported. The source's warnings are for its author, so they are only counted.
pub(super) fn fetch(request: &FetchRequest<'_>, options: &Options) -> Result<Option<Fetched>> {
    let fetched = match request.fetch()? {
        Ok(fetched) => fetched,
        Err(mistakes) => {
            pipeline::fail(&mistakes, options);
            return Ok(None);
        }
    };
    let warnings = &fetched.plan.diagnostics;
    if options.verbose && !options.json {
        diagnostics::print(warnings, options);
    } else if !warnings.is_empty() && !options.quiet && !options.json {
        err!("the source has {}, which `--verbose` shows", count(warnings.len(), "warning"));
    }
    Ok(Some(fetched))
}

/// Shows the offers and the losses, and fails unless the user agrees. With `is_settled`, nobody is asked.
pub(super) fn ask(offers: &[Offer], losses: &[Loss], is_settled: bool, options: &Options) -> Result<()> {
    let must_ask = !is_settled && offers.iter().any(|offer| offer.needs_consent);
    let lines = offers.iter().flat_map(|offer| offer.lines.clone()).chain(loss_lines(losses, options));
    for line in lines {
        if !options.json && !options.quiet {
            out!("{line}");
        } else if must_ask {
            err!("{line}");
        }
    }
    if !must_ask {
        return Ok(());
    }
    if !std::io::stdin().is_terminal() {
        bail!("nothing was changed, as there is no terminal to ask on; read the above, and agree with `--yes`");
    }
    ensure!(confirm("Go ahead?"), "nothing was changed");
    Ok(())
}

/// Sums up what the hosts cannot do. With `--verbose`, each loss follows its kind.
fn loss_lines(losses: &[Loss], options: &Options) -> Vec<String> {
    if losses.is_empty() {
        return Vec::new();
    }
    let hint = if options.verbose { "" } else { " (`--verbose` explains each)" };
    let mut lines = vec![format!("what the hosts lose{hint}:")];
    lines.extend(pipeline::losses::summary(losses.iter().collect(), options.verbose));
    lines
}
