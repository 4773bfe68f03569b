//! The rows that only the host itself can answer.

use anyhow::{Context, Result};
use semver::Version;

use super::Doctor;
use crate::generator::install::{InstallLocation, Receipt};
use crate::generator::model::Plugin;
use crate::generator::plan::plugin_folder;
use crate::generator::rig::{Driver, Inventory};
use crate::generator::translate::Names;
use crate::generator::tree::{self, Tree};
use crate::generator::verify::expected::Expected;
use crate::generator::verify::probe::{Probe, probe};
use crate::generator::verify::{Row, some_of};
use crate::protocol::Host;

impl Doctor<'_> {
    pub(super) fn ask_host(&self, location: &InstallLocation<'_>, receipt: &Receipt) -> Vec<Row> {
        let title = location.host.title();
        let probe = match probe(location.host) {
            None => {
                return vec![Row::skip(
                    "loaded",
                    format!("{title} has no way to ask what it loaded; look in its plugin settings"),
                )];
            }
            Some(_) if !self.probe => return vec![Row::skip("loaded", "the host was not asked")],
            Some(_) if !location.has_host() => return vec![Row::skip("host", format!("{title} is not on PATH"))],
            Some(probe) => probe,
        };
        let driver = probe.driver();
        let unanswered = |check, error: anyhow::Error| {
            Row::fail(check, format!("{error:#}"), format!("start {title} yourself, and mend what it reports"))
        };
        let version = self.version(location.host, driver).unwrap_or_else(|error| unanswered("host", error));
        if version.state == crate::generator::verify::State::Fail {
            return vec![version];
        }
        let plugins: Vec<_> = self
            .selected(location.host)
            .into_iter()
            .filter(|plugin| receipt.plugins.contains_key(&plugin.name))
            .collect();
        let names = Names::assign(location.host, &self.plan.select(location.host, &[]), &mut Vec::new());
        let outputs: Vec<_> = plugins
            .iter()
            .map(|plugin| tree::subtree(&self.plan.output, &plugin_folder(location.host, plugin)))
            .collect();
        let expected: Vec<_> = plugins
            .iter()
            .zip(&outputs)
            .map(|(plugin, files)| Expected::of(location.host, probe, plugin, &names, files))
            .collect();
        let mut rows = vec![version];
        match driver.inventory(self.machine) {
            Ok(loaded) => rows.extend(
                [Some(loaded_row(driver, &plugins, &expected, &loaded)), trust_row(&expected, &loaded)]
                    .into_iter()
                    .flatten(),
            ),
            Err(error) => rows.push(unanswered("loaded", error)),
        }
        rows.extend(self.models(probe, &outputs).unwrap_or_else(|error| Some(unanswered("models", error))));
        rows
    }

    fn version(&self, host: Host, driver: &dyn Driver) -> Result<Row> {
        let said = self.machine.output(self.machine.command(driver.program()).arg("--version"))?;
        let found = said
            .split_whitespace()
            .find_map(|word| Version::parse(word).ok())
            .with_context(|| format!("`{} --version` names no version", driver.program()))?;
        let tested =
            Version::parse(host.facts().tested_version.as_deref().context("no version of the host was tested")?)?;
        Ok(match found.cmp(&tested) {
            std::cmp::Ordering::Equal => Row::pass("host", format!("version {found}")),
            order => {
                let detail = format!(
                    "version {found} is {} than the tested {tested}",
                    if order.is_gt() { "newer" } else { "older" }
                );
                Row::warn("host", detail, format!("`fnd-gen smoke --target {host}` proves the plugin on it"))
            }
        })
    }

    /// `None` if nothing pins a model.
    fn models(&self, probe: &dyn Probe, outputs: &[Tree]) -> Result<Option<Row>> {
        let mut pinned: Vec<_> = outputs.iter().flat_map(|files| probe.pinned_models(files)).collect();
        pinned.sort();
        pinned.dedup();
        if pinned.is_empty() {
            return Ok(None);
        }
        let known = probe.driver().models(self.machine)?;
        let unknown: Vec<_> = pinned.iter().filter(|model| !known.contains(model)).collect();
        Ok(Some(match unknown[..] {
            [] => Row::pass("models", format!("the host has {}", some_of(&pinned))),
            _ => Row::fail(
                "models",
                format!("the host does not list {}", some_of(&unknown)),
                "sign in to its provider, or correct `[models]` in fnd-gen.toml",
            ),
        }))
    }
}

fn loaded_row(driver: &dyn Driver, plugins: &[&Plugin], expected: &[Expected], loaded: &Inventory) -> Row {
    let fix = "enable the plugin in the host, or install it again";
    let absent: Vec<_> = plugins
        .iter()
        .zip(expected)
        .filter(|(_, plugin)| !loaded.plugins.iter().any(|listed| plugin.is_plugin(listed)))
        .map(|(plugin, _)| &plugin.name)
        .collect();
    let unlisted: Vec<_> = expected.iter().flat_map(|plugin| plugin.unlisted(driver, loaded)).collect();
    let is_ours = |warning: &&String| {
        plugins
            .iter()
            .any(|plugin| ["/", "@", ":"].iter().any(|after| warning.contains(&format!("{}{after}", plugin.name))))
    };
    match loaded.warnings.iter().find(is_ours) {
        _ if !absent.is_empty() => Row::fail("loaded", format!("the host has not enabled {}", some_of(&absent)), fix),
        Some(warning) => {
            Row::fail("loaded", format!("the host says: {warning}"), "mend that in the source, and install again")
        }
        None if !unlisted.is_empty() => {
            Row::fail("loaded", format!("the host does not list {}", some_of(&unlisted)), fix)
        }
        None => Row::pass("loaded", "the host lists it, with no warning"),
    }
}

/// `None` on a host that does not ask for trust.
fn trust_row(expected: &[Expected], loaded: &Inventory) -> Option<Row> {
    let ours: Vec<_> =
        loaded.hooks.iter().filter(|hook| expected.iter().any(|plugin| plugin.is_plugin(&hook.plugin))).collect();
    match ours.iter().filter(|hook| !hook.is_trusted).count() {
        _ if ours.is_empty() => None,
        0 => Some(Row::pass("trust", "every hook is trusted")),
        untrusted => Some(Row::warn(
            "trust",
            format!("{untrusted} of {} hooks are not trusted, and do not run", ours.len()),
            "review them with /hooks in the host",
        )),
    }
}
