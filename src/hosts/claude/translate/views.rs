//! What the templates in `templates/claude/` see.

use serde::Serialize;
use serde_json::Value;

use crate::generator::model::Object;
use crate::generator::translate::BranchLocation;
use crate::generator::translate::format::{Format, Nulls};
use crate::generator::translate::view::View;
use crate::generator::{BuiltInTemplate, embed_templates};

pub(in crate::hosts) const TEMPLATES: &[BuiltInTemplate] = embed_templates![
    "claude/hooks.json" => Format::Json(Nulls::Kept),
    "claude/marketplace.json" => Format::Json(Nulls::Kept),
    "claude/plugin.json" => Format::Json(Nulls::Kept),
];

/// The author's catalog, with each local entry pointing at the generated plugin.
#[derive(Serialize)]
pub(super) struct CatalogView<'a> {
    /// The author's members in their order. `plugins` is among them only to mark its position.
    pub(super) members: Object,
    pub(super) plugins: Vec<CatalogEntry<'a>>,
}

impl View for CatalogView<'_> {
    const TEMPLATE: &'static str = "claude/marketplace.json";
    const NAME: &'static str = "catalog";
}

#[derive(Serialize)]
pub(super) struct CatalogEntry<'a> {
    /// The author's members in their order, with the plugin's present `version`.
    pub(super) members: Object,
    /// The generated plugin's folder. A remote entry has neither `folder` nor `on_branch`, and keeps its own `source`.
    pub(super) folder: Option<&'a str>,
    /// Where the plugin is on the dist branch, which is used in place of `folder` if present.
    pub(super) on_branch: Option<&'a BranchLocation<'a>>,
}

/// The manifest of a plugin whose source has none. Each value is the catalog entry's, whatever its type.
#[derive(Serialize)]
pub(super) struct Manifest<'a> {
    pub(super) name: Option<&'a Value>,
    pub(super) display_name: Option<&'a Value>,
    pub(super) version: Option<&'a Value>,
    pub(super) description: Option<&'a Value>,
    pub(super) author: Option<&'a Value>,
    pub(super) homepage: Option<&'a Value>,
    pub(super) repository: Option<&'a Value>,
    pub(super) license: Option<&'a Value>,
    pub(super) keywords: Option<&'a Value>,
}

impl View for Manifest<'_> {
    const TEMPLATE: &'static str = "claude/plugin.json";
    const NAME: &'static str = "manifest";
}

/// The author's hook file, with the built-in hooks added.
#[derive(Serialize)]
pub(super) struct Wiring {
    /// The author's members in their order. `hooks` is among them only to mark its position.
    pub(super) members: Object,
    pub(super) events: Vec<Event>,
}

impl View for Wiring {
    const TEMPLATE: &'static str = "claude/hooks.json";
    const NAME: &'static str = "wiring";
}

#[derive(Serialize)]
pub(super) struct Event {
    pub(super) name: String,
    /// The author's own matcher groups for the event. If this value is not a list, `handlers` stays empty.
    pub(super) own_groups: Value,
    /// The handlers that call `fnd-hook`. The template puts each into a matcher group of its own.
    pub(super) handlers: Vec<Handler>,
}

#[derive(Serialize)]
pub(super) struct Handler {
    /// Without a matcher, the handler runs for every tool.
    pub(super) matcher: Option<String>,
    pub(super) command: String,
    /// How many seconds the host waits for the hook.
    pub(super) timeout: u64,
}
