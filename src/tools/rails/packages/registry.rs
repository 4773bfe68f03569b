//! Finds the registry that a package manager would ask, from its variables and its configuration files.
//!
//! There is none if its word would not be final: a private registry hides a package from a request without a token, and
//! with a second index a package may be in either.

use std::path::{Path, PathBuf};

use serde_json::Value;

use super::Ecosystem;
use crate::base::folders::xdg_folder;
use crate::base::text::BYTE_ORDER_MARK;
use crate::protocol::parse_toml;

const NPM: &str = "https://registry.npmjs.org";
const PYPI: &str = "https://pypi.org/simple";
const CRATES: &str = "https://index.crates.io";

/// `named` is a registry that the command itself has given.
pub(super) fn configured(ecosystem: Ecosystem, folder: &Path, name: &str, named: Option<&str>) -> Option<String> {
    let address = match ecosystem {
        Ecosystem::Npm => for_npm(folder, name, named),
        Ecosystem::Pypi => for_pypi(folder, named),
        Ecosystem::Crates => named.map(str::to_owned).or_else(|| for_crates(folder)),
    };
    address.filter(|address| address.starts_with("http") && !address.contains('$'))
}

fn for_npm(folder: &Path, name: &str, named: Option<&str>) -> Option<String> {
    let others = texts_from(folder, &[".yarnrc", ".yarnrc.yml", "bunfig.toml", "pnpm-workspace.yaml"]);
    if named.is_none() && others.to_lowercase().contains("registr") {
        return None;
    }
    let npmrc = texts_from(folder, &[".npmrc"]);
    let scope = name.split_once('/').map(|(scope, _)| scope);
    let address = scope
        .and_then(|scope| setting(&npmrc, &format!("{scope}:registry")))
        .or(named.map(str::to_owned))
        .or_else(|| variable(&["npm_config_registry", "NPM_CONFIG_REGISTRY"]))
        .or_else(|| setting(&npmrc, "registry"))
        .unwrap_or_else(|| NPM.to_owned());
    let may_be_private = scope.is_some() || !address.starts_with(NPM);
    let signs_in = npmrc.contains("_auth") || npmrc.contains("_password");
    (!(may_be_private && signs_in)).then_some(address)
}

fn for_pypi(folder: &Path, named: Option<&str>) -> Option<String> {
    let user_file = xdg_folder("XDG_CONFIG_HOME", ".config").map(|config| config.join("pip/pip.conf"));
    let files = variable(&["PIP_CONFIG_FILE"]).map(PathBuf::from).into_iter().chain(user_file);
    let pip_config =
        [texts_of(files), texts_from(folder, &[".pip/pip.conf"]), texts_of(["/etc/pip.conf".into()])].concat();
    let project = texts_from(folder, &["pyproject.toml", "uv.toml"]);
    let has_other_index = variable(&["PIP_EXTRA_INDEX_URL", "PIP_FIND_LINKS", "UV_INDEX", "UV_EXTRA_INDEX_URL"])
        .is_some()
        || ["extra-index-url", "find-links"].iter().any(|key| pip_config.contains(key))
        || ["index]]", "source]]", "index-url"].iter().any(|key| project.contains(key));
    let address = named
        .map(str::to_owned)
        .or_else(|| variable(&["PIP_INDEX_URL", "UV_DEFAULT_INDEX", "UV_INDEX_URL"]))
        .or_else(|| setting(&pip_config, "index-url"))
        .unwrap_or_else(|| PYPI.to_owned());
    (!has_other_index).then_some(address)
}

fn for_crates(folder: &Path) -> Option<String> {
    let user_file = xdg_folder("CARGO_HOME", ".cargo").map(|home| home.join("config.toml"));
    for file in folder.ancestors().map(|above| above.join(".cargo/config.toml")).chain(user_file) {
        let config: Value = parse_toml(&texts_of([file])).ok()?;
        if !config["registry"]["default"].is_null() {
            return None;
        }
        if let Some(other) = config["source"]["crates-io"]["replace-with"].as_str() {
            let index = config["source"][other]["registry"].as_str().or(config["registries"][other]["index"].as_str());
            return index?.strip_prefix("sparse+").map(str::to_owned);
        }
    }
    Some(CRATES.to_owned())
}

/// The files of these names in `folder`, above it and in the home folder, as one text with the nearest first.
fn texts_from(folder: &Path, names: &[&str]) -> String {
    let folders = folder.ancestors().map(Path::to_owned).chain(std::env::home_dir());
    texts_of(folders.flat_map(|above| names.iter().map(move |name| above.join(name))))
}

fn texts_of(files: impl IntoIterator<Item = PathBuf>) -> String {
    let texts = files.into_iter().filter(|file| file.is_file()).filter_map(|file| std::fs::read_to_string(file).ok());
    texts.map(|text| format!("{}\n", text.trim_start_matches(BYTE_ORDER_MARK))).collect()
}

/// The first value of `key` in lines of the form `key = value`.
fn setting(text: &str, key: &str) -> Option<String> {
    let (_, value) = text.lines().filter_map(|line| line.split_once('=')).find(|(name, _)| name.trim() == key)?;
    Some(value.trim().trim_matches(['"', '\'']).to_owned())
}

fn variable(names: &[&str]) -> Option<String> {
    names.iter().find_map(|name| std::env::var(name).ok().filter(|value| !value.is_empty()))
}
