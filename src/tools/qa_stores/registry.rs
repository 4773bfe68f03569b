//! `qa-stores.json`, which holds storefront passwords and so is private to the user.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::ErrorKind;
use std::path::Path;

use anyhow::Result;
use serde::{Deserialize, Serialize};

use crate::base::{folders, paths, system};
use crate::protocol::sandbox;
use crate::tools::failure::Status;
use crate::tools::file::write_whole;

/// The version of the file's format.
const FORMAT: u32 = 1;

/// The file's content. A key that this version does not know is refused, since writing the file would lose it.
#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Registry {
    format: u32,
    /// Each store, by its domain.
    pub(super) stores: BTreeMap<String, Store>,
}

/// What is known of one store. A text that was never set is empty.
#[derive(Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(super) struct Store {
    pub(super) alias: String,
    pub(super) password: String,
    /// Each theme's label, by its id.
    pub(super) themes: BTreeMap<u64, String>,
    pub(super) default_theme: Option<u64>,
    pub(super) note: String,
}

impl Registry {
    /// Reads the file. A missing one is an empty registry.
    pub(super) fn read(path: &Path) -> Result<Self> {
        let text = match std::fs::read_to_string(path) {
            Ok(text) => text,
            Err(error) if error.kind() == ErrorKind::NotFound => {
                return Ok(Self { format: FORMAT, stores: BTreeMap::new() });
            }
            Err(error) => return Err(unreadable(path, &format!("cannot be read: {error}"))),
        };
        let registry: Self = serde_json::from_str(text.trim_start_matches('\u{feff}')).map_err(|error| {
            // The parser's own message could quote a password.
            unreadable(path, &format!("has a mistake at line {}, or is from a newer version", error.line()))
        })?;
        if registry.format != FORMAT {
            return Err(unreadable(path, &format!("has format {}", registry.format)));
        }
        Ok(registry)
    }

    /// Writes the file. The caller must call `lock` before it reads the registry, and hold the lock until now.
    pub(super) fn write(&self, path: &Path) -> Result<()> {
        // `write_whole` keeps the permissions of an existing file, so that file is made private first. This fails if
        // there is no file yet, which is fine: `write_whole` makes a new file private.
        system::make_private(path).ok();
        let text = format!("{}\n", serde_json::to_string_pretty(self)?);
        write_whole(&paths::resolve_links(path), text.as_bytes())
    }

    /// Returns the domain of the store that has this domain or, failing that, this alias.
    pub(super) fn resolve(&self, domain_or_alias: &str) -> Result<String> {
        let domain = host_of(domain_or_alias);
        if self.stores.contains_key(&domain) {
            return Ok(domain);
        }
        let alias = domain_or_alias.trim().to_lowercase();
        let with_alias: Vec<_> = self.stores.iter().filter(|(_, store)| store.has_alias(&alias)).collect();
        match with_alias[..] {
            [] => Err(no_such_store(domain_or_alias)),
            [(domain, _)] => Ok(domain.clone()),
            _ => Err(Status::Refused.because("ambiguous_alias", "several stores have that alias; use the domain")),
        }
    }
}

impl Store {
    fn has_alias(&self, lower_case_alias: &str) -> bool {
        !self.alias.is_empty() && self.alias.to_lowercase() == lower_case_alias
    }
}

/// Keeps other runs from changing the registry at `path`, until the result is dropped.
pub(super) fn lock(path: &Path) -> Result<File> {
    lock_folder(&path.with_file_name(""))
        .map_err(|error| Status::Setup.because("registry_unlockable", sandbox::with_remedy(&error)))
}

fn lock_folder(folder: &Path) -> Result<File> {
    folders::create_private(folder)?;
    let lock = system::open_lock_of(folder)?;
    lock.lock()?;
    Ok(lock)
}

/// Takes the host, in lower case, from an address that may have a scheme, a user, a port or a path.
pub(super) fn host_of(address: &str) -> String {
    let address = address.trim();
    let without_scheme = address.split_once("://").map_or(address, |(_, rest)| rest);
    let authority = without_scheme.split(['/', '?', '#']).next().unwrap_or("");
    let host_and_port = authority.rsplit('@').next().unwrap_or("");
    host_and_port.split(':').next().unwrap_or("").to_lowercase()
}

pub(super) fn no_such_store(wanted: &str) -> anyhow::Error {
    let hint = format!("nothing matches `{}`; `qa-stores list` shows the stores", host_of(wanted));
    Status::Refused.because("no_such_store", hint)
}

fn unreadable(path: &Path, cause: &str) -> anyhow::Error {
    Status::Setup.because("registry_unreadable", format!("{} {cause}; it is left as it is", path.display()))
}
