//! `fnd-tools update-check`: whether the plugin's marketplace has a newer version than the one that is installed.
//!
//! A folder is asked for its manifest, and a git repository for its release tags, which are named `PLUGIN--vVERSION`.

use std::path::Path;
use std::time::Duration;

use anyhow::{Context, Result};
use semver::Version;
use serde_json::Value;

use super::failure::Status;
use super::git::git;
use super::report::say;
use crate::base::folders::{readable_entries, xdg_folder};
use crate::base::{paths, process};
use crate::protocol::Host;
use crate::protocol::policy::Policy;
use crate::runtime;

const MANIFEST: &str = ".claude-plugin/plugin.json";
const CATALOG: &str = ".claude-plugin/marketplace.json";
const TIME_LIMIT: Duration = Duration::from_secs(20);

/// The arguments of `fnd-tools update-check`.
#[derive(clap::Args)]
pub(super) struct UpdateCheck {
    /// The marketplace's folder or git address [default: the one that the plugin came from]
    #[arg(long, value_name = "SOURCE")]
    from: Option<String>,
}

impl UpdateCheck {
    pub(super) fn run(&self) -> Result<()> {
        let (policy, plugin_root) = runtime::read_policy()?;
        let installed = parse_version(policy.version.as_deref()).context("the plugin has no version to compare")?;
        say("installed", &installed);
        let source = self.from.clone().or_else(|| source_of(&policy, &plugin_root));
        let source = source.ok_or_else(|| {
            Status::Refused.because("marketplace_unknown", "nothing says where the plugin came from; give `--from`")
        })?;
        let latest = latest_version(&source, &policy.plugin)?;
        say("latest", &latest);
        say("status", if latest > installed { "stale" } else { "current" });
        Ok(())
    }
}

/// Where the plugin came from, by the first of these that knows: our install's receipt, the host's clone of the
/// marketplace, the plugin's own clone, and its manifest.
fn source_of(policy: &Policy, plugin_root: &Path) -> Option<String> {
    source_in_receipt(&policy.plugin, plugin_root)
        .or_else(|| origin_of_marketplace_clone(plugin_root))
        .or_else(|| origin_of(plugin_root))
        .or_else(|| policy.repository.clone())
}

/// A host may run a copy of the installed folder, so a receipt that lists the plugin elsewhere is the second choice.
fn source_in_receipt(plugin: &str, plugin_root: &Path) -> Option<String> {
    let data_folder = xdg_folder("XDG_DATA_HOME", ".local/share")?.join("fnd-gen");
    let files = Host::all().flat_map(|host| readable_entries(&data_folder.join(host.id())));
    let receipts: Vec<_> =
        files.map(|file| read_json(&file.path())).filter(|receipt| receipt["plugins"][plugin].is_object()).collect();
    let for_this_copy = receipts.iter().find(|receipt| {
        let root = receipt["plugins"][plugin]["root"].as_str();
        root.is_some_and(|root| paths::resolve_links(root.as_ref()) == paths::resolve_links(plugin_root))
    });
    let receipt = for_this_copy.or(receipts.first())?;
    let fetched_from = receipt["plugins"][plugin]["origin"]["source"].as_str();
    match fetched_from {
        Some(address) => Some(without_ref(address)),
        None => receipt["source"].as_str().map(str::to_owned),
    }
}

/// Turns an address as `fnd-gen install` takes it, such as `owner/repo@v1`, into one that git takes.
fn without_ref(address: &str) -> String {
    if Path::new(address).is_dir() {
        return address.to_owned();
    }
    let path_start = address.find("://").map_or(0, |scheme_end| scheme_end + "://".len());
    let first_slash = address[path_start..].find('/').map_or(address.len(), |slash| path_start + slash);
    let end = address[first_slash..].find('@').map_or(address.len(), |at| first_slash + at);
    let address = &address[..end];
    if address.contains(':') { address.to_owned() } else { format!("https://github.com/{address}.git") }
}

/// Some hosts run a plugin from `HOME/plugins/cache/MARKETPLACE/PLUGIN/VERSION`, and keep the marketplace's clone nearby.
fn origin_of_marketplace_clone(plugin_root: &Path) -> Option<String> {
    let marketplace = plugin_root.parent()?.parent()?;
    let host_home = marketplace.parent().filter(|folder| folder.ends_with("plugins/cache"))?.parent()?.parent()?;
    let name = marketplace.file_name()?;
    let clone_folders = Host::all().filter_map(|host| host.facts().plugins.marketplace_clones.as_ref());
    clone_folders.map(|folder| host_home.join(folder).join(name)).find_map(|clone| origin_of(&clone))
}

/// The address that `folder` was cloned from, if it is the top of a clone.
fn origin_of(folder: &Path) -> Option<String> {
    if !folder.join(".git").exists() {
        return None;
    }
    git(folder, &["remote", "get-url", "origin"]).ok()
}

fn latest_version(source: &str, plugin: &str) -> Result<Version> {
    let version = match version_in_folder(Path::new(source), plugin) {
        Some(version) => Some(version),
        None => latest_tag(source, plugin)?,
    };
    version.ok_or_else(|| Status::Failed.because("no_release", format!("the marketplace has no release of {plugin}")))
}

/// The plugin's version in a folder that is the plugin itself, or a marketplace that lists it.
fn version_in_folder(folder: &Path, plugin: &str) -> Option<Version> {
    let catalog = read_json(&folder.join(CATALOG));
    let entries = catalog["plugins"].as_array().map(Vec::as_slice).unwrap_or_default();
    let listed_folders = entries.iter().filter_map(|entry| entry["source"].as_str());
    let mut manifests = listed_folders.chain(["."]).map(|path| read_json(&folder.join(path).join(MANIFEST)));
    parse_version(manifests.find(|manifest| manifest["name"] == plugin)?["version"].as_str())
}

/// The highest version among the repository's release tags, apart from pre-releases.
fn latest_tag(address: &str, plugin: &str) -> Result<Option<Version>> {
    let mut list_tags = process::command("git");
    list_tags.args(["ls-remote", "--tags", "--refs", "--", address]).env("GIT_TERMINAL_PROMPT", "0");
    let no_input = String::new();
    let listing = match process::run(list_tags, no_input, TIME_LIMIT) {
        Ok(ran) if ran.status == 0 => ran.stdout,
        // Git's message is left out, since it repeats the address, which may hold a token.
        _ => return Err(Status::Failed.because("marketplace_unreachable", "git could not list the marketplace's tags")),
    };
    let prefix = format!("refs/tags/{plugin}--v");
    let versions = listing.lines().filter_map(|line| parse_version(Some(line.split_once(&prefix)?.1)));
    Ok(versions.filter(|version| version.pre.is_empty()).max())
}

fn parse_version(text: Option<&str>) -> Option<Version> {
    Version::parse(text?).ok()
}

/// A file that is missing or is not JSON counts as `null`.
fn read_json(path: &Path) -> Value {
    let text = std::fs::read_to_string(path).unwrap_or_default();
    serde_json::from_str(text.trim_start_matches('\u{feff}')).unwrap_or_default()
}
