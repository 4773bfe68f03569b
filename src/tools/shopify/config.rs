//! Reads `shopify.theme.toml`.
//!
//! The file has keys at its top and in `[environments.NAME]` tables. Each run chooses one environment. The store, theme
//! and token come from that environment's table, or else from the top of the file. A pin, which sets `theme` to a
//! task's own theme, is written to the chosen environment too.

use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use anyhow::Result;
use toml_edit::{Document, Item, TableLike};

use crate::project::checkout;
use crate::tools::dotenv::Dotenv;
use crate::tools::failure::Status;
use crate::tools::http::is_alphanumeric_or;
use crate::tools::secrets;

pub(in crate::tools) const CONFIG_FILE: &str = "shopify.theme.toml";
/// The environments that are meant where none is named, best first. The Shopify CLI itself knows only the last.
const USUAL_ENVIRONMENTS: [&str; 3] = ["dev", "development", "default"];

/// What the config, the flags and the environment variables together say about the store to work on.
pub(super) struct Config {
    pub(super) path: PathBuf,
    /// The file's text, which is empty if there is no file.
    pub(super) text: String,
    pub(super) environment: ChosenEnvironment,
    /// The store's domain, such as `shop.myshopify.com`.
    pub(super) store: String,
    /// Whether the file names another store than was asked for. Its theme and token then do not apply.
    pub(super) is_for_other_store: bool,
    /// The id in the `theme` key. It is `None` if that key is absent or holds a theme's name.
    pub(super) theme: Option<u64>,
    /// The Theme Access token, which the file calls `password`.
    password: Option<String>,
    /// The local folder with the theme's code: the project's folder, joined with any `path` key.
    pub(super) theme_folder: PathBuf,
    /// The patterns in the `ignore` key, for files that are not to be uploaded.
    pub(super) ignored: Vec<String>,
}

/// The flags that choose the store.
#[derive(Default, clap::Args)]
pub(in crate::tools) struct StoreOptions {
    /// The config's environment [default: SHOPIFY_FLAG_ENVIRONMENT, dev, development, default]
    #[arg(long, visible_alias = "env", value_name = "NAME")]
    environment: Option<String>,
    /// [default: SHOPIFY_STORE, else the one in shopify.theme.toml]
    #[arg(long)]
    store: Option<String>,
}

/// The environment that a run uses.
pub(super) struct ChosenEnvironment {
    /// Its name, or `None` for the keys at the top of the file.
    pub(super) name: Option<String>,
    /// Whether the file has environments, and the choice is neither the user's nor one of `USUAL_ENVIRONMENTS`.
    /// A guessed environment may be read, but no pin is written to it.
    pub(super) is_guessed: bool,
}

impl Config {
    pub(super) fn load(options: &StoreOptions) -> Result<Self> {
        let path = path()?;
        let asked_store = flag_or_variable(options.store.as_deref(), "SHOPIFY_STORE");
        let asked_store = asked_store.as_deref().map(store_domain).transpose()?;
        let asked_environment = flag_or_variable(options.environment.as_deref(), "SHOPIFY_FLAG_ENVIRONMENT");
        let text = read(&path)?;
        let document = parse(&text)?;
        let environment = match asked_environment {
            Some(name) => named_environment(&document, name)?,
            None => default_environment(&document, asked_store.as_deref())?,
        };

        let keys =
            Keys { environment: table(&document, environment.name.as_deref()), top_of_file: document.as_table() };
        let file_store = keys.get("store").as_deref().map(store_domain).transpose()?;
        let mut password = keys.password_for(file_store.as_deref());
        if let Some(password) = &password {
            secrets::remember(password);
        }
        let mut theme = keys.get("theme").and_then(|id| id.parse().ok());
        let is_for_other_store = asked_store.is_some() && file_store.is_some() && asked_store != file_store;
        if is_for_other_store {
            password = None;
            theme = None;
        }
        let store = asked_store.or(file_store).ok_or_else(no_store)?;
        let theme_folder = project_folder()?.join(keys.get("path").unwrap_or_default());
        let ignored = keys.list("ignore");
        let text = text.clone();
        Ok(Self { path, text, environment, store, is_for_other_store, theme, password, theme_folder, ignored })
    }

    /// Returns the Theme Access token. An exported token may be another project's, so the config's is preferred.
    pub(super) fn theme_token(&self, dotenv: &Dotenv) -> Result<Option<String>> {
        match &self.password {
            Some(password) => Ok(Some(password.clone())),
            None => dotenv.token("SHOPIFY_CLI_THEME_TOKEN"),
        }
    }
}

/// The two tables in which a key is looked up.
struct Keys<'a> {
    environment: Option<&'a dyn TableLike>,
    top_of_file: &'a dyn TableLike,
}

impl Keys<'_> {
    fn get(&self, key: &str) -> Option<String> {
        self.in_environment(key).or_else(|| value(self.top_of_file, key))
    }

    /// Reads a key that holds a list of texts, or one text.
    fn list(&self, key: &str) -> Vec<String> {
        let item = self.environment.and_then(|table| table.get(key)).or(self.top_of_file.get(key));
        match item.and_then(Item::as_array) {
            Some(values) => values.iter().filter_map(|value| value.as_str()).map(str::to_owned).collect(),
            None => Vec::from_iter(self.get(key)),
        }
    }

    fn in_environment(&self, key: &str) -> Option<String> {
        value(self.environment?, key)
    }

    /// Looks up the `password` for `store`. A token works for only one store, so the `password` at the top of the file
    /// is not used if the top of the file names a different store.
    fn password_for(&self, store: Option<&str>) -> Option<String> {
        let top_store = valid_store_in(self.top_of_file);
        let top_applies = top_store.is_none() || top_store.as_deref() == store;
        if top_applies { self.get("password") } else { self.in_environment("password") }
    }
}

/// One `[environments.NAME]` table.
pub(super) struct Environment<'a> {
    pub(super) name: &'a str,
    /// The domain of its own `store`, if it has a valid one.
    store: Option<String>,
}

pub(super) fn environments<'a>(document: &'a Document<&str>) -> Vec<Environment<'a>> {
    let Some(tables) = document.get("environments").and_then(Item::as_table_like) else { return Vec::new() };
    let mut environments = Vec::new();
    for (name, item) in tables.iter() {
        if let Some(table) = item.as_table_like() {
            environments.push(Environment { name, store: valid_store_in(table) });
        }
    }
    environments
}

/// Chooses the environment that the user named, if the file has it.
fn named_environment(document: &Document<&str>, name: String) -> Result<ChosenEnvironment> {
    let environments = environments(document);
    if find_named(&environments, &name).is_none() {
        let hint = format!("{CONFIG_FILE} has no environment `{name}`; it has: {}", list_names(&environments));
        return Err(Status::Setup.because("env_not_found", hint));
    }
    Ok(ChosenEnvironment { name: Some(name), is_guessed: false })
}

/// Chooses an environment where the user named none.
///
/// The first of these is taken:
/// 1. One of `USUAL_ENVIRONMENTS`, unless `asked_store` is not its store but is another environment's.
/// 2. The first environment for `asked_store`.
/// 3. The top of the file, if it has a `store` or a store was asked for.
/// 4. The first environment, if all are for the same store.
fn default_environment(document: &Document<&str>, asked_store: Option<&str>) -> Result<ChosenEnvironment> {
    let environments = environments(document);
    let Some(first) = environments.first() else { return Ok(ChosenEnvironment { name: None, is_guessed: false }) };
    let dev = USUAL_ENVIRONMENTS.iter().find_map(|name| find_named(&environments, name));
    let for_asked_store = asked_store
        .and_then(|asked| environments.iter().find(|environment| environment.store.as_deref() == Some(asked)));

    if let Some(dev) = dev
        && (for_asked_store.is_none() || dev.store.as_deref() == asked_store)
    {
        return Ok(ChosenEnvironment { name: Some(dev.name.to_owned()), is_guessed: false });
    }
    let top_of_file = None;
    let guess = if let Some(environment) = for_asked_store {
        Some(environment.name)
    } else if document.contains_key("store") || asked_store.is_some() {
        top_of_file
    } else if environments.iter().all(|environment| environment.store == first.store) {
        Some(first.name)
    } else {
        return Err(ambiguous_environment(&environments));
    };
    Ok(ChosenEnvironment { name: guess.map(str::to_owned), is_guessed: true })
}

fn find_named<'a>(environments: &'a [Environment<'a>], name: &str) -> Option<&'a Environment<'a>> {
    environments.iter().find(|environment| environment.name == name)
}

fn list_names(environments: &[Environment<'_>]) -> String {
    environments.iter().map(|environment| environment.name).collect::<Vec<_>>().join(", ")
}

/// Says where the config is, or would be. `TOML_PATH` can name another file.
pub(super) fn path() -> Result<PathBuf> {
    match std::env::var_os("TOML_PATH").filter(|path| !path.is_empty()) {
        Some(named) => Ok(std::env::current_dir()?.join(named)),
        None => Ok(project_folder()?.join(CONFIG_FILE)),
    }
}

/// Finds the theme's own folder for a command that needs no store: the nearest one with a `layout` folder, or else the
/// one that the config's `path` names.
pub(super) fn local_theme_folder() -> Result<PathBuf> {
    let here = std::env::current_dir()?;
    if let Some(folder) = checkout::nearest_with(&here, "layout") {
        return Ok(folder.to_owned());
    }
    let named = Config::load(&StoreOptions::default()).map(|config| config.theme_folder);
    named.ok().filter(|folder| folder.join("layout").is_dir()).ok_or_else(|| not_a_theme(&here))
}

pub(super) fn not_a_theme(folder: &Path) -> anyhow::Error {
    Status::Refused.because("not_a_theme", format!("{} has no layout folder", folder.display()))
}

/// Finds the nearest folder with a config, from the current folder upward. Without a config, it is the current folder.
fn project_folder() -> Result<PathBuf> {
    let here = std::env::current_dir()?;
    Ok(checkout::nearest_with(&here, CONFIG_FILE).unwrap_or(&here).to_owned())
}

/// Reads the config's text. A missing file is empty.
pub(super) fn read(path: &Path) -> Result<String> {
    match std::fs::read_to_string(path) {
        Ok(text) => Ok(text),
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(String::new()),
        Err(error) => {
            let hint = format!("cannot read {} as UTF-8 text: {error}", path.display());
            Err(Status::Setup.because("config_unreadable", hint))
        }
    }
}

pub(super) fn parse(text: &str) -> Result<Document<&str>> {
    Document::parse(text).map_err(|error| {
        // The parser's full message would quote the line, which may be the token's.
        let before_mistake = &text[..error.span().unwrap_or_default().start];
        let line = before_mistake.matches('\n').count() + 1;
        Status::Setup.because("config_unreadable", format!("{CONFIG_FILE}, line {line}: {}", error.message().trim()))
    })
}

/// Returns an environment's table, or the top of the file for `None`.
pub(super) fn table<'a>(document: &'a Document<&str>, environment: Option<&str>) -> Option<&'a dyn TableLike> {
    match environment {
        Some(name) => document.get("environments")?.get(name)?.as_table_like(),
        None => Some(document.as_table()),
    }
}

/// Reads a string or an integer as text. A blank string counts as absent.
pub(super) fn value(table: &dyn TableLike, key: &str) -> Option<String> {
    let item = table.get(key)?;
    if let Some(number) = item.as_integer() {
        return Some(number.to_string());
    }
    let text = item.as_str()?.trim();
    if text.is_empty() { None } else { Some(text.to_owned()) }
}

fn valid_store_in(table: &dyn TableLike) -> Option<String> {
    store_domain(&value(table, "store")?).ok()
}

/// Makes a store's handle or address into `HANDLE.myshopify.com`. No other host is taken, since a token is sent there.
fn store_domain(store: &str) -> Result<String> {
    let store = store.trim().to_lowercase();
    let without_scheme = store.trim_start_matches("https://").trim_start_matches("http://");
    let host_or_handle = without_scheme.trim_start_matches("admin.shopify.com/store/").split('/').next().unwrap_or("");
    let handle = host_or_handle.strip_suffix(".myshopify.com").unwrap_or(host_or_handle);
    if handle.starts_with('-') || !is_alphanumeric_or(handle, "-") {
        return Err(Status::Usage.because("invalid_store", "a store is its handle, or HANDLE.myshopify.com"));
    }
    Ok(format!("{handle}.myshopify.com"))
}

fn flag_or_variable(flag: Option<&str>, variable: &str) -> Option<String> {
    match flag {
        Some(value) => Some(value.to_owned()),
        None => std::env::var(variable).ok().filter(|value| !value.trim().is_empty()),
    }
}

fn no_store() -> anyhow::Error {
    Status::Setup.because("no_store", format!("give `--store`, or set `store` in {CONFIG_FILE}"))
}

fn ambiguous_environment(environments: &[Environment<'_>]) -> anyhow::Error {
    let names = list_names(environments);
    let hint = format!("none of these environments is `dev`: {names}; pick one with `--environment`");
    Status::Refused.because("ambiguous_env", hint)
}
