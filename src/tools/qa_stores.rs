//! `fnd-tools qa-stores`: one private file of the stores that a person tests on.

use std::collections::BTreeMap;
use std::path::Path;

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};

use super::file::write_whole;
use super::report::{Status, print, row, say};
use crate::base::folders;

const FORMAT: u32 = 1;

#[derive(clap::Subcommand)]
pub(super) enum QaStores {
    /// Every store, without its password
    List {
        /// Print one JSON object
        #[arg(long)]
        json: bool,
    },
    /// One store, by its domain or alias, with its password
    Get {
        /// Its domain or alias
        store: String,
    },
    /// The stores whose domain, alias, note or theme labels hold this text
    Find {
        /// In any case
        text: String,
    },
    /// Add a store, or change it
    Set(Change),
    /// Remove a store
    Unset {
        /// Its domain or alias
        store: String,
    },
    /// Print the file's path
    Path,
}

#[derive(clap::Args)]
pub(super) struct Change {
    /// Such as shop.myshopify.com
    domain: String,
    /// A short name for it
    #[arg(long)]
    alias: Option<String>,
    /// The storefront's; an empty one marks it as open
    #[arg(long, allow_hyphen_values = true)]
    password: Option<String>,
    /// Read the password from standard input instead
    #[arg(long, conflicts_with = "password")]
    password_stdin: bool,
    /// Add a theme, or change its label; repeat it for several
    #[arg(long, value_name = "ID[:LABEL]")]
    theme: Vec<String>,
    /// The theme to test when a ticket names none
    #[arg(long, value_name = "ID")]
    default_theme: Option<u64>,
    /// Anything worth knowing about it
    #[arg(long, allow_hyphen_values = true)]
    note: Option<String>,
}

/// A key that this version does not know would be lost by writing the file, so it is refused.
#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Registry {
    format: u32,
    stores: BTreeMap<String, Store>,
}

#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Store {
    alias: String,
    password: String,
    /// From id to label.
    themes: BTreeMap<u64, String>,
    default_theme: Option<u64>,
    note: String,
}

impl QaStores {
    pub(super) fn run(&self) -> Result<()> {
        let folder = folders::xdg_folder("XDG_CONFIG_HOME", ".config").context("there is no home folder")?.join("fnd");
        let path = folder.join("qa-stores.json");
        match self {
            Self::Path => print(path.display()),
            Self::List { json: true } => {
                let hide = |(domain, store): (String, Store)| {
                    let has_password = !store.password.is_empty();
                    serde_json::json!({"domain": domain, "alias": store.alias, "has_password": has_password, "themes": store.themes, "default_theme": store.default_theme, "note": store.note})
                };
                let stores: Vec<_> = Registry::read(&path)?.stores.into_iter().map(hide).collect();
                print(format!("{:#}", serde_json::json!({"ok": true, "stores": stores})));
            }
            Self::List { .. } => Registry::read(&path)?.stores.iter().for_each(|(domain, store)| store.print(domain)),
            Self::Find { text } => {
                let holds = |(domain, store): &(String, Store)| {
                    [domain, &store.alias, &store.note]
                        .into_iter()
                        .chain(store.themes.values())
                        .any(|own| own.to_lowercase().contains(&text.to_lowercase()))
                        || *domain == host(text)
                };
                let found =
                    Registry::read(&path)?.stores.into_iter().filter(holds).map(|(domain, store)| store.print(&domain));
                found.reduce(|(), ()| ()).ok_or_else(|| no_store(text))?;
            }
            Self::Get { store } => {
                let registry = Registry::read(&path)?;
                let domain = registry.select(store)?;
                registry.stores[&domain].print(&domain);
                say("password", &registry.stores[&domain].password);
            }
            Self::Set(change) => {
                let typed = change.password_stdin.then(|| std::io::read_to_string(std::io::stdin())).transpose()?;
                let password =
                    typed.map(|line| line.trim_end_matches(['\r', '\n']).to_owned()).or(change.password.clone());
                Registry::change(&path, |registry| registry.set(change, password).map(|domain| ("saved", domain)))?;
            }
            Self::Unset { store } => Registry::change(&path, |registry| {
                let domain = registry.select(store)?;
                registry.stores.remove(&domain);
                Ok(("removed", domain))
            })?,
        }
        Ok(())
    }
}

impl Store {
    fn print(&self, domain: &str) {
        let themes: Vec<_> =
            self.themes.iter().map(|(id, label)| format!("{id}:{label}").trim_end_matches(':').to_owned()).collect();
        row(&[
            ("domain", domain),
            ("alias", &self.alias),
            ("has_password", if self.password.is_empty() { "no" } else { "yes" }),
            ("themes", &themes.join(",")),
            ("default_theme", &self.default_theme.map(|id| id.to_string()).unwrap_or_default()),
            ("note", &self.note),
        ]);
    }
}

impl Registry {
    fn read(path: &Path) -> Result<Self> {
        let unreadable = |cause: String| {
            Status::Setup.because("registry_unreadable", format!("{} {cause}; it is left as it is", path.display()))
        };
        let text = match std::fs::read_to_string(path) {
            Err(error) if error.kind() == std::io::ErrorKind::NotFound => {
                return Ok(Self { format: FORMAT, stores: BTreeMap::new() });
            }
            read => read.map_err(|error| unreadable(format!("cannot be read: {error}")))?,
        };
        // The parser's own message could quote a password.
        let parsed = serde_json::from_str::<Self>(text.trim_start_matches('\u{feff}'));
        let registry = parsed.map_err(|error| {
            unreadable(format!("has a mistake at line {}, or is from a newer version", error.line()))
        })?;
        if registry.format == FORMAT {
            Ok(registry)
        } else {
            Err(unreadable(format!("has format {}", registry.format)))
        }
    }

    fn change(path: &Path, change: impl FnOnce(&mut Self) -> Result<(&'static str, String)>) -> Result<()> {
        use std::os::unix::fs::PermissionsExt;
        let folder = path.with_file_name("");
        let lock = folders::create_private(&folder)
            .and_then(|()| Ok(std::fs::File::open(&folder)?))
            .and_then(|lock| Ok(lock.lock().map(|()| lock)?));
        let _lock = lock.map_err(|error| Status::Setup.because("registry_unlockable", format!("{error:#}")))?;
        let mut registry = Self::read(path)?;
        let (done, domain) = change(&mut registry)?;
        // A new file is private already, and an old one passes its mode on.
        std::fs::set_permissions(path, std::fs::Permissions::from_mode(0o600)).ok();
        write_whole(
            &crate::base::paths::real(path),
            format!("{}\n", serde_json::to_string_pretty(&registry)?).as_bytes(),
        )?;
        say(done, domain);
        Ok(())
    }

    fn select(&self, selector: &str) -> Result<String> {
        let by_alias = self.stores.iter().filter(|(_, store)| {
            !store.alias.is_empty() && store.alias.to_lowercase() == selector.trim().to_lowercase()
        });
        match by_alias.map(|(domain, _)| domain).collect::<Vec<_>>()[..] {
            _ if self.stores.contains_key(&host(selector)) => Ok(host(selector)),
            [domain] => Ok(domain.clone()),
            [] => Err(no_store(selector)),
            _ => Err(Status::Refused.because("ambiguous_alias", "several stores have that alias; use the domain")),
        }
    }

    fn set(&mut self, change: &Change, password: Option<String>) -> Result<String> {
        let domain = host(&change.domain);
        if !domain.contains('.') || !domain.chars().all(|c| c.is_ascii_alphanumeric() || ".-".contains(c)) {
            return Err(Status::Usage.because("invalid_domain", "give a host, such as shop.myshopify.com"));
        }
        if let Some(other) =
            change.alias.as_ref().and_then(|alias| self.select(alias).ok()).filter(|other| *other != domain)
        {
            return Err(Status::Usage.because("alias_taken", format!("{other} has that alias")));
        }
        let store = self.stores.entry(domain.clone()).or_default();
        for theme in &change.theme {
            let (id, label) = theme.split_once(':').map_or((theme.as_str(), None), |(id, label)| (id, Some(label)));
            let own = store
                .themes
                .entry(id.parse().map_err(|_| Status::Usage.because("invalid_theme", "a theme's id is a number"))?)
                .or_default();
            label.into_iter().for_each(|label| label.clone_into(own));
        }
        for (field, value) in [
            (&mut store.alias, change.alias.as_ref().map(|alias| alias.trim().to_owned())),
            (&mut store.note, change.note.clone()),
            (&mut store.password, password),
        ] {
            *field = value.unwrap_or_else(|| std::mem::take(field));
        }
        store.default_theme = change.default_theme.or(store.default_theme);
        Ok(domain)
    }
}

/// The host of an address in any shape.
fn host(address: &str) -> String {
    let authority = address
        .trim()
        .split_once("://")
        .map_or(address.trim(), |(_, rest)| rest)
        .split(['/', '?', '#'])
        .next()
        .unwrap_or("");
    authority.rsplit('@').next().and_then(|host| host.split(':').next()).unwrap_or("").to_lowercase()
}

fn no_store(selector: &str) -> anyhow::Error {
    Status::Refused
        .because("no_such_store", format!("nothing matches `{}`; `qa-stores list` shows the stores", host(selector)))
}
