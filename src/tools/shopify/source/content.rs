//! The sections and blocks that a template, a section group or the theme's settings place.

use serde_json::Value;

use super::json::members;
use super::schemas::{Owner, SETTINGS_SCHEMA, Schemas};

/// The types of section that Shopify itself provides.
const BUILT_IN_SECTIONS: [&str; 2] = ["apps", "_blocks"];
/// How the type of an app's block starts.
const APP_PREFIX: &str = "shopify://";

/// One section or block as it is saved, or one set of the theme's own settings.
pub(crate) struct Instance<'a> {
    /// Its path in the file, such as `.sections.hero.blocks.title`.
    pub(crate) place: String,
    pub(crate) owner: Owner,
    /// What holds it, if it is a block.
    pub(crate) parent: Option<Owner>,
    /// Its whole object, which has its `type` and its `blocks`.
    pub(crate) saved: &'a Value,
    pub(crate) settings: &'a Value,
}

/// Lists all that one file places, apart from apps' blocks.
pub(crate) fn instances<'a>(document: &'a Value, schemas: &Schemas) -> Vec<Instance<'a>> {
    let mut found = Vec::new();
    add_sections("", document, schemas, &mut found);
    // In `settings_data.json`, `current` and each preset hold the theme's settings beside its static sections.
    let presets = members(&document["presets"]).map(|(name, preset)| (format!(".presets.{name}"), preset));
    for (place, settings) in presets.chain([(".current".to_owned(), &document["current"])]) {
        if settings.is_object() {
            add_sections(&place, settings, schemas, &mut found);
            let owner = Owner::of_file(SETTINGS_SCHEMA);
            found.push(Instance { place, owner, parent: None, saved: &Value::Null, settings });
        }
    }
    found
}

fn add_sections<'a>(place: &str, holder: &'a Value, schemas: &Schemas, found: &mut Vec<Instance<'a>>) {
    for (id, saved) in members(&holder["sections"]) {
        let Some(kind) = saved["type"].as_str().filter(|kind| !BUILT_IN_SECTIONS.contains(kind)) else { continue };
        let place = format!("{place}.sections.{id}");
        let owner = Owner::of_file(&format!("sections/{kind}.liquid"));
        add_with_blocks(Instance { place, owner, parent: None, saved, settings: &saved["settings"] }, schemas, found);
    }
}

fn add_with_blocks<'a>(instance: Instance<'a>, schemas: &Schemas, found: &mut Vec<Instance<'a>>) {
    for (id, saved) in members(&instance.saved["blocks"]) {
        let Some(kind) = saved["type"].as_str().filter(|kind| !is_app_block(kind)) else { continue };
        let block = Instance {
            place: format!("{}.blocks.{id}", instance.place),
            owner: schemas.block_owner(&instance.owner, kind),
            parent: Some(instance.owner.clone()),
            saved,
            settings: &saved["settings"],
        };
        add_with_blocks(block, schemas, found);
    }
    found.push(instance);
}

pub(crate) fn is_app_block(kind: &str) -> bool {
    kind.starts_with(APP_PREFIX)
}
