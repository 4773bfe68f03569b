//! `fnd-tools qa-stores`: the Shopify stores that a person tests on.
//!
//! This file has the subcommands and what they print. `registry` is the private file that holds the stores.

mod registry;

use std::collections::BTreeMap;
use std::path::Path;

use anyhow::{Context, Result};
use serde::Serialize;

use self::registry::{Registry, Store, host_of, no_such_store};
use super::failure::Status;
use super::http::is_alphanumeric_or;
use super::report::{print, row, say, yes_or_no};
use crate::base::folders;

/// The subcommands of `fnd-tools qa-stores`.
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

impl QaStores {
    pub(super) fn run(&self) -> Result<()> {
        let config_home = folders::xdg_folder("XDG_CONFIG_HOME", ".config").context("there is no home folder")?;
        let registry_file = config_home.join("fnd/qa-stores.json");
        match self {
            Self::List { json: true } => list_as_json(&registry_file),
            Self::List { json: false } => list(&registry_file),
            Self::Get { store } => get(&registry_file, store),
            Self::Find { text } => find(&registry_file, text),
            Self::Set(change) => set(&registry_file, change),
            Self::Unset { store } => unset(&registry_file, store),
            Self::Path => {
                print(registry_file.display());
                Ok(())
            }
        }
    }
}

fn list(registry_file: &Path) -> Result<()> {
    for (domain, store) in &Registry::read(registry_file)?.stores {
        print_store(domain, store);
    }
    Ok(())
}

/// What `list --json` prints.
#[derive(Serialize)]
struct Listing<'a> {
    ok: bool,
    stores: Vec<ListedStore<'a>>,
}

/// A store without its password.
#[derive(Serialize)]
struct ListedStore<'a> {
    domain: &'a str,
    alias: &'a str,
    has_password: bool,
    themes: &'a BTreeMap<u64, String>,
    default_theme: Option<u64>,
    note: &'a str,
}

fn list_as_json(registry_file: &Path) -> Result<()> {
    let registry = Registry::read(registry_file)?;
    let mut stores = Vec::new();
    for (domain, store) in &registry.stores {
        stores.push(ListedStore {
            domain,
            alias: &store.alias,
            has_password: !store.password.is_empty(),
            themes: &store.themes,
            default_theme: store.default_theme,
            note: &store.note,
        });
    }
    print(serde_json::to_string_pretty(&Listing { ok: true, stores })?);
    Ok(())
}

fn get(registry_file: &Path, domain_or_alias: &str) -> Result<()> {
    let registry = Registry::read(registry_file)?;
    let domain = registry.resolve(domain_or_alias)?;
    let store = &registry.stores[&domain];
    print_store(&domain, store);
    say("password", &store.password);
    Ok(())
}

fn find(registry_file: &Path, text: &str) -> Result<()> {
    let mut stores = Registry::read(registry_file)?.stores;
    stores.retain(|domain, store| mentions(domain, store, text) || *domain == host_of(text));
    if stores.is_empty() {
        return Err(no_such_store(text));
    }
    for (domain, store) in &stores {
        print_store(domain, store);
    }
    Ok(())
}

/// Whether a store's domain, alias, note or theme labels hold `text`, in any case.
fn mentions(domain: &str, store: &Store, text: &str) -> bool {
    let text = text.to_lowercase();
    let mut fields = vec![domain, &store.alias, &store.note];
    fields.extend(store.themes.values().map(String::as_str));
    fields.iter().any(|field| field.to_lowercase().contains(&text))
}

fn set(registry_file: &Path, change: &Change) -> Result<()> {
    // Typing a password may take a while, so it is read before the lock makes other runs wait.
    let password = change.read_password()?;
    let _lock = registry::lock(registry_file)?;
    let mut registry = Registry::read(registry_file)?;
    let domain = change.checked_domain(&registry)?;
    change.apply(registry.stores.entry(domain.clone()).or_default(), password)?;
    registry.write(registry_file)?;
    say("saved", domain);
    Ok(())
}

fn unset(registry_file: &Path, domain_or_alias: &str) -> Result<()> {
    let _lock = registry::lock(registry_file)?;
    let mut registry = Registry::read(registry_file)?;
    let domain = registry.resolve(domain_or_alias)?;
    registry.stores.remove(&domain);
    registry.write(registry_file)?;
    say("removed", domain);
    Ok(())
}

/// Prints a store's row, which never has its password.
fn print_store(domain: &str, store: &Store) {
    let themes: Vec<_> =
        store.themes.iter().map(|(id, label)| format!("{id}:{label}").trim_end_matches(':').to_owned()).collect();
    row(&[
        ("domain", domain),
        ("alias", &store.alias),
        ("has_password", yes_or_no(!store.password.is_empty())),
        ("themes", &themes.join(",")),
        ("default_theme", &store.default_theme.map(|id| id.to_string()).unwrap_or_default()),
        ("note", &store.note),
    ]);
}

/// The arguments of `qa-stores set`. What is not given stays as it is.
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

impl Change {
    fn read_password(&self) -> Result<Option<String>> {
        if !self.password_stdin {
            return Ok(self.password.clone());
        }
        let typed = std::io::read_to_string(std::io::stdin())?;
        Ok(Some(typed.trim_end_matches(['\r', '\n']).to_owned()))
    }

    /// Returns the store's domain. Fails if that is no host name, or if the new alias already names another store.
    fn checked_domain(&self, registry: &Registry) -> Result<String> {
        let domain = host_of(&self.domain);
        if !domain.contains('.') || !is_alphanumeric_or(&domain, ".-") {
            return Err(Status::Usage.because("invalid_domain", "give a host, such as shop.myshopify.com"));
        }
        if let Some(alias) = &self.alias
            && let Ok(owner) = registry.resolve(alias)
            && owner != domain
        {
            return Err(Status::Usage.because("alias_taken", format!("{owner} has that alias")));
        }
        Ok(domain)
    }

    fn apply(&self, store: &mut Store, password: Option<String>) -> Result<()> {
        for theme in &self.theme {
            add_theme(store, theme)?;
        }
        if let Some(alias) = &self.alias {
            store.alias = alias.trim().to_owned();
        }
        if let Some(note) = &self.note {
            store.note = note.clone();
        }
        if let Some(password) = password {
            store.password = password;
        }
        if let Some(id) = self.default_theme {
            store.default_theme = Some(id);
        }
        Ok(())
    }
}

/// Adds a theme that is given as `ID` or `ID:LABEL`. Without a label, a known theme keeps its old label.
fn add_theme(store: &mut Store, theme: &str) -> Result<()> {
    let (id, new_label) = match theme.split_once(':') {
        Some((id, label)) => (id, Some(label)),
        None => (theme, None),
    };
    let id = id.parse().map_err(|_| Status::Usage.because("invalid_theme", "a theme's id is a number"))?;
    let label = store.themes.entry(id).or_default();
    if let Some(new_label) = new_label {
        *label = new_label.to_owned();
    }
    Ok(())
}
