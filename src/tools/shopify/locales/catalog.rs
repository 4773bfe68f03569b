//! The texts of one locale file, by their dotted keys.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::Value;

use crate::tools::shopify::source::json::members;

const PLURAL_FORMS: [&str; 6] = ["zero", "one", "two", "few", "many", "other"];
/// Shopify itself has the texts below these keys, and a locale file holds only those that a merchant has changed.
const SHOPIFYS_OWN: [&str; 2] = ["shopify.", "customer_accounts."];

/// A value is a text, or an object with the forms of a plural, which differ between languages.
pub(super) type Catalog = BTreeMap<String, Value>;

pub(super) fn catalog_of(document: &Value) -> Catalog {
    let mut catalog = Catalog::new();
    for (key, value) in members(document) {
        add(key.clone(), value, &mut catalog);
    }
    catalog.retain(|key, _| !is_shopifys_own(key));
    catalog
}

fn add(key: String, value: &Value, catalog: &mut Catalog) {
    if !value.is_object() || is_plural(value) {
        catalog.insert(key, value.clone());
        return;
    }
    for (name, member) in members(value) {
        add(format!("{key}.{name}"), member, catalog);
    }
}

fn is_plural(value: &Value) -> bool {
    let has_members = members(value).next().is_some();
    has_members && members(value).all(|(form, text)| PLURAL_FORMS.contains(&form.as_str()) && text.is_string())
}

pub(super) fn is_shopifys_own(key: &str) -> bool {
    SHOPIFYS_OWN.iter().any(|prefix| key.starts_with(prefix))
}

/// Whether code may use `key`: it names a text, a plural or one form of a plural.
pub(super) fn defines(catalog: &Catalog, key: &str) -> bool {
    let as_form = key.rsplit_once('.').and_then(|(plural, form)| catalog.get(plural)?.get(form));
    catalog.contains_key(key) || as_form.is_some()
}

/// The names in `{{ ... }}`, over all the forms of a plural.
pub(super) fn placeholders(entry: &Value) -> BTreeSet<&str> {
    let texts = members(entry).map(|(_, form)| form).chain([entry]).filter_map(Value::as_str);
    let openings = texts.flat_map(|text| text.split("{{").skip(1));
    openings.filter_map(|rest| rest.split_once("}}")).map(|(name, _)| name.trim()).collect()
}

/// Whether an entry gives the shopper no text.
pub(super) fn is_blank(entry: &Value) -> bool {
    entry.is_null() || entry.as_str().is_some_and(|text| text.trim().is_empty())
}
