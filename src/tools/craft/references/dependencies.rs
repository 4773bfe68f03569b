//! The direct dependencies that the manifests at a project's root declare.

use std::collections::BTreeSet;
use std::path::Path;

use anyhow::Result;
use serde_json::Value;

use crate::project::checkout;
use crate::protocol::codec::items;
use crate::protocol::parse_toml;
use crate::tools::failure::Status;
use crate::tools::http::is_alphanumeric_or;

/// Each dependency as its ecosystem and its name. A project has dozens of tools for development, so of those only the
/// ones in `sources` count.
pub(super) fn of(root: &Path, sources: &Value) -> Result<BTreeSet<(&'static str, String)>> {
    let package = manifest(root, "package.json", |text| serde_json::from_str(text).map_err(|error| error.to_string()))?;
    let cargo = manifest(root, "Cargo.toml", parse_toml)?;
    let pyproject = manifest(root, "pyproject.toml", parse_toml)?;
    let requirements = checkout::read(root, &root.join("requirements.txt")).unwrap_or_default();

    let mut found = BTreeSet::new();
    for (ecosystem, table) in [
        ("npm", &package["dependencies"]),
        ("crates", &cargo["dependencies"]),
        ("crates", &cargo["workspace"]["dependencies"]),
        ("pypi", &pyproject["tool"]["poetry"]["dependencies"]),
    ] {
        found.extend(table.as_object().into_iter().flatten().map(|(name, _)| (ecosystem, name.clone())));
    }
    let for_development = package["devDependencies"].as_object().into_iter().flatten().map(|(name, _)| name);
    found.extend(for_development.filter(|name| sources["npm"][name].is_string()).map(|name| ("npm", name.clone())));
    let listed = items(&pyproject["project"]["dependencies"]).iter().filter_map(Value::as_str);
    found.extend(listed.chain(requirements.lines()).filter_map(python_name).map(|name| ("pypi", name)));
    // A name becomes part of a file's.
    found.retain(|(_, name)| is_alphanumeric_or(name, "-_.@/") && name != "python");
    Ok(found)
}

/// A missing manifest is null.
fn manifest(root: &Path, name: &str, parse: fn(&str) -> Result<Value, String>) -> Result<Value> {
    if !root.join(name).exists() {
        return Ok(Value::Null);
    }
    let parsed = checkout::read(root, &root.join(name)).and_then(|text| parse(&text));
    parsed.map_err(|cause| Status::Setup.because("manifest_unreadable", format!("{name}: {cause}")))
}

/// The name in a requirement such as `Flask_Login[extra]>=2`. A comment, an option and an address have none.
fn python_name(requirement: &str) -> Option<String> {
    let requirement = requirement.trim();
    let name = requirement.split(|c: char| !c.is_ascii_alphanumeric() && !"-_.".contains(c)).next()?;
    let is_address = requirement[name.len()..].starts_with(['+', ':', '/']);
    (name.starts_with(char::is_alphanumeric) && !is_address).then(|| name.to_lowercase().replace(['_', '.'], "-"))
}
