//! The rows that only the host itself can answer.

use anyhow::{Context, Result};
use semver::Version;

use super::Doctor;
use crate::generator::host::Names;
use crate::generator::install::{Receipt, Site};
use crate::generator::model::Plugin;
use crate::generator::plan::plugin_folder;
use crate::generator::rig::{Driver, Inventory};
use crate::generator::tree::{self, Tree};
use crate::generator::verify::expected::Expected;
use crate::generator::verify::{Row, driver, some_of};

impl Doctor<'_> {
    pub(super) fn ask_host(&self, site: &Site<'_>, receipt: &Receipt) -> Vec<Row> {
        let title = site.host.title();
        let driver = match driver(site.host) {
            None => {
                return vec![Row::skip(
                    "loaded",
                    format!("{title} has no way to ask what it loaded; look in its plugin settings"),
                )];
            }
            Some(_) if !self.probe => return vec![Row::skip("loaded", "the host was not asked")],
            Some(_) if !site.has_host() => return vec![Row::skip("host", format!("{title} is not on PATH"))],
            Some(driver) => driver,
        };
        let unanswered = |check, error: anyhow::Error| {
            Row::fail(check, format!("{error:#}"), format!("start {title} yourself, and mend what it reports"))
        };
        let version = self.version(driver).unwrap_or_else(|error| unanswered("host", error));
        if version.state == crate::generator::verify::State::Fail {
            return vec![version];
        }
        let plugins: Vec<_> =
            self.selected(site.host).into_iter().filter(|plugin| receipt.plugins.contains_key(&plugin.name)).collect();
        let names = Names::assign(site.host, &self.plan.select(site.host, &[]), &mut Vec::new());
        let outputs: Vec<_> =
            plugins.iter().map(|plugin| tree::subtree(&self.plan.output, &plugin_folder(site.host, plugin))).collect();
        let expected: Vec<_> = plugins
            .iter()
            .zip(&outputs)
            .map(|(plugin, files)| Expected::of(site.host, plugin, &names, files))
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
        rows.extend(self.models(driver, &outputs).unwrap_or_else(|error| Some(unanswered("models", error))));
        rows
    }

    fn version(&self, driver: &dyn Driver) -> Result<Row> {
        let said = self.machine.output(self.machine.command(driver.program()).arg("--version"))?;
        let found = said
            .split_whitespace()
            .find_map(|word| Version::parse(word).ok())
            .with_context(|| format!("`{} --version` names no version", driver.program()))?;
        let tested = Version::parse(driver.tested_version())?;
        Ok(match found.cmp(&tested) {
            std::cmp::Ordering::Equal => Row::pass("host", format!("version {found}")),
            order => {
                let detail = format!(
                    "version {found} is {} than the tested {tested}",
                    if order.is_gt() { "newer" } else { "older" }
                );
                Row::warn(
                    "host",
                    detail,
                    format!("`fnd-gen smoke --target {}` proves the plugin on it", driver.program()),
                )
            }
        })
    }

    /// `None` if nothing pins a model.
    fn models(&self, driver: &dyn Driver, outputs: &[Tree]) -> Result<Option<Row>> {
        let files = outputs.iter().flatten().filter(|(path, _)| {
            path.as_str() == "plugin.js" || path.is_within("agents") && path.as_str().ends_with(".toml")
        });
        let mut pinned: Vec<_> = files.flat_map(|(_, file)| pinned_models(file.text().unwrap_or(""))).collect();
        pinned.sort();
        pinned.dedup();
        if pinned.is_empty() {
            return Ok(None);
        }
        let known = driver.models(self.machine)?;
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

/// The models in a Codex role, or in OpenCode's registry.
fn pinned_models(text: &str) -> Vec<String> {
    let model = |settings: &serde_json::Value| settings["model"].as_str().map(str::to_owned);
    match crate::generator::verify::scenario::registry(text) {
        Some(registry) => ["agents", "commands"]
            .iter()
            .filter_map(|key| registry[key].as_object())
            .flatten()
            .filter_map(|(_, entry)| model(&entry["config"]))
            .collect(),
        None => toml_edit::de::from_str(text).ok().as_ref().and_then(model).into_iter().collect(),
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
        loaded.hooks.iter().filter(|(id, _)| expected.iter().any(|plugin| plugin.is_plugin(id))).collect();
    match ours.iter().filter(|(_, trusted)| !trusted).count() {
        _ if ours.is_empty() => None,
        0 => Some(Row::pass("trust", "every hook is trusted")),
        untrusted => Some(Row::warn(
            "trust",
            format!("{untrusted} of {} hooks are not trusted, and do not run", ours.len()),
            "review them with /hooks in the host",
        )),
    }
}
