//! Finds what `init --release` needs: the repository's address, its README, and the catalogs that users have added.

use std::collections::BTreeMap;

use serde::Serialize;
use serde_json::Value;

use super::notes::{Note, Notes};
use crate::base::text::BYTE_ORDER_MARK;
use crate::generator::install::host_files::read_json;
use crate::generator::model::{CATALOG, MANIFEST};
use crate::generator::source::Project;
use crate::generator::source::packaging::packaging;
use crate::generator::tree::GitProgram;
use crate::protocol::Host;

const README: &str = "README.md";

/// The values for `[release]` and `[own-catalogs]`.
#[derive(Serialize)]
pub(crate) struct Publication {
    url: String,
    readme: Option<&'static str>,
    catalog_hosts: Vec<Host>,
    /// The folder of each entry of Claude Code's catalog, by the entry's name.
    catalog_folders: BTreeMap<String, String>,
}

impl Publication {
    /// Returns `None` if the address is not known, or if hosts would not find the project's catalogs there.
    pub(crate) fn of(project: &Project, notes: &mut Notes) -> Option<Self> {
        if !project.root.join(".git").exists() {
            return None;
        }
        let url = address_of_origin(project).or_else(|| address_in_manifest(project))?;
        let mut catalog_hosts = Vec::new();
        for host in Host::all() {
            let catalog = host.facts().plugins.catalog.as_deref();
            let Some(path) = catalog.filter(|path| project.root.join(path).is_file()) else { continue };
            if packaging(host).publish.catalog_follows_branch() {
                let detail = "`build` points its entries at the dist branch, so push that change with a release";
                notes.taken_over.push(Note::new(path, detail));
            } else {
                notes.left.push(Note::new(path, format!("{} cannot be pointed at the dist branch", host.title())));
            }
            catalog_hosts.push(host);
        }
        Some(Self {
            url,
            readme: project.root.join(README).is_file().then_some(README),
            catalog_hosts,
            catalog_folders: folders_in_catalog(project),
        })
    }
}

fn address_of_origin(project: &Project) -> Option<String> {
    let remote = GitProgram::in_folder(&project.root).text(&["config", "--get", "remote.origin.url"]).ok()?;
    public_address(&remote)
}

fn address_in_manifest(project: &Project) -> Option<String> {
    public_address(read_json(&project.source.join(MANIFEST))["repository"].as_str()?)
}

/// The address from which anyone can clone. A user's name or token in it must not reach the README.
fn public_address(remote: &str) -> Option<String> {
    let (scheme, host, path) = match remote.trim_start_matches("git+").split_once("://") {
        Some((scheme, rest)) => {
            let (host, path) = rest.split_once('/')?;
            (scheme, host, path)
        }
        None => {
            let (host, path) = remote.split_once(':')?;
            ("ssh", host, path)
        }
    };
    let host = host.rsplit('@').next()?;
    match scheme {
        "http" | "https" => Some(format!("{scheme}://{host}/{path}")),
        "ssh" | "git" => Some(format!("https://{}/{path}", host.split(':').next()?)),
        _ => None,
    }
}

fn folders_in_catalog(project: &Project) -> BTreeMap<String, String> {
    let mut folders = BTreeMap::new();
    if project.source != project.root {
        return folders;
    }
    let catalog = std::fs::read_to_string(project.root.join(CATALOG)).unwrap_or_default();
    let catalog: Value = serde_json::from_str(catalog.trim_start_matches(BYTE_ORDER_MARK)).unwrap_or_default();
    for entry in catalog["plugins"].as_array().into_iter().flatten() {
        if let (Some(name), Some(folder)) = (entry["name"].as_str(), entry["source"].as_str()) {
            folders.insert(name.to_owned(), folder.to_owned());
        }
    }
    folders
}

#[cfg(test)]
mod tests {
    use super::public_address;

    #[test]
    fn an_address_loses_its_credentials_and_needs_no_key() {
        for remote in [
            "git@example.com:o/r.git",
            "ssh://git@example.com:22/o/r.git",
            "https://me:t0ken@example.com/o/r.git",
            "git+https://example.com/o/r.git",
        ] {
            assert_eq!(public_address(remote).as_deref(), Some("https://example.com/o/r.git"), "{remote}");
        }
        assert_eq!(public_address("../elsewhere"), None);
        assert_eq!(public_address("file:///srv/r.git"), None);
    }
}
