//! `shopify.theme.toml`. The store, theme and token all come from one block, which is also the one that a pin writes.

use std::path::PathBuf;

use anyhow::Result;
use toml_edit::{Document, Item, TableLike};

use crate::project::checkout;
use crate::tools::report::Status;
use crate::tools::secrets::{self, Dotenv};

pub(in crate::tools) const CONFIG_FILE: &str = "shopify.theme.toml";

pub(super) struct Config {
    pub(super) path: PathBuf,
    /// Empty if there is no file.
    pub(super) text: String,
    /// `None` for the keys at the top.
    pub(super) block: Option<String>,
    /// The block was not chosen by its name, which is enough to read from.
    pub(super) is_guessed: bool,
    /// As `shop.myshopify.com`.
    pub(super) store: String,
    /// Another store than the block's was asked for, so the block's theme and token do not apply.
    pub(super) is_foreign: bool,
    pub(super) theme: Option<u64>,
    password: Option<String>,
    /// The theme's folder.
    pub(super) folder: PathBuf,
}

pub(super) fn path() -> Result<PathBuf> {
    let here = std::env::current_dir()?;
    Ok(match std::env::var_os("TOML_PATH").filter(|path| !path.is_empty()) {
        Some(named) => here.join(named),
        None => checkout::holder(&here, CONFIG_FILE).unwrap_or(&here).join(CONFIG_FILE),
    })
}

pub(super) fn read(path: &std::path::Path) -> Result<String> {
    match std::fs::read_to_string(path) {
        Err(error) if error.kind() == std::io::ErrorKind::NotFound => Ok(String::new()),
        read => read.map_err(|error| {
            Status::Setup.because("config_unreadable", format!("cannot read {} as UTF-8 text: {error}", path.display()))
        }),
    }
}

/// The parser's own message would quote the line, which may be the token's.
pub(super) fn parse(text: &str) -> Result<Document<&str>> {
    Document::parse(text).map_err(|error| {
        let line = text[..error.span().unwrap_or_default().start].matches('\n').count() + 1;
        Status::Setup.because("config_unreadable", format!("{CONFIG_FILE}, line {line}: {}", error.message().trim()))
    })
}

pub(super) fn table<'a>(document: &'a Document<&str>, block: Option<&str>) -> Option<&'a dyn TableLike> {
    block.map_or(Some(document.as_table()), |name| document.get("environments")?.get(name)?.as_table_like())
}

pub(super) fn value(table: &dyn TableLike, key: &str) -> Option<String> {
    let item = table.get(key)?;
    item.as_str()
        .map(|text| text.trim().to_owned())
        .or(item.as_integer().map(|number| number.to_string()))
        .filter(|text| !text.is_empty())
}

/// Only a host of Shopify's, since a token is sent there.
fn domain(store: &str) -> Result<String> {
    let store = store.trim().to_lowercase();
    let host = store
        .trim_start_matches("https://")
        .trim_start_matches("http://")
        .trim_start_matches("admin.shopify.com/store/")
        .split('/')
        .next()
        .unwrap_or("");
    let handle = host.strip_suffix(".myshopify.com").unwrap_or(host);
    if handle.starts_with(|c: char| c.is_ascii_alphanumeric())
        && handle.chars().all(|c| c.is_ascii_alphanumeric() || c == '-')
    {
        return Ok(format!("{handle}.myshopify.com"));
    }
    Err(Status::Usage.because("invalid_store", "a store is its handle, or HANDLE.myshopify.com"))
}

impl Config {
    pub(super) fn load(block: Option<&str>, store: Option<&str>) -> Result<Self> {
        let variable = |name| std::env::var(name).ok().filter(|value| !value.trim().is_empty());
        let (path, asked) = (
            path()?,
            store.map(str::to_owned).or_else(|| variable("SHOPIFY_STORE")).as_deref().map(domain).transpose()?,
        );
        let text = read(&path)?;
        let document = parse(&text)?;
        let (block, is_guessed) = choose(
            &document,
            block.map(str::to_owned).or_else(|| variable("SHOPIFY_FLAG_ENVIRONMENT")),
            asked.as_deref(),
        )?;
        let [own, top] = [block.as_deref(), None].map(|block| table(&document, block));
        let get = |key| own.and_then(|own| value(own, key)).or_else(|| value(top?, key));
        let listed = get("store").as_deref().map(domain).transpose()?;
        // A token is for one store, so the one at the top does not serve a block that names another.
        let top_store = top.and_then(|top| domain(&value(top, "store")?).ok());
        let password = if top_store.is_none() || top_store == listed {
            get("password")
        } else {
            own.and_then(|own| value(own, "password"))
        };
        password.iter().for_each(|password| secrets::remember(password));
        let is_foreign = asked.is_some() && listed.is_some() && asked != listed;
        let store = asked.or(listed).ok_or_else(|| {
            Status::Setup.because("no_store", format!("give `--store`, or set `store` in {CONFIG_FILE}"))
        })?;
        let here = std::env::current_dir()?;
        let folder = checkout::holder(&here, CONFIG_FILE).unwrap_or(&here).join(get("path").unwrap_or_default());
        let theme = get("theme").and_then(|id| id.parse().ok()).filter(|_| !is_foreign);
        Ok(Self {
            block,
            is_guessed,
            store,
            is_foreign,
            theme,
            password: password.filter(|_| !is_foreign),
            folder,
            path,
            text: text.clone(),
        })
    }

    /// The Theme Access token. The project's own wins over one that was exported for another. With none, the CLI uses its sign-in.
    pub(super) fn theme_token(&self, dotenv: &Dotenv) -> Result<Option<String>> {
        self.password.clone().map_or_else(|| dotenv.token("SHOPIFY_CLI_THEME_TOKEN"), |own| Ok(Some(own)))
    }
}

/// The block, and whether that is a guess.
fn choose(document: &Document<&str>, named: Option<String>, store: Option<&str>) -> Result<(Option<String>, bool)> {
    let blocks = document.get("environments").and_then(Item::as_table_like).into_iter().flat_map(TableLike::iter);
    let blocks: Vec<_> = blocks
        .filter_map(|(name, block)| {
            Some((name, value(block.as_table_like()?, "store").and_then(|store| domain(&store).ok())))
        })
        .collect();
    let names = || blocks.iter().map(|(name, _)| *name).collect::<Vec<_>>().join(", ");
    let find = |wanted: &str| blocks.iter().find(|(name, _)| *name == wanted);
    if let Some(name) = named {
        find(&name).ok_or_else(|| {
            Status::Setup
                .because("env_not_found", format!("{CONFIG_FILE} has no environment `{name}`; it has: {}", names()))
        })?;
        return Ok((Some(name), false));
    }
    let of_store = blocks.iter().find(|(_, own)| store.is_some() && own.as_deref() == store);
    match (find("dev").or(find("development")), of_store) {
        (Some((name, own)), _) if of_store.is_none() || own.as_deref() == store => {
            Ok((Some((*name).to_owned()), false))
        }
        (_, Some((name, _))) => Ok((Some((*name).to_owned()), true)),
        _ if blocks.is_empty() || document.contains_key("store") || store.is_some() => Ok((None, !blocks.is_empty())),
        _ if blocks.iter().all(|(_, own)| *own == blocks[0].1) => Ok((Some(blocks[0].0.to_owned()), true)),
        _ => Err(Status::Refused.because(
            "ambiguous_env",
            format!(
                "none of these environments is `dev`: {}; pick one with `--store`, or `--env` where the command has it",
                names()
            ),
        )),
    }
}
