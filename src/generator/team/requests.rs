//! Records what a team has asked for in its `fnd-gen.toml`, and keeps the rest of that file as it is.

use std::collections::BTreeMap;

use anyhow::{Context, Result};
use serde::Serialize;
use toml_edit::ser::ValueSerializer;
use toml_edit::{DocumentMut, Item, Table};

use crate::base::text::line_ending;
use crate::generator::source::config::{Config, InstallRequest};
use crate::protocol::Host;

/// The config's text with exactly these requests, and with `targets` if that is given. It is `None` if nothing is left
/// in it that anyone wrote.
pub(crate) fn with_requests(
    text: &str,
    requests: &BTreeMap<String, InstallRequest>,
    targets: Option<&[Host]>,
) -> Result<Option<String>> {
    let old_requests = Config::parse(text).map(|config| config.install).unwrap_or_default();
    if old_requests == *requests && targets.is_none() {
        return Ok(Some(text.to_owned()));
    }
    let mut document: DocumentMut = text.parse()?;
    if let Some(hosts) = targets {
        document["targets"] = item_of(hosts)?;
    }
    let mut new_table = Table::new();
    new_table.set_implicit(true);
    let installs = document
        .entry("install")
        .or_insert(Item::Table(new_table))
        .as_table_like_mut()
        .context("`install` is no table")?;
    for name in old_requests.keys().filter(|name| !requests.contains_key(*name)) {
        installs.remove(name);
    }
    for (name, request) in requests.iter().filter(|(name, request)| old_requests.get(*name) != Some(request)) {
        let table = installs.entry(name).or_insert(Item::Table(Table::new()));
        table["source"] = item_of(&request.source)?;
        table["only"] = if request.only.is_empty() { Item::None } else { item_of(&request.only)? };
    }
    if requests.is_empty() {
        document.remove("install");
    }
    let new_text = document.to_string().replace("\r\n", "\n").replace('\n', line_ending(text));
    let is_leftover = document.iter().all(|(key, _)| key == "targets") && !new_text.contains('#');
    Ok((!is_leftover).then_some(new_text))
}

fn item_of(value: impl Serialize) -> Result<Item> {
    Ok(Item::Value(value.serialize(ValueSerializer::new())?))
}
